--- The life of a process that runs a script: what `gait serve` and `gait run` have in common.
local calls = require "gait.server.calls"
local gait = require "gait"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local json = require "gait.server.json"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local luv = require "gait.server.luv"
local members = require "gait.server.members"
local native = require "gait.native"
local recorder = require "gait.server.recorder"
local reload = require "gait.server.reload"
local saves = require "gait.server.saves"
local served = require "gait.server.served"
local sources = require "gait.server.sources"
local strings = require "gait.server.strings"
local systemd = require "gait.server.systemd"
local tuning = require "gait.server.tuning"
local zones = require "gait.server.zones"

local process = {}

--- Each takes over some methods of the served world.
local PARTS = { "tasks", "declared", "handlers", "levels", "paths", "tick", "tuning" }

local LOAD_BUDGETS = 10 -- a script's top level may take this many times the budget

---@class gait.ProcessOptions
---@field script string
---@field tuning string?
---@field record string?
---@field state string? the saved game's path
---@field nats string? the URL, for a zone
---@field args string[]? the words after `--`
---@field log_format "text"|"json"?
---@field tick_rate number?
---@field threads integer?
---@field budget number? seconds
---@field memory integer? megabytes

--- Makes the served world.
---@param options gait.ProcessOptions
---@return true? ok
---@return string? why
function process.prepare(options)
  log.set_format(options.log_format)
  systemd.connect()
  local ready, why = native.prepare_loop()
  if not ready then return nil, "cannot start the event loop: " .. why end
  native.trap_signals()
  local made, world = pcall(gait.world, { tick_rate = options.tick_rate, threads = options.threads })
  if not made then return nil, strings.without_own_place(tostring(world)) end

  served.world, served.script, served.budget = world, options.script, options.budget or served.budget
  served.args = options.args or {}
  served.load_budget = LOAD_BUDGETS * served.budget
  if options.memory then native.limit_memory(options.memory) end
  for _, part in ipairs(PARTS) do
    host.override(world, require("gait.server." .. part).attach(world))
  end
  host.on_error(world, function(message) log.repeating("event", "error", message) end)
  native.players_serve_world(world)
  native.add_pawn_members(members.PAWN.members, require("gait.server.players.changes").note)
  _G.print = calls.print
  sources.install_searcher()
  luv.offer()
  package.loaded["gait.json"] = json
  rawset(gait, "json", json)
  require "gait.server"
  hooks.run "world"
  return true
end

--- Applies the tuning file, opens any saved game, joins any other zones, starts any recording and runs the
--- script's top level.
---@param options gait.ProcessOptions
---@return true? ok
---@return string? why
---@return string? traceback
function process.load(options)
  if options.tuning then
    local ok, why = tuning.load(options.tuning, false)
    if not ok then return nil, why end
  end
  if options.state then
    local ok, why = saves.open(options.state)
    if not ok then return nil, why end
  end
  if options.nats then
    local ok, why = zones.join(options)
    if not ok then return nil, why end
  end
  if options.record then
    local ok, why = recorder.start(options.record)
    if not ok then return nil, why end
    if saves.is_kept_in(options.record) then
      recorder.stop()
      os.remove(options.record) -- it was made just now, since a saved game is never replaced by a recording
      return nil, "--record and --state name the same file"
    end
  end
  local ok, why, traceback = reload.load()
  calls.report_notices()
  if not ok then recorder.stop() end
  return ok, why, traceback
end

--- Raises `start`, runs the loop until it is stopped, and raises `stop`.
---@param on_started fun()
---@return boolean ok false if the game could not be saved at the stop
function process.run(on_started)
  handlers.emit "start"
  saves.begin()
  hooks.run "started"
  on_started()
  systemd.ready()
  loop.run()
  systemd.stopping()
  hooks.run "stopping"
  handlers.emit "stop"
  calls.report_notices()
  local saved = saves.close()
  hooks.run "stop"
  return saved
end

return process
