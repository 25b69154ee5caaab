dofile "../../scripts/examples/parkour.lua"
local server = require "gait.server"
local runner = server.world:pawn "runner"

local fastest, on_wall, landings, wall_jumps, mantles = 0, 0, {}, 0, 0
server.on("tick", function()
  fastest = math.max(fastest, runner.velocity.x)
  if runner.mode == "custom" and not landings.roof then on_wall = on_wall + server.world.dt end
end)
server.on("land", function(_, event) landings[event.collider.name or "start"] = true end)
server.on("wall_jump", function() wall_jumps = wall_jumps + 1 end)
server.on("mantle", function() mantles = mantles + 1 end)
server.on("out_of_world", function() error "the runner fell" end)

server.on("stop", function()
  assert(math.abs(fastest - 1800) < 1, "the dash reached " .. fastest)
  assert(math.abs(on_wall - 1.5) < 0.1 and landings["far side"], on_wall .. " s on the wall")
  assert(wall_jumps >= 2 and mantles >= 1 and landings.roof, wall_jumps .. " wall jumps, " .. mantles .. " mantles")
  print "as promised"
end)
