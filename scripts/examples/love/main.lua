-- A player in LÖVE, with prediction, seen from above. W, A, S and D walk, and Space jumps.
--
--   love scripts/examples/love HOST:PORT [--bot]
--
-- With --bot it needs no display: it walks three metres, jumps, and says what it sees when it lands.
local ffi = require "ffi"
local gait = require "gait_ffi"

local PIXELS_PER_CM = 0.25

local connection, client, is_bot, start
local own, other = ffi.new "gait_client_pawn_info", ffi.new "gait_client_pawn_info"
local collider, event = ffi.new "gait_client_collider_info", ffi.new "gait_client_event"
local has_pawn, has_jumped = false, false

function love.load(words)
  is_bot = words[2] == "--bot"
  local fault = ffi.new "gait_error"
  connection = gait.gait_connection_open(words[1] or "127.0.0.1:7778", "love", os.getenv "GAIT_TICKET", nil, fault)
  assert(connection ~= nil, ffi.string(fault.message))
  client = gait.gait_connection_client(connection)
end

local function axis(more, less)
  return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

local function steer_bot()
  start = start or own.position.x
  gait.gait_client_move(client, 1, 0, 0)
  -- A client that stalls skips ticks and their events, so the bot jumps until it has been told of a landing.
  if own.position.x > start + 300 then
    has_jumped = true
    gait.gait_client_jump(client)
  end
end

local function report()
  print(("landed at %.0f %.0f %.0f"):format(own.position.x, own.position.y, own.position.z))
  local index = 0
  while gait.gait_client_pawn(client, index, other) ~= 0 do
    local name = other.name ~= nil and ffi.string(other.name) or "a pawn"
    print(("sees %s at %.0f %.0f"):format(name, other.position.x, other.position.y))
    index = index + 1
  end
  if gait.gait_client_collider(client, 0, collider) ~= 0 then
    local shape = gait.gait_shape_describe(collider.shape)
    print(("the first collider is %s, and %.0f long"):format(ffi.string(collider.layer), shape.max.x - shape.min.x))
  end
end

function love.update()
  if not is_bot then
    gait.gait_client_move(client, axis("w", "s"), axis("d", "a"), 0)
  elseif has_pawn then
    steer_bot()
  end
  gait.gait_connection_update(connection, 0)
  has_pawn = gait.gait_client_own_pawn(client, own) ~= 0

  while gait.gait_client_next_event(client, event) ~= 0 do
    if event.type == gait.GAIT_CLIENT_PAWN_EVENT and ffi.string(event.name) == "land" and has_jumped then
      report()
      love.event.quit(0)
    end
  end
  local reason = gait.gait_connection_reason(connection)
  if reason ~= nil then
    print(("%s: %s"):format(ffi.string(reason), ffi.string(gait.gait_client_close_text(client))))
    love.event.quit(1)
  end
end

function love.keypressed(key)
  if key == "space" then gait.gait_client_jump(client) end
end

function love.keyreleased(key)
  if key == "space" then gait.gait_client_stop_jump(client) end
end

function love.draw()
  if not has_pawn then return end
  local graphics = love.graphics
  -- The world's X points up the screen, and its Y to the right.
  graphics.translate(graphics.getWidth() / 2, graphics.getHeight() / 2)
  graphics.rotate(-math.pi / 2)
  graphics.scale(PIXELS_PER_CM)
  graphics.translate(-own.position.x, -own.position.y)
  graphics.setLineWidth(1 / PIXELS_PER_CM)

  local index = 0
  graphics.setColor(0.5, 0.55, 0.7)
  while gait.gait_client_collider(client, index, collider) ~= 0 do
    local shape = gait.gait_shape_describe(collider.shape)
    graphics.push()
    graphics.translate(collider.pose.position.x, collider.pose.position.y)
    graphics.rotate(math.rad(collider.pose.yaw))
    graphics.rectangle("line", shape.min.x, shape.min.y, shape.max.x - shape.min.x, shape.max.y - shape.min.y)
    graphics.pop()
    index = index + 1
  end

  index = 0
  graphics.setColor(1, 0.77, 0.24)
  while gait.gait_client_pawn(client, index, other) ~= 0 do
    graphics.circle("fill", other.position.x, other.position.y, other.radius)
    index = index + 1
  end
  graphics.setColor(0.12, 0.83, 0.6)
  graphics.circle("fill", own.position.x, own.position.y, own.radius + own.position.z / 20)
end

function love.quit()
  gait.gait_connection_close(connection)
end
