-- The server for the tests and the benchmark. A player's name says where it starts.
local server = require "gait.server"
local world = server.world
world:action("hop", { velocity = { 200, 0, 0 }, seconds = 0.1 })

local function block(min, max, options)
  options = options or {}
  options.min, options.max = min, max
  return world:add_box(options)
end

-- A lap goes out along y = 0 over stairs, a ladder and water, and back along y = 900 over two moving platforms.
block({ -20000, -20000, -100 }, { 20000, 20000, 0 }, { name = "ground" })
for step = 1, 5 do block({ 160 + 40 * step, -200, 0 }, { 500, 200, 20 * step }) end
block({ 900, -200, 0 }, { 1000, 200, 260 })
block({ 870, -200, 0 }, { 900, 200, 280 }, { volume = "ladder" })
block({ 1000, -200, 0 }, { 1500, 200, 240 }, { volume = "water" })
block({ 1000, 600, 0 }, { 1600, 1200, 20 }, { name = "carousel" }).spin = { 0, 0, 20 }
block({ 300, 500, 0 }, { 700, 19000, 20 }, { name = "raft" }).velocity = { 0, -5, 0 }

local STARTS = { shooter = { 0, -3000, 0 }, jostler = { -5000, 0, 0 }, watcher = { -12000, -12000, 0 } }

server.on("join", function(player)
  local start = STARTS[player.name:match "^%a*"] or { 0, 0, 0 }
  player.pawn = world:spawn { position = start }
  player.pawn:share("player", player.name)
end)

server.on("leave", function(player, event)
  print(("%s left: %s"):format(player.name, event.reason))
  player.pawn:remove()
end)

local requests = {}

function requests.echo(player, value) player:send("echo", value) end
function requests.say(_, value) print("said " .. value) end
function requests.launch(player) player.pawn:launch { 0, 0, 800 } end
function requests.tune(_, speed) world:tune { max_speed = speed } end
function requests.kick(player) player:kick "asked for it" end

function requests.where(player)
  player:send("where", { position = player.pawn.position, pitch = player.pitch, buttons = player.buttons })
end

function requests.fire(player, shot)
  local function hits(viewer)
    local hit = world:raycast { from = shot.from, to = shot.to, ignore = player.pawn, as_seen_by = viewer }
    return hit ~= nil and hit.pawn ~= nil
  end
  player:send("result", { as_seen = hits(player), at_present = hits(nil) })
end

--- Four walls round a place.
function requests.room(player, room)
  local walls = {}
  for _, way in ipairs { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } } do
    local offset, size = { way[1] * room.size / 2, way[2] * room.size / 2, 150 }, { room.size, room.size, 300 }
    size[way[1] == 0 and 2 or 1] = 20
    walls[#walls + 1] = { center = room.centre + offset, size = size }
    world:add_box(walls[#walls])
  end
  player:send("room", walls)
end

--- Pawns that run about near a place, and turn at random.
function requests.crowd(_, crowd)
  local pawns, side = {}, math.ceil(math.sqrt(crowd.count))
  for i = 0, crowd.count - 1 do
    local offset = { ((i % side + 0.5) / side - 0.5) * crowd.size, ((i // side + 0.5) / side - 0.5) * crowd.size, 0 }
    pawns[i + 1] = world:spawn { position = crowd.centre + offset }
  end
  server.every(0.1, function()
    for _, pawn in ipairs(pawns) do
      local inward = crowd.centre - pawn.position
      if inward:length() > 0.7 * crowd.size then
        pawn.yaw = inward:yaw()
      elseif math.random() < 0.1 then
        pawn.yaw = 360 * math.random()
      end
      pawn:move(1, 0)
    end
  end)
end

--- A pawn that runs round the player, and so always crosses its line of fire.
function requests.target(player, radius)
  local centre = player.pawn.position
  local target = world:spawn { position = centre + { radius, 0, 0 } }
  server.on("tick", function()
    target.yaw = (target.position - centre):yaw() + (target.position:distance(centre) > radius and 100 or 90)
    target:move(1, 0)
  end)
end

server.on("message", function(player, name, value) requests[name](player, value) end)
