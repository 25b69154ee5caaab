--- One tick: the `tick` handlers, the step, its events, then the timers and tasks that are due.
local Durations = require "gait.server.durations"
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local native = require "gait.native"
local schedule = require "gait.server.schedule"
local served = require "gait.server.served"
local tasks = require "gait.server.tasks"

local tick = { durations = Durations.new() }

local world, step, dt
local running = false

local function run_parts()
  hooks.run "before_tick"
  handlers.emit("tick", dt)
  schedule.advance()
  hooks.run "before_step"
  local stepped, why = pcall(step, world)
  if not stepped then log.repeating("step", "error", "the step failed: " .. tostring(why)) end
  tasks.notice_removals()
  schedule.fire_due()
  hooks.run "after_tick"
end

local function report_overtime()
  local message = "a tick's scripts ran for over %g s, so its other handlers are skipped and its timers put off"
  served.failed = true
  log.repeating("overtime", "error", message:format(served.load_budget))
end

function tick.run()
  local began = native.now()
  running = true
  calls.limit_tick(began + served.load_budget)
  local fault = native.call(math.huge, run_parts)
  if calls.overtime then report_overtime() end
  calls.limit_tick(math.huge)
  running = false
  if fault then log.repeating("tick", "error", "internal error: " .. fault.message, fault.traceback) end
  tick.durations:add(native.now() - began)
end

--- Takes over the world's `step`, so that one from the console or from `start` is a whole tick.
---@param served_world gait.World
---@return table<string, function> overrides
function tick.attach(served_world)
  world, step, dt = served_world, served_world.step, served_world.dt
  return {
    step = function(_, ticks)
      if running then calls.raise "the served world cannot be stepped from within its own tick" end
      local count = math.type(ticks or 1) and math.tointeger(ticks or 1)
      if not count or count < 0 then return calls.forward(step, world, ticks) end
      for _ = 1, count do
        if activities.loading() then calls.forward(step, world) else tick.run() end
        native.check_budget()
      end
    end,
  }
end

return tick
