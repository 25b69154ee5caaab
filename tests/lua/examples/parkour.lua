dofile "../../scripts/examples/parkour.lua"
local server = require "gait.server"
local runner = server.world:pawn "runner"

local fastest, on_wall, landed_on = 0, 0, nil
server.on("tick", function()
  if runner.mode == "walking" then fastest = math.max(fastest, runner.velocity.x) end
  if runner.mode == "custom" then on_wall = on_wall + server.world.dt end
end)
server.on("land", function(_, event) landed_on = landed_on or event.collider.name end)
server.on("out_of_world", function() error "the runner fell" end)

server.on("stop", function()
  assert(math.abs(fastest - 3 * 584) < 1, "the dash reached " .. fastest)
  assert(math.abs(on_wall - 1.5) < 0.1 and landed_on == "far side", on_wall .. " s on the wall")
  print "as promised"
end)
