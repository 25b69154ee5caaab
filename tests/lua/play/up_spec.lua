local gait = require "gait"
local stage = require "play.stage"
local await, await_mode, between, box = stage.await, stage.await_mode, stage.between, stage.box
local listen, near_vec, run, GAP, SPEED = stage.listen, stage.near_vec, stage.run, stage.GAP, stage.SPEED

describe("a new up", function()
  local world, pawn
  before_each(function()
    world = stage.flat_world()
    pawn = world:spawn { position = { 0, 0, 1000 } }
  end)

  it("turns a pawn by the shortest arc about its centre", function()
    pawn.up = { -2, 0, 0 }
    near_vec({ 88, 0, 1088 }, pawn.position)
    near_vec({ -1, 0, 0 }, pawn.up)
    near_vec({ 0, 0, 1 }, pawn.forward)
    near_vec({ 0, 1, 0 }, pawn.right)
    pawn.up = { 0, 0, 1 }
    near_vec({ 0, 0, 1000 }, pawn.position)
    near_vec({ 1, 0, 0 }, pawn.forward)
  end)

  it("is what yaw turns about", function()
    pawn.up = { 1, 2, -3 }
    local right = pawn.right
    pawn.yaw = pawn.yaw + 90
    near_vec(right, pawn.forward)
    near_vec(pawn.up, pawn.forward:cross(pawn.right))
  end)

  it("keeps the velocity of a flight", function()
    pawn:launch { 300, 0, 500 }
    pawn.up = { 0, 1, 0 }
    near_vec({ 300, -1960 * stage.elapse(world, 0.5), 500 }, pawn.velocity, 0.01)
  end)

  it("changes nothing if it is the old one", function()
    local twin = world:spawn { position = { 0, 500, 1000 } }
    for _, each in ipairs { pawn, twin } do each:move(1, 0) end
    run(world, 2, function() pawn.up = { 0, 0, 5 } end)
    near_vec(twin.position - { 0, 500, 0 }, pawn.position)
  end)

  it("never turns a pawn through a wall", function()
    world:add_mesh(stage.mesh_of { { { 35, -900, 0 }, { 36, 900, 2000 } } })
    await_mode(pawn, "walking", 2)
    pawn.up = { -1, 0, 0 }
    run(world, 1)
    assert.near(35, pawn.position.x, GAP)
  end)

  it("takes a pawn at rest off the floor", function()
    box(world, { -900, -900, 2000 }, { 900, 900, 2001 })
    run(world, 3)
    pawn.up = { 0, 0, -1 }
    run(world, 2)
    near_vec({ 0, 0, 2000 }, pawn.position, GAP)
    stage.rests(pawn)
  end)
end)

-- One course, walked upright and then with the whole world turned.
describe("a pawn in a turned world", function()
  local function walk(up)
    local world = stage.empty_world()
    local pawn = world:spawn()
    pawn.up = up
    local x, y, z = pawn.forward, pawn.right, pawn.up
    local function turned(v) return x * v[1] + y * v[2] + z * v[3] end
    local function add(boxes, method, volume)
      local mesh = stage.mesh_of(boxes)
      for i, vertex in ipairs(mesh.vertices) do mesh.vertices[i] = turned(vertex) end
      if method == "mesh" then return world:add_mesh(mesh) end
      return world:add_hull { points = mesh.vertices, volume = volume }
    end
    add(stage.stairs(200, 8), "mesh")
    add({ { { -500, -500, -50 }, { 9000, 500, 0 } } }, "hull")
    add({ { { 1500, -300, 0 }, { 2440, 300, 600 } } }, "hull")
    add({ { { 1480, -300, 144 }, { 1500, 300, 600 } } }, "hull", "ladder")
    add({ { { 2440, -500, 0 }, { 9000, 500, 500 } } }, "hull", "water")
    pawn:teleport(turned { 0, 0, 30 })
    pawn:move(1, 0)

    local path = {}
    for second = 1, 9 do
      if second == 2 then pawn:jump() end
      run(world, 1)
      local at = pawn.position
      path[second] = { mode = pawn.mode, position = gait.vec(at:dot(x), at:dot(y), at:dot(z)) }
    end
    return path
  end

  for _, up in ipairs { { 0, 0, -1 }, { 1, 0, 0 }, { 0, -1, 0 }, { 1, 2, -3 }, { 1e-9, 0, 1 } } do
    it("takes stairs, a jump, a ladder and water as an upright one does, with up " .. gait.vec(up), function()
      local upright, turned = walk { 0, 0, 1 }, walk(up)
      assert.same({ "climbing", "swimming" }, { upright[4].mode, upright[9].mode })
      for second, expected in ipairs(upright) do
        assert.equal(expected.mode, turned[second].mode)
        near_vec(expected.position, turned[second].position, 1 + SPEED * stage.dt)
      end
    end)
  end
end)

