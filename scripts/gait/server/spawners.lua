--- Tells a task of the top level that sets the game up from one that keeps making things, such as a spawner of enemies.
---
--- A reload starts both afresh. The first makes the same things again, so its old ones must end. What the second has
--- made is the game in play, and lives on. A task is of the second kind if it is still running, and has come back to
--- the same point of its code in a later tick while what it made there before still exists. The rounds of a `for` loop
--- are different points, since the new version goes through the same rounds. An `after` timer that sets itself again
--- is treated as such a task.
local hooks = require "gait.server.hooks"
local native = require "gait.native"
local origins = require "gait.server.origins"

local spawners = {}

local MAX_FRAMES = 20
local MAX_POINTS = 1000 -- for one task
local MAX_DEPTH = 8 -- of tasks that begin tasks, which may go on without end

--- The origin of what one task makes at one point. It inherits from the task's own.
---@class gait.PointOrigin : gait.Origin
---@field depth integer
---@field made table<gait.Pawn|gait.Collider|gait.Activity, integer> the tick of each

--- By a task's coroutine, or by a timer's place in the source. `timer` is the latest that such a timer set again.
---@type table<thread|gait.Site, { count: integer, points: table<string, gait.PointOrigin>, timer: gait.Activity? }>
local makers = setmetatable({}, { __mode = "k" })

--- The `after` timer that is running, and the coroutine of the tick, which is a console line's during a `step`.
---@type gait.Activity?, thread?
local running_timer, tick_thread

---@param timer gait.Activity? nil once it has returned
function spawners.set_running_timer(timer)
  running_timer, tick_thread = timer, coroutine.running()
end

--- The ticks since the last load.
local ticks = 0
hooks.add("before_tick", function() ticks = ticks + 1 end)

--- The lines on the stack, and the counters of their `for` loops.
local function current_point()
  local parts = {}
  for level = 3, MAX_FRAMES do
    local frame = debug.getinfo(level, "fl")
    if not frame or frame.func == native.call then break end
    parts[#parts + 1] = frame.currentline
    for index = 1, math.huge do
      local name, value = debug.getlocal(level, index)
      if not name then break end
      if name == "(for state)" and type(value) == "number" then parts[#parts + 1] = value end
    end
  end
  return table.concat(parts, " ")
end

--- Call it when a script has made a pawn, a collider, a task or a timer. Returns the origin to keep with it.
---@param thing gait.Pawn|gait.Collider|gait.Activity
---@param origin gait.Origin of the running code
---@return gait.Origin
function spawners.note(thing, origin)
  local depth = (origin --[[@as gait.PointOrigin]]).depth or 0
  if ticks == 0 or depth == MAX_DEPTH or not origins.runs_again(origin) then return origin end
  local thread, is_main = coroutine.running()
  local owner = running_timer and thread == tick_thread and running_timer.site or not is_main and thread
  if not owner then return origin end
  local maker = makers[owner] or { count = 0, points = {} }
  makers[owner] = maker
  if type(thing) == "table" and thing.site == owner then
    maker.timer = thing --[[@as gait.Activity]]
    return origin
  end

  local key = current_point()
  if not maker.points[key] then
    if maker.count == MAX_POINTS then return origin end
    local point = { depth = depth + 1, made = setmetatable({}, { __mode = "k" }) }
    maker.points[key] = setmetatable(point, { __index = origin }) --[[@as gait.PointOrigin]]
    maker.count = maker.count + 1
  end
  maker.points[key].made[thing] = ticks
  return maker.points[key]
end

local function is_running(owner, maker)
  if type(owner) == "thread" then return coroutine.status(owner) == "suspended" end
  return maker.timer ~= nil and not maker.timer.ended
end

local function has_piled_up(made)
  local first
  for thing, tick in pairs(made) do
    if not thing[type(thing) == "table" and "ended" or "removed"] then
      if first and tick ~= first then return true end
      first = tick
    end
  end
  return false
end

--- Hands what the spawners have made over to play. It must come before the parts that end things.
---@return fun(ok: boolean) finish
function spawners.begin_load()
  local old_ticks, handed_over = ticks, {}
  for owner, maker in pairs(makers) do
    for _, point in pairs(is_running(owner, maker) and maker.points or {}) do
      if point.phase and has_piled_up(point.made) then
        point.phase, handed_over[#handed_over + 1] = false, point
      end
    end
  end
  ticks = 0
  return function(ok)
    if ok then return end
    ticks = old_ticks
    for _, point in ipairs(handed_over) do
      point.phase = nil -- so that it is inherited again
    end
  end
end

return spawners
