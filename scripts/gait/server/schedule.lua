--- Timers, on simulated time. They count ticks of their own, so a restore leaves each its remaining time.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local served = require "gait.server.served"

local schedule = {}

local ROUNDING = 1e-9 -- of a tick, so that 0.1 s at 60 Hz is 6 ticks and not 7
local FOREVER = 1 << 60

---@class gait.Timed : gait.Activity
---@field due integer?
---@field fire fun(timed: any)

---@type table<integer, table<gait.Timed, true>>
local calendar = {}
local today = 0

---@type gait.Timed?
local firing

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

---@param timed gait.Timed
function schedule.remove(timed)
  local day = calendar[timed.due]
  if day then
    day[timed] = nil
    if next(day) == nil then calendar[timed.due] = nil end
  end
  timed.due = nil
end

---@param timed gait.Timed
---@param ticks integer from now; 0 between a step and its timers means that tick
function schedule.put(timed, ticks)
  schedule.remove(timed)
  local due = today + ticks
  calendar[due] = calendar[due] or {}
  calendar[due][timed], timed.due = true, due
end

--- Comes just before the step, so that its events and timers agree on the time.
function schedule.advance()
  today = today + 1
end

function schedule.fire_due()
  local day = calendar[today]
  if not day then return end
  calendar[today] = nil
  local list = {}
  for timed in pairs(day) do
    list[#list + 1] = timed
  end
  table.sort(list, activities.by_order)
  for _, timed in ipairs(list) do
    if not timed.ended then
      timed.due, firing = nil, timed
      timed:fire()
    end
  end
  firing = nil
end

--- Whether `fn`, begun now, is part of the script's top level. A timer or task of the top level that starts its own
--- function again is that too; otherwise each reload would add one more such chain.
---@param fn any
---@return boolean
function schedule.of_top_level(fn)
  return activities.loading() or (firing ~= nil and firing.fn == fn and activities.ends_at_reload(firing))
end

local function fire_once(timer)
  calls.invoke(timer)
  timer:cancel()
end

---@param seconds number
---@param fn function
---@return gait.Activity
function schedule.after(seconds, fn)
  local ticks = schedule.ticks(seconds)
  local timer = activities.new("timer", fn, schedule.of_top_level(fn), schedule.remove) --[[@as gait.Timed]]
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
