--- The open pages, and the times at which they are sent frames and news.
local Tab = require "gait.server.view.tab"
local arc = require "gait.server.view.arc"
local clock = require "gait.server.clock"
local faults = require "gait.server.view.faults"
local hooks = require "gait.server.hooks"
local loop = require "gait.server.loop"
local native = require "gait.native"
local news = require "gait.server.view.news"
local served = require "gait.server.served"

local tabs = { MAX = 16 }

-- Seconds
local GLANCE = 0.1 -- between looks at a world that no tick changes: the console still can
local PACKET_GAP = 0.04 -- at most, between two chances for a predicting client to be sent a snapshot
local ROUNDUP = 0.5 -- between looks at what no hook announces, such as a modifier
local PROMPT = 0.02 -- from a change to its news, so that a burst of changes is told once

local TUNING_SHARE = 0.02 -- of the time, at most, for describing a tuning that keeps changing

---@type table<gait.Session, gait.Tab>
local open = {}
local roundup_at, tuning_at, tuning_changed = 0.0, 0.0, false
local timer ---@type gait.LoopTimer

local function describe_pawn(id)
  local pawn = id > 0 and served.world:pawn(id)
  if not pawn then return { id = 0 } end
  local values = pawn:tuning()
  return { id = id, profile = pawn.profile, max_slope = values.max_slope, arc = arc.of(values) }
end

local function tell_tuning()
  local began, tuned = os.clock(), news.tuning()
  tuning_changed = false
  for _, tab in pairs(open) do
    tab:tell("tuning", tuned)
    tuning_changed = tuning_changed or tab.session:is_behind()
  end
  tuning_at = native.now() + math.min((os.clock() - began) / TUNING_SHARE, ROUNDUP)
end

local function round_up()
  local pace, wrong, players = news.clock(), { list = faults.list() }, news.players()
  for _, tab in pairs(open) do
    tab:tell("clock", pace)
    tab:tell("faults", wrong)
    tab:tell("zones", news.zones())
    tab:tell("chosen", describe_pawn(tab.chosen))
    tab:tell("players", players)
    tab:tell("connection", news.connection(tab.chosen))
  end
end

timer = loop.timer(function()
  for session, tab in pairs(open) do
    if tab.socket:closed() then
      open[session] = nil
      tab:let_go()
    end
  end
  if next(open) == nil then return end
  local time = native.now()
  timer.at = time + GLANCE
  for _, tab in pairs(open) do
    if clock.paused or time > tab.sent_at + GLANCE then tab:offer_frame(time) end
    tab:send_packets()
    if tab.driver then timer.at = math.min(timer.at, time + PACKET_GAP) end
  end
  if tuning_changed and time >= tuning_at then tell_tuning() end
  if time < roundup_at then return end
  roundup_at = time + ROUNDUP
  round_up()
end)

--- Has the pages brought up to date in a moment.
function tabs.refresh()
  if next(open) then roundup_at, timer.at = 0, math.min(timer.at, native.now() + PROMPT) end
end

local function retune()
  tuning_changed = true
  tabs.refresh()
end

--- Returns nil if there are too many.
---@param session gait.Session
---@return gait.Tab?
function tabs.add(session)
  local count = 0
  for _, tab in pairs(open) do
    if not tab.socket:closed() then count = count + 1 end
  end
  if not open[session] and count < tabs.MAX then open[session] = Tab.new(session) end
  retune()
  return open[session]
end

---@param session gait.Session
---@return gait.Tab?
function tabs.find(session)
  return open[session]
end

--- Takes the pawn from any other page that is playing it.
---@param taker gait.Tab
---@param pawn gait.Pawn
function tabs.hand_over(taker, pawn)
  for _, tab in pairs(open) do
    if tab ~= taker and tab.held and tab.held.pawn == pawn then tab:oust() end
  end
end

hooks.add("before_step", function()
  for _, tab in pairs(open) do
    if tab.socket:closed() then tab:let_go() else tab:steer() end
  end
end)

hooks.add("after_tick", function()
  for _, tab in pairs(open) do
    tab:keep_yaw()
    tab:sample()
    tab:offer_frame(native.now())
    tab:send_packets()
  end
end)

hooks.add("rewind", function()
  for _, tab in pairs(open) do
    tab:keep_yaw()
  end
  retune()
end)

hooks.add("stopping", function()
  for _, tab in pairs(open) do
    tab:stop_predicting()
  end
end)

hooks.add("tuning", retune)
hooks.add("after_load", retune)
hooks.add("reloaded", tabs.refresh)
hooks.add("pace", tabs.refresh)
hooks.add("log", function(entry)
  if entry.level == "error" then tabs.refresh() end
end)

return tabs
