--- `gait serve`: a script in real time, with a console.
local access = require "gait.server.console.access"
local native = require "gait.native"
local options = require "gait.cli.options"

local function open_console(given)
  local token, why = access.token(given.token_file)
  if why then return nil, why end
  local address, fault = access.listening_address(given.console or access.DEFAULT_ADDRESS, token)
  if not address then return nil, fault end
  require("gait.server.commands").load_built_in()
  local ok, cause = require("gait.server.console.tcp").listen(address, token)
  if not ok then return nil, ("cannot listen on %s: %s"):format(access.format(address), cause) end
  return address
end

local PLAYER_OPTIONS = { "ticket-key", "server-name", "tls-cert", "tls-key", "max-players", "grace", "max-lag" }

local function open_players(given)
  if given.players then return require("gait.server.players").open(given) end
  for _, name in ipairs(PLAYER_OPTIONS) do
    if given[name:gsub("%-", "_")] then return nil, ("--%s needs --players HOST:PORT"):format(name) end
  end
end

local function start_and_run(given, script)
  local process = require "gait.server.process"
  given.script = script
  local ready, why = process.prepare(given)
  if not ready then return nil, why end
  -- Before the script, so that a port in use is the only thing said. Nobody is served until the loop runs.
  local console, fault = open_console(given)
  if not console then return nil, fault end

  local view = given.view and require "gait.server.view"
  local page, unserved
  if view then page, unserved = view.open(given) end
  if unserved then return nil, unserved end

  local metrics, unmeasured
  if given.metrics then metrics, unmeasured = require("gait.server.metrics").listen(given.metrics) end
  if unmeasured then return nil, unmeasured end

  local players, unopened = open_players(given)
  if unopened then return nil, unopened end

  native.queue_output()
  require("gait.server.history").keep(given.nats and 0 or given.history, given.history_memory)
  if not given.no_watch then require("gait.server.watch").enable() end
  local loaded, failure, traceback = process.load(given)
  if not loaded then return nil, failure, traceback end
  if not given.paused then require("gait.server.clock").expect_real_time() end
  local saved = process.run(function()
    native.write_output(("console listening on %s\n"):format(access.format(console)))
    if metrics then native.write_output(("metrics listening on %s\n"):format(access.format(metrics))) end
    if players then native.write_output(("players listening on %s\n"):format(access.format(players))) end
    if page then view.announce(page) end
    require("gait.server.clock").set_paused(given.paused == true)
  end)
  return saved and not require("gait.server.served").is_replaced and 0 or 1
end

local function serve(given, script)
  local zones = require "gait.server.zones"
  local fault = zones.check_options(given)
  if fault then return nil, fault end
  local status, why, traceback = start_and_run(given, script)
  zones.leave()
  return status, why, traceback
end

---@type gait.Subcommand
return {
  summary = "run a script in real time, with a console, and reload it when it is saved",
  operands = "SCRIPT",
  takes_args = true,
  options = options.for_scripts {
    { name = "console", value = "HOST:PORT", help = "where the console listens (127.0.0.1:7777); port 0 picks one" },
    { name = "players", value = "HOST:PORT", help = "where players connect, by UDP or WebSocket; port 0 picks one" },
    { name = "ticket-key", value = "FILE", help = "let in only players with a ticket that is signed with this key" },
    { name = "server-name", value = "NAME", help = "by which a ticket may name this server" },
    { name = "tls-cert", value = "FILE", help = "a certificate in PEM, with which players' WebSockets are wss://" },
    { name = "tls-key", value = "FILE", help = "its private key" },
    { name = "max-players", value = "N", range = { 1, native.most_players }, whole = true,
      help = "how many may play at once (1024)" },
    { name = "grace", value = "SECONDS", range = { 0.5, 3600 }, help = "of silence after which a player leaves (10)" },
    { name = "max-lag", value = "SECONDS", range = { 0, 10 }, help = "how far back `as_seen_by` sees (0.5)" },
    { name = "nats", value = "URL", help = "join other zones through this NATS server, such as nats://127.0.0.1:4222" },
    { name = "zone", value = "NAME", help = "the zone that this server owns" },
    { name = "public-address", value = "HOST:PORT", help = "to which other zones send their players (--players)" },
    { name = "nats-creds", value = "FILE", help = "NATS's credentials: a user's JWT and seed" },
    { name = "nats-ca", value = "FILE", help = "the authority that signed NATS's certificate, in PEM" },
    { name = "nats-cert", value = "FILE", help = "a certificate to show to NATS, in PEM" },
    { name = "nats-key", value = "FILE", help = "its private key" },
    options.VIEW,
    options.VIEW_HOST,
    { name = "metrics", value = "HOST:PORT", help = "serve /healthz and Prometheus's /metrics; port 0 picks one" },
    { name = "token-file", value = "FILE", help = "holds the token that clients must give; or set GAIT_TOKEN" },
    { name = "history", value = "SECONDS", range = { 0, 86400 }, help = "how far back `rewind` can go (30)" },
    { name = "history-memory", value = "MB", range = { 1, 1 << 20 }, whole = true,
      help = "the memory that the history may use (256)" },
    { name = "no-watch", help = "do not reload files when they are saved" },
    { name = "paused", help = "start with the clock stopped" },
  },
  run = serve,
}
