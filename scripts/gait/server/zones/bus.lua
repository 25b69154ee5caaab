--- Messages and the bucket of NATS, for coroutines that read straight down.
---
--- A routine is a coroutine of the zones' own, which scripts never see. `request`, `sleep`, `get`, `swap` and `scan`
--- suspend the running one, and the loop resumes it between ticks.
local format = require "gait.server.saves.format"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"

local bus = {
  instance = native.to_base64url(native.random_bytes(12)), -- of this process
  is_away = false, -- whether the last call to the bucket failed

  --- By the second word of a subject. Each gets the bytes, the subject to reply to, and the subject.
  ---@type table<string, fun(bytes: string, reply: string, subject: string)>
  receivers = {},
}

local RETRY = 0.1 -- seconds between two tries at the bucket
local ALARM_PERIOD = 0.02
local INBOX = "gait.reply." .. bus.instance .. "."

--- The routines that wait: by a job's id or a reply's subject, and the reverse.
---@type table<integer|string, thread>, table<thread, integer|string>
local waiting, awaited = {}, {}

--- When each routine's sleep or request ends.
---@type table<thread, number>
local deadlines = {}

local requests = 0
local alarm ---@type gait.LoopTimer

---@param routine thread
function bus.resume(routine, ...)
  if awaited[routine] then waiting[awaited[routine]] = nil end
  awaited[routine], deadlines[routine] = nil, nil
  local ok, why = coroutine.resume(routine, ...)
  if ok then return end
  log.repeating("zones", "error", "internal error: " .. tostring(why), debug.traceback(routine))
  coroutine.close(routine)
end

--- Runs `fn` at once, as far as its first wait.
---@param fn function
---@return thread
function bus.start(fn, ...)
  local routine = coroutine.create(fn)
  bus.resume(routine, ...)
  return routine
end

local function suspend(key, seconds)
  local routine = coroutine.running()
  if key then waiting[key], awaited[routine] = routine, key end
  if seconds then
    deadlines[routine] = native.now() + seconds
    alarm.at = math.min(alarm.at, deadlines[routine])
  end
  return coroutine.yield()
end

local function ring()
  local now, due = native.now(), {}
  for routine, deadline in pairs(deadlines) do
    if deadline <= now then due[#due + 1] = routine end
  end
  for _, routine in ipairs(due) do
    if (deadlines[routine] or math.huge) <= now then bus.resume(routine) end
  end
  if next(deadlines) then alarm.at = now + ALARM_PERIOD end
end

---@param seconds number
function bus.sleep(seconds)
  suspend(nil, seconds)
end

local function deliver(key, ...)
  if waiting[key] then
    bus.resume(waiting[key], ...)
  elseif type(key) == "string" then
    local receiver, bytes, reply = bus.receivers[key:match "^gait%.(%l+)"], ...
    if receiver then bus.start(receiver, bytes, reply, key) end
  end
  return key ~= nil
end

local is_draining = false

local function drain()
  while deliver(native.nats_take(0)) do
    if loop.out_of_time() then return loop.defer(drain) end
  end
  is_draining = false
end

local function on_ready()
  if not is_draining then loop.defer(drain) end
  is_draining = true
end

--- Blocks the thread until the routine has ended, and resumes no other. Returns false if the time ran out, or if the
--- routine waits for something other than the bucket. It then goes on from the loop.
---@param routine thread
---@param seconds number
---@return boolean
function bus.hurry(routine, seconds)
  local deadline = native.now() + seconds
  while math.type(awaited[routine]) do
    if not deliver(native.nats_take(deadline - native.now(), awaited[routine] --[[@as integer]])) then
      bus.is_away = true
      return false
    end
  end
  return coroutine.status(routine) == "dead"
end

--- Stands in for the loop before it runs. Returns false if the time ran out.
---@param is_done fun(): boolean
---@param seconds number
---@return boolean
function bus.run_until(is_done, seconds)
  local deadline = native.now() + seconds
  while not is_done() do
    if native.now() > deadline then return false end
    deliver(native.nats_take(ALARM_PERIOD))
    if native.now() >= alarm.at then
      alarm.at = math.huge
      ring()
    end
  end
  return true
end

---@param settings gait.NatsSettings
---@param zone string
---@return true? ok
---@return string? why
function bus.connect(settings, zone)
  alarm = loop.timer(ring, true)
  local subjects = { INBOX .. "*", "gait.status", "gait.topic", "gait.*.to." .. zone }
  return native.nats_connect(settings, subjects, on_ready)
end

local function no_objects()
  error("it holds an object of no known type", 0)
end

---@param message table of plain data
---@return string
function bus.encode(message)
  return (format.encode(message, function() end))
end

---@param bytes string
---@return table?
function bus.decode(bytes)
  return (format.decode(bytes, no_objects))
end

--- Returns the answer, or nil and whether it is certain that nobody listens.
---@param verb string
---@param zone string
---@param bytes string
---@param seconds number
---@return string? answer
---@return boolean? is_absent
function bus.request(verb, zone, bytes, seconds)
  requests = requests + 1
  native.nats_publish(("gait.%s.to.%s"):format(verb, zone), bytes, INBOX .. requests)
  local answer = suspend(INBOX .. requests, seconds)
  if answer == "" then return nil, true end -- NATS itself sends this
  return answer, false
end

local function note_away(why)
  if not bus.is_away then log.repeating("nats", "warn", "NATS is away, so no pawn can cross: " .. why) end
  bus.is_away = true
end

--- Tries until NATS answers.
local function read(kind, key, text)
  while true do
    local revision, value = suspend(native.nats_begin(kind, key, text))
    if revision then
      bus.is_away = false
      return revision, value
    end
    note_away(value)
    bus.sleep(RETRY)
  end
end

--- A key that was never written has the revision 0 and the value "".
---@param key string
---@return integer revision
---@return string value
function bus.get(key)
  return read("get", key)
end

--- The keys that match `pattern` and have `text` in the first line of their value.
---@param pattern string
---@param text string
---@return string[]
function bus.scan(pattern, text)
  local _, packed = read("scan", pattern, text)
  local keys, at = {}, 1
  while at <= #packed do
    keys[#keys + 1], at = ("s"):unpack(packed, at)
  end
  return keys
end

--- Compare-and-swap. A write that gets no answer may still have happened or be on its way, so this goes on until the
--- outcome is certain. For that, nobody else may ever write the same value.
---@param key string
---@param expected integer the revision to replace
---@param value string
---@return "done"|"conflict"|"refused" outcome
---@return integer revision as it is now
---@return string detail the other's value after a conflict, or why NATS refused
function bus.swap(key, expected, value)
  local is_in_doubt = false
  while true do
    local revision, why, is_refusal = suspend(native.nats_begin("update", key, value, expected))
    if revision then
      bus.is_away = false
      return "done", revision, ""
    end
    if not is_refusal then note_away(why) end
    is_in_doubt = is_in_doubt or not is_refusal
    local current, found = bus.get(key)
    if current ~= expected then return found == value and "done" or "conflict", current, found end
    if not is_in_doubt then return "refused", current, why end
    bus.sleep(RETRY)
  end
end

return bus
