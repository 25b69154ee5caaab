--- Real time. Each deadline is one period after the last deadline, not after the last tick, so lateness never adds up.
local Durations = require "gait.server.durations"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local served = require "gait.server.served"
local tick = require "gait.server.tick"

--- Its fields are read only.
local clock = {
  paused = true,
  real_time = false, -- whether ticks follow the clock, or will once the `start` handlers are done
  timescale = 1.0,
  lateness = Durations.new(), -- of each tick's start
  overruns = 0, -- ticks that ended after the next was due
  skipped = 0, -- ticks that were given up
}

local MAX_CATCH_UP = 0.25 -- seconds of ticks that are made up for after a stall
local STALL = 0.1 -- seconds late that are worth a line in the log

local deadline, period = 0.0, 0.0
local catching_up = false
local timer ---@type gait.LoopTimer

local function note_stall(late)
  local missed = math.floor(late / period)
  local skipped = math.max(0, missed - math.floor(MAX_CATCH_UP / period))
  deadline, clock.skipped = deadline + skipped * period, clock.skipped + skipped
  if catching_up and skipped == 0 then return end
  local message = "the clock fell behind by %.0f ms: catching up %d ticks, skipping %d"
  log.repeating("stall", "warn", message:format(late * 1000, missed - skipped, skipped))
end

timer = loop.timer(function()
  local late = native.now() - deadline
  clock.lateness:add(late)
  if late > STALL then note_stall(late) end
  catching_up = late > STALL
  deadline = deadline + period
  timer.at = deadline
  tick.run()
  if native.now() > deadline then clock.overruns = clock.overruns + 1 end
end)

local function restart()
  period = served.world.dt / clock.timescale
  deadline = native.now() + period
  timer.at = clock.paused and math.huge or deadline
  hooks.run "pace"
end

--- Says before `start` that the clock will run after it.
function clock.expect_real_time()
  clock.real_time = true
end

---@param paused boolean
function clock.set_paused(paused)
  if paused == clock.paused then return end
  clock.paused, clock.real_time = paused, not paused
  restart()
end

--- Changes how often ticks come. What a tick does stays the same.
---@param timescale number
function clock.set_timescale(timescale)
  if timescale == clock.timescale then return end
  clock.timescale = timescale
  restart()
end

return clock
