-- The game in save-1.bin, which every release must open. That file was made once, and is never made again:
--   gait run game.lua --state save-1.bin --ticks 90
local gait, server = require "gait", require "gait.server"
local world, state = server.world, server.state

world:add_box { min = { -1e4, -1e4, -100 }, max = { 1e4, 1e4, 0 } }
world:tune("scout", { max_speed = 100 })
local door = world:add_box { name = "door", center = { 0, 900, 100 }, size = { 100, 10, 200 } }
local hero = world:spawn { name = "hero", profile = "scout", yaw = 90 }
local dog = world:spawn { name = "dog", position = { -5000, 0, 0 } }

if not state.begun then
  local ghost = world:spawn { name = "ghost", data = { died = true } }
  ghost:remove()
  hero:tune { max_jumps = 3 }
  hero:modify("haste", { max_speed = 2 }, 10)
  hero:teleport { 100, 200, 0 }
  hero.data.key, door.data.owner = door, hero
  dog:walk_to(hero)
  door:move_to { position = { 0, 900, 400 }, seconds = 3 }
  state.begun, state.again, state.ghost, state.world = true, state, ghost, world
  state.values = { math.mininteger, 0.1, "\0\255", false, gait.vec(1, 2, 3), [hero] = gait.json.decode "[null, {}]" }
end
