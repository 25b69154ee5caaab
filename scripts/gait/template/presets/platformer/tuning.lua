-- A precise platformer: it starts and stops within a few ticks, and forgives a jump that is early or late.
-- Saving this file changes the running game. `gait feel tuning.lua` tells what these values can reach.
---@type table<string, gait.ProfileValues>
return {
  default = {
    steering = "planar",
    max_speed = 750, -- cm/s
    acceleration = 9000, -- cm/s²
    deceleration = 11000,
    air_control = 0.75,
    face_movement = true,
    turn_rate = 1440, -- degrees/s

    jump_speed = 1400, -- cm/s
    gravity_scale = 4,
    fall_gravity = 1.6, -- it comes down faster than it went up
    apex_gravity = 0.5, -- and hangs at the top
    apex_speed = 200,
    max_fall_speed = 2200,
    jump_cut = 0.4, -- a short press makes a low jump
    coyote_time = 0.1, -- s
    jump_buffer = 0.12,

    wall_slide_speed = 250,
    wall_jump_speed = 1250,
    wall_jump_push = 800,
    air_drag = 2500, -- which hands the push back to the input
    mantle_height = 50, -- cm; a jump that is just too low still makes it
  },
}
