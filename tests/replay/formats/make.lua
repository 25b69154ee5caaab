-- Makes the stored recording and snapshot: see ../repin. It makes a change of every kind. Its pawns fly clear of all
-- colliders, so that they end in the same places under later rules of movement.
local server = require "gait.server"
local world = server.world

local colliders = require "shapes"(world)
world.gravity, world.kill_z = 1000, -2000
world:tune("default", { fly_speed = 600, acceleration = 1e6 })
world:tune("scout", { extends = "default", fly_speed = 300 })

local function flyer(name, y, options)
  options = options or {}
  options.name, options.position = name, { 0, y, 1000 }
  local pawn = world:spawn(options)
  pawn.mode = "flying"
  return pawn
end

local hero = flyer("hero", 0)
local scout = flyer("scout", 500, { profile = "scout", layer = "scouts", ignores = { "props" } })
local extra = flyer("extra", 1500)
hero:move(1, 0)
scout:move(1, 0)
scout.yaw = 180

server.after(0.25, function()
  local before = world:snapshot()
  hero:teleport { 0, 0, 3000 }
  assert(world:restore(before))

  extra:jump()
  extra:stop_jump()
  extra:crouch(true)
  extra.up, extra.layer, extra.ignores, extra.profile = { 0, 1, 1 }, "props", { "pawn" }, "scout"
  extra:launch { 0, 0, 100 }
  extra:walk_to(hero)
  extra:move_by { 10, 0, 0 }
  extra:modify("haste", { max_speed = 2 }, 5)
  extra:unmodify "haste"
  extra:remove()

  hero:tune { jump_speed = 500 }
  hero:modify("high", { jump_speed = 1.5 })
  colliders.ball.velocity, colliders.ball.spin = { 0, 0, 100 }, { 0, 0, 90 }
  colliders.bar:move_to { position = { 150, -2500, 650 }, seconds = 5 }
  colliders.rock:teleport { yaw = 90 }
  colliders.pool:remove()
end)

server.on("stop", function()
  local file <close> = assert(io.open(os.getenv "SNAPSHOT", "wb"))
  assert(file:write(world:snapshot()))
end)
