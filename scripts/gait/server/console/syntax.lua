--- What a line of the text console is. `gait console` reads lines by the same rules, to know when a reply will come.
local strings = require "gait.server.strings"

local syntax = {}

-- With a variable to close there are no tail calls, which would leave an error or a log entry without its line.
local KEEP_FRAME = "local __console <close> = nil; "

--- The line's first word and the rest, if it has the form of a command: not if it goes on as Lua would.
---@param line string
---@return string? word
---@return string rest
function syntax.command_word(line)
  local word, after = line:match "^%s*([^%s=(.:]+)()"
  if not word then return nil, "" end
  local next_at = line:find("%S", after)
  local is_number_or_path = line:find("^%.%d", next_at or after) or line:find("^%.%.?/", next_at or after)
  local is_argument = next_at ~= after and (is_number_or_path or word == "eval")
  local sign = next_at and line:match("^[=(.:]", next_at)
  if sign == "=" or (sign and not is_argument) then return nil, "" end
  return word, line:sub(after)
end

---@param line string
---@return boolean
function syntax.is_json(line)
  return line:find "^%s*[{[]" ~= nil
end

-- A quoted string cannot go on in the next line, unless a backslash says so.
local function is_unfinished(code, message)
  return message:sub(-5) == "<eof>" and (not message:find "unfinished string near <eof>$" or code:sub(-1) == "\\")
end

--- Compiles an expression or statements.
---@param code string
---@param environment table?
---@return function? chunk
---@return string? why
---@return boolean? unfinished whether more lines could make it whole
function syntax.compile(code, environment)
  local expression, expression_fault = load(KEEP_FRAME .. "return " .. code, "=console", "t", environment or {})
  if expression then return expression end
  local statements, fault = load(KEEP_FRAME .. code, "=console", "t", environment or {})
  if statements then return statements end
  local unfinished = is_unfinished(code, fault or "") or is_unfinished(code, expression_fault or "")
  return nil, strings.explain_syntax(fault), unfinished
end

return syntax
