local gait = require "gait"
local stage = require "play.stage"
local await_mode, between, box, listen = stage.await_mode, stage.between, stage.box, stage.listen
local near_vec, pluck, run, stand = stage.near_vec, stage.pluck, stage.run, stage.stand
local GAP, SPEED = stage.GAP, stage.SPEED

local world, pawn
before_each(function()
  world = stage.flat_world()
  pawn = stand(world)
end)

local function level_speed() return pawn.velocity:flat():length() end

local function fastest_in(seconds)
  local fastest = 0
  run(world, seconds, function() fastest = math.max(fastest, level_speed()) end)
  return fastest
end

local function board_a_train()
  box(world, { -3000, -3000, 0 }, { 3000, 3000, 50 }).velocity = { 300, 0, 0 }
  pawn:teleport { 0, 0, 50 }
  run(world, 1)
end

describe("max_input", function()
  for _, steering in ipairs { "axial", "planar" } do
    it("makes all directions of flight equally fast with " .. steering .. " steering", function()
      pawn:tune { steering = steering }
      pawn.mode = "flying"
      pawn:move(1, -1, 1)
      run(world, 1)
      assert.near(SPEED, pawn.velocity:length(), 1e-6)
    end)
  end

  it("at 2 gives each axis the full speed, but planar steering still caps the level part", function()
    pawn:tune { max_input = 2 }
    pawn.mode = "flying"
    pawn:move(1, 1, 1)
    run(world, 1)
    near_vec({ SPEED, SPEED, SPEED }, pawn.velocity)
    pawn:tune { steering = "planar" }
    run(world, 1)
    near_vec({ SPEED / math.sqrt(2), SPEED / math.sqrt(2), SPEED }, pawn.velocity)
  end)

  it("under 1 slows a straight walk", function()
    pawn:tune { max_input = 0.5 }
    pawn:move(1, 0)
    run(world, 1)
    assert.near(SPEED / 2, level_speed(), 1e-6)
  end)

  it("does not slow a walker who holds up", function()
    pawn:move(1, 0, 1)
    run(world, 1)
    assert.near(SPEED, level_speed(), 1e-6)
  end)

  it("holds while one axis slows and the other gains", function()
    pawn:tune { deceleration = 100 }
    pawn:move(1, 0)
    run(world, 1)
    pawn:move(0, 1)
    assert.near(SPEED, fastest_in(1), 1e-3)
  end)
end)

describe("after a launch", function()
  for _, steering in ipairs { "axial", "planar" } do
    for _, speed in ipairs { 200, 1500 } do
      it(("of %d cm/s, %s steering gives the greater of that and max_speed"):format(speed, steering), function()
        pawn:tune { steering = steering }
        pawn:move(1, 0)
        pawn:launch { speed, 0, 900 }
        assert.near(math.max(speed, SPEED), fastest_in(3), 1e-6)
        assert.near(SPEED, level_speed(), 1e-6)
      end)
    end
  end

  it("that is level, a pawn keeps its feet and can jump in that tick", function()
    local events = listen(world, "fall", "land", "jump")
    pawn:launch { 800, 0, 0 }
    world:step()
    pawn:launch { 800, 0, 0 }
    pawn:jump()
    world:step()
    assert.same({ "jump" }, pluck(events, "type"))
    assert.near(800, pawn.velocity.x, 1e-6)
  end)

  it("that is level, a rider has that velocity in the world, and slows to its floor's", function()
    board_a_train()
    pawn:launch { 0, 800, 0 }
    near_vec({ 0, 800, 0 }, pawn.velocity)
    run(world, 1, function() assert.equal("walking", pawn.mode) end)
    near_vec({ 300, 0, 0 }, pawn.velocity)
  end)
end)

describe("a jump from a moving floor", function()
  it("still adds the run to the floor's speed", function()
    board_a_train()
    pawn:move(1, 0)
    run(world, 0.5)
    pawn:jump()
    run(world, 0.5)
    assert.near(SPEED + 300, level_speed(), 1e-6)
  end)
end)

