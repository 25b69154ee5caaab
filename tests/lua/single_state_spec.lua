local gait = require "gait"
local host = require "gait.host"
local support = require "support"
local raises = support.raises

local FLOOR = { min = { -1e4, -1e4, -100 }, max = { 1e4, 1e4, 0 } }

local function level(tick_rate, clutter)
  local world = gait.world { tick_rate = tick_rate }
  for n = 1, clutter or 0 do
    world:add_box { center = { 0, 0, -1000 * n }, size = { 10, 10, 10 }, layer = "clutter" .. n }
    world:spawn { position = { 100 * n, -5000, 0 } }
  end
  world:add_box(FLOOR)
  return world
end

local function carry(pawn, world, followed)
  local copy = world:spawn { position = { 0, 9000, 0 } }
  assert(host.set_pawn_state(copy, host.pawn_state(pawn), followed))
  return copy
end

local function assert_near(a, b, tolerance) assert.near(0, (a - b):length(), tolerance) end

describe("the state of one pawn", function()
  it("goes on alike in a world with other ids and layers, from any tick of a run and a jump", function()
    local world = level(60)
    world:tune("scout", { max_speed = 700 })
    local pawn = world:spawn { profile = "scout", layer = "red", ignores = { "blue" }, yaw = 30 }
    pawn:move(1, 0.2)
    pawn:tune { jump_speed = 600 }
    pawn:modify("mud", { max_speed = 0.5 }, 0.75)
    for tick = 1, 70 do
      if tick == 20 then pawn:jump() end
      if tick == 62 then pawn:crouch(true) end
      local other = level(60, 3)
      other:tune("scout", { max_speed = 700 })
      other:step(7)
      local copy, before = carry(pawn, other), world:checkpoint()
      assert.same({ "scout", "red", { "blue" } }, { copy.profile, copy.layer, copy.ignores })
      local events = { support.listen(world, "land"), support.listen(other, "land") }
      world:step(50)
      other:step(50)
      assert_near(pawn.position, copy.position, 1e-6)
      assert.same({ pawn.mode, pawn.crouched, #events[1] }, { copy.mode, copy.crouched, #events[2] })
      world:restore(before)
      world:step()
    end
  end)

  it("keeps a modifier's time at another tick rate, and replaces the pawn's own", function()
    local pawn = level(60):spawn()
    pawn:modify("mud", { max_speed = 0.5 }, 2)
    pawn:modify("high", { jump_speed = 2 })
    pawn.world:step(30)
    local copy = level(20):spawn()
    copy:tune { radius = 9 }
    assert(host.set_pawn_state(copy, (host.pawn_state(pawn))))
    copy.world:step(29)
    assert.same({ 292, 34 }, { copy:tuning().max_speed, copy:tuning().radius })
    copy.world:step()
    assert.same({ 584, 1860 }, { copy:tuning().max_speed, copy:tuning().jump_speed })
  end)

  it("finds its moving floor again, which keeps its way and its time", function()
    local function ferry_in(world) return world:add_box { min = { -200, -200, 50 }, max = { 200, 200, 70 } } end
    local world, other = level(60), level(30, 2)
    local ferry, other_ferry = ferry_in(world), ferry_in(other)
    local rider = world:spawn { position = { 50, 0, 70 } }
    world:step(5)
    ferry:move_to { position = { 2000, 0, 300 }, seconds = 2 }
    world:step(30)
    assert(host.set_collider_state(other_ferry, host.collider_state(ferry)))
    local copy = carry(rider, other)
    assert.equal(other_ferry, copy.floor.collider)
    world:step(60)
    other:step(30)
    assert_near(ferry.position, other_ferry.position, 1e-6)
    assert_near(rider.position, copy.position, 0.01)
  end)

  it("follows the pawn that it is given, never one of the old id, and stops without one", function()
    local world, other = level(60), level(60, 3)
    local leader, follower = world:spawn { position = { 900, 0, 0 } }, world:spawn()
    follower:walk_to(leader)
    world:step(2)
    assert.equal(leader, select(2, host.pawn_state(follower)))
    local alone = carry(follower, other)
    other:step(60)
    assert_near(follower.position, alone.position, 10)
    alone:remove()
    local new_leader = other:spawn { position = { -500, 0, 0 } }
    local copy = carry(follower, other, new_leader)
    other:step(120)
    assert_near(new_leader.position, copy.position, 70)
    raises("of another world", host.set_pawn_state, copy, host.pawn_state(follower), leader)
  end)

  it("gets out of a wall that has been built on it, and brings a missing profile", function()
    local world, other = level(60), level(60)
    world:tune("scout", {})
    local pawn = world:spawn { profile = "scout" }
    world:step(5)
    other:add_box { min = { -50, -500, 0 }, max = { 20, 500, 900 } }
    local copy = carry(pawn, other)
    other:step(5)
    assert.same({ "scout", "walking" }, { copy.profile, copy.mode })
    assert.near(54, copy.position.x, 1)
  end)

  it("is refused whole if any byte is changed or cut off, or if it is a collider's", function()
    local world = level(60)
    local pawn, target = world:spawn { layer = "red" }, level(60):spawn()
    pawn:modify("mud", { max_speed = 0.5 }, 2)
    local state, hash = host.pawn_state(pawn), target.world:hash()
    local bad = { state .. "x", host.collider_state(world:collider(1)) }
    for i = 1, #state do
      table.insert(bad, state:sub(1, i - 1))
      table.insert(bad, state:sub(1, i - 1) .. string.char(state:byte(i) ~ 1) .. state:sub(i + 1))
    end
    for _, bytes in ipairs(bad) do
      local ok, why = host.set_pawn_state(target, bytes)
      assert.same({ nil, "damaged", hash }, { ok, why:match "damaged", target.world:hash() })
    end
  end)
end)
