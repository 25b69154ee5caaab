--- The values that a script sets, so that each goes back when its line is deleted.
---
--- The world's own, such as gravity and the profiles, go back before each reload, and the new version sets those that
--- it still wants. Other lines may rightly not run again: those of `start` or of a task, and those that set up a pawn
--- only when it is new. Their values go back only when the line is gone, or has run again without setting them.
--- A value that play or the console has changed since is left alone.
local calls = require "gait.server.calls"
local edits = require "gait.server.edits"
local hooks = require "gait.server.hooks"
local members = require "gait.server.members"
local origins = require "gait.server.origins"
local served = require "gait.server.served"

local settings = {}

--- How one kind of value is read and taken back. `owner` is the world, a profile's name, a pawn or a collider.
---@class gait.SettingKind
---@field get fun(owner: any, name: string): any
---@field reset fun(owner: any, name: string, before: any)
---@field call string? a pattern that finds the call which sets one; by default, the value's name
---@field of_world boolean?

---@class gait.Setting
---@field kind gait.SettingKind
---@field name string
---@field value any
---@field before any what the script first replaced
---@field line gait.Line?
---@field version integer of the script that set it
---@field at_load boolean whether the top level or a `reload` handler set it

--- By owner, and then by kind and name.
---@type table<any, table<string, gait.Setting>>
local by_owner = setmetatable({}, { __mode = "k" })

local version = 0

--- From the start of a load until its `reload` handlers are done: the functions that stop following the handles.
---@type function[]?
local following

local function key_of(kind, name)
  return ("%s %s"):format(kind.call, name)
end

--- Whether the running version of the script has set a value.
---@param kind gait.SettingKind
---@param owner any
---@param name string
---@return boolean
function settings.is_set(kind, owner, name)
  local setting = by_owner[owner] and by_owner[owner][key_of(kind, name)]
  return setting ~= nil and setting.version == version
end

--- Call it when a value has been set.
---@param kind gait.SettingKind
---@param owner any
---@param name string
---@param before any
function settings.note(kind, owner, name, before)
  if not calls.origin.phase then return end
  local values, key = by_owner[owner] or {}, key_of(kind, name)
  if values[key] then before = values[key].before end
  by_owner[owner], values[key] = values, {
    kind = kind, name = name, value = kind.get(owner, name), before = before, line = edits.current_line(),
    version = version, at_load = following ~= nil and origins.runs_again(calls.origin),
  }
end

local function take_back(owner, setting)
  if type(owner) == "userdata" and owner ~= served.world and owner.removed then return end
  if setting.kind.get(owner, setting.name) ~= setting.value then return end
  setting.kind.reset(owner, setting.name, setting.before)
end

local function get_property(owner, name)
  return name == "ignores" and table.concat(owner.ignores, "\0") or owner[name]
end

local function set_property(owner, name, value)
  if value == -math.huge then value = nil end -- a world with no kill_z reads as this, but is given nil
  owner[name] = value
end

local function get_override(pawn, name)
  for _, layer in ipairs(pawn:explain(name)) do
    if layer.kind == "override" then return layer.value end
  end
end

---@type table<string, gait.SettingKind>
local KINDS = {
  world = { get = get_property, reset = set_property, of_world = true },
  property = { get = get_property, reset = set_property },
  motion = { get = get_property, reset = function(collider, name) collider[name] = { 0, 0, 0 } end },
  override = { get = get_override, reset = function(pawn, name) pawn:untune(name) end, call = "tune" },
  modifier = { get = function() end, reset = function(pawn, name) pawn:unmodify(name) end, call = "modify" },
}

-- Only while a script loads, because play sets these thousands of times in a tick.
local function follow_handles()
  local function note(kind, handle, name, before)
    if handle.world == served.world then settings.note(kind, handle, name, before) end
  end
  local function assigned(handle, name, before)
    note((name == "velocity" or name == "spin") and KINDS.motion or KINDS.property, handle, name, before)
  end
  return {
    members.follow_assignments(members.PAWN, { profile = true, layer = true, ignores = true }, assigned),
    members.follow_assignments(members.COLLIDER, { velocity = true, spin = true }, assigned),
    members.follow_method(members.PAWN, "tune", function(pawn, values)
      for name in next, values do
        note(KINDS.override, pawn, name)
      end
    end),
    members.follow_method(members.PAWN, "modify", function(pawn, name, _, seconds)
      if not seconds then note(KINDS.modifier, pawn, name) end
    end),
  }
end

local function stop_following()
  for _, undo in ipairs(following or {}) do
    undo()
  end
  following = nil
end

---@return fun(ok: boolean) finish
function settings.begin_load()
  local old = by_owner
  by_owner, version = setmetatable({}, { __mode = "k" }), version + 1
  for owner, values in pairs(old) do
    by_owner[owner] = {}
    for key, setting in pairs(values) do
      by_owner[owner][key] = setting
      if setting.at_load and setting.kind.of_world then take_back(owner, setting) end
    end
  end
  following = follow_handles()
  return function(ok)
    if ok then return end
    by_owner = old
    stop_following()
  end
end

local function is_dropped(setting, values)
  if edits.is_deleted(setting.line, setting.kind.call or setting.name) then return true end
  if not setting.kind.call then return false end
  for _, other in pairs(values) do
    if other.version == version and other.kind == setting.kind and edits.is_same(setting.line, other.line) then
      return true
    end
  end
  return false
end

--- Call it after a load that succeeded, and after its `reload` handlers.
function settings.end_load()
  stop_following()
  for owner, values in pairs(by_owner) do
    for key, setting in pairs(values) do
      if setting.version < version and setting.at_load and setting.kind.of_world then
        values[key] = nil -- it went back when the load began
      elseif setting.version < version and is_dropped(setting, values) then
        values[key] = nil
        take_back(owner, setting)
      end
    end
  end
  hooks.run "tuning"
end

-- Not sooner, because each override of the world's methods gives it a new metatable.
hooks.add("world", function()
  members.follow_assignments(debug.getmetatable(served.world), { gravity = true, kill_z = true }, function(...)
    settings.note(KINDS.world, ...)
  end)
end)

return settings
