--- The handlers of the world's events and of the server's own.
local activities = require "gait.server.activities"
local calls = require "gait.server.calls"
local gait = require "gait"
local hooks = require "gait.server.hooks"
local origins = require "gait.server.origins"
local strings = require "gait.server.strings"

local handlers = {}

local SERVER_EVENTS = { "start", "reload", "rewind", "tick", "stop", "join", "rejoin", "message", "leave",
  "transfer_in", "transfer_out", "transfer_failed" }

---@class gait.Handler : gait.Activity
---@field event string
---@field released boolean?

---@class gait.Channel
---@field list gait.Handler[] in order of creation, with some that have been released
---@field live integer how many have not
---@field users integer live handlers and waiting tasks
---@field subscribe (fun(): gait.Subscription)? for an event of the world
---@field subscription gait.Subscription?

---@type table<string, gait.Channel>
local channels = {}

---@param name string
function handlers.emit(name, ...)
  local list = channels[name].list
  for i = 1, #list do
    if calls.overtime then return end
    if not list[i].ended then calls.invoke(list[i], ...) end
  end
end

--- As in the module, a pawn that a handler has removed is heard of no more, except that enters and exits pair up.
local function emit_event(name, pawn, event)
  local list, pairs_up = channels[name].list, name == "enter" or name == "exit"
  for i = 1, #list do
    if calls.overtime or (i > 1 and not pairs_up and pawn.removed) then return end
    if not list[i].ended then calls.invoke(list[i], pawn, event) end
  end
end

--- The world makes a table for each event that has a subscriber, so it has one only while somebody listens.
---@param name string
---@param change integer
function handlers.count_user(name, change)
  local channel = channels[name]
  channel.users = channel.users + change
  if channel.users > 0 and channel.subscribe then
    channel.subscription = channel.subscription or channel.subscribe()
  elseif channel.subscription then
    channel.subscription:cancel()
    channel.subscription = nil
  end
end

---@param name any
---@param of_world boolean whether only the world's events will do
function handlers.check_name(name, of_world)
  if channels[name] and (channels[name].subscribe or not of_world) then return end
  calls.raise(strings.unknown("event", name, of_world and gait.events or strings.sorted_keys(channels)))
end

-- An emit may be going through the old list, so it is replaced and not changed.
local function release(handler)
  local channel = channels[handler.event]
  handler.released, channel.live = true, channel.live - 1
  handlers.count_user(handler.event, -1)
  if channel.live > #channel.list // 2 then return end
  local list = {}
  for _, other in ipairs(channel.list) do
    if not other.released then list[#list + 1] = other end
  end
  channel.list = list
end

---@param name string
---@param fn function
---@return gait.Activity
function handlers.add(name, fn)
  handlers.check_name(name, false)
  local handler = activities.new(name .. " handler", fn, true, release) --[[@as gait.Handler]]
  if calls.origin.script and name == "start" then
    handler.origin = origins.START
  elseif calls.origin.script and name == "reload" then
    handler.origin = calls.origin.is_first_version and origins.FIRST_RELOAD or origins.RELOAD
  end
  local channel = channels[name]
  handler.event, channel.live = name, channel.live + 1
  table.insert(channel.list, handler)
  handlers.count_user(name, 1)
  return handler
end

--- Takes over the world's `on`, so that a reload ends those handlers too.
---@param world gait.World
---@return table<string, function> overrides
function handlers.attach(world)
  local on = world.on
  for _, name in ipairs(SERVER_EVENTS) do
    channels[name] = { list = {}, live = 0, users = 0 }
  end
  for _, name in ipairs(gait.events) do
    local function dispatch(pawn, event)
      emit_event(name, pawn, event)
      hooks.run("event", name, pawn, event)
    end
    channels[name] = { list = {}, live = 0, users = 0, subscribe = function() return on(world, name, dispatch) end }
  end
  return {
    on = function(_, name, fn)
      handlers.check_name(name, true)
      return handlers.add(name, fn)
    end,
  }
end

return handlers
