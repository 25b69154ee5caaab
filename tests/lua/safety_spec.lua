-- Programs that try to crash the module. These mean most under the sanitizers.
local gait = require "gait"
local host = require "gait.host"
local support = require "support"

local TYPES = { "world", "pawn", "collider", "checkpoint", "subscription", "vec" }
local OPTIONS = { "position", "from", "to", "min", "max", "center", "size", "radius", "name", "layer", "layers",
  "ignore", "ignores", "points", "vertices", "triangles", "heights", "spacing", "surface", "seconds", "data",
  "max_speed", "extends" }

local function pick(list) return list[math.random(#list)] end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do table.insert(keys, key) end
  table.sort(keys)
  return keys
end

local function cast()
  local world, floor = support.flat_world()
  world:add_box { min = { -99, -99, 0 }, max = { 99, 99, 99 }, trigger = true }
  for _ = 1, 20 do world:spawn() end
  return {
    world = world, pawn = world:pawn(1), collider = floor, checkpoint = world:checkpoint(),
    subscription = world:on("land", type), vec = gait.vec(1, 2, 3),
  }
end

-- Uses most of what copies from the core's memory into Lua's.
local function exercise(world)
  local pawn = world:spawn { ignores = { "a", "b" }, data = {} }
  pawn:modify("a", { max_speed = 2 })
  world:add_mesh { vertices = { { 0, 0, 0 }, { 9, 0, 0 }, { 0, 9, 0 } }, triangles = { { 1, 2, 3 } }, layer = "a" }
  world:tune("scout", { extends = "default" })
  world:step()
  return world:overlap { position = { 0, 0, 0 }, radius = 500 }, world:pawns(), world:colliders(), world:profiles(),
    pawn:explain "max_speed", pawn:tuning(), pawn.ignores, pawn.floor, tostring(pawn), world:tuning "scout",
    world:layers(), world:checkpoint(),
    world:raycast { from = { 0, 0, 999 }, to = { 0, 0, -9 }, ignore = world:pawns() }
end

describe("the module survives", function()
  before_each(function() math.randomseed(7) end)
  after_each(function() collectgarbage("incremental", 200, 100, 13) end)

  it("any value given to any member", function()
    local members, refused, accepted = {}, 0, 0
    for _, name in ipairs(TYPES) do members[name] = sorted_keys(host.members(name)) end
    for _ = 1, 40 do
      local objects = cast()
      local values = { 0, 1, -1, 3, 0.5, 0 / 0, math.huge, math.mininteger, 1e300, "", "land", "max_speed", "a\0",
        ("x"):rep(999), true, false, type, io.stdout, gait.inherit, coroutine.create(print), { 1, 2, 3 }, { "static" },
        setmetatable({}, { __index = error, __len = function() return math.maxinteger end }) }
      for _, name in ipairs(TYPES) do table.insert(values, objects[name]) end
      for _ = 1, 30 do table.insert(values, { [pick(OPTIONS)] = pick(values), [pick(OPTIONS)] = pick(values) }) end
      for _ = 1, 500 do
        local kind = pick(TYPES)
        local object, member = objects[kind], pick(members[kind])
        local ok = pcall(function()
          local value = object[member]
          if type(value) ~= "function" then
            object[member] = pick(values)
          else
            local self = math.random(8) == 1 and pick(values) or object
            value(self, table.unpack({ pick(values), pick(values), pick(values) }, 1, math.random(0, 3)))
          end
        end)
        if ok then accepted = accepted + 1 else refused = refused + 1 end
      end
      objects.world:step()
    end
    assert.is_true(accepted > 2000 and refused > 2000)
  end)

  it("a metamethod that removes what is being called", function()
    local objects = cast()
    for _, case in ipairs { { objects.pawn, "launch" }, { objects.collider, "teleport" } } do
      local handle = case[1]
      local trap = setmetatable({}, { __index = function(_, key)
        if not handle.removed then handle:remove() end
        return key ~= "position" and 1 or nil
      end })
      support.raises("has been removed", handle[case[2]], handle, trap)
    end
  end)

  it("finalizers that change the world in the middle of calls", function()
    local objects = cast()
    local world, meddled, meddling = objects.world, 0, true
    for _, event in ipairs(gait.events) do world:on(event, type) end
    local function meddle()
      setmetatable({}, { __gc = function()
        if not meddling then return end
        meddled = meddled + 1
        pcall(pick { exercise, world.restore, world.step, function() pick(world:pawns()):remove() end },
          world, meddled % 2 == 0 and objects.checkpoint or nil)
        meddle()
      end })
    end
    for _ = 1, 50 do meddle() end
    collectgarbage("generational", 1, 100)
    while meddled < 3000 do
      pcall(exercise, world)
      world:restore(objects.checkpoint)
    end
    meddling = false
    world:restore(objects.checkpoint)
    assert.same({ 20, objects.pawn }, { #world:pawns(), world:pawn(1) })
  end)

  it("a world that is used after it is collected", function()
    local objects
    setmetatable({ cast() }, { __gc = function(holder) objects = holder[1] end })
    support.collect()
    support.raises("collected", objects.world.step, objects.world)
    support.raises("collected", objects.pawn.move, objects.pawn, 1, 0)
    assert.same({ true, "collected world" }, { objects.pawn.removed, tostring(objects.world) })
    for _, kind in ipairs(TYPES) do
      for member in pairs(host.members(kind)) do
        pcall(function() objects[kind][member](objects[kind], {}) end)
      end
    end
  end)

  it("a world that is collected in the middle of a call", function()
    for _, call in ipairs {
      function(objects, trap) objects.pawn:teleport(trap) end,
      function(objects, trap) objects.world:spawn { position = trap } end,
      function(objects, trap) objects.world:add_sphere { center = trap, radius = 1 } end,
      function(objects, trap) objects.world:raycast { from = trap, to = trap } end,
      function(objects, trap)
        objects.world:on("land", function() return trap.x end)
        objects.world:step(60)
      end,
    } do
      local objects = cast()
      local finalize = debug.getmetatable(objects.world).__gc
      local trap = setmetatable({}, { __index = function() return finalize(objects.world) or 1 end })
      support.raises("collected", call, objects, trap)
    end
  end)

  it("a value that wears another's metatable", function()
    local objects = cast()
    local impostor = debug.setmetatable({}, debug.getmetatable(objects.pawn))
    support.raises("expected a pawn, not a table", function() return impostor.position end)
    assert.equal("gait.world", getmetatable(objects.world))
  end)
end)
