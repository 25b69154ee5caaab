--- Players who follow their pawns to another zone.
---
--- The player goes in its pawn's parcel. The new zone makes it a seat, as for a player whose connection has dropped,
--- and answers with its address and the ticket to resume. The old zone closes the connection with those as the reason.
local bus = require "gait.server.zones.bus"
local login = require "gait.server.players.login"
local player = require "gait.server.players.player"
local roster = require "gait.server.players.roster"
local served = require "gait.server.served"

local travellers = {}

local MAX_ADDRESS = 170 -- bytes, which leaves room for the ticket in the text of a close
local MAX_PLAYERS = 1024
local POLL = 0.02
local COAST = 1 -- seconds for which a pawn keeps its input while its client connects

---@class gait.Traveller
---@field name string
---@field is_named boolean it logged in with that name
---@field claims table
---@field data table
---@field is_json boolean
---@field view_distance number

local address ---@type string?
local max_players = MAX_PLAYERS

--- The players who have arrived, by their pawn's key.
---@type table<string, gait.PlayerRecord>
local expected = setmetatable({}, { __mode = "v" })

--- Returns what is wrong with the command line.
---@param given table<string, any>
---@return string?
function travellers.check_options(given)
  local public = given.public_address
  if public and not given.players then return "--public-address needs --players HOST:PORT" end
  if public and (#public > MAX_ADDRESS or not public:find "^[%w.-]+:%d+$") then
    return "--public-address takes HOST:PORT, as players reach this server"
  end
  if not public and given.players and given.players:find "^0%.0%.0%.0:" then
    return "--players is on every address, so other zones need --public-address HOST:PORT to send players here"
  end
end

--- Returns the address to which other zones send their players.
---@param given table<string, any>
---@return string?
function travellers.open(given)
  local own = served.players_address
  address = given.public_address or own and ("%s:%d"):format(own.host, own.port)
  max_players = given.max_players or MAX_PLAYERS
  return address
end

--- Why this zone cannot take a player.
---@return string?
function travellers.refusal()
  return not address and "takes no players" or roster.count >= max_players and "is full" or nil
end

---@param pawn gait.Pawn
---@return gait.PlayerRecord?
function travellers.player_of(pawn)
  local record = player.of_pawn[pawn]
  return record and record.seat and record.pawn == pawn and record or nil
end

--- A client can only be sent on once it is here, as when its pawn cuts the corner of a zone. In a routine.
---@param pawn gait.Pawn
function travellers.await_client(pawn)
  local record = travellers.player_of(pawn)
  while record and record.is_arriving and record.seat and not pawn.removed do
    bus.sleep(POLL)
  end
end

---@param record gait.PlayerRecord
---@return gait.Traveller
function travellers.pack(record)
  return {
    name = record.name, is_named = roster.by_name[record.name] == record, claims = record.player.claims,
    data = record.data, is_json = record.is_json, view_distance = record.player.view_distance,
  }
end

--- While its pawn is on the way, the client is sent nothing and goes on predicting, and scripts hear nothing of it.
---@param record gait.PlayerRecord
---@param is_on_way boolean
function travellers.set_on_way(record, is_on_way)
  record.is_on_way = is_on_way
  if record.seat then record.seat:mute(is_on_way) end
end

--- Makes the player of a pawn that has arrived. If its client never comes, it leaves after the grace period.
---@param key string of the pawn
---@param traveller gait.Traveller
---@param pawn gait.Pawn
---@return gait.Player?
function travellers.expect(key, traveller, pawn)
  if not address then return nil end
  local record = roster.add(traveller.is_named and not roster.by_name[traveller.name] and traveller.name or nil)
  record.name, record.is_json, expected[key] = traveller.name, traveller.is_json, record
  rawset(record.player, "name", traveller.name)
  rawset(record.player, "claims", traveller.claims)
  record.is_arriving = true
  roster.enrol(record)
  record.player.data, record.player.pawn, record.player.view_distance = traveller.data, pawn, traveller.view_distance
  bus.start(function()
    bus.sleep(COAST)
    if record.seat and record.seat:get "silence" > COAST / 2 and not pawn.removed then pawn:move(0, 0) end
  end)
  return record.player
end

--- Where the client of a pawn that has arrived is to connect, and its ticket.
---@param key string
---@return string?
function travellers.directions(key)
  local record = expected[key]
  return record and record.seat and address .. " " .. login.ticket_to_resume(record) or nil
end

---@param record gait.PlayerRecord
---@param zone string
---@param directions string? from that zone
function travellers.send_on(record, zone, directions)
  if directions then return roster.dismiss(record, "moved", directions) end
  roster.dismiss(record, "timeout", ("the zone %s has the pawn, but no place for the player"):format(zone))
end

return travellers
