local stage = require "play.stage"
local box, pluck, run = stage.box, stage.pluck, stage.run

local world, pawn, heard
before_each(function()
  world = stage.flat_world()
  pawn = stage.stand(world)
  heard = stage.listen(world, "enter", "exit")
end)

local function ball(x, options)
  options = options or {}
  options.center, options.radius, options.trigger = { x, 0, 50 }, 100, true
  return world:add_sphere(options)
end

local function expect(...)
  world:step()
  assert.same({ ... }, pluck(heard, "type"))
end

describe("a trigger", function()
  local corners = stage.mesh_of { { { 500, -100, 10 }, { 501, 100, 100 } } }
  for shape, options in pairs {
    box = { min = { 500, -100, 10 }, max = { 501, 100, 100 } },
    sphere = { center = { 500, 0, 50 }, radius = 1 },
    capsule = { from = { 500, -100, 50 }, to = { 500, 100, 50 }, radius = 1 },
    hull = { points = corners.vertices },
    mesh = corners,
    heightfield = { origin = { 500, -100, 50 }, spacing = 200, heights = { { 0, 9 }, { 0, 9 } } },
  } do
    for _, speed in ipairs { 584, 100000 } do
      it(("that is a %s blocks nothing, and notices a pawn at %d cm/s"):format(shape, speed), function()
        options.trigger = true
        local zone = world["add_" .. shape](world, options)
        pawn:tune { max_speed = speed, acceleration = 1e9 }
        pawn:move(1, 0)
        stage.await(world, 3, function() return pawn.position.x > 900 end)
        expect("enter", "exit")
        assert.same({ zone, zone }, pluck(heard, "collider"))
      end)
    end
  end

  it("is passed in the order of the way, within one tick too", function()
    local far, near = ball(1500), ball(500)
    pawn:launch { 100000, 0, 0 }
    run(world, 0.1)
    assert.same({ near, near, far, far }, pluck(heard, "collider"))
  end)

  it("is not touched by a pawn that slides round it within one tick", function()
    box(world, { -500, 34.2, 0 }, { 500, 500, 500 })
    box(world, { 300, 40, 0 }, { 500, 400, 500 }, { trigger = true })
    pawn:launch { 20000, 10000, 0 }
    run(world, 0.2)
    assert.is_true(pawn.position.x > 1000)
    expect()
  end)

  it("notices a fast fall", function()
    box(world, { -99, -99, 2000 }, { 99, 99, 2001 }, { trigger = true })
    pawn:teleport { 0, 0, 9000 }
    run(world, 4)
    expect("enter", "exit")
  end)

  it("notices a pawn that is spawned in it, or that it is put round", function()
    ball(0)
    ball(900)
    world:spawn { position = { 900, 0, 0 } }
    run(world, 2)
    expect("enter", "enter")
  end)

  it("pairs its events across teleports, and is not crossed by one", function()
    ball(500)
    for _, x in ipairs { 1000, 500, 510, 0 } do
      pawn:teleport { x, 0, 0 }
      world:step(2)
    end
    expect("enter", "exit")
  end)

  it("is left before the next is entered, in a teleport", function()
    local to, from = ball(500), ball(0)
    world:step()
    pawn:teleport { 500, 0, 0 }
    expect("enter", "exit", "enter")
    assert.same({ from, from, to }, pluck(heard, "collider"))
  end)

  it("is crossed by a move_by", function()
    ball(500)
    pawn.mode = "custom"
    pawn:move_by { 1000, 0, 0 }
    expect("enter", "exit")
  end)

  it("notices a pawn at rest as it flies by within one tick", function()
    ball(500):move_to { position = { -500, 0, 50 } }
    world:step(2)
    expect("enter", "exit")
  end)

  it("notices a pawn at rest as it swings by within one tick", function()
    world:add_box { center = { 300, 0, 50 }, size = { 1, 2000, 9 }, yaw = 10, trigger = true }:move_to { yaw = 170 }
    world:step(2)
    expect("enter", "exit")
  end)

  it("notices a pawn that is carried through it", function()
    box(world, { -200, -200, 0 }, { 200, 200, 10 }).velocity = { 3000, 0, 0 }
    box(world, { 1000, -99, 50 }, { 1001, 99, 60 }, { trigger = true })
    pawn:teleport { 0, 0, 10 }
    pawn:launch { 3000, 0, 0 }
    run(world, 1)
    expect("enter", "exit")
  end)

  it("keeps a pawn that travels with it", function()
    local deck = box(world, { -200, -200, 0 }, { 200, 200, 10 })
    local zone = ball(0)
    run(world, 0.3)
    deck.velocity, zone.velocity = { 9000, 0, 0 }, { 9000, 0, 0 }
    run(world, 1)
    expect("enter")
  end)

  it("is ducked under", function()
    box(world, { -99, -99, 150 }, { 99, 99, 151 }, { trigger = true })
    expect("enter")
    pawn:crouch(true)
    expect("enter", "exit")
  end)

  it("says nothing more while a pawn walks and jumps about in it", function()
    box(world, { -2000, -2000, 0 }, { 2000, 2000, 300 }, { trigger = true })
    pawn:move(1, 0)
    run(world, 3, function()
      pawn.yaw = pawn.yaw + 200 * world.dt
      pawn:jump()
    end)
    expect("enter")
  end)

  it("may be one of a hundred that hold a pawn", function()
    for n = 1, 100 do ball(n) end
    world:step()
    assert.equal(100, #heard)
    pawn:teleport { 900, 0, 0 }
    world:step()
    assert.equal(200, #heard)
  end)

  for name, part in pairs {
    ["it is removed"] = function(zone) zone:remove() end,
    ["it is teleported"] = function(zone) zone:teleport { position = { 900, 0, 0 } } end,
    ["the pawn is removed"] = function() pawn:remove() end,
    ["both are removed"] = function(zone) return zone:remove(), pawn:remove() end,
    ["the pawn comes to ignore its layer"] = function() pawn.ignores = { "alarm" } end,
  } do
    it("is left when " .. name .. " as the pawn enters", function()
      local zone = ball(0, { layer = "alarm" })
      world:on("enter", function() part(zone) end)
      world:step(2)
      expect("enter", "exit")
      assert.same({ pawn, zone }, { heard[2].subject, heard[2].collider })
    end)
  end

  it("is not entered again after a restore", function()
    ball(0)
    world:step()
    world:restore(world:snapshot())
    expect("enter")
  end)

  it("may be water or a ladder", function()
    box(world, { 200, -99, 0 }, { 300, 99, 20 }, { volume = "water" })
    box(world, { 500, 30, 0 }, { 600, 40, 900 }, { volume = "ladder" })
    pawn:move(1, 0)
    run(world, 2)
    expect("enter", "exit", "enter", "exit")
  end)
end)
