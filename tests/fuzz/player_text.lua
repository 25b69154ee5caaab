-- The Lua half of the fuzzer of what players write. It returns a function that takes the bytes, and a function that
-- gives them to a seat as a message.
local native = require "gait.native"
assert(require("gait.server.process").prepare { script = "main.lua" })
local tickets = require "gait.server.players.tickets"
local world = require("gait.server").world

local HEADER = native.to_base64url '{"alg":"HS256"}'
local pawn = world:spawn {}

return function(bytes, receive)
  local encoded = native.to_base64url(bytes)
  for _, unsigned in ipairs { bytes, HEADER .. "." .. encoded, encoded .. "." .. encoded } do
    local claims, why = tickets.read(unsigned, { west = true })
    assert(claims and claims.exp > os.time() - 1 and utf8.len(claims.sub) or type(why) == "string")
  end

  local seat = native.new_seat(1)
  seat:set_pawn(pawn)
  receive(seat, bytes)
  native.players_apply_commands()
  world:step()
  for kind, _, name in native.players_next_event do
    assert(kind == "closed" or (kind == "message" and #name > 0))
  end
  seat:close("quit", "")
end
