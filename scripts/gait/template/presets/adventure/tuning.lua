-- A third-person adventure. Steer with `pawn:steer`, by the camera, and the pawn turns to face its way.
-- Saving this file changes the running game. `gait feel tuning.lua` tells what these values can reach.
---@type table<string, gait.ProfileValues>
return {
  default = {
    steering = "planar",
    max_speed = 450, -- cm/s
    acceleration = 2200, -- cm/s²
    deceleration = 2800,
    air_control = 0.35,
    face_movement = true,
    turn_rate = 600, -- degrees/s
    crouch_speed = 180,

    jump_speed = 620, -- cm/s
    gravity_scale = 1.7,
    fall_gravity = 1.3,
    coyote_time = 0.12, -- s
    jump_buffer = 0.15,
    air_drag = 300,
    mantle_height = 130, -- cm above the feet
  },
}
