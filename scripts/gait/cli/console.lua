--- `gait console`: the client, with history and completion at a terminal, and plain lines from a pipe or from `-c`.
local access = require "gait.server.console.access"
local host = require "gait.host"
local json = require "gait.server.console.json"
local native = require "gait.native"
local strings = require "gait.server.strings"
local syntax = require "gait.server.console.syntax"

local CLOSED = "the server closed the connection"
local CHOICE_COLUMNS = 4

local received, read_to = "", 1

--- A whole line that has come already.
local function buffered_line()
  local line, after = received:match("^([^\n]*)\n()", read_to)
  read_to = after or read_to
  return line
end

local function receive()
  local more = native.receive()
  if more then received, read_to = received:sub(read_to) .. more, 1 end
  return more ~= nil
end

local function read_line()
  local line = buffered_line()
  while not line and receive() do
    line = buffered_line()
  end
  return line
end

--- Lines that were pushed while a request of the client's own was under way.
local held = {}

--- A JSON-RPC call of the client's own. The answers to what the user typed have all been read by then.
local function call(method, ...)
  native.send(json.encode { jsonrpc = "2.0", id = 0, method = method, params = { ... } } .. "\n")
  for line in read_line do
    if line:find '^{"jsonrpc":"2.0","id":' then
      local response = json.decode(line)
      return response.result, response.error and response.error.message
    end
    if line:find "^error: " then return nil, line:sub(#"error: " + 1) end
    held[#held + 1] = native.printable(line) .. "\n"
  end
  return nil, CLOSED
end

local function is_command(word)
  for _, command in ipairs(word and call "help" or {}) do
    if command.name == word then return true end
  end
  return false
end

--- Whether the server will wait for more of `code` before it answers.
local function is_unfinished(code)
  if syntax.is_json(code) or not select(3, syntax.compile(code)) then return false end
  return not is_command((syntax.command_word(code)))
end

local function expects_response(message)
  if not json.is_array(message) or not message[1] then
    local is_request = json.is_object(message) and message.jsonrpc == "2.0" and type(message.method) == "string"
    return not is_request or message.id ~= nil
  end
  for _, request in ipairs(message) do
    if json.is_array(request) or expects_response(request) then return true end
  end
  return false
end

local function has_no_error(response)
  for _, each in ipairs(json.is_array(response) and response or { response }) do
    if each.error then return false end
  end
  return true
end

--- Sends a whole request and shows its reply. Returns whether it succeeded, or nil if the connection has closed.
local function ask(code, at_terminal)
  native.send(code .. "\n")
  if syntax.is_json(code) and not expects_response((json.decode(code))) then return true end
  for line in read_line do
    line = native.printable(line)
    if line == "ok" then return true end
    if line:find "^error: " then
      native.write_error(line .. "\n")
      return false
    end
    native.write_output((at_terminal and line or line:gsub("^  ", "")) .. "\n")
    if line:find '^%[?{"jsonrpc":"2.0","id":' then return has_no_error(json.decode(line) or {}) end
  end
end

--- Gathers lines from `next_line` into requests.
---@param next_line fun(continued: boolean): string?
---@param at_terminal boolean
---@return integer? status
---@return string? why
local function converse(next_line, at_terminal)
  local status = 0
  while true do
    local code = next_line(false)
    if not code then return status end
    while code:find "%S" and is_unfinished(code) do
      local line = next_line(true) or ""
      code = code .. "\n" .. line
      if not line:find "%S" then break end
    end
    native.write_output(table.concat(held))
    held = {}
    local ok = not code:find "%S" or ask(code, at_terminal)
    if ok == nil then return nil, CLOSED end
    if not ok and not at_terminal then status = 1 end
    if ok and (strings.trim(code) == "quit" or strings.trim(code) == "shutdown") then return status end
  end
end

local function take_pushed()
  for line in buffered_line do
    held[#held + 1] = native.printable(line) .. "\n"
  end
  local text = table.concat(held)
  held = {}
  return text
end

local function complete(line)
  local result = call("complete", line) or { word = "", choices = {} }
  local choices = result.choices
  if not choices[1] then return nil, take_pushed() end
  local common, rows = choices[1], {}
  for i, choice in ipairs(choices) do
    while choice:sub(1, #common) ~= common or not utf8.len(common) do
      common = common:sub(1, -2)
    end
    local row = (i - 1) // CHOICE_COLUMNS + 1
    rows[row] = rows[row] or {}
    table.insert(rows[row], choice)
  end
  local addition = common:sub(#result.word + 1)
  if not choices[2] then
    local ends_word = not common:find "%.$" and is_command((syntax.command_word(line .. addition)))
    return addition .. (ends_word and " " or ""), take_pushed()
  end
  return addition, take_pushed() .. (addition == "" and native.prefix_lines("  ", strings.columns(rows)) or "")
end

local function interact(address)
  local history = os.getenv "GAIT_HISTORY" or os.getenv "HOME" and os.getenv "HOME" .. "/.gait_history"
  local open = true
  local function on_input()
    open = receive()
    return open and take_pushed() or nil
  end
  native.write_output(("Connected to %s. `help` lists the commands, Tab completes, Ctrl-D leaves.\n"):format(address))
  local status, why = converse(function(continued)
    native.write_output(take_pushed())
    local line = native.edit_line(continued and "  ... " or "gait> ", on_input, complete, history)
    if not line then native.write_output "\n" end
    if line and line:find "%S" and syntax.command_word(line) ~= "auth" then native.remember_line(line, history) end
    return line
  end, true)
  if not open then return nil, CLOSED end
  return status, why
end

local function connect(given, text)
  local token, why = access.token(given.token_file)
  if why then return nil, why end
  local address, fault = access.address(text or access.DEFAULT_ADDRESS)
  if not address then return nil, fault end
  local connected, cause = native.connect(address.number, tostring(address.port))
  if not connected then return nil, ("cannot connect to %s: %s"):format(access.format(address), cause) end
  if not token then return address end
  local admitted, refusal = call("auth", token)
  return admitted and address, refusal
end

local function run(given, text)
  local address, why = connect(given, text)
  if not address then return nil, why end
  if not given.command and native.is_terminal() then return interact(access.format(address)) end
  local next_line = given.command and table.concat(given.command, "\n"):gmatch "[^\n]*" or io.stdin:lines()
  return converse(function()
    local line = next_line()
    return line and ((host.decode(line) or line):gsub("\r$", ""))
  end, false)
end

---@type gait.Subcommand
return {
  summary = "talk to a server, with history and completion",
  operands = "[HOST:PORT]",
  options = {
    { name = "command", short = "c", value = "COMMAND", repeats = true,
      help = "run this and exit: 0 after ok, 1 after an error" },
    { name = "token-file", value = "FILE", help = "holds the server's token; or set GAIT_TOKEN" },
  },
  run = run,
}
