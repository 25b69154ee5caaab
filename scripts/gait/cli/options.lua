--- Reads a subcommand's options and operands by its description.
local strings = require "gait.server.strings"

local options = {}

--- Its value is found under its name with `_` for `-`.
---@class gait.Option
---@field name string without the dashes
---@field short string? one letter
---@field value string? what it takes, as help shows it; without this it is a switch
---@field help string
---@field range number[]? it takes a number from the first to the second
---@field whole boolean? and that is an integer
---@field choices string[]? it takes one of these words
---@field required boolean?
---@field repeats boolean? its values are gathered in a list

local HELP = { name = "help", short = "h", help = "show this" }

options.BUDGET = { name = "budget", value = "SECONDS", range = { 0.01, 86400 },
  help = "the processor time that Lua may use without waiting (1), and ten times that to load" }
options.VIEW = { name = "view", value = "HOST:PORT", help = "serve a page that shows the world; port 0 picks one" }
options.VIEW_HOST = { name = "view-host", value = "NAME", repeats = true, help = "another name for that page's host" }

--- Those of every subcommand that runs a script, followed by `own`.
---@param own gait.Option[]
---@return gait.Option[]
function options.for_scripts(own)
  return {
    { name = "tuning", value = "FILE", help = "a tuning file, applied before the script runs" },
    { name = "tick-rate", value = "N", range = { 1, 1000 }, help = "ticks a second (60)" },
    { name = "threads", value = "N", range = { 1, 64 }, whole = true, help = "threads that move the pawns (1)" },
    { name = "record", value = "FILE", help = "record every change to the world, for `gait replay`" },
    { name = "state", value = "FILE", help = "a saved game, which is opened at the start and kept up to date" },
    options.BUDGET,
    { name = "memory", value = "MB", range = { 16, 1 << 20 }, whole = true, help = "memory that Lua may use (1024)" },
    { name = "log-format", value = "text|json", choices = { "text", "json" }, help = "the form of the log (text)" },
    table.unpack(own),
  }
end

local function choose(option, word)
  for _, choice in ipairs(option.choices) do
    if word == choice then return word end
  end
  return nil, ("--%s takes %s, not %s"):format(option.name, table.concat(option.choices, " or "), strings.quote(word))
end

local function convert(option, word)
  if option.choices then return choose(option, word) end
  if not option.range then return word end
  local number = tonumber(word)
  if number and option.whole then number = math.tointeger(number) end
  if number and number >= option.range[1] and number <= option.range[2] then return number end
  local kind = option.whole and "whole number" or "number"
  return nil, ("--%s takes a %s from %s to %s, not %s%s"):format(option.name, kind,
    strings.value(option.range[1]), strings.value(option.range[2]), strings.quote(word),
    word:find "^%d+,%d+$" and ", which has a decimal comma" or "")
end

--- Takes the option's value from `words` unless it is attached with `=`. Returns why not.
local function take_option(known, word, words, given)
  local flag, attached = word:match "^(%-%-[^=]+)=(.*)$"
  local option = known[flag or word]
  if not option then return strings.unknown("option", flag or word, strings.sorted_keys(known)) end
  local key = option.name:gsub("%-", "_")
  if not option.value then
    given[key] = true
    return attached and ("--%s takes no value"):format(option.name)
  end
  local text = attached or table.remove(words, 1)
  if not text then return ("%s needs its %s"):format(word, option.value) end
  local value, why = convert(option, text)
  if option.repeats then
    given[key] = given[key] or {}
    table.insert(given[key], value)
  elseif given[key] ~= nil then
    return ("--%s is given twice"):format(option.name)
  else
    given[key] = value
  end
  return why
end

local function check_complete(subcommand, given, operands)
  local most = 0
  for operand in subcommand.operands:gmatch "%S+" do
    most = most + 1
    if not operands[most] and not operand:find "^%[" then return operand .. " is missing" end
    if operand:find "%.%.%." then most = math.maxinteger - 1 end
  end
  if operands[most + 1] then return "unexpected " .. strings.quote(operands[most + 1]) end
  for _, option in ipairs(subcommand.options) do
    if option.required and given[option.name:gsub("%-", "_")] == nil then
      return ("--%s %s is missing"):format(option.name, option.value)
    end
  end
end

---@param subcommand gait.Subcommand
---@param words string[] used up by the call
---@return table<string, any>? given
---@return string[]|string operands or why the words are wrong
function options.parse(subcommand, words)
  local known, given, operands = {}, {}, {}
  for _, option in ipairs { HELP, table.unpack(subcommand.options) } do
    known["--" .. option.name] = option
    if option.short then known["-" .. option.short] = option end
  end
  while words[1] and words[1] ~= "--" do
    local word = table.remove(words, 1)
    if word:find "^%-." then
      local why = take_option(known, word, words, given)
      if why then return nil, why end
    else
      operands[#operands + 1] = word
    end
  end
  table.remove(words, 1)
  if subcommand.takes_args then
    -- `--` also ends the options, so that a script whose name starts with a dash may follow it.
    operands[1] = operands[1] or table.remove(words, 1)
    given.args = words
  else
    table.move(words, 1, #words, #operands + 1, operands)
  end
  local why = not given.help and check_complete(subcommand, given, operands)
  if why then return nil, why end
  return given, operands
end

---@param name string
---@param subcommand gait.Subcommand
---@return string
function options.help(name, subcommand)
  local rows = {}
  for i, option in ipairs(subcommand.options) do
    local short = option.short and "-" .. option.short .. ", " or ""
    rows[i] = { ("  %s--%s %s"):format(short, option.name, option.value or ""), option.help }
  end
  local usage = ("Usage: gait %s %s%s%s\n"):format(name, subcommand.operands, rows[1] and " [OPTION...]" or "",
    subcommand.takes_args and " [-- ARG...]" or "")
  local summary = subcommand.summary:gsub("^%l", string.upper)
  return ("%s%s.\n%s"):format(usage, summary, rows[1] and "\n" .. strings.columns(rows) .. "\n" or "")
end

return options
