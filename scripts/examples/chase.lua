-- A hunter chases a runner over a chasm and up a tower. The script says only where each is to go: the jump and the
-- ladder follow from the colliders. An ogre that can neither jump nor climb gives up, and says why.
local server = require "gait.server"
local world = server.world

local TOWER_TOP, CAMP = { 2300, 0, 600 }, { -1200, 400, 0 }

world:add_box { name = "near bank", min = { -1500, -800, -100 }, max = { 500, 800, 0 } }
world:add_box { name = "far bank", min = { 850, -800, -100 }, max = { 2600, 800, 0 } }
world:add_box { name = "wall", min = { -300, -800, 0 }, max = { -250, 400, 400 } }
world:add_box { name = "tower", min = { 2000, -300, 0 }, max = { 2600, 300, 600 } }
world:add_box { name = "ladder", min = { 1980, -40, 0 }, max = { 2000, 40, 600 }, volume = "ladder" }

world:tune("hunter", { max_speed = 500 })
world:tune("ogre", { radius = 60, height = 260, jump_speed = 0, climb_speed = 0 })
local runner = world:spawn { name = "runner", position = { -500, 0, 0 } }
local hunter = world:spawn { name = "hunter", profile = "hunter", position = { -1300, -400, 0 } }
local ogre = world:spawn { name = "ogre", profile = "ogre", position = CAMP }

server.task(function()
  runner:go_to(TOWER_TOP)
  hunter:go_to(runner, { within = 100 })
  if server.wait_for(hunter, "arrive").reached then print "the hunter caught the runner" end
end)

server.task(function()
  server.wait(5)
  ogre:go_to(runner)
  print("the ogre gave up: " .. tostring(server.wait_for(ogre, "arrive").reason))
end)
