--- What the viewer answers over HTTP. The page can do all that a script can, so no other site may reach it: a foreign
--- Origin is another site's script, and a foreign Host is a name that someone has pointed at this machine.
local files = require "gait.server.files"
local log = require "gait.server.log"
local native = require "gait.native"
local served = require "gait.server.served"
local strings = require "gait.server.strings"

local site = {
  has_client = false, -- whether the predicting client is there to be served
}

local FOLDER = native.root .. "/../../gait/view/"

--- No request ever names a file: these are read at the start, and there are no others.
local FILES = {
  ["/"] = { "index.html", "text/html; charset=utf-8" },
  ["/icon.svg"] = { "icon.svg", "image/svg+xml" },
  ["/inter.woff2"] = { "inter.woff2", "font/woff2" },
  ["/licenses.txt"] = { "licenses.txt", "text/plain; charset=utf-8" },
  ["/viewer.css"] = { "viewer.css", "text/css; charset=utf-8" },
  ["/viewer.js"] = { "viewer.js", "text/javascript; charset=utf-8" },
}

--- The predicting client. A gait that was built with no compiler for WebAssembly lacks it.
local CLIENT_FILE = "../wasm/gait.wasm"

--- The game's page, which joins as a player, and needs that client.
local GAME_FILES = {
  ["/play"] = { "game.html", "text/html; charset=utf-8" },
  ["/game.css"] = { "game.css", "text/css; charset=utf-8" },
  ["/game.js"] = { "game.js", "text/javascript; charset=utf-8" },
}

--- Without `path` it is not a GET.
---@class gait.ViewRequest
---@field path string?
---@field host string?
---@field origin string?
---@field upgrade string? the protocol that it asks for

---@alias gait.ViewAnswer fun(request: gait.ViewRequest): integer, table<string, string>?, string?

local function respond(status, content_type, body)
  return status, {
    ["content-type"] = content_type,
    ["cache-control"] = "no-cache",
    ["connection"] = "close",
    ["content-security-policy"] = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; "
      .. "form-action 'none'; frame-ancestors 'none'",
    ["cross-origin-resource-policy"] = "same-origin",
    ["referrer-policy"] = "same-origin",
    ["x-content-type-options"] = "nosniff",
  }, body
end

local function refuse(status, why)
  return respond(status, "text/plain; charset=utf-8", why .. "\n")
end

local function without_port(host)
  return (host:gsub(":%d+$", ""))
end

--- The players' port is on the host by which the page was reached, which has been checked by now.
local function answer_for_game(request, body)
  local address = served.players_address
  if not address then return refuse(404, "nobody can play here; start the server with --players HOST:PORT") end
  local url = ("%s://%s:%d"):format(address.tls and "wss" or "ws", without_port(request.host), address.port)
  if request.path == "/players.json" then return respond(200, "application/json", ('{"url":"%s"}'):format(url)) end
  if not body then return refuse(404, "this gait was built without clang and wasi-libc, which the game needs") end
  local status, headers = respond(200, GAME_FILES[request.path][2], body)
  -- A zone may send its player on to any other, also to one that starts after the page was loaded.
  if served.zone then url = url:match "^%a+:" end
  headers["content-security-policy"] = headers["content-security-policy"] .. ("; connect-src 'self' %s"):format(url)
  return status, headers, body
end

--- A number cannot be pointed elsewhere, as a name can. The port is free, since a tunnel may change it.
local function is_own_host(host, address, names)
  local name = without_port(host)
  if names[name] or name == "[::1]" or name:find "^127%.%d+%.%d+%.%d+$" then return true end
  return not address.loopback and (name:find "^%d+%.%d+%.%d+%.%d+$" or name:find "^%[[%x:.]+%]$") ~= nil
end

--- Only programs that are no browser send no Origin.
local function find_intrusion(request, address, names)
  local host, origin = (request.host or ""):lower(), request.origin and request.origin:lower()
  if #host > 300 or not is_own_host(host, address, names) then
    return ("the host %s is not this server's; --view-host NAME allows a name"):format(strings.quote(host))
  end
  if origin and origin ~= "http://" .. host and origin ~= "https://" .. host then
    return ("the origin %s is another site"):format(strings.quote(origin))
  end
end

local function read_page()
  local bodies = {}
  for path, file in pairs(FILES) do
    bodies[path] = files.read(FOLDER .. file[1])
    if not bodies[path] then
      local reason = files.read(FOLDER .. "missing.txt")
      return nil, reason and "the page was not built, because " .. strings.trim(reason)
        or ("the page is not installed: there is no %s"):format(FOLDER .. file[1])
    end
  end
  bodies["/gait.wasm"] = files.read(FOLDER .. CLIENT_FILE)
  site.has_client = bodies["/gait.wasm"] ~= nil
  if site.has_client then
    for path, file in pairs(GAME_FILES) do bodies[path] = files.read(FOLDER .. file[1]) end
  end
  return bodies
end

---@param address gait.Address
---@param other_names string[] by which the server may be reached
---@return gait.ViewAnswer?
---@return string? why
function site.open(address, other_names)
  local bodies, why = read_page()
  if not bodies then return nil, why end
  local names = {}
  for _, name in ipairs { "localhost", address.host, table.unpack(other_names) } do
    names[without_port(name:lower())] = true
  end

  return function(request)
    local intrusion = find_intrusion(request, address, names)
    if intrusion then
      log.repeating("view intruder", "warn", "the viewer refused a request: " .. intrusion)
      return refuse(403, intrusion)
    end
    if not request.path then return refuse(405, "only GET is answered") end
    if request.upgrade then
      if request.upgrade:lower() == "websocket" then return 101 end
      return refuse(400, "the only upgrade is to a WebSocket")
    end
    if GAME_FILES[request.path] or request.path == "/players.json" then
      return answer_for_game(request, bodies[request.path])
    end
    if not bodies[request.path] then return refuse(404, "there is no such file") end
    return respond(200, FILES[request.path] and FILES[request.path][2] or "application/wasm", bodies[request.path])
  end
end

return site
