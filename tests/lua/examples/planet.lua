dofile "../../scripts/examples/planet.lua"
local server = require "gait.server"
local prince = server.world:pawn "prince"

local travelled, last, landings = 0, prince.position:normalized(), 0
server.on("tick", function()
  local altitude, now = prince.position:length() - 1000, prince.position:normalized()
  assert(altitude > -0.1 and altitude < (prince.mode == "walking" and 1 or 300), "altitude " .. altitude)
  travelled, last = travelled + now:distance(last), now
end)
server.on("land", function() landings = landings + 1 end)
server.on("fall", function() error "he lost the ground" end)

server.on("stop", function()
  assert(travelled > 2 * math.pi and landings == 4, ("%.2f radians, %d landings"):format(travelled, landings))
  print "as promised"
end)
