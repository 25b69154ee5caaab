--- `gait ticket`: makes a key for tickets, or a ticket.
local json = require "gait.server.console.json"
local native = require "gait.native"
local tickets = require "gait.server.players.tickets"

local KEY_BYTES, ID_BYTES = 32, 12
local LIFETIME = 300 -- seconds

local function write_key(path)
  local ok, why = native.write_secret(path, native.to_base64url(native.random_bytes(KEY_BYTES)) .. "\n")
  if not ok then return nil, ("%s: %s"):format(path, why) end
  return 0
end

local function run(given, name)
  if given.new_key and not (given.key or name) then return write_key(given.new_key) end
  if given.new_key or not (given.key and name) then
    return nil, "give either --key FILE and a NAME, or --new-key FILE"
  end
  local key, why = tickets.read_key(given.key)
  why = why or tickets.check_name(name)
  if why or not key then return nil, why end
  local claims, fault = json.decode(given.claims or "{}")
  if not json.is_object(claims) then return nil, "--claims takes a JSON object" .. (fault and ": " .. fault or "") end

  claims.sub, claims.aud = name, given.server or claims.aud
  claims.exp = os.time() + (given.expires or LIFETIME)
  claims.jti = native.to_base64url(native.random_bytes(ID_BYTES))
  local ticket = tickets.make(key, claims)
  if #ticket > tickets.MAX_SIZE then return nil, ("a ticket has at most %d bytes"):format(tickets.MAX_SIZE) end
  native.write_output(ticket .. "\n")
  return 0
end

---@type gait.Subcommand
return {
  summary = "print a ticket with which a player can join once, or make the key for tickets",
  operands = "[NAME]",
  options = {
    { name = "key", value = "FILE", help = "the server's --ticket-key" },
    { name = "claims", value = "JSON", help = "an object, which scripts read as player.claims" },
    { name = "expires", value = "SECONDS", range = { 1, 1e9 }, whole = true, help = "how long it is good for (300)" },
    { name = "server", value = "NAME", help = "the only server that takes it: its --server-name or HOST:PORT" },
    { name = "new-key", value = "FILE", help = "write a new key to a file that does not exist yet" },
  },
  run = run,
}
