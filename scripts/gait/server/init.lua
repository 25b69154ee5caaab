--- `require "gait.server"`: what a script that is run by `gait serve` or `gait run` has beyond the module `gait`.
if not package.loaded["gait.native"] then
  error('gait.server is for scripts that are run by `gait serve` or `gait run`; in plain Lua, require "gait"', 3)
end

local borders = require "gait.server.zones.borders"
local calls = require "gait.server.calls"
local commands = require "gait.server.commands"
local handlers = require "gait.server.handlers"
local log = require "gait.server.log"
local roster = require "gait.server.players.roster"
local saves = require "gait.server.saves"
local schedule = require "gait.server.schedule"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tasks = require "gait.server.tasks"
local topics = require "gait.server.zones.topics"
local zones = require "gait.server.zones"

-- Described in annotations/server.lua.
local server = {
  world = served.world,
  state = {},
  args = served.args,
  on = handlers.add,
  after = schedule.after,
  every = schedule.every,
  wait = tasks.wait,
  wait_for = tasks.wait_for,
  command = commands.add_from_script,
  save = saves.save,
  players = roster.players,
  broadcast = roster.broadcast,
  region = borders.set_region,
  transfer = zones.transfer,
  publish = topics.publish,
  subscribe = topics.subscribe,
}

---@param fn function
---@return gait.Activity
function server.task(fn, ...)
  return tasks.start("task", fn, nil, ...)
end

function server.log(...)
  log.info(calls.place() .. strings.join(...))
end

function server.warn(...)
  local place = calls.place()
  log.repeating(place, "warn", place .. strings.join(...))
end

return setmetatable(server, {
  __index = function(_, name)
    if name == "zone" then return served.zone end
    calls.raise(strings.unknown("field of gait.server called", name, strings.sorted_keys(server)))
  end,
})
