--- `--view`: serves the viewer's page, and gives each of its WebSockets a session of the console.
local Session = require "gait.server.console.session"
local access = require "gait.server.console.access"
local log = require "gait.server.log"
local native = require "gait.native"
local site = require "gait.server.view.site"

local view = {}

local TO_GIVE_TOKEN = 30 -- seconds

---@param socket gait.ViewSocket
---@param token string?
local function welcome(socket, token)
  local session = Session.open(socket, token)
  local on_trial = not session.admitted
  if on_trial then socket:close_after(TO_GIVE_TOKEN) end
  socket:on_change(function()
    if on_trial and session.admitted then
      on_trial = false
      socket:close_after(nil)
    end
    session:wake()
  end)
end

local function listen(given, token)
  if not native.view_start then
    return nil, "this gait was built without the viewer; build it again with -DGAIT_VIEW=ON"
  end
  local address, why = access.listening_address(given.view, token)
  if not address then return nil, why end
  local answer, missing = site.open(address, given.view_host or {})
  if not answer then return nil, missing end
  local hand_over = access.hand_over(native.view_adopt, "turned a connection to the viewer away: there are too many")
  local port, cause = native.listen(address.number, address.port, hand_over)
  if not port then return nil, ("cannot listen on %s: %s"):format(access.format(address), cause) end
  address.port = port
  if not native.view_start(answer, function(socket) welcome(socket, token) end) then
    return nil, "libwebsockets cannot run on libuv; is libwebsockets-evlib-uv installed?"
  end
  require "gait.server.view.commands"
  return address
end

--- Nobody is served until the loop runs.
---@param given table<string, any> the options of the command line
---@return gait.Address?
---@return string? why
function view.open(given)
  local token, why = access.token(given.token_file)
  if why then return nil, why end
  local address, fault = listen(given, token)
  return address, fault and "--view: " .. fault
end

---@param address gait.Address
function view.announce(address)
  native.write_output(("view listening on %s\n"):format(access.format(address)))
  local place = access.format(address):gsub("^0%.0%.0%.0:", "localhost:"):gsub("^%[::%]:", "localhost:")
  log.info(("the viewer is at http://%s/"):format(place))
end

return view
