--- The arc of a pawn's jump at top speed over level ground. The real tick makes it, in a world of its own.
local gait = require "gait"
local served = require "gait.server.served"

local arc = {}

local MAX_TICKS = 3000
local MAX_POINTS = 150
local GROUND = 2e6 -- cm each way
local RUN_UP = 3 -- ticks, at the highest acceleration

---@class gait.Arc
---@field points number[][] `{ forward, up }`, from the take-off
---@field height number
---@field distance number
---@field seconds number
---@field lands boolean
---@field ledge number? the highest that a mantle reaches, if the pawn has that move

local world, jumper ---@type gait.World, gait.Pawn
local last_values = {}
local last_arc ---@type gait.Arc

local function run_up(values)
  if not world then
    world = gait.world { tick_rate = served.world.tick_rate }
    world:add_box { min = { -GROUND, -GROUND, -100 }, max = { GROUND, GROUND, 0 } }
  end
  if jumper then jumper:remove() end
  world.gravity = served.world.gravity
  jumper = world:spawn { position = { 0, 0, 0 } }
  jumper:tune(values)
  jumper:tune { acceleration = gait.parameters.acceleration.max }
  jumper:move(1, 0)
  world:step(RUN_UP)
  jumper:tune(values)
end

local function thin_out(points)
  local stride, kept = math.ceil(#points / MAX_POINTS), {}
  for i = 1, #points - 1, stride do
    kept[#kept + 1] = points[i]
  end
  kept[#kept + 1] = points[#points]
  return kept
end

local function measure(values)
  run_up(values)
  local start, _, ground = jumper:xyz()
  local points, height = { { 0, 0 } }, 0
  jumper:jump()
  repeat
    world:step()
    local x, _, z = jumper:xyz()
    points[#points + 1], height = { x - start, z - ground }, math.max(height, z - ground)
  until jumper.mode ~= "falling" or #points > MAX_TICKS
  return {
    points = thin_out(points), height = height, distance = points[#points][1], seconds = (#points - 1) * world.dt,
    lands = jumper.mode ~= "falling", ledge = values.mantle_height > 0 and height + values.mantle_height or nil,
  }
end

local function is_measured(values)
  if not last_arc or world.gravity ~= served.world.gravity then return false end
  for name, value in pairs(values) do
    if last_values[name] ~= value then return false end
  end
  return true
end

---@param values table<string, gait.Value> every parameter's
---@return gait.Arc
function arc.of(values)
  if not is_measured(values) then last_values, last_arc = values, measure(values) end
  return last_arc
end

return arc
