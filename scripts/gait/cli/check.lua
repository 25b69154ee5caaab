--- `gait check`: loads scripts, tuning files and levels as `gait serve` would, and says what it finds.
local files = require "gait.server.files"
local gait = require "gait"
local host = require "gait.host"
local native = require "gait.native"
local options = require "gait.cli.options"
local spawn_points = require "gait.cli.spawn_points"
local strings = require "gait.server.strings"
local survey = require "gait.cli.survey"

local PARAMETERS = strings.sorted_keys(gait.parameters)
local SNIFFED_BYTES = 16 * 1024

local function say(path, text)
  native.write_output(native.printable(path .. ": " .. text) .. "\n")
end

local function warn(path, warnings)
  for _, warning in ipairs(warnings) do
    say(path, "warning: " .. warning)
  end
end

local function refuse(why, traceback)
  native.write_error(native.printable(why) .. "\n" .. (traceback and native.prefix_lines("  ", traceback) or ""))
  return false
end

--- The start of a Lua file, without its comments.
local function code_of(path)
  local text = (files.read_text(path) or ""):sub(1, SNIFFED_BYTES)
  return (text:gsub("%-%-%[(=*)%[.-%]%1%]", ""):gsub("%-%-[^\n]*", ""))
end

local function sets_parameters(code)
  for name in code:gmatch "%f[%w_]([%w_]+)[\"'%]%s]*=" do
    if name == "default" or name == "extends" or host.nearest(name:lower(), PARAMETERS) then return true end
  end
  return false
end

--- Tuning files are Lua too, and a broken one must not pass for a script that does nothing.
local function kind_of(path)
  local name = path:sub(#files.folder(path) + 1):lower()
  local extension = name:match "%.(%w+)$"
  if extension == "obj" or extension == "gltf" or extension == "glb" then return "level" end
  local code = code_of(path)
  if code:find "%f[%w_]require%s*[(\"'[]" then return "script" end
  if name:find "tuning" or host.read_tuning(path) and code:find "=" then return "tuning" end
  if code:find "%f[%w_]function%f[^%w_]" then return "script" end
  if sets_parameters(code) then return "tuning" end
  return (extension == "lua" or code:find "^#!") and "script" or "level"
end

local checks = {}

function checks.tuning(path)
  local profiles, why = host.read_tuning(path)
  if not profiles then return refuse(why) end
  local names = strings.sorted_keys(profiles)
  say(path, "tuning ok" .. (names[1] and ", for " .. table.concat(names, ", ") or ""))
  return true
end

function checks.level(path, given, tuning)
  local world = gait.world()
  if tuning then world:load_tuning(tuning) end
  local settings = { scale = given.scale or 100, up = given.up or "y", max_slope = world:tuning().max_slope }
  local summary, warnings = survey.describe(path, settings)
  if not summary then return refuse(warnings) end
  say(path, "level ok, " .. summary)
  warn(path, warnings)
  warn(path, spawn_points.of_level(world, path, settings))
  return true
end

--- Runs its top level, in a process of its own because a process serves one world. No event is raised.
function checks.script(path, given, tuning)
  local role, cause = native.fork_and_wait()
  if not role then return refuse(("%s: %s"):format(path, cause)) end
  if role ~= "child" then return role == "succeeded" end

  local process = require "gait.server.process"
  local settings = { script = path, tuning = tuning, budget = given.budget }
  local ok, why, traceback = process.prepare(settings)
  if ok then ok, why, traceback = process.load(settings) end
  local served = require "gait.server.served"
  local sound = ok and not served.failed
  if sound then say(path, "script ok") else refuse(why or path .. ": a task failed", traceback) end
  if sound then warn(path, spawn_points.of_script(served.world)) end
  return sound, "child"
end

--- Of the sound tuning files that were named, the first in this file's folder, or else the first of all.
local function tuning_for(path, tunings)
  for _, tuning in ipairs(tunings) do
    if files.folder(tuning) == files.folder(path) then return tuning end
  end
  return tunings[1]
end

local function run(given, ...)
  local paths, kinds, tunings, status = { ... }, {}, {}, 0
  if given.tuning and not checks.tuning(given.tuning) then return 1 end
  for i, path in ipairs(paths) do
    kinds[i] = given.as or kind_of(path)
    if kinds[i] == "tuning" and host.read_tuning(path) then tunings[#tunings + 1] = path end
  end
  for i, path in ipairs(paths) do
    local sound, in_child = checks[kinds[i]](path, given, given.tuning or tuning_for(path, tunings))
    if in_child then return sound and 0 or 1 end
    if not sound then status = 1 end
  end
  return status
end

---@type gait.Subcommand
return {
  summary = "check scripts, tuning files and levels without serving",
  operands = "FILE...",
  options = {
    { name = "scale", value = "N", range = { 1e-6, 1e6 }, help = "centimetres to a level's unit (100)" },
    { name = "up", value = "y|z", choices = { "y", "z" }, help = "a level's axis that is up (y)" },
    { name = "tuning", value = "FILE", help = "applies to the scripts and levels, in place of one among the files" },
    options.BUDGET,
    { name = "as", value = "KIND", choices = { "script", "tuning", "level" },
      help = "take the files for a script, tuning or level, instead of telling by name and content" },
  },
  run = run,
}
