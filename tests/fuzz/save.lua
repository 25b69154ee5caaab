-- The Lua half of the fuzzer of saved games. It returns a function that opens some bytes as one.
local native = require "gait.native"
assert(require("gait.server.process").prepare { script = "main.lua" })
local game = require "gait.server.saves.game"
local server = require "gait.server"
local world = server.world

function native.write_error() end

local empty = world:checkpoint()

local function open(bytes)
  assert(world:restore(empty))
  server.state = {}
  local ok, why = game.restore(bytes)
  assert(ok or type(why) == "string")
  return ok, why
end

return function(bytes)
  open(bytes)
  -- With the checksum mended, so that what lies behind it is reached.
  local content = bytes:sub(1, -9)
  if not open(content .. ("<i8"):pack(native.checksum(content, #content))) then return end
  world:step()
  local pawns = world.pawn_count
  assert(open((game.capture())))
  assert(world.pawn_count == pawns)
end
