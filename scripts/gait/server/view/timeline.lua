--- The page's timeline of a live world. After a rewind, the way forward depends on what has changed since:
--- with no change it is the history, under other tuning the old inputs are played again, and any other change ends it.
local clock = require "gait.server.clock"
local commands = require "gait.server.commands"
local history = require "gait.server.history"
local hooks = require "gait.server.hooks"
local retake = require "gait.server.replay.retake"
local served = require "gait.server.served"
local tick = require "gait.server.tick"

local fail = require("gait.server.console.arguments").fail

--- A recording has a timeline of its own, with the same functions.
---@class gait.Timeline
---@field range fun(): integer, integer, integer the first tick that can be reached, the last, and the present one
---@field seek fun(session: gait.Session, tick: integer) pauses, and goes to the nearest tick that can be reached
---@field step fun(session: gait.Session) pauses, and goes one tick on
local timeline = {}

--- The world's hash as a rewind and its handlers left it. It is nil once a tick has been taken.
---@type string?
local rewound_hash

hooks.add("rewind", function() rewound_hash = served.world:hash() end)
hooks.add("before_tick", function() rewound_hash = nil end)

function timeline.range()
  local now, first, last = served.world.tick, history.range()
  if not rewound_hash then return first, now, now end
  if now < last and served.world:hash() == rewound_hash then return first, last, now end
  return first, retake.last() or now, now
end

local function take_again()
  local ok, why = retake.step()
  if not ok then fail(why) end
end

function timeline.seek(session, wanted)
  local first, last = timeline.range()
  wanted = math.max(first, math.min(wanted, last))
  commands.built_in("seek").run(session, math.min(wanted, (select(2, history.range()))))
  while served.world.tick < wanted and retake.last() do
    take_again()
    session:breathe()
  end
end

function timeline.step(session)
  clock.set_paused(true)
  local now, _, last = served.world.tick, history.range()
  if now < last and served.world:hash() == rewound_hash and not history.is_retuned() then
    commands.built_in("seek").run(session, now + 1)
  elseif rewound_hash and retake.last() then
    take_again()
  else
    tick.run()
  end
end

return timeline
