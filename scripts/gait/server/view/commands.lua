--- The few JSON-RPC methods that only the page has a use for. All else it does with the console's own commands.
local arguments = require "gait.server.console.arguments"
local clock = require "gait.server.clock"
local commands = require "gait.server.commands"
local gait = require "gait"
local host = require "gait.host"
local native = require "gait.native"
local news = require "gait.server.view.news"
local served = require "gait.server.served"
local site = require "gait.server.view.site"
local tabs = require "gait.server.view.tabs"
local tuning = require "gait.server.tuning"

local function define(name, params, help, run)
  commands.define { name = "view." .. name, params = params, help = help, run = run, typed_only = true }
end

---@param session gait.Session
---@return gait.ViewSocket
local function socket_of(session)
  local socket = session.transport --[[@as gait.ViewSocket]]
  return socket.working and socket or arguments.fail "this method needs a WebSocket of the viewer"
end

---@param session gait.Session
---@return gait.Tab
local function tab_of(session)
  return tabs.find(session) or arguments.fail "call view.open first"
end

define("open", {}, "start the frames and the news, and describe what never changes", function(session)
  socket_of(session)
  if not tabs.add(session) then arguments.fail(("too many pages are open: the limit is %d"):format(tabs.MAX)) end
  local parameters = {}
  for _, parameter in pairs(gait.parameters) do
    parameters[#parameters + 1] = parameter
  end
  table.sort(parameters, function(a, b) return a.index < b.index end)
  return {
    version = gait.version, file = news.recording or served.script, recording = news.recording ~= nil,
    dt = served.world.dt, modes = gait.modes, parameters = parameters, log = news.log,
    can_predict = site.has_client,
  }
end)

define("seen", { "frames:count" }, "tell that frames have reached the screen", function(session, frames)
  local tab = tab_of(session)
  tab.unseen = math.max(0, tab.unseen - frames)
end)

define("choose", { "pawn:pawn?" }, "trace a pawn in every tick, or none", function(session, pawn)
  tab_of(session):choose(pawn and pawn.id or 0)
  tabs.refresh()
end)

define("play", { "pawn:pawn", "move:vector", "crouch:any?", "yaw:number?", "jump:any?", "predicted:any?" },
  "take over a pawn, or renew the hold on it; `jump` is true at a press and false at a release",
  function(session, pawn, move, crouch, yaw, jump, predicted)
    if news.recording then arguments.fail "a recording cannot be played in" end
    local tab = tab_of(session)
    if tab.ousted then return end -- this input was already on its way, and must not take the pawn back
    tabs.hand_over(tab, pawn)
    tab:hold(pawn, move, crouch == true, yaw and yaw % 360, predicted == true)
    if jump == true then pawn:jump() elseif jump == false then pawn:stop_jump() end
  end)

define("predict", {}, "serve a predicting client of the pawn that is held, until that is let go", function(session)
  local tab = tab_of(session)
  if not tab.held then arguments.fail "call view.play first" end
  tab:start_predicting()
  tabs.refresh()
end)

define("packet", { "bytes:word" }, "take a packet of the predicting client, in base64url", function(session, bytes)
  local packet = native.from_base64url(bytes) or arguments.reject "bytes must be base64url"
  local driver = tab_of(session).driver
  if driver then driver:receive(packet) end
end)

define("let_go", {}, "give the pawn back, with no input", function(session)
  tab_of(session):let_go()
end)

define("drag", { "name:setting", "value:number", "gesture:word" }, "`set`, where a gesture is one step of `undo`",
  function(_, setting, value, gesture)
    tuning.undoable(function() host.tune(served.world, { [setting.profile] = { [setting.name] = value } }) end, gesture)
  end)

define("revert", { "name:setting" }, "give a value back to the tuning file, or to inheritance", function(_, setting)
  tuning.revert(setting.profile, setting.name)
end)

define("spawn", { "position:vector" }, "`spawn`, under a name that is free", function(_, position)
  if news.recording then arguments.fail "a recording cannot be played in" end
  local stem = served.zone and served.zone .. "_player" or "player" -- a name holds across zones
  local name, number = stem, 1
  while served.world:pawn(name) do
    number = number + 1
    name = stem .. number
  end
  local pawn = served.world:spawn { name = name, position = position }
  if not pawn then return { id = served.world:spawn { position = position }.id } end
  return { id = pawn.id, name = name }
end)

-- The page's idea of the clock is a little old, so these two say what to do to it and not what it should become.
define("toggle_pause", {}, "`pause` or `resume`", function(session)
  commands.built_in(clock.paused and "resume" or "pause").run(session)
end)

define("step", { "ticks:number" }, "pause, and go so many ticks on, or back if negative", function(session, ticks)
  ticks = math.tointeger(ticks) or arguments.reject "ticks must be a whole number"
  if ticks < 0 then news.timeline.seek(session, select(3, news.timeline.range()) + ticks) end
  for _ = 1, ticks do
    news.timeline.step(session)
    session:breathe()
  end
end)

define("seek", { "tick:count" }, "`seek`, to the nearest tick that is still there", function(session, wanted)
  news.timeline.seek(session, wanted)
end)

define("paths", { "revision:number" }, "the routes as lines, and the mesh and its links unless they are at `revision`",
  function(_, known)
    local lines = { revision = host.describe_paths(served.world).revision, routes = native.view_routes(served.world) }
    if lines.revision ~= known then lines.edges, lines.links = native.view_mesh(served.world) end
    return lines
  end)

define("ping", {}, "do nothing, which shows that the server still answers", function() end)

define("prompt", {}, "answer each line of unfinished Lua with `...`", function(session)
  session.continuation = "...\n"
end)

define("shapes", { "colliders:words" }, "send their triangles, and reply after the last", function(session, ids)
  local socket = socket_of(session)
  for _, id in ipairs(ids) do
    local collider = served.world:collider(arguments.types.count(id, "collider"))
    if collider then native.view_send_shape(socket, served.world, collider) end
    while socket:working() do
      coroutine.yield()
    end
    session:breathe()
  end
end)
