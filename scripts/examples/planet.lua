-- Walking round a small planet. Gravity, slopes and jumps follow a pawn's `up`, so turning that is all it takes.
local server = require "gait.server"
local world = server.world

local planet = world:add_sphere { name = "planet", center = { 0, 0, 0 }, radius = 1000 }
local prince = world:spawn { name = "prince", position = { 0, 0, 1000 } }

server.on("tick", function()
  for _, pawn in ipairs(world:pawns()) do
    pawn.up = pawn.position - planet.position
  end
end)

prince:move(1, 0)
server.every(4, function() prince:jump() end)
