--- Runs the last ticks again under other tuning, in a copy of the served world.
local Playback = require "gait.server.replay.playback"
local history = require "gait.server.history"
local served = require "gait.server.served"

local whatif = {}

local MAX_PAWNS = 20000 -- in a result, which keeps it within the size of a reply

---@class gait.Ending
---@field id integer
---@field name string?
---@field position gait.Vec where it would have ended
---@field actual gait.Vec where it did
---@field distance number

---@class gait.Whatif
---@field from integer
---@field to integer
---@field pawns gait.Ending[]
---@field pawns_left_out integer?
---@field path gait.Vec[]? of the pawn that was traced, for each tick in which it was there
---@field actual gait.Vec[]?

---@class gait.WhatifQuestion
---@field ticks integer within the history
---@field profiles gait.Profiles
---@field trace gait.Pawn?
---@field breathe fun() lets the server go on

local function list_endings(pawns)
  local endings = {}
  for i = 1, math.min(#pawns, MAX_PAWNS) do
    endings[i] = { id = pawns[i].id, name = pawns[i].name, actual = pawns[i].position }
  end
  return endings
end

--- Plays all of the journal, under `profiles` once `lead` ticks are past, and returns the path of the pawn `id`.
local function play(playback, journal, lead, profiles, id, breathe)
  playback:play_journals(journal)
  playback:start()
  for _ = 1, lead do
    breathe()
    playback:tick()
  end
  playback:override(profiles)
  local path = {}
  repeat
    local pawn = id and playback.world:pawn(id)
    if pawn then path[#path + 1] = pawn.position end
    breathe()
  until not playback:tick()
  return path
end

---@param question gait.WhatifQuestion
---@return gait.Whatif?
---@return string? why
function whatif.run(question)
  local world, id, breathe = served.world, question.trace and question.trace.id, question.breathe
  local pawns = question.trace and { question.trace } or world:pawns()
  local result = { from = world.tick - question.ticks, to = world.tick, pawns = list_endings(pawns) }
  result.pawns_left_out = #pawns > MAX_PAWNS and #pawns - MAX_PAWNS or nil
  local journal <close>, lead = history.copy_from(result.from)

  local playback <close> = Playback.new(world.tick_rate)
  local path = play(playback, journal, lead, question.profiles, id, breathe)
  if playback.fault then return nil, playback.fault end
  for _, ending in ipairs(result.pawns) do
    ending.position = playback.world:pawn(ending.id).position
    ending.distance = (ending.position - ending.actual):length()
    breathe()
  end
  if not id then return result end

  local again <close> = Playback.new(world.tick_rate)
  result.path, result.actual = path, play(again, journal, lead, {}, id, breathe)
  return result
end

return whatif
