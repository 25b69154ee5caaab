--- States of a large world from shortly before the present, so that a short rewind replays only a few ticks.
--- They thin out with age: the gap between two is at most as long as the time since the later one.
local native = require "gait.native"

local keyframes = {}

--- Ticks between the newest two. Taking a state costs about a third of a tick in which every pawn walks.
keyframes.SPACING = 6

---@class gait.Keyframe
---@field moment integer
---@field stretch gait.Stretch
---@field state gait.Journal
---@field byte integer with `shape`, its place in the stretch's changes
---@field shape integer

--- In order of moment.
---@type gait.Keyframe[]
local kept = {}
local memory = 0

local function drop(index)
  local state = table.remove(kept, index).state
  memory = memory - state.memory
  state:release()
end

--- Bytes.
---@return integer
function keyframes.memory()
  return memory
end

--- Drops those that `is_unwanted` picks.
---@param is_unwanted fun(keyframe: gait.Keyframe): boolean
function keyframes.drop_if(is_unwanted)
  for index = #kept, 1, -1 do
    if is_unwanted(kept[index]) then drop(index) end
  end
end

--- Drops the oldest until the rest take at most `bytes`.
---@param bytes number
function keyframes.fit(bytes)
  while kept[1] and memory > bytes do
    drop(1)
  end
end

--- Keeps the world's state, which must be later than all that are kept.
---@param world gait.World
---@param moment integer
---@param stretch gait.Stretch
---@param byte integer
---@param shape integer
function keyframes.add(world, moment, stretch, byte, shape)
  for index = #kept - 1, 2, -1 do
    local earlier, later = kept[index - 1].moment, kept[index + 1].moment
    if later - earlier <= moment - later then drop(index) end
  end
  local state = native.journal()
  state:add_state(world)
  if state.lost then return state:release() end
  state:trim()
  memory = memory + state.memory
  table.insert(kept, { moment = moment, stretch = stretch, state = state, byte = byte, shape = shape })
end

--- The newest, if it belongs to this stretch.
---@param stretch gait.Stretch
---@return gait.Keyframe?
function keyframes.newest_in(stretch)
  local newest = kept[#kept]
  return newest and newest.stretch == stretch and newest or nil
end

return keyframes
