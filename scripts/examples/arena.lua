-- Red against blue: hitscan, knockback and respawns. Each team's base has a door that only that team passes.
local gait = require "gait"
local server = require "gait.server"
local world = server.world

local CHEST, HEALTH, RANGE = gait.vec(0, 0, 120), 3, 1200
local TEAMS = { red = { x = -1500, enemy = "blue" }, blue = { x = 1500, enemy = "red" } }

world:add_box { min = { -2000, -1000, -100 }, max = { 2000, 1000, 0 } }
world:add_capsule { name = "pillar", from = { 0, 0, 0 }, to = { 0, 0, 400 }, radius = 120 }
world:add_box { center = { -1300, 0, 200 }, size = { 20, 2000, 400 }, layer = "red door" }
world:add_box { center = { 1300, 0, 200 }, size = { 20, 2000, 400 }, layer = "blue door" }
world.kill_z = -500
world:tune("default", { push_pawns = true }) -- so that a knockback carries on into whoever stands behind

server.state.score = server.state.score or { red = 0, blue = 0 }
local score = server.state.score
math.randomseed(1)

local function join(team, name)
  if world:pawn(name) then return end -- as after a reload
  local position = { TEAMS[team].x, math.random(-700, 700), 0 }
  world:spawn { name = name, position = position, layer = team, ignores = { team .. " door" }, data = { wounds = 0 } }
end

local function die(pawn)
  local team, name = pawn.layer, pawn.name
  local enemy = TEAMS[team].enemy
  score[enemy] = score[enemy] + 1
  print(("%s is down: red %d, blue %d"):format(name, score.red, score.blue))
  pawn:remove()
  server.after(3, function() join(team, name) end)
end

local function shoot(pawn, target)
  local from = pawn.position + CHEST
  local aim = (target.position + CHEST - from):normalized()
  local hit = world:raycast { from = from, to = from + aim * RANGE, ignore = pawn }
  local victim = hit and hit.pawn
  if not victim or victim.layer ~= TEAMS[pawn.layer].enemy then return end
  victim:launch(aim * 500 + { 0, 0, 300 })
  victim.data.wounds = victim.data.wounds + 1
  if victim.data.wounds == HEALTH then die(victim) end
end

local function fight(pawn)
  local enemies = world:overlap { position = pawn.position - { 0, 0, 4000 }, radius = 4000,
    layers = { TEAMS[pawn.layer].enemy } }
  if #enemies == 0 then return end
  local target = enemies[math.random(#enemies)]
  pawn:walk_to(target, { within = 500 })
  shoot(pawn, target)
end

for _, team in ipairs { "red", "blue" } do
  for n = 1, 3 do join(team, team .. n) end
end

server.on("out_of_world", function(pawn)
  if TEAMS[pawn.layer] then die(pawn) end
end)
server.every(0.5, function()
  for _, pawn in ipairs(world:pawns()) do
    if not pawn.removed and TEAMS[pawn.layer] then fight(pawn) end
  end
end)
