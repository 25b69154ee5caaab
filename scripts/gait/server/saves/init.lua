--- `--state FILE`: opens the saved game, and decides when it is written.
---
--- The game is captured between two ticks, never while a script loads, and written on libuv's pool. One write is under
--- way at a time. Those who ask meanwhile share the next, since the one under way is too old for them.
local format = require "gait.server.saves.format"
local game = require "gait.server.saves.game"
local kept = require "gait.server.players.kept"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local strings = require "gait.server.strings"
local tasks = require "gait.server.tasks"

local saves = { NO_FILE = "there is no saved game; start the server with --state FILE" }

local INTERVAL = 10 -- seconds of real time
local NO_SUCH_FILE = 2 -- ENOENT

---@type string?
local path

--- Held until the process ends.
local lock -- luacheck: no unused

--- Only a game whose script has started may replace the save.
local is_started = false
local is_resumed = false
local is_busy, is_wanted = false, false

---@type fun(ok: true?, why: string?)[]
local listeners = {}

local function read(file_path)
  local file <close>, why, code = io.open(file_path, "rb")
  if not file then return nil, code ~= NO_SUCH_FILE and why or nil end
  if file:seek "end" > format.MAX_BYTES then
    return nil, ("%s: is larger than a saved game can be, %d MB"):format(file_path, format.MAX_BYTES >> 20)
  end
  file:seek "set"
  local bytes, failure = file:read "a"
  return bytes, failure and ("%s: %s"):format(file_path, failure)
end

--- Takes the file for this process, and brings back the game in it if there is one. Call it before the script runs.
---@param file_path string
---@return true? ok
---@return string? why
function saves.open(file_path)
  local held, refusal = native.lock_save(file_path)
  if not held then return nil, ("%s: %s"):format(file_path, refusal) end
  local bytes, failure = read(file_path)
  if failure then return nil, failure end
  if bytes then
    local ok, why = game.restore(bytes)
    if not ok then return nil, ("%s: %s. It is untouched; move it away for a new game"):format(file_path, why) end
  end
  game.follow_declarations()
  kept.is_saved = true
  path, lock, is_resumed = file_path, held, bytes ~= nil
  return true
end

--- Whether this process began with a game from the file.
---@return boolean
function saves.is_resumed()
  return is_resumed
end

--- Whether a save would replace this file.
---@param other string of a file that exists
---@return boolean
function saves.is_kept_in(other)
  local own = path and native.real_path(path)
  return own ~= nil and own == native.real_path(other)
end

local function failed(why)
  local message = ("%s: the game is not saved: %s"):format(path, strings.without_own_place(tostring(why)))
  log.repeating("save", "error", message)
  return message
end

local function write_next()
  if not is_started then return end
  local waiting = listeners
  listeners, is_wanted = {}, false
  local function finish(ok, why)
    why = not ok and failed(why) or nil
    is_busy = is_wanted
    if is_wanted then loop.defer(write_next) end
    for _, listener in ipairs(waiting) do
      listener(ok, why)
    end
  end
  local captured, bytes = pcall(game.capture)
  if captured then native.replace_file(path --[[@as string]], bytes, finish, true) else finish(nil, bytes) end
end

--- Asks for a save that is newer than this call. Returns false if there is no file to save to.
---@param listener fun(ok: true?, why: string?)? called from the loop, once the file is synced or has failed
---@return boolean
function saves.request(listener)
  if not path then return false end
  listeners[#listeners + 1], is_wanted = listener, true
  if not is_busy then loop.defer(write_next) end
  is_busy = true
  return true
end

--- `server.save`
---@return true? ok
---@return string? why
function saves.save()
  if not path then return nil, saves.NO_FILE end
  if tasks.can_wait() then return tasks.await(saves.request) end
  saves.request()
  return true
end

--- Call it after the `start` event, and before the loop runs.
function saves.begin()
  if not path then return end
  is_started = true
  game.settle()
  local timer ---@type gait.LoopTimer
  timer = loop.timer(function()
    timer.at = native.now() + INTERVAL
    saves.request()
  end, true)
  timer.at = native.now() + INTERVAL
end

--- Writes the last save, and waits for it. Call it after the `stop` event.
---@return boolean ok
function saves.close()
  if not is_started then return true end
  is_started = false
  local captured, bytes = pcall(game.capture)
  local ok, why = nil, bytes ---@type true?, string?
  if captured then ok, why = native.replace_file(path --[[@as string]], bytes, nil, true) end
  if not ok then failed(why) end
  return ok == true
end

return saves
