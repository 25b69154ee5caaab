---@meta gait.native
-- luacheck: no unused args

--- The C half of the program `gait`, in bindings/server. It is no part of the API for scripts.
---@class gait.native
local native = {}

--- The folder that holds the program's Lua files.
---@type string
native.root = ""

-- Levels

--- The checked arguments of world:load_level.
---@class gait.LevelPlan

---@class gait.BuiltLevel
---@field is_current fun(self): boolean whether its files are still the same
---@field release fun(self)

---@param world gait.World
---@param path string
---@param options gait.LevelOptions?
---@return gait.LevelPlan plan
---@return string key the same for all plans that make the same shapes
function native.plan_level(world, path, options) end

---@param plan gait.LevelPlan
---@return gait.BuiltLevel? level
---@return string? why
---@return boolean? is_bad_file
function native.build_level(plan) end

---@param plan gait.LevelPlan
---@param done gait.LevelCallback
function native.build_level_on_pool(plan, done) end

--- The level must have been built from a plan with the same key.
---@param world gait.World
---@param plan gait.LevelPlan
---@param level gait.BuiltLevel
---@return gait.Collider collider
---@return table nodes
---@return string[] paths
function native.add_level(world, plan, level) end

-- The loop

--- Seconds on a clock that never jumps.
---@return number
function native.now() end

---@return integer seconds since 1970
---@return integer milliseconds
function native.time_of_day() end

---@return true? ok
---@return string? why
function native.prepare_loop() end

--- Calls `turn` before each sleep. It returns the latest time to be called again, or nil to stop.
---@param turn fun(): number?
function native.run(turn) end

--- From now on, SIGINT, SIGTERM and SIGHUP only set `interrupted`. One more SIGINT or SIGTERM, a second later, kills.
function native.trap_signals() end

---@return integer? signal
function native.interrupted() end

--- The oldest of Lua's warnings, and of the errors of luv's threads, that has not been taken.
---@return string? text
---@return boolean is_error
function native.take_notice() end

--- Takes systemd's variables out of the environment.
---@return number? seconds within which its watchdog wants a ping
function native.connect_systemd() end

--- Does nothing unless systemd is connected.
---@param text string
function native.notify_systemd(text) end

-- Budgets

---@class gait.Fault
---@field message string
---@field exceeded ("time"|"memory")?
---@field place string? "file:line: " of the innermost line of a script, or ""
---@field traceback string?

--- Calls `fn`, and stops it after `budget` seconds of processor time. With math.huge, neither time nor memory is
--- limited.
---@param budget number
---@param fn function
---@return gait.Fault?
---@return any ... the results
function native.call(budget, fn, ...) end

--- The same for a coroutine, as far as its next yield.
---@param budget number
---@param thread thread
---@return gait.Fault?
---@return any ...
function native.resume(budget, thread, ...) end

--- Calls `fn`, whose time does not count against the caller's budget.
---@param fn function
---@return any ...
function native.unmetered(fn, ...) end

--- The seconds for which this thread has run.
---@return number
function native.processor_time() end

--- Raises if the budget is spent. The program's own Lua calls it where it can safely be stopped.
function native.check_budget() end

---@param megabytes integer
function native.limit_memory(megabytes) end

---@return integer used bytes
---@return integer limit bytes
function native.memory() end

--- Says that much has just become garbage.
function native.collect_soon() end

--- Steps the collector, if a cycle is due or under way.
---@param deadline number
---@return boolean unfinished
function native.collect_until(deadline) end

-- Standard output and error

---@param text string
function native.write_output(text) end

---@param text string
function native.write_error(text) end

--- From now on, what a reader is not ready for is queued instead of waited for.
function native.queue_output() end

--- From now on, what the C half writes to the log by itself is JSON.
function native.report_as_json() end

---@return boolean done
function native.drain_output() end

-- Text

--- On one line, with control characters and bytes that are not UTF-8 as escapes.
---@param text string
---@return string
function native.printable(text) end

--- Each line made printable, with `prefix` before it and a line feed after it.
---@param prefix string
---@param text string
---@return string
function native.prefix_lines(prefix, text) end

--- The numbers to a hundredth, without trailing zeros, and with spaces between them.
---@param ... number
---@return string
function native.hundredths(...) end

-- JSON

---@type lightuserdata
native.json_null = nil

--- Metatables.
native.json_array, native.json_object, native.json_verbatim = {}, {}, {}

---@param text string
---@param huge_as_strings boolean? an integer past 64 bits becomes its digits, and not a float
---@return any value
---@return string? why
function native.json_decode(text, huge_as_strings) end

---@param value any
---@param describe fun(value: function|thread|userdata): any what to write instead
---@return string
function native.json_encode(value, describe) end

