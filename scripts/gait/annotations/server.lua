---@meta gait.server
-- The module `gait.server`, described for lua-language-server. This file is never run.
-- luacheck: no unused

---What a script that is run by `gait serve` or `gait run` has beyond the module `gait`.
---@class gait.Server
---@field world gait.World The world that this process serves.
---@field state table The script's own table, which outlives a reload.
---@field args string[] The words after `--` on the command line.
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

---Calls `fn(pawn, event)` for an event of the world, or `fn` for one of the server's own.
---@param name gait.ServerEvent|gait.EventName
---@param fn fun(pawn: gait.Pawn, event: gait.Event)|fun(dt: number)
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
