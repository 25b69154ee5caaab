-- Walking, jumping, sliding and falling, as docs/movement.md states them.
-- Usage: lua5.4 walking.lua [part of a scenario's name], with `gait` on Lua's paths.

package.path = (arg[0]:match("(.*/)") or "./") .. "?.lua;" .. package.path
local course = require "course"
local scenario = course.scenario

local SPEED, ACCELERATION, JUMP, GRAVITY, RADIUS = 584, 2360, 930, 1960, 34
local APEX = JUMP ^ 2 / (2 * GRAVITY)
local GAP = 0.5 -- the most that a resting pawn may stand off a surface

local function tan(degrees) return math.tan(math.rad(degrees)) end

-- Jumps, and returns the greatest height gained before the pawn lands.
local function jump_height(s)
  local start, top = s.z, s.z
  s.pawn:jump()
  local landed = s:run(3, function()
    top = math.max(top, s.z)
    return s.mode == "walking"
  end)
  s:expect(landed, "never landed")
  return top - start
end

local function expect_full_jump(s)
  s:near("the jump's height", jump_height(s), APEX, GRAVITY * s.dt ^ 2 / 8 + GAP)
end

-- Speeds

scenario("speeds: accelerates to the top speed", function(s)
  s:floor()
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(0.5, function(n)
    s:near("forward speed", s.vx, math.min(SPEED, n * ACCELERATION * s.dt), 0.05)
    s:near("sideways speed", s.vy, 0, 0.05)
  end)
end)

scenario("speeds: brakes to a dead stop", function(s)
  s:floor()
  s:tune { deceleration = 1000 }
  s:stand({ 0, 0, 0 }):move(0, -1)
  s:run(0.5)
  s.pawn:move(0, 0)
  s:run(0.8, function(n) s:near("speed", s.vy, -math.max(0, SPEED - n * 1000 * s.dt), 0.05) end)
  s:expect_at_rest(0.5)
end)

scenario("speeds: half input gives half the acceleration and half the speed", function(s)
  s:floor()
  s:stand({ 0, 0, 0 }):move(0.5, 0)
  s:run(0.5, function(n) s:near("speed", s.vx, math.min(SPEED, n * ACCELERATION * s.dt) / 2, 0.05) end)
end)

scenario("speeds: reversing passes through zero", function(s)
  s:floor()
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(0.5)
  s.pawn:move(-1, 0)
  s:run(0.7, function(n) s:near("speed", s.vx, math.max(-SPEED, SPEED - n * ACCELERATION * s.dt), 0.05) end)
end)

scenario("speeds: axial steering drives each axis alone and turns with the pawn", function(s)
  s:floor()
  s:tune { max_input = 2 }
  s:stand({ 0, 0, 0 }):move(1, 1)
  s:run(0.5)
  s:near("diagonal speed", s.speed, SPEED * math.sqrt(2), 0.05)
  s:face(90)
  s:tick()
  s:near("vx", s.vx, -SPEED, 0.05)
  s:near("vy", s.vy, SPEED, 0.05)
end)

scenario("speeds: planar steering caps the diagonal and keeps momentum", function(s)
  s:floor()
  s:tune { steering = "planar" }
  s:stand({ 0, 0, 0 }):move(1, 1)
  s:run(0.5)
  s:near("diagonal speed", s.speed, SPEED, 0.05)
  local vx, vy = s.vx, s.vy
  s:face(90)
  s:tick()
  s:near("change of velocity", math.sqrt((s.vx - vx) ^ 2 + (s.vy - vy) ^ 2), ACCELERATION * s.dt, 0.05)
end)

scenario("speeds: an initial speed starts the pawn at once", function(s)
  s:floor()
  s:tune { initial_speed = 200 }
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:tick()
  s:near("speed", s.vx, 200 + ACCELERATION * s.dt, 0.05)
end)

scenario("speeds: euler integration moves by the new velocity", function(s)
  s:floor()
  s:tune { integration = "euler" }
  s:stand({ 0, 0, 0 }):move(1, 0)
  s.pawn:jump()
  local x, z, vx, vz = s.x, s.z, 0, JUMP
  s:run(0.8, function()
    vx, vz = math.min(SPEED, vx + ACCELERATION * s.dt), vz - GRAVITY * s.dt
    x, z = x + vx * s.dt, z + vz * s.dt
    s:near("x", s.x, x, 0.02)
    s:near("z", s.z, z, 0.02)
  end)
end)

scenario("speeds: new tuning holds from the next tick", function(s)
  s:floor()
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(0.5)
  s:tune { max_speed = 100 }
  s:tick()
  s:near("speed", s.vx, 100, 0.05)
end)

-- Jumps and falls

scenario("air: a jump is as high at every tick rate", function(s)
  s:floor()
  s:stand { 0, 0, 0 }
  expect_full_jump(s)
  s:expect(s.events.jump == 1 and s.events.land == 1 and s.events.fall == 0, "wrong events")
  s:near("landing speed", s.landing_speed, JUMP, GRAVITY * s.dt + 1)
  s:near("z", s.z, 0, GAP)
end)

scenario("air: no second jump", function(s)
  s:floor()
  s:stand({ 0, 0, 0 }):jump()
  s:run(0.8, function()
    s.pawn:jump()
    s:expect(s.z <= APEX + GAP, "jumped in the air")
  end)
end)

scenario("air: terminal speed, then a thin floor", function(s)
  s:profile { { -500, 0 }, { 500, 0 } }
  s:drop { 0, 0, 12000 }
  local fastest = 0
  s:run(5, function() fastest = math.max(fastest, -s.vz) end)
  s:near("fastest fall", fastest, 5000, 0.05)
  s:near("z", s.z, 0, GAP)
  s:expect_walking()
end)

scenario("air: a wall is not a floor", function(s)
  s:floor()
  s:box({ 100, -500, 0 }, { 300, 500, 900 })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(0.5)
  expect_full_jump(s)
  s:near("z", s.z, 0, GAP)
end)

scenario("air: a ceiling ends the rise and is not a floor", function(s)
  s:floor()
  s:box({ -500, -500, 250 }, { 500, 500, 300 })
  s:stand { 0, 0, 0 }
  local start = s.world.tick
  s:expect(jump_height(s) <= 74 + GAP, "rose through the ceiling")
  s:near("z", s.z, 0, GAP)
  s:expect((s.world.tick - start) * s.dt < 0.48, "hung under the ceiling")
end)

scenario("air: jumps onto a box, and not onto one out of reach", function(s)
  s:floor()
  s:box({ 100, -500, 0 }, { 2000, 500, 180 })
  s:box({ -2000, -500, 0 }, { -100, 500, 260 })
  s:stand({ 0, 0, 0 }):move(-1, 0)
  s:run(2.5, function()
    s.pawn:jump()
    s:expect(s.x > -100, "mounted a ledge above its jump")
  end)
  s.pawn:move(1, 0)
  s:run(1.5)
  s.pawn:jump()
  s:run(1.2)
  s:near("z", s.z, 180, GAP)
end)

scenario("air: a jump leaves a rising ramp", function(s)
  s:profile { { -500, 0 }, { 0, 0 }, { 3000, 3000 * tan(30) } }
  s:stand({ -100, 0, 0 }):move(1, 0)
  s:run(1)
  s.pawn:jump()
  s:run(0.4, function() s:expect(s.mode == "falling", "pulled back to the ramp") end)
end)

scenario("air: falls off a ledge while pressing on a wall", function(s)
  s:box({ -500, -500, -100 }, { 200, 500, 0 })
  s:box({ -500, 40, -2000 }, { 3000, 140, 900 })
  s:stand({ 0, 0, 0 }, 30):move(1, 0)
  s:run(1.5)
  s:expect(s.z < -200 and s.events.fall == 1, "walked on air")
end)

scenario("air: falls when the floor is taken away", function(s)
  local floor = s:box({ -500, -500, -100 }, { 500, 500, 0 }, { name = "trapdoor" })
  s:stand { 0, 0, 0 }
  s:run(1)
  floor:remove()
  s:run(0.5)
  s:expect(s.z < -150 and s.events.fall == 1, "stood on air")
end)

-- Walls

scenario("walls: stops at a wall and reports no speed", function(s)
  s:floor()
  s:box({ 300, -500, 0 }, { 400, 500, 400 })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(1)
  s:near("x", s.x, 300 - RADIUS, GAP)
  s:near("speed", s.speed, 0, 0.05)
  s:expect_at_rest(1)
end)

scenario("walls: no speed is stored up against a wall", function(s)
  s:floor()
  s:box({ 200, -500, 0 }, { 400, 500, 60 })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(1)
  s.pawn:move(0, 0)
  expect_full_jump(s)
  s:near("x", s.x, 200 - RADIUS, GAP)
  s.pawn:move(1, 0)
  s:run(0.5)
  s.pawn:move(-1, 0)
  s:tick()
  s:near("speed away from the wall", s.vx, -ACCELERATION * s.dt, 0.05)
end)

scenario("walls: slides along a wall of many pieces without a catch", function(s)
  s:floor()
  for x = -200, 1600, 100 do s:box({ x, 50, 0 }, { x + 100, 150, 300 }) end
  s:stand({ 0, 0, 0 }, 45):move(1, 0)
  s:run(0.5)
  s:run(2.5, function()
    s:near("speed along the wall", s.dx / s.dt, SPEED * math.sqrt(0.5), 2)
    s:expect_walking()
  end)
end)

for _, angle in ipairs { 20, 90, 150 } do
  scenario(("walls: rests in a corner of %d degrees and walks out"):format(angle), function(s)
    local c, n = math.cos(math.rad(angle / 2)), math.sin(math.rad(angle / 2))
    s:floor()
    s:wall { { 600 - 2000 * c, -2000 * n }, { 600, 0 }, { 600 - 2000 * c, 2000 * n } }
    s:stand({ 0, 10, 0 }):move(1, 0)
    s:run(2)
    s:near("x", s.x, 600 - RADIUS / n, GAP / n + 0.1)
    s:expect_at_rest(1)
    expect_full_jump(s)
    s.pawn:move(-1, 0)
    s:run(1.5)
    s:expect(s.x < 100, "stuck in the corner")
  end)
end

scenario("walls: passes a gap 2 cm wider than itself, not one 2 cm narrower", function(s)
  s:floor()
  for _, gate in ipairs { { x = 200, half = 35 }, { x = 1000, half = 33 } } do
    s:box({ gate.x, gate.half, 0 }, { gate.x + 400, 500, 400 })
    s:box({ gate.x, -500, 0 }, { gate.x + 400, -gate.half, 400 })
  end
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(0.3)
  s:run(1, function() s:near("speed", s.dx / s.dt, SPEED, 1) end)
  s:run(1.5)
  s:expect(s.x > 950 and s.x < 1000, "not at the narrow gap")
  s:expect_at_rest(0.5)
end)

scenario("walls: a lowering ceiling stops the pawn on the floor", function(s)
  s:floor()
  s:profile { { 1400, 0 }, { 0, 280 } }
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(2, function() s:expect_walking() end)
  s:near("x", s.x, 516.6, 5)
  s:near("z", s.z, 0, GAP)
  s:expect_at_rest(0.5)
end)

scenario("walls: a thin wall holds at a kilometre a second", function(s)
  s:floor()
  s:wall { { 3000, -2000 }, { 3000, 2000 } }
  s:tune { max_speed = 100000, acceleration = 1000000 }
  s:stand({ -3000, 0, 0 }):move(1, 0)
  s:run(0.5)
  s:near("x", s.x, 3000 - RADIUS, GAP)
end)

-- Floors and slopes

scenario("floors: seams, slivers and flipped triangles are not felt", function(s)
  for x = -200, 700, 100 do s:box({ x, -300, -50 }, { x + 100, 300, 0 }) end
  for x = 800, 1700, 30 do
    local a, b, c, d = { x, -300, 0 }, { x + 30, -300, 0 }, { x + 30, 300, 0 }, { x, 300, 0 }
    s:triangle(a, b, c)
    s:triangle(d, c, a)
    s:triangle(a, c, { x + 15, 0, 0 })
    s:triangle(a, a, a)
    s:triangle(a, b, c)
  end
  s:stand({ 0, -60, 0 }, 4):move(1, 0)
  s:run(0.3)
  s:run(2.4, function()
    s:near("speed", math.sqrt(s.dx ^ 2 + s.dy ^ 2) / s.dt, SPEED, 0.5)
    s:near("rise", s.dz, 0, 0.02)
    s:expect_walking()
  end)
end)

scenario("slopes: stands still on a 44 degree slope", function(s)
  s:profile { { -1000, -1000 * tan(44) }, { 1000, 1000 * tan(44) } }
  s:stand { 0, 0, 60 }
  s:near("x after landing", s.x, 0, 0.5)
  s:expect_at_rest(3)
end)

for _, speed in ipairs { SPEED, 2500 } do
  scenario(("slopes: keeps its speed and its footing over a 44 degree hill at %d cm/s"):format(speed), function(s)
    local top = 600 * tan(44)
    s:profile { { -2000, 0 }, { 0, 0 }, { 600, top }, { 900, top }, { 1500, 0 }, { 6000, 0 } }
    s:tune { max_speed = speed, acceleration = 100000 }
    s:stand({ -600, 0, 0 }):move(1, 0)
    s:run(0.1)
    local crossed = s:run(5, function()
      s:expect_walking()
      s:near("horizontal speed", s.dx / s.dt, speed, speed * 0.02)
      return s.x > 1800
    end)
    s:expect(crossed and s.events.fall == 0, "did not walk the hill")
  end)
end

scenario("slopes: holds its heading across a slope", function(s)
  s:profile { { -2000, -2000 * tan(35) }, { 2000, 2000 * tan(35) } }
  s:stand({ 0, 0, 40 }, 60):move(1, 0)
  local x, y = s.x, s.y
  s:run(2, function() s:expect_walking() end)
  s:near("heading", math.deg(math.atan(s.y - y, s.x - x)), 60, 0.05)
end)

scenario("slopes: cannot walk up 46 degrees, and rests at the foot", function(s)
  s:profile { { -500, 0 }, { 200, 0 }, { 1200, 1000 * tan(46) } }
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(2, function() s:expect_walking() end)
  s:near("z", s.z, 0, GAP)
  s:expect_at_rest(0.5)
end)

scenario("slopes: cannot hop up a steep slope", function(s)
  s:profile { { -500, 0 }, { 200, 0 }, { 2200, 2000 * tan(55) } }
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(5, function()
    s.pawn:jump()
    s:expect(s.z <= APEX + 1, "rose above its jump")
  end)
  s:expect(s.events.land >= 3, "hung on the slope")
end)

scenario("slopes: slides off a steep slope even when pushing at it", function(s)
  s:profile { { -3000, 0 }, { 0, 0 }, { 1000, 1000 * tan(60) } }
  s:drop({ 400, 0, 400 * tan(60) + 60 }):move(1, 0)
  s:expect(s:run(3, function() return s.mode == "walking" end), "hung on the slope")
  s:near("z", s.z, 0, GAP)
end)

scenario("slopes: a crevice between steep slopes carries the pawn", function(s)
  s:profile { { -500, 500 * tan(60) }, { 0, 0 }, { 500, 500 * tan(60) } }
  s:drop { 20, 0, 300 }
  s:run(2)
  s:expect_walking()
  s:expect_at_rest(0.5)
  expect_full_jump(s)
  s.pawn:move(0, 1)
  s:run(1, function() s:expect_walking() end)
  s:expect(s.y > 400, "cannot walk along the crevice")
end)

-- Steps

for _, approach in ipairs { { 1, 0 }, { 0.05, 0 }, { 1, 75 } } do
  local input, yaw = approach[1], approach[2]
  scenario(("steps: climbs 44 cm and not 46, input %g at %d degrees"):format(input, yaw), function(s)
    s:floor()
    s:box({ 40, -3000, 0 }, { 3000, 3000, 44 })
    s:box({ 140, -3000, 44 }, { 3000, 3000, 90 })
    s:stand({ 0, -1000, 0 }, yaw):move(input, 0)
    s:run(4.5, function(n)
      local before, after = math.min(SPEED, (n - 1) * ACCELERATION * s.dt), math.min(SPEED, n * ACCELERATION * s.dt)
      local moved, due = math.sqrt(s.dx ^ 2 + s.dy ^ 2), (before + after) / 2 * input * s.dt
      s:expect_walking()
      s:expect(moved <= due + 0.1, "the step threw it forward")
      s:expect(moved >= due * 0.98 or s.x > 140 - RADIUS - GAP, "the step slowed it")
    end)
    s:near("x", s.x, 140 - RADIUS, GAP)
    s:near("z", s.z, 44, GAP)
  end)
end

scenario("steps: the round foot does not roll over a kerb above step_up", function(s)
  s:floor()
  s:box({ 200, -500, 0 }, { 900, 500, 20 })
  s:tune { step_up = 15 }
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(2)
  s:near("z", s.z, 0, GAP)
  s:expect(s.x < 200, "passed the kerb")
end)

scenario("steps: runs up and down stairs along a wall", function(s)
  s:floor()
  for i = 1, 12 do s:box({ 100 + 28 * i, -300, 18 * (i - 1) }, { 1200 - 28 * i, 300, 18 * i }) end
  s:box({ -500, 36, 0 }, { 2500, 136, 900 })
  s:stand({ -100, 0, 0 }, 10):move(1, 0)
  local top = 0
  s:run(2.8, function()
    s:expect_walking()
    top = math.max(top, s.z)
  end)
  s:near("top", top, 216, GAP)
  s:expect(s.x > 1350, "slowed by the stairs")
end)

scenario("steps: takes a step under a low lintel only where it fits", function(s)
  s:floor()
  s:box({ 200, -500, 0 }, { 2000, 500, 20 })
  s:box({ -500, -500, 200 }, { 500, 500, 300 })
  s:box({ 900, -500, 20 }, { 2000, 500, 40 })
  s:box({ 700, -500, 210 }, { 2000, 500, 300 })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(3)
  s:expect(s.x > 800 and s.x < 900, "not at the second step")
  s:expect_at_rest(0.5)
end)

for _, case in ipairs { { 18, 20, 0 }, { 60, 20, 1 }, { 60, 80, 0 } } do
  local drop, step_down, falls = case[1], case[2], case[3]
  scenario(("steps: a drop of %d cm with step_down %d"):format(drop, step_down), function(s)
    s:floor()
    s:box({ -500, -500, 0 }, { 300, 500, drop })
    s:tune { step_down = step_down }
    s:stand({ 0, 0, drop }):move(1, 0)
    s:run(1.5)
    s:near("z", s.z, 0, GAP)
    s:expect(s.events.fall == falls and s.events.land == falls, "%d falls, not %d", s.events.fall, falls)
  end)
end

scenario("steps: a collider with can_step_up = false is never a floor", function(s)
  s:floor()
  s:box({ 200, -200, 0 }, { 600, 200, 40 }, { can_step_up = false })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(1)
  s:near("x", s.x, 200 - RADIUS, GAP)
  s.pawn:move(0, 0)
  s:run(0.5)
  s.pawn:teleport(s:to_world { 400, 0, 100 })
  s:run(1, function() s:expect(s.mode == "falling", "landed on it") end)
  s:near("z", s.z, 40, GAP)
  s.pawn:move(1, 0)
  s:run(1.5)
  s:expect_walking()
end)

-- Recovery

scenario("recovery: a pawn spawned inside the floor and a wall is put beside them", function(s)
  s:floor()
  s:box({ 20, -500, 0 }, { 300, 500, 400 })
  s:stand { 0, 0, -15 }
  s:near("x", s.x, 20 - RADIUS, 1)
  s:near("z", s.z, 0, GAP)
  s:expect_at_rest(0.5)
end)

scenario("recovery: a capsule grown by tuning stays out of the solids", function(s)
  s:floor()
  s:box({ 40, -500, 0 }, { 300, 500, 400 })
  s:stand { 0, 0, 0 }
  s:tune { radius = 60, height = 240 }
  s.checked = false
  s:run(0.5)
  s:near("x", s.x, 40 - 60, 1)
  s:near("z", s.z, 0, GAP)
end)

course.main(arg[1])
