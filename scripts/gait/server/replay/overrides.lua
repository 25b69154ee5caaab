--- Tuning that is held in place while a world is replayed or taken back.
local gait = require "gait"
local host = require "gait.host"

local overrides = {}

--- What would give any world this world's profiles.
---@param world gait.World
---@return gait.Profiles
function overrides.from_world(world)
  local profiles = {}
  for _, name in ipairs(world:profiles()) do
    local profile = host.profile(world, name)
    local values = profile.own --[[@as table<string, any>]]
    for parameter in pairs(gait.parameters) do
      if values[parameter] == nil then values[parameter] = gait.inherit end
    end
    values.extends = profile.extends
    profiles[name] = values
  end
  return profiles
end

local function differences(profile, values)
  local found = {}
  for name, value in pairs(values) do
    local present = profile.own[name]
    if name == "extends" then present = profile.extends elseif present == nil then present = gait.inherit end
    if present ~= value then found[name] = value end
  end
  return next(found) and found or nil
end

--- Makes only the changes that are needed, so a world that has these values already keeps its hash.
---@param world gait.World
---@param profiles gait.Profiles
---@return boolean changed
function overrides.impose(world, profiles)
  local exists, needed = {}, {}
  for _, name in ipairs(world:profiles()) do
    exists[name] = true
  end
  for name, values in pairs(profiles) do
    if exists[name] then needed[name] = differences(host.profile(world, name), values) else needed[name] = values end
  end
  if next(needed) == nil then return false end
  host.tune(world, needed)
  return true
end

--- Declares the actions that `world:actions()` listed at another time.
---@param world gait.World
---@param actions gait.DeclaredAction[]
function overrides.declare(world, actions)
  for _, action in ipairs(actions) do
    local name = action.name
    action.name = nil
    world:action(name, action)
  end
end

return overrides
