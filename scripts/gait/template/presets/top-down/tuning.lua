-- A top-down game. Steer with `pawn:steer`. For twin sticks, turn face_movement off and aim with `pawn.yaw`.
-- Saving this file changes the running game. `gait feel tuning.lua` tells what these values can reach.
---@type table<string, gait.ProfileValues>
return {
  default = {
    steering = "planar",
    max_speed = 600, -- cm/s
    acceleration = 6000, -- cm/s²
    deceleration = 8000,
    face_movement = true,
    turn_rate = 1080, -- degrees/s
    push_pawns = true, -- a crowd slows it, and does not trap it

    jump_speed = 800, -- cm/s; a short hop, which is easy to judge from above
    gravity_scale = 4,
    air_drag = 4000, -- cm/s²; a knock-back ends soon
  },
}
