-- Makes the stored files course-*: see ../repin. The snapshot is of tick 75.
local course = require "course"
local server = require "gait.server"

course.build(server.world)
course.populate(server.world)
server.after(1.25, function()
  local file <close> = assert(io.open(os.getenv "SNAPSHOT", "wb"))
  assert(file:write(server.world:snapshot()))
end)
