---@meta gait.server
-- The module `gait.server`, described for lua-language-server. This file is never run.
-- luacheck: no unused

---What a script that is run by `gait serve` or `gait run` has beyond the module `gait`.
---@class gait.Server
---@field world gait.World The world that this process serves.
---@field state table The script's own table, which outlives a reload.
---@field args string[] The words after `--` on the command line.
---@field zone string? The name of `--zone`.
local server = {}

---A handler, timer, task or command.
---@class gait.Cancellable
local Cancellable = {}

---Ends it. A second call does nothing.
function Cancellable:cancel() end

---@alias gait.ServerEvent
---| "start" # once, after the script's first run
---| "reload" # after each later run that succeeds
---| "rewind" # after the world has been taken back
---| "tick" # before each step, with its length in seconds
---| "stop" # before the process ends
---| "join" # with the gait.Player who has come
---| "rejoin" # with a player whom a new client has taken up, by a second login
---| "message" # with a player, the message's name and its value
---| "leave" # with a player and a gait.LeaveEvent
---| "transfer_in" # with a pawn that has come from another zone, and a gait.TransferEvent
---| "transfer_out" # the same for one that has gone, and so reads as removed
---| "transfer_failed" # the same for one that stays

---Calls `fn(pawn, event)` for an event of the world, or `fn` for one of the server's own.
---@param name gait.ServerEvent|gait.EventName
---@param fn fun(pawn: gait.Pawn, event: gait.Event)|fun(dt: number)
---@overload fun(name: "join"|"rejoin", fn: fun(player: gait.Player)): gait.Cancellable
---@overload fun(name: "message", fn: fun(player: gait.Player, name: string, value: any)): gait.Cancellable
---@overload fun(name: "leave", fn: fun(player: gait.Player, event: gait.LeaveEvent)): gait.Cancellable
---@overload fun(name: gait.TransferEventName, fn: fun(pawn: gait.Pawn, event: gait.TransferEvent)): gait.Cancellable
---@return gait.Cancellable
function server.on(name, fn) end

---Calls `fn` once, after `seconds` of simulated time, rounded up to whole ticks.
---@param seconds number
---@param fn fun()
---@return gait.Cancellable
function server.after(seconds, fn) end

---Calls `fn` each time that `seconds` of simulated time have passed, rounded up to whole ticks.
---@param seconds number
---@param fn fun()
---@return gait.Cancellable
function server.every(seconds, fn) end

---Runs `fn(...)` at once as a task, which may call `server.wait` and `server.wait_for`.
---@param fn function
---@param ... any
---@return gait.Cancellable
function server.task(fn, ...) end

---In a task: waits for `seconds` of simulated time, rounded up to whole ticks and at least one.
---@param seconds number
function server.wait(seconds) end

---In a task: waits for an event of one pawn.
---@param pawn gait.Pawn
---@param event gait.EventName
---@param timeout number? seconds
---@return gait.Event? event nil after the timeout, or when the pawn is removed
function server.wait_for(pawn, event, timeout) end

---Adds a console command. `fn` gets its words as strings, or its JSON parameters, and may wait like a task.
---What it returns is the reply; `nil, message` is an error.
---@param name string
---@param help string
---@param fn function
---@return gait.Cancellable
function server.command(name, help, fn) end

---Writes the saved game of `--state`, as it is once the running tick is over. In a task, it waits until the file is on
---the disk. Anywhere else it returns at once.
---@return true? ok
---@return string? message why the game is not saved
function server.save() end

---Someone who has connected to `--players`. It outlives a reload, and a connection that drops and comes back.
---@class gait.Player
---@field id integer Counts from 1, and is never given out twice by one process.
---@field name string Its ticket's, or on a server without tickets the one that it chose.
---@field claims table All that its ticket says. It is empty without a ticket.
---@field data table The script's own. With `--state` it is kept by the player's name.
---@field pawn gait.Pawn? The pawn that it steers and sees from. Assign it.
---@field view_distance number How far it is sent pawns and colliders, in cm. It starts at 5000.
---@field pitch number Of its last command, in degrees.
---@field buttons integer The game's own 32 bits of its last command.
---@field rtt number The round trip, in seconds.
---@field loss number The share of recent packets to it that were lost.
---@field connected boolean False while its connection has dropped, and once it has left.
---@field view table The times at which it saw the world, which `as_seen_by` reads.
local Player = {}

---Sends plain data, reliably and in order. It does nothing once the player has left.
---@param name string
---@param value any
function Player:send(name, value) end

---Closes its connection, and raises `leave` after the running handler.
---@param why string? which the client is told
function Player:kick(why) end

---@class gait.LeaveEvent
---@field reason "quit"|"kicked"|"timeout"|"shutdown"|"flood"|"slow"|"protocol"|"rules"|string
---@field detail string A sentence, or the text of the kick. It may be empty.

---The players who have joined and not left, in order of joining.
---@return gait.Player[]
function server.players() end

---Sends a message to every player.
---@param name string
---@param value any
function server.broadcast(name, value) end

---@class gait.Pawn
---@field hidden boolean Whether only its own player is sent it. Only in scripts that the program `gait` runs.
---@field shared table A copy of the values that `share` has set.
local Pawn = {}

---Sets a value that every player who sees the pawn is sent. `nil` takes it away.
---@param key string
---@param value any
function Pawn:share(key, value) end

---@alias gait.TransferEventName "transfer_in"|"transfer_out"|"transfer_failed"

---@class gait.TransferEvent
---@field from string? The zone that it came from.
---@field to string? The zone that it went to, or was to go to.
---@field player gait.Player? Who comes or goes with it.
---@field position gait.Vec? Where it left this zone.
---@field reason string? Why it stays.

---@class gait.RegionOptions
---@field min gait.Vector
---@field max gait.Vector
---@field margin? number How far outside a pawn must be before it crosses: 50 cm.

---Sets the box that this zone simulates. A pawn that leaves it for another zone's goes there. `nil` takes it away.
---@param options gait.RegionOptions?
function server.region(options) end

---Hands a pawn, and its player, to another zone. In a task it waits for the outcome.
---@param pawn gait.Pawn
---@param zone string
---@param options? { position: gait.Vector? }
---@return true? ok
---@return string? why The pawn has then stayed.
function server.transfer(pawn, zone, options) end

---Sends a value to the subscribers of every zone that is up, this one included.
---@param topic string
---@param value any
function server.publish(topic, value) end

---@param topic string
---@param fn fun(value: any, zone: string?)
---@return gait.Cancellable
function server.subscribe(topic, fn) end

---Writes its arguments to the log, with the script's file and line.
---@param ... any
function server.log(...) end

---The same as a warning. Repeats from one line are counted instead of written.
---@param ... any
function server.warn(...) end

---@class gait.Json
---@field null lightuserdata Stands for `null`.
---@field decode fun(text: string): any, string? The value, or nil and the reason.
---@field encode fun(value: any): string One line, with the keys sorted.
---@field object fun(members?: table): table Marks a table as an object, even while it is empty.

---@class gait
---@field json gait.Json Only in scripts that the program `gait` runs.

return server
