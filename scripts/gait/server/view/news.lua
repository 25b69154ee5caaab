--- What a page shows beside the world: the clock, the tuning, the log and the last error.
local clock = require "gait.server.clock"
local files = require "gait.server.files"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local json = require "gait.server.console.json"
local served = require "gait.server.served"
local tuning = require "gait.server.tuning"

local news = {
  --- Returns the first and the last tick that `seek` can reach; and for a recording in which the world was rewound, by
  --- how much its own count of ticks is ahead of the world's.
  ---@type fun(): integer, integer, integer?
  range = function() return require("gait.server.history").range() end,
  --- The file, if what is shown is a recording.
  ---@type string?
  recording = nil,
  --- The latest entries, for a page that has just come.
  ---@type gait.LogEntry[]
  log = {},
}

local MAX_LOG = 50

--- The last error, until its file has been mended.
---@type gait.LogEntry?
local fault

hooks.add("log", function(entry)
  table.insert(news.log, entry)
  if #news.log > MAX_LOG then table.remove(news.log, 1) end
  if entry.level == "error" then fault = entry end
end)

local function blames_tuning_file()
  local file = tuning.file()
  return fault and file and fault.message:sub(1, #file.path) == file.path and file
end

hooks.add("after_load", function(ok)
  if ok and not blames_tuning_file() then fault = nil end
end)

---@return { entry: gait.LogEntry? }
function news.fault()
  local file = blames_tuning_file()
  if file and files.read(file.path) == file.bytes then fault = nil end
  return json.object { entry = fault }
end

---@return table
function news.clock()
  local first, last, offset = news.range()
  return { paused = clock.paused, timescale = clock.timescale, first = first, last = last, offset = offset or 0 }
end

---@return table
function news.tuning()
  local world, file, profiles = served.world, tuning.file(), {}
  for i, name in ipairs(world:profiles()) do
    local profile = host.profile(world, name)
    local own = json.object(profile.own)
    profiles[i] = { name = name, extends = profile.extends, own = own, values = world:tuning(name) }
  end
  return { profiles = profiles, file = file and file.path, diff = news.recording and {} or tuning.diff() }
end

return news
