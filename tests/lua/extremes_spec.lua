-- Random programs whose arguments are of the right kind, but often at the ends of their ranges.
-- GAIT_SEEDS=FIRST,LAST runs other seeds.
local gait = require "gait"

local FIRST, LAST = (os.getenv "GAIT_SEEDS" or "1,10"):match "(%d+),(%d+)"
local SIZES = { 0, 1e-300, 1e-9, 0.01, 1, 34, 68, 1e4, 2e6, 1e7, 1e9 }

local function pick(list) return list[math.random(#list)] end
local function size() return math.random(6) == 1 and pick(SIZES) or 300 * math.random() end
local function number() return size() * pick { -1, 1 } end
local function vector() return gait.vec(number(), number(), number()) end
local function layer() return pick { "static", "pawn", "ghost" } end

local function list(count, make)
  local items = {}
  for i = 1, count do items[i] = make() end
  return items
end

local parameters = {}
for _, parameter in pairs(gait.parameters) do parameters[parameter.index] = parameter end

local function setting()
  local p = pick(parameters)
  return { [p.name] = pick(p.choices or p.min and { p.min, p.max, p.usual_max } or { true, false }) }
end

local function factor() return { [pick(parameters).name] = size() } end

local shapes = {
  function() return "box", { center = vector(), size = { size(), size(), size() }, pitch = number() } end,
  function() return "sphere", { center = vector(), radius = size() } end,
  function() return "capsule", { from = vector(), to = vector(), radius = size() } end,
  function() return "hull", { points = list(6, vector), yaw = number() } end,
  function() return "mesh", { vertices = list(4, vector), triangles = { { 1, 2, 3 }, { 1, 2, 4 }, { 2, 3, 4 } } } end,
  function() return "heightfield", { spacing = size(), heights = list(3, function() return list(3, number) end) } end,
}

local function add_collider(world)
  local shape, options = pick(shapes)()
  for key, value in pairs(pick {
    {}, {}, { trigger = true }, { volume = "water" }, { volume = "ladder" }, { can_step_up = false },
    { surface = factor() }, { surface_velocity = vector() }, { layer = layer() },
  }) do options[key] = value end
  world["add_" .. shape](world, options)
end

-- Each is given the world, a pawn and a collider.
local actions = {
  add_collider,
  function(w) w:spawn { position = vector(), yaw = number(), layer = layer() } end,
  function(w, p) w:spawn { position = p.position } end,
  function(w) w:tune("default", setting()) end,
  function(w) w.gravity, w.kill_z = size(), number() end,
  function(w) w:raycast { from = vector(), to = vector() } end,
  function(w) w:sweep { from = vector(), to = vector(), radius = size(), height = size() } end,
  function(w) w:overlap { position = vector(), radius = size(), layers = { layer() } } end,
  function(_, p) p:move(number(), number(), number()) end,
  function(_, p) p:jump() end,
  function(_, p) p:crouch(not p.crouched) end,
  function(_, p) p:teleport(vector()) end,
  function(_, p) p:launch(vector() * 10) end,
  function(_, p) p:move_by(vector(), { sweep = math.random(4) > 1 }) end,
  function(w, p) p:walk_to(pick { vector(), pick(w:pawns()) }, { within = size() }) end,
  function(_, p) p:tune(setting()) end,
  function(_, p) p:modify(layer(), factor(), size()) end,
  function(_, p) p.up, p.yaw = vector(), number() end,
  function(_, p) p.mode = pick(gait.modes) end,
  function(_, p) p.ignores = { layer() } end,
  function(_, p, c) pick { p, c }:remove() end,
  function(_, _, c) c.velocity = vector() end,
  function(_, _, c) c.spin = vector() end,
  function(_, _, c) c:move_to { position = vector(), roll = number(), seconds = size() / 100 } end,
  function(_, p, c) c:teleport { position = p.position } end,
}

local function is_finite(v) return v:length() < math.huge end

local function play(world)
  for _ = 1, 3 do
    if world.pawn_count == 0 then world:spawn() end
    while world.collider_count == 0 do pcall(add_collider, world) end
    pcall(pick(actions), world, pick(world:pawns()), pick(world:colliders())) -- many are out of range
  end
  world:step(2)
  for _, pawn in ipairs(world:pawns()) do
    assert(is_finite(pawn.position) and is_finite(pawn.velocity) and is_finite(pawn.forward), tostring(pawn))
    assert(is_finite((pawn.floor or pawn.wall or { point = pawn.up }).point), tostring(pawn))
  end
end

describe("a world at the ends of its ranges", function()
  for seed = tonumber(FIRST), tonumber(LAST) do
    it("stays finite, and can always be restored, with seed " .. seed, function()
      math.randomseed(seed)
      local world = gait.world { tick_rate = pick { 1, 10, 60, 1000 } }
      world:add_box { min = { -900, -900, -100 }, max = { 900, 900, 0 } }
      for _, event in ipairs(gait.events) do world:on(event, type) end
      for _ = 1, 8 do
        for _ = 1, 5 do play(world) end
        local snapshot = world:snapshot()
        world:step(2)
        local hash = world:hash()
        assert(world:restore(snapshot))
        world:step(2)
        assert.equal(hash, world:hash())
      end
    end)
  end
end)
