---@meta
-- The part of `gait.native` that serves players, from bindings/server/players. This file is never run.
-- luacheck: no unused

---@class gait.native
---@field most_players integer The highest `--max-players`.
local native = {}

---What C keeps of a player from one connection to the next. Every method raises once it is closed.
---@class gait.Seat
local Seat = {}

---Welcomes the login that has waited longest, in place of any connection that the seat has.
---@param resume_ticket string
---@param grace number seconds
---@param is_json boolean
---@param is_new_client boolean whether the protocol must start over, because another client had the seat
function Seat:take_login(resume_ticket, grace, is_json, is_new_client) end

---@param reason string
---@param detail string
function Seat:close(reason, detail) end

--- While it is muted, its client is sent nothing but a close.
---@param is_muted boolean
function Seat:mute(is_muted) end

---@param name string
---@param bytes string from `encode_message`
function Seat:send(name, bytes) end

---@alias gait.SeatField
---| "buttons"
---| "pitch"
---| "rtt"
---| "loss"
---| "view_distance"
---| "connected"
---| "silence"
---| "transport"
---| "in_view"
---| "is_ending"
---| "states_sent"

---@param field gait.SeatField
---@return any
function Seat:get(field) end

---The ticks at which its client drew the world when it sent its last command, if that is known.
---@return number? pawns_tick
---@return number? colliders_tick
function Seat:latest_view() end

---@param pawn gait.Pawn?
function Seat:set_pawn(pawn) end

---@param distance number
function Seat:set_view_distance(distance) end

---@param id integer
---@return gait.Seat
function native.new_seat(id) end

---Checks a message's name, and encodes its value.
---@param name string
---@param value any
---@return string bytes
function native.encode_message(name, value) end

---Adds `hidden`, `shared` and `share` to the table of a pawn's members.
---@param members table
---@param on_change function see `note` in gait.server.players.changes
function native.add_pawn_members(members, on_change) end

---@param world gait.World which must be kept for as long as the process runs
function native.players_serve_world(world) end

---Binds the UDP port. Until `players_start` it may be called again, to take another.
---@param number string an IPv4 address
---@param port integer
---@param max_players integer
---@return integer? port
---@return string? why
function native.players_listen(number, port, max_players) end

---@param max_players integer
---@param certificate string? a path
---@param key string? a path
---@param on_request fun(host: string, origin: string, is_local: boolean): string? returns why a WebSocket is refused
---@param on_login fun() is called from the loop while logins wait
---@return true? ok
---@return string? why
function native.players_start(max_players, certificate, key, on_request, on_login) end

---Takes over a client of the TCP port. It is false, and the descriptor closed, if too many wait to log in.
---@param descriptor integer
---@return boolean
function native.players_adopt(descriptor) end

---Reads the datagrams that have come. A login among them waits until `peek_login` is next called.
function native.players_receive() end

function native.players_apply_commands() end

---Sends the snapshots and messages that are due.
function native.players_send() end

function native.players_flush() end

---@param timescale number 0 is a pause
function native.players_set_timescale(timescale) end

---Makes a "closed" event for each player that has been silent for so long.
---@param seconds number
function native.players_find_silent(seconds) end

---@return ("ready"|"message"|"closed")? kind
---@return integer id of the seat
---@return string first a message's name, or the reason
---@return any second its value, or the detail
---@return number? pawns_tick
---@return number? colliders_tick
function native.players_next_event() end

---@return integer bytes_in
---@return integer bytes_out
---@return integer messages_in
function native.players_totals() end

---The login that has waited longest. It stays until `refuse_login` or `Seat:take_login`.
---@return ("name"|"ticket"|"json")? form
---@return string text a name, a ticket without its signature, or a WebSocket's first message
function native.peek_login() end

---Whether that login came over UDP with a proof of this signature.
---@param signature string
---@return boolean
function native.check_proof(signature) end

---@param reason string
---@param detail string
function native.refuse_login(reason, detail) end

---@param key string
---@param text string
---@return string
function native.hmac_sha256(key, text) end

---@param size integer
---@return string
function native.random_bytes(size) end

---@param bytes string
---@return string text with no padding
function native.to_base64url(bytes) end

---@param text string
---@return string? bytes
function native.from_base64url(text) end

---Makes a file that only its owner can read. It fails if there is one.
---@param path string
---@param text string
---@return true? ok
---@return string? why
function native.write_secret(path, text) end
