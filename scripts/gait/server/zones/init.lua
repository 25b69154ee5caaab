--- `--nats` and `--zone`: joins this server to the others of its world.
local borders = require "gait.server.zones.borders"
local bus = require "gait.server.zones.bus"
local calls = require "gait.server.calls"
local files = require "gait.server.files"
local gait = require "gait"
local game = require "gait.server.saves.game"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local native = require "gait.native"
local neighbours = require "gait.server.zones.neighbours"
local owners = require "gait.server.zones.owners"
local presence = require "gait.server.zones.presence"
local recovery = require "gait.server.zones.recovery"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tasks = require "gait.server.tasks"
local transfers = require "gait.server.zones.transfers"
local travellers = require "gait.server.zones.travellers"

local zones = {}

local MAX_NAME = 64
local JOIN_WAIT = 120 -- seconds for the lease and the recovery
local STOP_WAIT = 1 -- seconds to give up the lease

local OPTIONS = { "zone", "public-address", "nats-creds", "nats-ca", "nats-cert", "nats-key" }
local NAME_RULE = ("a zone's name is 1 to %d ASCII letters, digits, `_` and `-`"):format(MAX_NAME)

local function is_name(name)
  return type(name) == "string" and #name <= MAX_NAME and name:find "^[A-Za-z0-9_-]+$" ~= nil
end

--- `server.transfer`
---@param pawn gait.Pawn
---@param zone string
---@param options { position: gait.Vector? }?
---@return true? ok
---@return string? why
function zones.transfer(pawn, zone, options)
  if gait.type(pawn) ~= "pawn" or pawn.world ~= served.world then
    calls.raise "server.transfer needs a pawn of server.world"
  end
  if not is_name(zone) then calls.raise(NAME_RULE) end
  if options ~= nil and type(options) ~= "table" then calls.raise "the options of server.transfer are a table" end
  for key in pairs(options or {}) do
    if key ~= "position" then calls.raise(strings.unknown("option", key, { "position" })) end
  end
  local position = options and options.position ~= nil and borders.check_vector(options.position, "position") or nil

  if not served.zone then return nil, "this server is no zone; start it with --nats and --zone" end
  if transfers.under_way[pawn] then return nil, "the pawn is already on its way" end
  if pawn.removed then return nil, "the pawn was removed" end
  if zone == served.zone then return nil, "the pawn is in that zone already" end
  if not tasks.can_wait() then
    transfers.begin(pawn, zone, position)
    return true
  end
  return tasks.await(function(done) transfers.begin(pawn, zone, position, done) end)
end

--- Returns what is wrong with the command line.
---@param given table<string, any>
---@return string?
function zones.check_options(given)
  for _, name in ipairs(OPTIONS) do
    local value = given[name:gsub("%-", "_")]
    if value and not given.nats then return ("--%s needs --nats URL"):format(name) end
    local why = value and name:find "^nats" and select(2, files.read(value))
    if why then return ("--%s: %s"):format(name, why) end
  end
  if not given.nats then return nil end
  if not given.zone then return "--nats needs --zone NAME" end
  if not is_name(given.zone) then return "--zone: " .. NAME_RULE end
  if (given.nats_cert == nil) ~= (given.nats_key == nil) then return "--nats-cert and --nats-key go together" end
  if (given.history or 0) > 0 then return "--history: a zone cannot be rewound, since its pawns come and go" end
  return travellers.check_options(given)
end

--- Two servers with the same result cannot both hold the lock of their saved game.
local function place_of(state)
  local lock = state and native.real_path(state .. ".lock")
  local boot = files.read "/proc/sys/kernel/random/boot_id"
  local mounts = files.read "/proc/self/mountinfo" -- which tell one container from another
  return lock and boot and mounts and ("%s %x %s"):format(boot, native.checksum(mounts, #mounts), lock) or ""
end

--- A world that is taken back would bring back pawns that have left, and lose those that have come.
local function forbid_restore()
  local restore = served.world.restore
  host.override(served.world, {
    restore = function(...)
      if not served.is_undoing then
        calls.raise "a zone's world cannot be restored, since its pawns come and go"
      end
      return calls.forward(restore, ...)
    end,
  })
end

--- Takes the zone, and brings back its pawns. Call it after the saved game is opened, and before the script runs.
---@param given table<string, any> the options of the command line
---@return true? ok
---@return string? why
function zones.join(given)
  local own = presence.own
  if game.zone and game.zone.name ~= given.zone then
    return nil, ("%s is the saved game of the zone %s"):format(given.state, strings.quote(game.zone.name))
  end
  own.name, own.place, own.address = given.zone, place_of(given.state), travellers.open(given)
  local ok, why = bus.connect({
    url = given.nats, name = "gait " .. given.zone, credentials = given.nats_creds, authority = given.nats_ca,
    certificate = given.nats_cert, key = given.nats_key,
  }, given.zone)
  if not ok then return nil, "--nats: " .. why end

  local routine = bus.start(function()
    ok, why = presence.acquire()
    if not ok then return end
    presence.keep()
    ok, why = recovery.run()
  end)
  local function has_ended() return coroutine.status(routine) == "dead" end
  bus.run_until(function() return has_ended() or native.interrupted() ~= nil end, JOIN_WAIT)
  if not has_ended() then ok, why = nil, "the start was given up while it waited for NATS" end
  if not ok then return nil, "--zone: " .. why end

  served.zone = given.zone
  owners.attach()
  borders.attach()
  forbid_restore()
  hooks.add("started", function()
    presence.begin()
    recovery.finish()
    neighbours.begin()
  end)
  return true
end

--- Call it before the process ends, also after a start that failed.
function zones.leave()
  presence.release(STOP_WAIT)
end

return zones