describe("assigning the velocity", function()
  for _, mode in ipairs { "walking", "falling", "flying", "custom" } do
    it("of a " .. mode .. " pawn to itself changes nothing", function()
      board_a_train()
      pawn.up = { 0.1, 0.2, 1 }
      pawn.mode = mode
      pawn:move(1, 0.3, 0.2)
      run(world, 0.5, function()
        local hash = world:hash()
        pawn.velocity = pawn.velocity
        assert.equal(hash, world:hash())
      end)
    end)
  end

  it("to zero stops a runner where it is", function()
    pawn:move(1, 0)
    run(world, 1)
    pawn:move(0, 0)
    pawn.velocity = { 0, 0, 0 }
    stage.rests(pawn)
  end)

  it("upward in every tick leaves the steering alone", function()
    pawn:move(1, 0)
    local function thrust() pawn.velocity = pawn.velocity + { 0, 0, 3000 * world.dt } end
    run(world, 1, thrust)
    assert.near(SPEED, level_speed(), 1e-6)
    pawn:move(0, 0)
    run(world, 1, thrust)
    assert.same({ 0, "falling" }, { level_speed(), pawn.mode })
  end)

  it("upward keeps a rider's floor's speed", function()
    board_a_train()
    pawn.velocity = pawn.velocity + { 0, 0, 900 }
    run(world, 0.5)
    assert.near(300, pawn.velocity.x, 1e-6)
  end)

  it("leaves a flyer flying", function()
    pawn.mode = "flying"
    pawn.velocity = { 0, 900, 900 }
    near_vec({ 0, 900, 900 }, pawn.velocity)
    run(world, 1)
    assert.equal("flying", pawn.mode)
    near_vec({ 0, 900 ^ 2 / 4720, 900 ^ 2 / 4720 }, pawn.position, 3)
  end)

  it("refuses what is no velocity", function()
    stage.raises("velocity", function() pawn.velocity = { 0 / 0, 0, 0 } end)
  end)
end)

describe("a teleport that keeps the velocity", function()
  it("goes on with a fall", function()
    pawn:launch { 300, 0, 900 }
    run(world, 0.2)
    local velocity = pawn.velocity
    pawn:teleport({ 0, 2000, 2000 }, { keep_velocity = true })
    near_vec(velocity, pawn.velocity)
    world:step()
    near_vec(velocity - { 0, 0, 1960 * world.dt }, pawn.velocity)
  end)

  it("keeps what a moving floor gave", function()
    board_a_train()
    pawn:teleport({ 0, 5000, 2000 }, { keep_velocity = true })
    run(world, 0.3)
    assert.near(300, pawn.velocity.x, 1e-6)
  end)

  it("names a misspelt option", function()
    stage.raises("did you mean 'keep_velocity'", pawn.teleport, pawn, { 0, 0, 0 }, { keep_velocty = true })
  end)
end)

describe("the speed in an event is that at the contact", function()
  it("with a ceiling", function()
    box(world, { -500, -500, 276 }, { 500, 500, 300 })
    local hits = listen(world, "hit")
    pawn:jump()
    run(world, 1)
    assert.near(math.sqrt(930 ^ 2 - 2 * 1960 * 99.9), hits[1].speed, 0.5)
  end)

  it("with a wall, while the pawn gains speed", function()
    box(world, { 64, -500, 0 }, { 100, 500, 300 })
    local hits = listen(world, "hit")
    pawn:move(1, 0)
    run(world, 1)
    assert.near(math.sqrt(2 * 2360 * 29.95), hits[1].speed, 0.5)
  end)

  it("with a floor, at the fastest fall", function()
    pawn:tune { max_fall_speed = 700 }
    local landings = listen(world, "land")
    pawn:teleport { 0, 0, 900 }
    run(world, 3)
    assert.near(700, landings[1].speed, 1e-6)
  end)

  it("with a slope", function()
    world:add_hull { points = { { -900, -900, 0 }, { -900, 900, 0 }, { 900, -900, 900 }, { 900, 900, 900 },
      { 900, -900, 0 }, { 900, 900, 0 } } }
    local landings = listen(world, "land")
    pawn:teleport { 0, 0, 1000 }
    run(world, 2)
    assert.near(math.sqrt(2 * 1960 * (1000 - pawn.position.z)), landings[1].speed, 0.5)
  end)

  for _, rise in ipairs { 400, -400 } do
    it(("with a lift that goes at %d cm/s"):format(rise), function()
      box(world, { -300, -300, 2000 }, { 300, 300, 2020 }).velocity = { 0, 0, rise }
      local landings = listen(world, "land")
      pawn:teleport { 0, 0, 2420 }
      run(world, 2)
      assert.near(math.sqrt(rise ^ 2 + 2 * 1960 * 399.95) - rise, landings[1].speed, 0.5)
    end)
  end
end)

