-- The moves that `pawn:act` and `client:act` press. Try `act hero dash` at the console.
local world = require("gait.server").world

world:action("dash", { velocity = { 2000, 0, 0 }, seconds = 0.16, cooldown = 0.6 })
