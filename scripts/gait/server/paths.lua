--- Paths in the served world: planning off the tick, waiting for tiles in a task, and a script's links and areas.
local calls = require "gait.server.calls"
local clock = require "gait.server.clock"
local gait = require "gait"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local loop = require "gait.server.loop"
local native = require "gait.native"
local origins = require "gait.server.origins"
local served = require "gait.server.served"
local tasks = require "gait.server.tasks"

local paths = {}

local POLL_SECONDS = 0.002
local MAX_FREE_CALLS = 1000 -- in one turn of the loop

-- Where ticks are stepped and not timed, the tick in which a route arrives must not depend on the machine's speed.
hooks.add("before_step", function() host.plan_in_background(served.world, not clock.paused) end)
hooks.add("after_tick", function() host.plan_in_background(served.world, false) end)

local free_calls = 0

--- Building tiles may take longer than any budget, so it is not charged. An endless loop of calls still is.
local function unmetered(fn, ...)
  if free_calls == 0 then loop.defer(function() free_calls = 0 end) end
  free_calls = free_calls + 1
  if free_calls > MAX_FREE_CALLS then return fn(...) end
  return native.unmetered(fn, ...)
end

---@type { ticket: integer, done: function }[]
local pending = {}
local poller ---@type gait.LoopTimer

poller = loop.timer(function()
  -- The worker answers in order, so only the first can be the next to be ready.
  local slice_end = native.now() + POLL_SECONDS
  while pending[1] and native.now() < slice_end do
    local ok, path, why = pcall(host.poll_path, served.world, pending[1].ticket)
    if math.type(path) then break end
    table.remove(pending, 1).done(ok, path, why)
  end
  if pending[1] then poller.at = native.now() + POLL_SECONDS end
end)

local function wait_for_path(world, ...)
  local ticket, why = calls.forward(host.begin_path, world, ...)
  if not math.type(ticket) then return ticket, why end
  local ok, path, reason = tasks.await(function(done)
    pending[#pending + 1] = { ticket = ticket, done = done }
    poller.at = math.min(poller.at, native.now() + POLL_SECONDS)
  end)
  if not ok then calls.raise(path) end
  return path, reason
end

--- A link or an area as it was last set.
---@class gait.PathSetting
---@field def table
---@field is_declared boolean whether the next version of the script will set it again if it still wants it

--- Wraps `set_link` or `set_area`. A reload removes what the script no longer sets, and a failed one changes nothing.
local function reloadable(world, set)
  local settings = {} ---@type table<string, gait.PathSetting>
  local before = {} ---@type table<string, gait.PathSetting>

  hooks.add("before_load", function()
    before, settings = settings, {}
    for name, setting in pairs(before) do
      if setting.is_declared then set(world, name, nil) else settings[name] = setting end
    end
  end)
  hooks.add("after_load", function(ok)
    if ok then return end
    for name in pairs(settings) do
      if not before[name] then set(world, name, nil) end
    end
    for name, setting in pairs(before) do
      set(world, name, setting.def)
    end
    settings = before
  end)

  return function(self, name, def)
    calls.forward(set, self, name, def)
    local copy = {}
    for field, value in pairs(def or {}) do
      copy[field] = type(value) == "table" and gait.vec(value) or value
    end
    settings[name] = def and { def = copy, is_declared = origins.runs_again(calls.origin) }
  end
end

---@param world gait.World
---@return table<string, function> overrides
function paths.attach(world)
  local path, nearest, random = world.path, world.nearest_walkable, world.random_walkable
  return {
    path = function(...)
      if clock.real_time and tasks.can_wait() then return wait_for_path(...) end
      return calls.forward(unmetered, path, ...)
    end,
    nearest_walkable = function(...) return calls.forward(unmetered, nearest, ...) end,
    random_walkable = function(...) return calls.forward(unmetered, random, ...) end,
    set_link = reloadable(world, world.set_link),
    set_area = reloadable(world, world.set_area),
  }
end

return paths