--- `[{ id, position, velocity, yaw, mode }]`
---@param world gait.World
---@return string
function native.pawns_as_json(world) end

--- Applies all or none.
---@param world gait.World
---@param inputs table[] `[{ pawn, move, yaw, jump, stop_jump, crouch }]`, as decoded
---@return true? ok
---@return string? why
function native.apply_inputs(world, inputs) end

--- The last tick's events, with ids in place of handles.
---@param world gait.World
---@param wanted table? only those whose type or pawn's id is a key here
---@return table[]
function native.last_events(world, wanted) end

-- Files

--- Nothing for a file that is missing or empty.
---@param path string
---@return integer? stamp changes when the file is written or replaced
---@return number age seconds since then
function native.stamp(path) end

---@param path string
---@return integer? hash of the content
function native.digest(path) end

---@param path string
---@return string?
---@return string? why
function native.real_path(path) end

--- Replaces or makes a file, atomically and synced; bindings/server/replace.h has the details. With `done` it returns
--- nothing at once, and the loop calls `done` with the results. Replacements happen in the order of the calls.
---@param path string
---@param bytes string
---@param done fun(ok: true?, why: string?)?
---@param atomic_only boolean? fail where the file could only be overwritten in place
---@return true? ok
---@return string? why
function native.replace_file(path, bytes, done, atomic_only) end

--- Takes a saved game for this process, until the result is collected.
---@param path string
---@return userdata? lock
---@return string? why
function native.lock_save(path) end

--- See saves/format.lua.
---@param root table
---@param describe fun(object: any): string?, table?
---@param header string
---@param limit integer bytes
---@return string bytes
---@return gait.SaveTrail
function native.encode_save(root, describe, header, limit) end

--- The XXH3 hash of the first `count` bytes.
---@param bytes string
---@param count integer
---@return integer
function native.checksum(bytes, count) end

---@param path string
---@param on_event fun()
---@return { close: fun(self) }?
---@return string? why
function native.watch_folder(path, on_event) end

--- It is no failure if it exists.
---@param path string
---@return true? ok
---@return string? why
function native.make_folder(path) end

-- Checking

---@param path string
---@param scale number
---@param up "y"|"z"
---@param least_cosine number of a walkable slope
---@return gait.Survey?
---@return string? why
function native.survey_level(path, scale, up, least_cosine) end

--- Returns "child" in a copy of the process, and here how that copy ended. Call it before the loop is prepared.
---@return "child"|"succeeded"|"failed"?
---@return string? why
function native.fork_and_wait() end

-- Sockets

---@param host string
---@return string? number the IP address
---@return boolean|string loopback or why there is none
function native.resolve(host) end

---@class gait.Connection : gait.Transport
---@field on_change fun(self, callback: fun(only_sent: boolean))
---@field detach fun(self): integer? gives its descriptor away, and closes
---@field abort fun(self) closes at once
---@field probe fun(self) closes if the peer is known to be gone

---@param number string
---@param port integer
---@param on_client fun(connection: gait.Connection)
---@return integer? port
---@return string? why
function native.listen(number, port, on_client) end

--- `answer` returns the status, the body and its type, which is plain text by default.
---@param answer fun(method: string, path: string, host: string?): integer, string, string?
---@return true? ok
---@return string? why
function native.http_start(answer) end

--- Takes over a client's socket.
---@param descriptor integer
function native.http_adopt(descriptor) end

--- Writes what the connections were given to send.
function native.flush_connections() end

--- Raises the limit on open files as far as it may.
---@param wanted integer
---@return integer allowed
function native.allow_descriptors(wanted) end

--- Compares in constant time.
---@param guess string
---@param secret string
---@return boolean
function native.is_secret(guess, secret) end

---@param path string of luv's shared library
---@param run_callback fun(fn: function, ...): ...
---@return table? luv
---@return string? why
function native.load_luv(path, run_callback) end

-- The client, whose one socket blocks

---@param number string
---@param port string
---@return true? ok
---@return string? why
function native.connect(number, port) end

---@param text string
function native.send(text) end

--- Nothing once the connection has closed.
---@return string?
function native.receive() end

---@return boolean
function native.is_terminal() end

--- Nothing after Ctrl-D, or if `on_input` returns nothing.
---@param prompt string
---@param on_input fun(): string? called when the socket can be read; returns lines to show above the prompt
---@param complete fun(line: string): string?, string? returns what to insert, and lines to show
---@param history_file string?
---@return string?
function native.edit_line(prompt, on_input, complete, history_file) end

---@param line string
---@param history_file string?
function native.remember_line(line, history_file) end

return native
