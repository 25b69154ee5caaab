local support = require "support"

describe("calls on a list of pawns", function()
  local function crowd(count)
    local world, pawns = support.flat_world(), {}
    for i = 1, count do pawns[i] = world:spawn { position = { 100 * i, 0, 0 } } end
    return world, pawns
  end

  local function list(count, make)
    local values = {}
    for i = 1, count do values[i] = make() end
    return values
  end

  it("set what the single calls set", function()
    math.randomseed(1)
    local world, pawns = crowd(20)
    local twin, twins = crowd(20)
    local function amount() return 3 * math.random() - 1.5 end
    local function chance() return math.random(9) == 1 end
    for tick = 1, 90 do
      local a, b, yaw = list(20, amount), list(20, amount), list(20, function() return math.random(720) end)
      local inputs = { yaw = yaw, jump = list(20, chance), stop_jump = list(20, chance), crouch = list(20, chance) }
      local steers = tick % 3 == 0
      if steers then inputs.steer_x, inputs.steer_y = a, b else inputs.forward, inputs.right, inputs.up = a, b, 0.5 end
      world:set_inputs(pawns, inputs)
      for i, pawn in ipairs(twins) do
        if steers then pawn:steer { a[i], b[i], 0 } else pawn:move(a[i], b[i], 0.5) end
        pawn.yaw = yaw[i]
        if inputs.jump[i] then pawn:jump() end
        if inputs.stop_jump[i] then pawn:stop_jump() end
        pawn:crouch(inputs.crouch[i])
      end
      world:step()
      twin:step()
      assert.equal(twin:hash(), world:hash())
    end
  end)

  it("keep the inputs that are left out", function()
    local world, pawns = crowd(2)
    world:set_inputs(pawns, { forward = 1, right = { 0.5, -0.5 } })
    world:set_inputs(pawns, { yaw = 90 })
    world:set_inputs({}, { yaw = 10 })
    support.near_vec({ 1, -0.5, 0 }, pawns[2].input)
    assert.equal(90, pawns[2].yaw)
  end)

  it("change nothing if anything is wrong", function()
    local world, pawns = crowd(3)
    local removed, _, strangers = world:spawn {}, crowd(1)
    removed:remove()
    local before = world:hash()
    for message, call in pairs {
      ["yaw[3] must be a number, not NaN"] = { pawns, { forward = 1, yaw = { 1, 2, 0 / 0 } } },
      ["yaw[2] is inf, out of the range"] = { pawns, { forward = 1, yaw = { 1, math.huge, 3 } } },
      ["steer_y is 1e+300, out of the range"] = { pawns, { yaw = 5, steer_y = 1e300 } },
      ["right[3] is missing"] = { pawns, { forward = 1, right = { 1, 1 } } },
      ["right has 4 entries for 3 pawns"] = { pawns, { right = { 1, 1, 1, 1 } } },
      ["forward must be a number, not a string"] = { pawns, { forward = "1" } },
      ["jump[2] must be true or false, not a number"] = { pawns, { yaw = 5, jump = { true, 1, true } } },
      ["did you mean 'forward'"] = { pawns, { froward = 1 } },
      ["give either"] = { pawns, { forward = 1, steer_x = 1 } },
      ["pawns[2] must be a pawn, not a number"] = { { pawns[1], 7 }, { forward = 1 } },
      ["pawn 4 has been removed"] = { { pawns[1], removed }, { forward = 1 } },
      ["is of another world"] = { { pawns[1], strangers[1] }, { forward = 1 } },
      ["the inputs is missing"] = { pawns },
    } do
      support.raises(message, world.set_inputs, world, call[1], call[2])
      assert.equal(before, world:hash())
    end
    local xs = { 7 }
    support.raises("has been removed", world.positions, world, { pawns[1], removed }, xs)
    support.raises("ys must be a list of its own", world.positions, world, pawns, xs, xs)
    assert.same({ 7 }, xs)
  end)

  it("read positions into new lists, or into those given", function()
    local world, pawns = crowd(3)
    pawns[2]:teleport { 5, 6, 7 }
    local xs, ys, zs = world:positions(pawns)
    assert.same({ { 100, 5, 300 }, { 0, 6, 0 }, { 0, 7, 0 } }, { xs, ys, zs })
    assert.equal(xs, (world:positions({ pawns[2] }, xs, ys, zs)))
    assert.same({ { 5 }, { 6 }, { 7 } }, { xs, ys, zs })
  end)

  it("see every change to a list that they have been given before", function()
    local world, pawns = crowd(3)
    assert.same({ 100, 200, 300 }, (world:positions(pawns)))
    pawns[1], pawns[3] = pawns[3], pawns[1]
    assert.same({ 300, 200, 100 }, (world:positions(pawns)))
    pawns[2]:remove()
    assert.error_matches(function() world:positions(pawns) end, "removed")
    pawns[2] = support.flat_world():spawn()
    assert.error_matches(function() world:positions(pawns) end, "another world")
  end)

  it("follow pawns that a restore has given other ids", function()
    local world, other = support.flat_world(), support.flat_world()
    local pawns = { world:spawn { name = "a" }, world:spawn { name = "b" } }
    world:positions(pawns)
    other:spawn { name = "b", position = { 200, 0, 0 } }
    other:spawn { name = "a", position = { 100, 0, 0 } }
    world:restore(other:snapshot())
    assert.same({ 100, 200 }, (world:positions(pawns)))
  end)

  it("make no garbage", function()
    local world, pawns = crowd(200)
    local inputs, xs, ys, zs = { forward = 1, yaw = list(200, math.random) }, {}, {}, {}
    local function garbage()
      local before = collectgarbage "count"
      world:set_inputs(pawns, inputs)
      world:positions(pawns, xs, ys, zs)
      return collectgarbage "count" - before
    end
    collectgarbage "stop"
    local first, second = garbage(), garbage()
    collectgarbage "restart"
    assert.is_true(first > 0)
    assert.equal(0, second)
  end)
end)
