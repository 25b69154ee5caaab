--- What a saved game holds, and how it comes back into the served world.
---
--- The named pawns are spawned before the script runs. Colliders cannot be, since the script is the truth about their
--- shapes. So each gets a handle that reads as removed, and that comes alive when the script declares its name.
local activities = require "gait.server.activities"
local colliders = require "gait.server.colliders"
local declared = require "gait.server.declared"
local format = require "gait.server.saves.format"
local gait = require "gait"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local kept = require "gait.server.players.kept"
local log = require "gait.server.log"
local native = require "gait.native"
local player = require "gait.server.players.player"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local warnings = require "gait.server.saves.warnings"

local game = {
  --- The zone's part of the game that was opened. Without `capture_zone`, later saves keep it as it is.
  ---@type { name: string, holdings: table<string, gait.SavedHolding> }?
  zone = nil,
  capture_zone = nil, ---@type (fun(): table)?

  --- The pawns that are saved even without a name, because they have come from another zone.
  ---@type table<gait.Pawn, any>
  crossed = setmetatable({}, { __mode = "k" }),
}

local METATABLES = { vec = getmetatable(gait.vec()), array = native.json_array, object = native.json_object }
local CONSTANTS = { null = native.json_null, inherit = gait.inherit }

local LABELS = {}
for _, by_label in ipairs { METATABLES, CONSTANTS } do
  for label, value in pairs(by_label) do
    LABELS[value] = label
  end
end

game.LABELS = LABELS

--- Makes an object of a label that is no handle's, and returns the table that takes its fields.
---@param label string
---@return any object nil for any other label
---@return table? fields
function game.revive_plain(label)
  if METATABLES[label] then
    local object = setmetatable({}, METATABLES[label])
    return object, object
  end
  if CONSTANTS[label] or label == "world" then return CONSTANTS[label] or served.world, {} end
end

--- The fields that are saved with a handle. One that was removed has only `data`.
---@class gait.SavedHandle
---@field data table
---@field state string? from host.pawn_state or host.collider_state
---@field follows gait.Pawn? that a pawn walks after
---@field hidden true?
---@field shared table?
---@field declared string? the pose with which a collider was declared

--- The saved colliders that the script has not declared yet, by name. They stay in later saves, so that a level which
--- is missing for a while costs nothing.
---@type table<string, { handle: gait.Collider, saved: gait.SavedHandle }>
local undeclared = {}

--- While a script loads: those that it has declared, which a failure gives back.
---@type table<string, { handle: gait.Collider, saved: gait.SavedHandle }>
local taken = {}

--- Until the script has started: the pawns that came from the file, in order.
---@type { pawn: gait.Pawn, saved: gait.SavedHandle, as_restored: string }[]
local restored = {}

--- The same pawns, and how the script has spawned each, if it has.
---@type table<gait.Pawn, gait.SpawnOptions|false>
local spawn_of = setmetatable({}, { __mode = "k" })

--- The profiles that exist only because a saved pawn has them.
---@type table<string, true>
local made_profiles = {}

local function describe_pawn(pawn)
  if pawn.removed then return "removed pawn:" .. pawn.name, { data = pawn.data } end
  local state, followed = host.pawn_state(pawn)
  local follows = followed and followed.name and followed or nil
  local saved, shared = { data = pawn.data, state = state, follows = follows }, pawn.shared
  saved.hidden, saved.shared = pawn.hidden or nil, next(shared) and shared or nil
  return pawn.name and "pawn:" .. pawn.name or "unnamed pawn:", saved
end

local function describe_collider(collider)
  local name = collider.name
  if not collider.removed then
    local state, pose = host.collider_state(collider), colliders.declared_pose(collider)
    return "collider:" .. name, { data = collider.data, state = state, declared = pose }
  end
  local entry, namesake = undeclared[name], served.world:collider(name)
  if entry and entry.handle == collider then
    return "collider:" .. name, { data = collider.data, state = entry.saved.state, declared = entry.saved.declared }
  end
  -- A reload that replaces an edited collider hands its `data` on, so this is the same collider to the script.
  if namesake and rawequal(namesake.data, collider.data) then return "collider:" .. name end
  return "removed collider:" .. name, { data = collider.data }
end

