--- What a page shows beside the world: the clock, the tuning, the players and the log.
local clock = require "gait.server.clock"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local json = require "gait.server.console.json"
local roster = require "gait.server.players.roster"
local presence = require "gait.server.zones.presence"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tuning = require "gait.server.tuning"

local news = {
  ---@type gait.Timeline
  timeline = require "gait.server.view.timeline",
  --- The file, if what is shown is a recording.
  ---@type string?
  recording = nil,
  --- The latest entries, for a page that has just come.
  ---@type gait.LogEntry[]
  log = {},
}

local MAX_LOG = 50

hooks.add("log", function(entry)
  table.insert(news.log, entry)
  if #news.log > MAX_LOG then table.remove(news.log, 1) end
end)

---@return table
function news.clock()
  local first, last, now = news.timeline.range()
  local offset = now - served.world.tick
  return { paused = clock.paused, timescale = clock.timescale, first = first, last = last, offset = offset }
end

---@return table
function news.tuning()
  local world, file, saved, profiles = served.world, tuning.file(), tuning.saved(), {}
  for i, name in ipairs(world:profiles()) do
    local profile = host.profile(world, name)
    local own = json.object(profile.own)
    profiles[i] = { name = name, extends = profile.extends, own = own, values = world:tuning(name) }
    profiles[i].saved = json.object(news.recording and profile.own or saved[name] or {})
  end
  return { profiles = profiles, file = file and file.path, diff = news.recording and {} or tuning.diff() }
end

--- The players who have a pawn.
---@return table
function news.players()
  local list = {}
  for _, record in ipairs(roster.joined()) do
    local pawn = record.player.pawn
    if pawn then list[#list + 1] = { pawn = pawn.id, name = record.name } end
  end
  return { list = list }
end

--- How the player who has this pawn is connected. A client of JSON is not timed, and predicts nothing.
---@param id integer
---@return table
function news.connection(id)
  for _, record in ipairs(roster.joined()) do
    local pawn, seat = record.player.pawn, record.seat --[[@as gait.Seat]]
    if pawn and pawn.id == id then
      local connection = { pawn = id, connected = seat:get "connected" }
      if record.is_json then return connection end
      connection.rtt, connection.loss, connection.corrections = seat:get "rtt", seat:get "loss", seat:get "states_sent"
      return connection
    end
  end
  return { pawn = 0, connected = false }
end

--- The zones that have a region.
---@return table
function news.zones()
  local list = {}
  for _, name in ipairs(served.zone and { served.zone, table.unpack(strings.sorted_keys(presence.others)) } or {}) do
    local status = presence.others[name] or presence.own
    local state = name == served.zone and "here" or presence.is_up(status) and "up" or "down"
    local region = status.region
    list[#list + 1] = region and { name = name, state = state, min = region.min, max = region.max }
  end
  return { list = list }
end

return news
