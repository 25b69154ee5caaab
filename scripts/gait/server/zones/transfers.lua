--- Hands pawns to other zones, and takes them in. docs/zones.md gives the reasoning.
---
--- The sender asks whether the other zone is there, takes the pawn out of its world, and swaps the pawn's record for
--- one that names the new owner and holds the pawn. Then it tells the new owner to read the record, until that answers.
local Durations = require "gait.server.durations"
local bus = require "gait.server.zones.bus"
local handlers = require "gait.server.handlers"
local host = require "gait.host"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local owners = require "gait.server.zones.owners"
local parcel = require "gait.server.zones.parcel"
local presence = require "gait.server.zones.presence"
local strings = require "gait.server.strings"
local travellers = require "gait.server.zones.travellers"

local transfers = {
  sent = 0, received = 0, failed = 0,
  durations = Durations.new(), -- from a pawn's removal here until the other zone has it

  --- The pawns for which a transfer has begun and not ended.
  ---@type table<gait.Pawn, true>
  under_way = {},
}

local PATIENCE = 1 -- seconds for another zone's answer
local YES = "yes"

local own, held = presence.own, owners.held

--- Lets the running routine go on from the loop, where no script, tick or load is under way.
local function wait_for_loop()
  local routine = coroutine.running()
  loop.defer(function() bus.resume(routine) end)
  coroutine.yield()
end

--- Tells a zone to read a record, until it answers. In a routine.
---@param zone string
---@param key string
---@param on_silence fun()?
---@return string answer
function transfers.notify(zone, key, on_silence)
  while true do
    local answer, is_absent = bus.request("read", zone, key, PATIENCE)
    if answer then return answer end
    if on_silence then on_silence() end
    if is_absent then bus.sleep(PATIENCE) end
  end
end

function bus.receivers.offer(kind, reply)
  local refusal = not (own.is_ready and presence.is_current()) and "is not ready" or own.draining and "is draining"
    or kind == "player" and travellers.refusal()
  if reply ~= "" then native.nats_publish(reply, refusal or YES) end
end

--- Brings the pawn of a record that this zone owns into the world. One that does not fit here is sent back. In a
--- routine that has the key's lock.
---@param key string
---@param record gait.OwnerRecord
---@param revision integer
---@return fun()? welcome raises `transfer_in`
function transfers.take_in(key, record, revision)
  local pawn, content = parcel.unpack(record.bytes, owners.name_of(key), record.is_return)
  if pawn then
    owners.hold(key, revision, record.stamp, pawn)
    transfers.received = transfers.received + 1
    return function()
      if pawn.removed then return end
      local player = content.player and travellers.expect(key, content.player, pawn)
      handlers.emit("transfer_in", pawn, { from = record.from, player = player })
    end
  end
  log.repeating("arrival", "error", ("a pawn from the zone %s cannot come in: %s"):format(record.from, content))
  if record.is_return then return nil end
  local back = { owner = record.from, from = own.name, stamp = owners.unique(), bytes = record.bytes, is_return = true }
  if owners.write(key, revision, back) == "done" then bus.start(transfers.notify, record.from, key) end
end

