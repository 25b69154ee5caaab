--- The colliders and pawns that a script's top level declares, and which of them outlive a reload.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local gait = require "gait"
local host = require "gait.host"
local served = require "gait.server.served"

local declared = {}

-- Weak, and never pruned: a rewind can bring back what an earlier version declared, and the next reload must know it.
local function weak_keys()
  return setmetatable({}, { __mode = "k" })
end

local function living(handles)
  local list = {}
  for handle in pairs(handles) do
    if not handle.removed then list[#list + 1] = handle end
  end
  table.sort(list, function(a, b) return a.id < b.id end)
  return list
end

local function remove_living(handles)
  for _, handle in ipairs(living(handles)) do
    handle:remove()
  end
end

--- Colliders that are declared together, and later declared again.
---@class gait.ColliderGroup
---@field package keys table<gait.Collider, string> what each was declared as
---@field package held gait.Collider[] the latest declaration's, whose keys must not be collected
local Group = {}
Group.__index = Group

---@type (fun(key: string, name: string?, add: fun(): gait.Collider): gait.Collider)?
local declare

--- While a group is being declared: its old colliders that have not been declared again so far.
---@type table<gait.Collider, true>
local unclaimed = {}

--- The world's own method, which finds those too.
---@type fun(world: gait.World, id_or_name: integer|string): gait.Collider?
local find_collider

---@return gait.ColliderGroup
function declared.group()
  return setmetatable({ keys = weak_keys(), held = {} }, Group)
end

---@return boolean
function Group:is_gone()
  return living(self.keys)[1] == nil
end

--- From now on, a collider that is added is this group's, and is the living one if that was declared the same.
--- The old ones stay until the end, so there is never a moment without a floor.
---@return fun(ok: boolean) finish removes those that were not declared again, if `ok`
function Group:begin()
  local spare, held = {}, {}
  local old = living(self.keys)
  for i = #old, 1, -1 do
    local key = self.keys[old[i]]
    spare[key] = spare[key] or {}
    table.insert(spare[key], old[i])
    unclaimed[old[i]] = true
  end

  function declare(key, name, add)
    local collider = spare[key] and table.remove(spare[key])
    if not collider or collider.removed then
      local namesake = name and find_collider(served.world, name)
      if namesake and unclaimed[namesake] then namesake:remove() end
      collider = calls.forward(add)
    end
    self.keys[collider], unclaimed[collider], held[#held + 1] = key, nil, collider
    return collider
  end

  return function(ok)
    local left = unclaimed
    declare, unclaimed = nil, {}
    if not ok then return end
    remove_living(left)
    self.held = held
  end
end

local top_level = declared.group()
local unnamed, held_pawns = weak_keys(), {}

--- The named pawns that this version of the script, or the console in its time, has spawned.
local claimed = weak_keys()

---@return fun(ok: boolean) finish
function declared.begin_load()
  local old_claimed, old_held = claimed, held_pawns
  claimed, held_pawns = weak_keys(), {}
  remove_living(unnamed)
  local finish = top_level:begin()
  return function(ok)
    finish(ok)
    if not ok then claimed, held_pawns = old_claimed, old_held end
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
  return pawn
end

---@param world gait.World
---@return table<string, function> overrides
function declared.attach(world)
  local spawn = world.spawn
  find_collider = world.collider
  host.on_declare(world, function(key, name, add)
    return declare and declare(key, name, add) or calls.forward(add)
  end)
  return {
    collider = function(self, ...)
      local collider = calls.forward(find_collider, self, ...)
      return not unclaimed[collider] and collider or nil
    end,
    spawn = function(self, ...)
      local pawn = survivor(...) or calls.forward(spawn, self, ...)
      if pawn.name then
        claimed[pawn] = true
      elseif activities.loading() then
        unnamed[pawn], held_pawns[#held_pawns + 1] = true, pawn
      end
      return pawn
    end,
  }
end

return declared
