--- Records the served world in a file.
local changes = require "gait.server.changes"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local native = require "gait.native"
local served = require "gait.server.served"

local recorder = {}

local HASH_SECONDS = 5 -- between hashes of the whole state; every tick has a check of its own besides
-- Keyframes are a second apart. Those of a large world would fill the disk, so they are further apart, up to a limit.
local KEYFRAME_BYTES_A_SECOND, MIN_KEYFRAME_SECONDS, MAX_KEYFRAME_SECONDS = 64 << 10, 1, 5

---@class gait.Recording
---@field path string
---@field file gait.RecordingWriter
---@field block gait.Journal not written yet
---@field ticks integer
---@field written_ticks integer
---@field hashed_ticks integer
---@field keyframe_due number the `ticks` at which the next is added
---@field tick_rate number

---@class gait.RecordingStatus
---@field recording boolean
---@field file string?
---@field ticks integer?
---@field bytes integer?
---@field error string? why the last recording ended early

---@type gait.Recording?
local current

---@type gait.RecordingStatus
local last = { recording = false }

local take ---@type gait.ChangeListener

local function close(recording, why)
  last = { recording = false, file = recording.path, ticks = recording.written_ticks, bytes = recording.file.size }
  last.error, current = why, nil
  changes.ignore(take)
  recording.file:close()
  recording.block:release()
end

local function give_up(recording, why)
  close(recording, why)
  served.failed = true
  local message = "cannot write %s: %s; the recording is cut short after %d ticks"
  log.error(message:format(recording.path, why, recording.written_ticks))
end

local function write_block(recording)
  local ok, why = recording.file:write(recording.block)
  if not ok then return nil, why end
  recording.block:clear()
  recording.written_ticks = recording.ticks
  return true
end

local function plan_keyframe(recording, last_size)
  local seconds = math.min(math.max(last_size / KEYFRAME_BYTES_A_SECOND, MIN_KEYFRAME_SECONDS), MAX_KEYFRAME_SECONDS)
  recording.keyframe_due = recording.ticks + math.floor(seconds * recording.tick_rate)
end

function take(journal, occasion)
  local recording = current --[[@as gait.Recording]]
  local block = recording.block
  if occasion == "rewind" then block:add_state(served.world) end
  if not block:append(journal) then return give_up(recording, "more changes came at once than memory could hold") end
  recording.ticks = recording.ticks + journal.steps
  -- Only at the end of a tick, so that a replay can show that tick as it was.
  if occasion == "tick" and recording.ticks >= recording.keyframe_due then
    local size = block.size
    block:add_keyframe(served.world)
    plan_keyframe(recording, block.size - size)
  end
  if recording.ticks - recording.hashed_ticks >= HASH_SECONDS * recording.tick_rate then
    block:add_hash(served.world)
    recording.hashed_ticks = recording.ticks
  end
  if occasion ~= "request" and block.size > 0 then
    local ok, why = write_block(recording)
    if not ok then give_up(recording, why) end
  end
end

---@return gait.RecordingStatus
function recorder.status()
  changes.hand_on "request"
  if not current then return last end
  return { recording = true, file = current.path, ticks = current.ticks, bytes = current.file.size }
end

--- Starts with the world as it is now.
---@param path string
---@return true? ok
---@return string? why
function recorder.start(path)
  if current then return nil, ("already recording to %s; `record stop` ends that"):format(current.path) end
  local tick_rate = served.world.tick_rate
  local file, why, kept = native.create_recording(path, tick_rate)
  if kept then log.info(("the earlier recording %s is kept as %s"):format(path, kept)) end
  if file then
    local recording = {
      path = path, file = file, block = native.journal(), tick_rate = tick_rate,
      ticks = 0, written_ticks = 0, hashed_ticks = 0, keyframe_due = 0,
    }
    recording.block:add_state(served.world)
    plan_keyframe(recording, recording.block.size)
    recording.block:add_hash(served.world)
    why = select(2, write_block(recording))
    if why then close(recording, why) else current = recording end
  end
  if why then return nil, ("cannot record to %s: %s"):format(path, why) end
  changes.listen(take, true)
  return true
end

--- Ends the recording, if there is one.
function recorder.stop()
  changes.hand_on "request"
  local recording = current
  if not recording then return end
  recording.block:add_keyframe(served.world)
  recording.block:add_hash(served.world)
  local ok, why = write_block(recording)
  if ok then ok, why = recording.file:finish() end
  if ok then close(recording) else give_up(recording, why) end
end

hooks.add("stop", recorder.stop)

return recorder
