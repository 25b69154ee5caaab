--- The files that the running version of the script was made from: itself, its modules and its levels.
local files = require "gait.server.files"
local hooks = require "gait.server.hooks"
local served = require "gait.server.served"
local watch = require "gait.server.watch"

local sources = {}

---@type table<string, true>
local paths, modules = {}, {}

--- A Lua file as it was loaded. The same table stands for it until its text changes.
---@class gait.SourceText
---@field path string
---@field text string

--- By the name of the chunk.
---@type table<string, gait.SourceText>
local texts = {}

--- The same for the version that got the `start` event.
---@type table<string, gait.SourceText>?
local first_texts

local function changed(path)
  hooks.run("source_saved", path)
end

--- Call it before reading the file.
---@param path string
function sources.add(path)
  paths[path] = true
  watch.add(path, changed)
end

--- Watches and compiles the script or one of its modules.
---@param path string
---@return function? chunk
---@return string? why
function sources.load(path)
  sources.add(path)
  local chunk, why = files.load(path)
  local name, text = "@" .. path, chunk and files.read_text(path)
  if text and not (texts[name] and texts[name].text == text) then texts[name] = { path = path, text = text } end
  return chunk, why
end

---@param chunk_name string
---@param of_first_version boolean? instead of the running one
---@return gait.SourceText?
function sources.text_of(chunk_name, of_first_version)
  return of_first_version and first_texts and first_texts[chunk_name] or texts[chunk_name]
end

-- Not by package.path, in which a folder's own name could not hold `?` or `;`.
local function find_module(name)
  local stem = files.folder(served.script) .. name:gsub("%.", "/")
  local candidates = { stem .. ".lua", stem .. "/init.lua" }
  for _, path in ipairs(candidates) do
    if files.exists(path) then return path end
  end
  local path, tried = package.searchpath(name, package.path)
  if path then return path end
  if not package.searchpath(name, package.cpath) then sources.add(candidates[1]) end -- it may be about to be written
  return nil, ("no file '%s'\n\tno file '%s'\n\t%s"):format(candidates[1], candidates[2], tried)
end

local function search(name)
  local path, tried = find_module(name)
  if not path then return tried end
  local chunk, why = sources.load(path)
  if not chunk then error(why, 0) end
  modules[name] = true
  return chunk, path
end

--- Replaces Lua's searcher of Lua files, which comes after those of preloaded modules and of the program's own.
function sources.install_searcher()
  package.searchers[3] = search
end

--- Unloads the script's modules, so that it requires them anew.
---@return fun(ok: boolean) finish
function sources.begin_load()
  local old_paths, old_modules, old_texts, old_values = paths, modules, texts, {}
  paths, modules, texts = {}, {}, {}
  for name, text in pairs(old_texts) do
    texts[name] = text
  end
  for name in pairs(old_modules) do
    old_values[name], package.loaded[name] = package.loaded[name], nil
  end

  return function(ok)
    for path in pairs(old_paths) do
      -- After a failure, the mend may come in a file of either version.
      if not ok then paths[path] = true elseif not paths[path] then watch.remove(path, changed) end
    end
    first_texts = first_texts or texts
    if ok then return end
    for name in pairs(modules) do
      package.loaded[name] = nil
    end
    for name in pairs(old_modules) do
      package.loaded[name] = old_values[name]
    end
    modules, texts = old_modules, old_texts
  end
end

return sources
