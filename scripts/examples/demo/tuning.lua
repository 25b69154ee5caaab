-- Change a number and save: it is in force from the next tick. `get` at the console lists every parameter.
return {
  default = {
    max_speed = 584, -- cm/s
    acceleration = 2360, -- cm/s²
    deceleration = 2360,
    jump_speed = 930, -- cm/s; a jump of 220 cm
    gravity_scale = 2,
    air_control = 1,
    fall_gravity = 1, -- try 2
    wall_slide_speed = 300, -- cm/s, while it presses on a wall
    wall_jump_speed = 850,
    wall_jump_push = 450,
    mantle_height = 85, -- cm; with a jump, enough for the terrace
    step_up = 45, -- cm; the stairs rise by 20
    max_slope = 45, -- degrees; the ramp has 18 and the buttress 56
  },

  -- The courtyard's residents. What they do not set here, they take from `default`.
  resident = {
    max_speed = 300,
    steering = "planar",
    turn_rate = 360, -- degrees/s
  },

  dog = {
    extends = "resident",
    max_speed = 420,
    radius = 26,
    height = 70,
  },
}
