--- Who owns each pawn. docs/zones.md gives the reasoning.
---
--- Every named pawn, and every other that has crossed, has a record in the bucket. Only its owner writes a record, by
--- compare-and-swap, and whatever the record says holds.
local activities = require "gait.server.activities"
local bus = require "gait.server.zones.bus"
local hooks = require "gait.server.hooks"
local loop = require "gait.server.loop"
local members = require "gait.server.members"
local native = require "gait.native"
local presence = require "gait.server.zones.presence"
local served = require "gait.server.served"

---@class gait.OwnerRecord
---@field owner string? none if the pawn was removed or never existed
---@field from string? the zone that handed it over
---@field stamp string? new with each claim and each hand-over, and kept in the owner's saved game
---@field bytes string? the pawn as it was handed over
---@field is_return boolean? the zone to which it was sent could not take it

--- A record that this zone owns.
---@class gait.Holding
---@field key string
---@field revision integer
---@field stamp string
---@field pawn gait.Pawn?
---@field bytes string? the pawn, while it is out of the world and the hand-over is not certain
---@field to string? the zone that it is going to, meanwhile

local owners = {
  AWAY = "NATS is away",
  held = {}, ---@type table<string, gait.Holding>
  of_pawn = setmetatable({}, { __mode = "k" }), ---@type table<gait.Pawn, gait.Holding>
}

local CLAIM_WAIT, LOAD_CLAIM_WAIT = 0.5, 5 -- seconds for which `spawn` waits for NATS
local NOBODY = "*"

local held, own = owners.held, presence.own
local serial = 0

---@return string unlike any other in any zone
function owners.unique()
  serial = serial + 1
  return bus.instance .. serial
end

---@param name string?
---@return string
function owners.key_of(name)
  return name and "pawn.n" .. native.to_base64url(name) or "pawn.u" .. owners.unique()
end

---@param key string
---@return string?
function owners.name_of(key)
  return key:find "^pawn%.n" and native.from_base64url(key:sub(#"pawn.n" + 1)) or nil
end

local function parse(value)
  local owner, from, stamp, way, at = value:match "^ (%S+) (%S+) (%S+) (%S+) %S+\n()"
  if not owner then return {} end
  return {
    owner = owner ~= NOBODY and owner or nil, from = from ~= NOBODY and from or nil, stamp = stamp,
    is_return = way == "back", bytes = at <= #value and value:sub(at) or nil,
  }
end

--- In a routine.
---@param key string
---@return gait.OwnerRecord
---@return integer revision
function owners.read(key)
  local revision, value = bus.get(key)
  return parse(value), revision
end

--- In a routine.
---@param key string
---@param expected integer
---@param record gait.OwnerRecord
---@return "done"|"conflict"|"refused" outcome
---@return integer revision
---@return any detail the record that is there after a conflict, or why NATS refused
function owners.write(key, expected, record)
  local line = (" %s %s %s %s %s\n"):format(record.owner or NOBODY, record.from or NOBODY, record.stamp,
    record.is_return and "back" or "forth", owners.unique())
  local outcome, revision, detail = bus.swap(key, expected, line .. (record.bytes or ""))
  return outcome, revision, outcome == "conflict" and parse(detail) or detail
end

--- The routine that works on each key, and then those that wait for it.
---@type table<string, thread[]>
local locks = {}

local Lock = {}

function Lock:__close()
  local queue = locks[self.key]
  table.remove(queue, 1)
  if queue[1] then loop.defer(function() bus.resume(queue[1]) end) else locks[self.key] = nil end
end

--- Waits until no other routine works on the key. Keep the result in a to-be-closed variable.
---@param key string
---@return table
function owners.lock(key)
  locks[key] = locks[key] or {}
  table.insert(locks[key], (coroutine.running()))
  if locks[key][2] then coroutine.yield() end
  return setmetatable({ key = key }, Lock)
end

---@param key string
---@param revision integer
---@param stamp string
---@param pawn gait.Pawn?
---@return gait.Holding
function owners.hold(key, revision, stamp, pawn)
  held[key] = { key = key, revision = revision, stamp = stamp, pawn = pawn }
  if pawn then owners.of_pawn[pawn] = held[key] end
  return held[key]
end

local function is_vacant(holding)
  return held[holding.key] == holding and not holding.bytes and (not holding.pawn or holding.pawn.removed)
end

--- An empty record stays, since a zone's older saved game may still hold the pawn.
local function release(holding)
  local _ <close> = owners.lock(holding.key)
  if not is_vacant(holding) then return end
  holding.to = NOBODY
  local outcome = owners.write(holding.key, holding.revision, { stamp = holding.stamp })
  holding.to = nil
  if outcome ~= "refused" then held[holding.key] = nil end
end

--- Frees the record if it has no pawn once the running script is done, which may yet spawn the name again.
---@param holding gait.Holding
function owners.review(holding)
  loop.defer(function()
    if is_vacant(holding) then bus.start(release, holding) end
  end)
end

--- Takes a key that has no owner. In a routine that has its lock.
---@param key string
---@return gait.Holding?
---@return string? why the owner, or another reason
function owners.claim(key)
  local stamp, revision = owners.unique(), 0
  while true do
    local outcome, current, found = owners.write(key, revision, { owner = own.name, stamp = stamp })
    if outcome == "done" then return owners.hold(key, current, stamp) end
    if outcome == "refused" then return nil, "NATS refuses a write: " .. found end
    -- A record of this zone's that holds a pawn is one that is just arriving.
    if found.owner and (found.owner ~= own.name or found.bytes) then return nil, found.owner end
    revision = current
  end
end

local function claim_now(key)
  local seconds = activities.loading() and LOAD_CLAIM_WAIT or CLAIM_WAIT
  local holding = held[key]
  if holding and holding.bytes then return nil, holding.to end
  if holding and not holding.to then return holding end
  if bus.is_away then return nil, owners.AWAY end
  if locks[key] then bus.hurry(locks[key][1], seconds) end
  if locks[key] then return nil, bus.is_away and owners.AWAY or own.name end

  local claimed ---@type gait.Holding?
  local why ---@type string?
  local is_done = bus.hurry(bus.start(function()
    local _ <close> = owners.lock(key)
    claimed, why = owners.claim(key)
    if claimed then owners.review(claimed) end
  end), seconds)
  if not is_done then return nil, owners.AWAY end
  return claimed, why
end

--- Makes `spawn` ask for a name before it uses it, and frees the names of pawns that are removed.
function owners.attach()
  local spawn = served.spawn
  function served.spawn_named(world, def)
    local pawn = spawn(world, def) -- first, so that a wrong option raises its error and claims nothing
    local holding, why = claim_now(owners.key_of(pawn.name))
    if not holding then
      pawn:remove()
      return nil, why
    end
    holding.pawn, owners.of_pawn[pawn] = pawn, holding
    return pawn
  end
  members.follow_method(members.PAWN, "remove", function(pawn)
    if owners.of_pawn[pawn] then owners.review(owners.of_pawn[pawn]) end
  end)
  -- A load that fails takes the world back, which removes the pawns that it spawned and revives those that it removed.
  hooks.add("after_load", function(ok)
    for key, holding in pairs(ok and {} or held) do
      local name = owners.name_of(key)
      holding.pawn = name and served.world:pawn(name) or holding.pawn
      if holding.pawn then owners.of_pawn[holding.pawn] = holding end
      if is_vacant(holding) then owners.review(holding) end
    end
  end)
end

return owners
