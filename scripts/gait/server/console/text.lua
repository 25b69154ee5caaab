--- The text console: a command or Lua in, and out come indented lines and then `ok` or `error: why`.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local host = require "gait.host"
local native = require "gait.native"
local pretty = require "gait.server.console.pretty"
local scope = require "gait.server.console.scope"
local strings = require "gait.server.strings"
local syntax = require "gait.server.console.syntax"

local text = {}

local MAX_UNFINISHED_BYTES = 1 << 20
local MAX_UNFINISHED_LINES = 5000
local MAX_ERROR = 4096

---@param session gait.Session
---@param why string
function text.refuse(session, why)
  session.unfinished = nil
  session:send("error: " .. native.printable(strings.shorten(why, MAX_ERROR)) .. "\n")
end

local function reply(session, produce, ...)
  local refusal, lines = session:attempt(produce, session, ...)
  if refusal then return text.refuse(session, refusal.message) end
  if lines and not session:send_lines(lines) then return text.refuse(session, "the reply is longer than 8 MB") end
  session:send "ok\n"
end

local function run_command(session, command, rest)
  local values = arguments.from_text(command, rest)
  local result = command.run(session, table.unpack(values, 1, values.n))
  return command.show and command.show(result, session)
end

local function run_chunk(session, chunk)
  return pretty.results(session:run_task("console line", chunk, false))
end

local function hint(code)
  local word = syntax.command_word(code)
  local nearest = word and word:find "^%a[%w_-]*$" and #word < 40 and strings.is_identifier(word)
    and scope.peek(word) == nil and host.nearest(word, commands.names())
  return nearest and ("no command '%s'; did you mean '%s'?"):format(word, nearest)
end

local function run_lua(session, code, line_count)
  local chunk, why, unfinished = syntax.compile(code, scope.environment)
  session.unfinished = nil
  if chunk then return reply(session, run_chunk, chunk) end
  if not unfinished then return text.refuse(session, line_count == 1 and hint(code) or why or "") end
  if #code > MAX_UNFINISHED_BYTES or line_count >= MAX_UNFINISHED_LINES then
    return text.refuse(session, ("unfinished Lua is limited to 1 MB and %d lines"):format(MAX_UNFINISHED_LINES))
  end
  session.unfinished = { code = code, line_count = line_count, why = why }
  if session.continuation then session:send(session.continuation) end
end

--- For an empty line, or the end of the input.
---@param session gait.Session
function text.give_up(session)
  if session.unfinished then text.refuse(session, "gave up on unfinished Lua: " .. session.unfinished.why) end
end

---@param session gait.Session
---@param line string
function text.handle(session, line)
  local unfinished = session.unfinished
  if not line:find "%S" then return text.give_up(session) end
  if unfinished then return run_lua(session, unfinished.code .. "\n" .. line, unfinished.line_count + 1) end

  local word, rest = syntax.command_word(line)
  if not session.admitted then
    if word ~= "auth" then return text.refuse(session, session.NOT_ADMITTED) end
    return reply(session, run_command, commands.built_in "auth", rest)
  end
  local command = word and commands.find(word, false)
  if command then return reply(session, run_command, command, rest) end
  return run_lua(session, line, 1)
end

return text
