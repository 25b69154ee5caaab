-- What the specs of play share. They run once for each tick rate, which GAIT_TICK_RATE gives.
local assert = require "luassert"
local gait = require "gait"
local support = require "support"

local stage = setmetatable({
  rate = tonumber(os.getenv "GAIT_TICK_RATE" or 60),
  GAP = 0.5, -- cm that a pawn at rest may be from what it rests on
  SPEED = 584,
  APEX = 220.64,
}, { __index = support })
stage.dt = 1 / stage.rate

function stage.empty_world() return gait.world { tick_rate = stage.rate } end

function stage.flat_world(threads) return support.flat_world { tick_rate = stage.rate, threads = threads } end

function stage.box(world, min, max, options)
  local all = { min = min, max = max }
  for key, value in pairs(options or {}) do all[key] = value end
  return world:add_box(all)
end

-- Runs for `seconds`, and returns how long that was in whole ticks.
function stage.elapse(world, seconds, each)
  local began = world.tick
  support.run(world, seconds, each)
  return (world.tick - began) * world.dt
end

-- Runs until `done` returns true, which it must within `seconds`.
function stage.await(world, seconds, done)
  if support.run(world, seconds, done) then return end
  local pawn = world:pawns()[1]
  error(("still waiting after %g s, with the first pawn %s at %s"):format(seconds, pawn.mode, pawn.position), 2)
end

function stage.await_mode(pawn, mode, seconds)
  stage.await(pawn.world, seconds, function() return pawn.mode == mode end)
end

function stage.top_of_flight(pawn, seconds)
  local top = pawn.position.z
  support.run(pawn.world, seconds or 3, function() top = math.max(top, pawn.position.z) end)
  return top
end

function stage.between(low, high, value)
  if not (value >= low and value <= high) then error(("expected %g to %g, not %.8g"):format(low, high, value), 2) end
end

function stage.rests(pawn)
  local position, mode = pawn.position, pawn.mode
  support.run(pawn.world, 1, function()
    support.near_vec(position, pawn.position, 0.02)
    assert.equal(mode, pawn.mode)
  end)
end

-- The free space between two upright pawns; negative where they overlap.
function stage.clearance(a, b)
  local way = b.position - a.position
  local above = math.max(0, way.z + b.radius - (a.height - a.radius), a.radius - (way.z + b.height - b.radius))
  return math.sqrt(way.x ^ 2 + way.y ^ 2 + above ^ 2) - a.radius - b.radius
end

-- Asserts that an upright pawn is at most 0.1 cm inside any solid.
function stage.is_free(pawn)
  local _, colliders = pawn.world:overlap {
    position = pawn.position + { 0, 0, 0.1 }, radius = pawn.radius - 0.1, height = pawn.height - 0.2,
  }
  if colliders[1] then error(("%s at %s is inside %s"):format(pawn, pawn.position, colliders[1]), 2) end
end

-- The options of add_mesh for a list of boxes, each `{ min, max }`.
function stage.mesh_of(boxes)
  local FACES = { { 0, 2, 3, 1 }, { 4, 5, 7, 6 }, { 0, 1, 5, 4 }, { 2, 6, 7, 3 }, { 0, 4, 6, 2 }, { 1, 3, 7, 5 } }
  local vertices, triangles = {}, {}
  for _, box in ipairs(boxes) do
    local first = #vertices + 1
    for i = 0, 7 do vertices[first + i] = { box[1 + (i & 1)][1], box[1 + (i >> 1 & 1)][2], box[1 + (i >> 2)][3] } end
    for _, face in ipairs(FACES) do
      table.insert(triangles, { first + face[1], first + face[2], first + face[3] })
      table.insert(triangles, { first + face[1], first + face[3], first + face[4] })
    end
  end
  return { vertices = vertices, triangles = triangles }
end

-- Boxes for `count` steps of 18 by 30 cm, which rise along X from `x` to a landing.
function stage.stairs(x, count)
  local boxes = {}
  for n = 1, count do
    boxes[n] = { { x + 30 * (n - 1), -300, 18 * (n - 1) }, { x + 30 * count + 2000, 300, 18 * n } }
  end
  return boxes
end

return stage
