--- `require "gait.server"`: what a script that is run by `gait serve` or `gait run` has beyond the module `gait`.
if not package.loaded["gait.native"] then
  error('gait.server is for scripts that are run by `gait serve` or `gait run`; in plain Lua, require "gait"', 3)
end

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
    calls.raise(strings.unknown("field of gait.server called", name, strings.sorted_keys(server)))
  end,
})
