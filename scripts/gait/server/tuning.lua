--- Live tuning: the watched files, how the world differs from them, and the changes that can be undone.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local files = require "gait.server.files"
local gait = require "gait"
local hooks = require "gait.server.hooks"
local host = require "gait.host"
local log = require "gait.server.log"
local native = require "gait.native"
local served = require "gait.server.served"
local settings = require "gait.server.settings"
local strings = require "gait.server.strings"
local tuning_text = require "gait.server.tuning_text"
local watch = require "gait.server.watch"

local tuning = {}

local MAX_UNDO = 1000
local MAX_PROFILES = 1024
local MAX_REWRITES = 10
local MAX_VERSIONS = 20
local REFUSED = "; the file is refused, and the old values stay"

---@class gait.TuningChange
---@field profile string
---@field name string a parameter, or "extends"
---@field from any
---@field to any
---@field inherited true? the profile no longer sets it, and `to` is what it inherits

---@class gait.TuningFile
---@field path string
---@field bytes string as last applied
---@field profiles gait.Profiles
---@field of_script boolean
---@field refusal string? why its present content is not in force
---@field versions { bytes: string, profiles: gait.Profiles }[]? what `save` has replaced since the file was last edited

--- In the order of loading. It is replaced, never changed, so that a failed reload can go back to the old one.
---@type gait.TuningFile[], gait.TuningFile[]
local loaded, before_load = {}, {}

--- Each entry holds what the profiles themselves set before a change.
---@type gait.Profiles[]
local history = {}

---@type table<gait.Profiles, string>
local gestures = setmetatable({}, { __mode = "k" })

local function put(profiles, profile, name, value)
  profiles[profile] = profiles[profile] or {}
  profiles[profile][name] = value
end

--- What turns `old` into `new`.
local function delta(old, new)
  local changes = {}
  for profile, values in pairs(new) do
    if not old[profile] then changes[profile] = {} end
    for name, value in pairs(values) do
      if not old[profile] or old[profile][name] ~= value then put(changes, profile, name, value) end
    end
  end
  for profile, values in pairs(old) do
    for name in pairs(values) do
      if not new[profile] or new[profile][name] == nil then put(changes, profile, name, gait.inherit) end
    end
  end
  return changes
end

--- What the world's profiles set themselves.
local function live_profiles()
  local profiles = {}
  for _, name in ipairs(served.world:profiles()) do
    local profile = host.profile(served.world, name)
    profiles[name] = profile.own
    profiles[name].extends = profile.extends
  end
  return profiles
end

local function value_in(profiles, profile, name)
  if name == "extends" then
    return profile ~= "default" and (profiles[profile] and profiles[profile].extends or "default") or nil
  end
  for _ = 1, MAX_PROFILES do
    local values = profiles[profile] or {}
    if values[name] ~= nil then return values[name] end
    if profile == "default" then break end
    profile = values.extends or "default"
  end
  return gait.parameters[name].default
end

