--- JSON-RPC 2.0: one line in, and one line out unless it held only notifications.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local json = require "gait.server.console.json"
local strings = require "gait.server.strings"

local rpc = {}

local PARSE_ERROR, INVALID_REQUEST, NO_METHOD, FAILED, NOT_ADMITTED = -32700, -32600, -32601, -32000, -32001

local MAX_BATCH = 20000
local MAX_BATCH_REPLY = 4 << 20 -- past it, errors stand for the results
local MAX_ERROR = 4096
local MAX_ID = 1024

local function response(id, member, text, output)
  local printed = output and ',"output":' .. json.encode(output) or ""
  return '{"jsonrpc":"2.0","id":' .. json.encode(id) .. ',"' .. member .. '":' .. text .. printed .. "}"
end

local function failure(id, code, message, output)
  return response(id, "error", json.encode { code = code, message = strings.shorten(message, MAX_ERROR) }, output)
end

---@param method string
---@param params any
---@return string line
function rpc.notification(method, params)
  return '{"jsonrpc":"2.0","method":"' .. method .. '","params":' .. json.encode(params) .. "}\n"
end

---@param session gait.Session
---@param why string
function rpc.refuse(session, why)
  session:send(failure(json.null, PARSE_ERROR, why) .. "\n")
end

local function is_id(id)
  return id == json.null or type(id) == "number" or json.is_verbatim(id) or (type(id) == "string" and #id <= MAX_ID)
end

--- An integer past 64 bits is read as a float, but an id must go back as it came. So its digits are read separately.
local function keep_huge_ids(message, line)
  local is_batch, exact = json.is_array(message), nil
  for i, request in ipairs(is_batch and message or { message }) do
    local id = json.is_object(request) and request.id
    if math.type(id) == "float" and math.abs(id --[[@as number]]) >= 2 ^ 63 then
      exact = exact or json.decode(line, true)
      local digits = (is_batch and exact[i] or exact).id
      if type(digits) == "string" then request.id = json.verbatim(digits) end
    end
  end
end

local function find_fault(request)
  if not json.is_object(request) then return "a request is an object" end
  if request.id ~= nil and not is_id(request.id) then return "id must be a number, a short string or null" end
  if request.jsonrpc ~= "2.0" then return 'jsonrpc must be "2.0"' end
  if type(request.method) ~= "string" then return "method must be a string" end
  if request.params == json.null then request.params = nil end
  if request.params ~= nil and type(request.params) ~= "table" then return "params must be an array or an object" end
end

local function find_command(session, method)
  if session.admitted then
    return commands.find(method, true) or arguments.fail(strings.unknown("method", method, commands.names()), NO_METHOD)
  end
  return method == "auth" and commands.built_in "auth" or arguments.fail(session.NOT_ADMITTED, NOT_ADMITTED)
end

local function run(session, request)
  local command = find_command(session, request.method)
  local values = arguments.from_json(command, request.params or {})
  local result = command.run(session, table.unpack(values, 1, values.n))
  if request.id == nil then return nil end
  local ok, text = pcall(json.encode, result)
  if not ok then arguments.fail("the result cannot be sent as JSON: " .. strings.without_own_place(text)) end
  return text
end

local function answer(session, request)
  local fault = find_fault(request)
  if fault then
    return failure(json.is_object(request) and is_id(request.id) and request.id or json.null, INVALID_REQUEST, fault)
  end
  local refusal, text, output = session:attempt(run, session, request)
  if request.id == nil then return nil end
  if refusal then return failure(request.id, refusal.code, refusal.message, output) end
  return response(request.id, "result", text, output)
end

local function answer_batch(session, batch)
  if #batch == 0 or #batch > MAX_BATCH then
    return failure(json.null, INVALID_REQUEST, ("a batch holds 1 to %d requests"):format(MAX_BATCH))
  end
  local answers, size = {}, 0
  for i, request in ipairs(batch) do
    batch[i] = false
    local text = answer(session, request)
    if text and size + #text > MAX_BATCH_REPLY and json.is_object(request) and is_id(request.id) then
      text = failure(request.id, FAILED, "the batch's reply is too long")
    end
    answers[#answers + 1], size = text, size + #(text or "")
    if session.leaving then break end
    session:breathe()
  end
  return answers[1] and "[" .. table.concat(answers, ",") .. "]"
end

---@param session gait.Session
---@param line string
function rpc.handle(session, line)
  local message, why = json.decode(line)
  if message == nil then return rpc.refuse(session, "not JSON: " .. why) end
  keep_huge_ids(message, line)
  local text = (json.is_array(message) and answer_batch or answer)(session, message)
  if text then session:send(text .. "\n") end
end

return rpc
