--- Tickets, which are JSON Web Tokens (RFC 7519) signed with HS256, and the file that holds their key.
local files = require "gait.server.files"
local json = require "gait.server.console.json"
local native = require "gait.native"
local strings = require "gait.server.strings"

local tickets = { MAX_SIZE = 4096 }

local MIN_KEY, MAX_KEY = 32, 1024 -- bytes
local MAX_NAME = 255

--- The key is the file's text itself, so that a backend can hand it to any JWT library as it is.
---@param path string
---@return string? key
---@return string? why
function tickets.read_key(path)
  local text, why = files.read_text(path)
  if not text then return nil, why end
  local key = strings.trim(text)
  if #key >= MIN_KEY and #key <= MAX_KEY and not key:find "%c" then return key end
  local message = "%s: a ticket key is one line of %d to %d bytes; `gait ticket --new-key FILE` makes one"
  return nil, message:format(path, MIN_KEY, MAX_KEY)
end

--- Names go into logs and onto other players' screens, so they hold no control characters.
---@param name any
---@return string? fault
function tickets.check_name(name)
  if type(name) == "string" and name ~= "" and #name <= MAX_NAME and not name:find "%c"
    and native.printable(name) == name then
    return nil
  end
  return ("a name is 1 to %d bytes of UTF-8, with no control characters"):format(MAX_NAME)
end

---@param key string
---@param unsigned string
---@return string ticket
function tickets.sign(key, unsigned)
  return unsigned .. "." .. native.to_base64url(native.hmac_sha256(key, unsigned))
end

---@param key string
---@param claims table
---@return string ticket
function tickets.make(key, claims)
  local header, payload = '{"alg":"HS256","typ":"JWT"}', json.encode(claims)
  return tickets.sign(key, native.to_base64url(header) .. "." .. native.to_base64url(payload))
end

local function decode_part(part)
  local text = part and native.from_base64url(part)
  local value = text and json.decode(text)
  return json.is_object(value) and value or nil
end

local function is_for(audience, server_names)
  for _, name in ipairs(json.is_array(audience) and audience or { audience }) do
    if server_names[name] then return true end
  end
  return false
end

--- Reads a ticket whose signature has been checked.
---@param unsigned string its header and payload
---@param server_names table<string, true> that the claim `aud` may have
---@return table? claims
---@return string? why
function tickets.read(unsigned, server_names)
  local header_part, payload_part = unsigned:match "^([^.]*)%.([^.]*)$"
  local header, claims = decode_part(header_part), decode_part(payload_part)
  if not (header and claims) then return nil, "the ticket is not a JSON Web Token" end
  if header.alg ~= "HS256" or header.crit ~= nil then return nil, "the ticket's header must be plain HS256" end
  local fault = tickets.check_name(claims.sub)
  if fault then return nil, "the ticket's `sub` is not a name: " .. fault end
  if type(claims.exp) ~= "number" then return nil, "the ticket has no `exp`, in seconds since 1970" end
  if claims.exp <= os.time() then return nil, "the ticket has expired" end
  if claims.nbf ~= nil and (type(claims.nbf) ~= "number" or claims.nbf > os.time()) then
    return nil, "the ticket is not valid yet"
  end
  if claims.aud ~= nil and not is_for(claims.aud, server_names) then return nil, "the ticket is for another server" end
  return claims
end

return tickets
