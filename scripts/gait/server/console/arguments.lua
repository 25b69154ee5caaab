--- Turns a command's words, or its JSON parameters, into checked values.
local gait = require "gait"
local json = require "gait.server.console.json"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local arguments = {}

local MAX_WORDS = 1000
local MAX_SUGGESTED_PAWNS = 1000

--- JSON-RPC's codes.
local INVALID_PARAMS, FAILED = -32602, -32000

--- What a command raises, unless it is a plain message.
---@class gait.Refusal
---@field message string
---@field code integer

--- Ends a command that could not be done.
---@param message string?
---@param code integer?
---@return any never
function arguments.fail(message, code)
  return error({ message = message, code = code or FAILED }, 0)
end

--- Ends a command whose arguments are wrong.
---@param message string
---@return any never
function arguments.reject(message, ...)
  return arguments.fail(... ~= nil and message:format(...) or message, INVALID_PARAMS)
end

local reject = arguments.reject

--- Words are separated by spaces. One in quotes may hold spaces, and after a backslash a quote or a backslash.
---@param text string
---@return string[]
function arguments.split(text)
  local words, at = {}, text:find "%S"
  while at do
    if #words == MAX_WORDS then reject("more than %d arguments", MAX_WORDS) end
    local quote, stop = text:match("^[\"']", at), at
    if quote then
      repeat
        stop = text:find("[\\" .. quote .. "]", stop + 1) or reject "a quote is not closed"
        local escaped = text:sub(stop, stop) == "\\"
        if escaped then stop = stop + 1 end
      until not escaped
      words[#words + 1] = text:sub(at + 1, stop - 1):gsub("\\([\\\"'])", "%1")
    else
      stop = (text:find("%s", at) or #text + 1) - 1
      words[#words + 1] = text:sub(at, stop)
    end
    at = text:find("%S", stop + 1)
  end
  return words
end

--- Each takes a word or a JSON value, and the parameter's name. `vector` takes three words or an array, `words` all
--- that are left, and `text` the rest of the line as it was typed.
---@type table<string, fun(value: any, name: string): any>
local types = {}
arguments.types = types

function types.number(value, name)
  if type(value) == "string" and value:find "^[+-]?%d+,%d+$" then
    reject("%s: %s has a decimal comma; write a point", name, strings.quote(value))
  end
  local number = (type(value) == "string" or type(value) == "number") and tonumber(value)
  if not number or number - number ~= 0 then reject("%s must be a number, not %s", name, strings.quote(value)) end
  return number
end

function types.count(value, name)
  local count = math.tointeger(types.number(value, name))
  if not count or count < 0 then reject("%s must be a whole number, 0 or more, not %s", name, strings.quote(value)) end
  return count
end

function types.word(value, name)
  if type(value) ~= "string" then reject("%s must be a string, not %s", name, strings.quote(value)) end
  return value
end

types.text = types.word

function types.any(value)
  return value
end

types.words = types.any

function types.vector(value, name)
  if json.is_object(value) then value = { value.x, value.y, value.z } end
  if type(value) ~= "table" or #value ~= 3 then reject("%s must be three numbers", name) end
  return { types.number(value[1], "x"), types.number(value[2], "y"), types.number(value[3], "z") }
end

--- The names of the pawns, unless there are too many to go through between two ticks.
---@return string[]
function arguments.pawn_names()
  local names = {}
  for _, pawn in ipairs(served.world.pawn_count <= MAX_SUGGESTED_PAWNS and served.world:pawns() or {}) do
    names[#names + 1] = pawn.name
  end
  return names
end

--- By name, or failing that by id.
---@param value any
---@return gait.Pawn?
function arguments.find_pawn(value)
  local world = served.world
  local ok, pawn = pcall(world.pawn, world, value)
  if not (ok and pawn) and type(value) == "string" and value:find "^%d+$" then
    ok, pawn = pcall(world.pawn, world, tonumber(value))
  end
  return ok and pawn or nil
end

function types.pawn(value)
  return arguments.find_pawn(value) or reject(strings.unknown("pawn", value, arguments.pawn_names()))
end

function types.parameter(value)
  if type(value) == "string" and rawget(gait.parameters, value) then return value end
  reject(strings.unknown("parameter", value, strings.sorted_keys(gait.parameters)))
end

--- "[PROFILE.]NAME"
function types.setting(value, name)
  local profile, parameter = types.word(value, name):match "^(.*)%.(.*)$"
  if profile and not pcall(served.world.tuning, served.world, profile) then
    reject(strings.unknown("profile", profile, served.world:profiles()))
  end
  return { profile = profile or "default", name = types.parameter(parameter or value, name) }
end

--- A word as a value of `parameter`. Its range is for the world to check.
---@param parameter string
---@param value any
---@return any
function arguments.value_of(parameter, value)
  local kind = gait.parameters[parameter].type
  if type(value) ~= "string" or kind == "choice" then return value end
  if kind ~= "boolean" then return types.number(value, parameter) end
  if value == "true" or value == "false" then return value == "true" end
  reject("%s is true or false, not %s", parameter, strings.quote(value))
end

---@class gait.Param
---@field name string
---@field type string
---@field optional boolean

---@type table<gait.Command, gait.Param[]>
local parsed = setmetatable({}, { __mode = "k" })

---@param command gait.Command
---@return gait.Param[]
function arguments.params(command)
  if not parsed[command] then
    parsed[command] = {}
    for i, spec in ipairs(command.params or {}) do
      local name, kind, mark = spec:match "^([%w_]+):([%w_]+)(%??)$"
      parsed[command][i] = { name = name, type = kind, optional = mark == "?" }
    end
  end
  return parsed[command]
end

---@param command gait.Command
---@return string
function arguments.usage(command)
  return command.usage and command.name .. " " .. command.usage or command.name
end

local function convert(command, param, value)
  if value ~= nil and value ~= json.null then return types[param.type](value, param.name) end
  if not param.optional then reject("usage: %s", arguments.usage(command)) end
end

local function is_point(values, at)
  return type(values[at]) == "table" or (#values == at + 2 and tostring(values[at]):find "^[+-]?%.?%d" ~= nil)
end

--- `values` are words, or JSON values.
local function from_list(command, values)
  local params = arguments.params(command)
  local results, at = { n = #params }, 1
  for i, param in ipairs(params) do
    local value, width = values[at], 1
    if param.type == "words" then
      if #values > MAX_WORDS then reject("more than %d arguments", MAX_WORDS) end
      value, width = table.move(values, at, #values, 1, {}), #values
    elseif param.type == "vector" and value ~= nil and value ~= json.null and type(value) ~= "table" then
      value, width = { table.unpack(values, at, at + 2) }, 3
    elseif param.optional and params[i + 1] and params[i + 1].type == "vector" and is_point(values, at) then
      value, width = nil, 0
    end
    results[i], at = convert(command, param, value), at + width
  end
  if values[at] ~= nil then reject("usage: %s", arguments.usage(command)) end
  return results
end

---@param command gait.Command
---@param text string what follows the command's name
---@return table arguments as from table.pack
function arguments.from_text(command, text)
  local first = arguments.params(command)[1]
  if not first or first.type ~= "text" then return from_list(command, arguments.split(text)) end
  return from_list(command, { text:find "%S" and strings.trim(text) or nil })
end

local function from_object(command, members)
  local params, names = arguments.params(command), {}
  if #params == 1 and params[1].type == "words" then return { n = 1, { next(members) and members or nil } } end
  for i, param in ipairs(params) do
    names[i], names[param.name] = param.name, true
  end
  for name in pairs(members) do
    if not names[name] then reject(strings.unknown("argument", name, names)) end
  end
  local results = { n = #params }
  for i, param in ipairs(params) do
    local value = members[param.name]
    if param.type == "words" and not json.is_array(value) then value = { value } end
    results[i] = convert(command, param, value)
  end
  return results
end

--- By name or by position. Names may also come as the one item of an array, as some client libraries send them.
---@param command gait.Command
---@param params table a JSON object or array
---@return table arguments as from table.pack
function arguments.from_json(command, params)
  local first = arguments.params(command)[1]
  if #params == 1 and json.is_object(params[1]) and first and first.type ~= "words" then params = params[1] end
  return (json.is_object(params) and from_object or from_list)(command, params)
end

return arguments