local function named(handles)
  local list = {}
  for _, handle in ipairs(handles) do
    if handle.name then list[#list + 1] = handle end
  end
  return list
end

--- Raises an error if the game is too large.
---@return string bytes
function game.capture()
  local world, lost, with_metatables = served.world, {}, {}
  local function describe(object)
    if type(object) == "table" then
      local metatable = debug.getmetatable(object)
      if LABELS[metatable] then return LABELS[metatable] end
      if activities.is_one(object) or player.is_one(object) then return nil end
      if not lost[metatable] then lost[metatable], with_metatables[#with_metatables + 1] = true, object end
      return ""
    end
    local kind = gait.type(object)
    if kind ~= "pawn" and kind ~= "collider" then return rawequal(object, world) and "world" or LABELS[object] end
    if object.world ~= world or not (object.name or game.crossed[object] and not object.removed) then return nil end
    return (kind == "pawn" and describe_pawn or describe_collider)(object)
  end

  -- The pawns come first, so that they are spawned again in the same order.
  local all_colliders = named(world:colliders())
  for _, name in ipairs(strings.sorted_keys(undeclared)) do
    if not world:collider(name) then all_colliders[#all_colliders + 1] = undeclared[name].handle end
  end
  local root = { named(world:pawns()), all_colliders, state = rawget(require "gait.server", "state") }
  root.players, root.zone = kept.capture(), game.capture_zone and game.capture_zone() or game.zone
  local bytes, trail = format.encode(root, describe)
  warnings.report(trail, with_metatables)
  return bytes
end

local function restore_handle(handle, saved)
  handle.data = saved.data
  if handle.removed then return end
  assert(host.set_pawn_state(handle, saved.state, saved.follows))
  if saved.hidden then handle.hidden = true end
  for key, value in next, saved.shared or {} do
    handle:share(key, value)
  end
  restored[#restored + 1] = { pawn = handle, saved = saved, as_restored = host.pawn_state(handle) }
  spawn_of[handle] = false
end

--- A declaration's `data` is older than the saved, except for its functions and metatable, which could not be saved.
local function add_functions(data, declared_data)
  if not debug.getmetatable(data) then debug.setmetatable(data, debug.getmetatable(declared_data)) end
  for key, value in next, declared_data do
    if type(value) == "function" and rawget(data, key) == nil then rawset(data, key, value) end
  end
end

local function on_collider_added(collider, replaced)
  local entry = undeclared[collider.name]
  if replaced then
    add_functions(replaced.data, collider.data)
    collider.data = replaced.data
  end
  if replaced or not entry then return collider end

  local name, handle = collider.name, entry.handle
  undeclared[name], taken[name] = nil, activities.loading() and entry or nil
  local is_unmoved = colliders.declared_pose(collider) == entry.saved.declared
  add_functions(handle.data, collider.data)
  host.rebind(handle, collider)
  if is_unmoved then
    local ok, why = host.set_collider_state(handle, entry.saved.state)
    if not ok then log.warn(("the saved pose of the collider %s is lost: %s"):format(strings.quote(name), why)) end
  end
  return handle
end

local function on_spawned_again(pawn, def)
  if spawn_of[pawn] ~= false then return end
  spawn_of[pawn] = { profile = def.profile }
  add_functions(pawn.data, def.data or {})
end

hooks.add("after_load", function(ok)
  for name, entry in pairs(ok and {} or taken) do
    undeclared[name] = entry
  end
  taken = {}
  if ok then warnings.allow_more() end
end)

--- From now on, a named collider keeps its `data` through an edit, as it would through a restart.
function game.follow_declarations()
  colliders.on_added, declared.on_spawned_again = on_collider_added, on_spawned_again
end

--- Brings a game back into a world in which no script has run. After a failure, that world is of no use.
---@param bytes string
---@return true? ok
---@return string? why
function game.restore(bytes)
  local world, handles, fields_of = served.world, {}, {}
  local function revive(label)
    local object, fields = game.revive_plain(label)
    if fields then return object, fields end
    local kind, name = label:match "^([%l ]+):(.*)$"
    local handle
    if kind == "pawn" then
      handle = world:spawn { name = name }
    elseif kind == "unnamed pawn" then
      handle = served.spawn(world, {})
      game.crossed[handle] = true
    elseif kind == "collider" then
      if undeclared[name] then return undeclared[name].handle, undeclared[name].saved end
      handle = host.removed_handle(world, kind, name)
    elseif kind == "removed pawn" or kind == "removed collider" then
      handle = host.removed_handle(world, kind:match "%l+$", name)
    else
      error("it holds an object of no known type", 0)
    end
    handles[#handles + 1], fields_of[handle] = handle, {}
    if kind == "collider" then undeclared[name] = { handle = handle, saved = fields_of[handle] } end
    return handle, fields_of[handle]
  end

  local known_profiles = #world:profiles()
  undeclared, restored, made_profiles = {}, {}, {}
  local root, why = format.decode(bytes, revive)
  if not root then return nil, why end
  for _, handle in ipairs(handles) do
    local ok, fault = pcall(restore_handle, handle, fields_of[handle])
    if not ok then return nil, ("cannot restore %s: %s"):format(handle, strings.without_own_place(tostring(fault))) end
  end
  for name, entry in pairs(undeclared) do
    if type(entry.saved.state) ~= "string" or type(entry.saved.declared) ~= "string" then
      return nil, ("is damaged: the collider %s has no pose"):format(strings.quote(name))
    end
  end
  for i, profile in ipairs(world:profiles()) do
    made_profiles[profile] = i > known_profiles or nil
  end
  if not kept.restore(root.players) then return nil, "is damaged: its players cannot be read" end
  if root.zone ~= nil and not (type(root.zone) == "table" and type(root.zone.holdings) == "table") then
    return nil, "is damaged: its zone cannot be read"
  end
  game.zone = root.zone
  if root.state ~= nil then rawset(require "gait.server", "state", root.state) end
  return true
end

--- Whether neither the tuning file nor the script knows a saved profile any more.
local function is_abandoned(profile)
  if not made_profiles[profile] then return false end
  local described = host.profile(served.world, profile)
  return next(described.own) == nil and described.extends == "default"
end

--- Call it once the script has started, and so has made the level and the profiles.
function game.settle()
  for _, entry in ipairs(restored) do
    local pawn, saved = entry.pawn, entry.saved
    if not pawn.removed then
      -- Only now can a pawn find the moving floor that it rode. One that the script has changed is left as it is.
      local follows = saved.follows and not saved.follows.removed and saved.follows or nil
      if host.pawn_state(pawn) == entry.as_restored then host.set_pawn_state(pawn, saved.state, follows) end

      local profile = spawn_of[pawn] and spawn_of[pawn].profile
      if profile and is_abandoned(pawn.profile) then pawn.profile = profile end
    end
  end
  restored, made_profiles = {}, {}
end

return game
