--- The one world that this process serves, and the settings that it was started with.
---@class gait.Served
---@field world gait.World
---@field script string the main script's path
---@field args string[] the words after `--` on the command line
---@field budget number seconds for which a script may run without finishing or waiting
---@field load_budget number the same for its top level, and for all the calls of one tick
---@field failed boolean whether any script has raised an error
---@field players_address gait.Address? where players connect
---@field zone string? its name, once it has joined the others
---@field is_replaced boolean? another server has taken the zone
---@field is_undoing boolean? a load has failed, and the world is being taken back
---@field spawn fun(world: gait.World, def: gait.SpawnOptions): gait.Pawn the module's own, which keeps no account
---@field spawn_named (fun(world: gait.World, def: gait.SpawnOptions): gait.Pawn?, string?)? a zone's, for a name
local served = { args = {}, budget = 1, load_budget = 10, failed = false }

return served
