--- Tells what a save has had to leave out, once for each path.
local gait = require "gait"
local log = require "gait.server.log"
local strings = require "gait.server.strings"

local warnings = {}

local MAX_WARNINGS = 100 -- for one version of the script
local MAX_STEPS = 12 -- of a path; the middle of a longer one is left out
local MAX_KEY = 60

---@type table<string, true>
local told = {}
local room = MAX_WARNINGS

local function is_handle(value)
  return gait.type(value) == "pawn" or gait.type(value) == "collider"
end

local function step_to(key)
  if type(key) == "string" and #key <= MAX_KEY and strings.is_identifier(key) then return "." .. key end
  if type(key) == "string" then return ("[%q]"):format(strings.shorten(key, MAX_KEY)) end
  if type(key) == "number" or type(key) == "boolean" then return ("[%s]"):format(key) end
  if is_handle(key) and key.name then return ("[world:%s(%q)]"):format(gait.type(key), key.name) end
  return ("[a %s]"):format(type(key))
end

--- As Lua that would reach it, such as `server.state.doors[2].on_open` or `world:pawn("hero").data.socket`.
---@param trail gait.SaveTrail
---@param number integer of the object that holds it
---@param key any
local function path_of(trail, number, key)
  local keys = { key }
  while number > 1 and not is_handle(trail.objects[number]) do
    keys[#keys + 1], number = trail.keys[number], trail.parents[number]
  end
  local owner = trail.objects[number]
  local path = number == 1 and "server" or ("world:%s(%q)"):format(gait.type(owner), owner.name or owner.id)
  for i = #keys, 1, -1 do
    if i <= MAX_STEPS // 2 or i > #keys - MAX_STEPS // 2 then
      path = path .. step_to(keys[i])
    elseif i == MAX_STEPS // 2 + 1 then
      path = path .. ".."
    end
  end
  return path
end

local function kind_of(value)
  if is_handle(value) then
    return ("a %s %s"):format(gait.type(value), value.name and "of another world" or "with no name")
  end
  if type(value) == "table" then return "a handler, timer, task or command" end
  return "a " .. (gait.type(value) or type(value) == "thread" and "coroutine" or type(value))
end

local function tell(path, what)
  if told[path] then return end
  told[path], room = true, room - 1
  log.warn(("%s is left out of the saved game: %s"):format(path, what))
  if room == 0 then log.warn "more may be left out of the saved game, but is not listed" end
end

---@param trail gait.SaveTrail
---@param with_metatables table[] one table for each metatable that was lost
function warnings.report(trail, with_metatables)
  for _, entry in ipairs(trail.left_out) do
    if room == 0 then return end
    local subject = rawequal(entry.key, entry.value) and "its key is " or "it is "
    tell(path_of(trail, entry.parent, entry.key), subject .. kind_of(entry.value))
  end
  for _, object in ipairs(with_metatables) do
    local number = trail.numbers[object]
    if room > 0 and number then
      local path = path_of(trail, trail.parents[number], trail.keys[number])
      tell("the metatable of " .. path, "only the fields of such tables are saved")
    end
  end
end

--- A new version of the script may have new faults to tell of.
function warnings.allow_more()
  room = MAX_WARNINGS
end

return warnings
