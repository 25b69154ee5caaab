-- The moves that `pawn:act` and `client:act` press. Try `act hero dash` at the console.
local world = require("gait.server").world

world:action("dash", { velocity = { 1800, 0, 0 }, seconds = 0.18, cooldown = 0.7, modify = { turn_rate = 0.1 } })
