-- A dash over a gap, a wall run, wall jumps up a shaft and a mantle onto the roof. All but the wall run are built in,
-- so a client predicts them. That one is a move of a script's own, which takes over the pawn and then hands it back.
-- At the console: act runner dash
local server = require "gait.server"
local world = server.world

local START, WALL_SPEED, WALL_SECONDS = { 0, 0, 0 }, 800, 1.5

world:add_box { min = { -200, -300, -100 }, max = { 400, 300, 0 } }
world:add_box { min = { 800, -300, -100 }, max = { 1500, 300, 0 } }
world:add_box { name = "wall", min = { 1400, 100, -100 }, max = { 3000, 140, 600 } }
world:add_box { name = "far side", min = { 2900, -900, -100 }, max = { 5000, 100, 0 } }
world:add_box { name = "chimney", min = { 4200, -900, 250 }, max = { 4250, 100, 1200 } }
world:add_box { name = "roof", min = { 4500, -900, 0 }, max = { 5000, 100, 1040 } }
world.kill_z = -1000

world:action("dash", { velocity = { 1800, 0, 0 }, seconds = 0.3, cooldown = 1 })
world:tune("runner", { wall_slide_speed = 200, wall_jump_speed = 900, wall_jump_push = 500, mantle_height = 120 })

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

local runner = world:spawn { name = "runner", position = START, profile = "runner" }

local function wait_until(is_time)
  while not is_time() do server.wait(world.dt) end
end

local function climb_shaft()
  local way = 1
  runner:jump()
  repeat
    server.wait(world.dt)
    local is_near_the_top = way == 1 and runner.position.z > 900
    if runner.wall and runner.wall.normal.x * way < 0 and runner.velocity.z < 400 and not is_near_the_top then
      runner:jump()
      way = -way
      runner:move(way, 0)
    end
  until runner.floor
end

server.task(function()
  while true do
    runner:teleport(START)
    runner:move(1, 0)
    wait_until(function() return runner.position.x > 350 end)
    runner:act "dash"
    wait_until(function() return runner.position.x > 1400 end)
    runner:jump()
    runner:move(1, 0.4)
    server.wait_for(runner, "land", 5)
    runner:move(1, 0)
    server.wait_for(runner, "hit", 5)
    climb_shaft()
    runner:move(0, 0)
    server.wait(2)
  end
end)
