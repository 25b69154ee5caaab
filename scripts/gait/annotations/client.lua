---@meta gait.client
-- luacheck: no unused
-- A player's connection to `gait serve --players`. docs/clients.md is the manual.

local client = {}

---@class gait.ConnectOptions
---@field name? string For a server on loopback that asks for no ticket.
---@field ticket? string From the game's backend, or from `gait ticket`.
---@field cache? string A folder in which shapes are kept from one run to the next.
---@field predict? boolean True. Without it the client fetches no shapes, and its pawn is where the server last said.
---@field smoothing? number 0.1 seconds, in which a correction shrinks to about a third.
---@field wait? boolean True. Without it `connect` returns at once, and `update` tells how it went.

---Returns once the server has let the player in, or has not.
---@param address string "HOST:PORT"
---@param options? gait.ConnectOptions
---@return gait.Client? client
---@return string? message
---@return string? reason
function client.connect(address, options) end

---@class gait.ClientPawn
---@field id integer
---@field name? string
---@field position gait.Vec Of its feet.
---@field velocity gait.Vec
---@field up gait.Vec
---@field yaw number
---@field pitch number
---@field radius number
---@field height number
---@field mode string
---@field crouched boolean
---@field shared table<string, any> What the server's script gave to `pawn:share`.

---@class gait.ClientCollider
---@field id integer
---@field name? string
---@field layer string
---@field position gait.Vec
---@field yaw number
---@field pitch number
---@field roll number
---@field velocity gait.Vec
---@field moving boolean
---@field trigger boolean
---@field volume? "water"|"ladder"

---@class gait.ClientShape
---@field kind "box"|"capsule"|"hull"|"mesh"
---@field hash integer The same for equal shapes.
---@field corners gait.Vec[] Three for each triangle, in the collider's own frame. A capsule has none.
---@field size? gait.Vec Of a box.
---@field half_axis? gait.Vec Of a capsule.
---@field radius? number Of a capsule.

---@class gait.ClientEvent
---@field type string
---@field tick integer
---@field collider_id? integer That was entered, left, hit or landed on.
---@field pawn_id? integer That was hit.
---@field speed? number Of "land" and "hit", as are `point` and `normal`.
---@field point? gait.Vec
---@field normal? gait.Vec
---@field action? string Of "action" and "action_end": its name.
---@field from? string Of "mode", as is `to`.
---@field to? string

---@class gait.ClientStats
---@field corrections integer Times that the server's word changed the predicted position or velocity.
---@field largest_correction number In cm, as are the next two.
---@field last_correction number
---@field total_correction number
---@field rtt number Seconds.
---@field loss number The share of recent packets to the server that were lost.
---@field silence number Seconds since the server's last packet.
---@field tick_rate number
---@field timescale number
---@field server_tick integer Of the newest snapshot.
---@field replayed_ticks integer
---@field snapshots integer
---@field packets_in integer
---@field packets_out integer
---@field bytes_in integer Without the transport's headers, as is `bytes_out`.
---@field bytes_out integer

---@class gait.Client
---@field pawn? gait.ClientPawn Its own pawn, exactly as predicted for `tick`.
---@field drawn_pawn? gait.ClientPawn The same as it should be drawn: between ticks, with corrections smoothed.
---@field tick integer
---@field yaw number Assignable. A floor that turns changes it too.
---@field pitch number Assignable.
---@field buttons integer Assignable: 32 bits of the game's own.
---@field id? integer The player's id on the server.
---@field state "connecting"|"loading"|"playing"|"closed"
---@field reason? string Why it closed, in one word.
---@field detail? string The same in a sentence.
---@field stats gait.ClientStats
local Client = {}

---Serves the connection for so long, takes the ticks that fall due, and calls the handlers. 0 never blocks.
---@param seconds? number
---@return true? open
---@return string? message
---@return string? reason
function Client:update(seconds) end

---Held until it is changed.
---@param forward number
---@param right? number
---@param up? number
function Client:move(forward, right, up) end

function Client:jump() end

function Client:stop_jump() end

---@param on? boolean True.
function Client:crouch(on) end

---Takes the place of `move`, with a direction in the world.
---@param direction gait.Vector Its length, up to 1, is the amount.
function Client:steer(direction) end

---Drops through the one-way floor that the pawn stands on.
function Client:drop() end

---Presses an action that the server has declared and holds it, or lets it go.
---@param name string
---@param on? boolean True.
function Client:act(name, on) end

---Sends plain data to the server's "message" handlers, reliably and in order.
---@param name string
---@param value any
---@return true? queued
---@return string? message
function Client:send(name, value) end

---Handles the server's messages of this name.
---@param name string
---@param handler fun(value: any)
function Client:on(name, handler) end

---Handles a predicted event of its own pawn, such as "jump" or "land". Each comes once.
---@param name string
---@param handler fun(event: gait.ClientEvent)
function Client:on_event(name, handler) end

---The other pawns as they should be drawn now, in order of id.
---@return gait.ClientPawn[]
function Client:pawns() end

---The colliders as they should be drawn now, in order of id.
---@return gait.ClientCollider[]
function Client:colliders() end

---@param collider_id integer
---@return gait.ClientShape?
function Client:shape(collider_id) end

---Waits up to a second for the server to hear the last messages.
function Client:close() end

return client
