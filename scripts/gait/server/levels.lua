--- Level files, loaded again when they are saved. One that the top level loads runs the whole script again, since
--- the script may have read its nodes. One that was loaded during play is replaced alone.
local activities = require "gait.server.activities"
local cache = require "gait.server.level_cache"
local calls = require "gait.server.calls"
local clock = require "gait.server.clock"
local declared = require "gait.server.declared"
local files = require "gait.server.files"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local reload = require "gait.server.reload"
local saves = require "gait.server.saves"
local served = require "gait.server.served"
local sources = require "gait.server.sources"
local tasks = require "gait.server.tasks"
local watch = require "gait.server.watch"

local levels = {}

local MAX_FREE_LOADS = 16
local SET_UP_SECONDS = 1

--- The paths that any version's top level has loaded.
---@type table<string, true>
local in_use = {}

--- How often each path has been loaded since the loop last had a turn.
---@type table<string, integer>
local recent = {}

local function forget_recent()
  recent = {}
end

--- A large level may take longer than any budget, so loading is not charged to it. Only a loop that loads the same
--- file again and again is, or an endless one would never be stopped.
local function run_unmetered(request, fn, ...)
  if next(recent) == nil then loop.defer(forget_recent) end
  recent[request.path] = (recent[request.path] or 0) + 1
  if recent[request.path] > MAX_FREE_LOADS then return fn(...) end
  return native.unmetered(fn, ...)
end

--- Takes the outcome of a build, and gives that of world:load_level.
local function add(request, level, why, is_bad_file)
  if level then return cache.add(request, level) end
  if not is_bad_file then error(why, 0) end
  return nil, why
end

local function build_and_add(request)
  return add(request, cache.build(request))
end

--- Few scripts check the result, and a level that is saved broken must not take the floor from under the pawns.
local function load_at_top_level(request)
  local path = request.path
  sources.add(path)
  local collider, nodes, paths = calls.forward(run_unmetered, request, build_and_add, request)
  if not collider then
    if in_use[path] then calls.raise(nodes) end
    log.warn(calls.place() .. nodes)
    return nil, nodes
  end
  in_use[path] = true
  for _, other in ipairs(paths) do
    if other ~= path then sources.add(other) end
  end
  return collider, nodes, paths
end

---@class gait.PlayedLevel
---@field request gait.LevelRequest
---@field group gait.ColliderGroup
---@field watched table<string, true> its file, and the buffers that a glTF file keeps beside it
---@field listener fun()
---@field is_loading boolean for the first time, so that it has no colliders yet

---@type table<gait.PlayedLevel, true>
local played = {}

local function forget_removed()
  for level in pairs(played) do
    if not level.is_loading and level.group:is_gone() then
      played[level] = nil
      for path in pairs(level.watched) do
        watch.remove(path, level.listener)
      end
    end
  end
end

local function watch_file(level, path)
  if not level.watched[path] then watch.add(path, level.listener) end
  level.watched[path] = true
end

--- Calls `fn`, which adds the level, and returns the results of a pcall of that.
local function load_group(level, fn, ...)
  local finish = level.group:begin()
  local ran, collider, nodes, paths = pcall(run_unmetered, level.request, fn, level.request, ...)
  finish(ran and collider ~= nil)
  for _, path in ipairs(paths or {}) do
    watch_file(level, path)
  end
  return ran, collider, nodes, paths
end

--- Saves that come during a build are queued behind it, so the last one always wins.
local function replace(level)
  local function is_wanted()
    forget_removed()
    return played[level] ~= nil
  end
  cache.build_on_pool(level.request, is_wanted, function(built, why, is_bad_file)
    if not is_wanted() then return end
    local ok = reload.attempt(function()
      local ran, result, message = load_group(level, add, built, why, is_bad_file)
      why = ran and message or result
      return ran and result ~= nil
    end)
    local refusal = not ok and ("%s; the old level stays"):format(why) or nil
    hooks.run("reloaded", level.request.path, refusal)
    if refusal then log.error(refusal) else log.info("reloaded " .. level.request.path) end
  end)
end

local in_tick = false
hooks.add("before_tick", function() in_tick = true end)
hooks.add("after_tick", function() in_tick = false end)

--- Whether the script is still setting up, around pawns that may need this level to stand on: they came from a saved
--- game, or have nothing else. They would fall through it while it was being built.
local function may_be_floor()
  local world = served.world
  if not calls.origin.phase or world.time > SET_UP_SECONDS or world.pawn_count == 0 then return false end
  return saves.is_resumed() or world.collider_count == 0
end

--- Where ticks are stepped and not timed, the tick in which a level arrives must not depend on the machine's speed.
--- So a script then loads at once. A line of the console can always wait, since its reply does too.
local function should_wait(request)
  if not tasks.can_wait() or may_be_floor() or cache.find(request) then return false end
  return clock.real_time or not (calls.origin.script or in_tick)
end

--- This also runs if the task is cancelled while it waits.
local LOADING = {
  __close = function(loading)
    loading.level.is_loading = false
    forget_removed()
  end,
}

local function load_during_play(request)
  local level = { request = request, group = declared.group(), watched = {}, is_loading = true }
  local _ <close> = setmetatable({ level = level }, LOADING)
  function level.listener() replace(level) end
  played[level] = true
  watch_file(level, request.path)

  local ran, collider, nodes, paths
  if should_wait(request) then
    local function is_wanted() return level.is_loading end
    local built, why, is_bad_file = tasks.await(function(done) cache.build_on_pool(request, is_wanted, done) end)
    ran, collider, nodes, paths = load_group(level, add, built, why, is_bad_file)
  else
    ran, collider, nodes, paths = load_group(level, build_and_add)
  end
  if not ran then calls.raise(collider) end
  if not collider then return nil, nodes end
  return collider, nodes, paths
end

---@param world gait.World
---@return table<string, function> overrides
function levels.attach(world)
  local load_level = world.load_level
  return {
    load_level = function(self, path, options)
      if type(path) ~= "string" or path:find "\0" then return calls.forward(load_level, self, path, options) end
      path = files.locate(path)
      local plan, key = calls.forward(native.plan_level, served.world, path, options)
      return (activities.loading() and load_at_top_level or load_during_play) { path = path, plan = plan, key = key }
    end,
  }
end

return levels