describe("a pawn on a planet", function()
  for _, radius in ipairs { 500, 5000 } do
    it(("of %d cm goes right round at its speed, and never leaves the ground"):format(radius), function()
      local world = stage.empty_world()
      world:add_sphere { center = { 0, 0, 0 }, radius = radius }
      local pawn = stage.stand(world, { 0, 0, radius })
      local modes = listen(world, "mode")
      pawn:move(1, 0)
      local lap = 2 * math.pi * (radius + 88) / SPEED -- it is turned about its centre, so that has the speed
      local seconds = stage.elapse(world, 1.2 * lap, function()
        between(radius - 0.1, radius + 1, (pawn.position + pawn.up * 34):length() - 34)
        pawn.up = pawn.position
        assert.near(0, pawn.position.y, 0.01)
        return world.time > lap / 2 and pawn.position.x > 0 and pawn.position.z > 0
      end)
      between(0.98 * lap, 1.05 * lap, seconds)
      assert.equal(0, #modes)
    end)
  end

  it("does not creep while it stands", function()
    local world = stage.empty_world()
    world:add_sphere { center = { 0, 0, 0 }, radius = 1000 }
    local pawn = world:spawn { position = { 600, 500, -700 } }
    run(world, 2, function() pawn.up = pawn.position + pawn.up * 88 end)
    local position = pawn.position
    run(world, 2, function() pawn.up = pawn.position end)
    near_vec(position, pawn.position, 0.02)
  end)
end)

describe("a pawn on a wall", function()
  local world, wall, pawn
  before_each(function()
    world = stage.empty_world()
    wall = box(world, { 0, -2000, -2000 }, { 100, 2000, 2000 })
    pawn = world:spawn { position = { -200, 0, -88 } }
    pawn.up = { -1, 0, 0 }
    await_mode(pawn, "walking", 1)
  end)

  it("rides it", function()
    wall.velocity, wall.spin = { -100, 0, 200 }, { 30, 0, 0 }
    local forward, seconds = pawn.forward, stage.elapse(world, 2)
    near_vec({ -100 * seconds, 0, 200 * seconds }, pawn.position, GAP)
    assert.near(math.cos(math.rad(30 * seconds)), pawn.forward:dot(forward), 1e-6)
  end)

  it("walks to a goal on it", function()
    local arrivals = listen(world, "arrive")
    pawn:walk_to { 0, 300, -400 }
    await(world, 3, function() return arrivals[1] end)
    assert.is_true(arrivals[1].reached)
    near_vec({ 0, 300, -400 }, pawn.position, 1)
  end)

  it("is hit, and blocks others, as the capsule that it is", function()
    assert.equal(pawn, world:raycast { from = { -150, 0, 500 }, to = { -150, 0, -500 } }.pawn)
    local other = world:spawn { position = { -90, -300, -88 } }
    other.mode = "flying"
    other:move(0, 0.2)
    run(world, 4)
    assert.near(-68, other.position.y, GAP)
  end)
end)
