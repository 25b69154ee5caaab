---@meta
-- What bindings/server/replay adds to `gait.native`. It is no part of the API for scripts.
-- luacheck: no unused

---@class gait.native
local native = {}

--- A list of changes to a world, with a playhead. It may be a to-be-closed variable.
---@class gait.Journal
---@field size integer bytes
---@field steps integer that its world has taken since it was cleared
---@field memory integer bytes, without those of its shapes
---@field lost boolean memory ran out, and changes are missing
---@field at_keyframe boolean the playhead is before one
---@field at_end boolean
local Journal = {}

---@return gait.Journal
function native.journal() end

--- Takes down the world's changes until it is released.
---@param world gait.World
function Journal:follow(world) end

---@param world gait.World
function Journal:add_state(world) end

---@param world gait.World
function Journal:add_hash(world) end

---@param world gait.World
function Journal:add_keyframe(world) end

---@return integer size
function Journal:add_mark() end

--- Whether steps are taken down with a check on how the pawns moved.
---@param on boolean
function Journal:check_steps(on) end

---@param other gait.Journal
---@param played boolean? only as far as its playhead
---@return boolean whole false if either has lost changes
function Journal:append(other, played) end

function Journal:clear() end

function Journal:trim() end

function Journal:release() end

--- Puts the playhead at the start.
function Journal:restart() end

--- The place of the playhead, or of the journal's end.
---@param of_end boolean?
---@return integer byte
---@return integer shape
function Journal:tell(of_end) end

--- Puts the playhead at a place that `tell` gave.
---@param byte integer
---@param shape integer
function Journal:seek(byte, shape) end

--- Plays as far as the next change of a kind named here, and that change too. "held" is before a step it may not take.
---@param world gait.World
---@param may_step boolean
---@param follows_keyframes boolean? without it, keyframes are skipped
---@return ("step"|"keyframe"|"held"|"mark"|"state"|"profiles"|"hash"|"end")?
---@return boolean|string differs whether a step or a hash came out otherwise, or why a change cannot be made
function Journal:play(world, may_step, follows_keyframes) end

--- The memory of the shapes that the journals hold and no collider of the world has.
---@param world gait.World
---@param ... gait.Journal
---@return integer
function native.unused_shape_memory(world, ...) end

--- Each pawn that has entered a trigger and not left it, followed by that trigger.
---@param world gait.World
---@return table
function native.trigger_pairs(world) end

--- Brings the handles and paths of a world up to date with the journals that have been played into it.
---@param world gait.World
function native.after_playing(world) end

--- Frees a world now, instead of when it is collected.
---@param world gait.World
function native.discard_world(world) end

---@class gait.RecordingWriter
---@field size integer bytes written
---@field write fun(self, journal: gait.Journal): true?, string?
---@field finish fun(self): true?, string?
---@field close fun(self)

---@param path string
---@param tick_rate number
---@return gait.RecordingWriter?
---@return string? why
---@return string? kept the new name of an earlier recording, even after a failure
function native.create_recording(path, tick_rate) end

---@class gait.RecordingInfo
---@field format integer
---@field rules integer
---@field made_by string
---@field tick_rate number
---@field read integer bytes so far
---@field size integer bytes, or 0 for a pipe

---@class gait.RecordingReader
---@field read fun(self, journal: gait.Journal): ("changes"|"end"|"cut short")?, string? appends a block's changes
---@field describe fun(self): gait.RecordingInfo
---@field close fun(self)

---@param path string
---@return gait.RecordingReader?
---@return string? why
function native.open_recording(path) end

--- Of the movement rules.
native.rules_version = 0

native.csv_header = ""

--- Whether it is a regular file that does not start as text does.
---@param path string
---@return boolean
function native.is_binary_file(path) end

--- A row for each pawn.
---@param world gait.World
---@param wanted table? only those whose id or name is a key here
---@return string
function native.pawns_as_csv(world, wanted) end

---@return boolean
function native.error_is_terminal() end
