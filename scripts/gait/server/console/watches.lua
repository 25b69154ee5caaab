--- What clients watch, pushed to them after each tick. Each line is made once, however many clients get it.
local gait = require "gait"
local hooks = require "gait.server.hooks"
local json = require "gait.server.console.json"
local log = require "gait.server.log"
local native = require "gait.native"
local pretty = require "gait.server.console.pretty"
local rpc = require "gait.server.console.rpc"
local served = require "gait.server.served"

local watches = {}

--- "all", "log", an event's name or a pawn.
---@alias gait.Topic string|gait.Pawn

--- For each topic, its sessions, and whether each asked in JSON-RPC.
---@type table<gait.Topic, table<gait.Session, boolean>>
local topics = {}

--- The event names and pawn ids that are watched; nil after a change.
---@type table<string|integer, gait.Topic>?
local wanted

---@param session gait.Session
---@param topic gait.Topic
function watches.add(session, topic)
  topics[topic] = topics[topic] or {}
  topics[topic][session], wanted = session.typed, nil
end

---@param session gait.Session
---@param topic gait.Topic
function watches.remove(session, topic)
  if not topics[topic] then return end
  topics[topic][session], wanted = nil, nil
  if next(topics[topic]) == nil then topics[topic] = nil end
end

---@param session gait.Session
function watches.remove_all(session)
  for topic in pairs(topics) do
    watches.remove(session, topic)
  end
end

--- The whole world after a tick, as `step` returns it and `watch all` pushes it.
---@param events table[]
---@return table
function watches.frame(events)
  return { tick = served.world.tick, pawns = json.verbatim(native.pawns_as_json(served.world)), events = events }
end

local function publish(sessions, method, value, describe, except)
  local typed_line, text_line
  for session, typed in pairs(sessions) do
    if typed then
      typed_line = typed_line or rpc.notification(method, value)
    else
      text_line = text_line or native.prefix_lines("* ", describe(value))
    end
    if not except or except[session] == nil then session:push(typed and typed_line or text_line, typed) end
  end
end

local function label(find, id)
  return pretty.label(find(served.world, id) or { id = id, name = "removed" })
end

local function describe_event(event)
  local world = served.world
  local words = { ("tick %d %s %s"):format(event.tick, event.type, label(world.pawn, event.pawn)) }
  words[#words + 1] = event.speed and "speed " .. pretty.number(event.speed)
  words[#words + 1] = event.collider and "with " .. label(world.collider, event.collider)
  words[#words + 1] = event.other and "with " .. label(world.pawn, event.other)
  words[#words + 1] = event.from and ("from %s to %s"):format(event.from, event.to)
  if event.reached ~= nil then words[#words + 1] = event.reached and "reached" or "blocked" end
  return table.concat(words, " ")
end

local function describe_pawn(state)
  if state.removed then return ("tick %d %s removed"):format(state.tick, pretty.label(state)) end
  return ("tick %d %s %s position %s velocity %s yaw %s"):format(state.tick, pretty.label(state), state.mode,
    pretty.vec(state.position), pretty.vec(state.velocity), pretty.number(state.yaw))
end

local function publish_pawn(pawn, sessions, tick)
  local state = { tick = tick, id = pawn.id, name = pawn.name }
  if pawn.removed then
    state.removed, topics[pawn], wanted = true, nil, nil
  else
    state.position, state.velocity, state.yaw, state.mode = pawn.position, pawn.velocity, pawn.yaw, pawn.mode
  end
  publish(sessions, "pawn", state, describe_pawn)
end

local function publish_events()
  if not wanted then
    wanted = {}
    for topic in pairs(topics) do
      wanted[type(topic) == "string" and topic or topic.id] = topic
    end
  end
  for _, event in ipairs(native.last_events(served.world, wanted)) do
    local of_type, of_pawn = topics[event.type], topics[wanted[event.pawn]]
    if of_type then publish(of_type, "event", event, describe_event) end
    if of_pawn then publish(of_pawn, "event", event, describe_event, of_type) end
  end
end

-- A large crowd's frame is costly, so none is made while all who watch it are behind.
local function publish_frame(sessions)
  for session in pairs(sessions) do
    if not session:is_behind() then
      local fits, text = pcall(json.encode, watches.frame(native.last_events(served.world)))
      if fits then return publish(sessions, "tick", json.verbatim(text), json.encode) end
      log.repeating("frame", "warn", "`watch all` sends nothing while a tick takes more than 8 MB of JSON")
      break
    end
  end
  for session in pairs(sessions) do
    session:drop()
  end
end

hooks.add("after_tick", function()
  if next(topics) == nil then return end
  publish_events()
  local tick = served.world.tick
  for topic, sessions in pairs(topics) do
    if gait.type(topic) == "pawn" then publish_pawn(topic, sessions, tick) end
  end
  if topics.all then publish_frame(topics.all) end
end)

local function describe_entry(entry)
  local line = ("%s %s %s"):format(entry.time, entry.level, native.printable(entry.message))
  return entry.traceback and line .. "\n" .. entry.traceback:gsub("[^\n]+", "  %0") or line
end

hooks.add("log", function(entry)
  if topics.log then publish(topics.log, "log", entry, describe_entry) end
end)

return watches
