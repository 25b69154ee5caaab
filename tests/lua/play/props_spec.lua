-- Props, pushers and standable pawns in the world's state, and the mistakes that a script can make with them.
local stage = require "play.stage"
local box, elapse = stage.box, stage.elapse

-- Enough pawns for every thread to work, walking into crates and each other.
local function yard(threads)
  local world = stage.flat_world(threads)
  for i = 0, 23 do
    world:add_box { name = "crate " .. i, center = { 300 + 130 * (i % 2), 330 * (i // 4), 60 + 110 * (i // 2 % 2) },
      size = { 100, 100, 100 }, yaw = 7 * i, mass = 20 + i }
  end
  for i = 0, 599 do
    local pawn = world:spawn { position = { -90 * (i % 24), 75 * (i // 24), i % 50 == 7 and 400 or 0 } }
    pawn:tune { push_pawns = i % 3 == 0, standable = i % 2 == 0, mass = 40 + i % 7 * 30 }
    if i % 5 > 1 or i % 24 == 0 then pawn:move(1, 0) end
  end
  return world
end

describe("props", function()
  it("give the same bits on any threads, and after a restore", function()
    local one, four = yard(1), yard(4)
    elapse(one, 0.5)
    elapse(four, 0.5)
    local snapshot = one:snapshot()
    elapse(one, 0.5)
    elapse(four, 0.5)
    assert.equal(one:hash(), four:hash())
    assert.is_true(one:collider("crate 0").position.x > 310)
    four:restore(snapshot)
    elapse(four, 0.5)
    assert.equal(one:hash(), four:hash())
  end)

  it("can be given a mass, and lose it", function()
    local world = stage.flat_world()
    local crate = box(world, { 0, 0, 1000 }, { 100, 100, 1100 })
    assert.is_nil(crate.mass)
    crate.mass = 10
    elapse(world, 0.5)
    assert.near(1050 - 980 / 8, crate.position.z, 1e-6)
    crate.mass = nil
    elapse(world, 0.5)
    assert.near(1050 - 980 / 8, crate.position.z, 1e-6)
  end)

  it("refuse what they cannot be or do", function()
    local world = stage.flat_world()
    local crate = box(world, { 0, 0, 0 }, { 100, 100, 100 }, { mass = 10 })
    assert.equal("dynamic", crate.layer)
    assert.error_matches(function() world:add_sphere { center = { 0, 0, 0 }, radius = 50, mass = 1 } end, "only a box")
    assert.error_matches(function() box(world, { 0, 0, 0 }, { 9, 9, 0.5 }, { mass = 1 }) end, "1 cm thick")
    assert.error_matches(function() crate.mass = -1 end, "mass")
    assert.error_matches(function() crate.trigger = true end, "cannot have a mass")
    assert.error_matches(function() crate.spin = { 0, 0, 1 } end, "cannot spin")
    assert.error_matches(function() crate:move_to { position = { 1, 2, 3 } } end, "moves by itself")
    assert.equal(10, crate.mass)
  end)
end)
