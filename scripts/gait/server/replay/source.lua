--- A recording that is open for replay.
local gait = require "gait"
local host = require "gait.host"
local native = require "gait.native"

--- It may be a to-be-closed variable.
---@class gait.ReplaySource
---@field path string
---@field info gait.RecordingInfo as it was opened
---@field ending string? "end", "cut short" or "failed", once it is reached
---@field fault string? why it failed
---@field private file gait.RecordingReader
local Source = {}
Source.__index = Source

function Source:__close()
  self.file:close()
end

---@param path string
---@return gait.ReplaySource?
---@return string? why
function Source.open(path)
  local file, why = native.open_recording(path)
  if not file then return nil, ("%s: %s"):format(path, why) end
  local source = setmetatable({ path = path, file = file, info = file:describe() }, Source)
  return source
end

--- Reads the next block into `journal` and returns that, or nil if there are no more.
---@param journal gait.Journal
---@return gait.Journal?
function Source:read(journal)
  if self.ending then return nil end
  journal:clear()
  local outcome, why = self.file:read(journal)
  if outcome == "changes" then return journal end
  self.ending, self.fault = outcome or "failed", why
end

--- From 0 to 1, or nil for a pipe.
---@return number?
function Source:share_read()
  local info = self.file:describe()
  return info.size > 0 and math.min(1, info.read / info.size) or nil
end

--- Nil unless the recording was made under other rules of movement than this gait's.
---@return string?
function Source:caveat()
  local info = self.info
  if info.rules == native.rules_version then return nil end
  local text = "gait %s recorded this under version %d of the movement rules, and gait %s has version %d, so %s"
  local outcome = info.format == 1 and "with no keyframes in format 1, the result may differ"
    or "between its keyframes the result may differ"
  return text:format(info.made_by, info.rules, gait.version, native.rules_version, outcome)
end

--- Plays the recording's first state, and then holds a tuning file's values if there is one.
---@param playback gait.Playback that plays from this source
---@param tuning_path string?
---@return true? ok
---@return string? why
function Source:start(playback, tuning_path)
  playback.other_rules = self.info.rules ~= native.rules_version
  playback:start()
  local fault = self.fault or playback.fault
  if fault then return nil, ("%s: %s"):format(self.path, fault) end
  if not tuning_path then return true end
  local profiles, why = host.read_tuning(tuning_path, playback.world)
  if not profiles then return nil, why --[[@as string]] end
  playback:override(profiles)
  return true
end

return Source
