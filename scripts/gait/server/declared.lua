--- The pawns and colliders that a script declares, and which of them outlive a reload. See also colliders.lua.
local calls = require "gait.server.calls"
local colliders = require "gait.server.colliders"
local gait = require "gait"
local origins = require "gait.server.origins"
local served = require "gait.server.served"
local spawners = require "gait.server.spawners"
local startup = require "gait.server.startup"

local declared = { group = colliders.group, end_load = colliders.end_load }

--- Saved games set this, to hear of a `spawn` that returns a living pawn.
---@type fun(pawn: gait.Pawn, def: gait.SpawnOptions)
declared.on_spawned_again = function() end

--- Weak, and never pruned: a rewind can bring back what an earlier version spawned, and the next reload must know it.
---@type table<gait.Pawn, gait.Origin>
local unnamed = setmetatable({}, { __mode = "k" })

--- The named pawns that this version of the script, or the console in its time, has spawned.
---@type table<gait.Pawn, true>
local claimed = setmetatable({}, { __mode = "k" })

local function remove(pawn)
  if not pawn.removed then pawn:remove() end
end

---@type gait.StartKind
local MADE_IN_START = { finish = remove }

---@return fun(ok: boolean) finish
function declared.begin_load()
  local old_claimed, outgoing = claimed, {}
  claimed = setmetatable({}, { __mode = "k" })
  for pawn, origin in pairs(unnamed) do
    if origins.runs_again(origin) and not pawn.removed then outgoing[#outgoing + 1] = pawn end
  end
  table.sort(outgoing, function(a, b) return a.id < b.id end)
  for _, pawn in ipairs(outgoing) do
    pawn:remove()
  end
  local finish = colliders.begin_load()
  return function(ok)
    finish(ok)
    if not ok then claimed = old_claimed end
  end
end

local scratch ---@type gait.World?

-- The living pawn is kept as it is, but a mistake in its line must not wait for the next start to show.
local function check_spawn(def)
  local copy = {}
  for field, value in pairs(def) do
    copy[field] = value
  end
  if def.profile ~= nil then calls.forward(served.world.tuning, served.world, def.profile) end
  copy.profile = nil
  if not scratch or #scratch:layers() > #served.world:layers() then scratch = gait.world {} end
  calls.forward(scratch.spawn, scratch, copy):remove()
end

local function survivor(def)
  local name = calls.origin.script and type(def) == "table" and def.name
  local pawn = type(name) == "string" and calls.forward(served.world.pawn, served.world, name)
  if not pawn or claimed[pawn] then return nil end
  check_spawn(def)
  declared.on_spawned_again(pawn, def)
  return pawn
end

---@param world gait.World
---@return table<string, function> overrides
function declared.attach(world)
  local spawn = world.spawn
  served.spawn = spawn
  return {
    collider = colliders.attach(world),
    spawn = function(self, ...)
      local def, pawn = ..., survivor(...)
      if not pawn then
        local owner
        local is_named = type(def) == "table" and def.name ~= nil
        pawn, owner = calls.forward(is_named and served.spawn_named or spawn, self, ...)
        if not pawn then return nil, owner end
      end
      if pawn.name then
        claimed[pawn] = true
      elseif calls.origin.script then
        unnamed[pawn] = spawners.note(pawn, calls.origin)
        startup.replace("pawn", MADE_IN_START)
        startup.note("pawn", MADE_IN_START, pawn)
      end
      return pawn
    end,
  }
end

return declared
