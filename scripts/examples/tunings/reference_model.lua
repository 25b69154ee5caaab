-- The feel of the movement component that haya_t described for Unreal Engine 4 (Qiita, 2019). Every number that it has
-- is given, so a later change to gait's defaults leaves this file as it is.
return {
  default = {
    max_speed = 584,
    acceleration = 2360,
    deceleration = 2360,
    initial_speed = 0,
    steering = "axial",
    max_input = 2, -- each axis has the full speed, so a diagonal is 1.41 times as fast
    air_control = 1,
    jump_speed = 930,
    gravity_scale = 2,
    max_fall_speed = 5000,
    step_down = 20,
    integration = "euler",
  },
}
