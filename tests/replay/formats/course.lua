-- The scene of the stored files course-*: pawns that walk, climb stairs, ride and collide, each in a lane of its own.
-- The stored snapshots name these shapes, so `build` must stay as it is.
local course = {}

local function box(world, lane, x0, x1, z0, z1, name)
  return world:add_box { min = { x0, lane * 2000 - 800, z0 }, max = { x1, lane * 2000 + 800, z1 }, name = name }
end

function course.build(world)
  world:add_box { min = { -1000, 0, -100 }, max = { 4000, 18000, 0 } }
  for step = 1, 8 do box(world, 2, 300 + 50 * step, 4000, 0, 18 * step) end
  box(world, 3, -300, 300, 20, 40, "ferry")
  box(world, 4, 400, 500, 0, 400)
  for side = -1, 1, 2 do
    world:add_box { center = { 400, 12000 + side * 120, 200 }, size = { 600, 20, 400 }, yaw = -side * 25 }
  end
  box(world, 7, -300, 900, 0, 30)
  world:add_box { min = { 200, 15500, 0 }, max = { 900, 16500, 300 }, trigger = true, name = "zone" }
end

function course.populate(world)
  local function spawn(lane, name, x, z) return world:spawn { name = name, position = { x, lane * 2000, z } } end
  -- What a recording gives back to the default is to have the default of its own time.
  world:tune("default", { step_down = 5 })
  world:tune("default", { step_down = require("gait").inherit })
  spawn(1, "walker", 0, 0):move(1, 0.1)
  spawn(2, "climber", 0, 0):move(1, 0)
  spawn(3, "rider", 100, 40)
  world:collider("ferry"):move_to { position = { 900, 6000, 330 }, yaw = 90, seconds = 4 }
  spawn(4, "slider", 0, 0):move(1, 0.3)
  spawn(5, "blocker", 500, 0)
  spawn(5, "pusher", 0, 0):move(1, 0)
  local cornered = spawn(6, "cornered", 0, 0)
  cornered.yaw = 3
  cornered:move(1, 0)
  spawn(7, "dropper", 0, 30):move(1, 0)
  local follower = spawn(8, "follower", 0, 0)
  follower:modify("mud", { max_speed = 0.5 }, 1.5)
  follower:walk_to(spawn(8, "leader", 1200, 0))
end

return course
