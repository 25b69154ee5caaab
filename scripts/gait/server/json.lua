--- `gait.json`: JSON for scripts. It is described in annotations/server.lua.
local calls = require "gait.server.calls"
local gait = require "gait"
local host = require "gait.host"
local native = require "gait.native"
local strings = require "gait.server.strings"

local json = { null = native.json_null }

local function describe(value)
  local kind = gait.type(value)
  if kind == "pawn" or kind == "collider" then return { type = kind, id = value.id, name = value.name } end
  error(("it holds a %s"):format(kind or type(value)), 0)
end

---@param value any
---@return string
function json.encode(value)
  local ok, text = pcall(native.json_encode, value, describe)
  if text == "not enough memory" then calls.raise(text) end
  if not ok then calls.raise("the value cannot be written as JSON: " .. strings.without_own_place(text)) end
  return text
end

---@param bytes string
---@return any value
---@return string? why
function json.decode(bytes)
  if type(bytes) ~= "string" then calls.raise(("json.decode needs a string, not a %s value"):format(type(bytes))) end
  local text, why = host.decode(bytes)
  if not text then return nil, why end
  return native.json_decode(text)
end

---@param members table?
---@return table
function json.object(members)
  return calls.forward(setmetatable, members or {}, native.json_object)
end

return json
