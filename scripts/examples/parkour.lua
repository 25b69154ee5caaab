-- Two moves of a script's own. A dash is a modifier. A wall run takes over the pawn for a while, then hands it back.
-- At the console: dash runner
local server = require "gait.server"
local world = server.world

local START, WALL_SPEED, WALL_SECONDS = { 0, 0, 0 }, 800, 1.5

world:add_box { min = { -200, -300, -100 }, max = { 1500, 300, 0 } }
world:add_box { name = "wall", min = { 1400, 100, -100 }, max = { 3000, 140, 600 } }
world:add_box { name = "far side", min = { 2900, -900, -100 }, max = { 5000, 100, 0 } }
world.kill_z = -1000

local function dash(pawn)
  pawn:modify("dash", { max_speed = 3, acceleration = 20 }, 0.2)
end

local function wall_run(pawn, normal)
  local along = pawn.forward:flat(normal):normalized() * WALL_SPEED
  local ends = world.time + WALL_SECONDS
  pawn.mode = "custom"
  -- Leaning on the wall makes each move hit it, so a move that hits nothing has run out of wall.
  while world.time < ends and pawn:move_by(along * world.dt - normal) do
    server.wait(world.dt)
    if pawn.removed then return end
  end
  pawn:launch(along / 2 + normal * 300 + pawn.up * 500)
  pawn.mode = "falling"
end

server.on("hit", function(pawn, hit)
  local glancing = math.abs(hit.normal:dot(pawn.forward)) < 0.7
  if pawn.mode == "falling" and hit.collider and math.abs(hit.normal.z) < 0.1 and glancing then
    server.task(function() wall_run(pawn, hit.normal) end)
  end
end)
server.on("out_of_world", function(pawn) pawn:teleport(START) end)
server.command("dash", "dash PAWN: a burst of speed", function(name)
  dash(assert(world:pawn(name), "no such pawn"))
end)

local runner = world:spawn { name = "runner", position = START }
server.task(function()
  while true do
    runner:teleport(START)
    runner:move(1, 0)
    server.wait(0.5)
    dash(runner)
    while runner.position.x < 1400 do server.wait(world.dt) end
    runner:jump()
    runner:move(1, 0.4)
    server.wait_for(runner, "land", 5)
    runner:move(0, 0)
    server.wait(2)
  end
end)
