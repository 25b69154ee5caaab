--- Plays journals into a world, a tick at a time. A tick is a step and the changes that follow it up to its mark:
--- those of its events and timers.
local gait = require "gait"
local native = require "gait.native"
local overrides = require "gait.server.replay.overrides"
local strings = require "gait.server.strings"

--- Where a world first came out otherwise than its journal says.
---@class gait.Difference
---@field tick integer
---@field after integer how many ticks had been played
---@field same_at integer? if only a hash differs: the last tick at which one was the same

--- It may be a to-be-closed variable, which frees its world.
---@class gait.Playback
---@field world gait.World
---@field ticks integer played so far
---@field difference gait.Difference?
---@field other_rules boolean? the journals were made under other rules, so their hashes mean nothing here
---@field keyframes integer how many it has been put back on
---@field fault string? why it could not go on
---@field private source fun(): gait.Journal?
---@field private journal gait.Journal?
---@field private tuning gait.Profiles?
---@field private same_at integer
local Playback = {}
Playback.__index = Playback

function Playback:__close()
  native.discard_world(self.world)
end

--- Plays into a world that is there already, and so is not to be closed.
---@param world gait.World
---@return gait.Playback
function Playback.into(world)
  return setmetatable({ world = world, ticks = 0, keyframes = 0, same_at = 0 }, Playback)
end

---@param tick_rate number
---@param threads integer?
---@return gait.Playback
function Playback.new(tick_rate, threads)
  return Playback.into(gait.world { tick_rate = tick_rate, threads = threads })
end

--- Plays from `source` from now on.
---@param source fun(): gait.Journal? gives one journal after another, and then nil
function Playback:play_from(source)
  self.source, self.journal = source, nil
end

--- Plays these journals from now on.
---@param ... gait.Journal
function Playback:play_journals(...)
  local journals = { ... }
  self:play_from(function() return table.remove(journals, 1) end)
end

--- Plays one journal from now on, starting where its playhead is.
---@param journal gait.Journal
function Playback:resume(journal)
  self:play_journals()
  self.journal = journal
end

---@private
function Playback:retune()
  local ok, why = pcall(overrides.impose, self.world, self.tuning)
  if not ok then self.fault = "the tuning does not fit: " .. strings.without_own_place(tostring(why)) end
end

--- Holds these values from now on, whatever the journals set.
---@param profiles gait.Profiles
function Playback:override(profiles)
  self.tuning = profiles
  self:retune()
end

---@private
function Playback:note(stop, differs)
  if stop == "step" then
    self.ticks = self.ticks + 1
    if differs and not self.difference then self.difference = { tick = self.world.tick, after = self.ticks } end
  elseif stop == "keyframe" then
    self.keyframes = self.keyframes + 1
  elseif not self.tuning then
    if stop ~= "hash" or self.difference or self.other_rules then return end
    if differs then self.difference = { tick = self.world.tick, after = self.ticks, same_at = self.same_at } end
    self.same_at = self.world.tick
  elseif stop == "state" or stop == "profiles" then
    self:retune()
  end
end

--- Under the same rules a keyframe would only hide a fault, and under other tuning it would undo what is being tried.
---@private
function Playback:follows_keyframes()
  return self.other_rules and not self.tuning
end

--- The journal that has the next change, or nil at the end.
---@private
function Playback:current_journal()
  while not self.journal or self.journal.at_end do
    self.journal = self.source()
    if not self.journal then return nil end
    self.journal:restart()
  end
  return self.journal
end

--- Plays as far as the next change of note, and says which; nil at the end.
---@private
function Playback:advance(may_step)
  while not self.fault do
    local journal = self:current_journal()
    if not journal then return nil end
    local stop, differs = journal:play(self.world, may_step, self:follows_keyframes())
    if stop == "end" then
      self.journal = nil
    elseif stop then
      self:note(stop, differs)
      return stop
    else
      self.fault = ("a change after tick %d cannot be made: %s"):format(self.world.tick, differs)
    end
  end
end

--- Plays the state with which a history or a recording starts.
function Playback:start()
  self:advance(false)
end

--- Plays all that comes before the next step.
function Playback:catch_up()
  repeat
    local stop = self:advance(false)
  until stop == "held" or not stop
end

--- Returns false, having played whatever was left, if there is no tick to play.
---@return boolean
function Playback:tick()
  local stepped = false
  repeat
    local stop = self:advance(not stepped)
    stepped = stepped or stop == "step"
  until not stop or stop == "held" or (stepped and stop == "mark")
  local journal = self:follows_keyframes() and self:current_journal()
  if journal and journal.at_keyframe then self:advance(false) end
  return stepped
end

return Playback
