--- Keeps players and their pawns together when the world is taken back, by a rewind or by a reload that fails.
---
--- Players are not part of the world, so they are not taken back. One whose pawn does not exist yet gets an earlier
--- pawn of its own, or else joins again. The pawn of one who has left comes back, and is removed again.
local hooks = require "gait.server.hooks"
local roster = require "gait.server.players.roster"

local MAX_DEPARTED = 1024

--- The last pawns that were removed as their players left, in a ring.
---@type gait.Pawn[]
local departed, departures = {}, 0

--- Who had a pawn when the world was last seen going forward.
---@type table<gait.PlayerRecord, true>
local had_pawn = setmetatable({}, { __mode = "k" })

local is_rewound = false

--- A restore may have given the pawn another id, so the seat is told again even if it is the same pawn.
local function find_pawn(record)
  for _, pawn in ipairs { record.pawn, table.unpack(record.former_pawns) } do
    if not pawn.removed and pcall(record.seat.set_pawn, record.seat, pawn) then
      record.player.pawn = pawn
      return true
    end
  end
  return false
end

hooks.add("player_left", function(record)
  for _, pawn in pairs { record.pawn, table.unpack(record.former_pawns) } do
    if pawn.removed then departed[departures % MAX_DEPARTED + 1], departures = pawn, departures + 1 end
  end
end)

local function note_pawns()
  for _, record in ipairs(is_rewound and {} or roster.joined()) do
    had_pawn[record] = record.player.pawn and true or nil
  end
end

local function find_pawns()
  for _, record in ipairs(roster.joined()) do
    if had_pawn[record] and record.pawn then find_pawn(record) end
  end
end

hooks.add("before_rewind", note_pawns)
hooks.add("before_load", note_pawns)

hooks.add("after_load", function(ok)
  if not ok then find_pawns() end
end)

hooks.add("rewind", function()
  is_rewound = true
  find_pawns()
end)

-- Until the next tick the rewind can be undone, so nothing is changed in the world before then.
hooks.add("before_tick", function()
  if not is_rewound then return end
  is_rewound = false
  for _, pawn in ipairs(departed) do
    if not pawn.removed then pawn:remove() end
  end
  for _, record in ipairs(roster.joined()) do
    if had_pawn[record] and not record.player.pawn then roster.join_again(record) end
  end
end)
