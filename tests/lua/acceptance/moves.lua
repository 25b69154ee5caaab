-- Jump shapes, wall moves, steering and actions, as docs/moves.md states them.
-- Usage: lua5.4 moves.lua [part of a scenario's name], with `gait` on Lua's paths.

package.path = (arg[0]:match("(.*/)") or "./") .. "?.lua;" .. package.path
local course = require "course"
local scenario = course.scenario

local SPEED, JUMP, GRAVITY, GAP = 584, 930, 1960, 0.5
local APEX = JUMP ^ 2 / (2 * GRAVITY)

-- Jumps, and returns the height and the seconds until it lands.
local function arc(s)
  local top, ticks = 0, 0
  s.pawn:jump()
  s:run(4, function(n)
    top, ticks = math.max(top, s.z), n
    return s.mode == "walking"
  end)
  return top, ticks * s.dt
end

scenario("jumps: fall_gravity shortens the way down, and not the way up", function(s)
  s:floor()
  s:tune { fall_gravity = 4 }
  s:stand { 0, 0, 0 }
  local top, seconds = arc(s)
  s:near("height", top, APEX, 3)
  s:near("air time", seconds, 1.5 * JUMP / GRAVITY + s.dt / 2, s.dt / 2 + 1e-3)
end)

scenario("jumps: apex_gravity hangs at the top alike at every rate", function(s)
  s:floor()
  s:tune { apex_speed = 200, apex_gravity = 0.5 }
  s:stand { 0, 0, 0 }
  local top, seconds = arc(s)
  s:near("height", top, APEX + 200 ^ 2 / (2 * GRAVITY), 1)
  s:near("air time", seconds, 2 * (JUMP + 200) / GRAVITY + s.dt / 2, s.dt / 2 + 1e-3)
end)

scenario("jumps: air_drag wears a launch down", function(s)
  s:floor()
  s:tune { air_drag = 2000 }
  s:stand({ 0, 0, 0 }):launch(s:direction_to_world { 1000, 0, 1500 })
  s:run(2)
  s:near("distance", s.x, 1000 ^ 2 / (2 * 2000), 2)
end)

scenario("walls: slides down slowly while it presses, and falls when it lets go", function(s)
  s:floor()
  s:box({ 100, -500, 0 }, { 200, 500, 5000 })
  s:tune { wall_slide_speed = 150 }
  s:drop({ 60, 0, 3000 }):move(1, 0)
  s:run(1.5)
  s:near("sliding speed", s.vz, -150, 0.01)
  s.pawn:move(-1, 0)
  s:run(0.5)
  s:expect(s.vz < -800, "still sliding")
end)

scenario("walls: climbs a shaft by wall jumps, and gets none in the open", function(s)
  s:floor()
  s:box({ 150, -500, 0 }, { 250, 500, 5000 })
  s:box({ -250, -500, 0 }, { -150, 500, 5000 })
  s:tune { wall_jump_speed = 800, wall_jump_push = 500 }
  local pawn, way = s:stand { 0, 0, 0 }, 1
  pawn:move(way, 0)
  pawn:jump()
  s:run(5, function()
    if pawn.wall and s.x * way > 100 then
      pawn:jump()
      way = -way
      pawn:move(way, 0)
    end
  end)
  s:expect(s.z > 1000, "it got no higher")
  pawn:teleport(s:to_world { 0, 2000, 3000 })
  s:run(0.3)
  pawn:jump()
  s:run(0.1)
  s:expect(s.vz < 0, "a wall jump with no wall")
end)

for _, case in ipairs { { APEX + 80, true }, { APEX + 140, false } } do
  local ledge, climbs = case[1], case[2]
  scenario(("walls: with mantle_height 100, a ledge %.0f cm high"):format(ledge), function(s)
    s:floor()
    s:box({ 100, -500, 0 }, { 3000, 500, ledge })
    s:tune { mantle_height = 100 }
    s:stand({ 50, 0, 0 }):move(1, 0)
    s.pawn:jump()
    s:run(2.5)
    s:near("z", s.z, climbs and ledge or 0, GAP)
  end)
end

scenario("steering: quake follows its equations on the ground and in the air", function(s)
  local speed, acceleration, friction, stop_speed = 812.8, 8128, 6, 254
  s:floor()
  s:tune {
    steering = "quake", max_speed = speed, acceleration = acceleration, air_control = 0.1,
    friction = friction, stop_speed = stop_speed,
  }
  local pawn, vx, vy = s:stand { 0, 0, 0 }, 0, 0
  local function expect_tick(yaw, on_ground)
    local now = math.sqrt(vx ^ 2 + vy ^ 2)
    if on_ground and now > 0 then
      local left = math.max(now - math.max(now, stop_speed) * friction * s.dt, 0) / now
      vx, vy = vx * left, vy * left
    end
    local x, y = math.cos(math.rad(yaw)), math.sin(math.rad(yaw))
    local gain = math.min(acceleration * (on_ground and 1 or 0.1) * s.dt, math.max(speed - vx * x - vy * y, 0))
    vx, vy = vx + gain * x, vy + gain * y
    s:face(yaw)
    s:tick()
    s:near("vx", s.vx, vx, 0.01)
    s:near("vy", s.vy, vy, 0.01)
  end
  pawn:move(1, 0)
  for _ = 1, s.rate do expect_tick(0, true) end
  pawn:jump()
  for n = 1, math.floor(0.8 * s.rate) do expect_tick(20 + 60 * n * s.dt, false) end
  s:expect(s.speed > speed + 50, "strafing gained nothing")
end)

scenario("steering: goes where it is steered, and turns to face that way at turn_rate", function(s)
  s:floor()
  s:tune { steering = "planar", face_movement = true, turn_rate = 90 }
  s:stand({ 0, 0, 0 }):steer(s:direction_to_world { 0, 1, 0 })
  s:run(0.5)
  s:near("yaw", (s.pawn.yaw - s.placement.yaw) % 360, 45, 90 * s.dt + 0.01)
  s:near("vy", s.vy, SPEED, 0.01)
  s:run(1)
  s:near("yaw", (s.pawn.yaw - s.placement.yaw) % 360, 90, 0.01)
  s:near("x", s.x, 0, 0.01)
end)

scenario("actions: a sprint lasts while it is held", function(s)
  s:floor()
  s.world:action("sprint", { modify = { max_speed = 1.5 } })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s.pawn:act "sprint"
  s:run(1)
  s:near("speed", s.speed, 1.5 * SPEED, 0.01)
  s.pawn:act("sprint", false)
  s:run(1)
  s:near("speed", s.speed, SPEED, 0.01)
end)

scenario("actions: a dash is level, and waits out its cooldown", function(s)
  s:box({ -500, -500, -100 }, { 100, 500, 0 })
  s:box({ 400, -500, -100 }, { 5000, 500, 0 })
  s.world:action("dash", { velocity = { 1000, 0, 0 }, seconds = 0.5, cooldown = 2 })
  s:stand({ 0, 0, 0 }):act "dash"
  s:run(0.5, function() s:near("z", s.z, 0, GAP) end)
  s:near("distance", s.x, 500, 1)
  s:run(1)
  local x = s.x
  s.pawn:act "dash"
  s:run(0.5)
  s:near("a dash in the cooldown", s.x, x, 0.01)
  s:run(1)
  s.pawn:act "dash"
  s:run(0.5)
  s:near("the second dash", s.x - x, 500, 1)
end)

course.main(arg[1])
