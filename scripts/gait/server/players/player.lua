--- The player that scripts are given. It is described in annotations/server.lua.
local calls = require "gait.server.calls"
local gait = require "gait"
local kept = require "gait.server.players.kept"
local native = require "gait.native"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local player = {
  --- The last player that each pawn was given to.
  ---@type table<gait.Pawn, gait.PlayerRecord>
  of_pawn = setmetatable({}, { __mode = "k" }),
}

local MAX_FORMER_PAWNS = 8
local MAX_KICK_TEXT = 230 -- bytes

--- The server's own account of a player, from its login on.
---@class gait.PlayerRecord
---@field id integer
---@field name string
---@field player gait.Player
---@field seat gait.Seat? nil once it has left
---@field resume_id string? the unsigned ticket with which its client may come back
---@field is_json boolean
---@field is_on_way boolean? its pawn has left for another zone
---@field is_arriving boolean? from another zone, and its client is not ready yet
---@field has_joined boolean?
---@field predecessor gait.PlayerRecord? of the same name, who was on its way out at this login
---@field is_kept boolean? whether its `data` goes into the saved game
---@field data table
---@field pawn gait.Pawn?
---@field former_pawns gait.Pawn[] the latest first, for a rewind to go back to
---@field pawns_tick number? at which its client drew other pawns, while one of its messages is handled
---@field colliders_tick number?

---@type table<gait.Player, gait.PlayerRecord>
local records = setmetatable({}, { __mode = "k" })

--- Set by the roster, which this file stands below.
---@type fun(record: gait.PlayerRecord, reason: string, detail: string)
player.dismiss = nil

local function record_of(self)
  return records[self] or calls.raise "expected a player (a method is called with ':', not '.')"
end

local methods, getters, setters = {}, {}, {}

function methods:send(name, value)
  local seat, bytes = record_of(self).seat, calls.forward(native.encode_message, name, value)
  if seat then seat:send(name, bytes) end
end

function methods:kick(why)
  local record = record_of(self)
  if why ~= nil and type(why) ~= "string" then calls.raise("the reason for a kick is a string, not a " .. type(why)) end
  player.dismiss(record, "kicked", strings.shorten(why or "", MAX_KICK_TEXT))
end

for name, after_leaving in pairs { buttons = 0, pitch = 0.0, rtt = 0.0, loss = 0.0, view_distance = 0.0,
  connected = false } do
  getters[name] = function(record)
    if record.seat then return record.seat:get(name) end
    return after_leaving
  end
end

function getters.data(record)
  return record.data
end

function getters.pawn(record)
  return record.pawn and not record.pawn.removed and record.pawn or nil
end

function getters.view(record)
  local pawns_tick, colliders_tick = record.pawns_tick, record.colliders_tick
  if not pawns_tick and record.seat then pawns_tick, colliders_tick = record.seat:latest_view() end
  if not pawns_tick then return {} end
  local from = math.max(0, math.floor(pawns_tick))
  return {
    from_tick = from, to_tick = from + 1, share = math.max(0, pawns_tick - from),
    collider_tick = math.max(0, colliders_tick or 0), viewer = getters.pawn(record),
  }
end

function setters.data(record, data)
  if type(data) ~= "table" then calls.raise("player.data must be a table, not a " .. type(data)) end
  record.data = data
  if record.is_kept then kept.data[record.name] = data end
end

function setters.pawn(record, pawn)
  if pawn ~= nil and (gait.type(pawn) ~= "pawn" or pawn.world ~= served.world) then
    calls.raise "player.pawn must be a pawn of server.world, or nil"
  end
  if record.seat then calls.forward(record.seat.set_pawn, record.seat, pawn) end
  if record.pawn and record.pawn ~= pawn then table.insert(record.former_pawns, 1, record.pawn) end
  record.pawn, record.former_pawns[MAX_FORMER_PAWNS + 1] = pawn, nil
  if pawn then player.of_pawn[pawn] = record end
end

function setters.view_distance(record, distance)
  if record.seat then calls.forward(record.seat.set_view_distance, record.seat, distance) end
end

local NAMES = { "id", "name", "claims", "send", "kick", table.unpack(strings.sorted_keys(getters)) }

local Player = { __name = "gait.player" }

function Player:__index(name)
  if getters[name] then return getters[name](records[self]) end
  return methods[name] or calls.raise(strings.unknown("field of a player called", name, NAMES))
end

function Player:__newindex(name, value)
  if setters[name] then return setters[name](records[self], value) end
  if getters[name] or methods[name] then calls.raise(("player.%s is read only"):format(name)) end
  calls.raise(("a player has no field %s; keep your own in player.data"):format(strings.quote(name)))
end

function Player:__tostring()
  return ("player %d %s"):format(records[self].id, strings.quote(records[self].name))
end

---@param id integer
---@param name string
---@return gait.PlayerRecord
function player.new_record(id, name)
  local record = { id = id, name = name, seat = native.new_seat(id), data = {}, former_pawns = {} }
  record.player = setmetatable({ id = id, name = name, claims = {} }, Player)
  records[record.player] = record
  return record
end

---@param value any
---@return boolean
function player.is_one(value)
  return records[value] ~= nil
end

return player
