--- One open page: the frames that it is sent, and the pawn that it has chosen and may be playing.
local clock = require "gait.server.clock"
local hooks = require "gait.server.hooks"
local native = require "gait.native"
local news = require "gait.server.view.news"
local rpc = require "gait.server.console.rpc"
local served = require "gait.server.served"

local SHORTEST_GAP = 0.012 -- seconds between frames: every tick at 60 Hz, with room for jitter
local LONGEST_GAP = 2
local RECORDS_A_SECOND = 60000 -- pawns and colliders, so that a larger world gets fewer frames
local MAX_UNSEEN = 8 -- frames on their way to the screen
local MAX_UNSENT = 64 << 10 -- bytes
local SILENCE = 5 -- seconds after which a page that has frozen or lost its network lets its pawn go

---@class gait.HeldInput
---@field pawn gait.Pawn
---@field move number[]
---@field crouch boolean
---@field yaw number
---@field predicted boolean whether the input is to come from the predicting client
---@field heard number when it was last renewed

---@class gait.Tab
---@field session gait.Session
---@field socket gait.ViewSocket
---@field chosen integer a pawn's id, or 0
---@field held gait.HeldInput?
---@field driver gait.ViewDriver? serves the page's predicting client, for as long as the hold lasts
---@field ousted boolean? another page has taken its pawn, and it has yet to answer by letting go
---@field unseen integer
---@field sent_at number
---@field private feed gait.ViewFeed
---@field private whole_at number when the next frame of the whole world may go
---@field private told table<string, string> the last line of each kind of news
local Tab = {}
Tab.__index = Tab

---@param session gait.Session
---@return gait.Tab
function Tab.new(session)
  return setmetatable({
    session = session, socket = session.transport, feed = native.view_feed(), chosen = 0, unseen = 0, sent_at = 0,
    whole_at = 0, told = {},
  }, Tab)
end

--- The page has forgotten the pawn that it chose before, so it is told all again even if this is the same one.
---@param id integer
function Tab:choose(id)
  self.chosen, self.told.chosen, self.whole_at = id, nil, 0
  self.feed:repeat_frame()
end

--- Notes where the chosen pawn is. Every tick is kept, however few frames are sent.
function Tab:sample()
  self.feed:sample(served.world, self.chosen)
end

--- Sends a frame unless it is too soon, or the page is behind. Between a large world's frames, a pawn that is being
--- played goes by itself.
---@param time number
function Tab:offer_frame(time)
  local whole = time >= self.whole_at
  if not (whole or self.held) or time < self.sent_at + SHORTEST_GAP then return end
  if self.unseen >= MAX_UNSEEN or self.socket:unsent() > MAX_UNSENT then return end
  self:sample()
  local sent, records = self.feed:send(served.world, self.socket, whole)
  if whole then self.whole_at = time + math.min(records / RECORDS_A_SECOND, LONGEST_GAP) end
  if sent then self.sent_at, self.unseen = time, self.unseen + 1 end
end

--- Sends a notification, unless it is the same as the last of its kind.
---@param method string
---@param params table
function Tab:tell(method, params)
  local line = rpc.notification(method, params)
  if line == self.told[method] or self.session:is_behind() then return end
  self.told[method] = line
  self.session:send(line)
end

local function clear_input(pawn)
  if pawn.removed then return end
  pawn:move(0, 0, 0)
  pawn:crouch(false)
  pawn:stop_jump()
end

--- Pawns that were let go after a rewind. They wait for the next tick, since a change now would end the way forward.
---@type table<gait.Pawn, true>
local abandoned = {}

--- And their drivers, likewise.
---@type gait.ViewDriver[]
local retired = {}

local function destroy_retired()
  while retired[1] do
    table.remove(retired):destroy()
  end
end

hooks.add("stopping", destroy_retired)

hooks.add("before_tick", function()
  destroy_retired()
  for pawn in pairs(abandoned) do
    abandoned[pawn] = nil
    clear_input(pawn)
  end
end)

local function is_rewound()
  local _, last, now = news.timeline.range()
  return now < last
end

function Tab:stop_predicting()
  if not self.driver then return end
  self.driver:hang_up()
  retired[#retired + 1], self.driver = self.driver, nil
  if not is_rewound() then destroy_retired() end
end

--- Waits for a new client's first packet.
function Tab:start_predicting()
  self:stop_predicting()
  self.driver = native.view_driver(served.world, self.socket)
end

function Tab:send_packets()
  if self.driver then self.driver:send(clock.paused and 0 or clock.timescale) end
end

function Tab:let_go()
  local held = self.held
  self.held, self.ousted = nil, nil
  if not held then return end
  self:stop_predicting()
  if is_rewound() then abandoned[held.pawn] = true else clear_input(held.pawn) end
end

--- Lets go for the sake of another page, and tells this one.
function Tab:oust()
  local pawn = self.held.pawn
  self:let_go()
  self.ousted = true
  self.session:send(rpc.notification("ousted", { id = pawn.id }))
end

--- Takes over a pawn, or renews the hold on it.
---@param pawn gait.Pawn
---@param move number[]
---@param crouch boolean
---@param yaw number? without it, the pawn is not turned
---@param predicted boolean
function Tab:hold(pawn, move, crouch, yaw, predicted)
  if self.held and self.held.pawn ~= pawn then self:let_go() end
  abandoned[pawn] = nil
  yaw = yaw or self.held and self.held.yaw or pawn.yaw
  self.held = { pawn = pawn, move = move, crouch = crouch, yaw = yaw, predicted = predicted, heard = native.now() }
end

--- Just before the step, so that the player has the last word on a pawn that a script steers too. The held
--- input serves until the predicting client is ready, and for the single ticks of a pause, which it cannot foresee.
function Tab:steer()
  local held = self.held
  if not held then return end
  if held.pawn.removed or native.now() > held.heard + SILENCE then return self:let_go() end
  local pawn, move = held.pawn, held.move
  if self.driver then
    self.driver:steer(not clock.paused and pawn or nil)
    if held.predicted and not clock.paused then return end
  end
  pawn:move(move[1], move[2], move[3])
  pawn:crouch(held.crouch)
  if pawn.yaw ~= held.yaw then pawn.yaw = held.yaw end
end

--- After the tick, in which a turning floor may have turned the pawn.
function Tab:keep_yaw()
  if self.held and not self.held.pawn.removed then self.held.yaw = self.held.pawn.yaw end
end

return Tab
