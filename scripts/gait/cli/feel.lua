--- `gait feel`: what a tuning feels like, in figures.
local feel = require "gait.server.feel"
local gait = require "gait"
local json = require "gait.server.console.json"
local native = require "gait.native"
local report = require "gait.server.feel.report"
local strings = require "gait.server.strings"

local function run(given, path)
  local world = gait.world { tick_rate = given.tick_rate, gravity = given.gravity }
  if path then
    local loaded, why = world:load_tuning(path)
    if not loaded then return nil, why end
  end
  local wanted = (given.jump_height or given.air_time) and { height = given.jump_height, air_time = given.air_time }
  local results = {}
  for _, name in ipairs(given.profile or world:profiles()) do
    local known, values = pcall(world.tuning, world, name)
    if not known then return nil, strings.unknown("profile", name, world:profiles()) end
    local result, why = feel.measure(values, world, wanted)
    if not result then return nil, why end
    results[name] = result
  end
  native.write_output((given.json and json.encode(feel.as_data(results)) or report.text(results)) .. "\n")
  return 0
end

---@type gait.Subcommand
return {
  summary = "measure what a tuning feels like, or find the values for a wanted jump",
  operands = "[TUNING]",
  options = {
    { name = "json", help = "print one object, by profile name" },
    { name = "profile", value = "NAME", repeats = true, help = "only this profile; may be repeated" },
    { name = "jump-height", value = "CM", range = { 0.1, 1e6 }, help = "find the values that give a jump this high" },
    { name = "air-time", value = "SECONDS", range = { 0.001, 60 }, help = "and that keep it in the air this long" },
    { name = "tick-rate", value = "N", range = { 1, 1000 }, help = "ticks a second (60)" },
    { name = "gravity", value = "N", range = { 0, 1e6 }, help = "the world's, in cm/s² (980)" },
  },
  run = run,
}
