--- Commands that stop, step and pace the clock.
local arguments = require "gait.server.console.arguments"
local clock = require "gait.server.clock"
local commands = require "gait.server.commands"
local json = require "gait.server.console.json"
local native = require "gait.native"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tick = require "gait.server.tick"
local watches = require "gait.server.console.watches"

local MIN_TIMESCALE, MAX_TIMESCALE = 0.001, 1000
local MAX_EVENTS = 20000 -- in the result of one step

--- Rises with each `pause` and `resume`, which end the long steps that are under way.
local interruptions = 0

local function define_pause(name, help, paused)
  commands.define {
    name = name, help = help,
    run = function()
      interruptions = interruptions + 1
      clock.set_paused(paused)
      return { tick = served.world.tick, paused = paused }
    end,
  }
end

define_pause("pause", "stop the clock", true)
define_pause("resume", "start the clock again", false)

function arguments.types.inputs(inputs)
  return json.is_array(inputs) and inputs or arguments.reject "inputs must be a JSON array"
end

local function step(session, count, inputs)
  count = count or 1
  if inputs then
    local ok, why = native.apply_inputs(served.world, inputs)
    if not ok then arguments.reject(tostring(why)) end
  end
  if count > 0 then clock.set_paused(true) end

  local events, dropped, began = {}, 0, interruptions
  for done = 1, count do
    tick.run()
    for _, event in ipairs(session.typed and native.last_events(served.world) or {}) do
      if #events < MAX_EVENTS then events[#events + 1] = event else dropped = dropped + 1 end
    end
    if done < count then session:breathe() end
    if interruptions ~= began then arguments.fail(("interrupted after %d of %d ticks"):format(done, count)) end
  end
  if not session.typed then return served.world.tick end
  local frame = watches.frame(events)
  frame.events_dropped = dropped > 0 and dropped or nil
  return frame
end

commands.define {
  name = "step", usage = "[N]", params = { "ticks:count?", "inputs:inputs?" }, run = step,
  help = "pause, and take one tick or N as fast as they go",
  details = "Other clients are served meanwhile, and their `pause` or `resume` ends it.",
  show = function(reached) return ("tick %d"):format(reached) end,
}

commands.define {
  name = "timescale", usage = "[X]", params = { "scale:number?" },
  help = "run at X times real time; each tick stays the same",
  run = function(_, scale)
    if scale and (scale < MIN_TIMESCALE or scale > MAX_TIMESCALE) then
      arguments.reject("the timescale is %g to %g; `pause` stops the clock", MIN_TIMESCALE, MAX_TIMESCALE)
    end
    clock.set_timescale(scale or clock.timescale)
    return clock.timescale
  end,
  show = strings.value,
}
