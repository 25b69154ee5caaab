dofile "../../scripts/examples/arena.lua"
local server = require "gait.server"
local world = server.world

local knocked, newest = 0, 0
server.on("land", function(pawn) knocked = knocked + (pawn.data.wounds > 0 and 1 or 0) end)
server.on("tick", function()
  assert(world.pawn_count <= 6)
  for _, pawn in ipairs(world:pawns()) do
    local x, y = pawn:xyz()
    assert(math.abs(y) > 1000 or (pawn.layer == "red" and x or -x) < 1300, pawn.name .. " is in the enemy's base")
    newest = math.max(newest, pawn.id)
  end
end)

server.on("stop", function()
  assert(server.state.score.red > 0 and server.state.score.blue > 0, "a team never scored")
  assert(knocked > 5 and newest > 8, "too few knockbacks or respawns")
  print "as promised"
end)
