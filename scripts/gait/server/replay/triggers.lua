--- Keeps `enter` and `exit` paired across a rewind, which moves pawns into and out of triggers without a tick.
--- The events that make up the difference wait for the next tick. So their handlers do not disturb the world that was
--- sought, and seeking to and fro raises none.
local handlers = require "gait.server.handlers"
local hooks = require "gait.server.hooks"
local native = require "gait.native"
local served = require "gait.server.served"

local triggers = {}

--- From a rewind until the next tick: the pairs as the scripts last heard of them.
---@type table?
local heard

function triggers.before_rewind()
  heard = heard or native.trigger_pairs(served.world)
end

--- Raises an event for each of `list` that is not among `others`.
local function raise_missing(name, list, others)
  local triggers_of = {}
  for i = 1, #others, 2 do
    triggers_of[others[i]] = triggers_of[others[i]] or {}
    triggers_of[others[i]][others[i + 1]] = true
  end
  for i = 1, #list, 2 do
    local pawn, trigger = list[i], list[i + 1]
    if not (triggers_of[pawn] and triggers_of[pawn][trigger]) then
      local event = { type = name, collider = trigger }
      handlers.emit(name, pawn, event)
      hooks.run("event", name, pawn, event)
    end
  end
end

hooks.add("before_tick", function()
  if not heard then return end
  local before, now = heard, native.trigger_pairs(served.world)
  heard = nil
  raise_missing("exit", before, now)
  raise_missing("enter", now, before)
end)

return triggers
