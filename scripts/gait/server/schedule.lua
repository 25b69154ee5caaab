--- Timers, on simulated time. They count ticks of their own, so a restore leaves each its remaining time.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local served = require "gait.server.served"
local spawners = require "gait.server.spawners"

local schedule = {}

local ROUNDING = 1e-9 -- of a tick, so that 0.1 s at 60 Hz is 6 ticks and not 7
local FOREVER = 1 << 60

---@class gait.Timed : gait.Activity
---@field due integer?
---@field slot integer in the list of that day
---@field fire fun(timed: any)

--- By tick. What repeats is put back in the order in which it fired, so most days need no sorting.
---@type table<integer, { list: (gait.Timed|false)[], count: integer }>
local calendar = {}
local today = 0

--- Rounded up, and at least one.
---@param seconds any
---@return integer
function schedule.ticks(seconds)
  if type(seconds) ~= "number" or seconds < 0 or seconds ~= seconds then
    calls.raise(("seconds must be a number, 0 or more, not %s"):format(tostring(seconds)))
  end
  local ticks = seconds * (served.world.tick_rate + 0.0)
  return ticks >= FOREVER and FOREVER or math.max(1, math.ceil(ticks - ROUNDING))
end

--- Drops the gaps, and puts the rest in order of creation.
local function tidy(day)
  local list, is_sorted = {}, true
  for _, timed in ipairs(day.list) do
    if timed then
      is_sorted = is_sorted and (not list[1] or list[#list].order < timed.order)
      list[#list + 1] = timed
    end
  end
  if not is_sorted then table.sort(list, activities.by_order) end
  for slot, timed in ipairs(list) do
    timed.slot = slot
  end
  day.list = list
end

---@param timed gait.Timed
function schedule.remove(timed)
  local due, day = timed.due, calendar[timed.due]
  timed.due = nil
  if not (due and day) then return end
  day.list[timed.slot], day.count = false, day.count - 1
  if day.count == 0 then calendar[due] = nil end
  if day.count > 0 and #day.list > 4 * day.count then tidy(day) end
end

---@param timed gait.Timed
---@param ticks integer from now; 0 between a step and its timers means that tick
function schedule.put(timed, ticks)
  if timed.due then schedule.remove(timed) end
  local due = today + ticks
  local day = calendar[due] or { list = {}, count = 0 }
  local slot = #day.list + 1
  calendar[due], day.list[slot], day.count, timed.due, timed.slot = day, timed, day.count + 1, due, slot
end

--- Comes just before the step, so that its events and timers agree on the time.
function schedule.advance()
  today = today + 1
end

function schedule.fire_due()
  local day = calendar[today]
  if not day then return end
  calendar[today] = nil
  tidy(day)
  for _, timed in ipairs(day.list) do
    if timed and not timed.ended then
      timed.due = nil
      if calls.overtime then schedule.put(timed, 1) else timed:fire() end
    end
  end
end

local function fire_once(timer)
  spawners.set_running_timer(timer)
  calls.invoke(timer)
  spawners.set_running_timer(nil)
  timer:cancel()
end

---@param seconds number
---@param fn function
---@return gait.Activity
function schedule.after(seconds, fn)
  local ticks = schedule.ticks(seconds)
  local timer = activities.new("timer", fn, false, schedule.remove) --[[@as gait.Timed]]
  timer.fire = fire_once
  schedule.put(timer, ticks)
  return timer
end

---@param seconds number
---@param fn function
---@return gait.Activity
function schedule.every(seconds, fn)
  local ticks = schedule.ticks(seconds)
  local timer = activities.new("timer", fn, true, schedule.remove) --[[@as gait.Timed]]
  function timer.fire()
    schedule.put(timer, ticks)
    calls.invoke(timer)
  end
  schedule.put(timer, ticks)
  return timer
end

return schedule
