--- The command line of `gait`.
local gait = require "gait"
local native = require "gait.native"
local options = require "gait.cli.options"
local strings = require "gait.server.strings"

local cli = {}

--- Each is a file in this folder that returns a gait.Subcommand.
local SUBCOMMANDS = { "serve", "run", "console", "feel", "replay", "check", "new", "ticket", "bots" }

local FAILURE, MISUSE = 1, 2

---@class gait.Subcommand
---@field summary string
---@field operands string as help shows them: "SCRIPT", "[HOST:PORT]" or "FILE..."
---@field options gait.Option[]
---@field takes_args boolean? whether the words after `--` are for the script, as the option `args`
---@field run fun(options: table<string, any>, ...: string): integer?, string?, string? returns the exit status, or
--- nil and the reason for a failure, with a traceback if there is one

local function complain(message, traceback)
  native.write_error("gait: " .. native.printable(message) .. "\n")
  if traceback then native.write_error(native.prefix_lines("  ", traceback)) end
end

local function overview()
  local rows = {}
  for i, name in ipairs(SUBCOMMANDS) do
    local subcommand = require("gait.cli." .. name)
    rows[i] = { ("  gait %s %s"):format(name, subcommand.operands), subcommand.summary }
  end
  return ("gait %s, a Lua-scriptable movement server for games\n\nUsage:\n%s\n\n%s\n"):format(
    gait.version, strings.columns(rows), "`gait COMMAND --help` lists a command's options.")
end

local function run(name, words)
  local subcommand = require("gait.cli." .. name) --[[@as gait.Subcommand]]
  local given, operands = options.parse(subcommand, words)
  if not given then
    complain(("%s (see `gait %s --help`)"):format(operands, name))
    return MISUSE
  end
  if given.help then
    native.write_output(options.help(name, subcommand))
    return 0
  end
  local status, why, traceback = subcommand.run(given, table.unpack(operands --[[@as string[] ]]))
  if not status and given.log_format == "json" then
    require("gait.server.log").write("error", tostring(why), traceback)
  elseif not status then
    complain(why, traceback)
  end
  return status or FAILURE
end

---@param words string[]
---@return integer status
function cli.main(words)
  local name = table.remove(words, 1)
  if name == "help" and words[1] then name, words = words[1], { "--help" } end
  for _, known in ipairs(SUBCOMMANDS) do
    if name == known then return run(name, words) end
  end
  if name == "--version" or name == "version" then
    native.write_output(("gait %s\n"):format(gait.version))
  elseif name == "--help" or name == "-h" or name == "help" then
    native.write_output(overview())
  else
    if name then complain(strings.unknown("command", name, SUBCOMMANDS)) else native.write_error(overview()) end
    return MISUSE
  end
  return 0
end

return cli
