--- `server.publish` and `server.subscribe`. Without `--nats`, a server hears only itself.
local activities = require "gait.server.activities"
local bus = require "gait.server.zones.bus"
local calls = require "gait.server.calls"
local loop = require "gait.server.loop"
local native = require "gait.native"
local parcel = require "gait.server.zones.parcel"
local served = require "gait.server.served"

local topics = {}

local MAX_NAME = 255

---@type table<string, table<gait.Activity, true>>
local subscribers = {}

local function check_name(topic)
  if type(topic) == "string" and topic ~= "" and #topic <= MAX_NAME then return end
  calls.raise(("a topic is a string of 1 to %d bytes"):format(MAX_NAME))
end

local function deliver(bytes)
  local message = parcel.unpack_message(bytes)
  local listening = {}
  for subscriber in pairs(message and subscribers[message.topic] or {}) do
    listening[#listening + 1] = subscriber
  end
  table.sort(listening, activities.by_order)
  for _, subscriber in ipairs(listening) do
    if message and not subscriber.ended then calls.invoke(subscriber, message.value, message.zone) end
  end
end

--- The publisher has had its own copy, which does not depend on NATS.
function bus.receivers.topic(bytes)
  if bytes:sub(1, #bus.instance) == bus.instance then return end
  loop.defer(function() deliver(bytes:sub(#bus.instance + 1)) end)
end

---@param topic string
---@param value any
function topics.publish(topic, value)
  check_name(topic)
  local bytes = parcel.pack_message { topic = topic, value = value, zone = served.zone }
  if served.zone then native.nats_publish("gait.topic", bus.instance .. bytes) end
  loop.defer(function() deliver(bytes) end)
end

---@param topic string
---@param fn fun(value: any, zone: string?)
---@return gait.Activity
function topics.subscribe(topic, fn)
  check_name(topic)
  local subscriber = activities.new("subscriber", fn, true, function(ended)
    subscribers[topic][ended] = nil
    if not next(subscribers[topic]) then subscribers[topic] = nil end
  end)
  subscribers[topic] = subscribers[topic] or {}
  subscribers[topic][subscriber] = true
  return subscriber
end

return topics
