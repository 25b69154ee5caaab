-- A movement component of your own: the reference model, rebuilt in Lua from the mode "custom" and move_by.
-- It runs beside a pawn that gait moves, on the same input and under the model's tuning.
-- On open ground and in a jump the two stay level.
-- The model's holes are left in: any hit in the air is a landing, and a jump needs no floor.
local gait = require "gait"
local server = require "gait.server"
local world = server.world

local UP = gait.vec(0, 0, 1)

local function clamp(value, limit) return math.max(-limit, math.min(limit, value)) end

-- The next speed along one axis.
local function drive(speed, input, tuning, dt)
  if input == 0 then return speed - clamp(speed, tuning.deceleration * dt) end
  if speed == 0 then speed = tuning.initial_speed * input end
  return clamp(speed + tuning.acceleration * input * dt, tuning.max_speed * math.abs(input))
end

---@param pawn gait.Pawn
local function jump(pawn)
  pawn.data.rise, pawn.data.falling = pawn:tuning().jump_speed, true
end

---@param pawn gait.Pawn
local function tick(pawn)
  local state, tuning, input, dt = pawn.data, pawn:tuning(), pawn.input, world.dt
  state.forward = drive(state.forward, input.x, tuning, dt)
  state.right = drive(state.right, input.y, tuning, dt)
  if state.falling then
    state.rise = clamp(state.rise - world.gravity * tuning.gravity_scale * dt, tuning.max_fall_speed)
  end

  local hit = pawn:move_by((pawn.forward * state.forward + pawn.right * state.right + UP * state.rise) * dt)
  if state.falling then
    if hit then state.rise, state.falling = 0, false end
  elseif not pawn:move_by(UP * -tuning.step_down, { slide = false }) then
    pawn:move_by(UP * tuning.step_down) -- no floor within reach, so take the look back
    state.falling = true
  end
end

world:add_box { min = { -5000, -5000, -100 }, max = { 5000, 5000, 0 } }
assert(world:load_tuning "tunings/reference_model.lua")
local native = world:spawn { name = "native", position = { 0, 0, 100 } }
local scripted = world:spawn {
  name = "scripted",
  position = { 0, 200, 100 },
  data = { forward = 0, right = 0, rise = 0, falling = true },
}
scripted.mode = "custom"
server.on("tick", function() tick(scripted) end)

local function steer(forward, right, seconds)
  native:move(forward, right)
  scripted:move(forward, right)
  server.wait(seconds)
end

server.task(function()
  while true do
    steer(1, 0, 1)
    native:jump()
    jump(scripted)
    steer(0.5, -1, 1.2)
    steer(0, 0, 0.5)
    native.yaw, scripted.yaw = native.yaw + 90, scripted.yaw + 90
  end
end)
