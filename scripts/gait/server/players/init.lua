--- `--players`: opens the port, and gives the players their part in each tick.
local access = require "gait.server.console.access"
local clock = require "gait.server.clock"
local files = require "gait.server.files"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local login = require "gait.server.players.login"
local loop = require "gait.server.loop"
local native = require "gait.native"
local roster = require "gait.server.players.roster"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local tickets = require "gait.server.players.tickets"

local players = {}

local MAX_PLAYERS, GRACE, MAX_LAG = 1024, 10, 0.5
local PORT_TRIES = 20 -- a UDP port that the system picks may be taken for TCP
local SPARE_DESCRIPTORS = 2048 -- for the console, files, and clients that have not logged in
local IDLE_PERIOD = 0.025 -- seconds without a tick after which players are served anyway
local SILENCE_PERIOD = 0.25 -- seconds between two looks for silent players

--- No site can have one of these names, so no site can point one at this machine.
local function is_loopback_name(host)
  local name = host:lower():gsub(":%d+$", "")
  return name == "localhost" or name == "[::1]" or name:find "%.localhost$" or name:find "^127%.%d+%.%d+%.%d+$"
end

--- Returns why a WebSocket is refused. Any web page can reach a loopback port, so without tickets only pages from this
--- machine may. With tickets, any page may, but not in plain text across a network.
local function check_request(given, address, host, origin, is_local)
  if given.ticket_key then
    if is_local or given.tls_cert then return nil end
    return "a WebSocket from another machine needs TLS: give the server --tls-cert and --tls-key"
  end
  if not is_loopback_name(host) and host:lower():gsub(":%d+$", "") ~= address.host:lower() then
    return ("the host %s is not this server's"):format(strings.quote(host))
  end
  if origin ~= "" and not is_loopback_name(origin:match "^https?://(.*)$" or "") then
    return ("the origin %s is another site, and this server has no --ticket-key"):format(strings.quote(origin))
  end
end

local function listen(address, max_players)
  local hand_over = access.hand_over(native.players_adopt, "turned a WebSocket away: too many are waiting to log in")
  local port, why
  for _ = 1, address.port == 0 and PORT_TRIES or 1 do
    port, why = native.players_listen(address.number, address.port, max_players)
    if port then port, why = native.listen(address.number, port, hand_over) end
    if port then return port end
  end
  return nil, ("cannot listen on %s: %s"):format(access.format(address), why)
end

local function follow_ticks(rules)
  local next_look, has_stalled = 0.0, false
  local idle_timer ---@type gait.LoopTimer
  local function serve_players()
    local now = native.now()
    idle_timer.at = now + IDLE_PERIOD
    if now >= next_look then
      -- After a stall of the server's own, what the players sent meanwhile has yet to be read.
      if now < next_look + SILENCE_PERIOD or has_stalled then native.players_find_silent(rules.grace) end
      has_stalled, next_look = now >= next_look + SILENCE_PERIOD, now + SILENCE_PERIOD
    end
    login.answer_all(rules)
    roster.dispatch()
    native.players_send()
  end
  idle_timer = loop.timer(function()
    native.players_receive()
    serve_players()
  end)
  idle_timer.at = 0

  require "gait.server.players.rewinds"
  -- Commands come before the `tick` handlers, which can then read the buttons and overrule the input.
  hooks.add("before_tick", function()
    native.players_receive()
    native.players_apply_commands()
  end)
  hooks.add("after_tick", serve_players)
  hooks.add("pace", function() native.players_set_timescale(clock.paused and 0 or clock.timescale) end)
  native.players_set_timescale(0)
  hooks.add("stopping", function()
    for _, record in ipairs(table.move(roster.joined(), 1, #roster.joined(), 1, {})) do
      roster.dismiss(record, "shutdown", "the server has stopped")
    end
    roster.dispatch()
    native.players_flush()
  end)
end

local function check_options(given, address)
  if address.number:find ":" then return "ENet speaks only IPv4, and " .. given.players .. " is IPv6" end
  if not (address.loopback or given.ticket_key) then
    return ("%s is not a loopback address, so it needs --ticket-key FILE"):format(given.players)
  end
  if (given.tls_cert == nil) ~= (given.tls_key == nil) then return "--tls-cert and --tls-key go together" end
  for _, path in ipairs { given.tls_cert, given.tls_key } do
    local text, why = files.read(path)
    if not text then return why end
  end
end

local function open(given)
  local address, why = access.address(given.players)
  why = why or check_options(given, address)
  if why or not address then return nil, why end
  local rules = { server_names = {}, max_players = given.max_players or MAX_PLAYERS, grace = given.grace or GRACE }
  if given.ticket_key then rules.key, why = tickets.read_key(given.ticket_key) end
  if why then return nil, why end

  native.allow_descriptors(rules.max_players + SPARE_DESCRIPTORS)
  local port, cause = listen(address, rules.max_players)
  if not port then return nil, cause end
  address.port = port
  for _, name in ipairs { access.format(address), ("%s:%d"):format(address.host, port), given.server_name } do
    rules.server_names[name] = true
  end

  local function on_request(...)
    local refusal = check_request(given, address, ...)
    if refusal then log.repeating("player intruder", "warn", "a WebSocket is refused: " .. refusal) end
    return refusal
  end
  local function on_login() login.answer_all(rules) end
  local started, fault = native.players_start(rules.max_players, given.tls_cert, given.tls_key, on_request, on_login)
  if not started then return nil, fault end
  served.world:keep_past(given.max_lag or MAX_LAG)
  follow_ticks(rules)
  address.tls, served.players_address = given.tls_cert ~= nil, address
  return address
end

--- Nobody is served until the loop runs.
---@param given table<string, any> the options of the command line
---@return gait.Address?
---@return string? why
function players.open(given)
  local address, why = open(given)
  return address, why and "--players: " .. why
end

return players
