local gait = require "gait"
local stage = require "play.stage"
local await, await_mode, between, box = stage.await, stage.await_mode, stage.between, stage.box
local elapse, listen, near_vec, run, stand = stage.elapse, stage.listen, stage.near_vec, stage.run, stage.stand
local GAP, SPEED, vec = stage.GAP, stage.SPEED, gait.vec

local SLAB = { { -200, -200, -20 }, { 200, 200, 0 } }

local world, crushes
before_each(function()
  world = stage.empty_world()
  crushes = listen(world, "crush")
end)

local function add_floor() return box(world, { -200000, -9000, -100 }, { 200000, 9000, 0 }) end

describe("a platform", function()
  -- Each has its top at the origin.
  for shape, options in pairs {
    box = { min = SLAB[1], max = SLAB[2] },
    sphere = { center = { 0, 0, -300 }, radius = 300 },
    capsule = { from = { -200, 0, -50 }, to = { 200, 0, -50 }, radius = 50 },
    hull = { points = stage.mesh_of { SLAB }.vertices },
    mesh = stage.mesh_of { SLAB },
    heightfield = { origin = { -200, -200, 0 }, spacing = 400, heights = { { 0, 0 }, { 0, 0 } } },
  } do
    for _, velocity in ipairs { vec(300, -100, 200), vec(-60000, 50000, -40000) } do
      it(("that is a %s carries and turns its rider at %s"):format(shape, velocity), function()
        local platform = world["add_" .. shape](world, options)
        local rider = stand(world)
        platform.velocity, platform.spin = velocity, { 0, 0, 45 }
        local seconds = elapse(world, 2)
        near_vec(velocity * seconds, rider.position, GAP)
        near_vec(velocity, rider.velocity, 0.1)
        assert.near(45 * seconds, rider.yaw, 1e-6)
        assert.near(45 * seconds, platform.yaw, 1e-6)
        assert.equal(platform, rider.floor.collider)
      end)
    end
  end
end)

