local gait = require "gait"
local stage = require "play.stage"
local between, box, clearance, listen = stage.between, stage.box, stage.clearance, stage.listen
local near_vec, run, stand, GAP, SPEED = stage.near_vec, stage.run, stage.stand, stage.GAP, stage.SPEED

local world
before_each(function() world = stage.flat_world() end)

local function expect_apart()
  local pawns = world:pawns()
  for i, pawn in ipairs(pawns) do
    stage.is_free(pawn)
    for j = 1, i - 1 do
      local gap = clearance(pawn, pawns[j])
      if gap < -0.2 then error(("%s is %.2f cm inside %s at tick %d"):format(pawn, -gap, pawns[j], world.tick), 2) end
    end
  end
end

local function add_pit(half)
  world:add_mesh(stage.mesh_of { { { -half, -half, -1 }, { half, half, 2000 } } })
end

describe("a pawn", function()
  it("reports whom it hits, and slides round", function()
    local runner, post = stand(world), stand(world, { 300, 20, 0 })
    local hits = listen(world, "hit")
    runner:move(1, 0)
    run(world, 2, expect_apart)
    assert.same({ 1, runner, post }, { #hits, hits[1].subject, hits[1].pawn })
    assert.is_true(runner.position.x > 500)
    near_vec({ 300, 20, 0 }, post.position, GAP)
  end)

  it("rests against one that it pushes into a wall, who can still leave", function()
    box(world, { 334.2, -900, 0 }, { 335, 900, 900 })
    local bully, victim = stand(world), stand(world, { 300, 0, 0 })
    bully:move(1, 0)
    run(world, 1)
    stage.rests(bully)
    assert.equal(victim, bully.wall.pawn)
    near_vec({ 0, 0, 0 }, bully.velocity, 0.01)
    near_vec({ 300, 0, 0 }, victim.position, GAP)
    victim:move(0, 1)
    run(world, 1, expect_apart)
    assert.is_true(victim.position.y > 400)
  end)

  it("walks on when the one in its way is removed", function()
    local runner, post = stand(world), stand(world, { 100, 0, 0 })
    runner:move(1, 0)
    run(world, 1)
    post:remove()
    run(world, 1)
    assert.is_true(runner.position.x > 500)
  end)

  it("keeps its pace in a close file", function()
    for n = 1, 6 do stand(world, { 70 * n, 0, 0 }) end
    for _, pawn in ipairs(world:pawns()) do pawn:move(1, 0) end
    run(world, 2, expect_apart)
    for _, pawn in ipairs(world:pawns()) do assert.near(SPEED, pawn.velocity.x, 0.01) end
  end)

  for _, steering in ipairs { "axial", "planar" } do
    it("follows a slower one smoothly with " .. steering .. " steering, and stops with it", function()
      world:tune("default", { steering = steering })
      local behind, ahead = stand(world), stand(world, { 100, 0, 0 })
      local hits = listen(world, "hit")
      behind:move(1, 0)
      ahead:move(0.5, 0)
      run(world, 1)
      local x = behind.position.x
      run(world, 1, function()
        assert.near(SPEED / 2, (behind.position.x - x) / world.dt, 5)
        assert.near(SPEED / 2, behind.velocity.x, 0.01)
        x = behind.position.x
        between(-0.2, 1 + SPEED / 2 * world.dt, clearance(behind, ahead))
      end)
      assert.near(SPEED / 2, ahead.velocity.x, 0.01)
      assert.equal(1, #hits)
      ahead:move(0, 0)
      run(world, 0.5)
      assert.equal(0, behind.velocity.x)
    end)
  end

  it("slides off a giant without moving it", function()
    local giant = stand(world)
    giant:tune { radius = 300, height = 700 }
    stage.await_mode(world:spawn { position = { 0, 0, 900 } }, "walking", 5)
    assert.equal(0, math.abs(giant.position.x) + math.abs(giant.position.y))
  end)

  it("does not pass through one that crosses its way at speed", function()
    local a, b = stand(world, { -1000, 0, 0 }), stand(world, { 0, -1000, 0 }, { yaw = 90 })
    local hits = listen(world, "hit")
    for _, pawn in ipairs { a, b } do
      pawn:tune { max_speed = 7000, acceleration = 1e9 }
      pawn:move(1, 0)
    end
    run(world, 0.5, function()
      expect_apart()
      assert.is_true(a.position.x < b.position.x or a.position.y > b.position.y)
    end)
    assert.is_true(#hits >= 2)
  end)

  it("is blocked by a giant and by a dwarf, and climbs neither", function()
    world:tune("giant", { radius = 300, height = 900 })
    world:tune("dwarf", { radius = 10, height = 30 })
    for y, profile in pairs { [0] = "giant", [2000] = "dwarf" } do
      stand(world, { 600, y, 0 }, { profile = profile })
      local runner = stand(world, { 0, y, 0 })
      runner:move(1, 0)
      run(world, 2, expect_apart)
      assert.is_true(runner.position.x < 600 and runner.position.z < GAP)
    end
  end)

  it("jumps over one that crouches, and walks under one on a bridge", function()
    stand(world, { 600, 0, 0 }):crouch(true)
    box(world, { 1000, -99, 180 }, { 1200, 99, 181 })
    stand(world, { 1100, 0, 181 })
    local runner, hits = stand(world), listen(world, "hit")
    runner:move(1, 0)
    stage.await(world, 1, function() return runner.position.x > 280 end)
    runner:jump()
    run(world, 3)
    assert.same({ 0, true }, { #hits, runner.position.x > 1500 })
  end)

  for _, offset in ipairs { 0, 0.001, 20 } do
    it(("does not hang on another's head, %g cm off its middle"):format(offset), function()
      local lower = stand(world)
      local upper = world:spawn { position = { offset, 0, 400 } }
      run(world, 2.5, expect_apart)
      assert.near(0, upper.position.z, GAP)
      near_vec({ 0, 0, 0 }, lower.position, GAP)
      between(60, 400, upper.position:length())
    end)
  end

  it("that drops on a packed crowd is let through, and hits it once", function()
    for n = 0, 24 do world:spawn { position = { (n % 5 - 2) * 68.2, (n // 5 - 2) * 68.2, 0 } } end
    local upper, hits = world:spawn { position = { 20, 10, 400 } }, 0
    world:on("hit", function(pawn) hits = hits + (pawn == upper and 1 or 0) end)
    stage.await_mode(upper, "walking", 5)
    between(1, 5, hits)
  end)

  it("that drops on another in a narrow pit is not stuck there", function()
    add_pit(40)
    local lower = stand(world)
    local upper = world:spawn { position = { 0, 0, 400 } }
    run(world, 3, expect_apart)
    stage.rests(upper)
    upper:jump()
    assert.is_true(stage.top_of_flight(upper) > 350)
    lower:remove()
    run(world, 1)
    assert.near(0, upper.position.z, GAP)
  end)

  it("that lies on others who have no room to give leaves them in peace", function()
    add_pit(72)
    for n = 0, 3 do world:spawn { position = { (n % 2 - 0.5) * 70, (n // 2 - 0.5) * 70, 0 } } end
    local upper = world:spawn { position = { 3, 5, 400 } }
    run(world, 8, expect_apart)
    assert.equal("falling", upper.mode)
    for _, pawn in ipairs(world:pawns()) do stage.rests(pawn) end
  end)

  it("does not stand up into one above it", function()
    local lower = stand(world)
    lower:crouch(true)
    world:spawn { position = { 0, 0, 110 } }.mode = "flying"
    world:step()
    lower:crouch(false)
    run(world, 2)
    expect_apart()
  end)

  it("passes through the doors and pawns of the layers that it ignores", function()
    local door = box(world, { 200, -900, 0 }, { 210, 900, 900 }, { layer = "red door" })
    local guard = stand(world, { 400, 0, 0 }, { layer = "blue" })
    local red, blue = stand(world, nil, { ignores = { "red door", "blue" } }), stand(world, { 0, 300, 0 })
    red:move(1, 0)
    blue:move(1, 0)
    run(world, 2)
    assert.is_true(red.position.x > 1000)
    assert.same({ 0, 400, door }, { red.position.y, guard.position.x, blue.wall.collider })
    blue.ignores = { "red door" }
    run(world, 1)
    assert.is_true(blue.position.x > 500)
  end)

  it("passes through one without collide_pawns, and parts from it once it has it", function()
    local pawn, ghost = stand(world), stand(world, { 300, 0, 0 })
    ghost:tune { collide_pawns = false }
    pawn:walk_to { 290, 0, 0 }
    run(world, 2)
    near_vec({ 10, 0, 0 }, ghost.position - pawn.position, GAP)
    ghost:untune "collide_pawns"
    run(world, 1)
    expect_apart()
  end)
end)

describe("a crowd", function()
  it("spreads out from one spot, at no more than max_speed", function()
    local places, crushes = {}, listen(world, "crush")
    for _ = 1, 40 do places[world:spawn()] = gait.vec() end
    run(world, 5, function()
      for pawn, place in pairs(places) do
        places[pawn] = pawn.position
        between(0, SPEED * world.dt + 1e-6, (pawn.position - place):flat():length())
        between(0, GAP, pawn.position.z)
      end
    end)
    expect_apart()
    run(world, 2)
    stage.rests(world:pawn(1))
    assert.equal(0, #crushes)
  end)

  it("of hundreds opens within seconds, and passes through no bystander", function()
    local bystander, pawns = stand(world, { 300, 0, 0 }), {}
    for i = 1, 300 do pawns[i] = world:spawn() end
    run(world, 5, function()
      local x, y = bystander:xyz()
      local xs, ys = world:positions(pawns)
      for i = 1, #pawns do between(67.9, math.huge, math.sqrt((xs[i] - x) ^ 2 + (ys[i] - y) ^ 2)) end
    end)
    expect_apart()
  end)

  it("that is a heap in the corner of a room opens too", function()
    add_pit(600)
    for _ = 1, 80 do world:spawn { position = { 560, 560, 0 } } end
    run(world, 12)
    expect_apart()
  end)

  it("spreads out from a corner, and then stands still", function()
    add_pit(2000)
    for _ = 1, 15 do world:spawn { position = { 1965, 1965, 0 } } end
    run(world, 9)
    expect_apart()
    stage.rests(world:pawn(1))
  end)

  it("leaves alone one who stands by as two others part", function()
    local bystander = stand(world, { 0, 70, 0 })
    for _, x in ipairs { -5, 5 } do world:spawn { position = { x, 0, 0 } } end
    stage.rests(bystander)
  end)

  it("that is too many for a room stays in it, and is not crushed", function()
    add_pit(70)
    local crushes = listen(world, "crush")
    for _ = 1, 12 do world:spawn() end
    run(world, 3)
    for _, pawn in ipairs(world:pawns()) do
      near_vec({ 0, 0, 0 }, pawn.position, 36.1 * math.sqrt(2))
    end
    assert.equal(0, #crushes)
  end)

  local function ring(count, order)
    local pawns = {}
    for i = 1, count do
      local n = order == "reversed" and count + 1 - i or i
      local place = gait.vec(math.cos(n * 2.4), math.sin(n * 2.4), 0) * (300 + 15 * n)
      pawns[n] = world:spawn { position = place, yaw = (-place):yaw() + n % 5 }
      pawns[n]:move(1, 0)
    end
    return pawns
  end

  it("that rushes at one spot never overlaps", function()
    ring(20)
    run(world, 3, expect_apart)
  end)

  it("that presses into a corner comes to rest", function()
    add_pit(900)
    for _, pawn in ipairs(ring(12)) do pawn.yaw = 40 end
    run(world, 12)
    expect_apart()
    stage.rests(world:pawn(1))
  end)

  it("that is jammed in a corner raises no more hits", function()
    stage.box(world, { 500, -900, 0 }, { 520, 900, 200 })
    stage.box(world, { -900, 500, 0 }, { 900, 520, 200 })
    for n = 1, 25 do world:spawn({ position = { n % 5 * 80, n // 5 * 80, 0 }, yaw = 45 }):move(1, 0) end
    run(world, 8)
    local hits = listen(world, "hit")
    run(world, 0.5)
    assert.equal(0, #hits)
  end)

  it("gets through a door", function()
    box(world, { 900, -9000, 0 }, { 920, -110, 400 })
    box(world, { 900, 110, 0 }, { 920, 9000, 400 })
    local pawns = ring(20)
    run(world, 10, function()
      for _, pawn in ipairs(pawns) do
        pawn.yaw = pawn.position.x < 900 and (gait.vec(1000, 0, 0) - pawn.position):yaw() or 0
      end
    end)
    for _, pawn in ipairs(pawns) do assert.is_true(pawn.position.x > 950) end
  end)

  it("moves alike whatever the order of its ids", function()
    local first = ring(8)
    run(world, 1)
    world = stage.flat_world()
    local second = ring(8, "reversed")
    run(world, 1)
    for n = 1, 8 do near_vec(first[n].position, second[n].position, 0.01) end
  end)

  it("has the same bits on any number of threads", function()
    local hashes = {}
    for i, threads in ipairs { 1, 3 } do
      world = stage.flat_world(threads)
      for n = 1, 2500 do world:spawn { position = gait.vec(n % 50, n // 50, 0) * 80, yaw = n * 37 }:move(1, 0) end
      world:step(20)
      hashes[i] = world:hash()
    end
    assert.equal(hashes[1], hashes[2])
  end)
end)
