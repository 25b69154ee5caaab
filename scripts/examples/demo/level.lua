-- A walled courtyard of 44 by 44 m. Ahead of the origin, stairs lead to a terrace, between a ramp and a buttress that
-- is too steep. Behind it are a tower with winding stairs, whose ledge runs along the wall, and a pool.
local world = require("gait.server").world

local EDGE, GROUND, TERRACE, LEDGE = 2200, -320, 300, 500

---@param min number[]
---@param max number[]
---@param options table?
---@return gait.Collider
local function block(min, max, options)
  options = options or {}
  options.min, options.max = min, max
  return world:add_box(options)
end

--- Rises along X from `foot` to `head`, each given as { x, z }.
---@param name string
---@param foot number[]
---@param head number[]
---@param left number
---@param right number
local function wedge(name, foot, head, left, right)
  local points = {}
  for _, y in ipairs { left, right } do
    for _, corner in ipairs { foot, head, { head[1], foot[2] } } do
      points[#points + 1] = { corner[1], y, corner[2] }
    end
  end
  world:add_hull { name = name, points = points }
end

---@param x number
---@param y number
---@param radius number
---@param bottom number
---@param top number
---@return gait.Collider
local function drum(x, y, radius, bottom, top)
  local points = {}
  for degrees = 0, 345, 15 do
    for _, z in ipairs { bottom, top } do
      points[#points + 1] = { radius * math.cos(math.rad(degrees)), radius * math.sin(math.rad(degrees)), z }
    end
  end
  return world:add_hull { position = { x, y, 0 }, points = points }
end

local function grounds()
  block({ -EDGE, -EDGE, GROUND }, { EDGE, 900, 0 }, { name = "courtyard" })
  block({ -500, 900, GROUND }, { EDGE, EDGE, 0 })
  block({ -EDGE, 900, GROUND }, { -1900, EDGE, 0 })
  block({ -1900, 1900, GROUND }, { -500, EDGE, 0 })
  for _, side in ipairs { -EDGE - 60, EDGE } do
    block({ side, -EDGE - 60, GROUND }, { side + 60, EDGE + 60, 110 })
    block({ -EDGE, side, GROUND }, { EDGE, side + 60, 110 })
  end
end

local function terrace()
  block({ 1100, -1300, 0 }, { EDGE, 1300, TERRACE }, { name = "terrace" })
  block({ EDGE - 60, -1300, TERRACE }, { EDGE, 1300, TERRACE + 460 }, { name = "back wall" })
  for step = 1, TERRACE // 20 do
    block({ 460 + 40 * step, -400, 0 }, { 500 + 40 * step, 400, 20 * step }, { name = "stair " .. step })
  end
  wedge("ramp", { 180, 0 }, { 1100, TERRACE }, -1200, -800)
  wedge("buttress", { 900, 0 }, { 1100, TERRACE }, 800, 1200)
  for _, y in ipairs { -460, 460 } do
    wedge("balustrade " .. y, { 360, 0 }, { 1100, TERRACE + 70 }, y - 60, y + 60)
    for x = 1200, 1960, 380 do
      drum(x, y, 42, TERRACE, TERRACE + 400)
    end
    block({ 1130, y - 60, TERRACE + 400 }, { EDGE - 60, y + 60, TERRACE + 460 })
  end
  block({ 1500, 1300, 0 }, { 1620, 1330, TERRACE + 20 }, { name = "ladder", volume = "ladder" })
end

--- Returns the way up its stairs.
---@return number[][]
local function tower()
  local x, y, steps, way = -1500, -1500, LEDGE // 20, {}
  drum(x, y, 170, 0, LEDGE + 260)
  world:add_sphere { center = { x, y, LEDGE + 260 }, radius = 150 }
  for step = 1, steps do
    local yaw = -90 - 11 * (steps - step)
    way[step] = { x + 310 * math.cos(math.rad(yaw)), y + 310 * math.sin(math.rad(yaw)), 20 * step }
    world:add_box { center = { way[step][1], way[step][2], 20 * step - 20 }, size = { 300, 100, 40 }, yaw = yaw }
  end
  block({ x, -1960, LEDGE - 40 }, { 1400, -1740, LEDGE }, { name = "ledge" })
  for pier = -800, 1300, 700 do
    block({ pier - 50, -1910, 0 }, { pier + 50, -1790, LEDGE - 40 })
  end
  return way
end

local function pool()
  block({ -1900, 900, GROUND }, { -500, 1900, -260 })
  block({ -1900, 900, -260 }, { -500, 1900, -25 }, { name = "pool", volume = "water" })
  wedge("slipway", { -1100, -260 }, { -500, 0 }, 900, 1900)
end

--- A square corner, a sharp one and a blunt one.
local function corners()
  for _, wall in ipairs { { -1750, 0, 90 }, { -1530, -230, 0 }, { -1540, 150, -25 }, { -1150, -380, -50 } } do
    world:add_box { center = { wall[1], wall[2], 90 }, size = { 480, 40, 180 }, yaw = wall[3] }
  end
end

--- A stack and a heavy one, to push about and to climb on.
local function crates()
  for i, place in ipairs { { -250, 620, 45, 30 }, { -250, 620, 135, 30 }, { 60, 700, 45, 160 } } do
    local x, y, z, mass = table.unpack(place)
    world:add_box { name = "crate " .. i, center = { x, y, z }, size = { 90, 90, 90 }, yaw = 12 * i, mass = mass }
  end
end

grounds()
crates()
terrace()
pool()
corners()
-- This throws a pawn onto the ledge.
block({ -560, -1160, 0 }, { -360, -960, 30 }, { name = "spring", trigger = true, launch = { 0, -560, 1700 } })

return {
  tower_stairs = tower(),
  lift = block({ 1420, -1960, -30 }, { 1780, -1310, 10 }, { name = "lift" }),
  carousel = drum(300, 1500, 380, 0, 25),
}
