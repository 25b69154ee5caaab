--- `gait run`: a script as fast as it goes, with no sockets.
local native = require "gait.native"
local options = require "gait.cli.options"

local SIGNALLED = 128 -- plus the signal's number is the status by which shells report a signal

local function run(given, script)
  local loop = require "gait.server.loop"
  local process = require "gait.server.process"
  local tick = require "gait.server.tick"
  given.script = script
  local ready, why = process.prepare(given)
  if not ready then return nil, why end
  local loaded, failure, traceback = process.load(given)
  if not loaded then return nil, failure, traceback end

  -- In slices on the loop, so that Ctrl-C and a script's luv handles are attended to.
  local left = given.ticks
  local function take_ticks()
    while left > 0 do
      left = left - 1
      tick.run()
      if loop.out_of_time() then return loop.defer(take_ticks) end
    end
    loop.stop()
  end
  local saved = process.run(function() loop.defer(take_ticks) end)
  local signal = native.interrupted()
  if signal then
    require("gait.server.log").warn(("interrupted after %d of %d ticks"):format(given.ticks - left, given.ticks))
    return SIGNALLED + signal
  end
  return (require("gait.server.served").failed or not saved) and 1 or 0
end

---@type gait.Subcommand
return {
  summary = "run a script for a number of ticks, as fast as it goes",
  operands = "SCRIPT",
  takes_args = true,
  options = options.for_scripts {
    { name = "ticks", value = "N", range = { 0, 1e15 }, whole = true, required = true, help = "how many (required)" },
  },
  run = run,
}
