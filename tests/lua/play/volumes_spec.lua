local stage = require "play.stage"
local await_mode, box, listen = stage.await_mode, stage.box, stage.listen
local pluck, run, stand = stage.pluck, stage.run, stage.stand

local world
before_each(function() world = stage.flat_world() end)

describe("a mesh as a trigger", function()
  local ROOM = { { 200, -400, -300 }, { 1000, 400, 600 } }

  local function crossings(mesh)
    mesh.trigger, mesh.layer = true, "zone"
    world:add_mesh(mesh)
    local pawn, events = stand(world), listen(world, "enter", "exit")
    pawn:walk_to { 2500, 0, 0 }
    run(world, 5)
    return table.concat(pluck(events, "type"), " ")
  end

  local function changed(change)
    local mesh = stage.mesh_of { ROOM }
    change(mesh.triangles)
    return mesh
  end

  it("has an inside if it is closed", function()
    assert.equal("enter exit", crossings(stage.mesh_of { ROOM }))
    local _, found = world:overlap { position = { 600, 0, 0 }, radius = 10, layers = { "zone" } }
    assert.equal(1, #found)
  end)

  it("has one though some triangles are flipped", function()
    assert.equal("enter exit", crossings(changed(function(triangles)
      for i = 1, 12, 3 do triangles[i] = { triangles[i][2], triangles[i][1], triangles[i][3] } end
    end)))
  end)

  it("has one though each face is there for both sides", function()
    assert.equal("enter exit", crossings(changed(function(triangles)
      for i = 1, 12 do triangles[12 + i] = { triangles[i][2], triangles[i][1], triangles[i][3] } end
    end)))
  end)

  it("has one inside for parts that overlap or abut", function()
    assert.equal("enter exit", crossings(stage.mesh_of {
      ROOM, { { 600, -300, -200 }, { 1500, 300, 500 } }, { { 1500, -300, -200 }, { 2000, 300, 500 } } }))
  end)

  it("has none between separate parts", function()
    assert.equal("enter exit enter exit",
      crossings(stage.mesh_of { ROOM, { { 1500, -400, -300 }, { 2000, 400, 600 } } }))
  end)

  it("has none if it is open", function()
    assert.equal("enter exit enter exit", crossings(changed(function(triangles)
      table.remove(triangles, 3)
      table.remove(triangles, 3)
    end)))
  end)

  it("holds a pawn that is spawned in it", function()
    local mesh = stage.mesh_of { ROOM }
    mesh.trigger, mesh.yaw = true, 90
    world:add_mesh(mesh)
    local events = listen(world, "enter", "exit")
    stand(world, { 0, 600, 0 })
    assert.same({ "enter" }, pluck(events, "type"))
  end)
end)

describe("a ladder", function()
  for _, thickness in ipairs { 3, 20, 60 } do
    for _, above in ipairs { 0, 30, 300 } do
      it(("of %d cm that ends %d cm above a roof is backed onto at any speed"):format(thickness, above), function()
        box(world, { 0, -900, 0 }, { 3000, 900, 500 })
        box(world, { -thickness, -40, 0 }, { 0, 40, 500 + above }, { volume = "ladder" })
        for _, speed in ipairs { 60, 584, 3000 } do
          local pawn, modes = stand(world, { 40 + speed / 2, 0, 500 }), listen(world, "mode", "fall")
          pawn:tune { max_speed = speed }
          pawn:move(-1, 0)
          await_mode(pawn, "climbing", 3)
          await_mode(pawn, "walking", 3)
          assert.near(0, pawn.position.z, stage.GAP)
          assert.same({ "climbing", "walking" }, pluck(modes, "to"))
          assert.equal(2, #modes)
          pawn:remove()
        end
      end)
    end
  end

  it("catches a fast fall past it, however short it is", function()
    box(world, { 10, -40, 1000 }, { 30, 40, 1010 }, { volume = "ladder" })
    local pawn = world:spawn { position = { 0, 0, 5000 } }
    pawn.velocity = { 0, 0, -5000 }
    await_mode(pawn, "climbing", 2)
    stage.rests(pawn)
  end)
end)

describe("water is as deep for a pawn that crouches", function()
  it("so it neither starts nor stops swimming", function()
    box(world, { -900, -900, 0 }, { 900, 900, 400 }, { volume = "water" })
    local pawn = world:spawn { position = { 0, 0, 250 } }
    run(world, 3)
    pawn:crouch(true)
    stage.rests(pawn)
    assert.equal("swimming", pawn.mode)
  end)
end)
