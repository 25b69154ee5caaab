--- Which of the served world's colliders outlive a reload.
---
--- The colliders that the old version declared become leftovers. One that the new version declares in the same way is
--- handed back as it is, with its pose, riders and occupants. The rest go only once the new version has had as long to
--- declare them as the old one took, so there is never a moment without a floor.
local calls = require "gait.server.calls"
local edits = require "gait.server.edits"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local origins = require "gait.server.origins"
local served = require "gait.server.served"
local spawners = require "gait.server.spawners"
local startup = require "gait.server.startup"
local tasks = require "gait.server.tasks"

local colliders = {}

local POSE_BYTES = 48 -- at the end of a key
local LONGEST_WAIT = 60 -- seconds for which a leftover can stay

---@class gait.Declaration
---@field key string equal for equal shapes, options and poses
---@field origin gait.Origin
---@field delay integer ticks from the load of its version until it was made
---@field line gait.Line?
---@field group gait.ColliderGroup?

--- Weak, and never pruned: a rewind can bring back what an earlier version declared, and the next reload must know it.
--- A collider that is missing here came from a snapshot.
---@type table<gait.Collider, gait.Declaration>
local declarations = setmetatable({}, { __mode = "k" })

--- Colliders that may be declared again.
---@class gait.Spares
---@field by_key table<string, gait.Collider[]> the lowest id last
---@field unclaimed table<gait.Collider, true> those that must go if they are not
---@field by_delay table<integer, gait.Collider[]>

---@return gait.Spares
local function no_spares()
  return { by_key = {}, unclaimed = {}, by_delay = {} }
end

local leftovers = no_spares()
local ticks_since_load, swept_to = 0, -1

--- While a group is being declared: the group, and its old colliders.
---@type gait.ColliderGroup?, gait.Spares?
local open_group, group_spares

--- While a script loads: the earlier declarations of the colliders that it has claimed.
---@type table<gait.Collider, gait.Declaration|false>?
local overwritten

--- The world's own method, which finds leftovers too.
---@type fun(world: gait.World, id_or_name: integer|string): gait.Collider?
local find_collider

--- Saved games set this, to give a collider that has just been added its saved pose and handle.
---@type fun(collider: gait.Collider, replaced: gait.Collider?): gait.Collider
colliders.on_added = function(collider) return collider end

--- The pose with which a collider was declared, as bytes to compare.
---@param collider gait.Collider
---@return string
function colliders.declared_pose(collider)
  local declaration = declarations[collider]
  return (declaration and declaration.key or host.collider_key(collider)):sub(-POSE_BYTES)
end

local function add_spare(spares, collider)
  -- A restore may have given the handle another shape than the one that it was declared with.
  local declaration, key = declarations[collider], host.collider_key(collider)
  if declaration and declaration.key:sub(1, -POSE_BYTES - 1) == key:sub(1, -POSE_BYTES - 1) then
    key = declaration.key
  end
  spares.by_key[key] = spares.by_key[key] or {}
  table.insert(spares.by_key[key], collider)
  if declaration then spares.unclaimed[collider] = true end
end

local function take_spare(spares, key)
  local list = spares and spares.by_key[key]
  while list and list[1] do
    local collider = table.remove(list)
    spares.unclaimed[collider] = nil
    if not collider.removed then return collider end
  end
end

local function add_leftover(collider)
  if collider.removed then return end
  add_spare(leftovers, collider)
  local declaration = declarations[collider]
  if not declaration then return end
  local longest = math.ceil(LONGEST_WAIT * served.world.tick_rate)
  local delay = math.max(swept_to + 1, math.min(declaration.delay, longest))
  leftovers.by_delay[delay] = leftovers.by_delay[delay] or {}
  table.insert(leftovers.by_delay[delay], collider)
end

local function remove_in_order(list)
  table.sort(list, function(a, b) return a.id < b.id end)
  for _, collider in ipairs(list) do
    if not collider.removed then collider:remove() end
  end
end

