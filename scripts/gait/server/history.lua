--- The served world's recent past, as stretches that each start with its whole state and go on with its changes.
--- A moment is a count of steps. It differs from `world.tick` by a constant, until a script restores a snapshot.
local Playback = require "gait.server.replay.playback"
local changes = require "gait.server.changes"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local keyframes = require "gait.server.replay.keyframes"
local log = require "gait.server.log"
local native = require "gait.native"
local overrides = require "gait.server.replay.overrides"
local served = require "gait.server.served"
local triggers = require "gait.server.replay.triggers"

local history = {}

local DEFAULT_SECONDS, DEFAULT_MEGABYTES = 30, 256
local STRETCH_SECONDS = 1 -- at least; a rewind replays up to one stretch
-- Taking a large world's state makes a tick late, so its stretches are longer: a tick for so many bytes, up to a limit.
local STATE_BYTES_A_TICK, MAX_TICKS_FOR_SIZE = 4096, 240
local STATES_SHARE = 1 / 2 -- of the memory: in a world so large that states would take more, stretches are longer
local CHANGES_SHARE = 1 / 8 -- of the memory: a stretch whose changes take more ends early
local KEYFRAMES_SHARE = 1 / 8 -- of the memory
local LARGE_STATE = 128 << 10 -- bytes: a smaller world replays a whole stretch in a few milliseconds

---@class gait.Stretch
---@field first integer its moment
---@field due integer the moment at which the next begins
---@field state gait.Journal
---@field changes gait.Journal
---@field removed table keeps the handles of what was removed in it, and so their `data`
---@field edits integer the world's `collider_edits` when `shape_memory` was counted
---@field shape_memory integer of the shapes that the world had let go of by its end

--- Where a rewind has left the world. The future beyond it is kept until the next step.
---@class gait.Branch
---@field index integer of the stretch, whose playhead is at the very change
---@field changes gait.Journal made since
---@field removed table
---@field retuned boolean? whether the profiles were others at that moment than at the rewind

---@type gait.Stretch[]
local stretches = {}

---@type gait.Branch?
local branch

local now, last = 0, 0
local max_ticks, max_memory = 0, 0
local ended_memory = 0 -- of all stretches but the last
local ticks_to_retry = 0 -- after the history has had to be dropped
local ticks_to_keyframe = 0

local function memory_of(stretch)
  return stretch.state.memory + stretch.changes.memory + stretch.shape_memory
end

