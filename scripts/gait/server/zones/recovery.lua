--- At a start, makes the world agree with the bucket, which is newer than any saved game.
local bus = require "gait.server.zones.bus"
local game = require "gait.server.saves.game"
local log = require "gait.server.log"
local owners = require "gait.server.zones.owners"
local presence = require "gait.server.zones.presence"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local transfers = require "gait.server.zones.transfers"
local travellers = require "gait.server.zones.travellers"

local recovery = {}

local ROUTINES = 16 -- that work through the records side by side

local own = presence.own

--- What a saved game keeps of a holding. With neither a pawn nor bytes, the pawn had been removed.
---@class gait.SavedHolding
---@field stamp string?
---@field pawn gait.Pawn?
---@field bytes string?
---@field player gait.Traveller?

--- What is left to do once the script has started.
---@type function[]
local afterwards = {}

local function capture()
  local holdings = {}
  for key, holding in pairs(owners.held) do
    local pawn = holding.pawn and not holding.pawn.removed and holding.pawn or nil
    local player = pawn and not pawn.name and travellers.player_of(pawn)
    holdings[key] = { stamp = holding.stamp, pawn = pawn, bytes = holding.bytes }
    if player then holdings[key].player = travellers.pack(player) end
  end
  return { name = own.name, holdings = holdings }
end

local function give_up(key, saved, record)
  if saved.pawn then saved.pawn:remove() end
  if saved.pawn and not saved.stamp then
    log.warn(("the saved pawn %s is dropped: the zone %s has that name"):format(strings.quote(saved.pawn.name),
      record.owner))
  end
  -- The last server may have ended before it told the new owner.
  if record.owner and record.bytes then
    afterwards[#afterwards + 1] = function() bus.start(transfers.notify, record.owner, key) end
  end
end

--- Returns why NATS would not have it.
---@param key string
---@param saved gait.SavedHolding
---@return string?
local function settle(key, saved)
  local record, revision = owners.read(key)
  while true do
    local was_removed = record.stamp and not record.owner
    if record.owner and record.owner ~= own.name or was_removed and saved.stamp then
      return give_up(key, saved, record)
    end
    -- The record is written again even if it is right, so that a late write of the last server's cannot succeed.
    if not record.owner then record = { owner = own.name, stamp = saved.stamp or owners.unique() } end
    local outcome, current, found = owners.write(key, revision, record)
    revision = current
    if outcome == "done" then break end
    if outcome == "refused" then return found end
    record = found
  end

  if record.bytes and record.stamp ~= saved.stamp then
    if saved.pawn then saved.pawn:remove() end
    afterwards[#afterwards + 1] = transfers.take_in(key, record, revision)
  elseif saved.bytes then
    local unsent = { from = own.name, stamp = record.stamp, bytes = saved.bytes, is_return = true }
    afterwards[#afterwards + 1] = transfers.take_in(key, unsent, revision)
  else
    owners.review(owners.hold(key, revision, record.stamp, saved.pawn))
    -- Nobody could ask for this pawn by its name, so its player comes back too, and leaves after the grace period.
    if saved.player then
      afterwards[#afterwards + 1] = function()
        if not saved.pawn.removed then travellers.expect(key, saved.player, saved.pawn) end
      end
    end
  end
end

--- Call it between opening the saved game and running the script. In a routine.
---@return true? ok
---@return string? why
function recovery.run()
  local holdings = game.zone and game.zone.holdings or {}
  for _, pawn in ipairs(served.world:pawns()) do
    local key = pawn.name and owners.key_of(pawn.name)
    if key and not (holdings[key] and holdings[key].pawn) then holdings[key] = { pawn = pawn } end
  end
  for _, key in ipairs(bus.scan("pawn.*", (" %s "):format(own.name))) do
    holdings[key] = holdings[key] or {}
  end

  local keys, running, fault = strings.sorted_keys(holdings), ROUTINES, nil
  for _ = 1, ROUTINES do
    bus.start(function()
      while keys[1] and not fault do
        local key = table.remove(keys)
        fault = settle(key, holdings[key]) or fault
      end
      running = running - 1
    end)
  end
  while running > 0 do
    bus.sleep(0)
  end
  if fault then return nil, "NATS refuses a write: " .. fault end
  game.capture_zone, game.crossed, game.zone = capture, owners.of_pawn, nil
  return true
end

--- Call it once the script has started.
function recovery.finish()
  for _, action in ipairs(afterwards) do
    action()
  end
  afterwards = {}
end

return recovery
