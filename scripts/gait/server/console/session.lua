--- One client of the console, over any transport. Each has a coroutine that reads a line, answers it and lets the
--- next client have a turn, so replies come in order and a request that waits holds up nobody else.
local arguments = require "gait.server.console.arguments"
local calls = require "gait.server.calls"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"
local rpc = require "gait.server.console.rpc"
local strings = require "gait.server.strings"
local syntax = require "gait.server.console.syntax"
local tasks = require "gait.server.tasks"
local text = require "gait.server.console.text"
local watches = require "gait.server.console.watches"

-- Together these bound the memory that a client can hold.
local MAX_LINE = 4 << 20
local MAX_STRANGERS_LINE = 4 << 10
local MAX_REPLY = 8 << 20
local MAX_PRINTED = 1 << 20 -- in one request
local UNSENT_TO_PAUSE = 256 << 10 -- its next request waits
local UNSENT_TO_DROP = 2 << 20 -- what it watches is dropped
local LARGE = 2 << 20 -- a request and reply whose garbage is not left lying

--- Its owner calls `session:wake()` whenever input has come, output has gone, or it has closed.
---@class gait.Transport
---@field read_line fun(self, limit: integer): string?, ("too long"|"http"|"utf-16"|"end")?, string? nothing while it
--- has no whole line; after "too long", the line's first byte
---@field send fun(self, text: string) whole lines
---@field unsent fun(self): integer bytes
---@field finish fun(self) closes once all is sent
---@field closed fun(self): boolean

---@class gait.Session
---@field transport gait.Transport
---@field token string? that it must give
---@field admitted boolean
---@field wrong_tokens integer
---@field typed boolean whether the request in hand is JSON-RPC
---@field leaving boolean set it to close the connection after the reply
---@field stalled boolean? whether it waits for output to go
---@field unfinished { code: string, line_count: integer, why: string }?
---@field continuation string? the answer to a line of unfinished Lua, for a client that shows a prompt
---@field private thread thread?
---@field private turn fun()
---@field private awake boolean
---@field private task gait.Task? that the request in hand waits for
---@field private request { began: number, printed: integer, output: string[]? }?
---@field private dropped integer
local Session = { NOT_ADMITTED = "this console needs a token first: auth TOKEN", count = 0 }
Session.__index = Session

function Session:wake()
  if self.awake or not self.thread then return end
  self.awake = true
  loop.defer(self.turn)
end

--- Whether it must wait for its client to read.
---@private
function Session:stall()
  self.stalled = self.transport:unsent() > UNSENT_TO_PAUSE
  return self.stalled
end

--- For a long command: lets ticks and other clients go first if its time is up, or its client is slow to read.
function Session:breathe()
  if loop.out_of_time() then
    self:wake()
    coroutine.yield()
  end
  while self:stall() do
    coroutine.yield()
  end
end

---@param line string
function Session:send(line)
  self.transport:send(line)
end

--- Sends part of a reply in text, unless it is too long.
---@param lines string
---@return boolean
function Session:send_lines(lines)
  local indented = #lines <= MAX_REPLY and native.prefix_lines("  ", lines)
  if not indented or #indented > MAX_REPLY then return false end
  self:send(indented)
  return true
end

---@return boolean
function Session:is_behind()
  return self.transport:unsent() > UNSENT_TO_DROP
end

--- The seconds for which the request in hand has been under way, or 0.
---@return number
function Session:busy_for()
  return self.request and native.now() - self.request.began or 0
end

--- Counts a line that could not be pushed.
function Session:drop()
  self.dropped = self.dropped + 1
end

--- Sends what nobody asked for just then. A client that is behind loses it, and is told how much when it catches up.
---@param line string with its line end
---@param typed boolean
function Session:push(line, typed)
  if self:is_behind() then return self:drop() end
  if self.dropped > 0 then
    self:send(typed and rpc.notification("dropped", { count = self.dropped })
      or ("* dropped %d lines, which were not read in time\n"):format(self.dropped))
    self.dropped = 0
  end
  self:send(line)
end

--- Runs one request.
---@param fn function
---@return gait.Refusal? refusal
---@return any result
---@return string[]? output what it printed, if the request is typed
function Session:attempt(fn, ...)
  local request = { began = native.now(), printed = 0 }
  self.request = request
  local ok, result = pcall(fn, ...)
  self.request = nil
  if ok then return nil, result, request.output end
  if type(result) == "table" then return result, nil, request.output end
  return { message = strings.without_own_place(tostring(result)), code = -32000 }, nil, request.output
