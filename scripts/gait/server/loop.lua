--- Shares the process's one thread. Each turn of the loop runs the timers that are due, the tick being one, then
--- jobs in rotation for a short slice, then the collector.
local calls = require "gait.server.calls"
local native = require "gait.native"

local loop = {}

local SLICE = 0.001 -- seconds of jobs between two looks at the sockets
local MAX_CATCH_UP = 0.25 -- seconds for which late ticks may keep jobs waiting
local COLLECTOR_SLICE = 0.0005
local OUTPUT_RETRY = 0.02
local CHORE_SLACK = 0.02
local LONGEST_SLEEP = 3600

local now = native.now
local stopping = false
local slice_end, catch_up_end = math.huge, 0.0

--- Rings once each time that it is set, in real time.
---@class gait.LoopTimer
---@field at number by native.now(); math.huge while it is not set
---@field ring fun()
---@field slack number seconds that it may wait for the process to wake for another reason

---@type gait.LoopTimer[]
local timers = {}

local jobs, first_job, last_job = {}, 1, 0

--- Timers last as long as the process: make one, and assign its `at` whenever it is needed.
---@param ring fun()
---@param is_chore boolean? whether it may come a tick late, which spares an idle server a wake-up
---@return gait.LoopTimer
function loop.timer(ring, is_chore)
  timers[#timers + 1] = { at = math.huge, ring = ring, slack = is_chore and CHORE_SLACK or 0.0 }
  return timers[#timers]
end

--- Runs `job` after those that are waiting.
---@param job fun()
function loop.defer(job)
  last_job = last_job + 1
  jobs[last_job] = job
end

--- Whether a long job should defer the rest of itself.
---@return boolean
function loop.out_of_time()
  return now() >= slice_end
end

function loop.stop()
  stopping = true
end

local function next_timer()
  local earliest = math.huge
  for i = 1, #timers do
    local latest = timers[i].at + timers[i].slack
    if latest < earliest then earliest = latest end
  end
  return earliest
end

local function ring_timers()
  local time = now()
  for i = 1, #timers do
    local timer = timers[i]
    if timer.at <= time then
      timer.at = math.huge
      timer.ring()
    end
  end
end

-- To sleep and wake takes longer than a step in lockstep, so the loop stays awake a moment while jobs come that fast.
local LINGER = 0.0002
local last_jobs_end, linger_end = 0.0, 0.0

-- Jobs give way to a tick that is about to start. Ticks that are late get only as much time as the last jobs took,
-- since an overloaded server must still answer.
local function run_jobs()
  local time, due = now(), next_timer()
  if due <= time and time < catch_up_end then return end
  slice_end = due > time and math.min(due, time + SLICE) or time + SLICE
  while first_job <= last_job and not stopping do
    local job = jobs[first_job]
    jobs[first_job] = nil
    first_job = first_job + 1
    job()
    if now() >= slice_end then break end
  end
  if first_job > last_job then first_job, last_job = 1, 0 end
  local ended = now()
  catch_up_end = ended + math.min(ended - time, MAX_CATCH_UP)
  if time - last_jobs_end < 2 * LINGER then linger_end = ended + LINGER end
  last_jobs_end = ended
end

local function turn()
  if stopping or native.interrupted() then return nil end
  ring_timers()
  if first_job <= last_job then run_jobs() end
  calls.report_notices()
  native.flush_connections()

  local time, due = now(), next_timer()
  local collecting = native.collect_until(math.min(time + COLLECTOR_SLICE, due - COLLECTOR_SLICE))
  if not native.drain_output() then due = math.min(due, time + OUTPUT_RETRY) end
  if stopping or first_job <= last_job or time < linger_end then return 0 end
  if collecting and due - time > 2 * COLLECTOR_SLICE then return 0 end
  return math.min(due, time + LONGEST_SLEEP)
end

--- Returns after loop.stop(), or a signal that stops the server.
function loop.run()
  native.run(turn)
end

return loop
