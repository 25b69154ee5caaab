-- Paths: the mesh, its links, and pawns that follow routes.
local gait = require "gait"
local host = require "gait.host"
local support = require "support"

local function box(world, min, max, options)
  options = options or {}
  options.min, options.max = min, max
  return world:add_box(options)
end

local function yard(options)
  local world = gait.world(options)
  box(world, { -2000, -2000, -100 }, { 2000, 2000, 0 })
  return world
end

-- A wall along x = 0, with a doorway about y = 0 and another about y = 1500.
local function two_rooms(width)
  local world, half = yard(), (width or 150) / 2
  box(world, { -20, -2000, 0 }, { 20, -half, 500 })
  box(world, { -20, half, 0 }, { 20, 1400, 500 })
  box(world, { -20, 1600, 0 }, { 20, 2000, 500 })
  return world
end

local function two_banks(gap, options)
  local world = gait.world(options)
  box(world, { -1000, -500, -100 }, { 0, 500, 0 })
  box(world, { gap, -500, -100 }, { gap + 1000, 500, 0 })
  return world
end

local WEST, EAST = gait.vec(-600, 0, 0), gait.vec(600, 0, 0)
local ACROSS = { from = WEST, to = EAST }

local function length_of(path)
  local sum = 0
  for i = 2, #path do sum = sum + path[i]:distance(path[i - 1]) end
  return sum
end

local function links_of(path) return (table.concat(path.actions, " "):gsub(" ?walk", ""):gsub("^ ", "")) end

-- Runs until the next arrival, and returns "reached" or the reason.
local function outcome(world, seconds)
  local result
  local _ <close> = world:on("arrive", function(_, event) result = event.reached and "reached" or event.reason end)
  support.run(world, seconds or 30, function() return result end)
  return result
end

local function travel(world, from, to, options)
  local pawn = support.stand(world, from, options)
  pawn:go_to(to)
  local result = outcome(world)
  if result == "reached" then support.near_vec(to, pawn.position, 1) end
  pawn:remove()
  return result
end

