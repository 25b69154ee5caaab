--- Level files, loaded again when they are saved. One that the top level loads runs the whole script again, since
--- the script may have read its nodes. One that was loaded during play is replaced alone.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local declared = require "gait.server.declared"
local files = require "gait.server.files"
local hooks = require "gait.server.hooks"
local log = require "gait.server.log"
local native = require "gait.native"
local reload = require "gait.server.reload"
local served = require "gait.server.served"
local sources = require "gait.server.sources"
local watch = require "gait.server.watch"

local levels = {}

--- The world's own method.
---@type function
local load_level

--- The paths that any version's top level has loaded, and those that have been loaded since the last reload began.
---@type table<string, true>, table<string, true>
local in_use, recent = {}, {}

hooks.add("before_load", function() recent = {} end)

--- A large level may take longer than any budget. Only a loop that loads the same one is charged for it.
local function read(path, options)
  local run = recent[path] and calls.forward or native.unmetered
  local collider, nodes, paths = run(load_level, served.world, path, options)
  recent[path] = true
  return collider, nodes, paths
end

--- Few scripts check the result, and a level that is saved broken must not take the floor from under the pawns.
local function load_at_top_level(path, options)
  sources.add(path)
  local collider, nodes, paths = calls.forward(read, path, options)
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
---@field path string
---@field options gait.LevelOptions?
---@field group gait.ColliderGroup
---@field watched table<string, true> its file, and the buffers that a glTF file keeps beside it
---@field listener fun()

---@type table<gait.PlayedLevel, true>
local played = {}

local function forget_removed()
  for level in pairs(played) do
    if level.group:is_gone() then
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

--- The results of a pcall of load_level.
local function load_group(level)
  local finish = level.group:begin()
  local ran, collider, nodes, paths = pcall(read, level.path, level.options)
  finish(ran and collider ~= nil)
  for _, path in ipairs(paths or {}) do
    watch_file(level, path)
  end
  return ran, collider, nodes, paths
end

local function replace(level)
  forget_removed()
  if not played[level] then return end
  local why
  local ok = reload.attempt(function()
    local ran, result, message = load_group(level)
    why = ran and message or result
    return ran and result ~= nil
  end)
  if ok then log.info("reloaded " .. level.path) else log.error(("%s; the old level stays"):format(why)) end
end

local function load_during_play(path, options)
  local level = { path = path, options = options, group = declared.group(), watched = {} }
  function level.listener() replace(level) end
  played[level] = true
  watch_file(level, path)
  local ran, collider, nodes, paths = load_group(level)
  forget_removed()
  if not ran then calls.raise(collider) end
  if not collider then return nil, nodes end
  return collider, nodes, paths
end

---@param world gait.World
---@return table<string, function> overrides
function levels.attach(world)
  load_level = world.load_level
  return {
    load_level = function(self, path, options)
      if type(path) ~= "string" or path:find "\0" then return calls.forward(load_level, self, path, options) end
      return (activities.loading() and load_at_top_level or load_during_play)(files.locate(path), options)
    end,
  }
end

return levels
