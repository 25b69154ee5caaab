--- What a page shows as being wrong. Each fault stays until its own cause is mended.
local hooks = require "gait.server.hooks"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tuning = require "gait.server.tuning"
local watch = require "gait.server.watch"

local faults = {}

local MAX_MESSAGE = 4096

---@alias gait.ShownFault { message: string, traceback: string? }

--- The script and the levels whose last save was refused, by path.
---@type table<string, gait.ShownFault>
local refused = {}

--- The last error that is no refusal of a file, such as a handler's. It stays until the script has loaded again.
---@type gait.ShownFault?
local raised

--- What is wrong with the recording that is shown.
---@type gait.ShownFault[]
local lasting = {}

local function shown(message, traceback)
  return { message = strings.shorten(message, MAX_MESSAGE), traceback = traceback }
end

local function refusals()
  local list = {}
  for _, message in ipairs(tuning.refusals()) do
    list[#list + 1] = shown(message)
  end
  for _, path in ipairs(strings.sorted_keys(refused)) do
    list[#list + 1] = refused[path]
  end
  return list
end

hooks.add("reloaded", function(path, message, traceback)
  if path == served.script and not message then refused, raised = {}, nil end
  refused[path] = message and shown(message, traceback)
end)

hooks.add("log", function(entry)
  if entry.level ~= "error" then return end
  local fault = shown(entry.message, entry.traceback)
  for _, refusal in ipairs(refusals()) do
    if refusal.message == fault.message then return end
  end
  raised = fault
end)

--- Adds a fault that nothing can mend.
---@param message string
function faults.add(message)
  lasting[#lasting + 1] = shown(message)
end

---@return gait.ShownFault[]
function faults.list()
  local list = table.move(lasting, 1, #lasting, 1, {})
  for _, path in ipairs(watch.missing()) do
    list[#list + 1] = shown(path .. " has been deleted or moved; what was loaded from it stays in force")
  end
  for _, refusal in ipairs(refusals()) do
    list[#list + 1] = refusal
  end
  list[#list + 1] = raised
  return list
end

return faults
