--- Handlers, timers, tasks and commands: which of them a reload ends, and how a failed reload brings them back.
local calls = require "gait.server.calls"
local origins = require "gait.server.origins"
local spawners = require "gait.server.spawners"
local startup = require "gait.server.startup"

local activities = {}

---@class gait.Activity : gait.Callee, gait.Cancellable
---@field fn function
---@field order integer of creation
---@field ended boolean
---@field package made_by gait.Origin
---@field package repeats boolean
---@field package release fun(activity: any) takes it out of whatever holds it
local Activity = {}
Activity.__index = Activity

--- Those that the script made. What the console makes never ends at a reload.
---@type table<gait.Activity, true>
local of_script = {}

--- While a script loads, nothing is released, so that all of it can be undone.
---@type { made: gait.Activity[], ended: gait.Activity[] }?
local trial

local created = 0

local function release(activity)
  of_script[activity] = nil
  activity:release()
end

--- Ends it. It is no error if it has ended already.
function Activity:cancel()
  if getmetatable(self) ~= Activity then calls.raise "cancel is a method: call it with a colon" end
  if self.ended then return end
  self.ended = true
  -- A timer or tick handler of the top level that ends itself is a one-off, which the next version goes through again.
  local is_driven_by_time = self.site.kind == "timer" or self.site.kind == "tick handler"
  if is_driven_by_time and self.repeats and calls.origin == self.origin and origins.runs_again(self.made_by) then
    self.origin.phase = self.made_by.phase
  end
  if trial then table.insert(trial.ended, self) else release(self) end
end

Activity.__close = Activity.cancel

function Activity:__tostring()
  return ("%s at %s%s"):format(self.site.kind, self.site.place, self.ended and " (ended)" or "")
end

--- Whether a script's top level is running.
---@return boolean
function activities.loading()
  return trial ~= nil
end

---@type table<string, gait.StartKind>
local KINDS = {
  once = { finish = Activity.cancel },
  handler = { finish = Activity.cancel, call = "%f[%w]on%f[%W]" },
  timer = { finish = Activity.cancel, call = "every" },
  command = { finish = Activity.cancel, call = "command" },
}

---@param kind string
---@param fn function
---@param repeats boolean true for a handler, an `every` timer or a command; false for a task or an `after` timer
---@param on_release fun(activity: any)
---@return gait.Activity
function activities.new(kind, fn, repeats, on_release)
  if type(fn) ~= "function" then calls.raise(("a %s needs a function, not a %s value"):format(kind, type(fn))) end
  local made_by = calls.origin
  created = created + 1
  local activity = setmetatable({
    fn = fn, order = created, ended = false, site = calls.site(kind, fn), release = on_release,
    origin = made_by, made_by = made_by, repeats = repeats,
  }, Activity)
  if made_by.phase then
    local start_kind = repeats and KINDS[kind:match "%a+$"] or KINDS.once
    local name = repeats and kind or kind .. " that runs once"
    startup.replace(name, start_kind, fn)
    local carried_on = startup.note(name, start_kind, activity, fn)
    activity.origin = repeats and { script = true } or spawners.note(activity, carried_on)
    if not repeats then activity.made_by = activity.origin end
  end
  if made_by.script then of_script[activity] = true end
  if trial then table.insert(trial.made, activity) end
  return activity
end

---@param value table
---@return boolean
function activities.is_one(value)
  return getmetatable(value) == Activity
end

---@param a gait.Activity
---@param b gait.Activity
---@return boolean
function activities.by_order(a, b)
  return a.order < b.order
end

--- Ends the old version's activities, for the time being.
---@return fun(ok: boolean) finish
function activities.begin_load()
  local changes = { made = {}, ended = {} }
  trial = changes
  for activity in pairs(of_script) do
    local made_by = activity.made_by
    if origins.runs_again(made_by) or activity.repeats and made_by.phase ~= "start" then activity:cancel() end
  end
  return function(ok)
    trial = nil
    local losers = ok and changes.ended or changes.made
    for _, activity in ipairs(changes.ended) do
      activity.ended = false
    end
    table.sort(losers, activities.by_order)
    for _, activity in ipairs(losers) do
      activity:cancel()
    end
  end
end

return activities
