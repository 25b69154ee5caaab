--- Which part of the script is at work, which decides what a reload does with the things that it makes.
---
--- The top level and the `reload` handlers run again at each reload, so what they made must end. `start` does not run
--- again, so what it made must stay. A task or an `after` timer carries on the work of the code that began it, and
--- shares its origin. A handler, a command or an `every` timer reacts to play, which has no phase.
local origins = {}

---@class gait.Origin
---@field phase ("top level"|"reload"|"start"|false)?
---@field is_first_version boolean? whether it runs the code of `start`, whose lines later versions may have moved
---@field root gait.StartRecord? the thing made directly by a `start` handler, from which this work descends

---@type gait.Origin
origins.TOP_LEVEL = { script = true, phase = "top level" }

---@type gait.Origin
origins.RELOAD = { script = true, phase = "reload" }

---@type gait.Origin
origins.START = { script = true, phase = "start", is_first_version = true }

--- For a `reload` handler that `start` made.
---@type gait.Origin
origins.FIRST_RELOAD = { script = true, phase = "reload", is_first_version = true }

--- Whether the next version of the script will do this work again.
---@param origin gait.Origin
---@return boolean
function origins.runs_again(origin)
  return origin.phase == "top level" or origin.phase == "reload"
end

return origins
