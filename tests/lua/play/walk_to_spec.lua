local stage = require "play.stage"
local between, box, near_vec, pluck, run, stand = stage.between, stage.box, stage.near_vec, stage.pluck, stage.run,
  stage.stand
local GAP = stage.GAP

local world, pawn, arrivals
before_each(function()
  world = stage.flat_world()
  pawn = stand(world)
  arrivals = stage.listen(world, "arrive")
end)

local function reaches(goal, seconds, each)
  pawn:walk_to(goal)
  stage.await(world, seconds, function()
    if each then each() end
    return arrivals[1]
  end)
  assert.is_true(table.remove(arrivals).reached)
  near_vec(goal, pawn.position, 1)
end

describe("walk_to stops on the point with no overshoot", function()
  for name, tuning in pairs {
    ["by default"] = {},
    ["with planar steering"] = { steering = "planar" },
    ["with Euler's integration"] = { integration = "euler" },
    ["at 200 m/s"] = { max_speed = 20000, acceleration = 1e6, deceleration = 1e6 },
    ["with a flying start"] = { initial_speed = 584 },
    ["with poor brakes"] = { deceleration = 100 },
    ["with none"] = { deceleration = 0 },
    ["from a slow start"] = { acceleration = 20 },
  } do
    it(name, function()
      pawn:tune(tuning)
      reaches({ -300, 400, 0 }, 10, function() between(0, 500 + GAP, pawn.position:flat():length()) end)
      near_vec({ -0.6, 0.8, 0 }, pawn.forward, 1e-3)
      stage.rests(pawn)
      assert.equal(0, #arrivals)
    end)
  end

  for _, steering in ipairs { "axial", "planar" } do
    it("from a run across its way, with " .. steering .. " steering", function()
      pawn:tune { steering = steering }
      pawn:move(1, 1)
      run(world, 1)
      reaches(pawn.position + { 40, -60, 0 }, 3)
      stage.rests(pawn)
    end)
  end

  it("up stairs", function()
    world:add_mesh(stage.mesh_of(stage.stairs(100, 10)))
    reaches({ 600, 100, 180 }, 3)
  end)

  it("crouched", function()
    pawn:crouch(true)
    reaches({ 600, 0, 0 }, 3, function() between(0, 300.01, pawn.velocity.x) end)
  end)

  it("against a conveyor", function()
    box(world, { -900, -900, 0 }, { 900, 900, 1 }, { surface_velocity = { -150, 100, 0 } })
    reaches({ 500, 0, 1 }, 4)
  end)

  it("on a moving floor", function()
    box(world, { -900, -900, 0 }, { 900, 900, 10 }).velocity = { 100, -50, 0 }
    reaches({ 500, 0, 10 }, 4)
  end)

  it("after a jump on the way", function()
    pawn:jump()
    reaches({ 300, 0, 0 }, 3)
  end)

  it("after a knock", function()
    pawn:launch { 0, 800, 400 }
    reaches({ 300, 0, 0 }, 4)
    stage.rests(pawn)
  end)

  it("in flight", function()
    pawn.mode = "flying"
    reaches({ 300, 0, 800 }, 4)
    stage.rests(pawn)
  end)

  it("round a pillar", function()
    world:add_capsule { from = { 300, 10, 0 }, to = { 300, 10, 300 }, radius = 50 }
    reaches({ 600, 0, 0 }, 4)
  end)

  it("over a ladder", function()
    box(world, { 200, -900, 0 }, { 900, 900, 600 })
    box(world, { 180, -50, 0 }, { 200, 50, 600 }, { volume = "ladder" })
    reaches({ 500, 0, 600 }, 6)
  end)

  it("across a pool", function()
    box(world, { -900, -900, 0 }, { 900, 900, 300 }, { volume = "water" })
    box(world, { 900, -900, 0 }, { 2000, 900, 310 })
    reaches({ 1200, 0, 310 }, 8)
  end)

  it("where it stands, without turning", function()
    pawn.yaw = 40
    reaches({ 0, 0, 0 }, stage.dt)
    assert.equal(40, pawn.yaw)
  end)
end)

describe("walk_to", function()
  it("gets to any point with any tuning, never too fast or too far", function()
    math.randomseed(stage.rate)
    for case = 1, 100 do
      local speed = 10 ^ (2 + 2 * math.random())
      local tuning = { max_speed = speed, steering = case % 2 == 0 and "axial" or "planar",
        acceleration = speed * 10 ^ (2 * math.random()), deceleration = speed * 10 ^ (2 * math.random()),
        integration = case % 3 == 0 and "euler" or "midpoint" }
      pawn:tune(tuning)
      pawn:teleport { 0, 0, 0 }
      world:step()
      local distance, angle, last = math.min(speed * math.random() ^ 3, 8000), math.random() * 7, pawn.position
      reaches({ distance * math.cos(angle), distance * math.sin(angle), 0 }, 4, function()
        between(0, distance + 0.01, pawn.position:flat():length())
        between(0, speed * world.dt + 0.01, pawn.position:distance(last))
        last = pawn.position
      end)
    end
  end)

  it("stops as near as it is told", function()
    pawn:walk_to({ 1000, 0, 0 }, { within = 200 })
    run(world, 3)
    assert.same({ true }, pluck(arrivals, "reached"))
    assert.near(800, pawn.position.x, 1)
  end)

  it("catches up with a pawn that walks away", function()
    local quarry = stand(world, { 500, 0, 0 })
    quarry:move(0, 0.4)
    pawn:walk_to(quarry)
    stage.await(world, 5, function() return arrivals[1] end)
    assert.is_true(arrivals[1].reached)
    between(67.8, 70 + 234 * world.dt, pawn.position:distance(quarry.position))
  end)

  it("comes as near as it is told to a pawn that runs", function()
    local quarry = stand(world, { 500, 0, 0 })
    quarry:move(0.8, 0)
    pawn:walk_to(quarry, { within = 200 })
    stage.await(world, 5, function() return arrivals[1] end)
    assert.near(200, pawn.position:distance(quarry.position), GAP)
  end)

  it("flies straight", function()
    pawn.mode = "flying"
    reaches({ 900, 0, 1800 }, 5, function()
      local x, _, z = pawn:xyz()
      assert.near(2 * x, z, 25)
      between(0, 584.01, pawn.velocity:length())
    end)
  end)

  it("reaches a pawn on the same moving floor", function()
    box(world, { -900, -900, 0 }, { 900, 900, 10 }).velocity = { 2000, -900, 0 }
    local quarry = world:spawn { position = { 300, 300, 10 } }
    for _, each in ipairs(world:pawns()) do each:launch { 2000, -900, 0 } end
    run(world, 0.5)
    pawn:walk_to(quarry, { within = 100 })
    run(world, 3)
    assert.same({ true }, pluck(arrivals, "reached"))
    assert.near(100, pawn.position:distance(quarry.position), GAP)
  end)

  it("keeps after a pawn that is faster", function()
    local quarry = stand(world, { 500, 0, 0 })
    quarry:move(1, 1)
    pawn:walk_to(quarry)
    run(world, 4)
    assert.equal(0, #arrivals)
  end)

  it("brings two pawns together that walk to each other", function()
    local other = stand(world, { 900, 300, 0 })
    pawn:walk_to(other)
    other:walk_to(pawn)
    run(world, 3)
    assert.same({ true, true }, pluck(arrivals, "reached"))
    between(-0.2, 1 + 2360 * world.dt ^ 2 / 2, stage.clearance(pawn, other))
  end)

  it("ends once for each of many who want one spot", function()
    for n = 1, 12 do
      world:spawn { position = { 500 * math.cos(n), 500 * math.sin(n), 0 } }:walk_to { 0, 0, 0 }
    end
    run(world, 8)
    assert.equal(12, #arrivals)
  end)

  it("sends a pawn on from its own arrival", function()
    world:on("arrive", function() if #arrivals < 4 then pawn:walk_to { 200 * (#arrivals % 2), 100, 0 } end end)
    pawn:walk_to { 0, 100, 0 }
    run(world, 5)
    assert.same({ true, true, true, true }, pluck(arrivals, "reached"))
  end)

  for name, hinder in pairs {
    ["at a wall"] = function() box(world, { 200, -900, 0 }, { 300, 900, 900 }) end,
    ["at a slanting wall"] = function() world:add_box { center = { 400, 0, 0 }, size = { 9, 9000, 900 }, yaw = 30 } end,
    ["under its goal"] = function() return { 500, 0, 1000 } end,
    ["when it cannot move"] = function() pawn:modify("root", { max_speed = 0 }) end,
    ["on a conveyor that is too fast"] = function()
      box(world, { -9000, -900, 0 }, { 900, 900, 1 }, { surface_velocity = { -700, 0, 0 } })
    end,
    ["when its quarry is removed"] = function()
      local quarry = world:spawn { position = { 2000, 0, 0 } }
      world:on("land", function() quarry:remove() end)
      return quarry
    end,
  } do
    it("gives up " .. name, function()
      pawn:walk_to(hinder() or { 1000, 0, 0 })
      run(world, 8)
      assert.same({ false }, pluck(arrivals, "reached"))
      near_vec({ 0, 0, 0 }, pawn.input)
    end)
  end

  for name, call_off in pairs {
    move = function() pawn:move(0, 0) end,
    teleport = function() pawn:teleport { 0, 0, 0 } end,
  } do
    it("is called off by a " .. name .. ", with no event", function()
      pawn:walk_to { 900, 0, 0 }
      run(world, 0.2)
      call_off()
      run(world, 3)
      assert.equal(0, #arrivals)
      between(0, 150, pawn.position.x)
    end)
  end

  it("is replaced by another", function()
    pawn:walk_to { 900, 0, 0 }
    run(world, 0.5)
    reaches({ 0, 300, 0 }, 3)
    run(world, 3)
    assert.equal(0, #arrivals)
  end)
end)
