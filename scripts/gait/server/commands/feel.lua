--- The command that measures the live tuning.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local feel = require "gait.server.feel"
local report = require "gait.server.feel.report"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local USAGE = "[PROFILE|PAWN] [HEIGHT AIR_TIME]"
local MAX_HEIGHT, MAX_AIR_TIME = 1e6, 60

local function positive(value, name, most)
  local number = arguments.types.number(value, name)
  if number <= 0 or number > most then arguments.reject("%s must be more than 0 and at most %.0f", name, most) end
  return number
end

--- By name. They are taken at once, since the world goes on while they are measured.
local function tunings_of(word)
  local world, tunings = served.world, {}
  for _, name in ipairs(world:profiles()) do
    if word == nil or word == name then tunings[name] = world:tuning(name) end
  end
  if next(tunings) then return tunings end
  local pawn = arguments.find_pawn(word)
  if pawn then return { [pawn.name or tostring(pawn.id)] = pawn:tuning() } end
  local names = arguments.pawn_names()
  table.move(world:profiles(), 1, #world:profiles(), #names + 1, names)
  return arguments.reject(strings.unknown("profile or pawn", word, names))
end

local function run(session, subject, height, air_time)
  if height ~= nil and air_time == nil and tonumber(subject) then subject, height, air_time = nil, subject, height end
  local wanted = (height or air_time) and {
    height = height and positive(height, "the height", MAX_HEIGHT),
    air_time = air_time and positive(air_time, "the air time", MAX_AIR_TIME),
  }
  local results = {}
  for name, values in pairs(tunings_of(subject or (wanted and "default"))) do
    local result, why = feel.measure(values, served.world, wanted, function() session:breathe() end)
    results[name] = result or arguments.fail(why)
  end
  return session.typed and feel.as_data(results) or results
end

commands.define {
  name = "feel", usage = USAGE, params = { "profile:any?", "jump_height:any?", "air_time:any?" },
  run = run, show = report.text,
  help = "measure jumps, gaps, ledges and stopping, or find the values for a jump",
  details = "With a height in cm and an air time in seconds, it tells which values to set, and sets none.",
}