end

---@private
function Session:print_in_reply(request, line)
  if request.printed > MAX_PRINTED then return end
  request.printed = request.printed + #native.printable(line:sub(1, MAX_PRINTED)) + #"  \n"
  if request.printed > MAX_PRINTED then line = "(what is printed past 1 MB is left out)" end
  if not self.typed then return self:send_lines(line) end
  request.output = request.output or {}
  table.insert(request.output, line)
end

--- What a handler or a task prints after the reply is pushed, if the console made it.
---@private
function Session:origin(of_script)
  local request, typed = self.request, self.typed
  local function take(line)
    if self.request == request then
      self:print_in_reply(request, line)
    elseif of_script or not self.thread then
      return false
    else
      line = strings.shorten(line, MAX_PRINTED)
      self:push(typed and rpc.notification("print", { text = line }) or native.prefix_lines("* ", line), typed)
    end
    return true
  end
  return { script = of_script, print = take }
end

--- Runs Lua for this client within the budget, and waits while it does.
---@param kind string
---@param fn function
---@param of_script boolean
---@return table results as from table.pack
function Session:run_task(kind, fn, of_script, ...)
  local fault, results
  local function on_end(_, ...)
    fault, results = ..., table.pack(select(2, ...))
    self:wake()
  end
  local outer = calls.origin
  calls.origin = self:origin(of_script)
  local task = tasks.start(kind, fn, on_end, ...)
  calls.origin, self.task = outer, task
  while not results do
    coroutine.yield()
  end
  self.task = nil
  if not fault then return results end
  local concerns_others = of_script or fault.exceeded
  if concerns_others then calls.report(fault, task.site) end
  return arguments.fail(concerns_others and calls.describe(fault, task.site) or fault.message)
end

---@private
function Session:handle_fault(why, start)
  if why == "too long" then
    local limit = self.admitted and ("%d MB"):format(MAX_LINE >> 20) or ("%d KB"):format(MAX_STRANGERS_LINE >> 10)
    local protocol = syntax.is_json(start or "") and not self.unfinished and rpc or text
    protocol.refuse(self, "the line is too long: the limit is " .. limit)
    return
  end
  self.leaving = true
  if why == "http" then
    log.repeating("http", "warn", "closed a connection to the console that spoke HTTP")
  elseif why == "utf-16" then
    text.refuse(self, "this is UTF-16; the console reads UTF-8")
  else
    text.give_up(self)
  end
end

--- Returns false if there is nothing to do yet.
---@private
function Session:handle_next()
  if self:stall() then return false end
  local line, why, start = self.transport:read_line(self.admitted and MAX_LINE or MAX_STRANGERS_LINE)
  if line then
    self.typed = not self.unfinished and syntax.is_json(line)
    local protocol = self.typed and rpc or text
    protocol.handle(self, line)
    if #line + self.transport:unsent() > LARGE then native.collect_soon() end
  elseif why then
    self:handle_fault(why, start)
  end
  return (line or why) ~= nil
end

---@private
function Session:serve()
  while true do
    if self:handle_next() then self:wake() end
    if self.leaving then return end
    coroutine.yield()
  end
end

---@private
function Session:close()
  local thread = self.thread --[[@as thread]]
  self.thread, self.request, self.unfinished, Session.count = nil, nil, nil, Session.count - 1
  watches.remove_all(self)
  if self.task then self.task:cancel() end
  coroutine.close(thread)
  self.transport:finish()
end

---@package
function Session:take_turn()
  self.awake = false
  if not self.thread then return end
  if self.transport:closed() then return self:close() end
  local ok, why = coroutine.resume(self.thread, self)
  if not ok then log.write("error", "internal error: " .. tostring(why), debug.traceback(self.thread)) end
  if coroutine.status(self.thread) == "dead" then self:close() end
end

---@param transport gait.Transport
---@param token string?
---@return gait.Session
function Session.open(transport, token)
  local session = setmetatable({
    transport = transport, token = token, admitted = not token, wrong_tokens = 0, typed = false, leaving = false,
    thread = coroutine.create(Session.serve), awake = false, dropped = 0,
  }, Session)
  session.turn = function() session:take_turn() end
  Session.count = Session.count + 1
  session:wake()
  return session
end

return Session
