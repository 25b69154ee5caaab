local gait = require "gait"
local stage = require "play.stage"
local await, await_mode, between, box = stage.await, stage.await_mode, stage.between, stage.box
local listen, near_vec, pluck, rests, run = stage.listen, stage.near_vec, stage.pluck, stage.rests, stage.run
local GAP, SPEED = stage.GAP, stage.SPEED

local world, pawn, modes
before_each(function()
  world = stage.flat_world()
  pawn = stage.stand(world)
  modes = listen(world, "mode")
end)

describe("a crouching pawn", function()
  it("is a shorter capsule, with its feet in place", function()
    pawn:crouch(true)
    world:step()
    assert.same({ true, 100 }, { pawn.crouched, pawn.height })
    assert.near(100, world:raycast { from = { 0, 0, 500 }, to = { 0, 0, 0 } }.point.z, GAP)
  end)

  it("gets under a beam that stopped it, and stands up when the beam is gone", function()
    local beam = box(world, { 200, -500, 101 }, { 2000, 500, 400 })
    pawn:move(1, 0)
    run(world, 1)
    assert.near(166, pawn.position.x, GAP)
    pawn:crouch(true)
    run(world, 1)
    pawn:move(0, 0)
    pawn:crouch(false)
    run(world, 1)
    assert.is_true(pawn.crouched and pawn.position.x > 400)
    beam:remove()
    world:step()
    assert.same({ false, 176 }, { pawn.crouched, pawn.height })
  end)

  it("stands up when a roof slides away", function()
    pawn:crouch(true)
    world:step()
    local roof = box(world, { -100, -100, 120 }, { 100, 100, 130 })
    pawn:crouch(false)
    run(world, 1)
    assert.is_true(pawn.crouched)
    roof.velocity = { 200, 0, 0 }
    run(world, 1, function() stage.is_free(pawn) end)
    assert.is_false(pawn.crouched)
  end)

  it("stands up while it presses on a wall", function()
    box(world, { 100, -500, 0 }, { 110, 500, 500 })
    pawn:crouch(true)
    pawn:move(1, 0)
    run(world, 1)
    pawn:crouch(false)
    world:step()
    assert.is_false(pawn.crouched)
  end)

  it("climbs stairs", function()
    world:add_mesh(stage.mesh_of(stage.stairs(100, 10)))
    pawn:crouch(true)
    pawn:move(1, 0)
    run(world, 2)
    assert.near(180, pawn.position.z, GAP)
    assert.equal(0, #modes)
  end)
end)

describe("a flying pawn", function()
  before_each(function()
    pawn:teleport { 0, 0, 200 }
    pawn.mode = "flying"
  end)

  it("hovers, also after a jump or a teleport", function()
    pawn:jump()
    rests(pawn)
    pawn:teleport { 0, 0, 500 }
    rests(pawn)
    assert.same({ { "flying" }, 500 }, { pluck(modes, "to"), pawn.position.z })
  end)

  it("goes at fly_speed along each axis, and stops", function()
    pawn:tune { fly_speed = 1000 }
    for _, way in ipairs { { 1, 0, 0 }, { 0, 0, 1 }, { 0, -0.5, 0 }, { 0, 0, -0.25 }, { 0, 0, 0 } } do
      pawn:move(table.unpack(way))
      run(world, 1)
      near_vec(way, pawn.velocity / 1000, 1e-6)
    end
    rests(pawn)
  end)

  it("slides along a ceiling and a floor, and keeps flying", function()
    box(world, { -9000, -900, 500 }, { 9000, 900, 510 })
    for up, z in pairs { [1] = 500 - 176, [-1] = 0 } do
      pawn:move(1, 0, up)
      run(world, 2)
      assert.near(z, pawn.position.z, GAP)
      near_vec({ SPEED / math.sqrt(2), 0, 0 }, pawn.velocity, 0.01)
    end
    assert.equal("flying", pawn.mode)
  end)

  it("flies through water and past ladders", function()
    box(world, { 100, -500, 0 }, { 500, 500, 900 }, { volume = "water" })
    box(world, { 700, -500, 0 }, { 720, 500, 900 }, { volume = "ladder" })
    pawn:move(1, 0)
    run(world, 2)
    assert.same({ { "flying" }, 200 }, { pluck(modes, "to"), pawn.position.z })
  end)

  for _, mode in ipairs { "falling", "walking", "swimming", "climbing" } do
    it("falls to the floor when it is set to " .. mode .. " in the air", function()
      world:step()
      pawn.mode = mode
      run(world, 1)
      assert.equal("walking", pawn.mode)
      near_vec({ 0, 0, 0 }, pawn.position, GAP)
    end)
  end

  it("is woken from a long hover by a wall, a trigger and another pawn", function()
    local enters = listen(world, "enter")
    run(world, 1)
    box(world, { -200, -99, 100 }, { -134, 99, 500 }):move_to { position = { 33, 0, 300 }, seconds = 0.5 }
    box(world, { -9, -9, 900 }, { 99, 9, 910 }, { trigger = true }).velocity = { 0, 0, -500 }
    run(world, 3)
    near_vec({ 100, 0, 200 }, pawn.position, GAP)
    local other = world:spawn { position = pawn.position + { 0, 10, 0 } }
    other.mode = "flying"
    run(world, 1)
    assert.is_true(#enters == 1 and pawn.position.y < -10)
  end)

  it("falls after a launch", function()
    pawn:launch { 0, 0, 100 }
    await_mode(pawn, "walking", 2)
  end)
end)

describe("in water a pawn", function()
  local water
  local function pool(depth)
    water = box(world, { -900, -900, 0 }, { 900, 900, depth }, { volume = "water" })
    run(world, 8)
  end

  it("wades while it is shallow", function()
    pool(60)
    pawn:move(1, 0)
    run(world, 1)
    assert.equal(0, #modes)
  end)

  it("comes to rest with its head out, and swims at swim_speed", function()
    pool(480)
    rests(pawn)
    between(480 - 170, 480 - 88, pawn.position.z)
    pawn:move(1, 0)
    run(world, 1)
    near_vec({ 300, 0, 0 }, pawn.velocity, 0.01)
    assert.same({ "swimming" }, pluck(modes, "to"))
  end)

  it("dives to the bottom, swims along it, and floats up again", function()
    pool(480)
    local afloat = pawn.position.z
    pawn:move(0.5, 0, -1)
    run(world, 3)
    assert.near(0, pawn.position.z, GAP)
    assert.near(150 / math.sqrt(0.5 ^ 2 + 1), pawn.velocity.x, 0.01)
    pawn:move(0, 0, 0)
    run(world, 6)
    assert.near(afloat, pawn.position.z, 1)
    assert.same({ "swimming" }, pluck(modes, "to"))
  end)

  it("does not bob out of it by swimming upward", function()
    pool(480)
    pawn:move(0, 0, 1)
    run(world, 3)
    rests(pawn)
    assert.same({ "swimming" }, pluck(modes, "to"))
  end)

  it("is braked after a high dive", function()
    pool(3000)
    pawn:teleport { 0, 0, 6000 }
    local deepest = math.huge
    run(world, 12, function() deepest = math.min(deepest, pawn.position.z) end)
    between(1500, 2700, deepest)
    between(3000 - 170, 3000 - 88, pawn.position.z)
  end)

  it("jumps from the surface, but not from below it", function()
    pool(900)
    local jumps = listen(world, "jump")
    pawn:jump()
    assert.is_true(stage.top_of_flight(pawn) > 900)
    pawn:teleport { 0, 0, 100 }
    world:step(2)
    pawn:jump()
    world:step(2)
    assert.same({ 1, "swimming" }, { #jumps, pawn.mode })
  end)

  for _, bank in ipairs { 480, 500, 540 } do
    it(("climbs out at a bank %d cm above it"):format(bank - 480), function()
      box(world, { 900, -900, 0 }, { 9000, 900, bank })
      pool(480)
      pawn:move(1, 0.2)
      await(world, 6, function() return pawn.mode == "walking" and pawn.position.x > 1000 end)
      assert.near(bank, pawn.position.z, GAP)
    end)
  end

  it("climbs out on gentle input", function()
    box(world, { 200, -900, 0 }, { 9000, 900, 500 })
    pool(480)
    pawn:move(0.25, 0)
    await(world, 8, function() return pawn.mode == "walking" and pawn.position.x > 250 end)
  end)

  it("rests against a cliff", function()
    box(world, { 900, -900, 0 }, { 9000, 900, 900 })
    pool(480)
    pawn:move(1, 0)
    run(world, 4)
    rests(pawn)
    assert.same({ "swimming" }, pluck(modes, "to"))
  end)

  it("swims up to a beach, walks out, and walks back in", function()
    local ramp = { { 0, -900, 0 }, { 0, 900, 0 }, { 3000, 900, 900 }, { 3000, -900, 900 } }
    world:add_mesh { vertices = ramp, triangles = { { 1, 2, 3 }, { 1, 3, 4 } } }
    box(world, { 0, -900, 0 }, { 3000, 900, 480 }, { volume = "water" })
    pool(480)
    pawn:move(1, 0)
    await(world, 10, function() return pawn.position.x > 2000 end)
    assert.equal("walking", pawn.mode)
    pawn:move(-1, 0)
    await(world, 10, function() return pawn.position.x < 500 end)
    assert.equal("swimming", pawn.mode)
    between(3, 4, #modes)
  end)

  it("feels no seam between volumes beside or above each other", function()
    box(world, { -900, -900, 480 }, { 300, 900, 900 }, { volume = "water" })
    box(world, { 300, -900, 480 }, { 900, 900, 900 }, { volume = "water" })
    pool(480)
    local z = pawn.position.z
    between(900 - 170, 900 - 88, z)
    pawn:move(1, 0)
    run(world, 2, function() assert.near(z, pawn.position.z, GAP) end)
    assert.same({ "swimming" }, pluck(modes, "to"))
  end)

  it("rises with a flood, and stands again after the ebb", function()
    water = box(world, { -900, -900, -1000 }, { 900, 900, -10 }, { volume = "water" })
    water:move_to { position = { 0, 0, 5 }, seconds = 5 }
    run(world, 8)
    between(500 - 170, 500 - 88, pawn.position.z)
    water:move_to { position = { 0, 0, -505 }, seconds = 5 }
    run(world, 6)
    assert.same({ "walking" }, { pawn.mode })
    between(2, 3, #modes)
  end)

  it("falls when the water is removed", function()
    pool(480)
    water:remove()
    await_mode(pawn, "walking", 1)
  end)

  it("floats in a ball of it", function()
    world:add_sphere { center = { 0, 0, 1000 }, radius = 500, volume = "water" }
    pawn:teleport { 0, 0, 1000 }
    run(world, 8)
    between(1500 - 170, 1500 - 88, pawn.position.z)
  end)
end)

describe("at a ladder a pawn", function()
  local ladder, tower
  before_each(function()
    tower = box(world, { 200, -900, 0 }, { 900, 900, 1000 })
    ladder = box(world, { 180, -50, 0 }, { 200, 50, 1000 }, { volume = "ladder" })
  end)

  local function climb_halfway()
    pawn:move(1, 0)
    await(world, 4, function() return pawn.position.z > 500 end)
    pawn:move(0, 0)
    run(world, 0.3)
  end

  it("climbs at climb_speed, and steps off at the top", function()
    pawn:move(1, 0)
    run(world, 2)
    near_vec({ 0, 0, 250 }, pawn.velocity, 0.01)
    await(world, 4, function() return pawn.mode == "walking" and pawn.position.x > 250 end)
    assert.near(1000, pawn.position.z, GAP)
    between(2, 3, #modes)
  end)

  it("climbs by input toward it, whichever way it faces", function()
    for yaw, input in pairs { [90] = { 0, -1 }, [180] = { -1, 0 } } do
      pawn:teleport { 0, 0, 0 }
      pawn.yaw = yaw
      pawn:move(table.unpack(input))
      await(world, 6, function() return pawn.mode == "walking" and pawn.position.x > 250 end)
    end
  end)

  it("hangs with no input", function()
    climb_halfway()
    rests(pawn)
    assert.same({ "climbing" }, pluck(modes, "to"))
  end)

  for name, input in pairs { ["away from it"] = { -1, 0, 0 }, ["downward"] = { 0, 0, -1 } } do
    it("climbs down to the floor by input " .. name, function()
      climb_halfway()
      pawn:move(table.unpack(input))
      run(world, 0.5)
      assert.same({ "climbing", -250 }, { pawn.mode, pawn.velocity.z })
      await_mode(pawn, "walking", 3)
      run(world, 1)
      assert.equal("walking", pawn.mode)
      between(2, 3, #modes)
    end)
  end

  it("jumps off", function()
    climb_halfway()
    pawn:move(-1, 0)
    pawn:jump()
    await_mode(pawn, "walking", 2)
    assert.is_true(pawn.position.x < 0)
  end)

  it("is knocked off by a launch", function()
    climb_halfway()
    pawn:launch { -300, 0, 0 }
    await_mode(pawn, "walking", 2)
    assert.is_true(pawn.position.x < 0)
  end)

  it("falls off its side", function()
    climb_halfway()
    pawn:move(0, 1)
    await_mode(pawn, "falling", 1)
    assert.is_true(pawn.position.z > 480)
  end)

  it("falls when it is removed", function()
    climb_halfway()
    ladder:remove()
    await_mode(pawn, "walking", 2)
  end)

  it("catches it in a fall", function()
    pawn:teleport { 0, 0, 800 }
    pawn:move(1, 0)
    await_mode(pawn, "climbing", 1)
    assert.is_true(pawn.position.z > 400)
  end)

  it("walks past its foot", function()
    pawn:teleport { 160, -400, 0 }
    pawn:move(0, 1)
    run(world, 2)
    assert.near(SPEED, pawn.velocity.y, 0.01)
    assert.is_true(pawn.position.y > 600 and pawn.position.z < GAP)
  end)

  it("is stopped by a hatch", function()
    box(world, { 0, -200, 600 }, { 200, 200, 602 })
    pawn:move(1, 0)
    run(world, 4)
    rests(pawn)
    assert.near(600 - 176, pawn.position.z, GAP)
  end)

  it("takes hold of it from the top, by backing over the edge", function()
    pawn:teleport { 300, 0, 1000 }
    run(world, 0.3)
    pawn:move(-0.3, 0)
    await_mode(pawn, "climbing", 3)
    pawn:move(-1, 0)
    run(world, 5, function() between(-250, 0, pawn.velocity.z) end)
    assert.near(0, pawn.position.z, GAP)
  end)

  it("climbs a thin one and a thick one on gentle input, and lets go only once", function()
    for y, thickness in pairs { [300] = 1, [600] = 120 } do
      box(world, { 200 - thickness, y - 50, 0 }, { 200, y + 50, 1000 }, { volume = "ladder" })
      pawn:teleport { 0, y, 0 }
      run(world, 0.3)
      local changes = listen(world, "mode")
      pawn:move(0.25, 0)
      await(world, 25, function() return pawn.mode == "walking" and pawn.position.x > 250 end)
      between(2, 3, #changes)
    end
  end)

  it("stays on it though it looks askew", function()
    pawn:teleport { 100, 0, 0 }
    pawn.yaw = 25
    pawn:move(1, 0)
    await(world, 7, function() return pawn.mode == "walking" and pawn.position.z > 999 end)
  end)

  it("gets onto a ledge that is a step above its top", function()
    tower:teleport { position = tower.position + { 0, 0, 40 } }
    pawn:move(1, 0)
    await(world, 6, function() return pawn.mode == "walking" and pawn.position.x > 250 end)
    assert.same({ "climbing", "falling", "walking" }, pluck(modes, "to"))
  end)

  for name, input in pairs { ["toward it"] = { 1, 0, 0 }, upward = { 0, 0, 1 } } do
    it("rests at a top that leads nowhere, with input " .. name, function()
      box(world, { 200, -900, 1000 }, { 900, 900, 2000 })
      climb_halfway()
      pawn:move(table.unpack(input))
      run(world, 3)
      rests(pawn)
      assert.same({ "climbing" }, pluck(modes, "to"))
    end)
  end

  it("climbs a rope", function()
    world:add_capsule { from = { -200, 5, 0 }, to = { -200, 5, 900 }, radius = 3, volume = "ladder" }
    pawn:move(-1, 0)
    await(world, 4, function() return pawn.position.z > 600 end)
  end)

  it("catches a rope at a sprint, and is not slowed by one that it passes", function()
    for y, mode in pairs { [300] = "climbing", [325] = "walking" } do
      local rope = world:add_capsule { from = { -900, y, 0 }, to = { -900, y, 900 }, radius = 2, volume = "ladder" }
      pawn:tune { max_speed = 6000, acceleration = 1e9, integration = "euler" }
      pawn:teleport { 0, 300, 0 }
      pawn:move(-1, 0)
      local way = 6000 * stage.elapse(world, 0.5)
      assert.equal(mode, pawn.mode)
      if mode == "walking" then assert.near(-way, pawn.position.x, 0.01) end
      rope:remove()
    end
  end)

  it("climbs one that stands free", function()
    tower:remove()
    climb_halfway()
    rests(pawn)
  end)

  it("climbs out of water", function()
    box(world, { -900, -900, 0 }, { 200, 900, 400 }, { volume = "water" })
    run(world, 4)
    pawn:move(1, 0)
    await(world, 6, function() return pawn.mode == "walking" and pawn.position.x > 250 end)
  end)

  for _, velocity in ipairs { gait.vec(200, 300, 0), gait.vec(-3000, 1000, 100) } do
    it("is carried by one that moves at " .. velocity .. ", catches it again, and steps off", function()
      climb_halfway()
      local start = pawn.position
      ladder.velocity, tower.velocity = velocity, velocity
      near_vec(velocity * stage.elapse(world, 2) + start, pawn.position, 1)
      near_vec(velocity, pawn.velocity, 0.01)
      pawn:jump()
      run(world, 1)
      assert.same({ "climbing", "falling", "climbing" }, pluck(modes, "to"))
      assert.near(0, pawn.position.y - ladder.position.y, GAP)
      pawn:move(1, 0)
      await_mode(pawn, "walking", 4)
      assert.equal(tower, pawn.floor.collider)
    end)
  end

  it("takes hold of it from the side or at a slant", function()
    for _, start in ipairs { { { 0, 60, 0 }, 0 }, { { 0, -200, 0 }, 45 } } do
      pawn:teleport(start[1])
      pawn.yaw = start[2]
      pawn:move(1, 0)
      await_mode(pawn, "climbing", 1)
    end
  end)
end)

describe("in the mode 'custom' a pawn", function()
  local wall
  before_each(function()
    wall = box(world, { 134, -900, 0 }, { 200, 900, 900 })
    pawn.mode = "custom"
  end)

  it("is left to move_by", function()
    assert.is_nil(pawn:move_by { 0, 0, 100 })
    pawn:move(1, 0)
    pawn:jump()
    rests(pawn)
    near_vec({ 0, 0, 100 }, pawn.position, GAP)
    assert.equal(wall, pawn:move_by({ 200, 200, 0 }, { slide = false }).collider)
    near_vec({ 100, 100, 100 }, pawn.position, GAP)
    assert.equal(wall, pawn:move_by { 200, 200, 0 }.collider)
    near_vec({ 100, 300, 100 }, pawn.position, GAP)
    assert.is_nil(pawn:move_by({ 200, 0, 0 }, { sweep = false }))
    near_vec({ 300, 300, 100 }, pawn.position, GAP)
  end)

  it("is blocked by other pawns", function()
    local other = world:spawn { position = { -300, 0, 0 } }
    assert.equal(other, pawn:move_by({ -1000, 0, 0 }, { slide = false }).pawn)
    assert.near(-232, pawn.position.x, GAP)
  end)

  it("is pushed by a moving wall", function()
    wall.velocity = { -400, 0, 0 }
    assert.near(100 - 400 * stage.elapse(world, 1), pawn.position.x, GAP)
  end)

  it("falls from where it was left", function()
    pawn:move_by { 0, 0, 300 }
    run(world, 0.3)
    pawn.mode = "falling"
    await_mode(pawn, "walking", 1)
    near_vec({ 0, 0, 0 }, pawn.position, GAP)
  end)
end)

describe("move_by on a walker", function()
  it("is a blink, after which it walks on or falls", function()
    pawn:move(1, 0)
    run(world, 1)
    assert.is_nil(pawn:move_by { 500, 0, 0 })
    world:step()
    assert.same({ 0, SPEED }, { #modes, pawn.velocity.x })
    pawn:move_by { 0, 0, 200 }
    run(world, 1)
    assert.same({ "falling", "walking" }, pluck(modes, "to"))
  end)
end)
