--- Hands the served world's changes to the history and the recorder. Those of a script that fails to load are dropped,
--- since the world has been taken back to before them.
local hooks = require "gait.server.hooks"
local loop = require "gait.server.loop"
local native = require "gait.native"
local served = require "gait.server.served"

local changes = {}

local LONGEST_WAIT = 0.25 -- seconds that a change stays here while no tick comes

--- Why changes are handed on: a tick has ended, real time has passed, they are a rewind, or somebody asked.
---@alias gait.Occasion "tick"|"time"|"rewind"|"request"

---@alias gait.ChangeListener fun(journal: gait.Journal, occasion: gait.Occasion)

---@type table<gait.ChangeListener, true>
local listeners = {}

--- It exists while anybody listens.
---@type gait.Journal?
local pending

--- Listeners are called even if nothing has changed, and must copy what they keep.
---@param occasion gait.Occasion
function changes.hand_on(occasion)
  if not pending then return end
  if occasion == "tick" then pending:add_mark() end
  for listener in pairs(listeners) do
    listener(pending, occasion)
  end
  if next(listeners) then return pending:clear() end
  pending:release()
  pending = nil
end

local timer ---@type gait.LoopTimer
timer = loop.timer(function()
  changes.hand_on "time"
  if pending then timer.at = native.now() + LONGEST_WAIT end
end, true)

--- It hears of every change from now on.
---@param listener gait.ChangeListener
function changes.listen(listener)
  changes.hand_on "request"
  listeners[listener] = true
  if pending then return end
  pending = native.journal()
  pending:follow(served.world)
  timer.at = native.now() + LONGEST_WAIT
end

---@param listener gait.ChangeListener
function changes.ignore(listener)
  listeners[listener] = nil
end

hooks.add("after_tick", function() changes.hand_on "tick" end)
hooks.add("before_load", function() changes.hand_on "request" end)
hooks.add("after_load", function(ok)
  if pending and not ok then pending:clear() end
  changes.hand_on "time"
end)

return changes
