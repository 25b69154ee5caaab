local gait = require "gait"
local support = require "support"
local near_vec, raises = support.near_vec, support.raises

local CUBE = {}
for i = 0, 7 do CUBE[i + 1] = { 100 * (i & 1), 50 * (i & 2), 25 * (i & 4) } end

describe("a world", function()
  it("counts ticks and time", function()
    local world = gait.world { tick_rate = 20, gravity = 500, kill_z = -10 }
    world:step()
    world:step(0)
    world:step(9)
    assert.same({ 10, 0.5, 0.05, 20 }, { world.tick, world.time, world.dt, world.tick_rate })
    assert.equal("integer", math.type(world.tick))
    assert.same({ 500, -10 }, { world.gravity, world.kill_z })
    world.gravity, world.kill_z = 100, nil
    assert.same({ 100, -math.huge }, { world.gravity, world.kill_z })
    assert.equal(1 / 60, gait.world().dt)
  end)

  it("gives each pawn and collider one handle", function()
    local world, floor = support.flat_world()
    local a, b, c = world:spawn { name = "a", data = { hp = 3 } }, world:spawn(), world:spawn { name = "c" }
    b:remove()
    assert.is_true(rawequal(a, world:pawn "a") and rawequal(c, world:pawn(3)) and rawequal(floor, world:collider(1)))
    assert.same({ a, c }, world:pawns())
    assert.same({ floor }, world:colliders())
    assert.same({ 2, 1, 3 }, { world.pawn_count, world.collider_count, world:pawn(1).data.hp })
    for _, missing in ipairs { 2, 0, -1, 2 ^ 32 + 1, "b", "", "a\0" } do assert.is_nil(world:pawn(missing)) end
    assert.same({ "pawn 'a' (id 1)", "removed pawn 2" }, { tostring(a), tostring(b) })
    assert.same({ "world", "pawn", "collider" }, { gait.type(a.world), gait.type(a), gait.type(floor) })
  end)

  it("keeps what a pawn was spawned with, and what is assigned", function()
    local world = gait.world()
    world:tune("scout", {})
    local pawn = world:spawn {
      position = { 1, 2, 3 }, yaw = 90, profile = "scout", layer = "red", ignores = { "door" },
    }
    assert.same({ 1, 2, 3 }, { pawn:xyz() })
    near_vec({ 0, 1, 0 }, pawn.forward)
    near_vec({ -1, 0, 0 }, pawn.right)
    assert.same({ 90, "scout", "red", { "door" } }, { pawn.yaw, pawn.profile, pawn.layer, pawn.ignores })
    pawn.yaw, pawn.profile, pawn.layer, pawn.ignores, pawn.mode = 10, "default", "blue", {}, "flying"
    assert.same({ 10, "default", "blue" }, { pawn.yaw, pawn.profile, pawn.layer })
    assert.same({ {}, "flying" }, { pawn.ignores, pawn.mode })
    pawn:move(5, -0.5)
    near_vec({ 1, -0.5, 0 }, pawn.input)
    assert.same({ 34, 176 }, { pawn.radius, pawn.height })
    assert.equal(6, #world:layers())
  end)
end)

describe("a collider", function()
  local world
  before_each(function() world = gait.world() end)

  local function check(collider, shape, position, min, max, area, triangles)
    assert.same({ shape, triangles }, { collider.shape, collider.triangle_count })
    near_vec(position, collider.position)
    near_vec(min, collider.bounds.min)
    near_vec(max, collider.bounds.max)
    assert.near(area, collider.area, 1e-6)
  end

  it("is a box by its corners or by its centre", function()
    check(world:add_box { min = { 0, 0, 0 }, max = { 2, 4, 6 } }, "box", { 1, 2, 3 }, { 0, 0, 0 }, { 2, 4, 6 }, 88, 12)
    local turned = world:add_box { center = { 0, 0, 0 }, size = { 2, 4, 6 }, yaw = 90 }
    check(turned, "box", { 0, 0, 0 }, { -2, -1, -3 }, { 2, 1, 3 }, 88, 12)
  end)

  it("is a sphere, a capsule or a hull", function()
    local sphere = world:add_sphere { center = { 1, 2, 3 }, radius = 2 }
    check(sphere, "sphere", { 1, 2, 3 }, { -1, 0, 1 }, { 3, 4, 5 }, 16 * math.pi, 0)
    local capsule = world:add_capsule { from = { 10, 0, 0 }, to = { 20, 0, 0 }, radius = 1 }
    check(capsule, "capsule", { 15, 0, 0 }, { 9, -1, -1 }, { 21, 1, 1 }, 24 * math.pi, 0)
    local hull = world:add_hull { points = CUBE, position = { 0, 0, 5 } }
    check(hull, "hull", { 0, 0, 5 }, { 0, 0, 5 }, { 100, 100, 105 }, 60000, 12)
  end)

  it("is a mesh, without its triangles of no area", function()
    local mesh = world:add_mesh { vertices = CUBE, triangles = { { 1, 2, 3 }, { 1, 1, 2 } } }
    check(mesh, "mesh", { 0, 0, 0 }, { 0, 0, 0 }, { 100, 100, 0 }, 5000, 1)
  end)

  it("is a heightfield, in rows along Y", function()
    local heights = { { 0, 1, 2 }, { 10, 11, 12 } }
    local field = world:add_heightfield { origin = { 100, 200, 300 }, spacing = { 10, 50 }, heights = heights }
    near_vec({ 120, 250, 312 }, field.bounds.max)
    assert.equal(4, field.triangle_count)
    assert.near(306.5, world:raycast { from = { 115, 225, 900 }, to = { 115, 225, 0 } }.point.z, 1e-9)
  end)

  it("is a level, with its nodes", function()
    local folder <close> = support.folder()
    local path = support.write(folder.path .. "/yard.obj", [[
o Ground
v 0 0 0
v 4 0 0
v 0 0 2
f 1 2 3
o Door
v 0 3 0
f 1 2 4
o Decor
f 1 3 4
]])
    local options = { name = "yard", skip = "Dec*", separate = { Door = { layer = "a" } } }
    local level, nodes, files = world:load_level(path, options)
    check(level, "mesh", { 0, 0, 0 }, { 0, 0, 0 }, { 400, 200, 0 }, 40000, 1)
    assert.same({ "Ground", "Door", "Decor" }, support.pluck(nodes, "name"))
    assert.same({ level, nodes.Door.collider }, { world:collider "yard", world:collider "Door" })
    assert.same({ "a", { path } }, { nodes.Door.collider.layer, files })
    near_vec({ 4, 0, 2 }, world:load_level(path, { scale = 1, up = "z" }).bounds.max)

    local hash = world:hash()
    raises("'Door' is in use", world.load_level, world, path, { separate = "Door" })
    local none, message = world:load_level(folder.path .. "/gone.obj")
    assert.is_nil(none)
    assert.matches("gone.obj", message)
    assert.equal(hash, world:hash())
  end)
end)

describe("a query", function()
  local world, floor, pawn, zone
  local down = function(options)
    options.from, options.to = { 0, 0, 1000 }, { 0, 0, -1000 }
    return options
  end
  before_each(function()
    world, floor = support.flat_world()
    pawn = world:spawn { position = { 0, 0, 100 } }
    zone = world:add_box { min = { -50, -50, 400 }, max = { 50, 50, 500 }, trigger = true, layer = "zone" }
  end)

  it("gives every field of a hit", function()
    local hit = world:sweep(down { radius = 10, height = 50, ignore = pawn })
    assert.same({ floor, false }, { hit.collider, hit.started_inside, hit.pawn })
    assert.near(0.5, hit.fraction, 1e-6)
    assert.near(1000, hit.distance, 1e-3)
    near_vec({ 0, 0, 0 }, hit.position, 1e-3)
    near_vec({ 0, 0, 0 }, hit.point, 1e-3)
    near_vec({ 0, 0, 1 }, hit.normal)
    near_vec({ 0, 0, 1 }, hit.face_normal)
  end)

  it("sees solids and pawns, or the layers that it names", function()
    assert.equal(pawn, world:raycast(down {}).pawn)
    assert.equal(floor, world:raycast(down { layers = { "static" } }).collider)
    assert.equal(zone, world:raycast(down { layers = { "static", "zone" } }).collider)
    assert.is_nil(world:raycast(down { layers = { "not used yet" } }))
    assert.is_nil(world:raycast(down { layers = {} }))
    assert.is_nil(world:raycast(down { ignore = { pawn, floor } }))
  end)

  it("lists overlaps, however many", function()
    assert.same({ { pawn }, { floor } }, { world:overlap { position = { 0, 0, -10 }, radius = 20, height = 600 } })
    assert.same({ {}, {} }, { world:overlap { position = { 0, 0, 10 }, radius = 20 } })
    for _ = 1, 99 do world:spawn { position = { 0, 0, 100 } } end
    assert.same(world:pawns(), (world:overlap { position = { 0, 0, 150 }, radius = 20 }))
    assert.same({}, (world:overlap { position = { 0, 0, 150 }, radius = 20, ignore = world:pawns() }))
  end)
end)
