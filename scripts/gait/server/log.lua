--- The log, on standard error. Every line of an entry but the first is indented, so no text can pass for an entry.
--- As JSON, an entry is one object on one line.
local faults = require "gait.server.faults"
local hooks = require "gait.server.hooks"
local native = require "gait.native"
local strings = require "gait.server.strings"

local log = {}

local MAX_ENTRY = 16 * 1024
local QUIET_SECONDS = 10 -- for which the repeats from one place are counted instead of written
local MAX_VARIANTS = 3 -- different messages from one place in that time
local MAX_PLACES = 200

---@alias gait.LogLevel "info"|"warn"|"error"

---@class gait.LogEntry
---@field level gait.LogLevel
---@field time string local, to the millisecond
---@field message string starts with "file:line: " if a script caused it
---@field traceback string?

local as_json = false

---@param format "text"|"json"?
function log.set_format(format)
  as_json = format == "json"
  if as_json then native.report_as_json() end
end

local function write(level, message, traceback)
  local seconds, milliseconds = native.time_of_day()
  local time = ("%s.%03d"):format(os.date("%Y-%m-%d %H:%M:%S", seconds), milliseconds)
  message = strings.shorten(message, MAX_ENTRY)
  if as_json then
    local utc = ("%s.%03dZ"):format(os.date("!%Y-%m-%dT%H:%M:%S", seconds), milliseconds)
    local entry = { time = utc, level = level, message = message, traceback = traceback }
    native.write_error(native.json_encode(entry, tostring) .. "\n")
  else
    local text = ("%s %-5s %s\n"):format(time, level, native.printable(message))
    native.write_error(traceback and text .. native.prefix_lines("  ", traceback) or text)
  end
  hooks.run("log", { level = level, time = time, message = message, traceback = traceback })
end

---@param level gait.LogLevel
---@param message string
---@param traceback string?
function log.write(level, message, traceback)
  if level == "error" then faults.note_error(message, message) end
  write(level, message, traceback)
end

---@param message string
function log.info(message)
  log.write("info", message)
end

---@param message string
function log.warn(message)
  log.write("warn", message)
end

---@param message string
function log.error(message)
  log.write("error", message)
end

local recent, recent_count = {}, 0

local function report_repeats(place)
  if place.repeats == 0 then return end
  write(place.level, ("%s (%d more like this were not logged)"):format(place.last, place.repeats))
end

--- Writes the counts that are held back, and lets every message be written again.
function log.flush_repeats()
  local places = recent
  recent, recent_count = {}, 0
  for _, key in ipairs(strings.sorted_keys(places)) do
    report_repeats(places[key])
  end
end

--- For what may happen in every tick.
---@param key string where it comes from
---@param level gait.LogLevel
---@param message string
---@param traceback string?
function log.repeating(key, level, message, traceback)
  if level == "error" then faults.note_error(key, message) end
  if not recent[key] and recent_count >= MAX_PLACES then key = "elsewhere" end
  local place, time = recent[key], native.now()
  if not place or time > place.since + QUIET_SECONDS then
    if place then report_repeats(place) else recent_count = recent_count + 1 end
    place = { since = time, level = level, seen = {}, variants = 0, repeats = 0 }
    recent[key] = place
  end
  message = strings.shorten(message, MAX_ENTRY)
  if place.seen[message] or place.variants >= MAX_VARIANTS then
    place.repeats, place.last = place.repeats + 1, message
  else
    place.seen[message], place.variants = true, place.variants + 1
    write(level, message, traceback)
  end
end

hooks.add("before_load", log.flush_repeats)
hooks.add("stop", log.flush_repeats)

return log
