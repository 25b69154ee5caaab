-- One collider of each kind of shape. The stored snapshots name these shapes, so they must stay as they are.
return function(world)
  local heights = {}
  for row = 1, 8 do
    heights[row] = {}
    for column = 1, 8 do
      heights[row][column] = (row * column) % 7 * 5
    end
  end
  return {
    floor = world:add_box { name = "floor", min = { -5000, -5000, -100 }, max = { 5000, 5000, 0 } },
    ball = world:add_sphere { name = "ball", center = { 0, -2000, 500 }, radius = 80, trigger = true },
    bar = world:add_capsule {
      name = "bar", from = { 0, -2500, 50 }, to = { 300, -2500, 50 }, radius = 20, layer = "props",
    },
    rock = world:add_hull {
      name = "rock", can_step_up = false,
      points = { { 0, -3000, 0 }, { 90, -3000, 0 }, { 0, -3090, 0 }, { 0, -3000, 90 } },
    },
    pool = world:add_box { name = "pool", min = { 3000, 3000, 0 }, max = { 3500, 3500, 300 }, volume = "water" },
    sheet = world:add_mesh {
      name = "sheet", vertices = { { 0, -4000, 5 }, { 200, -4000, 5 }, { 0, -4200, 5 } }, triangles = { { 1, 2, 3 } },
      surface = { max_speed = 0.5 }, surface_velocity = { 10, 0, 0 },
    },
    hills = world:add_heightfield { name = "hills", origin = { -4000, -4000, 0 }, spacing = 100, heights = heights },
  }
end
