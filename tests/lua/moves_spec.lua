local gait = require "gait"
local support = require "support"
local listen, near_vec, pluck, run, stand = support.listen, support.near_vec, support.pluck, support.run, support.stand

local GAP, APEX = 0.5, 220.64

describe("a pawn", function()
  local world, pawn
  before_each(function()
    world = support.flat_world()
    pawn = stand(world)
  end)

  local function top_of_flight()
    local top = 0
    run(world, 3, function() top = math.max(top, pawn.position.z) end)
    return top
  end

  it("jumps lower when it lets go early", function()
    pawn:tune { jump_cut = 0.5 }
    pawn:jump()
    world:step()
    local z, rise = pawn.position.z, pawn.velocity.z
    pawn:stop_jump()
    pawn:stop_jump()
    assert.near(z + (rise / 2) ^ 2 / 3920, top_of_flight(), GAP)
  end)

  it("steers in the air by its air_control", function()
    pawn:tune { air_control = 0.1 }
    pawn:jump()
    world:step()
    pawn:move(1, 0)
    run(world, 0.5)
    assert.near(118, pawn.velocity.x, 0.01)
  end)

  it("keeps a launch's heading however it turns", function()
    pawn:launch { 500, 0, 930 }
    pawn.yaw = 120
    run(world, 0.5)
    near_vec({ 500, 0, -50 }, pawn.velocity, 0.01)
  end)

  it("is stopped by a teleport, and keeps its input", function()
    pawn:move(1, 0)
    run(world, 1)
    pawn:teleport { 0, 100, 0 }
    near_vec({ 0, 0, 0 }, pawn.velocity)
    run(world, 1)
    near_vec({ 584, 0, 0 }, pawn.velocity, 0.01)
  end)

  it("crouches to a shorter capsule, with its feet in place", function()
    pawn:crouch(true)
    world:step()
    assert.same({ true, 100 }, { pawn.crouched, pawn.height })
    assert.near(100, world:raycast { from = { 0, 0, 500 }, to = { 0, 0, 0 } }.point.z, GAP)
  end)

  it("flies without gravity, is blocked, and falls when told to", function()
    world:add_box { min = { -900, -900, 500 }, max = { 900, 900, 510 } }
    pawn.mode = "flying"
    pawn:move(0, 0, 1)
    run(world, 3)
    pawn:move(0, 0, 0)
    run(world, 1)
    assert.near(500 - 176, pawn.position.z, GAP)
    pawn.mode = "falling"
    assert.is_true(run(world, 1, function() return pawn.mode == "walking" end))
  end)

  it("swims across a pool, comes to rest afloat, and climbs out at the bank", function()
    world:add_box { min = { -900, -900, 0 }, max = { 900, 900, 480 }, volume = "water" }
    world:add_box { min = { 900, -900, 0 }, max = { 9000, 900, 500 } }
    run(world, 8)
    local afloat = pawn.position
    run(world, 1)
    assert.equal("swimming", pawn.mode)
    near_vec(afloat, pawn.position, 0.1)
    assert.is_true(afloat.z < 480 and afloat.z + 176 > 480)
    pawn:move(1, 0)
    assert.is_true(run(world, 8, function() return pawn.mode == "walking" and pawn.position.x > 1000 end))
    assert.near(500, pawn.position.z, GAP)
  end)

  it("hangs on a ladder, climbs down it, and jumps off it", function()
    world:add_box { min = { 200, -900, 0 }, max = { 900, 900, 2000 } }
    world:add_box { min = { 180, -50, 0 }, max = { 200, 50, 2000 }, volume = "ladder" }
    pawn:move(1, 0)
    assert.is_true(run(world, 9, function() return pawn.position.z > 600 end))
    pawn:move(0, 0)
    run(world, 0.5)
    local z = pawn.position.z
    run(world, 1)
    assert.same({ "climbing", z }, { pawn.mode, pawn.position.z })
    pawn:move(0, 0, -1)
    run(world, 0.5)
    assert.is_true(pawn.position.z < z - 30 and pawn.mode == "climbing")
    pawn:move(-1, 0)
    pawn:jump()
    run(world, 3)
    assert.is_true(pawn.mode == "walking" and pawn.position.x < 0)
  end)

  it("walks and jumps on a wall that is its floor", function()
    world:add_box { min = { 500, -9000, 0 }, max = { 600, 9000, 9000 } }
    pawn:teleport { 0, 0, 1000 }
    pawn.up = { -2, 0, 0 }
    near_vec({ 88, 0, 1088 }, pawn.position)
    near_vec({ 0, 0, 1 }, pawn.forward)
    pawn:move(1, 0)
    run(world, 2)
    near_vec({ 0, 0, 584 }, pawn.velocity, 0.01)
    pawn:jump()
    run(world, 930 / 1960)
    assert.near(500 - APEX, pawn.position.x, 1)
  end)

  it("is left to move_by in the mode 'custom'", function()
    local wall = world:add_box { min = { 134, -900, 0 }, max = { 200, 900, 900 } }
    pawn.mode = "custom"
    assert.is_nil(pawn:move_by { 0, 0, 100 })
    run(world, 1)
    near_vec({ 0, 0, 100 }, pawn.position, GAP)
    assert.equal(wall, pawn:move_by({ 200, 200, 0 }, { slide = false }).collider)
    near_vec({ 100, 100, 100 }, pawn.position, GAP)
    assert.equal(wall, pawn:move_by { 200, 200, 0 }.collider)
    near_vec({ 100, 300, 100 }, pawn.position, GAP)
    assert.is_nil(pawn:move_by({ 200, 0, 0 }, { sweep = false }))
    near_vec({ 300, 300, 100 }, pawn.position, GAP)
  end)

  describe("sent by walk_to", function()
    local arrivals
    before_each(function() arrivals = listen(world, "arrive") end)

    for _, steering in ipairs { "axial", "planar" } do
      it("stops on the point with no overshoot, with " .. steering .. " steering", function()
        pawn:tune { steering = steering }
        pawn:walk_to { -300, 400, 0 }
        run(world, 3, function() assert.is_true(pawn.position:flat():length() <= 500 + GAP) end)
        near_vec({ -300, 400, 0 }, pawn.position, 1)
        near_vec({ -0.6, 0.8, 0 }, pawn.forward, 1e-3)
        assert.same({ true }, pluck(arrivals, "reached"))
      end)
    end

    it("stops as near as it is told", function()
      pawn:walk_to({ 1000, 0, 0 }, { within = 200 })
      run(world, 3)
      assert.is_true(arrivals[1].reached and pawn.position.x >= 799 and pawn.position.x < 900)
    end)

    it("catches up with a pawn that walks away", function()
      local quarry = stand(world, { 500, 0, 0 })
      quarry:move(0, 0.4)
      pawn:walk_to(quarry)
      assert.is_true(run(world, 5, function() return #arrivals > 0 end))
      assert.is_true(arrivals[1].reached and pawn.position:distance(quarry.position) < 80)
    end)

    it("gives up when it is blocked, or its quarry is removed", function()
      world:add_box { min = { 200, -900, 0 }, max = { 300, 900, 900 } }
      pawn:walk_to { 1000, 0, 0 }
      run(world, 3)
      local quarry = world:spawn { position = { -2000, 0, 0 } }
      pawn:walk_to(quarry)
      world:step()
      quarry:remove()
      world:step(2)
      assert.same({ false, false }, pluck(arrivals, "reached"))
    end)

    it("is called off by a move", function()
      pawn:walk_to { 300, 0, 0 }
      world:step(5)
      pawn:move(0, 0)
      run(world, 3)
      assert.is_true(#arrivals == 0 and pawn.position.x < 100)
    end)
  end)
end)

describe("threads", function()
  it("give the same bits", function()
    local hashes = {}
    for i, threads in ipairs { 1, 3 } do
      local world = support.flat_world { threads = threads }
      for n = 1, 600 do world:spawn { position = gait.vec(n % 25, n // 25, 0) * 80, yaw = n * 37 }:move(1, 0) end
      world:step(30)
      hashes[i] = world:hash()
    end
    assert.equal(hashes[1], hashes[2])
  end)
end)
