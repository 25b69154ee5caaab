--- Values as a person wants to read them.
local gait = require "gait"
local json = require "gait.server.console.json"
local native = require "gait.native"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local pretty = {}

local WIDTH = 76 -- a table that fits stays on one line
local MAX_DEPTH = 16
local MAX_VALUES = 10000
local MAX_INNER_STRING = 800

local function quote(text)
  return '"' .. native.printable((strings.shorten(text, MAX_INNER_STRING):gsub('["\\]', "\\%0"))) .. '"'
end

local RANKS = { number = 1, string = 2 }

local function comes_before(a, b)
  local rank_a, rank_b = RANKS[type(a)] or 3, RANKS[type(b)] or 3
  if rank_a ~= rank_b then return rank_a < rank_b end
  return rank_a < 3 and a < b
end

local format

local function format_entries(value, state)
  local entries, keys, length = {}, {}, 0
  while state.left > 0 and rawget(value, length + 1) ~= nil do
    length = length + 1
    entries[length] = format(rawget(value, length), state)
  end
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then keys[#keys + 1] = key end
    if #keys > state.left then break end
  end
  table.sort(keys, comes_before)
  for _, key in ipairs(keys) do
    if state.left <= 0 then
      entries[#entries + 1] = "..."
      break
    end
    local name = strings.is_identifier(key) and key or "[" .. format(key, state) .. "]"
    entries[#entries + 1] = name .. " = " .. format(rawget(value, key), state)
  end
  return entries
end

function format(value, state)
  state.left = state.left - 1
  if type(value) == "string" then return quote(value) end
  local metatable = debug.getmetatable(value)
  if type(value) ~= "table" or (metatable and rawget(metatable, "__tostring")) then
    return native.printable(tostring(value))
  end
  if state.open[value] then return "<cycle>" end
  if next(value) == nil then return "{}" end
  if state.depth >= MAX_DEPTH then return "{...}" end

  state.open[value], state.depth = true, state.depth + 1
  local entries = format_entries(value, state)
  state.open[value], state.depth = nil, state.depth - 1
  local line = "{ " .. table.concat(entries, ", ") .. " }"
  if #line + 2 * state.depth <= WIDTH and not line:find "\n" then return line end
  local indent = ("  "):rep(state.depth)
  return "{\n  " .. indent .. table.concat(entries, ",\n  " .. indent) .. ",\n" .. indent .. "}"
end

local function format_results(results)
  local texts, state = {}, { left = MAX_VALUES, depth = 0, open = {} }
  for i = 1, results.n do
    texts[i] = type(results[i]) == "string" and results[i] or format(results[i], state)
  end
  return table.concat(texts, "\t")
end

--- What a script returned, as Lua's own prompt shows it but with tables opened.
---@param results table from table.pack
---@return string?
function pretty.results(results)
  if results.n == 0 then return nil end
  local fault, text = native.call(served.budget, format_results, results) -- a __tostring is a script too
  if fault then error(fault.message, 0) end
  return text
end

--- The same for JSON, in which a nil has a place.
---@param results table from table.pack
---@return any[]
function pretty.as_array(results)
  local array = {}
  for i = 1, results.n do
    if results[i] == nil then array[i] = json.null else array[i] = results[i] end
  end
  return array
end

--- To a hundredth, which is as near as a person looks.
pretty.number = native.hundredths

---@param vec gait.Vec
---@return string
function pretty.vec(vec)
  return native.hundredths(vec.x, vec.y, vec.z)
end

--- A name as it would be typed in a command.
---@param name string
---@return string
function pretty.word(name)
  return (name:find '[%s"\'\\]' or native.printable(name) ~= name) and quote(name) or name
end

--- "hero (id 1)"
---@param thing gait.Pawn|gait.Collider|{ id: integer, name: string? }
---@return string
function pretty.label(thing)
  return ("%s (id %d)"):format(thing.name and pretty.word(thing.name) or gait.type(thing) or "pawn", thing.id)
end

return pretty
