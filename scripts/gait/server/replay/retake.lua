--- Takes the ticks ahead of a rewind again, with the inputs that they had and the tuning that is in force now.
--- A copy of the world plays them, and the served world is made like it after each.
local Playback = require "gait.server.replay.playback"
local handlers = require "gait.server.handlers"
local history = require "gait.server.history"
local hooks = require "gait.server.hooks"
local native = require "gait.native"
local overrides = require "gait.server.replay.overrides"
local served = require "gait.server.served"

local retake = {}

--- The old future. It is kept here because the history gives it up with the first tick that is taken again.
---@type { playback: gait.Playback, journal: gait.Journal, last: integer }?
local future

local function forget()
  if not future then return end
  native.discard_world(future.playback.world)
  future.journal:release()
  future = nil
end

local function copy_future(last)
  forget()
  local journal, lead = history.copy_with_future()
  local playback = Playback.new(served.world.tick_rate)
  future = { playback = playback, journal = journal, last = last }
  playback:play_journals(journal)
  playback:start()
  for _ = 1, lead do
    playback:tick()
  end
end

local function fits_world()
  if not future or future.playback.world.tick ~= served.world.tick then return false end
  future.playback:override(overrides.from_world(served.world))
  return not future.playback.fault and future.playback.world:hash() == served.world:hash()
end

--- The last tick that can be taken again. It is nil if there is none ahead, or if more than the tuning has changed
--- since the rewind, because the old inputs were meant for another world.
---@return integer?
function retake.last()
  local tick, _, last = served.world.tick, history.range()
  if not fits_world() then
    if tick == last then return nil end
    copy_future(last)
    if not fits_world() then return nil end
  end
  return future and tick < future.last and future.last or nil
end

--- Takes one tick again. `retake.last` must just have said that there is one.
---@return true? ok
---@return string? why
function retake.step()
  local playback, from = assert(future).playback, served.world.tick
  local changes <close> = native.journal()
  changes:follow(playback.world)
  playback:tick()
  changes:add_mark()
  local why = playback.fault or select(2, history.append(playback.world, changes))
  if why then return nil, why end
  local tick = served.world.tick
  handlers.emit("rewind", { tick = tick, from = from, seconds = (from - tick) * served.world.dt, paused = true })
  hooks.run "rewind"
  return true
end

hooks.add("before_tick", forget)

return retake