--- Removes the leftovers whose time is up. A level takes no fixed number of ticks to load, so that is waited for.
local function sweep()
  if next(leftovers.by_delay) == nil or tasks.top_level_awaits() then return end
  local due = {}
  for delay = swept_to + 1, ticks_since_load do
    for _, collider in ipairs(leftovers.by_delay[delay] or {}) do
      if leftovers.unclaimed[collider] then due[#due + 1] = collider end
    end
    leftovers.by_delay[delay] = nil
  end
  swept_to = ticks_since_load
  remove_in_order(due)
  if next(leftovers.by_delay) == nil then leftovers = no_spares() end
end

hooks.add("before_tick", function() ticks_since_load = ticks_since_load + 1 end)
hooks.add("after_tick", sweep)
hooks.add("awaited", sweep)

---@type gait.StartKind
local MADE_IN_START = {
  finish = function(collider)
    local declaration = declarations[collider]
    if declaration.origin.phase == "start" and not leftovers.unclaimed[collider] then add_leftover(collider) end
  end,
}

--- Whether a collider is about to be replaced, as far as the running code is concerned.
local function is_outgoing(collider)
  if group_spares and group_spares.unclaimed[collider] then return true end
  return leftovers.unclaimed[collider] ~= nil and origins.runs_again(calls.origin)
end

--- Whether a new collider takes the name from this one. Otherwise the name is in use, which is an error.
local function gives_way(namesake)
  if is_outgoing(namesake) then return true end
  local declaration = declarations[namesake]
  if not declaration then return open_group ~= nil or origins.runs_again(calls.origin) end
  return declaration.origin.phase == "start" and origins.runs_again(calls.origin)
end

---@param key string
---@param name string?
---@param add fun(): gait.Collider
---@return gait.Collider
local function declare(key, name, add)
  startup.replace("collider", MADE_IN_START)
  local collider = take_spare(group_spares, key) or origins.runs_again(calls.origin) and take_spare(leftovers, key)
  if not collider then
    local namesake = name and find_collider(served.world, name)
    if namesake and gives_way(namesake) then namesake:remove() end
    collider = colliders.on_added(calls.forward(add), namesake or nil)
  end
  if overwritten and overwritten[collider] == nil then overwritten[collider] = declarations[collider] or false end

  -- A level that is replaced alone still belongs to the code that first loaded it.
  local first = open_group and open_group.first
  local declaration = { key = key, group = open_group }
  if first then
    declaration.origin, declaration.delay, declaration.line = first.origin, first.delay, first.line
    if first.origin.root then first.origin.root[collider] = MADE_IN_START end
  else
    declaration.origin, declaration.delay = startup.note("collider", MADE_IN_START, collider), ticks_since_load
    if not name and not open_group then declaration.origin = spawners.note(collider, declaration.origin) end
    declaration.line = ticks_since_load > 0 and calls.origin.phase and edits.current_line() or nil
  end
  declarations[collider] = declaration
  if open_group then open_group.first, open_group.members[collider] = first or declaration, true end
  return collider
end

--- Colliders that are declared together, and later declared again: those of a level that is loaded during play.
---@class gait.ColliderGroup
---@field package members table<gait.Collider, true> with some that are removed, or that another group has claimed
---@field package first gait.Declaration?
local Group = {}
Group.__index = Group

---@return gait.ColliderGroup
function colliders.group()
  return setmetatable({ members = setmetatable({}, { __mode = "k" }) }, Group)
end

--- The highest id first.
---@private
---@return gait.Collider[]
function Group:living()
  local list = {}
  for collider in pairs(self.members) do
    if not collider.removed and declarations[collider].group == self then list[#list + 1] = collider end
  end
  table.sort(list, function(a, b) return a.id > b.id end)
  return list
end

---@return boolean
function Group:is_gone()
  return self:living()[1] == nil
end

--- From now on, a collider that is added is this group's, and is the living one if that was declared the same.
---@return fun(ok: boolean) finish removes those that were not declared again, if `ok`
function Group:begin()
  local spares = no_spares()
  for _, collider in ipairs(self:living()) do
    add_spare(spares, collider)
  end
  open_group, group_spares = self, spares
  return function(ok)
    open_group, group_spares = nil, nil
    local unclaimed = {}
    for collider in pairs(spares.unclaimed) do
      unclaimed[#unclaimed + 1] = collider
    end
    if ok then remove_in_order(unclaimed) end
  end
end

---@return fun(ok: boolean) finish
function colliders.begin_load()
  local old_leftovers, old_ticks, old_swept_to = leftovers, ticks_since_load, swept_to
  local changed = {}
  leftovers, ticks_since_load, swept_to, overwritten = no_spares(), 0, -1, changed
  local all = served.world:colliders()
  for i = #all, 1, -1 do
    local declaration = declarations[all[i]]
    if not declaration or origins.runs_again(declaration.origin) or old_leftovers.unclaimed[all[i]] then
      add_leftover(all[i])
    end
  end
  return function(ok)
    overwritten = nil
    if ok then return end
    leftovers, ticks_since_load, swept_to = old_leftovers, old_ticks, old_swept_to
    for collider, declaration in pairs(changed) do
      declarations[collider] = declaration or nil
    end
  end
end

--- Call it after a load that succeeded, and after its `reload` handlers.
function colliders.end_load()
  local deleted = {}
  for collider in pairs(leftovers.unclaimed) do
    local line = declarations[collider].line
    if edits.is_deleted(line, "add_") and edits.is_deleted(line, "load_level") then deleted[#deleted + 1] = collider end
  end
  remove_in_order(deleted)
  sweep()
end

---@param world gait.World
---@return fun(world: gait.World, id_or_name: integer|string): gait.Collider? find the method `collider`
function colliders.attach(world)
  find_collider = world.collider
  host.on_declare(world, declare)
  return function(self, ...)
    local collider = calls.forward(find_collider, self, ...)
    return collider and not is_outgoing(collider) and collider or nil
  end
end

return colliders
