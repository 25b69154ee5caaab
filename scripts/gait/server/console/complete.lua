--- What could come next on a line: commands, their arguments, and Lua's names.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local gait = require "gait"
local host = require "gait.host"
local pretty = require "gait.server.console.pretty"
local scope = require "gait.server.console.scope"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local MAX_LINE = 1000

local function append(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

--- By type of argument. Each is given the word so far, and the words before it.
---@type table<string, function>
local candidates = {}

function candidates.command()
  return commands.names()
end

function candidates.pawn()
  local names = arguments.pawn_names()
  for i, name in ipairs(names) do
    names[i] = pretty.word(name)
  end
  return names
end

function candidates.parameter()
  return strings.sorted_keys(gait.parameters)
end

function candidates.setting(word)
  local names, prefix = candidates.parameter(), word:match "^.*%."
  for i, name in ipairs(names) do
    names[i] = (prefix or "") .. name
  end
  for _, profile in ipairs(prefix and {} or served.world:profiles()) do
    names[#names + 1] = profile .. "."
  end
  return names
end

candidates.setting_or_profile = candidates.setting

function candidates.any(_, before)
  local parameter = rawget(gait.parameters, before[#before]:match "[^.]*$")
  return parameter and (parameter.type == "boolean" and { "true", "false" } or parameter.choices) or {}
end

function candidates.topic()
  return append(append({ "all", "log" }, gait.events), candidates.pawn())
end

local function member(value, name)
  if type(value) == "table" then return rawget(value, name) end
  if not gait.type(value) then return nil end
  local ok, result = pcall(function() return value[name] end)
  return ok and result or nil
end

local function lua_names(path)
  if path == "" then return scope.names() end
  local value = scope.peek(path:match "^[^.:]*")
  for name in path:gmatch "[.:]([^.:]+)" do
    value = member(value, name)
  end
  local kind = gait.type(value)
  return strings.sorted_keys(kind and host.members(kind) or type(value) == "table" and value or {})
end

local function word_and_candidates(line)
  local before, word = {}, line:match "%S*$"
  for earlier in line:sub(1, #line - #word):gmatch "%S+" do
    before[#before + 1] = earlier
  end
  local command = before[1] and before[1] ~= "eval" and commands.find(before[1], false)
  if command then
    local param = arguments.params(command)[#before]
    local list = param and candidates[param.type] --[[@as function?]]
    return word, list and list(word, before) or {}
  end
  if not before[1] and word:find "^[%w_-]*$" then
    return word, word == "" and commands.names() or append(commands.names(), scope.names())
  end
  local path, name = line:match "[%w_.:]*$":match "^(.-)([%w_]*)$"
  return name, lua_names(path)
end

--- `word` is the end of the line that is being completed, and each of `choices` starts with it.
---@param line string up to the cursor
---@return { word: string, choices: string[] }
return function(line)
  if #line > MAX_LINE then return { word = "", choices = {} } end
  local word, names = word_and_candidates(line)
  local matches = {}
  for _, name in ipairs(names) do
    if name:sub(1, #word) == word then matches[name] = true end
  end
  return { word = word, choices = strings.sorted_keys(matches) }
end
