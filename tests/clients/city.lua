-- 10,000 running pawns, so far apart that about 64 are within 50 m of each. A player takes one of them over, so that
-- the world costs the same with players as without.
local server = require "gait.server"
local world = server.world

local SIDE, SPACING = 100, 1108

world:add_box { min = { -1e6, -1e6, -100 }, max = { 1e6, 1e6, 0 } }
local pawns, taken = {}, {}
for i = 0, SIDE * SIDE - 1 do
  pawns[i + 1] = world:spawn { position = { i % SIDE * SPACING, i // SIDE * SPACING, 0 }, yaw = 360 * math.random() }
  pawns[i + 1]:move(1, 0)
end

-- Each pawn turns about every two seconds.
server.every(0.05, function()
  for _ = 1, #pawns // 40 do
    local pawn = pawns[math.random(#pawns)]
    if not taken[pawn] then pawn.yaw = 360 * math.random() end
  end
end)

server.on("join", function(player)
  player.pawn = pawns[player.id * 7919 % #pawns + 1]
  taken[player.pawn] = true
end)