describe("a rider", function()
  local deck, rider, modes
  before_each(function()
    deck = box(world, { -1000, -200, -20 }, { 1000, 200, 0 })
    rider = stand(world, { 100, 0, 0 })
    modes = listen(world, "mode")
  end)

  it("gets to the goal of a move_to on time, and stops there", function()
    deck.velocity = { 50, 0, 0 }
    deck:move_to { position = { 0, 0, 590 }, seconds = 2 }
    near_vec({ 0, 0, 300 * elapse(world, 1) - 10 }, deck.position)
    assert.is_true(deck.moving)
    run(world, 1.5)
    assert.is_false(deck.moving)
    deck:move_to { yaw = 90, seconds = 0.5 }
    run(world, 1)
    assert.equal(vec(0, 0, 590), deck.position)
    near_vec({ 0, 100, 600 }, rider.position, GAP)
    near_vec({ 0, 0, 0 }, rider.velocity)
    assert.equal(0, #modes)
  end)

  it("walks at its own speed over the deck", function()
    deck.velocity = { -2000, 500, 300 }
    rider:move(1, 0)
    run(world, 0.5)
    local x = rider.position.x - deck.position.x
    assert.near(x + SPEED * elapse(world, 0.5), rider.position.x - deck.position.x, 0.01)
    near_vec({ SPEED - 2000, 500, 300 }, rider.velocity, 0.01)
  end)

  it("walks straight over a turning deck", function()
    deck.spin = { 0, 0, 60 }
    rider:move(0.5, 0)
    run(world, 2)
    assert.near(deck.yaw, rider.position:yaw(), 1)
  end)

  for _, speed in ipairs { 600, -600 } do
    it(("jumps as high above a lift at %d cm/s as above the ground"):format(speed), function()
      deck.velocity = { 0, 0, speed }
      run(world, 0.5)
      rider:jump()
      local top = 0
      run(world, 1.5, function() top = math.max(top, rider.position.z - deck.bounds.max.z) end)
      assert.near(stage.APEX, top, 3)
      assert.same({ "falling", "walking" }, stage.pluck(modes, "to"))
    end)
  end

  it("keeps the deck's velocity off its edge", function()
    deck.velocity = { 1000, 0, 0 }
    rider:move(0, 1)
    await(world, 2, function() return rider.position.z < -100 end)
    near_vec({ 1000, SPEED, 0 }, rider.velocity:flat(), 0.1)
  end)

  it("keeps the deck's velocity when the deck is removed", function()
    deck.velocity = { 1000, 0, 0 }
    run(world, 0.5)
    deck:remove()
    run(world, 0.5)
    near_vec({ 1000, 0, 0 }, rider.velocity:flat(), 0.1)
    assert.equal("falling", rider.mode)
  end)

  it("leaves a turning deck on a tangent", function()
    deck.spin = { 0, 0, 90 }
    run(world, 0.5)
    local velocity, yaw = rider.velocity, rider.yaw
    assert.near(50 * math.pi, velocity:length(), 1)
    rider:jump()
    run(world, 0.5)
    near_vec(velocity, rider.velocity:flat(), 1 + 250 * world.dt)
    assert.near(yaw, rider.yaw, 90 * world.dt + 1e-6)
  end)

  it("has the whole velocity of a launch, and no more", function()
    deck.velocity = { 1000, 0, 0 }
    run(world, 0.5)
    rider:launch { 0, 0, 930 }
    local x = rider.position.x
    run(world, 0.5)
    assert.near(x, rider.position.x, 0.01)
  end)

  it("has none of the deck's velocity after a teleport", function()
    deck.velocity = { 1000, 0, 0 }
    run(world, 0.5)
    rider:teleport { 0, 5000, 0 }
    run(world, 0.5)
    near_vec({ 0, 5000, 0 }, rider.position:flat())
  end)

  it("skids to a stop on a deck that it drops onto", function()
    deck.velocity = { 500, 0, 0 }
    rider:teleport { 100, 0, 100 }
    run(world, 1.5)
    near_vec({ 500, 0, 0 }, rider.velocity, 0.01)
  end)

  it("is caught in its fall by a lift that comes up fast", function()
    rider:teleport { 0, 0, 2000 }
    deck.velocity = { 0, 0, 20000 }
    run(world, 0.5)
    assert.near(deck.bounds.max.z, rider.position.z, GAP)
    assert.equal("walking", rider.mode)
  end)

  it("is left on a floor that its lift sinks through, and is picked up again", function()
    box(world, { -500, -500, -110 }, { 500, 500, -100 })
    deck.velocity = { 0, 0, -300 }
    run(world, 1)
    near_vec({ 100, 0, -100 }, rider.position, GAP)
    deck.velocity = { 0, 0, 300 }
    run(world, 1)
    near_vec({ 100, 0, 0 }, rider.position, GAP)
    assert.equal(0, #crushes)
  end)

  it("steps over to a deck that goes the other way", function()
    local other = box(world, { -3000, 200, -20 }, { 3000, 3000, 0 })
    deck.velocity, other.velocity = { 200, 0, 0 }, { -200, 0, 0 }
    rider:move(0, 1)
    run(world, 2)
    near_vec({ -200, SPEED, 0 }, rider.velocity, 0.01)
    assert.same({ other, 0 }, { rider.floor.collider, #modes })
  end)

  it("falls through a deck whose layer it comes to ignore", function()
    deck.velocity = { 0, 0, 100 }
    rider.ignores = { "static" }
    run(world, 1)
    assert.is_true(rider.position.z < -500)
  end)

  it("is crushed against a ceiling, and does not pass it", function()
    world:add_mesh(stage.mesh_of { { { -500, -500, 300 }, { 500, 500, 301 } } })
    deck:move_to { position = { 0, 0, 190 }, seconds = 1 }
    run(world, 1.5, function() between(0, 124.1, rider.position.z) end)
    assert.equal(deck, crushes[1].collider)
  end)

  it("jumps in place on a fast deck with another close behind it", function()
    local behind = stand(world, { 20, 0, 0 })
    deck.velocity = { 3000, 0, 0 }
    run(world, 0.3)
    rider:jump()
    run(world, 1.5)
    near_vec({ 80, 0, 0 }, rider.position - behind.position, GAP)
  end)

  for name, add in pairs {
    wall = function() return box(world, { 200, -200, 0 }, { 220, 200, 900 }) end,
    pawn = function() return stand(world, { 234, 0, 0 }):tune { height = 900 } end,
  } do
    it("keeps the deck's velocity in a jump at a " .. name .. " that rides ahead of it", function()
      local wall = add()
      deck.velocity = { 2000, 0, 0 }
      if wall then wall.velocity = deck.velocity end
      rider:move(1, 0)
      run(world, 0.5)
      rider:jump()
      run(world, 1.2)
      near_vec({ 166, 0, 10 }, rider.position - deck.position, GAP)
    end)
  end

  for _, jumps in ipairs { false, true } do
    it("hits a wall that it is carried against" .. (jumps and " in a jump" or ""), function()
      local wall, hits = box(world, { 200, -300, 5 }, { 220, 300, 900 }), listen(world, "hit")
      deck.velocity = { 1000, 0, 0 }
      if jumps then rider:jump() end
      run(world, 0.5)
      assert.equal(1, #hits)
      assert.equal(wall, hits[1].collider)
    end)
  end

  it("keeps its distance from another at any speed", function()
    local other = stand(world, { 168.5, 0, 0 })
    deck.velocity = { 20000, 0, -3000 }
    local seconds = elapse(world, 1)
    near_vec(vec(100 + 20000 * seconds, 0, -3000 * seconds), rider.position, GAP)
    near_vec({ 68.5, 0, 0 }, other.position - rider.position, 0.01)
  end)

  it("goes the same way after a restore", function()
    deck.spin = { 3, 0, 40 }
    rider:move(0.2, 0)
    run(world, 0.5)
    local snapshot = world:snapshot()
    run(world, 1)
    local hash = world:hash()
    world:restore(snapshot)
    run(world, 1)
    assert.equal(hash, world:hash())
  end)
end)

describe("on a ship of one mesh a pawn", function()
  local ship, sailor
  before_each(function()
    local boxes = stage.stairs(200, 8)
    table.insert(boxes, { { -500, -300, -20 }, { 500, 300, 0 } })
    table.insert(boxes, { { 900, -300, 0 }, { 901, 300, 900 } })
    ship = world:add_mesh(stage.mesh_of(boxes))
    sailor = stand(world)
    ship.velocity, ship.spin = { 3000, -1000, 200 }, { 0, 0, 20 }
  end)

  local function aboard()
    local way, turn = sailor.position - ship.position, math.rad(ship.yaw)
    local cos, sin = math.cos(turn), math.sin(turn)
    return vec(cos * way.x + sin * way.y, cos * way.y - sin * way.x, way.z)
  end

  it("climbs the stairs and comes to rest at a wall", function()
    local modes, hits = listen(world, "mode"), listen(world, "hit")
    sailor:move(1, 0)
    run(world, 3)
    near_vec({ 866, 0, 144 }, aboard(), 5)
    local place = aboard()
    run(world, 1)
    near_vec(place, aboard(), GAP)
    assert.same({ 0, 1, 0 }, { #modes, #hits, #crushes })
  end)

  it("jumps beside a wall and lands where it was", function()
    ship.spin = { 0, 0, 0 }
    sailor:move(1, 0)
    run(world, 3)
    sailor:move(0, 0)
    sailor:jump()
    run(world, 1.5)
    near_vec({ 866, 0, 144 }, aboard(), 2)
  end)
end)

describe("a moving solid", function()
  local pawn
  before_each(function()
    add_floor()
    pawn = stand(world)
  end)

  local wall = { { -101, -300, 1 }, { -100, 300, 400 } }
  for shape, options in pairs {
    box = { min = wall[1], max = wall[2] },
    sphere = { center = { -150, 0, 88 }, radius = 50 },
    capsule = { from = { -101, -300, 88 }, to = { -101, 300, 88 }, radius = 1 },
    hull = { points = stage.mesh_of { wall }.vertices },
    mesh = stage.mesh_of { wall },
  } do
    for _, speed in ipairs { 100, 100000 } do
      it(("that is a %s pushes a pawn at %d cm/s"):format(shape, speed), function()
        world["add_" .. shape](world, options).velocity = { speed, 0, 0 }
        near_vec({ speed * elapse(world, 1) - 66, 0, 0 }, pawn.position, GAP)
        assert.equal(0, #crushes)
      end)
    end
  end

  for _, mode in ipairs { "walking", "flying" } do
    it("pushes a " .. mode .. " pawn that goes against it", function()
      box(world, wall[1], wall[2]).velocity = { 200, 0, 0 }
      pawn.mode = mode
      pawn:move(-1, 0)
      assert.near(200 * elapse(world, 1) - 66, pawn.position.x, GAP)
    end)
  end

  for _, steering in ipairs { "axial", "planar" } do
    it("is followed closely as it retreats, with " .. steering .. " steering", function()
      box(world, wall[1], wall[2]).velocity = { -200, 0, 0 }
      local hits = listen(world, "hit")
      pawn:tune { steering = steering }
      pawn:move(-1, 0)
      assert.near(-200 * elapse(world, 2) - 66, pawn.position.x, GAP)
      near_vec({ -200, 0, 0 }, pawn.velocity, 0.01)
      assert.equal(1, #hits)
    end)
  end

  it("hits a pawn once, and is its wall for as long as it pushes", function()
    local pusher, hits = box(world, wall[1], wall[2]), listen(world, "hit")
    pusher.velocity = { 300, 0, 0 }
    run(world, 1)
    assert.equal(1, #hits)
    assert.equal(pusher, hits[1].collider)
    assert.near(300, hits[1].speed, 0.01)
    near_vec({ 1, 0, 0 }, hits[1].normal)
    assert.equal(pusher, pawn.wall.collider)
    pusher.velocity = { 0, 0, 0 }
    world:step()
    assert.is_nil(pawn.wall)
  end)

  it("pushes a pawn up stairs", function()
    world:add_mesh(stage.mesh_of(stage.stairs(100, 8)))
    box(world, wall[1], wall[2]).velocity = { 300, 0, 0 }
    near_vec({ 300 * elapse(world, 2) - 66, 0, 144 }, pawn.position, GAP)
    assert.equal(0, #crushes)
  end)

  it("squeezes a pawn out along a slanting wall", function()
    world:add_box { center = { 100, 0, 0 }, size = { 2, 3000, 900 }, yaw = -45 }
    box(world, { -101, -900, 1 }, { -100, 900, 400 }).velocity = { 200, 0, 0 }
    run(world, 2, function() stage.is_free(pawn) end)
    assert.is_true(#crushes == 0 and pawn.position.y > 200)
  end)

  it("pushes a row of pawns, and crushes none", function()
    local last = stand(world, { 70, 0, 0 })
    box(world, wall[1], wall[2]).velocity = { 200, 0, 0 }
    run(world, 2, function()
      stage.is_free(pawn)
      stage.is_free(last)
    end)
    assert.equal(0, #crushes)
    between(-200 * world.dt - GAP, 34, stage.clearance(pawn, last))
  end)

  it("leaves a pawn alone that it only brushes", function()
    box(world, { -900, 34.2, 1 }, { -100, 100, 400 }).velocity = { 2000, 0, 0 }
    stage.rests(pawn)
  end)

  it("that is low slides under a pawn or pushes it, without harm", function()
    box(world, { -900, -300, 0 }, { -100, 300, 10 }).velocity = { 200, 0, 0 }
    run(world, 2, function() stage.is_free(pawn) end)
    assert.is_true(#crushes == 0 and pawn.position.x > 100)
  end)

  it("that is low and never a floor pushes a pawn along", function()
    box(world, { -900, -300, 0 }, { -100, 300, 10 }, { can_step_up = false }).velocity = { 200, 0, 0 }
    run(world, 2, function() stage.is_free(pawn) end)
    assert.is_true(pawn.mode == "walking" and pawn.position.x > 300 and pawn.position.z < GAP)
  end)

  it("sweeps a pawn aside as a turning door", function()
    pawn:teleport { 100, 100, 0 }
    world:add_box { center = { 0, 0, 150 }, size = { 600, 4, 298 } }:move_to { yaw = 90, seconds = 0.2 }
    run(world, 0.2)
    assert.is_true(pawn.position.x <= -35.9 and #crushes == 0)
  end)

  it("that is teleported onto a pawn puts it out, and crushes nobody", function()
    box(world, { 900, -100, 0 }, { 1100, 100, 400 }):teleport { position = { 50, 0, 200 } }
    world:step()
    stage.is_free(pawn)
    assert.equal(0, #crushes)
  end)

  for _, speed in ipairs { 300, 30000 } do
    it(("at %d cm/s crushes a pawn against a thin wall, and never through it"):format(speed), function()
      world:add_mesh(stage.mesh_of { { { 100, -900, 0 }, { 101, 900, 900 } } })
      local ram = box(world, { -900, -900, 1 }, { -100, 900, 900 })
      ram:move_to { position = ram.position + { 180, 0, 0 }, seconds = 180 / speed }
      run(world, 1, function() between(0, 66.1, pawn.position.x) end)
      assert.equal(ram, crushes[1].collider)
      ram:move_to { position = ram.position - { 900, 0, 0 }, seconds = 0.3 }
      pawn:move(-1, 0)
      run(world, 0.5)
      local count = #crushes
      run(world, 0.5)
      assert.is_true(pawn.position.x < -200 and #crushes == count)
    end)
  end

  it("crushes a pawn between itself and another", function()
    box(world, { -900, -900, 1 }, { -100, 900, 900 }).velocity = { 100, 0, 0 }
    box(world, { 100, -900, 1 }, { 900, 900, 900 }).velocity = { -100, 0, 0 }
    run(world, 0.6)
    assert.equal(0, #crushes)
    run(world, 0.3)
    assert.is_true(#crushes > 0)
    near_vec({ 0, 0, 0 }, pawn.position, 1 + 100 * world.dt)
  end)

  it("spares a pawn that crouches under it in time", function()
    local press = box(world, { -900, -900, 300 }, { 900, 900, 400 })
    press:move_to { position = { 0, 0, 160 }, seconds = 1 }
    pawn:crouch(true)
    run(world, 0.9)
    pawn:crouch(false)
    run(world, 1)
    assert.same({ true, 0 }, { pawn.crouched, #crushes })
  end)

  it("knocks a jump down from above", function()
    local press = box(world, { -900, -900, 500 }, { 900, 900, 501 })
    press:move_to { position = { 0, 0, 180 }, seconds = 0.4 }
    pawn:jump()
    run(world, 0.4, function() stage.is_free(pawn) end)
    await_mode(pawn, "walking", 0.2)
    assert.equal(0, #crushes)
  end)
end)
