-- One-way floors, jump pads, slippery slopes, and properties that are assigned to a collider.
local stage = require "play.stage"
local box, elapse, near = stage.box, stage.elapse, assert.near

local function standing(world, position)
  local pawn = world:spawn { position = position }
  elapse(world, 0.5)
  assert.equal("walking", pawn.mode)
  return pawn
end

local function with(options, more)
  for key, value in pairs(more) do options[key] = value end
  return options
end

-- A sheet through the (x, z) points of `outline`.
local function sheet(outline, options)
  local vertices, triangles = {}, {}
  for i, point in ipairs(outline) do
    vertices[2 * i - 1], vertices[2 * i] = { point[1], -500, point[2] }, { point[1], 500, point[2] }
    if i > 1 then
      table.insert(triangles, { 2 * i - 3, 2 * i - 1, 2 * i })
      table.insert(triangles, { 2 * i - 3, 2 * i, 2 * i - 2 })
    end
  end
  return with({ vertices = vertices, triangles = triangles }, options)
end

describe("a one-way floor", function()
  local LEVELS = {}
  for n = 1, 4 do LEVELS[n] = { { -300, -300, 150 * n - 90 }, { 300, 300, 150 * n } } end

  local function turned_inside_out(mesh)
    for _, triangle in ipairs(mesh.triangles) do triangle[1], triangle[2] = triangle[2], triangle[1] end
    return mesh
  end

  for name, build in pairs {
    ["thick boxes"] = function(world)
      for _, level in ipairs(LEVELS) do box(world, level[1], level[2], { one_way = true }) end
    end,
    ["one mesh of slabs"] = function(world) world:add_mesh(with(stage.mesh_of(LEVELS), { one_way = true })) end,
    ["one mesh that is wound the other way"] = function(world)
      world:add_mesh(with(turned_inside_out(stage.mesh_of(LEVELS)), { one_way = true }))
    end,
    ["sheets"] = function(world)
      for n = 1, 4 do world:add_mesh(sheet({ { -300, 150 * n }, { 300, 150 * n } }, { one_way = true })) end
    end,
  } do
    it("is climbed and dropped through one level at a time, as " .. name, function()
      local world = stage.flat_world()
      build(world)
      local pawn = standing(world, { 0, 0, 0 })
      for level = 1, 4 do
        pawn:jump()
        elapse(world, 1.2)
        near(150 * level, pawn.position.z, stage.GAP)
        stage.rests(pawn)
      end
      for level = 3, 0, -1 do
        pawn:drop()
        elapse(world, 1)
        near(150 * level, pawn.position.z, stage.GAP)
      end
      pawn:drop()
      stage.rests(pawn)
    end)
  end

  it("is followed over its bends, and is dropped through at a run", function()
    local world = stage.flat_world()
    local outline = { { -200, 300 }, { 200, 300 }, { 400, 480 }, { 600, 480 }, { 800, 320 } }
    for x = 820, 3000, 20 do table.insert(outline, { x, 320 }) end
    world:add_mesh(sheet(outline, { one_way = true }))
    local pawn = standing(world, { 0, 0, 310 })
    pawn:move(1, 0)
    stage.await(world, 5, function()
      assert.equal("walking", pawn.mode)
      return pawn.position.x > 1200
    end)
    near(320, pawn.position.z, stage.GAP)
    pawn:drop()
    elapse(world, 1)
    near(0, pawn.position.z, stage.GAP)
  end)

  it("is stepped onto if it is low, and is never in the way if it is not", function()
    for height = 10, 170, 20 do
      local world = stage.flat_world()
      box(world, { 300, -300, 0 }, { 3000, 300, height }, { one_way = true })
      local pawn = standing(world, { 0, 0, 0 })
      pawn:move(1, 0)
      elapse(world, 1.5, function() assert.is_nil(pawn.wall) end)
      near(height < 45 and height or 0, pawn.position.z, stage.GAP)
      assert.is_true(pawn.position.x > 750)
    end
  end)

  it("picks up a pawn from below and carries it, but passes one from above and from the side", function()
    local world = stage.flat_world()
    local pawn = standing(world, { 0, 0, 0 })
    local lift = box(world, { 200, -100, 10 }, { 400, 100, 60 }, { one_way = true })
    lift:move_to { position = { 0, 0, 35 }, seconds = 0.5 }
    stage.rests(pawn)
    lift:teleport { position = { 0, 0, 400 } }
    lift:move_to { position = { 0, 0, -100 }, seconds = 0.8 }
    stage.rests(pawn)
    lift:move_to { position = { 50, 0, 975 }, seconds = 1 }
    elapse(world, 1.5)
    near(1000, pawn.position.z, stage.GAP)
    assert.equal(lift, pawn.floor.collider)
  end)

  it("holds a pawn that also stands on solid ground, and follows the pawn's up", function()
    local world = stage.flat_world()
    box(world, { -300, -300, -5 }, { 300, 300, 0 }, { one_way = true })
    local pawn = standing(world, { 0, 0, 0 })
    pawn:drop()
    stage.rests(pawn)

    box(world, { -300, -300, 500 }, { 300, 300, 520 }, { one_way = true })
    pawn.up = { 0, 0, -1 }
    elapse(world, 2)
    near(500, pawn.position.z, stage.GAP)
  end)

  it("never lets a pawn fall through unless it drops, and is the same after a restore", function()
    math.randomseed(stage.rate)
    local world = stage.flat_world()
    world:tune("default", { collide_pawns = false })
    local tops = {}
    for n = 1, 30 do
      local x, y, z = math.random(-600, 400), math.random(-600, 400), math.random(20, 500)
      tops[n] = { x = x, y = y, z = z }
      box(world, { x, y, z - math.random(1, 60) }, { x + 250, y + 250, z }, { one_way = true })
    end
    local pawns, landings = {}, 0
    for n = 1, 20 do pawns[n] = world:spawn { position = { 0, 0, 40 * n }, yaw = 18 * n } end
    world:on("land", function(pawn) landings = landings + (pawn.position.z > 1 and 1 or 0) end)
    local function is_over(top, at)
      return at.x > top.x and at.x < top.x + 250 and at.y > top.y and at.y < top.y + 250
    end
    for _ = 1, 6 * stage.rate do
      local before = {}
      for n, pawn in ipairs(pawns) do
        before[n] = pawn.position
        pawn:move(1, 0)
        pawn.yaw = pawn.yaw + 150 * stage.dt
        if math.random() < 2 * stage.dt then pawn:jump() end
      end
      world:step()
      for n, pawn in ipairs(pawns) do
        local from, to = before[n], pawn.position
        for _, top in ipairs(tops) do
          if from.z >= top.z and to.z < top.z - 0.1 then assert.is_false(is_over(top, from) and is_over(top, to)) end
        end
      end
    end
    assert.is_true(landings > 20)
    local snapshot = world:snapshot()
    elapse(world, 1)
    local hash = world:hash()
    world:restore(snapshot)
    elapse(world, 1)
    assert.equal(hash, world:hash())
  end)

  it("cannot be round", function()
    assert.error_matches(function()
      stage.flat_world():add_sphere { center = { 0, 0, 0 }, radius = 50, one_way = true }
    end, "one_way needs a shape with flat faces")
  end)
end)

