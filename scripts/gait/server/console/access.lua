--- Addresses and tokens. Whoever is let in can do all that a script can, so only loopback goes without a token.
local files = require "gait.server.files"
local log = require "gait.server.log"
local native = require "gait.native"
local strings = require "gait.server.strings"

local access = { DEFAULT_ADDRESS = "127.0.0.1:7777" }

local MAX_TOKEN = 1024

---@class gait.Address
---@field host string as it was given
---@field number string the IP address
---@field port integer
---@field loopback boolean
---@field tls boolean? whether its WebSockets are wss://

--- Reads HOST:PORT or [IPV6]:PORT. With no host it means 127.0.0.1.
---@param text string
---@return gait.Address?
---@return string? why
function access.address(text)
  local name, digits = text:match "^%[(.*)%]:(%d+)$"
  if not name then name, digits = text:match "^([^:]*):(%d+)$" end
  local port = math.tointeger(tonumber(digits or text:match "^%d+$" or ""))
  if not port or port > 65535 then return nil, ("%s is no address; write HOST:PORT"):format(strings.quote(text)) end
  if not name or name == "" then name = "127.0.0.1" end
  local number, loopback = native.resolve(name)
  if not number then return nil, ("cannot find the host %s: %s"):format(strings.quote(name), loopback) end
  return { host = name, number = number, port = port, loopback = loopback == true }
end

---@param address gait.Address
---@return string
function access.format(address)
  return (address.number:find ":" and "[%s]:%d" or "%s:%d"):format(address.number, address.port)
end

--- From the file, or else from GAIT_TOKEN. With neither there is no token, and no error.
---@param path string?
---@return string? token
---@return string? why
function access.token(path)
  local text, why = os.getenv "GAIT_TOKEN", nil
  if path then text, why = files.read_text(path) end
  if not text then return nil, why end
  local token = strings.trim(text)
  if token == "" then return nil, path and path .. " holds no token" end
  if #token > MAX_TOKEN or token:find "%c" then
    return nil, ("%s: a token is one line of at most %d bytes"):format(path or "GAIT_TOKEN", MAX_TOKEN)
  end
  return token
end

--- An address that may be listened on.
---@param text string
---@param token string?
---@return gait.Address?
---@return string? why
function access.listening_address(text, token)
  local address, why = access.address(text)
  if not address or address.loopback or token then return address, why end
  return nil, ("%s is not a loopback address, so it needs a token: give --token-file or set GAIT_TOKEN"):format(text)
end

--- Makes a handler for `native.listen` that gives each client's socket to a library.
---@param adopt fun(descriptor: integer): boolean
---@param warning string for the log, if the library has no room
---@return fun(connection: gait.Connection)
function access.hand_over(adopt, warning)
  return function(connection)
    local descriptor = connection:detach()
    if not (descriptor and adopt(descriptor)) then log.repeating(warning, "warn", warning) end
  end
end

return access
