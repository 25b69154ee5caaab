--- JSON, with the console's conventions: a vector is an array, and a handle is an object with its id and name.
local gait = require "gait"
local native = require "gait.native"

local json = { null = native.json_null, decode = native.json_decode }

local function describe(value)
  local kind = gait.type(value)
  if kind == "pawn" or kind == "collider" then return { type = kind, id = value.id, name = value.name } end
  return ("%s: %p"):format(kind or type(value), value)
end

--- Raises if the value holds itself, or is too long or too deep.
---@param value any
---@return string
function json.encode(value)
  return native.json_encode(value, describe)
end

--- Stands for ready-made JSON within a value.
---@param text string
---@return table
function json.verbatim(text)
  return setmetatable({ text }, native.json_verbatim)
end

---@param value any
---@return boolean
function json.is_verbatim(value)
  return getmetatable(value) == native.json_verbatim
end

--- Makes a table an object even while it is empty.
---@param members table
---@return table
function json.object(members)
  return setmetatable(members, native.json_object)
end

---@param value any that was decoded
---@return boolean
function json.is_array(value)
  return getmetatable(value) == native.json_array
end

---@param value any that was decoded
---@return boolean
function json.is_object(value)
  return getmetatable(value) == native.json_object
end

return json
