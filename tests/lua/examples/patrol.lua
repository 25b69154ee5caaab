dofile "../../scripts/examples/patrol.lua"
local server = require "gait.server"
local world = server.world

local posts, last_x, thrown_out = { ada = {}, bo = {} }, 0, 0
server.on("arrive", function(pawn)
  local x, y = pawn:xyz()
  if posts[pawn.name] and math.abs(math.abs(x) - 600) < 1 and math.abs(math.abs(y) - 600) < 1 then
    posts[pawn.name][(x > 0 and 1 or 2) + (y > 0 and 0 or 2)] = true
  end
end)
server.on("tick", function()
  local x = world:pawn("thief"):xyz()
  if last_x > 0 and x - last_x > 500 then thrown_out = thrown_out + 1 end
  last_x = x
end)

server.on("stop", function()
  for name, seen in pairs(posts) do assert(seen[1] and seen[2] and seen[3] and seen[4], name .. " missed a post") end
  assert(thrown_out > 0, "the thief was never caught")
  print "as promised"
end)
