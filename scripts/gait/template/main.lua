-- Run it with `gait serve main.lua --tuning tuning.lua`. Saving this file reloads it, and named pawns live on.
-- Units are centimetres, seconds and degrees. X is forward, Y is right and Z is up.
local server = require "gait.server"
local world = server.world

-- A floor, and stairs up to a terrace. For a level from an editor: assert(world:load_level "level.glb")
world:add_box { name = "floor", min = { -2000, -2000, -100 }, max = { 2000, 2000, 0 } }
for step = 1, 5 do
  world:add_box { min = { 400 + 50 * step, -300, 0 }, max = { 2000, 300, 20 * step } }
end

world.kill_z = -1000
server.on("out_of_world", function(pawn) pawn:teleport { 0, 0, 100 } end)

world:spawn { name = "hero", position = { 0, 0, 0 } }

local guard = world:spawn { name = "guard", position = { -800, -500, 0 } }
server.task(function()
  while true do
    for _, y in ipairs { 500, -500 } do
      guard:walk_to { -800, y, 0 }
      server.wait_for(guard, "arrive")
      server.wait(1)
    end
  end
end)

-- Type `leap` at the console.
server.command("leap", "make the hero jump, and tell how hard the landing was", function()
  local hero = assert(world:pawn "hero", "the hero is gone")
  hero:jump()
  local landing = server.wait_for(hero, "land", 5)
  return landing and ("landed at %.0f cm/s"):format(landing.speed) or "no landing yet"
end)
