local gait = require "gait"
local host = require "gait.host"
local support = require "support"

local CLASSES = { world = "World", pawn = "Pawn", collider = "Collider", checkpoint = "Checkpoint",
  subscription = "Subscription", vec = "Vec" }

local function read(path) return support.read(support.root .. path) end

-- The members that an annotation file gives each class, and each table that holds functions.
local function annotated(path)
  local members, class = setmetatable({}, { __index = function(all, key) return rawset(all, key, {})[key] end }), nil
  for line in read(path):gmatch "[^\n]+" do
    local name, parents = line:match "^%-%-%-@class ([%w.]+)(.*)"
    class = name and name:match "%w+$" or class
    for parent in (parents or ""):gmatch "gait%.(%w+)" do
      for member in pairs(members[parent]) do members[class][member] = true end
    end
    local field, owner, method = line:match "^%-%-%-@field ([%w_]+)", line:match "^function (%w+)[.:]([%w_]+)"
    if field then members[class][field] = true end
    if owner then members[owner][method] = true end
  end
  return members
end

local function set_of_keys(map)
  local set = {}
  for key in pairs(map) do set[key] = true end
  return set
end

-- The options that a function takes, as its own error lists them.
local function options_of(call, ...)
  local arguments = table.pack(...)
  arguments[arguments.n + 1] = { ["?????????"] = true }
  local _, message = pcall(call, table.unpack(arguments, 1, arguments.n + 1))
  local options = {}
  for name in assert(message:match "expected (.*)", message):gmatch "'([%w_]+)'" do options[name] = true end
  return options
end

local world, floor = support.flat_world()
local OPTIONS = {
  WorldOptions = options_of(gait.world),
  Pose = options_of(floor.teleport, floor),
  MoveOptions = options_of(floor.move_to, floor),
  LevelOptions = options_of(world.load_level, world, "a.obj"),
}
for class, method in pairs { Box = "add_box", Sphere = "add_sphere", Capsule = "add_capsule", Hull = "add_hull",
  Mesh = "add_mesh", Heightfield = "add_heightfield", Spawn = "spawn", Ray = "raycast", Sweep = "sweep",
  Overlap = "overlap", Path = "path", Random = "random_walkable" } do
  OPTIONS[class .. "Options"] = options_of(world[method], world)
end

describe("the annotations", function()
  local members = annotated "scripts/gait/annotations/gait.lua"

  it("have just what the modules offer", function()
    assert.same(set_of_keys(gait), members.gait)
    assert.same(set_of_keys(host), annotated("scripts/gait/annotations/host.lua").host)
    for kind, class in pairs(CLASSES) do assert.same(set_of_keys(host.members(kind)), members[class]) end
  end)

  it("have just the options that are taken", function()
    for class, options in pairs(OPTIONS) do assert.same(options, members[class]) end
  end)

  it("have every event and mode", function()
    local text = read("scripts/gait/annotations/gait.lua"):gsub("\n%-%-%-| ", "|")
    assert.matches('gait.EventName "' .. table.concat(gait.events, '"|"') .. '"\n', text, 1, true)
    assert.matches('gait.Mode "' .. table.concat(gait.modes, '"|"') .. '"\n', text, 1, true)
  end)
end)

describe("the reference", function()
  local text = read "docs/lua.md"
  local function expect(pattern) assert(text:find(pattern), "docs/lua.md lacks " .. pattern) end

  it("has every member", function()
    for name in pairs(gait) do expect("`gait%." .. name .. "%f[^%w_]") end
    for kind in pairs(CLASSES) do
      for name in pairs(host.members(kind)) do expect(kind .. "[.:]" .. name .. "%f[^%w_]") end
    end
  end)

  it("has every option, event and mode", function()
    for _, options in pairs(OPTIONS) do
      for name in pairs(options) do expect("[`{,] ?" .. name .. "[`, ]") end
    end
    for _, name in ipairs(gait.events) do expect("\n| `" .. name .. "` |") end
    for _, name in ipairs(gait.modes) do expect('`"' .. name .. '"`') end
  end)
end)

describe("the page", function()
  for path, text in pairs(require "parameter_pages") do
    it(path .. " is current", function() assert(read(path) == text, "run tests/lua/parameter_pages.lua") end)
  end

  for _, path in ipairs { "docs/lua.md", "docs/tuning.md", "docs/movement.md", "docs/moves.md", "docs/paths.md" } do
    it(path .. " has examples that print what they say", function() support.run_examples(path) end)
  end
end)
