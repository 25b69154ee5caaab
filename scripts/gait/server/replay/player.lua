--- A whole recording in memory, in which any tick can be sought. Its ticks count on from the first, whatever restores
--- and rewinds did to `world.tick`.
local Playback = require "gait.server.replay.playback"
local Source = require "gait.server.replay.source"
local native = require "gait.native"

local MAX_CHANGES_MEMORY = 2 << 30
local MAX_STATES_MEMORY = 256 << 20 -- past it, every other one is dropped
local STATE_SECONDS = 2 -- between states, at first

--- The world's state where a block begins.
---@class gait.Bookmark
---@field ticks integer played before it
---@field block integer
---@field state gait.Journal

---@class gait.Player
---@field world gait.World
---@field tick integer where it is now
---@field first_tick integer
---@field last_tick integer
---@field source gait.ReplaySource which tells how the recording ends, and under which rules it was made
---@field difference gait.Difference?
---@field private playback gait.Playback
---@field private blocks gait.Journal[]
---@field private bookmarks gait.Bookmark[]
---@field private spacing number ticks between bookmarks
local Player = {}
Player.__index = Player

---@private
function Player:add_bookmark()
  local bookmarks, ticks = self.bookmarks, self.playback.ticks
  if ticks < (bookmarks[1] and bookmarks[#bookmarks].ticks or 0) + self.spacing then return end
  local state = native.journal()
  state:add_state(self.world)
  state:trim()
  table.insert(bookmarks, { ticks = ticks, block = #self.blocks + 1, state = state })
  if #bookmarks * state.memory <= MAX_STATES_MEMORY then return end
  for i = #bookmarks, 1, -2 do
    table.remove(bookmarks, i).state:release()
  end
  self.spacing = 2 * self.spacing
end

--- Plays the recording through once, keeping its blocks and some states along the way.
---@private
function Player:load(tuning_path)
  local source, playback, memory = self.source, self.playback, 0
  playback:play_from(function()
    self:add_bookmark()
    local block = memory <= MAX_CHANGES_MEMORY and source:read(native.journal()) or nil
    if not block then return nil end
    block:trim()
    table.insert(self.blocks, block)
    memory = memory + block.memory
    return block
  end)
  local ok, why = source:start(playback, tuning_path)
  if not ok then return nil, why end
  self.first_tick = self.world.tick
  repeat until not playback:tick()
  if playback.fault then return nil, ("%s: %s"):format(source.path, playback.fault) end
  if not source.ending then return nil, source.path .. ": its changes take over 2 GB, which is too much to view" end
  self.last_tick, self.difference = self.first_tick + playback.ticks, playback.difference
  return true
end

--- Goes to the latest bookmark before `ticks`, or to the start.
---@private
function Player:go_before(ticks)
  local bookmark ---@type gait.Bookmark?
  for _, other in ipairs(self.bookmarks) do
    if other.ticks < ticks then bookmark = other end
  end
  local playback, from = self.playback, bookmark and bookmark.ticks or 0
  if self.tick and playback.ticks >= from and playback.ticks <= ticks then return end
  local state, block = bookmark and bookmark.state, bookmark and bookmark.block or 1
  playback:play_from(function()
    local journal = state or self.blocks[block]
    state, block = nil, state and block or block + 1
    return journal
  end)
  playback.ticks, self.tick = from, self.first_tick + from
  playback:catch_up()
end

--- Returns false at the end.
---@return boolean?
---@return string? why
function Player:step()
  local stepped = self.playback:tick()
  if self.playback.fault then return nil, self.playback.fault end
  self.tick = self.first_tick + self.playback.ticks
  return stepped
end

--- To the nearest tick that there is.
---@param tick integer
---@param breathe fun()? called between ticks
function Player:seek(tick, breathe)
  self:go_before(math.max(0, tick - self.first_tick))
  while self.tick < tick and self:step() do
    if breathe then breathe() end
  end
end

--- It starts at the first tick.
---@param path string
---@param options { tuning: string?, threads: integer? }?
---@return gait.Player?
---@return string? why
function Player.open(path, options)
  options = options or {}
  local source <close>, why = Source.open(path)
  if not source then return nil, why end
  local playback = Playback.new(source.info.tick_rate, options.threads)
  local player = setmetatable({
    world = playback.world, source = source, playback = playback, blocks = {}, bookmarks = {},
    spacing = STATE_SECONDS * source.info.tick_rate,
  }, Player)
  local loaded, fault = player:load(options.tuning)
  if not loaded then return nil, fault end
  player:seek(player.first_tick)
  return player
end

return Player
