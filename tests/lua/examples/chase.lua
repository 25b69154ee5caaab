dofile "../../scripts/examples/chase.lua"
local server = require "gait.server"
local hunter, ogre = server.world:pawn "hunter", server.world:pawn "ogre"

local jumped, climbed, arrivals = false, false, {}
server.on("jump", function(pawn) jumped = jumped or pawn == hunter end)
server.on("mode", function(pawn, event) climbed = climbed or pawn == hunter and event.to == "climbing" end)
server.on("arrive", function(pawn, event) arrivals[pawn] = event.reason or "reached" end)

server.on("stop", function()
  assert(jumped and climbed, "the hunter did not jump and climb")
  assert(arrivals[hunter] == "reached" and hunter.position.z > 599, "the hunter is at " .. tostring(hunter.position))
  assert(arrivals[ogre] == "no_path", arrivals[ogre])
  print "as promised"
end)
