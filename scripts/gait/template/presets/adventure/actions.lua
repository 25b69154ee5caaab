-- The moves that `pawn:act` and `client:act` press. Try `act hero sprint` at the console.
local world = require("gait.server").world

world:action("sprint", { modify = { max_speed = 1.6, turn_rate = 0.6 } })
world:action("roll", { velocity = { 750, 0, 0 }, seconds = 0.45, cooldown = 0.8, modify = { turn_rate = 0.15 } })
