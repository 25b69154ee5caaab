-- The moves that `pawn:act` and `client:act` press. Try `act hero walk` at the console.
local world = require("gait.server").world

world:action("walk", { modify = { max_speed = 0.5 } })
