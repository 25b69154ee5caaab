--- What `gait feel` and the console's `feel` share: measuring a tuning, and finding the one that gives a wanted jump.
local course = require "gait.server.feel.course"
local gait = require "gait"
local json = require "gait.server.console.json"
local report = require "gait.server.feel.report"

local feel = {}

-- A jump that only grazes the floor at the wanted time lands a whole tick later.
-- These shares of gravity are added in turn.
local HASTES = { 0, 1e-5, 1e-4, 1e-3, 1e-2 }

--- What is left out stays as the tuning has it.
---@class gait.WantedJump
---@field height number? cm
---@field air_time number? seconds

local function rounded(number, digits)
  return tonumber((("%." .. digits .. "g"):format(number):gsub(",", "."))) --[[@as number]]
end

local function check_ranges(values)
  for _, name in ipairs { "jump_speed", "gravity_scale" } do
    local most = gait.parameters[name].max
    if values[name] > most then
      return nil, ("that jump needs a %s of %g, and the most is %g"):format(name, values[name], most)
    end
  end
  return values
end

--- The height, the air time and the landing speed of a jump with a shape, under a gravity of 1.
local function shaped_jump(values, speed)
  local band, apex, fall = values.apex_speed, values.apex_speed > 0 and values.apex_gravity or 1, values.fall_gravity
  local slow = math.min(speed, band)
  local height = (speed ^ 2 - slow ^ 2) / 2 + slow ^ 2 / (2 * apex)
  local sinking = math.min(math.sqrt(2 * apex * fall * height), band)
  local landing = math.sqrt(sinking ^ 2 + 2 * fall * math.max(height - sinking ^ 2 / (2 * apex * fall), 0))
  return height, speed - slow + slow / apex + sinking / (apex * fall) + (landing - sinking) / fall, landing
end

--- Height and time both go with 1 / gravity, so their ratio fixes the speed, which is found by bisection.
local function solve_shaped(values, height, air_time)
  local low, high = 0, 2 * gait.parameters.jump_speed.max
  for _ = 1, 60 do
    local middle = (low + high) / 2
    local its_height, its_time = shaped_jump(values, middle)
    if its_height / its_time < height / air_time then low = middle else high = middle end
  end
  local its_height, _, landing = shaped_jump(values, high)
  return high, its_height / height, landing
end

--- A plain jump is a parabola. Euler integration cuts half a tick from each end of it.
local function solve(values, world, height, air_time, haste)
  if world.gravity <= 0 then return nil, "with no gravity, no jump comes down" end
  if air_time < 2 * world.dt then
    return nil, ("a jump takes at least two ticks, which is %.3g s at %g Hz"):format(2 * world.dt, world.tick_rate)
  end
  local lost = values.integration == "euler" and world.dt or 0
  local gravity = 8 * height / (air_time ^ 2 - lost ^ 2)
  local speed = gravity * (air_time + lost) / 2
  local landing = speed
  if values.fall_gravity == 0 or (values.apex_gravity == 0 and values.apex_speed > 0) then
    return nil, "with a fall_gravity or an apex_gravity of 0, no jump comes down"
  elseif values.fall_gravity ~= 1 or (values.apex_gravity ~= 1 and values.apex_speed > 0) then
    speed, gravity, landing = solve_shaped(values, height, air_time)
    speed = speed + gravity * lost / 2
  end
  local found = { jump_speed = rounded(speed, 6), gravity_scale = rounded(gravity / world.gravity * (1 + haste), 6) }
  if landing > values.max_fall_speed then found.max_fall_speed = math.ceil(landing) end
  return check_ranges(found)
end

---@class gait.FeelResult : gait.Feel
---@field set table<string, number>? the values that give the wanted jump, under which the figures were measured

---@param values table<string, any> of every parameter
---@param world gait.World whose tick rate and gravity count
---@param wanted gait.WantedJump?
---@param breathe fun()?
---@return gait.FeelResult?
---@return string? why
function feel.measure(values, world, wanted, breathe)
  local setting = { tick_rate = world.tick_rate, gravity = world.gravity, breathe = breathe }
  local result = course.measure(values, setting) --[[@as gait.FeelResult]]
  if not wanted then return result end
  local height, air_time = wanted.height or result.jump_height, wanted.air_time or result.air_time
  if not height or not air_time or height == 0 then
    return nil, "this tuning has no jump to start from: give both a height and an air time"
  end
  for _, haste in ipairs(HASTES) do
    local found, why = solve(values, world, height, air_time, haste)
    if not found then return nil, why end
    local tried = {}
    for name, value in pairs(values) do
      tried[name] = found[name] or value
    end
    result = course.measure(tried, setting) --[[@as gait.FeelResult]]
    result.set = found
    if result.air_time and result.air_time < air_time + 0.999 * world.dt then break end
  end
  return result
end

--- For JSON: every figure is there, as null if it never happens.
---@param results table<string, gait.FeelResult>
---@return table
function feel.as_data(results)
  local data = {}
  for name, result in pairs(results) do
    data[name] = { set = result.set }
    for _, figure in ipairs(report.FIGURES) do
      data[name][figure.key] = result[figure.key] and rounded(result[figure.key], 7) or json.null
    end
  end
  return data
end

return feel
