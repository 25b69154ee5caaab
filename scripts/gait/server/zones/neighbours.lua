--- Lets players see the pawns beyond a border. Each zone sends the others the pawns that are near their regions, and
--- the host shows those to its players. They are in no world here, so scripts and queries know nothing of them.
local bus = require "gait.server.zones.bus"
local log = require "gait.server.log"
local native = require "gait.native"
local presence = require "gait.server.zones.presence"

local neighbours = {}

local REACH = 5000 -- cm beyond a region, which is a player's usual view distance
local PERIOD = 0.04 -- seconds between two lists
local KEEP = 1 -- seconds after which the pawns of a silent zone vanish

local own = presence.own

--- The zones whose pawns are shown here, each with the host's number for it.
---@type table<string, { number: integer, heard: number }>
local sources = {}

---@type table<integer, true>
local numbers_in_use = {}

--- The zones whose last list had a pawn in it.
---@type table<string, boolean>
local has_sent = {}

function bus.receivers.pawns(bytes)
  local zone, at = bytes:match "^(%S+) ()"
  if not (zone and own.address) then return end
  sources[zone] = sources[zone] or { number = #numbers_in_use + 1 }
  local source = sources[zone]
  source.heard, numbers_in_use[source.number] = native.now(), true
  local ok, why = native.players_set_remote_pawns(source.number - 1, bytes:sub(at))
  if not ok then log.repeating("neighbour", "warn", ("the pawns of %s are not shown: %s"):format(zone, why)) end
end

local function send_list(status)
  local min, max = status.region.min, status.region.max
  local list = native.players_list_pawns(min[1] - REACH, min[2] - REACH, min[3] - REACH,
    max[1] + REACH, max[2] + REACH, max[3] + REACH)
  if list ~= "" or has_sent[status.name] then
    native.nats_publish("gait.pawns.to." .. status.name, own.name .. " " .. list)
  end
  has_sent[status.name] = list ~= ""
end

local function is_near(a, b)
  for axis = 1, 3 do
    if a.min[axis] > b.max[axis] + REACH or b.min[axis] > a.max[axis] + REACH then return false end
  end
  return true
end

local function exchange()
  while true do
    for _, status in pairs(own.region and not bus.is_away and presence.others or {}) do
      if status.address and status.region and presence.is_up(status) and is_near(own.region, status.region) then
        send_list(status)
      end
    end
    for zone, source in pairs(sources) do
      if native.now() > source.heard + KEEP then
        native.players_set_remote_pawns(source.number - 1, "")
        sources[zone], numbers_in_use[source.number] = nil, nil
      end
    end
    bus.sleep(PERIOD)
  end
end

--- Call it once the script has started.
function neighbours.begin()
  bus.start(exchange)
end

return neighbours