--- The message is only a hint, so one that is late, repeated or wrong does no harm.
function bus.receivers.read(key, reply)
  if not (own.is_ready and key:find "^pawn%.[%w_-]+$" and #key < 512) then return end
  local _ <close> = owners.lock(key)
  local record, revision = owners.read(key)
  wait_for_loop()
  if not presence.is_current() then return end
  if record.owner == own.name and record.bytes and not held[key] then
    local welcome = transfers.take_in(key, record, revision)
    if welcome then welcome() end
  end
  if reply ~= "" then native.nats_publish(reply, travellers.directions(key) or YES) end
end

local function ask(pawn, zone)
  local status = presence.others[zone]
  if bus.is_away or not presence.is_current() then return owners.AWAY end
  local answer, is_absent = bus.request("offer", zone, travellers.player_of(pawn) and "player" or "pawn", PATIENCE)
  if answer == YES then return nil end
  if is_absent and not status then return ("there is no zone %s"):format(strings.quote(zone)) end
  return ("the zone %s %s"):format(zone, answer or is_absent and "is down" or "does not answer")
end

--- Puts a pawn that could not be handed over back into the world, under its old handle.
local function put_back(holding, player)
  local twin = assert(parcel.unpack(holding.bytes, holding.pawn.name, true))
  host.rebind(holding.pawn, twin)
  holding.bytes, holding.to = nil, nil
  if not player then return end
  travellers.set_on_way(player, false)
  player.player.pawn = holding.pawn
end

--- Returns the zone that has the pawn now, or nil and why it stays.
local function hand_over(holding, zone, position, player)
  local pawn, key = holding.pawn, holding.key
  local bytes, why = parcel.pack(pawn, position, player and travellers.pack(player))
  if not bytes then return nil, "the pawn cannot be sent: " .. why end
  holding.bytes, holding.to = bytes, zone
  pawn:remove()
  if player then travellers.set_on_way(player, true) end

  local record = { owner = zone, from = own.name, stamp = owners.unique(), bytes = bytes }
  local outcome, revision, found = owners.write(key, holding.revision, record)
  -- While the lease holds, a conflict means that NATS has lost writes. What it has left decides.
  while outcome == "conflict" and (found.owner or own.name) == own.name do
    while not presence.is_current() do
      bus.sleep(PATIENCE)
    end
    outcome, revision, found = owners.write(key, revision, record)
  end
  if outcome == "refused" then
    holding.revision = revision
    put_back(holding, player)
    return nil, "NATS refuses a write: " .. found
  end
  held[key], owners.of_pawn[pawn] = nil, nil
  return outcome == "done" and zone or found.owner
end

local function send(pawn, zone, position, finish)
  wait_for_loop()
  travellers.await_client(pawn)
  if pawn.removed then return finish(nil, "the pawn was removed") end
  local refusal = ask(pawn, zone)
  if refusal then return finish(nil, refusal) end

  local holding = owners.of_pawn[pawn] ---@type gait.Holding?
  local key = holding and holding.key or owners.key_of(pawn.name)
  local owner, why, player, event, began
  do
    local _ <close> = owners.lock(key)
    if not holding then
      holding, why = owners.claim(key)
      if not holding then return finish(nil, why) end
      holding.pawn, owners.of_pawn[pawn] = pawn, holding
      owners.review(holding)
    end
    if pawn.removed then return finish(nil, "the pawn was removed") end
    if not presence.is_current() then return finish(nil, owners.AWAY) end
    player, began = travellers.player_of(pawn), native.now()
    event = { position = pawn.position, player = player and player.player }
    owner, why = hand_over(holding, zone, position, player)
    if not owner then return finish(nil, why) end
  end

  transfers.sent, event.to = transfers.sent + 1, owner
  handlers.emit("transfer_out", pawn, event)
  local answer = transfers.notify(owner, key, function() finish(true) end)
  transfers.durations:add(native.now() - began)
  if player then travellers.send_on(player, owner, answer ~= YES and answer or nil) end
  finish(true)
end

--- Begins a transfer of a pawn that has none under way. A failure raises `transfer_failed`.
---@param pawn gait.Pawn
---@param zone string
---@param position gait.Vec?
---@param done fun(ok: true?, why: string?)? called from the loop
function transfers.begin(pawn, zone, position, done)
  local is_finished = false
  transfers.under_way[pawn] = true
  bus.start(send, pawn, zone, position, function(ok, why)
    if is_finished then return end
    is_finished, transfers.under_way[pawn] = true, nil
    if not ok then transfers.failed = transfers.failed + 1 end
    if not ok and not pawn.removed then handlers.emit("transfer_failed", pawn, { to = zone, reason = why }) end
    if done and ok then done(true) elseif done then done(nil, why) end
  end)
end

return transfers
