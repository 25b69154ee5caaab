-- The game that `--players` lets people join: run about, and tag others with a beam. Its page is at /play.
local gait = require "gait"
local server = require "gait.server"
local world = server.world

local COLORS = { "#1fd39a", "#ff7ab0", "#ffc53d", "#4cc2ff", "#c58bff", "#ff8a5c" }
local RELOAD_TICKS = 12
local REACH = 400 -- cm from a pawn's feet, within which its shot has to start

server.on("join", function(player)
  local place = (player.id - 1) % #COLORS
  local pawn = world:spawn { position = { -500 - 150 * (place % 2), -300 + 220 * place, 10 } }
  pawn:share("player", player.name)
  pawn:share("color", COLORS[place + 1])
  pawn:share("score", 0)
  pawn.data.color, pawn.data.score = COLORS[place + 1], 0
  player.pawn = pawn
end)

server.on("leave", function(player)
  if player.pawn then player.pawn:remove() end
end)

--- A player can send anything, so this checks the shot before it believes it.
---@param pawn gait.Pawn
---@param shot any
---@return boolean
local function is_fair(pawn, shot)
  if type(shot) ~= "table" or gait.type(shot.from) ~= "vec" or gait.type(shot.to) ~= "vec" then return false end
  local length = (shot.to - shot.from):length()
  return (shot.from - pawn.position):length() < REACH and length > 1 and length < 10000
    and math.abs(world.tick - (pawn.data.fired or -RELOAD_TICKS)) >= RELOAD_TICKS
end

server.on("message", function(player, name, shot)
  local pawn = player.pawn
  if name ~= "fire" or not pawn or not is_fair(pawn, shot) then return end
  pawn.data.fired = world.tick
  local hit = world:raycast { from = shot.from, to = shot.to, ignore = pawn, as_seen_by = player }
  local target = hit and hit.pawn
  if target then
    local away = (shot.to - shot.from):normalized() * 500
    target:launch { away.x, away.y, 700 }
    pawn.data.score = pawn.data.score + 1
    pawn:share("score", pawn.data.score)
  end
  server.broadcast("shot", { by = player.id, color = pawn.data.color, from = pawn.position + { 0, 0, 120 },
    to = hit and hit.position or shot.to, hit = target and target.id })
end)
