-- An obstacle course along X: a lift, a turntable, a jump pad and checkpoints, with a runner to show the way.
local server = require "gait.server"
local world = server.world

local START = { 0, 0, 0 }
world.kill_z = -600

local function deck(from, to, top)
  return world:add_box { min = { from, -200, top - 40 }, max = { to, 200, top } }
end

-- What happens to a pawn that enters each trigger.
local actions = {}
local function zone(name, x, z, action)
  local trigger = world:add_box { name = name, center = { x, 0, z + 20 }, size = { 100, 400, 40 }, trigger = true }
  actions[trigger] = action
end

local function checkpoint(name, x, z)
  zone(name, x, z, function(pawn) pawn.data.checkpoint = { x, 0, z } end)
end

server.on("enter", function(pawn, event)
  local action = actions[event.collider]
  if action then action(pawn) end
end)
server.on("out_of_world", function(pawn) pawn:teleport(pawn.data.checkpoint or START) end)

deck(-200, 400, 0)
local lift = deck(400, 800, 0)
deck(800, 1400, 500)
checkpoint("landing", 1000, 500)
local turntable = world:add_box { name = "turntable", center = { 1750, 0, 479 }, size = { 740, 740, 40 } }
turntable.spin = { 0, 0, 60 }
deck(2100, 2800, 500)
checkpoint("runway", 2400, 500)
world:add_box {
  name = "pad", center = { 2700, 0, 520 }, size = { 100, 400, 40 }, trigger = true, launch = { 600, 0, 1400 },
}
deck(3400, 4800, 700)
zone("finish", 4500, 700, function(pawn)
  print(("%s finished at %.1f s"):format(pawn.name, world.time))
  pawn.data.checkpoint = nil
end)

server.task(function()
  while true do
    for _, height in ipairs { 480, -20 } do
      server.wait(2)
      lift:move_to { position = { 600, 0, height }, seconds = 2 }
      server.wait(2)
    end
  end
end)

local runner = world:spawn { name = "runner", position = START }

local function run_to(x, z)
  runner:walk_to { x, 0, z }
  server.wait_for(runner, "arrive")
end

local function wait_for_lift(top)
  while lift.moving or math.abs(lift.bounds.max.z - top) > 1 do server.wait(0.1) end
end

server.task(function()
  while true do
    runner:teleport(START)
    run_to(300, 0)
    wait_for_lift(500)
    wait_for_lift(0)
    run_to(600, 0)
    wait_for_lift(500)
    run_to(2400, 500)
    run_to(4500, 700)
    server.wait(2)
  end
end)
