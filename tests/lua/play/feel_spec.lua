local stage = require "play.stage"
local await_mode, between, box, elapse = stage.await_mode, stage.between, stage.box, stage.elapse
local listen, near_vec, pluck, run, stand = stage.listen, stage.near_vec, stage.pluck, stage.run, stage.stand
local APEX, GAP, SPEED, top_of_flight = stage.APEX, stage.GAP, stage.SPEED, stage.top_of_flight

-- The top of an arc can fall between two ticks.
local BETWEEN_TICKS = GAP + 1960 * (stage.dt / 2) ^ 2 / 2

local world, pawn, jumps
before_each(function()
  world = stage.flat_world()
  pawn = stand(world)
  jumps = listen(world, "jump")
end)

local function walk_off_a_ledge()
  box(world, { -500, -500, 0 }, { 200, 500, 3000 })
  pawn:teleport { 0, 0, 3000 }
  pawn:move(1, 0)
  await_mode(pawn, "walking", 0.5)
  await_mode(pawn, "falling", 2)
end

local function press(times)
  for _ = 1, times do
    pawn:jump()
    world:step()
  end
end

describe("max_jumps", function()
  it("of 0 forbids jumping", function()
    pawn:tune { max_jumps = 0 }
    press(2)
    assert.same({ 0, "walking" }, { #jumps, pawn.mode })
  end)

  it("gives each jump the full rise, and starts over on a floor", function()
    pawn:tune { max_jumps = 2 }
    press(1)
    run(world, 0.6)
    local z = pawn.position.z
    pawn:jump()
    assert.near(z + APEX, top_of_flight(pawn), BETWEEN_TICKS)
    press(3)
    assert.equal(4, #jumps)
  end)

  it("counts a fall as the first jump", function()
    pawn:tune { max_jumps = 2 }
    walk_off_a_ledge()
    press(3)
    assert.equal(1, #jumps)
  end)

  it("spends one jump on two presses in a tick", function()
    pawn:tune { max_jumps = 3 }
    pawn:jump()
    pawn:jump()
    world:step(3)
    assert.equal(1, #jumps)
  end)

  it("is not restored by a wall", function()
    box(world, { 34.2, -500, 0 }, { 100, 500, 900 })
    pawn:move(1, 0)
    press(4)
    assert.equal(1, #jumps)
  end)
end)

describe("coyote_time", function()
  before_each(function() pawn:tune { coyote_time = 0.5 } end)

  it("keeps all the jumps for a pawn that has walked off", function()
    pawn:tune { max_jumps = 2 }
    walk_off_a_ledge()
    press(3)
    assert.equal(2, #jumps)
  end)

  it("gives no second jump after a jump", function()
    press(3)
    assert.equal(1, #jumps)
  end)

  it("gives no jump to a pawn that was spawned or teleported into the air", function()
    pawn:teleport { 0, 0, 1000 }
    world:spawn { position = { 500, 0, 1000 } }:tune { coyote_time = 0.5 }
    world:step()
    for _, each in ipairs(world:pawns()) do each:jump() end
    world:step()
    assert.equal(0, #jumps)
  end)

  it("does not let a jump cut a launch short", function()
    pawn:launch { 0, 0, 2000 }
    world:step()
    press(1)
    assert.is_true(top_of_flight(pawn) > 1000)
  end)
end)

describe("jump_buffer", function()
  it("forgets a press that came too early", function()
    pawn:tune { jump_buffer = 0.2 }
    press(1)
    run(world, 0.3)
    press(1)
    run(world, 2)
    assert.equal(1, #jumps)
  end)

  it("makes one jump of one press", function()
    pawn:tune { jump_buffer = 5 }
    press(2)
    run(world, 4)
    assert.same({ 2, "walking" }, { #jumps, pawn.mode })
  end)

  it("of 0 keeps no press", function()
    press(1)
    while pawn.mode == "falling" do press(1) end
    run(world, 0.5)
    assert.equal(1, #jumps)
  end)
end)

describe("jump_cut", function()
  before_each(function() pawn:tune { jump_cut = 0.5 } end)

  it("lowers a jump that is let go early, once", function()
    press(1)
    local z, rise = pawn.position.z, pawn.velocity.z
    pawn:stop_jump()
    world:step()
    pawn:stop_jump()
    assert.near(z + (rise / 2) ^ 2 / 3920, top_of_flight(pawn), BETWEEN_TICKS)
  end)

  it("lowers a tap within one tick", function()
    pawn:jump()
    pawn:stop_jump()
    assert.near(APEX / 4, top_of_flight(pawn), BETWEEN_TICKS)
  end)

  it("leaves a later jump whole", function()
    pawn:stop_jump()
    pawn:jump()
    assert.near(APEX, top_of_flight(pawn), BETWEEN_TICKS)
  end)

  it("leaves a fall and a launch alone", function()
    press(1)
    local seconds = elapse(world, 0.6) + 2 * world.dt
    pawn:stop_jump()
    world:step()
    assert.near(930 - 1960 * seconds, pawn.velocity.z, 0.01)
    run(world, 1)
    pawn:launch { 0, 0, 930 }
    world:step()
    pawn:stop_jump()
    assert.near(APEX, top_of_flight(pawn), BETWEEN_TICKS)
  end)
end)

for _, steering in ipairs { "axial", "planar" } do
  describe("with " .. steering .. " steering,", function()
    before_each(function() pawn:tune { steering = steering } end)

    it("air_control scales the steering in the air", function()
      pawn:tune { air_control = 0.1 }
      press(1)
      pawn:move(1, 0)
      assert.near(236 * elapse(world, 0.5), pawn.velocity.x, 0.01)
    end)

    it("a jump with no air_control keeps the speed of its run", function()
      pawn:tune { air_control = 0 }
      pawn:move(1, 0)
      run(world, 1)
      press(1)
      for _, forward in ipairs { 0, -1, 1 } do
        pawn:move(forward, 0)
        run(world, 0.2)
        near_vec({ SPEED, 0, 0 }, pawn.velocity:flat(), 0.01)
      end
    end)

    it("a launch replaces a run, and keeps its heading however the pawn turns", function()
      pawn:move(0, 1)
      run(world, 1)
      pawn:move(0, 0)
      pawn:launch { 500, 0, 930 }
      near_vec({ 500, 0, 930 }, pawn.velocity)
      pawn.yaw = 120
      near_vec({ 500, 0, 930 - 1960 * elapse(world, 0.5) }, pawn.velocity, 0.01)
    end)

    it("input turns a launch, and adds no speed to it", function()
      pawn:launch { 2000, 0, 1500 }
      pawn:move(0, 1)
      run(world, 1)
      assert.near(2000, pawn.velocity:flat():length(), 0.01)
      between(0.95 * SPEED, SPEED, pawn.velocity.y)
    end)
  end)
end

describe("a launch", function()
  it("along the floor slides out by the deceleration", function()
    pawn:launch { 2000, 0, 0 }
    run(world, 2)
    assert.near(2000 ^ 2 / 4720, pawn.position.x, 1e-3)
    stage.rests(pawn)
  end)

  it("into the floor leaves the pawn standing", function()
    local landings = listen(world, "land")
    pawn:launch { 0, 0, -3000 }
    run(world, 0.3)
    assert.same({ 0, "walking" }, { #landings, pawn.mode })
    near_vec({ 0, 0, 0 }, pawn.position, GAP)
  end)

  it("loses what a wall takes, for good", function()
    box(world, { 134, -9000, 0 }, { 140, 9000, 900 })
    pawn:launch { 2000, 500, 2500 }
    run(world, 1.5)
    assert.is_true(pawn.position.z > 1000)
    near_vec({ 0, 500, 0 }, pawn.velocity:flat(), 0.01)
    assert.near(100, pawn.position.x, GAP)
  end)

  it("of 1 km/s is stopped by one triangle", function()
    local corners = { { 3000, -9e3, -9e3 }, { 3000, 9e3, -9e3 }, { 3000, 0, 9e3 } }
    world:add_mesh { vertices = corners, triangles = { { 1, 2, 3 } } }
    pawn:launch { 100000, 0, 300 }
    run(world, 1)
    near_vec({ 2966, 0, 0 }, pawn.position, GAP)
  end)

  it("raises no jump", function()
    local heard = listen(world, "jump", "land")
    pawn:launch { 0, 0, 500 }
    run(world, 1)
    assert.same({ "land" }, pluck(heard, "type"))
  end)

  it("is ended by a teleport, which keeps the input", function()
    pawn:move(1, 0)
    pawn:launch { 0, 900, 900 }
    world:step()
    pawn:teleport { 0, 100, 0 }
    near_vec({ 0, 0, 0 }, pawn.velocity)
    run(world, 1)
    near_vec({ SPEED, 0, 0 }, pawn.velocity, 0.01)
    assert.near(100, pawn.position.y, 1e-9)
  end)
end)

describe("a modifier", function()
  local function speed() return pawn:tuning().max_speed end

  it("replaces the one of its name, time and all", function()
    pawn:modify("spell", { max_speed = 2, jump_speed = 0 }, 0.5)
    pawn:modify("spell", { max_speed = 3 })
    run(world, 1)
    assert.same({ 3 * SPEED, 930 }, { speed(), pawn:tuning().jump_speed })
  end)

  it("acts on its seconds of ticks, rounded up", function()
    pawn:tune { acceleration = 1e9 }
    pawn:move(1, 0)
    for ticks, seconds in ipairs { 0.01 * world.dt, 2 * world.dt, 2.1 * world.dt } do
      pawn:modify("dash", { max_speed = 2 }, seconds)
      local fast = 0
      for _ = 1, 6 do
        world:step()
        if pawn.velocity.x > 1.5 * SPEED then fast = fast + 1 end
      end
      assert.equal(ticks, fast)
    end
  end)

  it("expires on a pawn at rest, and frees one that it rooted", function()
    pawn:modify("giant", { height = 2 }, 1)
    run(world, 0.5)
    assert.equal(352, pawn.height)
    run(world, 1)
    assert.equal(176, pawn.height)
    pawn:modify("root", { max_speed = 0 }, 1)
    pawn:move(1, 0)
    run(world, 0.9)
    assert.equal(0, pawn.position.x)
    run(world, 1)
    assert.near(SPEED, pawn.velocity.x, 0.01)
  end)

  it("multiplies in order of name, whatever the order of the calls", function()
    local other = world:spawn { position = { 500, 0, 0 } }
    local factors = { a = 0.1, b = 0.7, c = 1.3 }
    for _, name in ipairs { "c", "a", "b" } do pawn:modify(name, { max_speed = factors[name] }) end
    for _, name in ipairs { "b", "c", "a" } do other:modify(name, { max_speed = factors[name] }) end
    assert.same({ SPEED * 0.1 * 0.7 * 1.3, speed() }, { speed(), other:tuning().max_speed })
  end)

  it("stays through a change of profile, and is clamped to the range", function()
    pawn:modify("odd", { max_speed = 2, radius = 1000 })
    world:tune("scout", { max_speed = 800 })
    pawn.profile = "scout"
    assert.same({ 1600, 500, 1000 }, { speed(), pawn:tuning().radius, pawn:tuning().height })
  end)

  it("that swells a pawn by a wall moves it out of the wall", function()
    box(world, { 35, -900, 0 }, { 36, 900, 900 })
    pawn:modify("giant", { radius = 3, height = 3 })
    world:step()
    stage.is_free(pawn)
    between(-70, 35 - 102 + 0.1, pawn.position.x)
  end)
end)

describe("a surface", function()
  it("of mud slows a pawn only while it stands on it", function()
    box(world, { 500, -500, 0 }, { 1000, 500, 1 }, { surface = { max_speed = 0.25, jump_speed = 0.5 } })
    pawn:move(1, 0)
    stage.await(world, 3, function() return pawn.position.x > 700 end)
    assert.near(SPEED / 4, pawn.velocity.x, 0.01)
    pawn:jump()
    assert.near(1 + APEX / 4, top_of_flight(pawn), BETWEEN_TICKS)
    assert.near(SPEED, pawn.velocity.x, 0.01)
  end)

  it("is felt where it lies level with the floor, and the newest of two", function()
    local belt = box(world, { -100, -500, -1 }, { 300, 500, 0 }, { surface_velocity = { 200, 0, 0 } })
    run(world, 0.5)
    assert.near(100, pawn.position.x, 0.01)
    assert.equal(belt, pawn.floor.collider)
    local mud = box(world, { -100, -500, -1 }, { 300, 500, 0 }, { surface = { max_speed = 0.5 } })
    assert.equal(SPEED / 2, pawn:tuning().max_speed)
    mud:remove()
    run(world, 3)
    assert.is_true(pawn.position.x > 300)
    near_vec({ 0, 0, 0 }, pawn.velocity, 0)
  end)

  describe("that is a conveyor", function()
    before_each(function()
      box(world, { -1000, -500, 0 }, { 1000, 500, 10 }, { surface_velocity = { 200, 0, 0 } })
      run(world, 0.5)
    end)

    it("adds to a walk", function()
      pawn:move(-1, 0)
      run(world, 1)
      near_vec({ 200 - SPEED, 0, 0 }, pawn.velocity, 0.01)
    end)

    it("passes its speed on at a jump", function()
      local x = pawn.position.x
      pawn:jump()
      assert.near(x + 200 * elapse(world, 2), pawn.position.x, GAP)
    end)

    it("holds a pawn against a wall without crushing it", function()
      local crushes = listen(world, "crush")
      box(world, { 400, -500, 0 }, { 401, 500, 500 })
      run(world, 3)
      stage.rests(pawn)
      near_vec({ 366, 0, 10 }, pawn.position, GAP)
      near_vec({ 0, 0, 0 }, pawn.velocity, 0.01)
      assert.equal(0, #crushes)
    end)

    it("drops a pawn at its end", function()
      run(world, 7)
      between(1000, 1100, pawn.position.x)
      stage.rests(pawn)
    end)
  end)
end)

describe("a jump", function()
  it("in the tick of a teleport is made from the floor that the pawn was put on", function()
    pawn:teleport { 500, 0, 0 }
    pawn:jump()
    assert.near(APEX, top_of_flight(pawn), BETWEEN_TICKS)
    assert.equal(1, #jumps)
  end)

  it("in the tick of a teleport into the air is dropped", function()
    pawn:teleport { 500, 0, 100 }
    pawn:jump()
    run(world, 1)
    assert.same({ 0, "walking" }, { #jumps, pawn.mode })
  end)
end)

describe("a landing", function()
  it("is reported when the pawn runs off that floor in the same tick", function()
    local plank = box(world, { 0, -100, 990 }, { 60, 100, 1000 })
    local heard = {}
    for _, name in ipairs { "land", "fall" } do
      world:on(name, function(_, event) heard[#heard + 1] = { name, event.collider, event.speed } end)
    end
    pawn:teleport { 0, 0, 1001 }
    pawn:launch { 200 / stage.dt, 0, -20 / stage.dt }
    world:step()
    assert.same({ "falling", 2, "land", "fall" }, { pawn.mode, #heard, heard[1][1], heard[2][1] })
    assert.equal(plank, heard[1][2])
    between(20 / stage.dt, 20 / stage.dt + 1960 * stage.dt + 1e-6, heard[1][3])
  end)
end)
