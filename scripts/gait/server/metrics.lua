--- `--metrics`: `/healthz`, and `/metrics` in Prometheus's text format. Both are answered on the tick's own thread, so
--- an answer shows that the server is not stuck.
local Session = require "gait.server.console.session"
local access = require "gait.server.console.access"
local bus = require "gait.server.zones.bus"
local clock = require "gait.server.clock"
local faults = require "gait.server.faults"
local files = require "gait.server.files"
local gait = require "gait"
local login = require "gait.server.players.login"
local native = require "gait.native"
local reload = require "gait.server.reload"
local roster = require "gait.server.players.roster"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tick = require "gait.server.tick"
local transfers = require "gait.server.zones.transfers"

local metrics = {}

local CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

local started = os.time()

--- JSON's numbers suit the format, and unlike Lua's they do not follow a locale that a script has set.
local function number(value)
  return native.json_encode(value, tostring)
end

local function resident_bytes()
  local kilobytes = (files.read "/proc/self/status" or ""):match "\nVmRSS:%s*(%d+)"
  return kilobytes and tonumber(kilobytes) * 1024
end

local function report()
  local lines = {}
  local function describe(kind, name, help)
    lines[#lines + 1] = ("# HELP %s %s\n# TYPE %s %s\n"):format(name, help, name, kind)
  end
  local function sample(name, value)
    lines[#lines + 1] = ("%s %s\n"):format(name, number(value))
  end
  local function add(kind, name, help, value)
    if not value then return end
    describe(kind, name, help)
    sample(name, value)
  end
  local function add_histogram(name, help, durations)
    describe("histogram", name, help)
    local count = 0
    for i, bound in ipairs(durations.BOUNDS) do
      count = count + durations.counts[i]
      sample(('%s_bucket{le="%s"}'):format(name, bound == math.huge and "+Inf" or number(bound)), count)
    end
    sample(name .. "_sum", durations.sum)
    sample(name .. "_count", count)
  end

  local world, used, limit = served.world, native.memory()
  describe("gauge", "gait_build_info", "The version of gait, as a label.")
  sample(('gait_build_info{version="%s"}'):format(gait.version), 1)
  add_histogram("gait_tick_duration_seconds", "The time that a tick took, with its scripts.", tick.durations)
  add_histogram("gait_tick_lateness_seconds", "How long after its deadline a tick started.", clock.lateness)
  add("counter", "gait_tick_overruns_total", "Ticks that ended after the next was due.", clock.overruns)
  add("counter", "gait_ticks_skipped_total", "Ticks that were given up after a stall.", clock.skipped)
  add("gauge", "gait_paused", "1 while the clock is stopped.", clock.paused and 1 or 0)
  add("gauge", "gait_pawns", "Pawns in the served world.", world.pawn_count)
  add("gauge", "gait_colliders", "Colliders in the served world.", world.collider_count)
  add("gauge", "gait_clients", "Clients of the console and the viewer.", Session.count)
  local bytes_in, bytes_out, messages_in = native.players_totals()
  add("gauge", "gait_players", "Players who have joined and not left.", #roster.joined())
  add("counter", "gait_player_joins_total", "Players who have joined.", roster.joins)
  describe("counter", "gait_player_leaves_total", "Players who have left, by reason.")
  for _, reason in ipairs(strings.sorted_keys(roster.leaves)) do
    sample(('gait_player_leaves_total{reason="%s"}'):format(reason), roster.leaves[reason])
  end
  add("counter", "gait_player_refusals_total", "Logins that were refused.", login.refusals)
  add("counter", "gait_player_messages_total", "Messages from players.", messages_in)
  add("counter", "gait_player_received_bytes_total", "Bytes from players, without the transport's own.", bytes_in)
  add("counter", "gait_player_sent_bytes_total", "Bytes to players, without the transport's own.", bytes_out)
  if served.zone then
    add("counter", "gait_transfers_in_total", "Pawns that have come from other zones.", transfers.received)
    add("counter", "gait_transfers_out_total", "Pawns that have gone to other zones.", transfers.sent)
    add("counter", "gait_transfers_failed_total", "Transfers after which the pawn stayed.", transfers.failed)
    add_histogram("gait_transfer_duration_seconds", "From leaving this world to the other zone's answer.",
      transfers.durations)
    add("gauge", "gait_nats_up", "1 while NATS answers.", bus.is_away and 0 or 1)
  end
  add("counter", "gait_script_errors_total", "Errors of running scripts.", faults.script_error_count)
  add("counter", "gait_errors_total", "Errors of any kind, such as a failed reload.", faults.error_count)
  add("counter", "gait_reloads_total", "Reloads of the script that succeeded.", reload.count)
  add("gauge", "gait_lua_memory_bytes", "The memory that Lua uses.", used)
  add("gauge", "gait_lua_memory_limit_bytes", "The memory that Lua may use.", limit)
  add("gauge", "process_resident_memory_bytes", "The resident memory of the process.", resident_bytes())
  add("counter", "process_cpu_seconds_total", "The processor time of all threads.", os.clock())
  add("gauge", "process_start_time_seconds", "When the process started, since 1970.", started)
  return table.concat(lines)
end

--- A web page can read a loopback port if its site's name is pointed at this machine, and that name is then the Host.
--- No site can have a number, a name without a dot, or a name under localhost.
local function is_foreign(host, address)
  local name = host:lower():gsub(":%d*$", "")
  if name == address.host:lower() or not name:find(".", 1, true) then return false end
  return not (name:find "^[%d.]+$" or name:find "^%[" or name:find "%.localhost$")
end

--- Nobody is served until the loop runs.
---@param text string HOST:PORT
---@return gait.Address?
---@return string? why
function metrics.listen(text)
  local address, why = access.address(text)
  if not address then return nil, "--metrics: " .. why end
  local port, cause = native.listen(address.number, address.port, function(connection)
    local descriptor = connection:detach()
    if descriptor then native.http_adopt(descriptor) end
  end)
  if not port then return nil, ("--metrics: cannot listen on %s: %s"):format(access.format(address), cause) end
  address.port = port

  local ok, fault = native.http_start(function(method, path, host)
    if address.loopback and host and is_foreign(host, address) then return 403, "that host is not this server's\n" end
    if method ~= "GET" and method ~= "HEAD" then return 405, "only GET and HEAD are answered\n" end
    if path == "/healthz" then return 200, "ok\n" end
    if path == "/metrics" then return 200, report(), CONTENT_TYPE end
    return 404, "there is only /healthz and /metrics\n"
  end)
  if not ok then return nil, "--metrics: " .. fault end
  return address
end

return metrics
