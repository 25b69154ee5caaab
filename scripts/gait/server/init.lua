--- `require "gait.server"`: what a script that is run by `gait serve` or `gait run` has beyond the module `gait`.
if not package.loaded["gait.native"] then
  error('gait.server is for scripts that are run by `gait serve` or `gait run`; in plain Lua, require "gait"', 3)
end

local calls = require "gait.server.calls"
local commands = require "gait.server.commands"
local handlers = require "gait.server.handlers"
local log = require "gait.server.log"
local schedule = require "gait.server.schedule"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tasks = require "gait.server.tasks"

---@class gait.Server
local server = {
  --- The world that this process serves.
  ---@type gait.World
  world = served.world,

  --- The script's own table, which outlives a reload.
  ---@type table
  state = {},
}

---@alias gait.ServerEvent
---| "start" # once, after the script's first run
---| "reload" # after each later run that succeeds
---| "rewind" # after the world has been taken back
---| "tick" # before each step, with its length in seconds
---| "stop" # before the process ends

--- Calls `fn(pawn, event)` for an event of the world, or `fn` for one of the server's own.
---@param name gait.ServerEvent|gait.EventName
---@param fn fun(pawn: gait.Pawn, event: gait.Event)|fun(dt: number)
---@return gait.Activity handle with `:cancel()`
function server.on(name, fn)
  return handlers.add(name, fn)
end

--- Calls `fn` once, after `seconds` of simulated time, rounded up to whole ticks.
---@param seconds number
---@param fn fun()
---@return gait.Activity handle with `:cancel()`
function server.after(seconds, fn)
  return schedule.after(seconds, fn)
end

--- Calls `fn` each time that `seconds` of simulated time have passed, rounded up to whole ticks.
---@param seconds number
---@param fn fun()
---@return gait.Activity handle with `:cancel()`
function server.every(seconds, fn)
  return schedule.every(seconds, fn)
end

--- Runs `fn(...)` at once as a task, which may call `server.wait` and `server.wait_for`.
---@param fn function
---@param ... any
---@return gait.Activity handle with `:cancel()`
function server.task(fn, ...)
  return tasks.start("task", fn, nil, ...)
end

--- In a task: waits for `seconds` of simulated time, rounded up to whole ticks and at least one.
---@param seconds number
function server.wait(seconds)
  tasks.wait(seconds)
end

--- In a task: waits for an event of one pawn.
---@param pawn gait.Pawn
---@param event gait.EventName
---@param timeout number? seconds
---@return gait.Event? event nil after the timeout, or when the pawn is removed
function server.wait_for(pawn, event, timeout)
  return tasks.wait_for(pawn, event, timeout)
end

--- Adds a console command. `fn` gets its words as strings, or its JSON parameters, and may wait like a task.
--- What it returns is the reply; `nil, message` is an error.
---@param name string
---@param help string
---@param fn function
---@return gait.Activity handle with `:cancel()`
function server.command(name, help, fn)
  return commands.add_from_script(name, help, fn)
end

--- Writes its arguments to the log, with the script's file and line.
---@param ... any
function server.log(...)
  log.info(calls.place() .. strings.join(...))
end

--- The same as a warning. Repeats from one line are counted instead of written.
---@param ... any
function server.warn(...)
  local place = calls.place()
  log.repeating(place, "warn", place .. strings.join(...))
end

return setmetatable(server, {
  __index = function(_, name)
    calls.raise(strings.unknown("field of gait.server called", name, strings.sorted_keys(server)))
  end,
})
