local gait = require "gait"
local stage = require "play.stage"

local near, near_vec, between, box, elapse = assert.near, stage.near_vec, stage.between, stage.box, stage.elapse
local SPEED, GAP, JUMP, GRAVITY = stage.SPEED, stage.GAP, 930, 1960

local function stander(world, tuning, position)
  local pawn = world:spawn { position = position or { 0, 0, 0 } }
  pawn:tune(tuning or {})
  elapse(world, 0.5)
  return pawn
end

local function faller(world, tuning, position)
  local pawn = world:spawn { position = position }
  pawn:tune(tuning)
  return pawn
end

local function log(world, ...)
  local heard = {}
  for _, name in ipairs { ... } do
    world:on(name, function(_, event) table.insert(heard, event.action and name .. " " .. event.action or name) end)
  end
  return heard
end

describe("the shape of a jump", function()
  local SHAPE = { fall_gravity = 2.5, apex_gravity = 0.4, apex_speed = 170, max_fall_speed = 1100 }

  -- The height after `t` seconds, by the formula for each piece.
  local function height_at(t)
    local z, v = 0, JUMP
    for _, piece in ipairs { { 170, 1 }, { 0, 0.4 }, { -170, 0.4 * 2.5 }, { -1100, 2.5 } } do
      local g = GRAVITY * piece[2]
      local span = math.min(t, (v - piece[1]) / g)
      z, v, t = z + v * span - g * span ^ 2 / 2, v - g * span, t - span
    end
    return z + v * t
  end

  it("is exact in every tick, through the apex and up to the fastest fall", function()
    for _, rate in ipairs { 10, stage.rate, 1000 } do
      local world = gait.world { tick_rate = rate }
      local floor = box(world, { -100, -100, -10 }, { 100, 100, 0 })
      local pawn = stander(world, SHAPE)
      local start = pawn.position.z
      pawn:jump()
      for n = 1, 2 * rate do
        world:step()
        if n == 1 then floor:remove() end
        near(height_at(n / rate), pawn.position.z - start, 2e-4) -- A move under 1e-4 cm is not made.
      end
    end
  end)

  it("is the same along a tilted up", function()
    local world, up = stage.empty_world(), gait.vec(1, -2, 2) / 3
    local pawn = faller(world, SHAPE, { 0, 0, 0 })
    pawn.up = up
    local start = pawn.position
    pawn:launch(up * JUMP)
    local seconds = elapse(world, 1.5)
    near_vec(start + up * height_at(seconds), pawn.position, 1e-6)
  end)

  it("leaves air_drag no say in the speed that input gives", function()
    local world = stage.flat_world()
    local pawn = stander(world, { air_drag = 5000 })
    pawn:move(1, 0)
    elapse(world, 0.5)
    pawn:jump()
    elapse(world, 0.7)
    near(SPEED, pawn.velocity.x, 1e-9)
  end)
end)

