-- Saving this file changes the running game. `get` and `set` at the console try a value without saving it.
---@type table<string, gait.ProfileValues>
return {
  default = {
    max_speed = 584, -- cm/s
    jump_speed = 930, -- cm/s
  },
}