--- The values in force that differ between two tunings, for the names in `changes`.
---@return gait.TuningChange[]
local function list_changes(changes, before, after)
  local list = {}
  for _, profile in ipairs(strings.sorted_keys(changes)) do
    for _, name in ipairs(strings.sorted_keys(changes[profile])) do
      local from, to = value_in(before, profile, name), value_in(after, profile, name)
      if from ~= to then list[#list + 1] = { profile = profile, name = name, from = from, to = to } end
    end
  end
  return list
end

--- Runs `change`, which tunes the world, as one step of `undo`.
---@param change fun()
---@param gesture string? changes in a row with the same one, such as those of a slider's drag, are a single step
---@return gait.TuningChange[]
function tuning.undoable(change, gesture)
  local before = live_profiles()
  change()
  local after = live_profiles()
  local back = delta(after, before)
  if next(back) and not (gesture and gestures[history[#history]] == gesture) then
    table.insert(history, back)
    gestures[back] = gesture
  end
  if #history > MAX_UNDO then table.remove(history, 1) end
  hooks.run "tuning"
  return list_changes(back, before, after)
end

--- Returns nil if there is nothing to take back.
---@return gait.TuningChange[]?
function tuning.undo()
  local back = table.remove(history)
  if not back then return nil end
  local before = live_profiles()
  host.tune(served.world, back)
  hooks.run "tuning"
  return list_changes(back, before, live_profiles())
end

---@param change gait.TuningChange
---@return string
function tuning.describe(change)
  local prefix = change.profile == "default" and "" or change.profile .. "."
  return ("%s%s: %s -> %s"):format(prefix, change.name, strings.value(change.from), strings.value(change.to))
end

local function read(path)
  local bytes, why = files.read(path)
  if not bytes then return nil, why end
  local profiles, fault = host.parse_tuning(bytes, path, served.world)
  if not profiles then return nil, fault --[[@as string]] end
  return { path = path, bytes = bytes, profiles = profiles }
end

local function refresh(file)
  local new, why = read(file.path)
  if not new then return nil, why end
  if not assert(host.decode(new.bytes)):find "%S" then return {} end
  local ok, changes = pcall(tuning.undoable, function() host.tune(served.world, delta(file.profiles, new.profiles)) end)
  if not ok then return nil, ("%s: %s"):format(file.path, strings.without_own_place(tostring(changes))) end
  if new.bytes ~= file.bytes then file.versions = nil end
  file.bytes, file.profiles = new.bytes, new.profiles
  hooks.run "tuning"
  return changes
end

--- Applies what has changed in the files since they were last applied.
---@param path string? of the one file to look at
---@return gait.TuningChange[]?
---@return string? why
function tuning.refresh(path)
  local all = {}
  for _, file in ipairs(loaded) do
    if not path or path == file.path then
      local changes, why = refresh(file)
      file.refusal = not changes and why .. REFUSED or nil
      if not changes then
        log.error(file.refusal)
        return nil, why
      end
      for _, change in ipairs(changes) do
        log.info(("%s: %s"):format(file.path, tuning.describe(change)))
        all[#all + 1] = change
      end
    end
  end
  return all
end

--- The errors of the files that are refused at present.
---@return string[]
function tuning.refusals()
  local list = {}
  for _, file in ipairs(loaded) do
    -- A file that comes back as it was counts as unchanged, so nothing reads it again.
    if file.refusal and files.read(file.path) ~= file.bytes then list[#list + 1] = file.refusal end
  end
  return list
end

local function keep_files(wanted)
  local list = {}
  for _, file in ipairs(loaded) do
    if wanted(file) then list[#list + 1] = file end
  end
  loaded = list
end

local function find_file(list, path)
  local real_path = native.real_path(path)
  for _, file in ipairs(list) do
    if file.path == path or (real_path and native.real_path(file.path) == real_path) then return file end
  end
end

--- Applies a whole file, and watches it from now on.
---@param path string
---@param of_script boolean whether it is watched only until the script reloads
---@return true? ok
---@return string? why
function tuning.load(path, of_script)
  watch.add(path, tuning.refresh)
  local file, why = read(path)
  if not file then return nil, why end
  local ok, fault = pcall(host.tune, served.world, file.profiles)
  if not ok then return nil, ("%s: %s"):format(path, fault) end
  local earlier = find_file(loaded, path)
  file.of_script = of_script and (not earlier or earlier.of_script)
  keep_files(function(other) return other ~= earlier end)
  table.insert(loaded, file)
  hooks.run "tuning"
  return true
end

--- A file that is refused stays on the list, so that it is applied once it is mended.
local function load_at_top_level(path)
  local ok, why = tuning.load(path, true)
  if ok then return true end
  log.warn(calls.place() .. why)
  if not find_file(loaded, path) then
    table.insert(loaded, find_file(before_load, path) or { path = path, bytes = "", profiles = {}, of_script = true })
  end
  find_file(loaded, path).refusal = why .. REFUSED
  return nil, why
end

local function own_value(profile, name)
  local found, described = pcall(host.profile, served.world, profile) -- a restore may have taken the profile away
  if not found then return nil end
  if name == "extends" then return described.extends end
  return described.own[name]
end

--- Gives a value back to the files, or to inheritance if no file sets it.
local function reset(profile, name)
  local value = gait.inherit
  for _, file in ipairs(loaded) do
    local values = file.profiles[profile]
    if values and values[name] ~= nil then value = values[name] end
  end
  local ok, why = pcall(host.tune, served.world, { [profile] = { [name] = value } })
  if not ok then log.warn(("%s.%s cannot go back: %s"):format(profile, name, why)) end
end

--- The same, as one step of `undo`.
---@param profile string
---@param name string
function tuning.revert(profile, name)
  tuning.undoable(function() reset(profile, name) end)
end

---@type gait.SettingKind
local PROFILE_VALUE = { get = own_value, reset = reset, call = "tune", of_world = true }

--- Takes back the values of a file that the script no longer loads.
local function unload(file)
  watch.remove(file.path, tuning.refresh)
  for profile, values in pairs(file.profiles) do
    for name, value in pairs(values) do
      if own_value(profile, name) == value and not settings.is_set(PROFILE_VALUE, profile, name) then
        reset(profile, name)
      end
    end
  end
end

---@return fun(ok: boolean) finish
function tuning.begin_load()
  before_load = loaded
  keep_files(function(file) return not file.of_script end)
  return function(ok)
    if not ok then loaded = before_load end
    for _, file in ipairs(before_load) do
      if not find_file(loaded, file.path) then unload(file) end
    end
    hooks.run "tuning"
  end
end

--- What the files set, taken together.
---@param except gait.TuningFile? one to leave out
---@return gait.Profiles
function tuning.saved(except)
  local saved = {}
  for _, file in ipairs(loaded) do
    for profile, values in pairs(file ~= except and file.profiles or {}) do
      for name, value in pairs(values) do
        put(saved, profile, name, value)
      end
    end
  end
  return saved
end

--- The fewest changes to the files that would give the live values, `from` being the files' value.
---@return gait.TuningChange[]
function tuning.diff()
  local saved, elsewhere, live, list = tuning.saved(), tuning.saved(tuning.file()), live_profiles(), {}
  local names, done = { "extends", table.unpack(strings.sorted_keys(gait.parameters)) }, {}
  local function compare(profile)
    if done[profile] then return end
    done[profile] = true
    compare(live[profile].extends or "default") -- first, since a change there is inherited
    for _, name in ipairs(names) do
      local from, to = value_in(saved, profile, name), value_in(live, profile, name)
      local is_unset = name ~= "extends" and live[profile][name] == nil and (saved[profile] or {})[name] ~= nil
      if is_unset and not (elsewhere[profile] and elsewhere[profile][name] ~= nil) then
        saved[profile][name] = nil
        list[#list + 1] = { profile = profile, name = name, from = from, to = to, inherited = true }
      elseif from ~= to then
        put(saved, profile, name, to)
        list[#list + 1] = { profile = profile, name = name, from = from, to = to }
      end
    end
  end
  for _, profile in ipairs(served.world:profiles()) do
    compare(profile)
  end
  return list
end

--- The file that `save` writes: that of `--tuning`, or else the first that the script loaded.
---@return gait.TuningFile?
function tuning.file()
  for _, file in ipairs(loaded) do
    if not file.of_script then return file end
  end
  return loaded[1]
end

local function after_changes(profiles, changes)
  local wanted = delta({}, profiles)
  for _, change in ipairs(changes) do
    put(wanted, change.profile, change.name, change.to)
    if change.inherited then wanted[change.profile][change.name] = nil end
    if change.name == "extends" then wanted[change.to] = wanted[change.to] or {} end
  end
  return wanted
end

--- The file is a program, in which one value may feed another. Only running it shows what an edit did, and a value
--- that has moved with it is then written out too.
local function rewrite(file, wanted)
  local bytes, edits = file.bytes, delta(file.profiles, wanted)
  for _ = 1, MAX_REWRITES do
    local edited = tuning_text.edit(bytes, file.path, edits)
    local profiles = edited and host.parse_tuning(edited, file.path, served.world)
    if not (edited and profiles) then return nil end
    local wrong = list_changes(delta(profiles, wanted), profiles, wanted)
    if not wrong[1] then return edited, profiles end
    bytes, edits = edited, after_changes({}, wrong)
  end
end

--- After a `save` is undone, the file gets back the very text that it had, with its expressions and its layout.
local function earlier_version(file, wanted)
  for _, version in ipairs(file.versions or {}) do
    local differs = false
    for _, values in pairs(delta(version.profiles, wanted)) do
      differs = differs or next(values) ~= nil
    end
    if not differs then return version.bytes, version.profiles end
  end
end

--- Writes the live values into the file.
---@return gait.TuningChange[]?
---@return string? why
function tuning.save()
  local file = tuning.file()
  if not file then return nil, "there is no tuning file; start the server with --tuning FILE" end
  local changes = tuning.diff()
  local wanted = after_changes(file.profiles, changes)
  local bytes, profiles = earlier_version(file, wanted)
  if not bytes then bytes, profiles = rewrite(file, wanted) end
  if not (bytes and profiles) then
    return nil, file.path .. " computes its values in a way that cannot be edited; `diff` lists what to change by hand"
  end
  if files.read(file.path) ~= file.bytes then
    return nil, file.path .. " has changed since it was last applied; mend it or `reload`, then save again"
  end
  if bytes == file.bytes then return changes end
  local written, cause = native.replace_file(file.path, bytes)
  if not written then return nil, ("%s: %s"):format(file.path, cause) end
  file.versions = file.versions or {}
  table.insert(file.versions, { bytes = file.bytes, profiles = file.profiles })
  if #file.versions > MAX_VERSIONS then table.remove(file.versions, 2) end -- the first is the user's own text
  file.bytes, file.profiles = bytes, profiles
  hooks.run "tuning"
  return changes
end

---@param world gait.World
---@return table<string, function> overrides
function tuning.attach(world)
  local tune, load_tuning = world.tune, world.load_tuning
  return {
    tune = function(self, profile, values)
      if calls.origin.script then
        calls.forward(tune, self, profile, values)
        for name in next, values do
          settings.note(PROFILE_VALUE, profile, name)
        end
        hooks.run "tuning"
      else
        tuning.undoable(function() calls.forward(tune, self, profile, values) end)
      end
    end,
    load_tuning = function(self, path)
      if type(path) ~= "string" or path:find "\0" then return calls.forward(load_tuning, self, path) end
      if activities.loading() then return load_at_top_level(files.locate(path)) end
      return tuning.load(files.locate(path), false)
    end,
  }
end

return tuning