--- Bytes.
---@return integer
function history.memory()
  if not stretches[1] then return 0 end
  local branch_memory = branch and branch.changes.memory or 0
  return ended_memory + memory_of(stretches[#stretches]) + branch_memory + keyframes.memory()
end

--- The first or the last.
local function drop(index)
  local stretch = table.remove(stretches, index)
  if stretches[1] then ended_memory = ended_memory - memory_of(index == 1 and stretch or stretches[#stretches]) end
  keyframes.drop_if(function(keyframe) return keyframe.stretch == stretch end)
  stretch.state:release()
  stretch.changes:release()
end

local function drop_all()
  while stretches[1] do
    drop(#stretches)
  end
  if branch then branch.changes:release() end
  branch, last, ticks_to_retry = nil, now, max_ticks
  host.keep_removed(served.world, nil)
  local message = "the history is dropped, since the world does not fit in its %d MB; see --history-memory"
  log.repeating("history", "warn", message:format(max_memory >> 20))
end

local function count_shapes(stretch)
  local edits = host.describe(served.world).collider_edits
  if edits == stretch.edits then return end
  stretch.edits = edits
  stretch.shape_memory = native.unused_shape_memory(served.world, stretch.state, stretch.changes)
end

local function stretch_ticks(state)
  local for_size = math.min(state.memory / STATE_BYTES_A_TICK, MAX_TICKS_FOR_SIZE)
  local for_memory = max_ticks / math.max(2, STATES_SHARE * max_memory / state.memory)
  return math.ceil(math.max(STRETCH_SECONDS * served.world.tick_rate, for_size, for_memory))
end

local function begin_stretch()
  local world, previous = served.world, stretches[#stretches]
  if previous then
    count_shapes(previous)
    previous.changes:trim()
    ended_memory = ended_memory + memory_of(previous)
  end
  local state = native.journal()
  state:add_state(world)
  state:trim()
  local stretch = {
    first = now, due = now + stretch_ticks(state), state = state, changes = native.journal(), removed = {},
    edits = host.describe(world).collider_edits, shape_memory = 0,
  }
  table.insert(stretches, stretch)
  host.keep_removed(world, stretch.removed)
  return not state.lost
end

--- Gives up the future, and makes the branch the present.
local function take_branch(taken)
  while #stretches > taken.index do
    drop(#stretches)
  end
  local stretch, kept = stretches[taken.index], native.journal()
  local whole = kept:append(stretch.changes, true) and kept:append(taken.changes)
  stretch.changes:release()
  taken.changes:release()
  taken.removed.earlier = stretch.removed
  stretch.changes, stretch.removed, branch = kept, taken.removed, nil
  return whole
end

local function add(journal, occasion)
  local steps = journal.steps
  if branch and steps == 0 then return branch.changes:append(journal) end
  if branch and not take_branch(branch) then return false end
  now = now + steps
  last = now
  local stretch = stretches[#stretches]
  if not stretch.changes:append(journal) then return false end
  if occasion == "time" then count_shapes(stretch) end
  local is_full = now >= stretch.due or stretch.changes.memory > CHANGES_SHARE * max_memory
  if occasion == "tick" and is_full then return begin_stretch() end
  return true
end

local function fit_keyframes()
  keyframes.fit(math.min(KEYFRAMES_SHARE * max_memory, max_memory - history.memory() + keyframes.memory()))
end

local function drop_oldest()
  while not branch and stretches[2] and (stretches[2].first <= last - max_ticks or history.memory() > max_memory) do
    drop(1)
  end
  fit_keyframes()
end

---@type gait.ChangeListener
local function take(journal, occasion)
  if not stretches[1] or occasion == "rewind" then return end
  if not add(journal, occasion) then return drop_all() end
  drop_oldest()
  if history.memory() > max_memory then drop_all() end
end

local function needs_keyframes(stretch)
  return stretch and stretch.state.memory >= LARGE_STATE and stretch.state.memory <= KEYFRAMES_SHARE * max_memory / 2
end

local function add_keyframe_if_due()
  ticks_to_keyframe = ticks_to_keyframe - 1
  if ticks_to_keyframe > 0 then return end
  ticks_to_keyframe = keyframes.SPACING
  if not needs_keyframes(stretches[#stretches]) then return end
  changes.hand_on "tick"
  local stretch = stretches[#stretches]
  if branch or not stretch or stretch.first == now then return end
  keyframes.add(served.world, now, stretch, stretch.changes:tell(true))
  drop_oldest()
end

-- Not sooner, so that there is no going back to before the level and the first pawns.
local function begin_if_empty()
  if stretches[1] then return end
  ticks_to_retry = ticks_to_retry - 1
  if ticks_to_retry > 0 then return end
  changes.hand_on "request"
  if not begin_stretch() then drop_all() end
end

---@param seconds number?
---@param megabytes integer?
function history.keep(seconds, megabytes)
  max_ticks = math.ceil((seconds or DEFAULT_SECONDS) * served.world.tick_rate)
  max_memory = (megabytes or DEFAULT_MEGABYTES) << 20
  if max_ticks == 0 then return end
  changes.listen(take, false)
  hooks.add("before_tick", begin_if_empty)
  hooks.add("after_tick", add_keyframe_if_due)
end

--- The ticks that can be sought. After a rewind, and until the next step, the last is later than the world's.
---@return integer first
---@return integer last
function history.range()
  changes.hand_on "request"
  local tick = served.world.tick
  if not stretches[1] then return tick, tick end
  return tick - now + math.max(stretches[1].first, last - max_ticks), tick - now + last
end

---@return boolean
function history.is_kept()
  return max_ticks > 0
end

local function stretch_at(moment)
  local index = #stretches
  while stretches[index].first > moment do
    index = index - 1
  end
  return index, stretches[index]
end

--- Plays up to a moment of a stretch from the last state before it. On the way it leaves keyframes for the rewinds that
--- may follow, at 1, 2, 4 and so on times their spacing before that moment.
local function play_to(playback, stretch, moment)
  keyframes.drop_if(function(keyframe) return keyframe.moment > moment end)
  local start = keyframes.newest_in(stretch) or { moment = stretch.first, state = stretch.state, byte = 0, shape = 0 }
  playback:play_journals(start.state)
  playback:start()
  stretch.changes:seek(start.byte, start.shape)
  playback:resume(stretch.changes)
  for reached = start.moment + 1, moment do
    playback:tick()
    local spacings, rest = (moment - reached) // keyframes.SPACING, (moment - reached) % keyframes.SPACING
    local is_due = rest == 0 and spacings > 0 and spacings & (spacings - 1) == 0
    if is_due and needs_keyframes(stretch) and not playback.fault then
      keyframes.add(playback.world, reached, stretch, stretch.changes:tell())
      fit_keyframes()
    end
  end
end

--- The history does not take down what `take_back` does as changes.
local function rewind(take_back)
  triggers.before_rewind()
  hooks.run "before_rewind"
  changes.rewind(take_back)
  hooks.run "restored"
end

--- Makes the served world as it was at the end of a tick within `history.range()`, but for its profiles
--- and its actions, which the present script counts on. If memory runs out on the way, it stays where it has got to.
---@param tick integer
---@return true? ok
---@return string? why
function history.seek(tick)
  changes.hand_on "request"
  if not stretches[1] then return nil, "there is no history" end
  local world, moment = served.world, now + tick - served.world.tick
  local index, stretch = stretch_at(moment)
  local profiles, actions = overrides.from_world(world), world:actions()
  -- The served world plays the ticks itself. To fill the memory of a copy would take longer than they do.
  local playback = Playback.into(world)
  rewind(function()
    play_to(playback, stretch, moment)
    if moment == last then playback:catch_up() end
    native.after_playing(world)
  end)
  if playback.fault then
    drop_all()
    overrides.impose(world, profiles)
    overrides.declare(world, actions)
    return nil, playback.fault
  end
  branch = branch or { changes = native.journal(), removed = {} }
  branch.changes:clear()
  branch.index, now = index, moment
  host.keep_removed(world, branch.removed)
  branch.retuned = overrides.impose(world, profiles)
  overrides.declare(world, actions)
  return true
end

--- Whether the last rewind went to a moment at which the profiles had other values.
---@return boolean
function history.is_retuned()
  return branch ~= nil and branch.retuned == true
end

--- Takes over a tick that a copy of the served world has taken. As with any tick, that ends the way forward.
---@param copy gait.World
---@param journal gait.Journal the changes of that tick
---@return true? ok
---@return string? why
function history.append(copy, journal)
  changes.hand_on "request"
  local checkpoint <close> = copy:checkpoint()
  local why
  rewind(function() why = select(2, served.world:restore(checkpoint)) end)
  if why then return nil, why end
  take(journal, "tick")
  return true
end

--- A copy of the history from at or before a tick within `history.range()` up to the present.
---@param tick integer
---@return gait.Journal journal
---@return integer lead the ticks that it holds before `tick`
function history.copy_from(tick)
  changes.hand_on "request"
  local moment = now + tick - served.world.tick
  local first, start = stretch_at(moment)
  local copy = native.journal()
  copy:append(start.state)
  for index = first, branch and branch.index or #stretches do
    copy:append(stretches[index].changes, branch and index == branch.index)
  end
  if branch then copy:append(branch.changes) end
  return copy, moment - start.first
end

--- A copy of the history from at or before the present up to its last tick, without the changes since the rewind.
---@return gait.Journal journal
---@return integer lead the ticks that it holds before the present
function history.copy_with_future()
  local first, start = stretch_at(now)
  local copy = native.journal()
  copy:append(start.state)
  for index = first, #stretches do
    copy:append(stretches[index].changes)
  end
  return copy, now - start.first
end

return history
