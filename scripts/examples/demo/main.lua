-- The demo. Save this file, level.lua or tuning.lua while it runs, or try this after `nc 127.0.0.1 7777`:
--
--   move hero 1 0          the stairs are straight ahead
--   jump hero
--   act hero dash
--   show hero
local level = require "level"
require "players"
local server = require "gait.server"
local world = server.world

world:action("sprint", { modify = { max_speed = 1.6 } })
world:action("dash", { velocity = { 1800, 0, 0 }, seconds = 0.22, cooldown = 0.8 })

-- No script steers the hero, which is for the viewer's Play and for the console.
world:spawn { name = "hero", position = { 0, 320, 0 } }

--- After a reload, this is the same pawn, wherever it has got to.
---@param name string
---@param position number[]
---@param profile string?
---@return gait.Pawn
local function resident(name, position, profile)
  local pawn = world:spawn { name = name, position = position, profile = profile or "resident" }
  pawn.data.home = position
  return pawn
end

--- Walks from place to place for ever. A pawn that cannot get to one tries the next, for it may be in a player's hands.
---@param pawn gait.Pawn
---@param places number[][]
local function patrol(pawn, places)
  server.task(function()
    while not pawn.removed do
      local goal = places[(pawn.data.leg or 0) % #places + 1]
      pawn:walk_to(goal, { within = 60 })
      local arrival = server.wait_for(pawn, "arrive", 20)
      pawn.data.misses = arrival and arrival.reached and 0 or (pawn.data.misses or 0) + 1
      if pawn.data.misses % 3 == 0 then pawn.data.leg = (pawn.data.leg or 0) + 1 end
    end
  end)
end

-- The guard goes up the ramp and down the stairs, and the dog follows.
local guard = resident("guard", { -100, -1000, 0 })
patrol(guard, { { 1390, -1000, 300 }, { 1390, -280, 300 }, { 200, -280, 0 }, { -100, -1000, 0 } })

local dog = resident("dog", { -200, -1400, 0 }, "dog")
server.every(0.5, function()
  if not (dog.removed or guard.removed) then dog:walk_to(guard, { within = 160 }) end
end)

-- The lookout climbs the tower, walks along the ledge and steps off it.
local round = { { -1170, -1600, 0 } }
for step = 1, #level.tower_stairs, 2 do
  round[#round + 1] = level.tower_stairs[step]
end
for _, place in ipairs { { -1300, -1850, 500 }, { 200, -1850, 500 }, { 200, -1500, 0 }, { -900, -1600, 0 } } do
  round[#round + 1] = place
end
patrol(resident("lookout", { -900, -1600, 0 }), round)

patrol(resident("swimmer", { -300, 1200, 0 }), { { -1600, 1200, -130 }, { -1600, 1650, -130 }, { -300, 1400, 0 } })

-- The acrobat jumps on the carousel, so every change to jump_speed shows at once.
level.carousel.spin = { 0, 0, 30 }
local acrobat = resident("acrobat", { 300, 1500, 30 })
server.every(2.5, function()
  if not acrobat.removed then acrobat:jump() end
end)

resident("porter", { 1600, -1600, 20 })
server.task(function()
  local stop = level.lift.position
  while not level.lift.removed do
    level.lift:move_to { position = { stop.x, stop.y, level.lift.position.z < 200 and 480 or -10 }, seconds = 4 }
    server.wait(6)
  end
end)

world.kill_z = -2000
server.on("out_of_world", function(pawn)
  pawn:teleport(pawn.data.home or { 0, 0, 100 })
end)

server.command("cheer", "make every pawn jump", function()
  for _, pawn in ipairs(world:pawns()) do
    pawn:jump()
  end
end)
