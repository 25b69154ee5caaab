--- Lets the server see what scripts do to pawns, colliders and the world's properties. `host.override` reaches only
--- the methods of one world, so these go into the metatables.
local calls = require "gait.server.calls"
local gait = require "gait"

local members = {}

-- All pawns share one metatable, and so do all colliders.
local sample = gait.world {}
members.PAWN = debug.getmetatable(sample:spawn {})
members.COLLIDER = debug.getmetatable(sample:add_sphere { center = { 0, 0, 0 }, radius = 1 })

--- Calls `after` with the same arguments whenever a method that has no results has succeeded.
---@param metatable table
---@param name string
---@param after function
---@return fun() undo
function members.follow_method(metatable, name, after)
  local method = metatable.members[name]
  metatable.members[name] = function(...)
    calls.forward(method, ...)
    after(...)
  end
  return function() metatable.members[name] = method end
end

--- Calls `after` whenever one of the properties in `names` has been assigned, with the value that it had before.
---@param metatable table
---@param names table<string, true>
---@param after fun(object: any, name: string, before: any)
---@return fun() undo
function members.follow_assignments(metatable, names, after)
  local assign = metatable.__newindex
  function metatable.__newindex(object, name, value)
    if not names[name] then return calls.forward(assign, object, name, value) end
    local before = calls.forward(metatable.__index, object, name)
    calls.forward(assign, object, name, value)
    after(object, name, before)
  end
  return function() metatable.__newindex = assign end
end

return members
