-- Two guards walk round a keep. One who sees the thief gives chase, throws him out, and goes back to the round.
local gait = require "gait"
local server = require "gait.server"
local world = server.world

local ROUND = { { 600, 600, 0 }, { -600, 600, 0 }, { -600, -600, 0 }, { 600, -600, 0 } }
local OUTSIDE, GATE = { 2500, 0, 0 }, { 450, 0, 0 }
local EYES, SIGHT = gait.vec(0, 0, 160), 900

world:add_box { min = { -3000, -3000, -100 }, max = { 3000, 3000, 0 } }
world:add_box { name = "keep", min = { -400, -400, 0 }, max = { 400, 400, 500 } }
world:tune("guard", { max_speed = 250, steering = "planar" })
world:tune("thief", { max_speed = 200 })
local thief = world:spawn { name = "thief", profile = "thief", position = OUTSIDE }

local function sees(guard, target)
  local way = target.position - guard.position
  if way:length() > SIGHT or way:normalized():dot(guard.forward) < 0.5 then return false end
  local hit = world:raycast { from = guard.position + EYES, to = target.position + EYES, ignore = guard }
  return hit ~= nil and hit.pawn == target
end

local function chase(guard)
  guard:modify("alarm", { max_speed = 2 }, 5)
  guard:walk_to(thief, { within = 100 })
  local arrival = server.wait_for(guard, "arrive", 5)
  if arrival and arrival.reached then
    print(guard.name .. " caught the thief")
    thief:teleport(OUTSIDE)
  end
  guard:unmodify("alarm")
end

local function go(guard, post)
  guard:walk_to(post)
  while not server.wait_for(guard, "arrive", 0.2) do
    if sees(guard, thief) then
      chase(guard)
      guard:walk_to(post)
    end
  end
end

for i, name in ipairs { "ada", "bo" } do
  local first = 2 * i - 1
  local guard = world:spawn { name = name, profile = "guard", position = ROUND[first] }
  server.task(function()
    for n = first, math.huge do
      go(guard, ROUND[n % #ROUND + 1])
      server.wait(1)
    end
  end)
end

server.every(12, function() thief:walk_to(GATE) end)
