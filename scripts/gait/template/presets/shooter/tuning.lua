-- An arena shooter, with Quake III's numbers at 2.54 cm to its unit. Turn while you strafe in the air to gain speed.
-- Saving this file changes the running game. `gait feel tuning.lua` tells what these values can reach.
---@type table<string, gait.ProfileValues>
return {
  default = {
    steering = "quake",
    max_speed = 812.8, -- cm/s
    acceleration = 8128, -- cm/s²
    air_control = 0.1,
    friction = 6,
    stop_speed = 254,

    jump_speed = 685.8,
    gravity_scale = 2.0735,
    jump_buffer = 0.1, -- s; a hop that leaves the floor at once loses no speed

    radius = 38.1, -- cm
    height = 142.24,
    crouch_height = 101.6,
    crouch_speed = 203.2,
    step_up = 45.72,
    step_down = 45.72,
    max_slope = 45.57, -- degrees
  },
}
