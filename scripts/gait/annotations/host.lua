---@meta gait.host
-- The module `gait.host`, described for lua-language-server. The module itself is C, and this file is never run.
-- luacheck: no unused args

---What a program that hosts scripts needs, and a script does not. It may change in any release.
---@class gait.host
local host = {}

---@alias gait.Profiles table<string, table<string, any>>

---Where a value stands in the decoded text of a tuning file.
---@class gait.Place
---@field profile string
---@field name? string Nil for the profile's own `{ ... }`.
---@field line integer
---@field first integer The value's first byte.
---@field last integer Its last.

---@class gait.Places
---@field form "profiles"|"flat"|"lines"
---@field [integer] gait.Place

---Replaces methods of this one world.
---@param world gait.World
---@param methods table<string, function>
function host.override(world, methods) end

---Has `hook` called in place of adding any collider. `key` is equal for equal declarations, and `add` adds it.
---@param world gait.World
---@param hook? fun(key: string, name: string?, add: fun(): gait.Collider): gait.Collider
function host.on_declare(world, hook) end

---The key that would declare a collider as it is now. Its last 48 bytes are the pose.
---@param collider gait.Collider
---@return string
function host.collider_key(collider) end

---Sends handlers' errors, with their tracebacks, to `hook` instead of raising them from `step`.
---@param world gait.World
---@param hook? fun(message: string, event: gait.EventName)
function host.on_error(world, hook) end

---Files the handle of each pawn or collider that is removed in `keeper`, under an integer. While that table lives,
---any restore that brings one back gives it its handle and `data`.
---@param world gait.World
---@param keeper? table
function host.keep_removed(world, keeper) end

---Reads and checks a tuning file, and applies nothing.
---@param path string
---@param world? gait.World Whose profiles the file may extend.
---@return gait.Profiles? profiles
---@return gait.Places|string places Or why it is refused.
function host.read_tuning(path, world) end

---As `read_tuning`, from a file's bytes.
---@param bytes string
---@param file_name string
---@param world? gait.World
---@return gait.Profiles? profiles
---@return gait.Places|string places
function host.parse_tuning(bytes, file_name, world) end

---Tunes many profiles, all or none.
---@param world gait.World
---@param profiles gait.Profiles
function host.tune(world, profiles) end

---What a profile extends, and the values that it sets itself.
---@param world gait.World
---@param name string
---@return { extends: string?, own: table<string, gait.Value> }
function host.profile(world, name) end

---A saved file's bytes as UTF-8, without a byte order mark.
---@param bytes string
---@return string? text
---@return string? message
function host.decode(bytes) end

---UTF-8 text in the encoding of a saved file's bytes, with their byte order mark.
---@param original string
---@param text string
---@return string? bytes nil if that encoding cannot hold the text
function host.encode_like(original, text) end

---The candidate that `name` is most likely a misspelling of.
---@param name string
---@param candidates string[]
---@return string?
function host.nearest(name, candidates) end

---@param type_name "world"|"pawn"|"collider"|"checkpoint"|"subscription"|"vec"
---@return table<string, "method"|"field"|"assignable">
function host.members(type_name) end

---@param world gait.World
---@return { threads: integer, vector_path: string, pawn_bytes: integer, collider_edits: integer }
function host.describe(world) end

---One pawn's movement, input, overrides, modifiers, profile and layers, as bytes that any world can read.
---@param pawn gait.Pawn
---@return string state
---@return gait.Pawn? followed The pawn that it walks after, which the bytes do not name.
function host.pawn_state(pawn) end

---All or nothing. A profile that the world lacks is made, empty. Without `followed`, a pawn that followed one stops.
---@param pawn gait.Pawn
---@param state string
---@param followed? gait.Pawn
---@return true? ok
---@return string? message
function host.set_pawn_state(pawn, state, followed) end

---A collider's pose and motion, as bytes that any world can read.
---@param collider gait.Collider
---@return string
function host.collider_state(collider) end

---@param collider gait.Collider
---@param state string
---@return true? ok
---@return string? message
function host.set_collider_state(collider, state) end

---A new handle that reads as removed.
---@param world gait.World
---@param kind "pawn"|"collider"
---@param name? string
---@return any
function host.removed_handle(world, kind, name) end

---Makes a removed handle, with its `data`, take the place of a living one of the same name, which then reads as
---removed.
---@generic T
---@param removed T
---@param living T
---@return T removed
function host.rebind(removed, living) end

---As `world:path`, but if tiles have to be built a thread builds them, and the result is a ticket for `poll_path`.
---@param world gait.World
---@param options gait.PathOptions
---@return gait.Path|integer? path
---@return gait.Reason? why
function host.begin_path(world, options) end

---Returns the ticket again until the path is ready.
---@param world gait.World
---@param ticket integer
---@return gait.Path|integer? path
---@return gait.Reason? why
function host.poll_path(world, ticket) end

---Whether the steps that follow leave planning to a thread.
---@param world gait.World
---@param on boolean
function host.plan_in_background(world, on) end

---Counts since the world was made. `revision` rises when the mesh or its links change.
---@param world gait.World
---@return { tiles_built: integer, links_tried: integer, searches: integer, revision: integer }
function host.describe_paths(world) end

return host
