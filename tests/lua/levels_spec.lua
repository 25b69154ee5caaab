local support = require "support"

local FACES = { "-8 -7 -5 -6", "-4 -3 -1 -2", "-8 -7 -3 -4", "-6 -5 -1 -2", "-8 -6 -2 -4", "-7 -5 -1 -3" }

-- The level that the examples of docs/levels.md load: a floor, and boxes for the rest.
local function yard()
  local lines = { "o Floor", "v -9 0 -9", "v 9 0 -9", "v 9 0 9", "v -9 0 9", "f 1 2 3 4" }
  for _, box in ipairs { { "Spawn", 0 }, { "Door", 3 }, { "Pool", 6 }, { "Decor.001", -3 } } do
    table.insert(lines, "o " .. box[1])
    table.insert(lines, "usemtl " .. (({ Spawn = "common/trigger", Pool = "*water1" })[box[1]] or "wood"))
    for corner = 0, 7 do
      table.insert(lines, ("v %d %d %d"):format(box[2] + corner % 2, corner // 2 % 2, corner // 4))
    end
    for _, face in ipairs(FACES) do
      table.insert(lines, "f " .. face)
    end
  end
  return table.concat(lines, "\n")
end

describe("a level", function()
  it("is not half added when a later part is refused", function()
    local folder <close> = support.folder()
    local path = support.write(folder.path .. "/yard.obj", yard())
    local world = require("gait").world()
    local before = world:hash()
    for message, options in pairs {
      ["water needs a shape with an inside"] = { separate = { Pool = { volume = "water", hull = false } } },
      ["surface_velocity"] = { separate = { Door = { surface_velocity = { 1e12, 0, 0 } } } },
      ["'Door' is already in use"] = { name = "Door", separate = "Door" },
    } do
      support.raises(message, world.load_level, world, path, options)
      assert.same({ 0, before }, { world.collider_count, world:hash() })
    end
  end)
end)

describe("a rule", function()
  it("takes a SketchUp group as one collider, and gives its node by name", function()
    local world = require("gait").world()
    local options = { scale = 2.54, separate = "Door" }
    local level, nodes = assert(world:load_level("../fuzz/seeds/obj/sketchup_groups.obj", options))
    assert.same({ 12, 24, 2 }, { level.triangle_count, world:collider("Door").triangle_count, world.collider_count })
    assert.equal(world:collider "Door", nodes.Door.collider)
    assert.same({ 3, "Mesh1 Ground Model", "House" }, { #nodes, nodes[1].name, nodes.House.name })
  end)

  it("takes TrenchBroom's water and triggers by material", function()
    local world = require("gait").world()
    local level = assert(world:load_level("../fuzz/seeds/obj/trenchbroom_tools.obj", {
      scale = 2.54, skip = "material:common/*", separate = { ["material:*water*"] = { volume = "water" } },
    }))
    assert.same({ 12, "water", 2 }, { level.triangle_count, world:collider("*water1").volume, world.collider_count })
  end)
end)

describe("docs/levels.md", function()
  it("has examples that print what they say", function()
    support.run_examples("docs/levels.md", { ["yard.obj"] = yard() })
  end)
end)
