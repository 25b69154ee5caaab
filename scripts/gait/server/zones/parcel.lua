--- A pawn or a script's value as bytes for another zone, in the format of saved games.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local format = require "gait.server.saves.format"
local gait = require "gait"
local game = require "gait.server.saves.game"
local host = require "gait.host"
local log = require "gait.server.log"
local player = require "gait.server.players.player"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local parcel = {}

local MAX_BYTES = 512 << 10 -- NATS takes 1 MB unless it is told otherwise

--- A pawn on its way.
---@class gait.Parcel
---@field state string from host.pawn_state
---@field data table
---@field follows gait.Pawn?
---@field hidden boolean
---@field shared table
---@field position gait.Vec? where a portal puts it
---@field player gait.Traveller?

--- Named pawns and colliders go as their names, and mean whatever has that name in the other zone.
local function encode(root, subject)
  local bytes, trail = format.encode(root, function(object)
    if type(object) == "table" then
      if activities.is_one(object) or player.is_one(object) then return nil end
      return game.LABELS[debug.getmetatable(object)] or ""
    end
    if rawequal(object, subject) then return "self" end
    local kind = gait.type(object)
    if kind == "pawn" or kind == "collider" then return object.name and kind .. ":" .. object.name end
    return rawequal(object, served.world) and "world" or game.LABELS[object]
  end)
  if #bytes > MAX_BYTES then return nil, ("it takes more than %d kB"):format(MAX_BYTES >> 10) end
  return bytes, trail.left_out[1]
end

local function decode(bytes, subject)
  local world = served.world
  return format.decode(bytes, function(label)
    local object, fields = game.revive_plain(label)
    if object and fields then return object, fields end
    if label == "self" then return subject or false, {} end
    local kind, name = label:match "^(%l+):(.*)$"
    if kind ~= "pawn" and kind ~= "collider" then error("it holds an object of no known type", 0) end
    return world[kind](world, name) or host.removed_handle(world, kind, name), {}
  end)
end

---@param pawn gait.Pawn
---@param position gait.Vec?
---@param traveller gait.Traveller?
---@return string? bytes
---@return string? why
function parcel.pack(pawn, position, traveller)
  local state, followed = host.pawn_state(pawn)
  local bytes, fault = encode({
    state = state, data = pawn.data, follows = followed and followed.name and followed or nil,
    hidden = pawn.hidden, shared = pawn.shared, position = position, player = traveller,
  }, pawn)
  if not bytes then return nil, fault --[[@as string]] end
  if fault then
    local message = "the field %s in the data of a pawn does not go to another zone: it is a %s"
    local kind = gait.type(fault.value) or type(fault.value)
    log.repeating("parcel", "warn", message:format(strings.quote(fault.key), kind))
  end
  return bytes
end

local function fill(pawn, bytes, is_return)
  local content = assert(decode(bytes, pawn)) --[[@as gait.Parcel]]
  local follows = content.follows and not content.follows.removed and content.follows or nil
  assert(host.set_pawn_state(pawn, content.state, follows))
  pawn.data, pawn.hidden = content.data, content.hidden
  for key, value in pairs(content.shared) do
    pawn:share(key, value)
  end
  if content.position and not is_return then pawn:teleport(content.position) end
  return content
end

--- Spawns the pawn, or else changes nothing.
---@param bytes string
---@param name string?
---@param is_return boolean? it did not get to where it was sent, so it stays where it was
---@return gait.Pawn?
---@return gait.Parcel|string content or why not
function parcel.unpack(bytes, name, is_return)
  local pawn
  local ok, result = pcall(function()
    pawn = served.spawn(served.world, { name = name })
    return fill(pawn, bytes, is_return)
  end)
  if ok then return pawn, result end
  if pawn then pawn:remove() end
  return nil, strings.without_own_place(tostring(result))
end

--- Raises an error in the script if the value cannot be sent whole.
---@param message table
---@return string
function parcel.pack_message(message)
  local bytes, fault = encode(message)
  if not bytes then calls.raise("the value cannot be published: " .. fault) end
  if fault then
    calls.raise(("the value cannot be published: it holds a %s"):format(gait.type(fault.value) or type(fault.value)))
  end
  return bytes --[[@as string]]
end

---@param bytes string
---@return table?
function parcel.unpack_message(bytes)
  return (decode(bytes))
end

return parcel
