--- What the `start` handlers made. It outlives a reload, because `start` does not run again.
---
--- Many scripts run one set-up function on both `start` and `reload`. So when a later version makes the same kind of
--- thing from the same line, the new one takes the place of one that `start` made, and of all that this one began.
local calls = require "gait.server.calls"
local edits = require "gait.server.edits"
local origins = require "gait.server.origins"

local startup = {}

--- How one kind of thing is told apart and ended.
---@class gait.StartKind
---@field finish fun(thing: any)
---@field call string? for a handler, `every` timer or command: a pattern that finds the call which makes one

--- One thing that a `start` handler made directly, and all that descends from it.
---@alias gait.StartRecord table<any, gait.StartKind>

--- The things of one kind that were made by one line.
---@class gait.StartPlace
---@field name string
---@field kind gait.StartKind
---@field called gait.Line?
---@field defined gait.Line? of the function that they run
---@field strings string that this function has captured
---@field of_top_level integer how many the first top level made here, which later top levels make again
---@field records gait.StartRecord[]
---@field descendants table<any, true> made by a task or a timer that `start` began
---@field repeated integer how many the running version has made again

---@type gait.StartPlace[], table<string, gait.StartPlace>
local places, by_key = {}, {}

--- For the running version's lines: the places that each stands for, the best match first.
---@type table<string, gait.StartPlace[]>
local matches = {}

local loads, has_made = 0, false

local function weak_keys()
  return setmetatable({}, { __mode = "k" })
end

local function locate(name, fn)
  local called, defined = edits.current_line(), fn and edits.line_of(fn)
  local key = name
  for _, line in pairs { called, defined } do
    key = ("%s\0%p:%d"):format(key, line.file, line.number)
  end
  return key, called, defined
end

--- One function can make closures for different ends, such as `greeter "alice"` and `greeter "bob"`.
local function captured_strings(fn)
  local found = {}
  for index = 1, fn and debug.getinfo(fn, "u").nups or 0 do
    local _, value = debug.getupvalue(fn, index)
    if type(value) == "string" then found[#found + 1] = value end
  end
  return table.concat(found, "\0")
end

local function place_here(name, kind, fn)
  local key, called, defined = locate(name, fn)
  if not by_key[key] then
    by_key[key] = {
      name = name, kind = kind, called = called, defined = defined, strings = captured_strings(fn),
      of_top_level = 0, records = {}, descendants = weak_keys(), repeated = 0,
    }
    table.insert(places, by_key[key])
  end
  return by_key[key]
end

local function matches_here(name, fn)
  local key, called, defined = locate(name, fn)
  if matches[key] then return matches[key] end
  local found = {}
  for _, place in ipairs(places) do
    if place.name == name and edits.is_same(place.defined, defined) then
      if edits.is_same(place.called, called) then
        table.insert(found, 1, place)
      elseif defined and place.strings == captured_strings(fn) then
        table.insert(found, place) -- the same function, given by another line
      end
    end
  end
  matches[key] = found
  return found
end

local function finish_record(record)
  for thing, kind in pairs(record) do
    kind.finish(thing)
  end
end

--- Returns false if the running version has already repeated all that was made here.
local function replace_one(place)
  local index = place.repeated + 1 - place.of_top_level
  if index > #place.records then
    local thing = next(place.descendants)
    if not thing then return false end
    place.descendants[thing] = nil
    place.kind.finish(thing)
    return true
  end
  place.repeated = place.repeated + 1
  if index > 0 then finish_record(place.records[index]) end
  return true
end

--- Call it before a script makes something. It ends whatever `start` made that the new thing stands for.
---@param name string of its kind, such as "tick handler"
---@param kind gait.StartKind
---@param fn function? that it will run
function startup.replace(name, kind, fn)
  -- A top level shares helpers with `start` for other ends, so it replaces only what it could not have wanted twice.
  local phase = calls.origin.phase
  if phase == "top level" and kind.call and loads == 1 then
    local place = place_here(name, kind, fn)
    place.of_top_level = place.of_top_level + 1
  elseif has_made and (phase == "reload" or phase == "top level" and kind.call) then
    for _, place in ipairs(matches_here(name, fn)) do
      if replace_one(place) then return end
    end
  end
end

--- Call it when a script has made something. Returns the origin of any work that the thing carries on.
---@param name string
---@param kind gait.StartKind
---@param thing any
---@param fn function?
---@return gait.Origin
function startup.note(name, kind, thing, fn)
  local origin = calls.origin
  if origin.phase ~= "start" then return origin end
  local place = place_here(name, kind, fn)
  has_made = true
  if origin == origins.START then
    origin = { script = true, phase = "start", is_first_version = true, root = weak_keys() }
    table.insert(place.records, origin.root)
  else
    place.descendants[thing] = true
  end
  origin.root[thing] = kind
  return origin
end

--- Ends the handlers, `every` timers and commands whose lines have been deleted.
local function end_deleted()
  for _, place in ipairs(places) do
    if place.kind.call and edits.is_deleted(place.called, place.kind.call) then
      for _, record in ipairs(place.records) do
        finish_record(record)
      end
      for thing in pairs(place.descendants) do
        place.kind.finish(thing)
      end
    end
  end
end

---@return fun(ok: boolean) finish
function startup.begin_load()
  loads, matches = loads + 1, {}
  for _, place in ipairs(places) do
    place.repeated = 0
  end
  return function(ok)
    if ok then end_deleted() end
  end
end

return startup
