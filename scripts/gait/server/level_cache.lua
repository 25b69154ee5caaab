--- Builds levels for the served world, at once or on libuv's pool, and keeps each for as long as it is in the world.
--- Loading it again, as every reload does, then costs nothing unless its files have changed.
local hooks = require "gait.server.hooks"
local loop = require "gait.server.loop"
local native = require "gait.native"
local served = require "gait.server.served"

local cache = {}

---@class gait.LevelRequest
---@field path string
---@field plan gait.LevelPlan
---@field key string the same for all requests that make the same shapes

--- A level, or else why there is none and whether the file is at fault rather than the options.
---@alias gait.LevelCallback fun(level: gait.BuiltLevel?, why: string?, is_bad_file: boolean?)

---@type table<string, { level: gait.BuiltLevel, users: table<gait.Collider, true> }>
local entries = {}
local entry_count, count_after_pruning, ticks_since_pruning = 0, 0, 0

--- Lua's collector cannot see how large a level is, so one that has left the world is released here.
local function prune()
  for key, entry in pairs(entries) do
    for collider in pairs(entry.users) do
      if collider.removed then entry.users[collider] = nil end
    end
    if next(entry.users) == nil then
      entry.level:release()
      entries[key], entry_count = nil, entry_count - 1
    end
  end
  count_after_pruning, ticks_since_pruning = entry_count, 0
end

hooks.add("after_tick", function()
  ticks_since_pruning = ticks_since_pruning + 1
  if ticks_since_pruning >= served.world.tick_rate then prune() end
end)

local function keep(request, level, ...)
  if not level then return nil, ... end
  -- A script may go through many levels with no tick in between.
  if entry_count > 2 * count_after_pruning then prune() end
  local old = entries[request.key]
  if old then old.level:release() else entry_count = entry_count + 1 end
  entries[request.key] = { level = level, users = old and old.users or setmetatable({}, { __mode = "k" }) }
  return level
end

--- The level that was built for such a request, if its files are still the same.
---@param request gait.LevelRequest
---@return gait.BuiltLevel?
function cache.find(request)
  local entry = entries[request.key]
  return entry and entry.level:is_current() and entry.level or nil
end

---@param request gait.LevelRequest
---@return gait.BuiltLevel? level to be added before anything else is built
---@return string? why
---@return boolean? is_bad_file
function cache.build(request)
  local level = cache.find(request)
  if level then return level end
  return keep(request, native.build_level(request.plan))
end

--- One level is built at a time. That bounds the memory, and leaves the pool's other threads to saves and scripts.
---@type { request: gait.LevelRequest, is_wanted: (fun(): boolean), done: gait.LevelCallback }[]
local queue = {}
local busy, stopped = false, false

hooks.add("stop", function() stopped = true end)

local function start_next()
  local job = not stopped and table.remove(queue, 1)
  if not job then
    busy = false
    return
  end
  local level = cache.find(job.request)
  if level or not job.is_wanted() then
    loop.defer(start_next)
    if level then job.done(level) end
    return
  end
  native.build_level_on_pool(job.request.plan, function(...)
    if stopped then return end
    loop.defer(start_next)
    job.done(keep(job.request, ...))
  end)
end

--- `done` is called later, from the loop. It may never be if the level is no longer wanted or the server stops.
---@param request gait.LevelRequest
---@param is_wanted fun(): boolean
---@param done gait.LevelCallback
function cache.build_on_pool(request, is_wanted, done)
  queue[#queue + 1] = { request = request, is_wanted = is_wanted, done = done }
  if not busy then loop.defer(start_next) end
  busy = true
end

--- Adds a level that was just found or built to the served world, with the results of world:load_level.
---@param request gait.LevelRequest
---@param level gait.BuiltLevel
---@return gait.Collider
---@return table nodes
---@return string[] paths
function cache.add(request, level)
  local collider, nodes, paths = native.add_level(served.world, request.plan, level)
  local entry = entries[request.key]
  if entry then entry.users[collider] = true end
  return collider, nodes, paths
end

return cache
