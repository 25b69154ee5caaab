--- The one world that this process serves, and the settings that it was started with.
---@class gait.Served
---@field world gait.World
---@field script string the main script's path
---@field args string[] the words after `--` on the command line
---@field budget number seconds for which a script may run without finishing or waiting
---@field load_budget number the same for its top level, and for all the calls of one tick
---@field failed boolean whether any script has raised an error
---@field players_address gait.Address? where players connect
local served = { args = {}, budget = 1, load_budget = 10, failed = false }

return served
