--- Who is playing, and the events `join`, `rejoin`, `message` and `leave`.
---
--- Logins, kicks and lost connections happen at any moment. Scripts hear of them only in `roster.dispatch`, so that
--- one handler never runs inside another.
local calls = require "gait.server.calls"
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local kept = require "gait.server.players.kept"
local log = require "gait.server.log"
local native = require "gait.native"
local player = require "gait.server.players.player"

local roster = {
  count = 0, -- of those who have logged in
  joins = 0,

  ---@type table<string, integer> by reason
  leaves = {},

  ---@type table<integer, gait.PlayerRecord>
  by_id = {},

  --- The latest login of each name that was given.
  ---@type table<string, gait.PlayerRecord>
  by_name = {},

  ---@type table<string, gait.PlayerRecord>
  by_resume_id = {},
}

local last_id = 0

--- Those who have joined, in order of joining.
---@type gait.PlayerRecord[]
local joined = {}

--- The events that scripts have yet to hear of, oldest first.
---@type function[]
local postponed = {}

--- The players whose `data` is in the saved game, by name.
---@type table<string, gait.PlayerRecord>
local keepers = {}

local is_dispatching = false
local END_OF_DISPATCH = setmetatable({}, { __close = function() is_dispatching = false end })

---@param name string? a player without one is called by its number
---@return gait.PlayerRecord
function roster.add(name)
  last_id = last_id + 1
  local record = player.new_record(last_id, name or ("player " .. last_id))
  roster.by_id[last_id], roster.count = record, roster.count + 1
  if name then roster.by_name[name] = record end
  return record
end

local function raise_leave(record, reason, detail)
  if not record.is_on_way then handlers.emit("leave", record.player, { reason = reason, detail = detail }) end
  hooks.run("player_left", record)
  if not record.is_kept then return end
  record.is_kept, keepers[record.name] = false, nil
  if next(record.data) == nil or record.is_on_way then kept.data[record.name] = nil end
end

--- Closes the player's connection, and raises `leave` soon.
---@param record gait.PlayerRecord
---@param reason string
---@param detail string
function roster.dismiss(record, reason, detail)
  if not record.seat then return end
  record.seat:close(reason, detail)
  record.seat, roster.by_id[record.id], roster.by_resume_id[record.resume_id or ""] = nil, nil, nil
  roster.count = roster.count - 1
  if roster.by_name[record.name] == record then roster.by_name[record.name] = nil end
  if reason == "rules" or reason == "protocol" or reason == "flood" or reason == "slow" then
    log.repeating("player " .. reason, "warn", ("%s is closed (%s): %s"):format(record.player, reason, detail))
  end
  if not record.has_joined then return end
  for i = 1, #joined do
    if joined[i] == record then table.remove(joined, i) break end
  end
  roster.leaves[reason] = (roster.leaves[reason] or 0) + 1
  postponed[#postponed + 1] = function() raise_leave(record, reason, detail) end
end

player.dismiss = roster.dismiss

--- Counts it among the players, and raises no event.
---@param record gait.PlayerRecord
function roster.enrol(record)
  if kept.is_saved and roster.by_name[record.name] == record and not keepers[record.name] then
    record.data = kept.data[record.name] or record.data
    record.is_kept, keepers[record.name], kept.data[record.name] = true, record, record.data
  end
  record.has_joined, joined[#joined + 1], roster.joins = true, record, roster.joins + 1
end

local function join(record)
  if not record.seat or record.is_on_way then return end
  if record.has_joined then return handlers.emit("rejoin", record.player) end
  roster.enrol(record)
  handlers.emit("join", record.player)
end

--- Call it once a client can play.
---@param record gait.PlayerRecord
function roster.on_ready(record)
  record.is_arriving = nil
  local predecessor = record.predecessor
  if predecessor then roster.dismiss(predecessor, "quit", "") end
  record.predecessor, postponed[#postponed + 1] = nil, function() join(record) end
end

--- Raises `join` once more for a player who has joined.
---@param record gait.PlayerRecord
function roster.join_again(record)
  postponed[#postponed + 1] = function()
    if record.seat then handlers.emit("join", record.player) end
  end
end

local function dispatch_next()
  if postponed[1] then
    table.remove(postponed, 1)()
    return true
  end
  local kind, id, first, second, pawns_tick, colliders_tick = native.players_next_event()
  local record = roster.by_id[id]
  if kind == "ready" then
    roster.on_ready(record)
  elseif kind == "closed" then
    roster.dismiss(record, first, second)
  elseif kind == "message" and not record.is_on_way then
    record.pawns_tick, record.colliders_tick = pawns_tick, colliders_tick
    handlers.emit("message", record.player, first, second)
    record.pawns_tick, record.colliders_tick = nil, nil
  end
  return kind ~= nil
end

--- Raises the events that are waiting. Those for which a tick has no time left wait for the next.
function roster.dispatch()
  if is_dispatching then return end
  is_dispatching = true
  local _ <close> = END_OF_DISPATCH
  repeat until calls.overtime or not dispatch_next()
end

--- Do not change the list.
---@return gait.PlayerRecord[]
function roster.joined()
  return joined
end

--- `server.players`
---@return gait.Player[]
function roster.players()
  local list = {}
  for i, record in ipairs(joined) do
    list[i] = record.player
  end
  return list
end

--- `server.broadcast`
---@param name string
---@param value any
function roster.broadcast(name, value)
  local bytes = calls.forward(native.encode_message, name, value)
  for _, record in ipairs(joined) do
    record.seat:send(name, bytes)
  end
end

return roster
