---@meta
-- The part of `gait.native` that serves zones, from bindings/server/zones. This file is never run.
-- luacheck: no unused

---@class gait.native
local native = {}

---@class gait.NatsSettings
---@field url string
---@field name string Of the connection, as NATS's monitoring shows it.
---@field credentials string? This and the next three are paths.
---@field authority string?
---@field certificate string?
---@field key string?

---Connects, subscribes and opens the bucket, and blocks meanwhile. From then on it reconnects by itself.
---@param settings gait.NatsSettings
---@param subjects string[]
---@param on_ready fun() Called from the loop when `nats_take` has something.
---@return true? ok
---@return string? why
function native.nats_connect(settings, subjects, on_ready) end

---Queues a message. Returns false if too many wait.
---@param subject string
---@param bytes string
---@param reply string?
---@return boolean
function native.nats_publish(subject, bytes, reply) end

---Queues a call to the bucket. "scan" lists the keys that match and have `bytes` in the first line of their value.
---@param kind "get"|"update"|"scan"
---@param key string
---@param bytes string?
---@param revision integer? That an update expects.
---@return integer id
function native.nats_begin(kind, key, bytes, revision) end

---Gives one of these, or nothing once the time is up:
---
---- a message's subject, bytes and subject to reply to;
---- a call's id, revision and bytes;
---- a call's id, nil, why it failed, and whether it certainly had no effect.
---@param seconds number
---@param id integer? Waits for this call alone.
---@return any ...
function native.nats_take(seconds, id) end

---@param world gait.World
---@param ... number The least x, y and z of a box, and then the greatest.
---@return gait.Pawn[]
function native.pawns_outside(world, ...) end

---The pawns in a box, as another server's `players_set_remote_pawns` takes them.
---@param ... number The least x, y and z, and then the greatest.
---@return string
function native.players_list_pawns(...) end

---@param source integer
---@param list string
---@return true? ok
---@return string? why
function native.players_set_remote_pawns(source, list) end