describe("a jump pad", function()
  local HEIGHT = 1400 ^ 2 / (2 * 1960)

  it("launches a pawn that lands on it, again and again", function()
    local world = stage.flat_world()
    box(world, { -100, -100, -10 }, { 100, 100, 0 }, { launch = { 0, 0, 1400 } })
    local pawn = world:spawn { position = { 0, 0, 50 } }
    for _ = 1, 3 do near(HEIGHT, stage.top_of_flight(pawn, 1.6), 3) end
  end)

  it("launches a pawn that sleeps in it when it is switched on, but none that flies", function()
    local world = stage.flat_world()
    local pad = box(world, { -200, -200, 0 }, { 200, 200, 10 }, { trigger = true })
    local pawn, flier = standing(world, { 0, 0, 0 }), standing(world, { 150, 0, 0 })
    flier.mode = "flying"
    elapse(world, 1)
    pad.launch = { 0, 0, 1400 }
    near(HEIGHT, stage.top_of_flight(pawn, 1.2), 3)
    near(0, flier.position.z, stage.GAP)
  end)
end)

describe("a slippery slope", function()
  local function on_slope(degrees, surface)
    local world, slope = stage.empty_world(), math.tan(math.rad(degrees))
    box(world, { 0, -500, -100 }, { 9000, 500, 0 })
    world:add_mesh(sheet({ { 0, 3000 * slope }, { 3000, 0 } }, { surface = surface }))
    local pawn = world:spawn { position = { 500, 0, 2500 * slope + 20 } }
    stage.await_mode(pawn, "walking", 1)
    return pawn, world
  end

  it("slides a pawn down on its feet, as friction has it, and the level ground stops it", function()
    local pawn, world = on_slope(30, { max_slope = 0.2 })
    local x = pawn.position.x
    local seconds = elapse(world, 2, function() assert.equal("walking", pawn.mode) end)
    local slope, friction = math.rad(30), math.tan(math.rad(9))
    local pull = 1960 * (math.sin(slope) - friction * math.cos(slope)) * math.cos(slope)
    near(pull * seconds ^ 2 / 2, pawn.position.x - x, 0.1)
    elapse(world, 8)
    stage.rests(pawn)
  end)

  it("holds a pawn where it is gentle enough, and where the surface has no factor on max_slope", function()
    stage.rests((on_slope(8, { max_slope = 0.2 })))
    stage.rests((on_slope(30, { deceleration = 0.05 })))
  end)
end)

