-- A pawn does not look for triggers in every tick. Whatever changes, its events must still agree with a search.
local gait = require "gait"

local function between(low, high) return low + (high - low) * math.random() end
local function one_of(list) return list[math.random(#list)] end
local function place(z) return { between(-900, 900), between(-900, 900), z } end

local function add_trigger(world)
  local options = { trigger = true, layer = "zones" }
  if math.random(4) == 1 then
    options.points = {}
    for i = 1, 12 do options.points[i] = place(between(-900, 900)) end
    return world:add_hull(options)
  end
  options.center, options.yaw = place(between(0, 400)), one_of { 0, 0, between(0, 90) }
  options.size = { between(100, 2500), between(100, 2500), between(20, 500) }
  return world:add_box(options)
end

local TRIGGER_CHANGES = {
  function(trigger) trigger.enabled = not trigger.enabled end,
  function(trigger) trigger:move_to { position = place(100), seconds = between(0, 0.5) } end,
  function(trigger) trigger:teleport { position = place(100) } end,
  function(trigger) trigger:teleport { position = trigger.position + { 10, 0, 0 } } end,
}

local PAWN_CHANGES = {
  function(pawn) pawn.yaw = (-pawn.position):yaw() end,
  function(pawn) pawn:teleport(place(300)) end,
  function(pawn) pawn:jump() end,
  function(pawn) pawn:move(one_of { 0, 1, 1 }, 0) end,
  function(pawn) pawn:crouch(one_of { true, false }) end,
  function(pawn) pawn:tune { radius = between(15, 60), height = between(130, 350) } end,
  function(pawn) pawn.ignores = one_of { {}, {}, { "zones" } } end,
}

local function found_by_search(world, pawn)
  local ids = {}
  if #pawn.ignores > 0 then return ids end
  local _, colliders =
    world:overlap { position = pawn.position, radius = pawn.radius, height = pawn.height, layers = { "zones" } }
  for _, collider in ipairs(colliders) do ids[collider.id] = true end
  return ids
end

describe("enter and exit agree with a search", function()
  for _, count in ipairs { 1, 5, 60 } do
    it(("among %d triggers"):format(count), function()
      local crossings = 0
      for seed = 1, 12 do
        math.randomseed(seed)
        local world, triggers, pawns = gait.world { tick_rate = one_of { 20, 60, 144 } }, {}, {}
        world:add_box { center = { 0, 0, -100 }, size = { 1e5, 1e5, 200 }, pitch = between(-5, 5) }
        for i = 1, count do triggers[i] = add_trigger(world) end
        for i = 1, 6 do
          pawns[i] = world:spawn { position = place(300), yaw = between(0, 360), data = {} }
          pawns[i]:move(1, 0)
        end
        world:on("enter", function(pawn, event) pawn.data[event.collider.id], crossings = true, crossings + 1 end)
        world:on("exit", function(pawn, event) pawn.data[event.collider.id] = nil end)
        for _ = 1, 400 do
          if math.random(60) == 1 then one_of(TRIGGER_CHANGES)(one_of(triggers)) end
          if math.random(3) == 1 then one_of(PAWN_CHANGES)(one_of(pawns)) end
          world:step()
          for _, pawn in ipairs(pawns) do assert.same(found_by_search(world, pawn), pawn.data) end
        end
      end
      assert.is_true(crossings > 50)
    end)
  end
end)