describe("a path", function()
  it("is straight where nothing is in the way, over any number of tiles", function()
    local path = support.flat_world():path { from = { -8000, -7000, 0 }, to = { 8100, 3333, 0 } }
    assert.equal(2, #path)
    support.near_vec({ -8000, -7000, 0 }, path[1], 0.2)
    support.near_vec({ 8100, 3333, 0 }, path[2], 0.2)
  end)

  it("goes through the doorway that the profile fits", function()
    local world = two_rooms(92)
    world:tune("ogre", { radius = 60 })
    assert.is_true(length_of(world:path(ACROSS)) < 1210)
    assert.is_true(length_of(world:path { from = WEST, to = EAST, profile = "ogre" }) > 3000)
    assert.equal("reached", travel(world, WEST, EAST))
    assert.equal("reached", travel(world, WEST, EAST, { profile = "ogre" }))
  end)

  it("takes a step of just step_up and a slope of just max_slope, and no more", function()
    for rise, expected in pairs { [45] = true, [47] = false } do
      local world = yard()
      world:tune("default", { jump_speed = 0 })
      box(world, { 300, -300, 0 }, { 900, 300, rise })
      assert.equal(expected, world:path { from = WEST, to = { 600, 0, rise } } ~= nil)
    end
    for rise, expected in pairs { [400] = true, [440] = false } do
      local world = yard()
      world:tune("default", { jump_speed = 0 })
      world:add_hull { points = { { 0, -300, 0 }, { 0, 300, 0 }, { 400, -300, rise }, { 400, 300, rise },
        { 800, -300, rise }, { 800, 300, rise }, { 800, -300, 0 }, { 800, 300, 0 } } }
      assert.equal(expected and "reached" or "no_path", travel(world, WEST, { 600, 0, rise }))
    end
  end)

  it("goes round spheres and capsules, and through triggers and ignored layers", function()
    local world = yard()
    world:add_capsule { from = { 0, -900, 200 }, to = { 0, 900, 200 }, radius = 300, layer = "glass" }
    box(world, { -300, -2000, 0 }, { 300, 2000, 300 }, { trigger = true })
    assert.is_true(length_of(world:path(ACROSS)) > 2500)
    assert.equal("reached", travel(world, WEST, EAST))
    local ghost = world:spawn { position = WEST, ignores = { "glass" } }
    assert.equal(2, #world:path { from = WEST, to = EAST, pawn = ghost })
  end)

  it("says why there is none", function()
    local world = two_banks(2000)
    assert.same({ nil, "no_path" }, { world:path { from = WEST, to = { 2500, 0, 0 } } })
    assert.same({ nil, "goal_off_mesh" }, { world:path { from = WEST, to = { 1000, 0, 0 } } })
    assert.same({ nil, "start_off_mesh" }, { world:path { from = { 1000, 0, 0 }, to = WEST } })
    assert.same({ nil, "start_off_mesh" }, { gait.world():path(ACROSS) })
  end)

  it("to a place that is cut off does not build the whole of a huge level", function()
    local world = gait.world()
    box(world, { -1e6, -1e6, -100 }, { 1e6, 1e6, 0 })
    box(world, { 300, -300, 0 }, { 900, 300, 500 })
    assert.same({ nil, "no_path" }, { world:path { from = WEST, to = { 600, 0, 500 } } })
    assert.is_true(host.describe_paths(world).tiles_built < 600)
  end)

  it("to a large region that is cut off costs what that region does, and finds a script's link into it", function()
    local world, question = gait.world(), { from = WEST, to = { 7000, 0, 500 } }
    box(world, { -1e6, -1e6, -100 }, { 1e6, 1e6, 0 })
    box(world, { 300, -6000, 0 }, { 13000, 6000, 500 })
    world:set_link("out", { from = { 7000, 0, 500 }, to = { -3000, 0, 0 } })
    assert.same({ nil, "no_path" }, { world:path(question) })
    assert.is_true(host.describe_paths(world).tiles_built < 1100)
    world:set_link("in", { from = { -15000, 0, 0 }, to = { 500, 0, 500 } })
    assert.equal("link", links_of(world:path(question)))
  end)

  it("is as good 20 km from the origin", function()
    local world, far = gait.world(), gait.vec(2e6, -2e6, 1e5)
    box(world, far + { -2000, -2000, -100 }, far + { 2000, 2000, 0 })
    box(world, far + { -20, -2000, 0 }, far + { 20, 1000, 500 })
    assert.equal("reached", travel(world, far + WEST, far + EAST))
  end)

  it("refuses mistakes by name", function()
    local world = yard()
    support.raises("no profile 'orge'", world.path, world, { from = WEST, to = EAST, profile = "orge" })
    support.raises("a coordinate of to", world.path, world, { from = WEST, to = { 1e300, 0, 0 } })
    support.raises("within is -1", world.nearest_walkable, world, WEST, { within = -1 })
    support.raises("within needs near", world.random_walkable, world, { within = 5 })
    support.raises("cost is 0.5", world.set_area, world, "a", { min = WEST, max = EAST, cost = 0.5 })
    support.raises("the area's size", world.set_area, world, "a", { min = EAST, max = WEST, cost = 2 })
    support.raises("cost is -1", world.set_link, world, "a", { from = WEST, to = EAST, cost = -1 })
  end)
end)

describe("the mesh", function()
  it("is built again only where an edit touches it", function()
    local world = support.flat_world()
    local question = { from = { -8000, 500, 0 }, to = { 8000, 500, 0 } }
    world:path(question)
    local built = host.describe_paths(world).tiles_built
    world:path(question)
    assert.equal(built, host.describe_paths(world).tiles_built)
    box(world, { 450, 450, 0 }, { 550, 550, 500 })
    assert.is_true(#world:path(question) > 2)
    assert.equal(built + 1, host.describe_paths(world).tiles_built)
  end)

  it("counts a door once it rests, and pawns turn back before they meet it", function()
    local world = two_rooms()
    local door = box(world, { -20, -75, 500 }, { 20, 75, 1000 })
    local pawn, hits = support.stand(world, { -1800, 0, 0 }), support.listen(world, "hit")
    pawn:go_to(EAST)
    door:move_to { position = { 0, 0, 250 }, seconds = 0.5 }
    support.run(world, 0.4)
    assert.equal(2, #world:path(ACROSS))
    support.run(world, 0.2)
    assert.is_true(length_of(world:path(ACROSS)) > 3000)
    assert.is_true(pawn.route[1].y > 1300)
    assert.equal("reached", outcome(world))
    for _, hit in ipairs(hits) do assert.are_not.equal(door, hit.collider) end
    door:remove()
    assert.equal(2, #world:path(ACROSS))
  end)

  it("is shared by pawns whose own sizes are nearly alike", function()
    local world = two_rooms()
    local function tiles_after(radius)
      local pawn = world:spawn { position = WEST }
      pawn:tune { radius = radius }
      assert(world:path { from = WEST, to = EAST, pawn = pawn })
      return host.describe_paths(world).tiles_built
    end
    assert.equal(tiles_after(40.5), tiles_after(43))
  end)

  it("leaves out a bevelled bank that is too high for the mover", function()
    local world, points = yard(), {}
    world:tune("default", { jump_speed = 0 })
    for _, y in ipairs { -2000, 1000 } do
      for _, xz in ipairs { { 0, 0 }, { 22, 52 }, { 122, 135 }, { 900, 135 }, { 900, 0 } } do
        table.insert(points, { xz[1], y, xz[2] })
      end
    end
    world:add_hull { points = points }
    for i = 1, 3 do box(world, { 300, 1000, 0 }, { 600, 1000 + 100 * i, 135 - 34 * i }) end
    assert.equal("reached", travel(world, WEST, { 600, 0, 135 }))
  end)

  it("leads up stairs of any shape, from any side", function()
    math.randomseed(18)
    for _ = 1, 30 do
      local world, yaw = yard(), math.random(0, 359)
      local rise, tread, width = math.random(15, 45), math.random(20, 110), math.random(120, 400)
      local ahead = gait.vec(math.cos(math.rad(yaw)), math.sin(math.rad(yaw)), 0)
      world:tune("default", { jump_speed = 0 })
      for i = 1, 6 do
        local depth = 200 + (6 - i) * tread
        local center = ahead * (100 - depth / 2) + { 0, 0, i * rise / 2 }
        world:add_box { center = center, size = { depth, width, i * rise }, yaw = yaw }
      end
      for _, from in ipairs { { 900, 0, 0 }, { 0, 900, 0 }, { -900, 0, 0 }, { 0, -900, 0 } } do
        local stairs = ("%d by %d, %d wide, at %d degrees"):format(rise, tread, width, yaw)
        assert.equal("reached", travel(world, from, { 0, 0, 6 * rise }), stairs)
      end
    end
  end)

  it("has no floor inside a solid", function()
    local world = yard()
    box(world, { -1500, -1500, 0 }, { 1500, 1500, 3000 })
    local spot = world:nearest_walkable { 1000, 0, 0 }
    assert.is_true(spot.x > 1530 and spot.x < 1560 and math.abs(spot.z) < 0.2)
    assert.is_nil(world:nearest_walkable({ 1000, 0, 0 }, { within = 400 }))
  end)

  it("gives random places that are free, spread out and the same in every run", function()
    local world, twin, east = two_banks(2000), two_banks(2000), 0
    for _ = 1, 100 do
      local spot = world:random_walkable()
      assert.equal(spot, twin:random_walkable())
      assert.same({}, select(2, world:overlap { position = spot + { 0, 0, 1 }, radius = 34, height = 176 }))
      assert.is_true(math.abs(spot.z) < 0.2)
      east = east + (spot.x > 0 and 1 or 0)
    end
    assert.is_true(east > 30 and east < 70)
    for seed = 1, 10 do
      assert.is_true(world:random_walkable { reachable_from = WEST, seed = seed }.x < 0)
      assert.is_true(world:random_walkable { near = WEST, within = 200, seed = seed }:distance(WEST) <= 200)
    end
    assert.is_nil(gait.world():random_walkable())
  end)
end)

describe("links", function()
  for _, rate in ipairs { 20, 60, 144 } do
    it(("cross every gap that they claim to, at %d Hz"):format(rate), function()
      local widest = 0
      for gap = 100, 800, 50 do
        local world, goal = two_banks(gap, { tick_rate = rate }), { gap + 500, 200, 0 }
        local found = world:path { from = WEST, to = goal }
        assert.equal(found and "reached" or "no_path", travel(world, WEST, goal))
        if found then widest = gap end
      end
      assert.is_true(widest >= 500 and widest <= 650) -- a jump at full speed is 554 cm long
    end)

    it(("go up and down a ladder that is turned, at %d Hz"):format(rate), function()
      local world, out = yard { tick_rate = rate }, gait.vec(math.cos(math.rad(30)), math.sin(math.rad(30)), 0)
      world:add_box { center = { 0, 0, 750 }, size = { 600, 600, 1500 }, yaw = 30 }
      world:add_box { center = out * 310 + { 0, 0, 750 }, size = { 20, 80, 1500 }, yaw = 30, volume = "ladder" }
      local top = { 0, 0, 1500 }
      assert.equal("ladder", links_of(world:path { from = WEST, to = top }))
      assert.equal("ladder", links_of(world:path { from = top, to = WEST }))
      assert.equal("reached", travel(world, WEST, top))
      assert.equal("reached", travel(world, top, WEST))
    end)
  end

  it("go down a ladder that is thicker than the pawn's radius", function()
    for radius, thickness in pairs { [15] = 20, [34] = 60 } do
      local world = yard()
      world:tune("default", { radius = radius })
      box(world, { 100, -200, 0 }, { 500, 200, 1500 })
      box(world, { 100 - thickness, -40, 0 }, { 100, 40, 1500 }, { volume = "ladder" })
      assert.equal("reached", travel(world, { 300, 0, 1500 }, { -200, 0, 0 }))
    end
  end)

  it("are found where a ledge lies along the side of a tile", function()
    for edge = -70, 70, 7 do
      local world = gait.world()
      box(world, { -500, 100, -100 }, { edge, 400, 0 })
      box(world, { edge + 300, 100, -100 }, { 800, 400, 0 })
      local west, east = { -300, 250, 0 }, { 600, 250, 0 }
      assert.is_table(world:path { from = west, to = east }, edge)
      assert.is_table(world:path { from = east, to = west }, edge)
    end
  end)

  it("drop from a ledge that cannot be jumped onto", function()
    local world = yard()
    box(world, { 300, -300, 0 }, { 900, 300, 400 })
    assert.equal("drop", links_of(world:path { from = { 600, 0, 400 }, to = WEST }))
    assert.equal("reached", travel(world, { 600, 0, 400 }, WEST))
    assert.is_nil((world:path { from = WEST, to = { 600, 0, 400 } }))
  end)

  it("are not made under a ceiling that spoils the jump", function()
    local world = two_banks(400)
    assert.equal("jump", links_of(world:path(ACROSS)))
    box(world, { -1000, -500, 200 }, { 1400, 500, 900 })
    assert.is_nil((world:path(ACROSS)))
  end)

  it("follow a pawn's own tuning, even when it changes on the way", function()
    local world = two_banks(400)
    local pawn = support.stand(world, { -900, 0, 0 })
    pawn:go_to(EAST)
    support.run(world, 0.3)
    pawn:modify("lame", { jump_speed = 0.3 })
    assert.equal("no_path", outcome(world))
    support.run(world, 1)
    assert.is_true(pawn.position.x < 0 and pawn.mode == "walking")
  end)

  it("of a script are taken when they are cheaper, even away from the goal", function()
    local world, far = support.flat_world(), gait.vec(8000, 0, 0)
    world:set_link("portal", { from = { -2500, 0, 0 }, to = { 7500, 0, 0 }, cost = 0 })
    assert.equal("link", links_of(world:path { from = WEST, to = far }))
    assert.equal("", links_of(world:path { from = far, to = WEST }))
    world:on("link", function(pawn, event)
      assert.equal("portal", event.link)
      pawn:teleport(event.destination)
    end)
    assert.equal("reached", travel(world, WEST, far))
    assert.is_true(world.time < 6)
    world:set_link("portal", { from = { -2500, 0, 0 }, to = { 7500, 0, 0 }, cost = 0, both_ways = true })
    assert.equal("link", links_of(world:path { from = far, to = WEST }))
    world:set_link("portal", nil)
    assert.equal(2, #world:path { from = WEST, to = far })
  end)
end)

describe("a collider's properties", function()
  it("open and shut a door", function()
    for property, open in pairs { enabled = false, trigger = true, one_way = true, layer = "mist" } do
      local world = two_rooms()
      local door = box(world, { -20, -75, 0 }, { 20, 75, 500 })
      local pawn, shut = support.stand(world, WEST, { ignores = { "mist" } }), door[property]
      local question = { from = WEST, to = EAST, pawn = pawn }
      assert.is_true(length_of(world:path(question)) > 3000, property)
      door[property] = open
      assert.equal(2, #world:path(question), property)
      pawn:go_to(EAST)
      world:step(2)
      door[property] = shut
      world:step(2)
      assert.is_true(pawn.route[1].y > 1300, property)
      assert.equal("reached", outcome(world))
    end
  end)

  it("make a one-way floor no wall and no ceiling", function()
    for _, top in ipairs { 30, 70, 120, 190 } do
      local world = yard()
      box(world, { -300, -2000, top - 20 }, { 300, 2000, top }, { one_way = true })
      local path = world:path(ACROSS)
      assert.same({ 2, "" }, { #path, links_of(path) })
      assert.equal("reached", travel(world, WEST, EAST))
      assert.equal("reached", travel(world, WEST, { 0, 0, top }))
      if top > 45 then assert.equal("reached", travel(world, WEST, { 0, 0, 0 })) end
    end
  end)

  for _, rate in ipairs { 20, 60, 144 } do
    it(("lead up and down through one-way floors that fill a shaft, at %d Hz"):format(rate), function()
      local world = gait.world { tick_rate = rate }
      box(world, { -300, -300, -100 }, { 300, 300, 0 })
      for level = 1, 3 do
        box(world, { -300, -300, 170 * level - 100 }, { 300, 300, 170 * level }, { one_way = true })
      end
      local foot, top = { 200, 0, 0 }, { -200, 100, 510 }
      assert.equal("jump jump jump", links_of(world:path { from = foot, to = top }))
      assert.equal("reached", travel(world, foot, top))
      assert.equal("reached", travel(world, top, foot))
      world:tune("default", { jump_speed = 500 })
      assert.equal("no_path", travel(world, foot, top))
    end)
  end

  it("lead up a one-way ramp, and beneath it", function()
    local world = yard()
    world:tune("default", { jump_speed = 0 })
    world:add_hull { one_way = true, points = { { -400, -200, 0 }, { -400, 200, 0 }, { 800, -200, 400 },
      { 800, 200, 400 }, { 800, -200, 0 }, { 800, 200, 0 } } }
    box(world, { 800, -200, 0 }, { 1200, 200, 400 })
    assert.equal("reached", travel(world, WEST, { 1000, 0, 400 }))
    assert.equal(2, #world:path { from = { 300, -600, 0 }, to = { 300, 600, 0 } })
  end)

  it("send a pawn round a jump pad", function()
    for _, trigger in ipairs { false, true } do
      local world = yard()
      local pad = box(world, { -100, -100, 0 }, { 100, 100, 10 }, { trigger = trigger })
      assert.equal(2, #world:path(ACROSS))
      pad.launch = { -900, 0, 900 }
      local falls = support.listen(world, "fall")
      assert.equal("reached", travel(world, WEST, EAST))
      assert.equal(0, #falls)
    end
  end)
end)

describe("within", function()
  it("ends a route before its last corner, but not on the wrong side of a wall", function()
    local world = two_rooms()
    local pawn, goal = support.stand(world, { -1800, 700, 0 }), gait.vec(200, 700, 0)
    pawn:go_to(goal, { within = 1500 })
    assert.equal("reached", outcome(world))
    local left = length_of(world:path { from = pawn.position, to = goal })
    assert.is_true(left > 1450 and left < 1510, left)
  end)

  it("is enough for a goal that cannot be reached, if it can be seen", function()
    local world = two_banks(900)
    local pawn, hero = support.stand(world, { -900, 400, 0 }), support.stand(world, { 1000, 0, 0 })
    for _, goal in ipairs { hero, hero.position } do
      pawn:teleport { -900, 400, 0 }
      pawn:go_to(goal, { within = 900 })
      assert.equal("no_path", outcome(world))
      pawn:go_to(goal, { within = 1200 })
      assert.equal("reached", outcome(world))
      assert.is_true(pawn.position:distance(hero.position) <= 1201 and pawn.mode == "walking")
    end
    box(world, { 400, -2000, -100 }, { 500, 2000, 900 }, { can_step_up = false })
    pawn:go_to(hero, { within = 1200 })
    assert.equal("no_path", outcome(world))
  end)
end)

describe("an area", function()
  it("is gone round if that is cheaper, and never entered if it is closed", function()
    local world = yard()
    local function length_with(cost, half_width)
      world:set_area("swamp", { min = { -300, -half_width, -10 }, max = { 300, half_width, 10 }, cost = cost })
      local path = world:path(ACROSS)
      return path and length_of(path)
    end
    assert.is_true(length_with(1.2, 800) < 1250)
    assert.is_true(length_with(10, 800) > 2200)
    assert.is_true(length_with(10, 2000) < 1250)
    assert.is_nil(length_with(math.huge, 2000))
    world:set_area("swamp", nil)
    assert.equal(2, #world:path(ACROSS))
  end)
end)

describe("planning", function()
  local function populate(world, count)
    local hero = world:spawn { name = "hero", position = EAST }
    for i = 0, count - 1 do
      world:spawn { position = { -1900 + i % 20 * 90, -1900 + i // 20 * 90, 0 } }:go_to(hero, { within = 100 })
    end
    hero:go_to { 1900, 1900, 0 }
  end

  it("is spread over ticks, and leaves nobody out", function()
    local world = two_rooms()
    populate(world, 400)
    local function waiting()
      local count = 0
      for _, pawn in ipairs(world:pawns()) do count = count + (#pawn.route == 0 and 1 or 0) end
      return count
    end
    world:step()
    assert.is_true(waiting() > 200 and waiting() < 400)
    world:step(10)
    assert.equal(0, waiting())
  end)

  it("in the background keeps up with edits and questions on the world's own thread", function()
    local world = two_rooms()
    local door, arrivals = box(world, { -20, -75, 500 }, { 20, 75, 1000 }), support.listen(world, "arrive")
    host.plan_in_background(world, true)
    for i = 1, 10 do world:spawn { position = { -1800, 150 * i, 0 } }:go_to { 1800, -150 * i, 0 } end
    local ticket = host.begin_path(world, ACROSS)
    for tick = 1, 21 do
      door:teleport { position = { 0, 0, tick % 2 == 1 and 250 or 750 } }
      world:step()
      assert.equal(tick % 2 == 1, #world:path(ACROSS) > 2)
    end
    local deadline = os.time() + 60
    while math.type(ticket) and os.time() < deadline do ticket = host.poll_path(world, ticket) end
    assert.is_table(ticket)
    while #arrivals < 10 and os.time() < deadline do world:step() end
    for i = 1, 10 do assert.is_true(arrivals[i].reached) end
    host.begin_path(world, { from = WEST, to = { 1900, -1900, 0 } }) -- the world is collected with this under way
  end)

  it("gives the same bits after a restore into a world with no mesh yet", function()
    local function make()
      local world = two_rooms()
      box(world, { -900, -900, 0 }, { -800, 900, 120 })
      return world, box(world, { -20, -75, 500 }, { 20, 75, 1000 })
    end
    local world = make()
    populate(world, 150)
    for _, ticks in ipairs { 1, 90 } do
      world:step(ticks)
      local twin = make()
      assert(twin:restore(world:snapshot()))
      for _, each in ipairs { world, twin } do
        each:collider(6):teleport { position = { 0, 0, ticks == 1 and 250 or 750 } }
        each:step(60)
      end
      assert.equal(world:hash(), twin:hash())
    end
  end)
end)