describe("jumps_left", function()
  it("counts down, and comes back on a floor", function()
    local world = stage.flat_world()
    local pawn = stander(world, { max_jumps = 2 })
    for left = 2, 0, -1 do
      assert.equal(left, pawn.jumps_left)
      pawn:jump()
      world:step()
    end
    stage.await_mode(pawn, "walking", 3)
    assert.equal(2, pawn.jumps_left)
  end)

  it("gives more jumps than max_jumps, until the next floor", function()
    local world = stage.flat_world()
    local pawn, heard = stander(world), log(world, "jump")
    pawn.jumps_left = 3
    box(world, { 40, -50, 0 }, { 50, 50, 10 }) -- A change nearby is no new floor.
    for _ = 1, 5 do
      elapse(world, 0.1)
      pawn:jump()
    end
    stage.await_mode(pawn, "walking", 4)
    assert.same({ 3, 1 }, { #heard, pawn.jumps_left })
  end)

  it("is right in the tick that walks off an edge, and can be set there", function()
    for coyote_time, left in pairs { [0] = 0, [0.2] = 1 } do
      local world = stage.empty_world()
      box(world, { -100, -100, -10 }, { 100, 100, 0 })
      local pawn, heard = stander(world, { coyote_time = coyote_time }), log(world, "jump")
      pawn:move(1, 0)
      stage.await_mode(pawn, "falling", 2)
      assert.equal(left, pawn.jumps_left)
      pawn.jumps_left = 1
      elapse(world, 0.5)
      pawn:jump()
      world:step()
      assert.same({ 1, 0 }, { #heard, pawn.jumps_left })
    end
  end)

  it("takes a jump away, and refuses what is no count", function()
    local world = stage.flat_world()
    local pawn = stander(world)
    pawn.jumps_left = 0
    pawn:jump()
    stage.rests(pawn)
    for _, bad in ipairs { -1, 1.5, 1001 } do
      assert.error_matches(function() pawn.jumps_left = bad end, "jumps_left")
    end
  end)
end)

describe("walls", function()
  local MOVES = { wall_slide_speed = 150, wall_jump_speed = 800, wall_jump_push = 500 }

  local function by_a_wall(tuning, rate)
    local world = gait.world { tick_rate = rate or stage.rate }
    local wall = box(world, { 100, -5000, -5000 }, { 200, 5000, 5000 })
    local pawn = faller(world, MOVES, { 65.9, 0, 0 })
    pawn:tune(tuning or {})
    pawn:move(1, 0)
    return world, pawn, wall
  end

  it("slow a fall in every tick, whatever the steering, the rate and air_control", function()
    for _, steering in ipairs { "axial", "planar", "quake" } do
      for rate, air_control in pairs { [stage.rate] = 0, [1000] = 1 } do
        local world, pawn = by_a_wall({ steering = steering, air_control = air_control }, rate)
        elapse(world, 0.2)
        elapse(world, 0.3, function() near(-150, pawn.velocity.z, 1e-9) end)
      end
    end
  end)

  it("do not slow a pawn that goes along them", function()
    local world, pawn = by_a_wall()
    pawn:move(0.1, 1)
    near(-GRAVITY * elapse(world, 0.5), pawn.velocity.z, 1e-6)
  end)

  it("work along a tilted up", function()
    local world, pawn = by_a_wall()
    pawn.up = { 0, 3, 4 }
    elapse(world, 0.5)
    near_vec(pawn.up * -150, pawn.velocity, 1e-6)
    pawn:move(0, 0)
    pawn:jump()
    world:step()
    near_vec(pawn.up * (800 - GRAVITY * stage.dt) + { -500, 0, 0 }, pawn.velocity, 1e-6)
  end)

  it("that move add their velocity to a slide and a jump", function()
    local world, pawn, wall = by_a_wall()
    wall.velocity = { 0, 0, -300 }
    elapse(world, 0.5)
    near(-450, pawn.velocity.z, 1e-6)
    pawn:jump()
    world:step()
    near(500 - GRAVITY * stage.dt, pawn.velocity.z, 1e-6)
  end)

  it("give one jump for one touch, which keeps the speed along the wall and the jump in the air", function()
    local world, pawn = by_a_wall { max_jumps = 2, max_input = 2 }
    local heard = log(world, "jump", "wall_jump")
    pawn:move(1, 0.3)
    elapse(world, 0.5)
    pawn:move(0, 0.3)
    pawn:jump()
    world:step()
    near(-500, pawn.velocity.x, 1e-6)
    near(0.3 * SPEED, pawn.velocity.y, 1e-6)
    assert.equal(1, pawn.jumps_left)
    pawn.jumps_left = 0
    pawn:jump()
    world:step()
    assert.same({ "jump", "wall_jump" }, heard)
  end)

  it("throw a pawn straight out of a corner", function()
    local world, pawn = by_a_wall()
    box(world, { -5000, 34.1, -5000 }, { 5000, 100, 5000 })
    pawn:move(1, 1)
    elapse(world, 0.3)
    pawn:move(0, 0)
    pawn:jump()
    world:step()
    near_vec({ -500 / math.sqrt(2), -500 / math.sqrt(2), 800 - GRAVITY * stage.dt }, pawn.velocity, 1e-6)
  end)

  it("still give a jump just after the input has turned away", function()
    local world, pawn = by_a_wall()
    elapse(world, 0.3)
    pawn:move(-1, 0)
    elapse(world, 0.05)
    pawn:jump()
    world:step()
    near(800 - GRAVITY * stage.dt, pawn.velocity.z, 1e-6)
  end)

  it("are not slopes, nor other pawns", function()
    local world = stage.empty_world()
    world:add_box { center = { 0, 0, 0 }, size = { 9000, 9000, 10 }, pitch = 55 }
    local pawn, heard = faller(world, MOVES, { 0, 0, 60 }), log(world, "jump")
    local other = faller(world, {}, { 0, 68.5, 60 })
    other:move(1, 0)
    pawn:move(1, 0.5)
    elapse(world, 0.6, function() pawn:jump() end)
    assert.same({}, heard)
    assert.is_true(pawn.velocity.z < -500)
  end)
end)

describe("a mantle", function()
  local function at_a_ledge(tuning, options)
    local world = stage.flat_world()
    local ledge = box(world, { 100, -500, 0 }, { 9000, 500, 300 }, options)
    local pawn = stander(world, { mantle_height = 120 }, { 60, 0, 0 })
    pawn:tune(tuning or {})
    pawn:move(1, 0)
    elapse(world, 0.3)
    pawn:jump()
    return world, pawn, ledge
  end

  for name, tuning in pairs {
    ["with no air control"] = { air_control = 0, steering = "planar" },
    ["with quake steering"] = { steering = "quake", air_control = 0.1 },
    ["with a heavy apex and fall"] = { apex_gravity = 3, apex_speed = 300, fall_gravity = 3 },
    ["with a wall slide"] = { wall_slide_speed = 100 },
  } do
    it("gets over the edge at the first try " .. name, function()
      local world, pawn = at_a_ledge(tuning)
      local heard = log(world, "mantle", "land")
      elapse(world, 1.5)
      near(300, pawn.position.z, GAP)
      assert.same({ "mantle", "land" }, heard)
    end)
  end

  it("is not cut short by letting go of the jump", function()
    local world, pawn = at_a_ledge { jump_cut = 0 }
    world:on("mantle", function() pawn:stop_jump() end)
    elapse(world, 1.5)
    near(300, pawn.position.z, GAP)
  end)

  it("catches a pawn that falls past the ledge", function()
    local world, pawn = at_a_ledge { air_control = 0 }
    pawn:teleport { 65.5, 0, 290 }
    pawn:launch { 0, 0, -900 }
    elapse(world, 1.5)
    near(300, pawn.position.z, GAP)
  end)

  it("follows a ledge that rises", function()
    local world, pawn, ledge = at_a_ledge { mantle_height = 160 }
    ledge.velocity = { 0, 0, 100 }
    elapse(world, 1.5)
    assert.equal(ledge, pawn.floor.collider)
  end)

  it("needs a floor on top, and room there", function()
    local _, barred = at_a_ledge({}, { can_step_up = false })
    between(0, stage.APEX + GAP, stage.top_of_flight(barred, 1.5))
    local world, pawn = at_a_ledge()
    box(world, { 100, -500, 400 }, { 9000, 500, 500 })
    between(0, stage.APEX + GAP, stage.top_of_flight(pawn, 1.5))
  end)
end)

describe("quake steering", function()
  local QUAKE = { steering = "quake", max_speed = 812.8, acceleration = 8128, air_control = 0.1, jump_buffer = 0.2 }

  it("brakes a shove by friction, to a dead stop", function()
    local world = stage.flat_world()
    local pawn = stander(world, QUAKE)
    pawn:launch { 1000, 0, 0 }
    world:step()
    near(1000 * (1 - 6 * stage.dt), pawn.velocity.x, 1e-9)
    elapse(world, 1)
    stage.rests(pawn)
    pawn:tune { stop_speed = 0 }
    pawn:launch { 1000, 0, 0 }
    elapse(world, 1.5)
    near_vec({ 0, 0, 0 }, pawn.velocity, 0)
  end)

  it("loses nothing in hops that leave the floor at once, and lets strafing add to a launch", function()
    local world = stage.flat_world()
    local pawn, heard = stander(world, QUAKE), log(world, "jump")
    pawn:launch { 1500, 0, 300 }
    elapse(world, 2, function() pawn:jump() end)
    near(1500, pawn.velocity.x, 1e-9)
    assert.equal(2, #heard)
    pawn:move(0, 1)
    elapse(world, 0.2, function() pawn:jump() end)
    assert.is_true(pawn.velocity:length() > 1505)
  end)

  it("rides a moving floor, and still walks to a goal", function()
    local world = stage.empty_world()
    local floor = box(world, { -900, -900, -10 }, { 900, 900, 0 })
    local pawn, heard = stander(world, QUAKE), log(world, "arrive")
    floor.velocity = { 400, 0, 0 }
    elapse(world, 0.2)
    pawn:jump()
    elapse(world, 1.5)
    near(floor.position.x, pawn.position.x, 0.01)
    floor.velocity = { 0, 0, 0 }
    pawn:walk_to { 500, 500, 0 }
    elapse(world, 2)
    assert.same({ "arrive" }, heard)
    near_vec({ 500, 500, 0 }, pawn.position, GAP)
  end)
end)

describe("steer", function()
  for _, steering in ipairs { "axial", "planar", "quake" } do
    it("holds its way while the pawn turns, under " .. steering .. " steering", function()
      local world = stage.flat_world()
      local pawn = stander(world, { steering = steering, acceleration = 9000 })
      pawn:steer { 30, 40, 500 }
      elapse(world, 1, function() pawn.yaw = pawn.yaw + 17 end)
      near_vec({ 0.6 * SPEED, 0.8 * SPEED, 0 }, pawn.velocity, 1e-6)
      pawn:steer { 0, -0.5, 0 }
      elapse(world, 2)
      near_vec({ 0, -SPEED / 2, 0 }, pawn.velocity, 0.1)
      pawn:steer { 0, 0, 0 }
      elapse(world, 1)
      stage.rests(pawn)
    end)
  end

  it("leads a flier, and a tilted pawn along its floor", function()
    local world = stage.empty_world()
    box(world, { -10, -5000, -5000 }, { 0, 5000, 5000 })
    local flier, walker = world:spawn { position = { 900, 0, 0 } }, world:spawn { position = { 100, 0, 0 } }
    flier.mode, walker.up = "flying", { 1, 0, 0 }
    walker:tune { face_movement = true }
    flier:steer { 0, 3, 4 }
    walker:steer { 0, 3, -4 }
    elapse(world, 1)
    near_vec({ 0, 0.6 * SPEED, 0.8 * SPEED }, flier.velocity, 1e-6)
    near_vec({ 0, 0.6 * SPEED, -0.8 * SPEED }, walker.velocity, 1e-6)
    near_vec({ 0, 0.6, -0.8 }, walker.forward, 1e-9)
  end)

  it("is ended by a move and by a goal", function()
    local world = stage.flat_world()
    local pawn = stander(world)
    pawn:steer { 0, 1, 0 }
    pawn:move(0, 0)
    stage.rests(pawn)
    pawn:steer { 0, 1, 0 }
    pawn:walk_to { 100, 0, 0 }
    elapse(world, 2)
    near_vec({ 100, 0, 0 }, pawn.position, GAP)
  end)

  it("turns the shorter way round", function()
    local world = stage.flat_world()
    local pawn = stander(world, { face_movement = true, turn_rate = 20 })
    pawn.yaw = 170
    pawn:steer { -1, -1, 0 }
    elapse(world, 1)
    near(-170, pawn.yaw, 1e-9)
  end)
end)

describe("turn_rate", function()
  for _, method in ipairs { "walk_to", "go_to" } do
    it("holds back the yaw in " .. method .. ", and leaves the path as it is", function()
      local worlds, pawns = {}, {}
      for i, turn_rate in ipairs { 0, 90 } do
        worlds[i] = stage.empty_world()
        box(worlds[i], { -1000, -1000, -10 }, { 1000, 2000, 0 })
        if method == "go_to" then box(worlds[i], { -200, 400, 0 }, { 200, 500, 300 }) end
        pawns[i] = stander(worlds[i], { turn_rate = turn_rate })
        pawns[i][method](pawns[i], { 0, 1500, 0 })
      end
      local pawn, yaw = pawns[2], 0
      elapse(worlds[2], 4, function()
        worlds[1]:step()
        between(0, 90 * stage.dt + 1e-9, math.abs(pawn.yaw - yaw))
        yaw = pawn.yaw
        near_vec({ math.cos(math.rad(yaw)), math.sin(math.rad(yaw)), 0 }, pawn.forward, 1e-9)
        near_vec(pawns[1].position, pawn.position, 0)
      end)
      near_vec({ 0, 1500, 0 }, pawn.position, GAP)
      near(pawns[1].yaw, pawn.yaw, 1e-6)
    end)
  end

  it("leaves a pawn whose goal is dropped going by the way that it faces", function()
    local world = stage.flat_world()
    local pawn = stander(world, { turn_rate = 30 })
    pawn:walk_to { 0, 1500, 0 }
    elapse(world, 0.5)
    pawn:move(1, 0)
    elapse(world, 1)
    near(15, pawn.yaw, 1e-6)
    near_vec(pawn.forward * SPEED, pawn.velocity, 1e-6)
  end)
end)
