--- Level files, loaded again when they are saved. One that the top level loads runs the whole script again, since
--- the script may have read its nodes. One that was loaded during play is replaced alone.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local declared = require "gait.server.declared"
local files = require "gait.server.files"
local log = require "gait.server.log"
local reload = require "gait.server.reload"
local sources = require "gait.server.sources"
local watch = require "gait.server.watch"

local levels = {}

--- The level's file, and the buffers that a glTF file keeps beside it.
local function files_of(path)
  local paths = { path }
  for uri in (path:lower():find "%.gltf$" and files.read(path) or ""):gmatch '"uri"%s*:%s*"([^":]*%.[bB][iI][nN])"' do
    local name = uri:gsub("\\/", "/"):gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)
    paths[#paths + 1] = files.folder(path) .. name
  end
  return paths
end

---@class gait.PlayedLevel
---@field paths string[]
---@field group gait.ColliderGroup
---@field load fun(): any

---@type table<gait.PlayedLevel, fun()> with their listeners
local played = {}

local function forget_removed()
  for level, listener in pairs(played) do
    if level.group:is_gone() then
      played[level] = nil
      for _, path in ipairs(level.paths) do
        watch.remove(path, listener)
      end
    end
  end
end

--- The results of a pcall of its loader.
local function load_group(level)
  local finish = level.group:begin()
  local results = table.pack(pcall(level.load))
  finish(results[1] and results[2] ~= nil)
  return results
end

local function replace(level)
  forget_removed()
  if not played[level] then return end
  local results
  local ok = reload.attempt(function()
    results = load_group(level)
    return results[1] and results[2] ~= nil
  end)
  if ok then return log.info("reloaded " .. level.paths[1]) end
  log.error(("%s; the old level stays"):format(results[1] and results[3] or results[2]))
end

local function load_during_play(path, load)
  local level = { paths = files_of(path), group = declared.group(), load = load }
  played[level] = function() replace(level) end
  for _, file in ipairs(level.paths) do
    watch.add(file, played[level])
  end
  local results = load_group(level)
  forget_removed()
  if not results[1] then calls.raise(results[2]) end
  return table.unpack(results, 2, results.n)
end

---@param world gait.World
---@return table<string, function> overrides
function levels.attach(world)
  local load_level = world.load_level
  return {
    load_level = function(self, path, options)
      if type(path) ~= "string" or path:find "\0" then return calls.forward(load_level, self, path, options) end
      path = files.locate(path)
      if not activities.loading() then
        return load_during_play(path, function() return load_level(self, path, options) end)
      end
      for _, file in ipairs(files_of(path)) do
        sources.add(file)
      end
      return calls.forward(load_level, self, path, options)
    end,
  }
end

return levels
