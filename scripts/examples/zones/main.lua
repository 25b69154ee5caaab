-- One field in two zones. `scripts/start zones` runs this script twice, as "west" and as "east".
local server = require "gait.server"
local world = server.world

local SIZE = 3000
local COLORS = { west = "#4cc2ff", east = "#ff8a5c" }
local zone = server.zone == "east" and "east" or "west"

-- Both zones have the whole level, since a pawn goes a little past the border before it crosses.
world:add_box { min = { -SIZE, -SIZE, -100 }, max = { SIZE, SIZE, 0 } }
for _, side in ipairs { -1, 1 } do
  world:add_box { center = { side * SIZE, 0, 150 }, size = { 50, 2 * SIZE, 300 } }
  world:add_box { center = { 0, side * SIZE, 150 }, size = { 2 * SIZE, 50, 300 } }
  world:add_box { center = { side * 350, 900, 20 }, size = { 400, 400, 40 } } -- to jump the border from
end
for y = -SIZE + 300, SIZE - 300, 600 do
  world:add_box { center = { 0, y, 150 }, size = { 30, 30, 300 } } -- posts along the border
end

local west_edge = zone == "west" and -2 * SIZE or 0
server.region { min = { west_edge, -2 * SIZE, -SIZE }, max = { west_edge + 2 * SIZE, 2 * SIZE, SIZE } }

--- A pawn wears the colour of the zone that simulates it.
---@param pawn gait.Pawn
local function paint(pawn)
  pawn:share("color", COLORS[zone])
end

server.on("transfer_in", paint)

server.on("join", function(player)
  player.pawn = world:spawn { position = { zone == "west" and -900 or 900, 150 * (player.id % 4), 10 } }
  player.pawn:share("player", player.name)
  player.pawn:share("score", 0)
  paint(player.pawn)
end)

server.on("leave", function(player)
  if player.pawn then player.pawn:remove() end
end)

-- Each walker exists once in the whole world: in the zone that does not own it, `spawn` returns nil.
for i = 1, 4 do
  local walker = world:spawn { name = "walker" .. i, position = { -400 * i, -600 * i, 0 }, data = { walks = true } }
  if walker then paint(walker) end
end

-- A task stays behind when its pawn crosses, so the walkers are steered by where they are.
server.every(0.25, function()
  for _, pawn in ipairs(world:pawns()) do
    if pawn.data.walks then
      if math.abs(pawn.position.x) > 1500 then pawn.yaw = pawn.position.x > 0 and 180 or 0 end
      pawn:move(0.5, 0)
    end
  end
end)
