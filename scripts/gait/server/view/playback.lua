--- `gait replay FILE --view`: serves a recording in place of a script, on the same clock and to the same page.
local clock = require "gait.server.clock"
local commands = require "gait.server.commands"
local faults = require "gait.server.view.faults"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local news = require "gait.server.view.news"
local served = require "gait.server.served"
local tick = require "gait.server.tick"
local view = require "gait.server.view"

local playback = {}

--- The console's commands that need no script and change nothing.
local COMMANDS = {
  "auth", "complete", "eval", "explain", "get", "help", "list", "pause", "quit", "resume", "show", "shutdown", "step",
  "timescale", "unwatch", "watch",
}

local TUNING_SECONDS = 0.5 -- of the recording, between looks at its tuning

---@param player gait.Player
local function define_commands(player)
  commands.load_built_in()
  commands.keep_only(COMMANDS)
  commands.define {
    name = "seek", usage = "TICK", params = { "tick:count" },
    help = "pause, and go to the nearest tick of the recording",
    run = function(session, wanted)
      clock.set_paused(true)
      player:seek(wanted, function() session:breathe() end)
      hooks.run "rewind"
      return { tick = player.tick }
    end,
    show = function(reached) return ("tick %d"):format(reached.tick) end,
  }
end

---@param player gait.Player
---@return gait.Timeline
local function timeline_of(player)
  local function seek(session, wanted)
    commands.built_in("seek").run(session, math.max(wanted, player.first_tick))
  end
  return {
    range = function() return player.first_tick, player.last_tick, player.tick end,
    seek = seek,
    step = function(session) seek(session, player.tick + 1) end,
  }
end

--- Tells the page where what it shows is not the whole of what happened.
---@param player gait.Player
---@param tuning_path string?
local function report_faults(player, tuning_path)
  local source = player.source
  if source.ending ~= "end" then
    local cause = source.fault and ("damaged (%s)"):format(source.fault) or "cut short"
    faults.add(("the recording is %s, so it stops after tick %d"):format(cause, player.last_tick))
  end
  local caveat = source:caveat()
  if caveat then faults.add(caveat) end
  if player.difference and not tuning_path then
    faults.add(("from tick %d on, this replay differs from what was recorded"):format(player.difference.tick))
  end
end

--- It pauses at the end, and `resume` from there starts over.
---@param player gait.Player
local function drive(player)
  local ticks_between_looks = math.ceil(TUNING_SECONDS / player.world.dt)
  local function step()
    local stepped, why = player:step()
    if why then log.error(why) end
    if not stepped or player.tick == player.last_tick then clock.set_paused(true) end
    if clock.paused or player.tick % ticks_between_looks == 0 then hooks.run "tuning" end
  end
  handlers.attach(player.world)
  local stand_in = { step = step, dt = player.world.dt } ---@type any all that a tick asks of its world
  tick.attach(stand_in)
  hooks.add("pace", function()
    if clock.paused or player.tick < player.last_tick then return end
    player:seek(player.first_tick)
    hooks.run "rewind"
  end)
end

---@param player gait.Player
---@param path string
---@param given table<string, any> the options of the command line
---@return integer? status
---@return string? why
function playback.run(player, path, given)
  local ready, why = native.prepare_loop()
  if not ready then return nil, "cannot start the event loop: " .. why end
  native.trap_signals()
  served.world, news.recording = player.world, path
  _G.print = require("gait.server.calls").print
  news.timeline = timeline_of(player)
  report_faults(player, given.tuning)
  define_commands(player)
  drive(player)

  local address, fault = view.open(given)
  if not address then return nil, fault end
  native.queue_output()
  view.announce(address)
  loop.run()
  return 0
end

return playback