describe("a collider's properties", function()
  for name, open in pairs {
    enabled = function(door, is_open) door.enabled = not is_open end,
    trigger = function(door, is_open) door.trigger = is_open end,
    layer = function(door, is_open) door.layer = is_open and "ghost" or "static" end,
    one_way = function(door, is_open) door.one_way = is_open end,
  } do
    it("open and shut a door by " .. name .. ", and a restore takes that back", function()
      local world = stage.flat_world()
      local door = box(world, { 100, -500, 0 }, { 120, 500, 400 })
      local pawn = standing(world, { 0, 0, 0 })
      pawn.ignores = { "ghost" }
      pawn:move(1, 0)
      elapse(world, 1)
      local shut = world:snapshot()
      open(door, true)
      stage.await(world, 1, function() return pawn.position.x > 90 end)
      pawn:move(0, 0)
      open(door, false)
      elapse(world, 0.5)
      stage.is_free(pawn)

      open(door, true)
      world:restore(shut)
      assert.is_false(door.removed)
      elapse(world, 1)
      near(66, pawn.position.x, stage.GAP)
    end)
  end

  it("take a sleeper's floor away, and hide the collider from queries and from triggers' events", function()
    local world = stage.flat_world()
    local floor = box(world, { -100, -100, 290 }, { 100, 100, 300 })
    local zone = box(world, { -100, -100, 0 }, { 100, 100, 100 }, { trigger = true })
    local pawn, seen = standing(world, { 0, 0, 300 }), {}
    for _, name in ipairs { "enter", "exit" } do world:on(name, function() table.insert(seen, name) end) end
    floor.enabled = false
    elapse(world, 1.5)
    near(0, pawn.position.z, stage.GAP)
    assert.is_nil(world:raycast { from = { 0, 0, 400 }, to = { 0, 0, 200 } })
    zone.enabled = false
    world:step()
    assert.same({ "enter", "exit" }, seen)
  end)

  it("start a conveyor and change a surface under a pawn", function()
    local world = stage.flat_world()
    local belt = box(world, { -3000, -300, 0 }, { 3000, 300, 10 })
    local pawn = standing(world, { 0, 0, 10 })
    belt.surface_velocity = { 200, 0, 0 }
    elapse(world, 1)
    near(200, pawn.velocity.x, 0.01)
    belt.surface_velocity, belt.surface = nil, { max_speed = 0.5 }
    assert.same({ max_speed = 0.5 }, belt.surface)
    pawn:move(1, 0)
    elapse(world, 1)
    near(stage.SPEED / 2, pawn.velocity.x, 0.01)
  end)

  it("stay as they were when a value is refused", function()
    local world = stage.flat_world()
    local pool = box(world, { 0, 0, 0 }, { 100, 100, 100 }, { volume = "water" })
    local hash = world:hash()
    assert.error_matches(function() pool.trigger = false end, "always triggers")
    assert.error_matches(function() pool.surface = { max_sped = 2 } end, "max_sped")
    assert.error_matches(function() pool.launch = { 0, 0, 1e30 } end, "launch")
    assert.error_matches(function() pool.enabled = 0 end, "enabled")
    assert.equal(hash, world:hash())
  end)
end)
