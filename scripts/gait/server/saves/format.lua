--- The bytes of a saved game: a graph of Lua values, with its cycles and shared tables.
---
--- A file is "gaitsave", a version of 4 bytes, the fields of each object in turn, and an XXH3 hash of all that in 8
--- bytes. Numbers are little-endian. Object 1 is the root, and the others are numbered as they are first mentioned.
--- An object's fields are keys and values in alternation, closed by END. Each starts with one of the tags below.
--- A labelled object is one that is more than a plain table, and the label says what it is.
local native = require "gait.native"
local strings = require "gait.server.strings"

local format = { VERSION = 1, MAX_BYTES = 256 << 20 }

local MAGIC = "gaitsave"
local HEADER_BYTES, CHECKSUM_BYTES = #MAGIC + 4, 8

local END <const> = 0
local FALSE <const> = 1
local TRUE <const> = 2
local INTEGER <const> = 3 -- 8 bytes
local FLOAT <const> = 4 -- 8 bytes
local STRING <const> = 5 -- a size of 4 bytes, and that many bytes
local TABLE <const> = 6 -- a new object
local LABELLED <const> = 7 -- a new object, and its label as for STRING
local REFERENCE <const> = 8 -- the number of an object, in 4 bytes

--- Where the writer found each object, so that a warning can give a path.
---@class gait.SaveTrail
---@field objects any[] by number
---@field numbers table<any, integer>
---@field parents integer[] the object in which each was first found
---@field keys any[] and the key
---@field left_out { parent: integer, key: any, value: any }[] the first thousand; `value` is the key if that is why

--- Raises an error if it would be too large.
---@param root table
---@param describe fun(object: any): string?, table? for a userdata or a table with a metatable: its label, "" for a
--- plain table, or nothing to leave it out; and for a userdata, the fields to save with it
---@return string bytes
---@return gait.SaveTrail
function format.encode(root, describe)
  return native.encode_save(root, describe, MAGIC .. ("<I4"):pack(format.VERSION), format.MAX_BYTES)
end

local function read_objects(bytes, revive)
  local root = {}
  local objects, fields_of, at = { root }, { root }, HEADER_BYTES + 1

  local function read_value()
    local tag, value = bytes:byte(at), nil
    at = at + 1
    if tag == END then return nil end
    if tag == FALSE or tag == TRUE then return tag == TRUE end
    if tag == STRING then
      value, at = ("<s4"):unpack(bytes, at)
    elseif tag == INTEGER then
      value, at = ("<i8"):unpack(bytes, at)
    elseif tag == FLOAT then
      value, at = ("<d"):unpack(bytes, at)
    elseif tag == REFERENCE then
      value, at = ("<I4"):unpack(bytes, at)
      value = objects[value] or error("it refers to an object that it does not hold", 0)
    elseif tag == TABLE then
      value = {}
      objects[#objects + 1], fields_of[#objects + 1] = value, value
    elseif tag == LABELLED then
      local label, fields
      label, at = ("<s4"):unpack(bytes, at)
      value, fields = revive(label)
      objects[#objects + 1], fields_of[#objects + 1] = value, fields
    else
      error("it holds a value of no known type", 0)
    end
    return value
  end

  for _, fields in ipairs(fields_of) do -- the list grows meanwhile
    for key in read_value do
      local value = read_value()
      if value == nil then error("it holds a key with no value", 0) end
      rawset(fields, key, value)
    end
  end
  if at ~= #bytes - CHECKSUM_BYTES + 1 then error("its content does not end where the file does", 0) end
  return root
end

---@param bytes string
---@param revive fun(label: string): any, table makes a labelled object, and returns the table that takes its fields
---@return table? root
---@return string? why
function format.decode(bytes, revive)
  if bytes == "" then return nil, "is empty" end
  if bytes:sub(1, #MAGIC) ~= MAGIC:sub(1, #bytes) then return nil, "is not a saved game" end
  local size = #bytes - CHECKSUM_BYTES
  if size < HEADER_BYTES then return nil, "is damaged: it is cut short" end
  local version = ("<I4"):unpack(bytes, #MAGIC + 1)
  if version > format.VERSION then
    return nil, ("is damaged or from a newer gait: its format is %d, not %d"):format(version, format.VERSION)
  end
  if version == 0 or native.checksum(bytes, size) ~= ("<i8"):unpack(bytes, size + 1) then
    return nil, "is damaged: its checksum is wrong"
  end
  local ok, result = pcall(read_objects, bytes, revive)
  if not ok then return nil, "is damaged: " .. strings.without_own_place(tostring(result)) end
  return result
end

return format
