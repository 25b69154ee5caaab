-- Moving colliders, other pawns, triggers and the further ways to move, as docs/lua.md states them.
-- Usage: lua5.4 riding.lua [part of a scenario's name], with `gait` on Lua's paths.

package.path = (arg[0]:match("(.*/)") or "./") .. "?.lua;" .. package.path
local course = require "course"
local scenario = course.scenario

local SPEED, RADIUS, APEX, GAP = 584, 34, 220.64, 0.5
local MOVING = { layer = "dynamic" }

local function count(s, event)
  local seen = { times = 0 }
  s.world:on(event, function() seen.times = seen.times + 1 end)
  return seen
end

local function top_of_flight(s, seconds)
  local top = s.z
  s:run(seconds, function() top = math.max(top, s.z) end)
  return top
end

scenario("platforms: rides a fast lift up and down", function(s)
  local lift = s:box({ -200, -200, -20 }, { 200, 200, 0 }, MOVING)
  s:stand { 50, 0, 0 }
  local height = 0
  for _, speed in ipairs { 900, -1500, 0 } do
    lift.velocity = { 0, 0, speed }
    s:run(1, function()
      height = height + speed * s.dt
      s:near("z", s.z, height, GAP)
      s:expect_walking()
    end)
  end
  s:near("x", s.x, 50, 0.01)
end)

scenario("platforms: does not slip on a platform that keeps changing speed", function(s)
  local platform = s:box({ -200, -200, -20 }, { 200, 200, 0 }, MOVING)
  s:stand { 50, 0, 0 }
  for n = 1, 4 * s.rate do
    local x = 400 * math.sin(math.pi * n * s.dt)
    platform:move_to { position = s:to_world { x, 0, -10 } }
    s:tick()
    s:near("place on the platform", s.x - x, 50, 0.01)
  end
end)

scenario("platforms: circles and turns with a turntable", function(s)
  local disc = s:box({ -500, -500, -20 }, { 500, 500, 0 }, MOVING)
  s:stand { 300, 0, 0 }
  disc.spin = { 0, 0, 90 }
  s:run(5, function() s:near("distance from the axis", math.sqrt(s.x ^ 2 + s.y ^ 2), 300, 0.01) end)
  s:near("y", s.y, 300, 0.01)
  s:near("yaw", (s.pawn.yaw - s.placement.yaw) % 360, 90, 0.01)
end)

scenario("platforms: a jump on a train lands where it began", function(s)
  local train = s:box({ -200, -200, -20 }, { 200, 200, 0 }, MOVING)
  s:stand { 0, 0, 0 }
  train.velocity = s:direction_to_world { 1500, 0, 0 }
  s:run(1)
  s.pawn:jump()
  s:run(2)
  s:near("x", s.x, 4500, 2)
  s:expect_walking()
end)

scenario("platforms: a teleported platform leaves its rider behind", function(s)
  local platform = s:box({ -200, -200, -20 }, { 200, 200, 0 }, MOVING)
  s:stand { 0, 0, 0 }
  platform:teleport { position = s:to_world { 1000, 0, -10 } }
  s:run(0.5)
  s:near("x", s.x, 0, 0.01)
  s:expect(s.z < -150, "did not fall")
end)

scenario("platforms: a thin fast wall pushes an idle pawn", function(s)
  s:floor()
  local wall = s:box({ -102, -300, 1 }, { -100, 300, 400 }, MOVING)
  s:stand { 0, 0, 0 }
  wall.velocity = s:direction_to_world { 3000, 0, 0 }
  s:run(0.5)
  s:near("x", s.x, 1400 + RADIUS, GAP)
end)

scenario("platforms: a press crushes and does not push through the floor", function(s)
  s:profile { { -500, 0 }, { 500, 0 } }
  local press = s:box({ -400, -400, 250 }, { 400, 400, 300 }, MOVING)
  local crushes = count(s, "crush")
  s:stand { 0, 0, 0 }
  press.velocity = { 0, 0, -100 }
  s:run(0.6)
  s:expect(crushes.times == 0, "crushed too early")
  s:run(0.6)
  s:expect(crushes.times > 0, "no crush event")
  s:near("z", s.z, 0, GAP)
end)

scenario("surfaces: a conveyor carries, ice lengthens the stop", function(s)
  s:box({ -200, -200, -20 }, { 400, 200, 0 }, { surface_velocity = s:direction_to_world { 100, 0, 0 } })
  s:box({ 400, -200, -20 }, { 5000, 200, 0 }, { surface = { deceleration = 0.1 } })
  s:stand { 0, 0, 0 }
  s:run(0.5, function() s:near("carried speed", s.dx / s.dt, 100, 0.05) end)
  s.pawn:move(1, 0)
  s:run(1.5)
  s.pawn:move(0, 0)
  local x = s.x
  s:run(3)
  s:near("stopping distance", s.x - x, SPEED ^ 2 / (2 * 236), 3)
end)

scenario("pawns: one blocks another, and neither is dragged", function(s)
  s:floor()
  s:stand({ 0, 0, 0 })
  local other = s.world:spawn { position = s:to_world { 300, 0, 0 } }
  s:run(0.2)
  local before = other.position
  s.pawn:move(1, 0)
  s:run(0.55)
  s:near("x", s.x, 300 - 2 * RADIUS, 1)
  s.pawn:move(-1, 0)
  s:run(1)
  s:expect(s.x < 0, "stuck to the other pawn")
  s:near("the other's drift", math.abs(other.position.x - before.x) + math.abs(other.position.y - before.y), 0, 0.01)
end)

scenario("pawns: two that charge head on do not pass through each other", function(s)
  s:floor()
  s:wall { { -3000, -35 }, { 3000, -35 } }
  s:wall { { 3000, 35 }, { -3000, 35 } }
  s:tune { max_speed = 5000, acceleration = 100000 }
  s:stand({ -1000, 0, 0 }):move(1, 0)
  local other = s.world:spawn { position = s:to_world { 1000, 0, 0 }, yaw = s.placement.yaw + 180 }
  other:move(1, 0)
  s:run(1, function()
    local p = other.position
    local x = s:direction_to_local(p.x - s.placement.x, p.y - s.placement.y, 0)
    s:expect(x - s.x >= 2 * RADIUS - 0.2, "only %.2f cm apart", x - s.x)
  end)
end)

scenario("triggers: a thin one is not missed at speed", function(s)
  s:floor()
  s:box({ 1000, -300, 0 }, { 1001, 300, 300 }, { trigger = true })
  local enters, exits = count(s, "enter"), count(s, "exit")
  s:tune { max_speed = 20000, acceleration = 1000000 }
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(0.2)
  s:expect(s.x > 2000 and enters.times == 1 and exits.times == 1, "%d enters, %d exits", enters.times, exits.times)
end)

scenario("crouching: stays down until there is room", function(s)
  s:floor()
  s:box({ 200, -500, 120 }, { 800, 500, 400 })
  s:stand({ 0, 0, 0 }):crouch(true)
  s.height = 100
  s.pawn:move(1, 0)
  s:run(1.5)
  s:near("speed", s.vx, 300, 0.05)
  s.pawn:crouch(false)
  s:run(2.3, function() s:expect(s.pawn.crouched or s.x > 800 + RADIUS - GAP, "stood up under the roof") end)
  s:expect(s.x > 900 and not s.pawn.crouched, "never stood up")
end)

for _, case in ipairs { { 0.1, 1 }, { 0.4, 0 } } do
  scenario(("jumps: %g s after the edge, with 0.2 s of coyote time"):format(case[1]), function(s)
    s:box({ -500, -500, -100 }, { 200, 500, 0 })
    s:tune { coyote_time = 0.2 }
    s:stand({ 0, 0, 0 }):move(1, 0)
    s:run(2, function() return s.mode == "falling" end)
    s:run(case[1])
    s.pawn:jump()
    s:tick()
    s:expect(s.events.jump == case[2], "%d jumps", s.events.jump)
  end)
end

scenario("jumps: one pressed just before landing is kept", function(s)
  s:floor()
  s:tune { jump_buffer = 0.2 }
  s:stand({ 0, 0, 0 }):jump()
  s:run(0.85)
  s.pawn:jump()
  s:run(0.3)
  s:expect(s.events.jump == 2 and s.mode == "falling", "the press was lost")
end)

scenario("jumps: two and no more with max_jumps = 2", function(s)
  s:floor()
  s:tune { max_jumps = 2 }
  s:stand({ 0, 0, 0 })
  for _ = 1, 3 do
    s.pawn:jump()
    s:run(0.3)
  end
  s:expect(s.events.jump == 2, "%d jumps", s.events.jump)
end)

scenario("launch: a throw keeps its speed through the air", function(s)
  s:floor()
  s:stand({ 0, 0, 0 }):launch(s:direction_to_world { 2000, 0, 930 })
  s:near("height", top_of_flight(s, 0.75), APEX, 1.5)
  s:near("x", s.x, 2000 * math.ceil(0.75 * s.rate) * s.dt, 1)
  s:run(3)
  s:expect_at_rest(0.3)
end)

scenario("modifiers: multiply together and expire", function(s)
  s:floor()
  s:stand({ 0, 0, 0 }):move(1, 0)
  s.pawn:modify("sprint", { max_speed = 1.5 })
  s.pawn:modify("mud", { max_speed = 0.5 }, 1)
  s:run(0.8)
  s:near("speed", s.vx, SPEED * 0.75, 0.05)
  s:run(1)
  s:near("speed", s.vx, SPEED * 1.5, 0.05)
  s.pawn:unmodify("sprint")
  s:run(0.5)
  s:near("speed", s.vx, SPEED, 0.05)
end)

scenario("up: a pawn turned upside down falls to the ceiling and jumps from it", function(s)
  s:box({ -500, -500, 1000 }, { 500, 500, 1100 }, { name = "ceiling" })
  s:drop({ 0, 0, 400 }).up = { 0, 0, -1 }
  s:run(2)
  s:expect_walking()
  s:near("z", s.z, 1000, GAP)
  s.pawn:jump()
  s:run(0.5)
  s:near("z", s.z, 1000 - 220, 1.5)
end)

scenario("ladders: climbs one and steps off at the top", function(s)
  s:floor()
  s:box({ 200, -500, 0 }, { 6000, 500, 500 })
  s:box({ 180, -50, 0 }, { 200, 50, 500 }, { volume = "ladder" })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:expect(s:run(2, function() return s.mode == "climbing" end), "never climbed")
  s:expect(s:run(8, function() return s.mode == "walking" and s.x > 250 end), "never got off")
  s:near("z", s.z, 500, GAP)
end)

scenario("water: swims instead of sinking, and dives on input", function(s)
  s:box({ -3000, -3000, -3000 }, { 3000, 3000, 0 }, { volume = "water" })
  s:drop { 0, 0, 100 }
  s:run(8)
  s:expect(s.mode == "swimming" and s.z > -400, "does not float")
  local z = s.z
  s.pawn:move(0, 0, -1)
  s:run(2)
  s:expect(s.z < z - 100, "cannot dive")
end)

course.main(arg[1])
