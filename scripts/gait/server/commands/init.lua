--- The one table of commands, which serves text, JSON-RPC and every other kind of client.
local activities = require "gait.server.activities"
local arguments = require "gait.server.console.arguments"
local calls = require "gait.server.calls"
local pretty = require "gait.server.console.pretty"
local strings = require "gait.server.strings"

local commands = {}

--- The files in this folder that define the built-in commands, in the order of `help`.
local GROUPS = { "general", "pawns", "players", "tuning", "time", "replay", "saves", "zones", "feel" }

---@class gait.Command
---@field name string
---@field usage string? what follows the name, as `help` shows it
---@field help string one line
---@field details string? more, for `help NAME`
---@field params string[]? each "name:type", with `?` after an optional one; see arguments.types
---@field run fun(session: gait.Session, ...): any returns the typed result, or raises the reason why not
---@field show (fun(result: any, session: gait.Session): string?)? the reply in text; by default there is none
---@field typed_only boolean? it is a JSON-RPC method, but no word of the text console

---@type gait.Command[], table<string, gait.Command>
local built_in, by_name = {}, {}

--- By name, the latest last.
---@type table<string, gait.ScriptCommand[]>
local scripted = {}

--- `run` is called in the session's coroutine, with no budget: a long one calls `session:breathe()` as it goes.
---@param command gait.Command
function commands.define(command)
  built_in[#built_in + 1], by_name[command.name] = command, command
end

function commands.load_built_in()
  for _, group in ipairs(GROUPS) do
    require("gait.server.commands." .. group)
  end
end

--- Takes away all other built-in commands.
---@param names string[]
function commands.keep_only(names)
  local all = by_name
  built_in, by_name = {}, {}
  for _, name in ipairs(names) do
    commands.define(all[name])
  end
end

local function newest(name)
  local versions = scripted[name]
  for i = versions and #versions or 0, 1, -1 do
    if not versions[i].ended then return versions[i] end
  end
end

--- A script's command shadows a built-in one.
---@param name string
---@param typed boolean whether the caller speaks JSON-RPC
---@return gait.Command?
function commands.find(name, typed)
  local own, command = newest(name), by_name[name]
  if own then return own.command end
  return command and (typed or not command.typed_only) and command or nil
end

---@param name string
---@return gait.Command?
function commands.built_in(name)
  return by_name[name]
end

--- Those of the text console: the built-in ones, then the scripts'.
---@return gait.Command[]
function commands.list()
  local list = {}
  for _, command in ipairs(built_in) do
    if not command.typed_only and not newest(command.name) then list[#list + 1] = command end
  end
  for _, name in ipairs(strings.sorted_keys(scripted)) do
    list[#list + 1] = newest(name) and newest(name).command
  end
  return list
end

---@return string[]
function commands.names()
  local names = {}
  for i, command in ipairs(commands.list()) do
    names[i] = command.name
  end
  return names
end

local function release(own)
  local versions = scripted[own.command.name]
  for i = #versions, 1, -1 do
    if versions[i] == own then table.remove(versions, i) end
  end
  if not versions[1] then scripted[own.command.name] = nil end
end

local function run_scripted(session, own, words)
  local results = session:run_task("command", own.fn, own.origin.script, table.unpack(words))
  if results[1] == nil and type(results[2]) == "string" then arguments.fail(results[2]) end
  if not session.typed then return results end
  if results.n > 1 then return pretty.as_array(results) end
  return results[1]
end

---@param name string
---@param help string
---@param fn function
---@return gait.Activity
function commands.add_from_script(name, help, fn)
  if type(name) ~= "string" or not name:find "^[A-Za-z_\128-\255][A-Za-z0-9_\128-\255-]*$" then
    calls.raise(("a command's name is one word of letters, digits, `_` and `-`, not %s"):format(strings.quote(name)))
  end
  if type(help) ~= "string" then calls.raise "server.command takes a name, a line of help and a function" end
  ---@class gait.ScriptCommand : gait.Activity
  local own = activities.new("command", fn, true, release)
  ---@type gait.Command
  own.command = {
    name = name,
    help = help,
    params = { "arguments:words" },
    run = function(session, words) return run_scripted(session, own, words) end,
    show = pretty.results,
  }
  local earlier = newest(name)
  if earlier and earlier.origin.script == own.origin.script then earlier:cancel() end
  scripted[name] = scripted[name] or {}
  table.insert(scripted[name], own)
  return own
end

return commands
