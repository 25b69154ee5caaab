--- Tells systemd when the server is ready, that it is still alive, and when it stops. Elsewhere this does nothing.
local loop = require "gait.server.loop"
local native = require "gait.native"

local systemd = {}

local PINGS_PER_PERIOD = 3 -- systemd asks for two, and the third allows for a long tick

---@type number?
local watchdog_period

--- Comes before any script runs, so that no child process inherits systemd's variables.
function systemd.connect()
  watchdog_period = native.connect_systemd()
end

--- The pings come from the loop, so they go on while the clock is paused and end when the server hangs.
function systemd.ready()
  native.notify_systemd "READY=1"
  if not watchdog_period then return end
  local timer
  timer = loop.timer(function()
    native.notify_systemd "WATCHDOG=1"
    timer.at = native.now() + watchdog_period / PINGS_PER_PERIOD
  end)
  timer.at = native.now()
end

function systemd.stopping()
  native.notify_systemd "STOPPING=1"
end

return systemd
