--- Hands the served world's changes to the history and the recorder. Those of a script that fails to load are dropped,
--- since the world has been taken back to before them.
local hooks = require "gait.server.hooks"
local loop = require "gait.server.loop"
local native = require "gait.native"
local served = require "gait.server.served"

local changes = {}

-- Changes wait here until the first of these is reached. So a tick costs one call, and a crash loses little.
local BATCH_SECONDS = 0.5 -- simulated
local BATCH_BYTES = 64 << 10
local LONGEST_WAIT = 0.25 -- real seconds

--- Why changes are handed on: a tick has filled a batch, real time has passed, or somebody asked. For a rewind the
--- journal is empty, and the world is in another state.
---@alias gait.Occasion "tick"|"time"|"rewind"|"request"

---@alias gait.ChangeListener fun(journal: gait.Journal, occasion: gait.Occasion)

--- Each with whether it needs steps to be checked.
---@type table<gait.ChangeListener, boolean>
local listeners = {}

--- It exists while anybody listens.
---@type gait.Journal?
local pending
local ticks_to_batch = 0

--- Listeners are called even if nothing has changed, and must copy what they keep.
---@param occasion gait.Occasion
function changes.hand_on(occasion)
  if not pending then return end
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

local function check_steps_if_wanted()
  local any_checked = false
  for _, wanted in pairs(listeners) do
    any_checked = any_checked or wanted
  end
  if pending then pending:check_steps(any_checked) end
end

local function follow_world()
  pending = native.journal()
  pending:follow(served.world)
  check_steps_if_wanted()
end

local function set_listener(listener, checked)
  listeners[listener] = checked
  check_steps_if_wanted()
end

--- The changes that `take_back` makes are not noted. Listeners hear only that there has been a rewind.
---@param take_back fun()
function changes.rewind(take_back)
  changes.hand_on "request"
  if not pending then return take_back() end
  pending:release()
  pending = nil
  local _ <close> = setmetatable({}, {
    __close = function()
      follow_world()
      changes.hand_on "rewind"
    end,
  })
  take_back()
end

--- It hears of every change from now on.
---@param listener gait.ChangeListener
---@param checked boolean whether each step is to have its check, which costs a look at every pawn
function changes.listen(listener, checked)
  changes.hand_on "request"
  if not pending then
    follow_world()
    ticks_to_batch = math.floor(BATCH_SECONDS * served.world.tick_rate)
    timer.at = native.now() + LONGEST_WAIT
  end
  set_listener(listener, checked)
end

---@param listener gait.ChangeListener
function changes.ignore(listener)
  set_listener(listener, nil)
end

hooks.add("after_tick", function()
  if not pending then return end
  ticks_to_batch = ticks_to_batch - 1
  if pending:add_mark() < BATCH_BYTES and ticks_to_batch > 0 then return end
  ticks_to_batch = math.floor(BATCH_SECONDS * served.world.tick_rate)
  changes.hand_on "tick"
end)
hooks.add("before_load", function() changes.hand_on "request" end)
hooks.add("after_load", function(ok)
  if pending and not ok then pending:clear() end
  changes.hand_on "time"
end)

return changes
