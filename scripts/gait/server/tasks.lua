--- Tasks: coroutines that wait for time to pass or for something to happen to a pawn.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local gait = require "gait"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local native = require "gait.native"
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

---@type table<gait.Pawn, table<gait.Task, true>>
local waiting = {}

--- While the world has this many pawns, none that is waited for has gone.
---@type integer?
local known_count

local function stop_waiting(task)
  local pawn = task.pawn
  if not pawn then return end
  waiting[pawn][task] = nil
  if next(waiting[pawn]) == nil then waiting[pawn] = nil end
  handlers.count_user(task.event, -1)
  task.pawn, task.event = nil, nil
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
  elseif not task.due and not task.pawn then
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
  local task = activities.new(kind, fn, schedule.of_top_level(fn), release) --[[@as gait.Task]]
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
  if pawn.removed then known_count = nil end
  waiting[pawn] = waiting[pawn] or {}
  waiting[pawn][task], task.pawn, task.event, task.outcome = true, pawn, event, nil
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
  if not waiting[pawn] then return end
  for task in pairs(waiting[pawn]) do
    if task.event == name and not task.ended then wake(task, event) end
  end
end)

--- Comes between a step and its timers.
function tasks.notice_removals()
  if next(waiting) == nil or served.world.pawn_count == known_count then return end
  known_count = served.world.pawn_count
  for pawn, waiters in pairs(waiting) do
    if pawn.removed then
      for task in pairs(waiters) do
        wake(task, nil)
      end
    end
  end
end

--- Takes note of the world's methods after which the same count could hide a removal.
---@param world gait.World
---@return table<string, function> overrides
function tasks.attach(world)
  local function noting(method)
    return function(...)
      known_count = nil
      return calls.forward(method, ...)
    end
  end
  return { spawn = noting(world.spawn), restore = noting(world.restore) }
end

return tasks
