--- Tasks: coroutines that wait for time to pass or for something to happen to a pawn.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local gait = require "gait"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local members = require "gait.server.members"
local native = require "gait.native"
local origins = require "gait.server.origins"
local schedule = require "gait.server.schedule"
local served = require "gait.server.served"

local tasks = {}

---@class gait.Task : gait.Timed
---@field thread thread
---@field pawn gait.Pawn? that it waits for
---@field event string? that it waits for
---@field outcome gait.Event? what wait_for is to return
---@field on_end fun(task: gait.Task, fault: gait.Fault?, ...)

---@type table<thread, gait.Task>
local by_thread = {}

--- The tasks that wait for each pawn, by event.
---@type table<gait.Pawn, { count: integer, by_event: table<string, table<gait.Task, true>> }>
local waiting = {}

--- Pawns that are waited for and may have been removed.
---@type table<gait.Pawn, true>?
local suspects

--- Those that wait for work outside the simulation.
---@type table<gait.Task, true>
local awaiting = {}

local function stop_waiting(task)
  awaiting[task] = nil
  local pawn = task.pawn
  if not pawn then return end
  local waiters = waiting[pawn]
  waiters.by_event[task.event][task], waiters.count = nil, waiters.count - 1
  if waiters.count == 0 then waiting[pawn] = nil end
  handlers.count_user(task.event, -1)
  task.pawn, task.event = nil, nil
end

local function suspect(pawn)
  if not waiting[pawn] then return end
  suspects = suspects or {}
  suspects[pawn] = true
end

-- Runs its to-be-closed variables. A task that cancels itself is closed when it next waits.
local function close(task)
  local status = coroutine.status(task.thread)
  if status == "running" or status == "normal" then return end
  by_thread[task.thread] = nil
  if status == "dead" and not task.failed then return end
  local fault = calls.run(task, served.budget, native.call, coroutine.close, task.thread)
  if fault then calls.report(fault, task.site) end
end

local function release(task)
  schedule.remove(task)
  stop_waiting(task)
  close(task)
end

local function after_resume(task, fault, ...)
  if fault or coroutine.status(task.thread) == "dead" then
    task.failed = fault and fault.exceeded ~= "time" -- a coroutine that the watchdog stopped can no longer be stopped
    by_thread[task.thread] = nil
    task:on_end(fault, ...)
    task:cancel()
  elseif task.ended then
    release(task)
  elseif not (task.due or task.pawn or awaiting[task]) then
    schedule.put(task, 1) -- a bare coroutine.yield
  end
end

local function resume(task, ...)
  stop_waiting(task)
  after_resume(task, calls.run(task, served.budget, native.resume, task.thread, ...))
end

local function report(task, fault)
  if fault then calls.report(fault, task.site) end
end

--- Runs `fn` at once, as far as its first wait.
---@param kind string
---@param fn function
---@param on_end fun(task: gait.Task, fault: gait.Fault?, ...)? by default a fault is logged
---@return gait.Task
function tasks.start(kind, fn, on_end, ...)
  local task = activities.new(kind, fn, false, release) --[[@as gait.Task]]
  task.thread, task.fire, task.on_end = coroutine.create(fn), resume, on_end or report
  by_thread[task.thread] = task
  resume(task, ...)
  return task
end

local function current(name)
  local task = by_thread[coroutine.running()]
  if not task then calls.raise(("server.%s works only in a task; start one with server.task"):format(name)) end
  if not coroutine.isyieldable() then calls.raise(("server.%s cannot wait inside a call from C"):format(name)) end
  return task
end

---@param seconds number
function tasks.wait(seconds)
  schedule.put(current "wait", schedule.ticks(seconds))
  coroutine.yield()
end

--- Whether `tasks.await` would work. A top level never awaits, so that it can fail or succeed as a whole.
---@return boolean
function tasks.can_wait()
  return by_thread[coroutine.running()] ~= nil and coroutine.isyieldable() and not activities.loading()
end

--- Suspends the running task for work outside the simulation, so it goes on even while the clock is paused.
---@param begin fun(done: fun(...)) `done` is to be called later, from the loop. It does nothing if the task has ended
---@return any ... the arguments of `done`
function tasks.await(begin)
  local task = current "await"
  begin(function(...)
    if not awaiting[task] then return end
    resume(task, ...)
    hooks.run "awaited"
  end)
  awaiting[task] = true
  return coroutine.yield()
end

--- Whether a task of the top level is held up by such work.
---@return boolean
function tasks.top_level_awaits()
  for task in pairs(awaiting) do
    if origins.runs_again(task.origin) then return true end
  end
  return false
end

---@param pawn gait.Pawn
---@param event string
---@param timeout number?
---@return gait.Event?
function tasks.wait_for(pawn, event, timeout)
  local task = current "wait_for"
  if gait.type(pawn) ~= "pawn" then calls.raise(("wait_for needs a pawn, not a %s value"):format(type(pawn))) end
  if pawn.world ~= served.world then calls.raise "wait_for needs a pawn of server.world" end
  handlers.check_name(event, true)
  if timeout ~= nil then schedule.put(task, schedule.ticks(timeout)) end
  local waiters = waiting[pawn] or { count = 0, by_event = {} }
  waiting[pawn], waiters.count = waiters, waiters.count + 1
  waiters.by_event[event] = waiters.by_event[event] or {}
  waiters.by_event[event][task], task.pawn, task.event, task.outcome = true, pawn, event, nil
  if pawn.removed then suspect(pawn) end
  handlers.count_user(event, 1)
  coroutine.yield()
  return task.outcome
end

-- A step at a script's top level is no tick of the schedule's, so what it wakes runs in the first real one.
local function wake(task, outcome)
  stop_waiting(task)
  task.outcome = outcome
  schedule.put(task, activities.loading() and 1 or 0)
end

hooks.add("event", function(name, pawn, event)
  local waiters = waiting[pawn] and waiting[pawn].by_event[name]
  if not waiters then return end
  for task in pairs(waiters) do
    if not task.ended then wake(task, event) end
  end
end)

--- Comes between a step and its timers.
function tasks.notice_removals()
  if not suspects then return end
  for pawn in pairs(suspects) do
    for _, waiters in pairs(pawn.removed and waiting[pawn] and waiting[pawn].by_event or {}) do
      for task in pairs(waiters) do
        wake(task, nil)
      end
    end
  end
  suspects = nil
end

--- Follows the two ways in which a pawn can go: its own `remove`, and a restore, which may take any.
---@param world gait.World
---@return table<string, function> overrides
function tasks.attach(world)
  local restore = world.restore
  members.follow_method(members.PAWN, "remove", suspect)
  return {
    restore = function(...)
      for pawn in pairs(waiting) do
        suspect(pawn)
      end
      return calls.forward(restore, ...)
    end,
  }
end

return tasks
