--- Takes `pawn.hidden` and `pawn:share` back with the world, in a rewind or a reload that fails. They are no part of
--- the world's state, so each change to them is noted here.
local history = require "gait.server.history"
local hooks = require "gait.server.hooks"
local served = require "gait.server.served"

local changes = {}

local MAX_BYTES = 32 << 20 -- past which the oldest changes can no longer be taken back
local NOTE_BYTES = 300 -- that a change takes besides its values
local TRIM_EVERY = 64 -- ticks

---@class gait.SharedChange
---@field tick integer
---@field pawn gait.Pawn
---@field key string? none for `hidden`
---@field old any
---@field new any
---@field bytes integer

--- From `first` to `last`, oldest first.
---@type table<integer, gait.SharedChange>
local noted, first, last, bytes = {}, 1, 0, 0

--- Until the next tick a rewind can be undone. Meanwhile the changes after `kept` are taken back, and those after
--- `future` have been made since the rewind. None up to `untouched` has been taken back by it or by those before it.
---@type { kept: integer, future: integer, untouched: integer }?
local rewind

local loads, is_applying = {}, false

local function forget(index)
  bytes, noted[index] = bytes - noted[index].bytes, nil
end

local function forget_first()
  forget(first)
  first = first + 1
end

--- Call it after a change. For `hidden` there is only the pawn.
---@param pawn gait.Pawn
---@param key string?
---@param old_values table?
---@param new any
---@param size integer?
function changes.note(pawn, key, old_values, new, size)
  if is_applying then return end
  local old = old_values and old_values[key]
  if not key then old, new = not pawn.hidden, pawn.hidden end
  local change = { tick = served.world.tick, pawn = pawn, key = key, old = old, new = new }
  change.bytes = NOTE_BYTES + (size or 0)
  noted[last + 1], last, bytes = change, last + 1, bytes + change.bytes
  while bytes > MAX_BYTES do
    forget_first()
  end
end

local function set(change, value)
  if change.key then change.pawn:share(change.key, value) else change.pawn.hidden = value end
end

--- This fails for a pawn that does not exist at the moment, which is set right by the rewind that brings it back.
local function apply(change, value)
  is_applying = true
  pcall(set, change, value)
  is_applying = false
end

local function take_back_after(index)
  while last > index and last >= first do
    apply(noted[last], noted[last].old)
    forget(last)
    last = last - 1
  end
end

hooks.add("before_load", function() table.insert(loads, last) end)

hooks.add("after_load", function(ok)
  local start = table.remove(loads)
  if start and not ok then take_back_after(start) end
end)

hooks.add("restored", function()
  if rewind then take_back_after(rewind.future) end
  local kept = last
  while kept >= first and noted[kept].tick > served.world.tick do
    apply(noted[kept], noted[kept].old)
    kept = kept - 1
  end
  local untouched = math.min(kept, rewind and rewind.untouched or kept)
  for index = math.max(untouched + 1, first), kept do
    apply(noted[index], noted[index].new)
  end
  rewind = { kept = kept, future = last, untouched = untouched }
end)

local function give_up_future(kept, future)
  local to = math.max(kept, first - 1)
  for index = to + 1, last do
    if index <= future then
      forget(index)
    else
      local change = noted[index]
      noted[index], to = nil, to + 1
      noted[to] = change
    end
  end
  last = to
end

hooks.add("before_tick", function()
  if rewind then give_up_future(rewind.kept, rewind.future) end
  rewind = nil
  if first > last or served.world.tick % TRIM_EVERY ~= 0 then return end
  local oldest = history.range()
  while first <= last and noted[first].tick <= oldest do
    forget_first()
  end
end)

return changes
