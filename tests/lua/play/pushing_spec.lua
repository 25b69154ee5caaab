local stage = require "play.stage"
local between, box, clearance, listen = stage.between, stage.box, stage.clearance, stage.listen
local near_vec, run, stand, GAP, SPEED = stage.near_vec, stage.run, stage.stand, stage.GAP, stage.SPEED

local world
before_each(function() world = stage.flat_world() end)

local function deepest_overlap()
  local pawns, deepest = world:pawns(), 0
  for i, pawn in ipairs(pawns) do
    for j = 1, i - 1 do deepest = math.max(deepest, -clearance(pawn, pawns[j])) end
  end
  return deepest
end

local function corridor(half)
  box(world, { -2000, half, 0 }, { 2000, half + 50, 900 })
  box(world, { -2000, -half - 50, 0 }, { 2000, -half, 900 })
end

describe("a moving wall", function()
  local function row(count)
    local pawns = {}
    for i = count, 1, -1 do pawns[i] = world:spawn { position = { 80 * (i - 1), 0, 0 } } end
    run(world, 0.5)
    return pawns
  end

  local function wall_at(speed)
    local wall = box(world, { -140, -900, 0 }, { -40, 900, 300 })
    wall.velocity = { speed, 0, 0 }
    return wall
  end

  for _, speed in ipairs { 20, 200, 3000 } do
    it(("at %d cm/s shoves a row of twelve, in their order and apart"):format(speed), function()
      local pawns, crushes = row(12), listen(world, "crush")
      local wall = wall_at(speed)
      run(world, 400 / speed, function() between(0, 0.2, deepest_overlap()) end)
      for i, pawn in ipairs(pawns) do
        near_vec({ wall.position.x + 50 + 34 + 68 * (i - 1), 0, 0 }, pawn.position, 1)
      end
      assert.same({}, crushes)
    end)
  end

  it("shoves a ragged crowd, and crushes none", function()
    for i = 0, 35 do world:spawn { position = { i // 6 * 85 + i * 7 % 11, i % 6 * 85 + i * 5 % 13 - 250, 0 } } end
    run(world, 0.5)
    local crushes = listen(world, "crush")
    wall_at(300)
    run(world, 3, function() between(0, 10, deepest_overlap()) end)
    assert.same({}, crushes)
    for _, pawn in ipairs(world:pawns()) do stage.is_free(pawn) end
  end)

  it("crushes the pawn that it meets when the row behind has no way out, until there is room", function()
    corridor(35)
    local dead_end = box(world, { 300, -35, 0 }, { 400, 35, 900 })
    local pawns, crushes = row(3), listen(world, "crush")
    local wall = wall_at(100)
    stage.await(world, 3, function()
      between(0, 4.3, deepest_overlap())
      return crushes[1]
    end)
    assert.same({ pawns[1], wall }, { crushes[1].subject, crushes[1].collider })
    between(300 - 3 * 68 - 0.5, 300 - 3 * 68 + 4.3 + 100 * world.dt, wall.position.x + 50)

    wall.velocity = { 0, 0, 0 }
    local count = #crushes
    world:step(5)
    assert.equal(count + 5, #crushes)
    dead_end:remove()
    world:step(5)
    assert.equal(count + 5, #crushes)
    for _, pawn in ipairs(pawns) do stage.is_free(pawn) end
  end)

  it("never squeezes a pawn between two others through a thin wall", function()
    for offset = 4, 16 do
      world = stage.flat_world()
      world:add_mesh { vertices = { { 40, -900, -9 }, { 40, 900, -9 }, { 40, 0, 2000 } }, triangles = { { 1, 2, 3 } } }
      local middle = stand(world, { 5, 0, 0 })
      for _, side in ipairs { -1, 1 } do
        stand(world, { 5 - offset, 69 * side, 0 })
        local jaw = world:add_box { center = { -100, 154 * side, 150 }, size = { 260, 100, 300 } }
        jaw.velocity = { 0, -9 * side / world.dt, 0 }
      end
      for _ = 1, 4 do
        world:step()
        between(-100, 6, middle.position.x)
      end
    end
  end)

  it("takes the pawns that it shoves through triggers and over an edge", function()
    local ledge = box(world, { -500, -500, 0 }, { 300, 500, 500 })
    local line = box(world, { 250, -500, 500 }, { 251, 500, 900 }, { trigger = true })
    stand(world, { 0, 0, 500 })
    local far = stand(world, { 80, 0, 500 })
    assert.equal(ledge, far.floor.collider)
    local entries = listen(world, "enter")
    box(world, { -140, -500, 500 }, { -40, 500, 800 }):move_to { position = { 180, 0, 650 }, seconds = 1 }
    run(world, 3)
    assert.same({ far, line }, { entries[1].subject, entries[1].collider })
    assert.near(0, far.position.z, GAP)
  end)

  it("gives the same bits on any number of threads, and after a restore", function()
    local hashes = {}
    for i, threads in ipairs { 1, 4 } do
      world = stage.flat_world(threads)
      for n = 0, 599 do world:spawn { position = { n // 24 * 70, n % 24 * 70 - 850 + n % 7 * 0.2, 0 } } end
      wall_at(200)
      run(world, 0.5)
      if i == 2 then world:restore(world:snapshot()) end
      run(world, 0.5)
      hashes[i] = world:hash()
    end
    assert.equal(hashes[1], hashes[2])
  end)
end)

describe("two pawns that walk straight at each other", function()
  local function meet(steer, seconds)
    local a, b = stand(world, { -300, 0, 0 }), stand(world, { 300, 0, 0 }, { yaw = 180 })
    steer(a, 1)
    steer(b, -1)
    run(world, seconds or 2.5, function() between(0, 0.2, deepest_overlap()) end)
    return a, b
  end

  local function by_input(pawn) pawn:move(1, 0) end

  for _, steering in ipairs { "axial", "planar" } do
    for _, half in ipairs { 70, 900 } do
      it(("pass with %s steering in a corridor of %d cm"):format(steering, 2 * half), function()
        world:tune("default", { steering = steering })
        corridor(half)
        local a, b = meet(by_input)
        assert.is_true(a.position.x > 300 and b.position.x < -300)
        assert.is_true(a.position.y > 0 and b.position.y < 0)
      end)
    end
  end

  it("pass on their way to a goal", function()
    local arrivals = listen(world, "arrive")
    meet(function(pawn, sign) pawn:walk_to { 300 * sign, 0, 0 } end, 3)
    assert.same({ true, true }, stage.pluck(arrivals, "reached"))
  end)

  it("pass beside a wall", function()
    box(world, { -2000, 34.1, 0 }, { 2000, 100, 900 })
    local a, b = meet(by_input)
    assert.is_true(a.position.x > 300 and b.position.x < -300)
  end)

  it("come to rest where there is no room", function()
    corridor(45)
    local a, b = meet(by_input)
    stage.rests(a)
    stage.rests(b)
  end)

  it("but one that stands still blocks, and is not moved", function()
    local a, b = meet(function(pawn, sign) pawn:move(math.max(sign, 0), 0) end)
    near_vec({ 300 - 68, 0, 0 }, a.position, GAP)
    near_vec({ 300, 0, 0 }, b.position, GAP)
  end)
end)

describe("a pawn on another's head", function()
  for _, offset in ipairs { { 0, 0 }, { 0.5, 0.5 }, { 0.9, -10 } } do
    it(("in a corner, from %g %g, slides off and never jumps from there"):format(offset[1], offset[2]), function()
      box(world, { 35, -900, 0 }, { 100, 900, 2000 })
      box(world, { -900, 35, 0 }, { 100, 100, 2000 })
      local stool = stand(world)
      local top, jumps = world:spawn { position = { offset[1], offset[2], 200 }, yaw = 45 }, listen(world, "jump")
      top:move(1, 0)
      stage.await(world, 3, function()
        top:jump()
        return top.mode == "walking"
      end)
      assert.same({}, jumps)
      near_vec({ 0, 0, 0 }, stool.position, GAP)
    end)
  end

  it("in a shaft jumps once each time that it is held fast", function()
    world:add_mesh(stage.mesh_of { { { -36, -36, -1 }, { 36, 36, 2000 } } })
    stand(world)
    local top, jumps = world:spawn { position = { 0, 0, 200 } }, listen(world, "jump")
    run(world, 5, function() top:jump() end)
    between(2, 3, #jumps)
    assert.is_true((jumps[2].tick - jumps[1].tick) * world.dt > 1.5)
  end)
end)

describe("a standable pawn", function()
  it("lifts a tower of riders as it stands up from a crouch", function()
    world:tune("default", { standable = true })
    local carrier = world:spawn()
    carrier:crouch(true)
    world:step()
    local riders = { world:spawn { position = { 15, 0, 105 } }, world:spawn { position = { 15, 0, 290 } } }
    stage.elapse(world, 1)
    local before = { riders[1].position, riders[2].position }
    carrier:crouch(false)
    world:step()
    for i, rider in ipairs(riders) do
      stage.near_vec(before[i] + { 0, 0, 176 - 100 }, rider.position, 0.01)
      assert.equal("walking", rider.mode)
    end
    stage.rests(riders[1])
  end)
end)

describe("300 pawns on one spot that ignore each other", function()
  local function ghosts(layer)
    local all = {}
    for i = 1, 300 do all[i] = world:spawn { layer = layer, ignores = { layer } } end
    return all
  end

  it("walk off together", function()
    local all = ghosts "pawn"
    for _, ghost in ipairs(all) do ghost:move(1, 0) end
    run(world, 1)
    for _, ghost in ipairs(all) do assert.near(SPEED - SPEED ^ 2 / 4720, ghost.position.x, 3) end
  end)

  it("let a pawn that they ignore pass through", function()
    ghosts "pawn"
    local passer = stand(world, { -300, 0, 0 })
    passer:move(1, 0)
    run(world, 1.5)
    assert.near(1.5 * SPEED - SPEED ^ 2 / 4720 - 300, passer.position.x, 3)
  end)

  it("block another like one pawn, and let it go again", function()
    ghosts "ghost"
    local passer = stand(world, { -300, 0, 0 })
    passer:move(1, 0)
    run(world, 1.5)
    near_vec({ -68, 0, 0 }, passer.position, GAP)
    near_vec({ 0, 0, 0 }, passer.velocity)
    passer:move(-1, 0)
    run(world, 1)
    assert.is_true(passer.position.x < -500)
  end)
end)
