-- Props, and pawns that push or carry other pawns.
-- Usage: lua5.4 bodies.lua [part of a scenario's name], with `gait` on Lua's paths.

package.path = (arg[0]:match("(.*/)") or "./") .. "?.lua;" .. package.path
local course = require "course"
local scenario = course.scenario

local SPEED, RADIUS, HEIGHT, GAP = 584, 34, 176, 0.5

local function place_of(s, thing)
  local p, o = thing.position, s.placement
  return s:direction_to_local(p.x - o.x, p.y - o.y, p.z - o.z)
end

local function other(s, position, tuning)
  local pawn = s.world:spawn { position = s:to_world(position), yaw = s.placement.yaw }
  pawn:tune(tuning or {})
  return pawn
end

scenario("props: a crate is pushed at the shared speed, and stops at a wall", function(s)
  s:floor()
  s:box({ 1200, -500, 0 }, { 1300, 500, 300 })
  local crate = s:box({ 200, -50, 0 }, { 300, 50, 100 }, { mass = 240 })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(2)
  s:near("pushing speed", s.dx / s.dt, SPEED * 80 / (80 + 240), 2)
  s:run(6)
  local x, y, z = place_of(s, crate)
  s:near("the crate's x", x, 1150, GAP)
  s:near("the crate's y", y, 0, 1)
  s:near("the crate's z", z, 50, GAP)
  s:expect_at_rest(0.5)
end)

scenario("props: a crate falls off a ledge onto another, and is stood on", function(s)
  s:floor()
  s:box({ -1000, -500, 0 }, { 0, 500, 300 })
  s:box({ 1, -200, 0 }, { 900, 200, 100 }, { mass = 80 })
  local crate = s:box({ -300, -60, 300 }, { -180, 60, 400 }, { mass = 80 })
  s:stand({ -500, 0, 300 }):move(1, 0)
  s:run(4, function() return select(3, place_of(s, crate)) < 340 end)
  s.pawn:teleport(s:to_world { -800, 0, 300 })
  s.pawn:move(0, 0)
  s:run(1.5)
  local x, y, z = place_of(s, crate)
  s:near("the crate's z", z, 150, GAP)
  s.pawn:teleport(s:to_world { x, y, 250 })
  s:run(1)
  s:near("z", s.z, 200, 2 * GAP)
  s:expect_at_rest(0.5)
end)

scenario("props: a crate rides a lift", function(s)
  local lift = s:box({ -300, -300, -20 }, { 300, 300, 0 }, { layer = "dynamic" })
  local crate = s:box({ 100, -50, 0 }, { 200, 50, 100 }, { mass = 80 })
  s:stand { -100, 0, 0 }
  lift.velocity = s:direction_to_world { 200, 0, -900 }
  s:run(1)
  local x, _, z = place_of(s, crate)
  s:near("the crate's x", x, 350, GAP)
  s:near("the crate's z", z, -850, GAP)
end)

local function expect_place(s, what, thing, x, y, z, tolerance)
  local got = { place_of(s, thing) }
  for i, want in ipairs { x, y, z } do
    s:near(("%s's %s"):format(what, ("xyz"):sub(i, i)), got[i], want, tolerance or 0.02)
  end
end

-- A cube of 1 m whose bottom is at z.
local function crate_at(s, x, y, z)
  return s:box({ x - 50, y - 50, z }, { x + 50, y + 50, z + 100 }, { mass = 80 })
end

local function expect_asleep(s, crates)
  local before = {}
  for i, crate in ipairs(crates) do before[i] = crate.position end
  s:run(0.3, function()
    for i, crate in ipairs(crates) do
      s:expect(crate.position == before[i] and not crate.moving, "crate %d moves", i)
    end
  end)
end

for _, steering in ipairs { "axial", "planar" } do
  scenario("props: a row and its load are pushed as one mass, with " .. steering .. " steering", function(s)
    s:floor()
    s:tune { steering = steering }
    s:box({ 900, -500, 0 }, { 1000, 500, 300 })
    local crates = { crate_at(s, 300, 0, 0), crate_at(s, 200, 0, 100), crate_at(s, 200, 0, 0) }
    s:stand({ 0, 0, 0 }):move(1, 0)
    s:run(1.5)
    s:near("pushing speed", s.dx / s.dt, SPEED / 4, 1)
    s:near("the reported speed", s.vx, SPEED / 4, 1)
    s:run(3.5)
    expect_place(s, "the first", crates[1], 850, 0, 50)
    expect_place(s, "the upper", crates[2], 750, 0, 150)
    expect_place(s, "the lower", crates[3], 750, 0, 50)
    expect_asleep(s, crates)
  end)
end

scenario("props: two pawns push faster than one, and two against each other not at all", function(s)
  s:floor()
  local crate = s:box({ 100, -200, 0 }, { 200, 200, 100 }, { mass = 160 })
  s:stand({ 0, 100, 0 }):move(1, 0)
  local helper = other(s, { 0, -100, 0 })
  helper:move(1, 0)
  s:run(1.5)
  s:near("pushing speed", s.dx / s.dt, SPEED / 2, 1)
  helper:teleport(s:to_world { place_of(s, crate) + 200, 0, 0 })
  helper:move(-1, 0)
  s:run(1.5)
  expect_asleep(s, { crate })
end)

scenario("props: a crate goes up a ramp, stays on it, and goes down the other side", function(s)
  s:profile { { -1000, 0 }, { 300, 0 }, { 900, 300 }, { 1100, 300 }, { 1700, 0 }, { 5000, 0 } }
  local crate = crate_at(s, 150, 0, 0)
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(1.6)
  s:near("pushing speed", s.dx / s.dt, SPEED / 2, 2)
  s.pawn:move(0, 0)
  s:run(0.7)
  local x = place_of(s, crate)
  expect_place(s, "the crate", crate, x, 0, (x + 50 - 300) / 2 + 50)
  expect_asleep(s, { crate })
  s.pawn:move(1, 0)
  s:run(6)
  x = place_of(s, crate)
  s:expect(x > 2000, "the crate got only to %.0f", x)
  expect_place(s, "the crate", crate, x, 0, 50)
end)

scenario("props: a turned crate crosses a heightfield", function(s)
  local heights = {}
  for row = 1, 41 do
    heights[row] = {}
    for column = 1, 41 do heights[row][column] = 12 * math.sin(row * 0.9) + 12 * math.cos(column * 1.1) end
  end
  local o = s.placement
  s.world:add_heightfield { origin = { o.x - 2000, o.y - 2000, o.z }, spacing = 100, heights = heights }
  local crate = s:box({ 100, -150, 60 }, { 200, 150, 200 }, { mass = 40 })
  s:stand({ 0, 0, 40 }):move(1, 0)
  s:run(3, function()
    local z = select(3, place_of(s, crate))
    s:expect(z > 70 - 24 and z < 70 + 25, "the crate is at a height of %.1f", z)
  end)
  s:expect(place_of(s, crate) > 1100, "the crate caught on the ground")
end)

scenario("props: a crate slides down what is too steep, and rests in a wedge", function(s)
  s:profile { { -2000, 1000 }, { -500, 1000 }, { 0, 0 }, { 500, 1000 } }
  local crate = crate_at(s, -300, 0, 800)
  s:stand { -1500, 0, 1000 }
  s:run(3)
  expect_place(s, "the crate", crate, 0, 0, 150, 0.1)
  expect_asleep(s, { crate })
end)

scenario("props: a crate fits a passage of its own width, and goes over a rough joint", function(s)
  s:floor()
  s:box({ 100, 50, 0 }, { 600, 100, 200 })
  s:box({ 100, -100, 0 }, { 600, -50, 200 })
  s:box({ 800, -500, 0 }, { 1300, 500, 3 })
  s:box({ 1200, -500, 0 }, { 1300, 500, 20 })
  local crate = crate_at(s, 150, 0, 0)
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(4.5)
  expect_place(s, "the crate", crate, 1150, 0, 53)
end)

scenario("props: no throw is fast enough to pass a thin wall or floor", function(s)
  s:profile { { -1000, 0 }, { 3000, 0 } }
  s:wall { { 1000, -500 }, { 1000, 500 } }
  local thrown, dropped = crate_at(s, 200, 0, 0), crate_at(s, 500, 300, 5000)
  thrown.velocity = s:direction_to_world { 100000, 0, 0 }
  dropped.velocity = { 0, 0, -100000 }
  s:stand { 0, 0, 0 }
  s:run(1)
  expect_place(s, "the thrown one", thrown, 950, 0, 50)
  expect_place(s, "the dropped one", dropped, 500, 300, 50)
end)

scenario("props: a crate stops at a pawn, and never presses it into a wall", function(s)
  s:floor()
  s:box({ 500, -500, 0 }, { 600, 500, 300 })
  s.world:on("crush", function() error "a pawn was crushed" end)
  local crate, victim = crate_at(s, 150, 0, 0), other(s, { 465, 0, 0 })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(2)
  expect_place(s, "the other pawn", victim, 465, 0, 0, 0.1)
  expect_place(s, "the crate", crate, 465 - RADIUS - 50, 0, 50, 0.1)
end)

scenario("props: a crate lands on a head, and falls when that walks away", function(s)
  s:floor()
  local crate = crate_at(s, 0, 0, 300)
  s:stand { 0, 0, 0 }
  s:run(1)
  expect_place(s, "the crate", crate, 0, 0, HEIGHT + 50, 0.2)
  s.pawn:move(1, 0)
  s:run(1.5)
  s:near("the crate's z", select(3, place_of(s, crate)), 50, 0.02)
  s:expect(s.x > 600, "the pawn was held")
end)

scenario("props: a stack falls when what is under it is removed or disabled", function(s)
  s:floor()
  local shelf = s:box({ 100, -100, 290 }, { 300, 100, 300 }, {})
  local upper, middle, lower = crate_at(s, 200, 0, 500), crate_at(s, 200, 0, 400), crate_at(s, 200, 0, 300)
  s:stand { 0, 0, 0 }
  expect_asleep(s, { upper, middle, lower })
  shelf.enabled = false
  s:run(1.2)
  expect_place(s, "the upper", upper, 200, 0, 250)
  lower:remove()
  s:run(1)
  expect_place(s, "the upper", upper, 200, 0, 150)
  expect_asleep(s, { upper, middle })
end)

scenario("props: crates that are added in one place, or in a wall, end up apart", function(s)
  s:floor()
  s:box({ 500, -500, 0 }, { 900, 500, 400 })
  local sunk, heap = crate_at(s, 470, 0, -20), {}
  for i = 1, 5 do heap[i] = crate_at(s, -600, 0, 0) end
  s:stand { 0, 0, 0 }
  s:run(1.5)
  expect_place(s, "the sunk one", sunk, 450, 0, 50, 0.1)
  for i, a in ipairs(heap) do
    local x, y, z = place_of(s, a)
    s:expect(z > 49.98, "a crate is in the floor")
    for k = 1, i - 1 do
      local x2, y2, z2 = place_of(s, heap[k])
      s:expect(math.max(math.abs(x - x2), math.abs(y - y2), math.abs(z - z2)) > 99.98, "two crates overlap")
    end
  end
  expect_asleep(s, heap)
end)

scenario("props: a row, a stack and their pawn keep their places on a train that jerks", function(s)
  local train = s:box({ -500, -300, -20 }, { 500, 300, 0 }, { layer = "dynamic" })
  local crates = { crate_at(s, 100, 0, 100), crate_at(s, 100, 0, 0), crate_at(s, 200, 0, 0), crate_at(s, 200, 0, 100) }
  s:stand { 15.9, 0, 0 }
  for _, velocity in ipairs { { 3000, 0, 0 }, { -3000, 500, 2000 }, { 100, 0, -4000 }, { 0, 0, 0 } } do
    train.velocity = s:direction_to_world(velocity)
    s:run(0.3, function()
      local x, y, z = place_of(s, train)
      expect_place(s, "the first upper", crates[1], x + 100, y, z + 160)
      expect_place(s, "the first lower", crates[2], x + 100, y, z + 60)
      expect_place(s, "the second lower", crates[3], x + 200, y, z + 60)
      expect_place(s, "the second upper", crates[4], x + 200, y, z + 160)
      s:near("the pawn's x", s.x, x + 15.9, 0.02)
    end)
  end
  expect_asleep(s, crates)
end)

scenario("props: a turntable turns a crate, and a belt carries it off", function(s)
  s:floor()
  local turntable = s:box({ -400, -400, -10 }, { 400, 400, 0 }, { layer = "dynamic" })
  s:box({ 1000, -200, -10 }, { 1500, 200, 0 }, { surface_velocity = s:direction_to_world { 200, 0, 0 } })
  local turned, carried = crate_at(s, 200, 0, 0), crate_at(s, 1100, 0, 0)
  s:stand { -1000, 0, 0 }
  expect_place(s, "the one on the belt", carried, 1100 + 200 * s.world.tick * s.dt, 0, 50)
  turntable.spin = { 0, 0, 90 }
  s:run(1)
  expect_place(s, "the turned one", turned, 0, 200, 50)
  s:near("its yaw", (turned.yaw - s.placement.yaw) % 360, 90, 0.01)
  s:run(1.5)
  expect_asleep(s, { carried })
end)

scenario("props: a thin fast bar sweeps a row of crates along", function(s)
  s:floor()
  local bar = s:box({ 0, -200, 10 }, { 2, 200, 15 }, { layer = "dynamic" })
  local far, near = crate_at(s, 400, 0, 0), crate_at(s, 200, 0, 0)
  s:stand { -500, 0, 0 }
  bar.velocity = s:direction_to_world { 8000, 0, 0 }
  s:run(0.5)
  expect_place(s, "the near one", near, 4052, 0, 50, 0.1)
  expect_place(s, "the far one", far, 4152, 0, 50, 0.1)
end)

scenario("props: a crate lands on a one-way floor, and carries a pawn when it is pushed", function(s)
  s:box({ -500, -500, -10 }, { 3000, 500, 0 }, { one_way = true })
  local crate = crate_at(s, 150, 0, 30)
  local rider = other(s, { 150, 0, 140 })
  s:stand({ 0, 0, 0 }):move(1, 0)
  s:run(2)
  s:expect(s.x > 400, "the crate did not move")
  expect_place(s, "the rider", rider, place_of(s, crate), 0, 100, 0.1)
end)

scenario("props: a pawn that is thrown at a crate shares its momentum", function(s)
  s:floor()
  s:tune { deceleration = 2000 }
  local crate = crate_at(s, RADIUS + 50.05, 0, 0)
  s:stand({ 0, 0, 0 }):launch(s:direction_to_world { 2000, 0, 0 })
  s:run(1.5)
  expect_place(s, "the crate", crate, RADIUS + 50 + 1000 ^ 2 / (2 * 2000), 0, 50, 1)
end)

scenario("pawns: a heavy one pushes two light ones down a corridor, to its end", function(s)
  s:floor()
  s:box({ -500, 35, 0 }, { 3100, 100, 300 })
  s:box({ -500, -100, 0 }, { 3100, -35, 300 })
  s:box({ 2000, -35, 0 }, { 2100, 35, 300 })
  s:stand({ 0, 0, 0 }):tune { push_pawns = true, mass = 160 }
  local first, second = other(s, { 200, 0, 0 }), other(s, { 300, 0, 0 })
  s.pawn:move(1, 0)
  s:run(3)
  s:near("pushing speed", s.dx / s.dt, SPEED / 2, 3)
  s:run(5)
  s:near("the second's x", place_of(s, second), 2000 - RADIUS, 1)
  s:near("the first's x", place_of(s, first), 2000 - 3 * RADIUS, 2)
  s:expect_at_rest(0.5)
end)

scenario("pawns: stands on a standable one, is carried by it, and jumps off", function(s)
  s:floor()
  s:drop { 0, 0, 400 }
  local carrier = other(s, { 0, 0, 0 }, { standable = true })
  s:run(1)
  s:expect_walking()
  s:near("z", s.z, HEIGHT, 1)
  carrier:move(1, 0)
  s:run(1, function() s:near("its place on the other", s.x, place_of(s, carrier), 0.1) end)
  s:expect(s.x > 400, "the other was held back")
  s.pawn:jump()
  s:run(0.4)
  s:expect(s.z > HEIGHT + 150, "no jump")
end)

scenario("pawns: a 40 cm rat stops a 4 m boss only if that has no push_pawns", function(s)
  s:floor()
  s:box({ -500, 151, 0 }, { 5000, 200, 300 })
  s:box({ -500, -200, 0 }, { 5000, -151, 300 })
  s:tune { radius = 150, height = 400, mass = 4000 }
  s:stand({ 0, 0, 0 }):move(1, 0)
  other(s, { 300, 0, 0 }, { radius = 15, height = 40, mass = 1 })
  s:run(1)
  s:expect(s.x < 250, "the rat gave way")
  s.pawn:tune { push_pawns = true }
  s:run(2)
  s:expect(s.x > 1200, "the rat held it back")
end)

local function corridor(s)
  s:floor()
  s:box({ -3000, 35, 0 }, { 3000, 100, 300 })
  s:box({ -3000, -100, 0 }, { 3000, -35, 300 })
end

for _, spacing in ipairs { 68.05, 80 } do
  scenario(("pawns: a knock-back passes down a row that is spaced by %g cm"):format(spacing), function(s)
    corridor(s)
    s:stand({ 0, 0, 0 }):tune { push_pawns = true }
    local first, second = other(s, { spacing, 0, 0 }), other(s, { 2 * spacing, 0, 0 })
    s:run(0.2)
    s.pawn:launch(s:direction_to_world { 3000, 0, 0 })
    s:run(1.5)
    -- All three slide on at a third of the speed. The first tick's braking is the launched pawn's alone.
    local slide = 1000 ^ 2 / (2 * 2360)
    s:near("the slide of the last", place_of(s, second) - 2 * spacing, slide, 0.2 * slide)
    s:near("the slide of the middle one", place_of(s, first) - spacing, slide, 0.2 * slide)
    s:expect(s.x > 0.8 * slide, "the launched one lost its momentum")
    s:expect_at_rest(0.3)
  end)
end

scenario("pawns: one that was knocked passes that on, far from the pawn that began it", function(s)
  corridor(s)
  s:stand({ 0, 0, 0 }):tune { push_pawns = true, deceleration = 30000 }
  other(s, { 70, 0, 0 })
  local last = other(s, { 400, 0, 0 })
  s:run(0.2)
  s.pawn:launch(s:direction_to_world { 6000, 0, 0 })
  s:run(2)
  s:expect(s.x < 250, "the launched one went along")
  s:expect(place_of(s, last) > 500, "the last one was not moved")
end)

scenario("pawns: of two that push each other, the heavier wins, with planar steering too", function(s)
  corridor(s)
  s:tune { push_pawns = true, steering = "planar" }
  s:stand({ 0, 0, 0 }):tune { mass = 240 }
  local light = other(s, { 100, 0, 0 })
  s.pawn:move(1, 0)
  light:move(-1, 0)
  s:run(1)
  local x = s.x
  s:run(1)
  s:near("the speed", s.x - x, SPEED * (240 - 80) / (240 + 80), 3)
  s:near("the other's velocity", s:direction_to_local(light.velocity.x, light.velocity.y, 0), SPEED / 2, 3)
end)

scenario("pawns: a tower goes along with a jump and a lift, and falls when its base is removed", function(s)
  local lift = s:box({ -3000, -300, -20 }, { 3000, 300, 0 }, { layer = "dynamic" })
  s:drop { 0, 0, 400 }
  local middle, base = other(s, { 0, 0, 200 }, { standable = true }), other(s, { 0, 0, 0 }, { standable = true })
  s:run(1)
  s:expect(s.pawn.floor.pawn == middle and not s.pawn.floor.collider, "its floor is not the other pawn")
  s:expect_at_rest(0.3)
  lift.velocity = s:direction_to_world { 100, 50, 400 }
  base:move(1, 0)
  base:jump()
  s:run(1.5, function()
    local x, y, z = place_of(s, base)
    s:expect_walking()
    expect_place(s, "the top one", s.pawn, x, y, z + 2 * HEIGHT, 0.2)
  end)
  s:near("its speed", s.vx, SPEED + 100, 1)
  lift.velocity = { 0, 0, 0 }
  base:move(0, 0)
  s:run(0.5)
  base:remove()
  s:run(1)
  s:near("z", s.z, select(3, place_of(s, lift)) + 10 + HEIGHT, GAP)
  middle:remove()
  s:run(1)
  s:near("z", s.z, select(3, place_of(s, lift)) + 10, GAP)
end)

scenario("pawns: a ceiling over the rider stops the carrier's jump, and a beam scrapes the rider off", function(s)
  s:floor()
  s:box({ -200, -200, 2 * HEIGHT + 20 }, { 200, 200, 500 })
  s:box({ 500, -200, HEIGHT + 60 }, { 600, 200, 500 })
  s:drop { 0, 0, HEIGHT + 5 }
  local carrier = other(s, { 0, 0, 0 }, { standable = true })
  s:run(0.5)
  carrier:jump()
  s:run(1, function() s:expect(s.z - select(3, place_of(s, carrier)) > HEIGHT - 0.1, "the two overlap") end)
  s:near("z", s.z, HEIGHT, GAP)
  carrier:move(1, 0)
  s:run(2.5)
  s:expect(place_of(s, carrier) > 1000, "the carrier was held")
  s:near("z", s.z, 0, GAP)
end)

scenario("pawns: one that jumps straight up from a walking carrier lands on it again", function(s)
  s:floor()
  s:drop { 0, 0, HEIGHT + 5 }
  local carrier = other(s, { 0, 0, 0 }, { standable = true })
  s:run(0.5)
  carrier:move(1, 0)
  s:run(0.5)
  s.pawn:jump()
  s:run(2)
  s:expect_walking()
  s:expect(s.z > HEIGHT - 20, "it missed the carrier")
  s:near("its speed", s.vx, SPEED, 1)
end)

course.main(arg[1])
