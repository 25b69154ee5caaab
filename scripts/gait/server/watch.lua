--- Notices when the content of a file has changed, however it was saved.
---
--- A watch on a file dies with a save by rename, and a swapped symbolic link never names the file. So an event in a
--- folder is only a reason to look at every file, and a slow sweep covers what raises none, such as a network mount.
local files = require "gait.server.files"
local loop = require "gait.server.loop"
local native = require "gait.native"

local watch = {}

local SETTLE = 0.03 -- seconds without a write, after which a file is taken to be whole
local MAX_SETTLE = 0.1 -- for one that is written again and again
local SWEEP = 0.13

---@class gait.WatchedFile
---@field stamp integer? of the file as it was last looked at
---@field digest integer? of its content then
---@field unsettled_since number?
---@field listeners table<fun(path: string), true>

---@type table<string, gait.WatchedFile>
local watched = {}
local folders = {}
local enabled, folders_stale = false, false
local timer ---@type gait.LoopTimer

local function look_soon()
  timer.at = math.min(timer.at, native.now() + SETTLE)
end

local function watch_folders()
  local old = folders
  folders, folders_stale = {}, false
  for path in pairs(watched) do
    for _, name in ipairs { path, (native.real_path(path)) } do
      local folder = files.folder(name) .. "."
      folders[folder] = folders[folder] or native.watch_folder(folder, look_soon)
    end
  end
  for _, handle in pairs(old) do
    handle:close()
  end
end

-- File times are coarse, so a fresh stamp could hide a second write. It is not kept, and the content is read again.
local function take_note(file, path, stamp, age)
  local digest = native.digest(path)
  if not digest then return false end
  local changed = digest ~= file.digest
  file.digest, file.stamp, file.unsettled_since = digest, age >= SETTLE and stamp or nil, nil
  return changed
end

local function has_changed(file, path)
  local stamp, age = native.stamp(path)
  if not stamp or stamp == file.stamp then return false end
  if age < SETTLE then
    look_soon()
    file.unsettled_since = file.unsettled_since or native.now()
    if native.now() < file.unsettled_since + MAX_SETTLE then return false end
  end
  return take_note(file, path, stamp, age)
end

local function look()
  timer.at = native.now() + SWEEP
  for path, file in pairs(watched) do
    if has_changed(file, path) then
      folders_stale = true
      for listener in pairs(file.listeners) do
        loop.defer(function()
          if file.listeners[listener] then listener(path) end
        end)
      end
    end
  end
  if folders_stale then watch_folders() end
end

--- Until this is called, nothing is watched.
function watch.enable()
  enabled, timer = true, loop.timer(look, true)
  look_soon()
end

--- Calls `listener` between ticks when the file has changed, unless it is empty or missing.
--- Call this before reading the file, so that no save can fall between the two.
---@param path string
---@param listener fun(path: string)
function watch.add(path, listener)
  if not enabled then return end
  local file = watched[path]
  if not file then
    file = { listeners = {} }
    watched[path], folders_stale = file, true
    look_soon()
  end
  file.listeners[listener] = true
  if next(file.listeners, (next(file.listeners))) then return end -- the others may not have seen this content
  local stamp, age = native.stamp(path)
  if not stamp then
    file.stamp, file.digest = nil, nil
  elseif stamp ~= file.stamp then
    take_note(file, path, stamp, age)
  end
end

---@param path string
---@param listener fun(path: string)
function watch.remove(path, listener)
  local file = watched[path]
  if not file then return end
  file.listeners[listener] = nil
  if next(file.listeners) == nil then watched[path], folders_stale = nil, true end
end

--- The watched files that have been there, and are gone now.
---@return string[]
function watch.missing()
  local paths = {}
  for path, file in pairs(watched) do
    if file.digest and not native.stamp(path) then paths[#paths + 1] = path end
  end
  table.sort(paths)
  return paths
end

return watch
