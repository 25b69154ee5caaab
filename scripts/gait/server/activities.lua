--- Handlers, timers, tasks and commands: which of them a reload ends, and how a failed reload brings them back.
local calls = require "gait.server.calls"

local activities = {}

---@class gait.Activity : gait.Callee, gait.Cancellable
---@field fn function
---@field order integer of creation
---@field ended boolean
---@field package release fun(activity: any) takes it out of whatever holds it
local Activity = {}
Activity.__index = Activity

--- Those that the next reload ends.
---@type table<gait.Activity, true>
local mortal = {}

--- While a script loads, nothing is released, so that all of it can be undone.
---@type { made: gait.Activity[], ended: gait.Activity[] }?
local trial

local created = 0

local function release(activity)
  mortal[activity] = nil
  activity:release()
end

--- Ends it. It is no error if it has ended already.
function Activity:cancel()
  if getmetatable(self) ~= Activity then calls.raise "cancel is a method: call it with a colon" end
  if self.ended then return end
  self.ended = true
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

---@param kind string
---@param fn function
---@param ends_at_reload boolean if it is the script's; what the console makes never does
---@param on_release fun(activity: any)
---@return gait.Activity
function activities.new(kind, fn, ends_at_reload, on_release)
  if type(fn) ~= "function" then calls.raise(("a %s needs a function, not a %s value"):format(kind, type(fn))) end
  created = created + 1
  local activity = setmetatable({
    fn = fn, order = created, ended = false, origin = calls.origin, site = calls.site(kind, fn), release = on_release,
  }, Activity)
  if ends_at_reload and calls.origin.script then mortal[activity] = true end
  if trial then table.insert(trial.made, activity) end
  return activity
end

---@param activity gait.Activity
---@return boolean
function activities.ends_at_reload(activity)
  return mortal[activity] ~= nil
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
  for activity in pairs(mortal) do
    activity:cancel()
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
