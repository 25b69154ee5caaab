dofile "../../scripts/examples/obstacle_course.lua"
local server = require "gait.server"
local world = server.world
local runner = world:pawn "runner"

local passed, floors = {}, {}
server.on("enter", function(pawn, event)
  if pawn == runner then table.insert(passed, event.collider.name) end
end)
server.on("out_of_world", function(pawn) assert(pawn ~= runner, "the runner fell") end)
server.on("tick", function()
  local floor = runner.floor
  if floor and floor.collider.moving then floors[floor.collider.name or "lift"] = true end
end)

local clumsy = world:spawn { position = { 1000, 150, 500 } }
server.task(function()
  server.wait(0.5)
  clumsy:move(0, 1)
  server.wait_for(clumsy, "out_of_world")
  clumsy:move(0, 0)
  server.wait(0.5)
  floors.checkpoint = clumsy.position:distance { 1000, 0, 500 } < 1
  clumsy:remove()
end)

server.on("stop", function()
  assert(table.concat(passed, " "):find "^landing runway pad finish", table.concat(passed, " "))
  assert(floors.lift and floors.turntable, "the runner did not ride")
  assert(floors.checkpoint, "a fall does not lead back to the checkpoint")
  print "as promised"
end)
