dofile "../../scripts/examples/reference_model.lua"
local server = require "gait.server"
local native, scripted = server.world:pawn "native", server.world:pawn "scripted"

local top, farthest = 0, 0
server.every(server.world.dt, function() -- after each step, when both have moved
  local apart = scripted.position - native.position - { 0, 200, 0 }
  assert(apart:flat():length() < 1e-3 and math.abs(apart.z) < 0.1, "they are apart by " .. tostring(apart))
  top, farthest = math.max(top, scripted.position.z), math.max(farthest, scripted.position.x)
end)

server.on("stop", function()
  assert(scripted.mode == "custom" and top > 190 and farthest > 800, "it did not run and jump")
  print "as promised"
end)
