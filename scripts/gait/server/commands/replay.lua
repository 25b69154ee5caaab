--- Commands that record, and that go back in time.
local arguments = require "gait.server.console.arguments"
local clock = require "gait.server.clock"
local commands = require "gait.server.commands"
local gait = require "gait"
local handlers = require "gait.server.handlers"
local history = require "gait.server.history"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local json = require "gait.server.console.json"
local native = require "gait.native"
local overrides = require "gait.server.replay.overrides"
local pretty = require "gait.server.console.pretty"
local recorder = require "gait.server.recorder"
local schedule = require "gait.server.schedule"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local whatif = require "gait.server.replay.whatif"

local fail, reject = arguments.fail, arguments.reject

local function record(_, word)
  if word == "stop" or word == "off" then
    if not recorder.status().recording then fail "nothing is being recorded" end
    recorder.stop()
    if recorder.status().error then fail("the recording is cut short: " .. recorder.status().error) end
  elseif word then
    if word == "" or word:find "\0" then reject "that is no file's name" end
    local ok, why = recorder.start(word)
    if not ok then fail(why) end
  end
  return recorder.status()
end

local function show_recording(status)
  if not status.file then return "not recording; `record FILE` starts" end
  local text = ("%s %s: %d ticks, %d bytes"):format(
    status.recording and "recording to" or "recorded", native.printable(status.file), status.ticks, status.bytes)
  return status.error and ("%s, cut short: %s"):format(text, status.error) or text
end

commands.define {
  name = "record", usage = "[FILE|stop]", params = { "file:word?" }, run = record, show = show_recording,
  help = "record from now on for `gait replay`, end the recording, or tell of it",
  details = "An earlier recording of that name is kept as FILE.1, FILE.2 and so on. No other file is replaced.",
}

local function known_range()
  if served.zone then fail "a zone cannot be rewound, since its pawns come and go" end
  if not history.is_kept() then fail "no history is kept; start the server without --history 0" end
  return history.range()
end

--- Rounded up, as a timer's are.
local function ticks_back(seconds)
  if seconds < 0 then reject("seconds must be 0 or more, not %s", strings.value(seconds)) end
  local ticks, kept = seconds > 0 and schedule.ticks(seconds) or 0, served.world.tick - known_range()
  if ticks > kept then
    local milliseconds = kept * 1000 // served.world.tick_rate -- rounded down, so that it can be typed back
    fail(("the history goes back only %.10g s (%d ticks)"):format(milliseconds / 1000, kept))
  end
  return ticks
end

local function go_to(tick)
  local from = served.world.tick
  local why = tick ~= from and select(2, history.seek(tick))
  if why and served.world.tick == from then fail(why) end
  clock.set_paused(true)
  local function outcome()
    return { tick = served.world.tick, from = from, seconds = (from - tick) / served.world.tick_rate, paused = true }
  end
  local result = outcome()
  if tick ~= from then
    handlers.emit("rewind", outcome())
    hooks.run "rewind"
  end
  if why then fail(why) end
  return result
end

local function show_arrival(result)
  return ("tick %d, paused"):format(result.tick)
end

commands.define {
  name = "rewind", usage = "SECONDS", params = { "seconds:number" }, show = show_arrival,
  help = "take the world back, and pause",
  details = "Profiles keep their present values. Scripts' variables, timers and tasks stay as they are; "
    .. "scripts get the event `rewind`.",
  run = function(_, seconds) return go_to(served.world.tick - ticks_back(seconds)) end,
}

commands.define {
  name = "seek", usage = "TICK", params = { "tick:count" }, show = show_arrival,
  help = "rewind to a tick, or go forward again after a rewind",
  details = "The way forward is open until the next tick is taken.",
  run = function(_, tick)
    local first, last = known_range()
    if tick < first or tick > last then fail(("the history holds ticks %d to %d"):format(first, last)) end
    return go_to(tick)
  end,
}

commands.define {
  name = "history",
  help = "how far back `rewind` and `whatif` can go, and the memory that takes",
  run = function()
    local first, last = known_range()
    local tick = served.world.tick
    local seconds = (tick - first) / served.world.tick_rate
    return { first = first, last = last, tick = tick, seconds = seconds, bytes = history.memory() }
  end,
  show = function(kept)
    return ("ticks %d to %d, %s s back, in %.1f MB"):format(
      kept.first, kept.last, pretty.number(kept.seconds), kept.bytes / (1 << 20))
  end,
}

--- From names and values in turn, or from one JSON object of them.
local function profiles_of(words)
  if json.is_object(words[1]) and #words == 1 then
    local members = words[1]
    words = {}
    for _, name in ipairs(strings.sorted_keys(members)) do
      table.move({ name, members[name] }, 1, 2, #words + 1, words)
    end
  end
  local profiles, trial = {}, gait.world {}
  for i = 1, #words, 2 do
    local setting = arguments.types.setting(words[i], "a parameter's name")
    if words[i + 1] == nil then reject("%s needs a value", setting.name) end
    local value = arguments.value_of(setting.name, words[i + 1])
    local ok, why = pcall(host.tune, trial, { default = { [setting.name] = value } })
    if not ok then reject(tostring(why)) end
    profiles[setting.profile] = profiles[setting.profile] or {}
    profiles[setting.profile][setting.name] = value
  end
  return next(profiles) and profiles
end

local function ask_whatif(session, seconds, words, trace)
  if not words[1] and not session.typed then reject "usage: whatif SECONDS NAME VALUE..., or whatif SECONDS now" end
  local profiles = not (words[1] == "now" and #words == 1) and profiles_of(words) or overrides.from_world(served.world)
  local ticks = ticks_back(seconds)
  if ticks == 0 then reject "seconds must be more than 0" end
  local result, why = whatif.run {
    ticks = ticks, profiles = profiles, trace = trace, breathe = function() session:breathe() end,
  }
  return result or fail(why)
end

local function show_whatif(result)
  local heading = result.pawns[1] and "ticks %d to %d again:" or "ticks %d to %d again, with no pawns"
  local lines = { heading:format(result.from, result.to) }
  for _, ending in ipairs(result.pawns) do
    lines[#lines + 1] = ("%s would end at %s, %s cm from %s"):format(
      pretty.label(ending), pretty.vec(ending.position), pretty.number(ending.distance), pretty.vec(ending.actual))
  end
  if result.pawns_left_out then lines[#lines + 1] = ("and %d more pawns"):format(result.pawns_left_out) end
  return table.concat(lines, "\n")
end

commands.define {
  name = "whatif", usage = "SECONDS NAME VALUE...", params = { "seconds:number", "changes:words", "trace:pawn?" },
  run = ask_whatif, show = show_whatif,
  help = "where the last seconds' inputs would have led under other tuning",
  details = "A name is [PROFILE.]NAME. `whatif SECONDS now` tries the present tuning. It runs in a copy, and the live "
    .. "world keeps ticking.",
}