describe("a jump gains and loses no speed", function()
  local function path_of(surface, hops, steer)
    local here = stage.flat_world()
    box(here, { -8000, -8000, -1 }, { 8000, 8000, 0 }, { surface = surface })
    local walker = stand(here)
    steer(walker, function(seconds) run(here, seconds, hops and function() walker:jump() end or nil) end)
    return walker.position:flat()
  end

  local function run_and_let_go(walker, wait)
    walker:move(1, 0)
    wait(2)
    walker:move(0, 0)
    wait(2)
  end

  for name, surface in pairs {
    ice = { acceleration = 0.2, deceleration = 0.05 }, mud = { max_speed = 0.3 }, ["a fast lane"] = { max_speed = 2 },
  } do
    it("on " .. name, function()
      near_vec(path_of(surface, false, run_and_let_go), path_of(surface, true, run_and_let_go), 1e-6)
    end)
  end

  it("by crouching in the air", function()
    pawn:move(1, 0)
    run(world, 0.5)
    pawn:jump()
    world:step()
    pawn:crouch(true)
    run(world, 0.5)
    assert.near(SPEED, level_speed(), 1e-6)
    await_mode(pawn, "walking", 1)
    world:step()
    assert.near(300, level_speed(), 1e-6)
  end)

  it("against a ceiling", function()
    box(world, { -900, -900, 200 }, { 9000, 900, 220 })
    pawn:move(1, 0)
    run(world, 0.5)
    local x = pawn.position.x
    local seconds = stage.elapse(world, 2, function() pawn:jump() end)
    assert.near(SPEED * seconds, pawn.position.x - x, 1e-6)
  end)

  it("but a surface is forgotten on the next floor", function()
    box(world, { -100, -100, -1 }, { 100, 100, 0 }, { surface = { max_speed = 0.5 } })
    pawn:move(1, 0)
    pawn:jump()
    run(world, 1.5)
    pawn:jump()
    run(world, 0.4)
    assert.same({ SPEED, "falling" }, { level_speed(), pawn.mode })
  end)
end)

describe("a tiny pawn that is too fast for a tick", function()
  it("reports the velocity that it had", function()
    local void = gait.world { tick_rate = stage.rate, gravity = 0 }
    local gnat = void:spawn()
    gnat:tune { radius = 1, height = 2 }
    gnat:launch { 3e5, 4e5, 1e5 }
    for _ = 1, 3 do
      local from = gnat.position
      void:step()
      near_vec((gnat.position - from) / void.dt, gnat.velocity, 1e-3)
    end
    between(999.9, 1000.1, gnat.velocity:length() * void.dt)
  end)
end)

describe("a floor that moves, level with the ground,", function()
  it("carries a pawn that stood there before it started, and lets it go at its edge", function()
    local belt = box(world, { -200, -200, -20 }, { 200, 200, 0 })
    belt.velocity = { 100, 0, 0 }
    local seconds = stage.elapse(world, 1)
    assert.near(100 * seconds, pawn.position.x, 1e-6)
    assert.equal(belt, pawn.floor.collider)
    pawn:move(0, 1)
    run(world, 1)
    pawn:move(0, 0)
    run(world, 1)
    stage.rests(pawn)
  end)

  it("sinks away under the ground without its rider", function()
    box(world, { -200, -200, -20 }, { 200, 200, 0 }).velocity = { 0, 0, -100 }
    local falls = listen(world, "fall")
    run(world, 1, function() near_vec({ 0, 0, 0 }, pawn.position, GAP) end)
    assert.same({}, falls)
  end)
end)
