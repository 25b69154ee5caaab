local gait = require "gait"
local host = require "gait.host"
local stage = require "play.stage"

local near, near_vec, box, elapse = assert.near, stage.near_vec, stage.box, stage.elapse
local SPEED, GAP = stage.SPEED, stage.GAP

local function declare(world)
  world:action("sprint", { modify = { max_speed = 1.5 } })
  world:action("dash", { velocity = { 1000, 0, 0 }, seconds = 0.33, cooldown = 1 })
  world:action("leap", { launch = { 300, 0, 980 } })
end

local function scene(world)
  world = world or stage.flat_world()
  declare(world)
  local pawn, heard = world:spawn { name = "hero", position = { 0, 0, 0 } }, {}
  elapse(world, 0.5)
  for _, name in ipairs { "action", "action_end" } do
    world:on(name, function(_, event) table.insert(heard, name .. " " .. event.action) end)
  end
  return world, pawn, heard
end

describe("an action", function()
  it("raises its events once, however long it is held", function()
    local world, pawn, heard = scene()
    pawn:act "dash"
    elapse(world, 3)
    assert.same({ "action dash", "action_end dash" }, heard)
    local over = { held = true, running = false, denied = false, seconds_left = 0, cooldown_left = 0 }
    assert.same(over, pawn:action "dash")
  end)

  it("runs for a tick if it is let go before that, and starts over at a new press", function()
    local world, pawn, heard = scene()
    pawn:act "sprint"
    pawn:act("sprint", false)
    world:step()
    assert.equal(1.5 * SPEED, pawn:tuning().max_speed)
    world:step()
    assert.equal(SPEED, pawn:tuning().max_speed)
    for _ = 1, 2 do
      pawn:act "sprint"
      world:step()
    end
    assert.same({ "action sprint", "action_end sprint", "action sprint", "action_end sprint", "action sprint" }, heard)
    local sources = pawn:explain "max_speed"
    assert.same({ kind = "action", name = "sprint", factor = 1.5, value = 1.5 * SPEED }, sources[#sources])
  end)

  it("is ready again exactly when its cooldown is over", function()
    local world, pawn = scene()
    local starts = {}
    world:on("action", function() table.insert(starts, world.tick) end)
    pawn:act "dash"
    world:step()
    near(0.33 - stage.dt, pawn:action("dash").seconds_left, 1e-9)
    near(1 - stage.dt, pawn:action("dash").cooldown_left, 1e-9)
    elapse(world, 1.5, function() pawn:act "dash" end)
    assert.same({ starts[1], starts[1] + stage.rate }, starts)
  end)

  it("can be denied to one pawn, which also ends it", function()
    local world, pawn, heard = scene()
    local other = world:spawn { position = { 0, 500, 0 } }
    pawn:deny "dash"
    pawn:act "dash"
    other:act "dash"
    stage.rests(pawn)
    near(330, other.position.x, 1e-6)
    pawn:act "sprint"
    world:step()
    pawn:deny "sprint"
    world:step()
    assert.equal("action_end sprint", heard[#heard])
    pawn:deny("dash", false)
    pawn:act "dash"
    elapse(world, 1)
    near(330, pawn.position.x, 1e-6)
  end)

  it("takes a new declaration at once", function()
    local world, pawn = scene()
    pawn:move(1, 0)
    pawn:act "sprint"
    elapse(world, 1)
    world:action("sprint", { modify = { max_speed = 2 } })
    elapse(world, 1)
    near(2 * SPEED, pawn.velocity.x, 1e-9)
    assert.same({ name = "sprint", modify = { max_speed = 2 } }, world:actions()[1])
  end)

  it("multiplies with modifiers and surfaces", function()
    local world = stage.empty_world()
    box(world, { -100, -100, -10 }, { 9000, 100, 0 }, { surface = { max_speed = 0.5 } })
    local _, pawn = scene(world)
    pawn:modify("slow", { max_speed = 0.5 })
    pawn:move(1, 0)
    pawn:act "sprint"
    elapse(world, 1)
    pawn:jump()
    elapse(world, 1.5, function() near(SPEED * 1.5 / 4, pawn.velocity.x, 1e-9) end)
  end)

  it("launches in the pawn's frame, and off a moving floor", function()
    local world = stage.empty_world()
    local floor = box(world, { -900, -900, -10 }, { 900, 900, 0 })
    local _, pawn = scene(world)
    floor.velocity, pawn.yaw = { 500, 0, 0 }, 90
    elapse(world, 0.2)
    pawn:act "leap"
    near(245, stage.top_of_flight(pawn, 0.9), GAP)
    local seconds = math.ceil(0.9 * stage.rate - 1e-9) * stage.dt
    near_vec({ floor.position.x, 300 * seconds, pawn.position.z }, pawn.position, 0.01)
  end)

  it("is refused with its cause, and changes nothing", function()
    local world, pawn = scene()
    local hash = world:hash()
    for message, call in pairs {
      ["did you mean 'dash'"] = function() pawn:act "dahs" end,
      ["did you mean 'cooldown'"] = function() world:action("dash", { cooldwn = 1 }) end,
      ["seconds is %-1"] = function() world:action("dash", { seconds = -1 }) end,
      ["not both"] = function() world:action("dash", { velocity = { 1, 0, 0 }, launch = { 1, 0, 0 } }) end,
      ["takes no factor"] = function() world:action("dash", { modify = { steering = 2 } }) end,
      ["velocity"] = function() world:action("dash", { velocity = { math.huge, 0, 0 } }) end,
      ["whether to act"] = function() pawn:act("dash", 1) end,
    } do
      assert.error_matches(call, message)
    end
    assert.equal(hash, world:hash())
    for n = 4, 16 do world:action("spell " .. n) end
    assert.error_matches(function() world:action "one more" end, "at most 16 actions")
    pawn:act "spell 16"
    world:step()
    assert.is_true(pawn:action("spell 16").running)
  end)
end)

describe("a dash", function()
  it("covers its length exactly, and hands over to the input", function()
    local world, pawn = scene()
    pawn.yaw = 90
    pawn:act "dash"
    elapse(world, 1)
    near_vec({ 0, 330, pawn.position.z }, pawn.position, 1e-6)
    world:action("dash", { velocity = { 1000, 0, 0 }, seconds = 0.25 })
    pawn:move(1, 0)
    pawn:act "dash"
    elapse(world, 0.25)
    world:step()
    near_vec({ 0, SPEED, 0 }, pawn.velocity, 1e-6)
  end)

  it("climbs stairs, and follows a slope down", function()
    local world = stage.flat_world()
    world:add_mesh(stage.mesh_of(stage.stairs(100, 4)))
    local _, pawn = scene(world)
    pawn:act "dash"
    elapse(world, 1)
    near_vec({ 330, 0, 72 }, pawn.position, 1)

    world = stage.empty_world()
    local corners = { { -900, -900, 300 }, { -900, 900, 300 }, { 1800, 0, -600 } }
    world:add_mesh { vertices = corners, triangles = { { 1, 2, 3 } } }
    _, pawn = scene(world)
    pawn:act "dash"
    elapse(world, 1, function() assert.equal("walking", pawn.mode) end)
  end)

  it("stops at a wall and at another pawn", function()
    local world, pawn = scene()
    local other = world:spawn { position = { 200, 0, 0 } }
    box(world, { -100, -500, 0 }, { -99, 500, 300 })
    pawn:act "dash"
    elapse(world, 1)
    near(0, stage.clearance(pawn, other), GAP)
    pawn.yaw = 180
    pawn:act "dash"
    elapse(world, 1)
    near(-65, pawn.position.x, GAP)
  end)

  it("holds a tilted pawn in the air, which then falls from rest", function()
    local world = stage.empty_world()
    local _, pawn = scene(world)
    pawn.up = { 1, 1, 0 }
    local start = pawn.position
    pawn:act "dash"
    elapse(world, 0.33)
    near_vec(start + pawn.forward * 330, pawn.position, 1e-6)
    world:step()
    near_vec(pawn.up * (-1960 * stage.dt), pawn.velocity, 1e-6)
  end)

  it("is relative to a moving floor, also over its gaps", function()
    local world = stage.empty_world()
    local halves = { { { -900, -900, -50 }, { 60, 900, 0 } }, { { 260, -900, -50 }, { 900, 900, 0 } } }
    local deck = world:add_mesh(stage.mesh_of(halves))
    local _, pawn = scene(world)
    deck.velocity = { 0, 200, 100 }
    elapse(world, 0.2)
    pawn:act "dash"
    elapse(world, 1)
    near_vec(deck.position + { 330, 0, 0 }, pawn.position, GAP)
  end)

  it("goes up and down, and keeps a jump waiting", function()
    local world, pawn = scene()
    world:action("dash", { velocity = { 0, 0, 1000 }, seconds = 0.33 })
    pawn:act "dash"
    near(330, stage.top_of_flight(pawn, 0.4), GAP)
    world:action("dash", { velocity = { 0, 0, -3000 }, seconds = 0.25 })
    pawn:tune { jump_buffer = 0.5 }
    pawn:act "dash"
    pawn:jump()
    elapse(world, 0.25)
    assert.equal("walking", pawn.mode)
    near(stage.APEX, stage.top_of_flight(pawn, 1), 3)
  end)

  it("gives way to a jump pad", function()
    local world, pawn = scene()
    box(world, { 100, -100, 0 }, { 150, 100, 10 }, { trigger = true, launch = { 0, 0, 980 } })
    pawn:act "dash"
    near(245, stage.top_of_flight(pawn, 1), GAP)
  end)
end)

describe("a pawn that acts", function()
  -- Each gives something of the hero's mass that touches its front.
  local loads = {
    crate = function(world) return box(world, { 34.05, -50, 0 }, { 134.05, 50, 100 }, { mass = 80 }) end,
    pawn = function(world) return world:spawn { position = { 68.05, 0, 0 } } end,
  }

  local function speed_of(load, world, seconds)
    local from = load.position.x
    local elapsed = elapse(world, seconds)
    return (load.position.x - from) / elapsed
  end

  for name, add_load in pairs(loads) do
    it("pushes a " .. name .. " at its share of a sprint", function()
      local world, pawn = scene()
      local load = add_load(world)
      pawn:tune { push_pawns = true }
      pawn:move(1, 0)
      pawn:act "sprint"
      elapse(world, 1)
      near(1.5 * SPEED / 2, speed_of(load, world, 1), 0.1)
    end)

    it("pushes a " .. name .. " at its share of a dash, with no input", function()
      local world, pawn = scene()
      local load = add_load(world)
      pawn:tune { push_pawns = true }
      world:step()
      pawn:act "dash"
      near(1000 / 2, speed_of(load, world, 0.3), 1)
    end)
  end

  it("knocks a crate that it touches by a launch", function()
    local world, pawn = scene()
    local crate = loads.crate(world)
    world:action("lunge", { launch = { 1000, 0, 0 } })
    pawn:act "lunge"
    world:step()
    near(1000 / 2 - 2000 * stage.dt, crate.velocity.x, 1e-6)
  end)
end)

describe("actions in stored state", function()
  local function midway()
    local world, pawn = scene()
    pawn:steer { 0, 1, 0 }
    pawn:deny "leap"
    pawn:act "sprint"
    pawn:act "dash"
    elapse(world, 0.1)
    return world, pawn
  end

  it("come back from a snapshot, with their declarations", function()
    local world = midway()
    local copy = stage.flat_world()
    copy:restore(world:snapshot())
    assert.same(world:actions(), copy:actions())
    for _, each in ipairs { world, copy } do elapse(each, 1) end
    assert.equal(world:hash(), copy:hash())
    copy:action("leap", { launch = { 300, 0, 981 } })
    assert.not_equal(world:hash(), copy:hash())
  end)

  it("go by name to a world of another rate, which declares them later and in another order", function()
    local world, pawn = midway()
    local other = gait.world { tick_rate = 2 * stage.rate }
    box(other, { -900, -900, -10 }, { 900, 900, 0 })
    other:action "wave"
    other:action "leap"
    local twin = other:spawn {}
    host.set_pawn_state(twin, (host.pawn_state(pawn)))
    declare(other)
    for _, name in ipairs { "sprint", "dash", "leap" } do
      for key, value in pairs(pawn:action(name)) do
        if type(value) == "number" then near(value, twin:action(name)[key], 1e-9) end
        if type(value) == "boolean" then assert.equal(value, twin:action(name)[key]) end
      end
    end
    assert.is_false(twin:action("wave").running)
    for _, each in ipairs { world, other } do elapse(each, 0.5) end
    near(330, twin.position.x, 1e-6)
  end)
end)
