--- The command that writes the saved game.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local saves = require "gait.server.saves"

commands.define {
  name = "checkpoint",
  help = "write the saved game of --state, and reply once it is on the disk",
  run = function(session)
    local is_done, fault = false, nil
    local function on_written(_, why)
      is_done, fault = true, why
      session:wake()
    end
    if not saves.request(on_written) then arguments.fail(saves.NO_FILE) end
    while not is_done do
      coroutine.yield()
    end
    return not fault or arguments.fail(fault)
  end,
}
