--- Which zones there are, and this server's lease on its own.
---
--- A zone's server rewrites the key `zone.NAME` every second by compare-and-swap, and publishes the same status. A new
--- server takes the key only once it has stood still for a whole lease, and the old one stops when it finds that out.
local bus = require "gait.server.zones.bus"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local roster = require "gait.server.players.roster"
local served = require "gait.server.served"
local tick = require "gait.server.tick"

local PERIOD = 1 -- seconds between two renewals
local LEASE = 5
local POLL = 0.25

--- What a zone tells the others.
---@class gait.ZoneStatus
---@field name string
---@field instance string? of its process; none once it has stopped
---@field place string the machine and the saved game, of which only one process can hold the lock
---@field is_ready boolean? its script has started
---@field region gait.Region?
---@field address string? where its players connect
---@field draining string? the zone to which it is moving everyone
---@field pawns integer?
---@field players integer?
---@field load number? the share of the last second that its ticks took
---@field serial integer? makes each value of the key differ
---@field is_new boolean? asks the others to tell of themselves
---@field heard number? when this process last heard from it

local presence = {
  own = { name = "", place = "" }, ---@type gait.ZoneStatus
  others = {}, ---@type table<string, gait.ZoneStatus>
}

local own, others = presence.own, presence.others
local revision, renewed = 0, -math.huge
local keeper ---@type thread?
local is_stopping = false

--- Whether no other server can have taken the zone. Pawns change hands only while this holds.
---@return boolean
function presence.is_current()
  return native.now() < renewed + LEASE and not is_stopping
end

---@param status gait.ZoneStatus
---@return boolean
function presence.is_up(status)
  return status == own or status.instance ~= nil and native.now() < (status.heard or -math.huge) + LEASE
end

local function status_bytes()
  own.serial, own.pawns, own.players = (own.serial or 0) + 1, served.world.pawn_count, #roster.joined()
  return bus.encode(own)
end

--- Tells the other zones of a change at once.
function presence.announce()
  if own.is_ready then native.nats_publish("gait.status", status_bytes()) end
end

local function read_status(bytes)
  local status = bus.decode(bytes)
  return status and type(status.name) == "string" and status or nil
end

function bus.receivers.status(bytes)
  local status = read_status(bytes)
  if not status or status.name == own.name then return end
  status.heard, others[status.name] = native.now(), status
  if status.is_new then presence.announce() end
end

function bus.receivers.ping(_, reply)
  if reply ~= "" and own.instance then native.nats_publish(reply, bus.instance) end
end

local function stored(value)
  return read_status(value:sub(2))
end

local function write_lease()
  local began = native.now()
  local outcome, current, detail = bus.swap("zone." .. own.name, revision, "\n" .. status_bytes())
  revision = current
  if outcome == "done" then renewed = began end
  return outcome, detail
end

--- Takes the zone for this process. In a routine.
---@return true? ok
---@return string? why
function presence.acquire()
  local key = "zone." .. own.name
  local refusal = ("the zone %s already has a server that is alive"):format(own.name)
  local value
  revision, value = bus.get(key)
  local holder = stored(value)
  if holder and holder.instance then
    -- The lock on the saved game shows that a server in the same place has ended, so a restart need not wait.
    local deadline = native.now() + LEASE
    local is_gone = holder.place == own.place and own.place ~= ""
    while not is_gone and native.now() < deadline do
      local began = native.now()
      if bus.request("ping", own.name, "?", POLL) or bus.get(key) ~= revision then return nil, refusal end
      bus.sleep(began + POLL - native.now())
    end
  end
  own.instance = bus.instance
  local outcome, detail = write_lease()
  if outcome ~= "done" then return nil, outcome == "conflict" and refusal or "NATS refuses a write: " .. detail end

  for _, other in ipairs(bus.scan("zone.*", "")) do
    local status = stored(select(2, bus.get(other)))
    if status and status.name ~= own.name then others[status.name] = others[status.name] or status end
  end
  return true
end

local function keep_lease()
  local since, busy = native.now(), tick.durations.sum
  while not is_stopping do
    local outcome, detail = write_lease()
    local holder = outcome == "conflict" and stored(detail)
    -- Any other conflict means that NATS has lost its latest writes, and the next round puts that right.
    if holder and holder.instance ~= bus.instance and (holder.instance or native.now() > renewed + LEASE) then
      log.error(("another server has taken the zone %s, so this one stops"):format(own.name))
      served.is_replaced, is_stopping, own.is_ready = true, true, false
      return loop.stop()
    end
    presence.announce()
    bus.sleep(outcome == "conflict" and POLL or PERIOD)
    own.load = (tick.durations.sum - busy) / (native.now() - since)
    since, busy = native.now(), tick.durations.sum
  end
end

--- Call it once the lease is taken.
function presence.keep()
  keeper = bus.start(keep_lease)
end

--- Call it once the script has started.
function presence.begin()
  own.is_ready, own.is_new = true, true
  presence.announce()
  own.is_new = nil
end

--- Frees the zone, so that its next server need not wait for the lease.
---@param seconds number how long NATS may take
function presence.release(seconds)
  if not keeper or served.is_replaced then return end
  is_stopping = true
  bus.hurry(keeper, seconds)
  own.instance = nil
  presence.announce()
  if not bus.is_away then bus.hurry(bus.start(write_lease), seconds) end
end

return presence
