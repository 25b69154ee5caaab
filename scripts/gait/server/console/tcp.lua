--- The console's TCP listener, and the ending of connections that would otherwise stay for ever.
local Session = require "gait.server.console.session"
local log = require "gait.server.log"
local loop = require "gait.server.loop"
local native = require "gait.native"

local tcp = {}

local MAX_CLIENTS = 4096
local SPARE_DESCRIPTORS = 64 -- so that files can still be read when the console is full
local SWEEP = 0.5

-- Seconds that a connection may take...
local TO_GIVE_TOKEN = 30
local TO_READ_LAST_REPLIES = 60
local TO_CLOSE = 2 -- once it has been sent everything

---@type table<gait.Connection, { session: gait.Session, opened: number, ended: number? }>
local clients = {}
local count = 0
local timer ---@type gait.LoopTimer

local function is_overdue(connection, client, time)
  if not client.session.leaving then return not client.session.admitted and time > client.opened + TO_GIVE_TOKEN end
  client.ended = client.ended or time
  return time > client.ended + (connection:unsent() > 0 and TO_READ_LAST_REPLIES or TO_CLOSE)
end

timer = loop.timer(function()
  local time = native.now()
  for connection, client in pairs(clients) do
    if is_overdue(connection, client, time) then
      connection:abort()
    elseif client.session:busy_for() > SWEEP then
      -- Only a request that waits ends with its client. Quick ones run even if they were sent just before a close.
      connection:probe()
    end
  end
  if count > 0 then timer.at = time + SWEEP end
end, true)

local function turn_away(connection, limit)
  log.repeating("full", "warn", ("turned a client away: the console is full, with %d"):format(limit))
  connection:send(("error: too many clients: the limit is %d\n"):format(limit))
  native.flush_connections()
  connection:abort()
end

local function welcome(connection, token)
  local session = Session.open(connection, token)
  clients[connection], count = { session = session, opened = native.now() }, count + 1
  timer.at = math.min(timer.at, native.now() + SWEEP)
  connection:on_change(function(only_sent)
    if only_sent and not session.stalled then return end
    if connection:closed() and clients[connection] then clients[connection], count = nil, count - 1 end
    session:wake()
  end)
end

--- Fills in the address's port if that was 0.
---@param address gait.Address
---@param token string?
---@return true? ok
---@return string? why
function tcp.listen(address, token)
  local descriptors = native.allow_descriptors(MAX_CLIENTS + SPARE_DESCRIPTORS)
  local limit = math.max(descriptors - SPARE_DESCRIPTORS, descriptors // 2)
  local port, why = native.listen(address.number, address.port, function(connection)
    if count < limit then welcome(connection, token) else turn_away(connection, limit) end
  end)
  if not port then return nil, why end
  address.port = port
  return true
end

return tcp
