local gait = require "gait"
local support = require "support"
local listen, near_vec, pluck, run, stand = support.listen, support.near_vec, support.pluck, support.run, support.stand

local GAP = 0.5

local function cube(half)
  local points = {}
  for i = 0, 7 do points[i + 1] = { (i & 1) * 2 * half - half, (i & 2) * half - half, (i & 4) * 5 - 20 } end
  return points
end

-- Each has its top at the origin.
local platforms = {
  box = { min = { -200, -200, -20 }, max = { 200, 200, 0 } },
  sphere = { center = { 0, 0, -300 }, radius = 300 },
  capsule = { from = { -200, 0, -50 }, to = { 200, 0, -50 }, radius = 50 },
  hull = { points = cube(200) },
  mesh = { vertices = cube(200), triangles = { { 5, 6, 8 }, { 5, 8, 7 } } },
  heightfield = { origin = { -200, -200, 0 }, spacing = 400, heights = { { 0, 0 }, { 0, 0 } } },
}

describe("a moving collider", function()
  for shape, options in pairs(platforms) do
    it("carries and turns its rider as a " .. shape, function()
      local world = gait.world()
      local platform = world["add_" .. shape](world, options)
      local rider = stand(world)
      platform.velocity, platform.spin = { 300, -100, 200 }, { 0, 0, 45 }
      run(world, 2)
      near_vec({ 600, -200, 400 }, rider.position, GAP)
      near_vec({ 300, -100, 200 }, rider.velocity, 0.1)
      assert.near(90, rider.yaw, 1e-6)
      assert.near(90, platform.yaw, 1e-6)
      assert.equal(platform, rider.floor.collider)
    end)
  end

  it("gets to its goal on time, keeps what is left out, and stops", function()
    local world = gait.world()
    local lift = world:add_box(platforms.box)
    local rider = stand(world, { 100, 0, 0 })
    lift.velocity = { 50, 0, 0 }
    lift:move_to { position = { 0, 0, 590 }, seconds = 1 }
    run(world, 0.5)
    near_vec({ 0, 0, 290 }, lift.position)
    assert.is_true(lift.moving)
    run(world, 1)
    assert.is_false(lift.moving)
    lift:move_to { yaw = 90, seconds = 0.5 }
    run(world, 1)
    near_vec({ 0, 0, 590 }, lift.position)
    near_vec({ 0, 100, 600 }, rider.position, GAP)
  end)

  it("passes its velocity on at a step off the edge", function()
    local world = gait.world()
    local train = world:add_box(platforms.box)
    local rider = stand(world)
    train.velocity = { 1000, 0, 0 }
    rider:move(0, 1)
    assert.is_true(run(world, 2, function() return rider.position.z < -100 end))
    near_vec({ 1000, 584, 0 }, rider.velocity:flat(), 0.1)
  end)

  it("sweeps a pawn aside as a turning door", function()
    local world = support.flat_world()
    local door = world:add_box { center = { 0, 0, 150 }, size = { 600, 4, 298 } }
    local pawn = stand(world, { 100, 100, 0 })
    local crushes = listen(world, "crush")
    door:move_to { yaw = 90, seconds = 0.2 }
    run(world, 0.2)
    assert.is_true(pawn.position.x <= -35.9 and #crushes == 0)
  end)

  it("crushes a pawn against a wall, and names itself", function()
    local world = support.flat_world()
    world:add_box { min = { 100, -900, 0 }, max = { 101, 900, 900 } }
    local ram = world:add_box { min = { -900, -900, 1 }, max = { -100, 900, 900 } }
    local pawn = stand(world)
    local crushes = listen(world, "crush")
    ram.velocity = { 300, 0, 0 }
    run(world, 0.6)
    assert.equal(ram, crushes[1].collider)
    assert.is_true(pawn.position.x > 60 and pawn.position.x < 66.1)
  end)
end)

describe("a trigger", function()
  local world, pawn, zone, heard
  before_each(function()
    world = support.flat_world()
    zone = world:add_sphere { center = { 500, 0, 50 }, radius = 100, trigger = true }
    pawn = stand(world)
    heard = listen(world, "enter", "exit")
  end)

  it("blocks nothing, and pairs an enter with an exit", function()
    pawn:move(1, 0)
    run(world, 2)
    assert.same({ { "enter", "exit" }, { zone, zone } }, { pluck(heard, "type"), pluck(heard, "collider") })
    assert.is_true(pawn.position.x > 1000)
  end)

  it("pairs them across teleports, and is not crossed by one", function()
    for _, x in ipairs { 1000, 500, 510, 0 } do
      pawn:teleport { x, 0, 0 }
      world:step(2)
    end
    assert.same({ "enter", "exit" }, pluck(heard, "type"))
  end)

  it("notices a pawn at rest as it flies by within one tick", function()
    zone:move_to { position = { -500, 0, 50 } }
    world:step(3)
    assert.same({ "enter", "exit" }, pluck(heard, "type"))
  end)

  it("pairs them for a pawn that is removed as it enters", function()
    world:on("enter", function() pawn:remove() end)
    pawn:move(1, 0)
    run(world, 2)
    assert.same({ "enter", "exit" }, pluck(heard, "type"))
  end)

  it("does not notice a pawn that ignores its layer", function()
    world:add_sphere { center = { 0, 0, 50 }, radius = 100, trigger = true, layer = "alarm" }
    pawn.ignores = { "alarm" }
    world:step(2)
    assert.equal(0, #heard)
  end)
end)

describe("pawns", function()
  local world
  before_each(function() world = support.flat_world() end)

  it("pass through the doors and pawns of the layers that they ignore", function()
    local door = world:add_box { min = { 200, -900, 0 }, max = { 210, 900, 900 }, layer = "red door" }
    stand(world, { 400, 0, 0 }, { layer = "blue" })
    local red, blue = stand(world, nil, { ignores = { "red door", "blue" } }), stand(world, { 0, 300, 0 })
    red:move(1, 0)
    blue:move(1, 0)
    run(world, 2)
    assert.is_true(red.position.x > 1000)
    assert.same({ 0, door }, { red.position.y, blue.wall.collider })
  end)

  it("report whom they hit, and slide round", function()
    local runner, post = stand(world), stand(world, { 300, 20, 0 })
    local hits = listen(world, "hit")
    runner:move(1, 0)
    run(world, 2)
    assert.same({ runner, post }, { hits[1].subject, hits[1].pawn })
    assert.is_true(runner.position.x > 500)
    near_vec({ 300, 20, 0 }, post.position, GAP)
  end)

  it("do not hang on each other's heads", function()
    stand(world)
    local upper = world:spawn { position = { 0, 0, 400 } }
    run(world, 3)
    assert.near(0, upper.position.z, GAP)
  end)

  it("spread out from one spot", function()
    for _ = 1, 30 do world:spawn() end
    run(world, 5)
    for _, pawn in ipairs(world:pawns()) do
      assert.near(0, pawn.position.z, GAP)
      assert.same({}, (world:overlap { position = pawn.position + { 0, 0, 50 }, radius = 33.5, ignore = pawn }))
    end
  end)
end)
