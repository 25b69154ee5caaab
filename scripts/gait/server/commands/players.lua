--- Commands that list the players and kick one.
local arguments = require "gait.server.console.arguments"
local commands = require "gait.server.commands"
local pretty = require "gait.server.console.pretty"
local roster = require "gait.server.players.roster"
local strings = require "gait.server.strings"

--- An id comes before a name, since a player could choose another's id as its name.
function arguments.types.player(value)
  local found = {}
  for _, record in ipairs(roster.joined()) do
    if record.id == tonumber(value) then return record.player end
    if record.name == value then found[#found + 1] = record.player end
  end
  if found[2] then arguments.reject("%d players are called %s; give an id", #found, strings.quote(value)) end
  return found[1] or arguments.reject("there is no player %s", strings.quote(value))
end

commands.define {
  name = "players",
  help = "list the players",
  run = function()
    local list = {}
    for i, record in ipairs(roster.joined()) do
      local seat = record.seat --[[@as gait.Seat]]
      list[i] = {
        id = record.id, name = record.name, pawn = record.player.pawn, transport = seat:get "transport",
        rtt = seat:get "rtt", loss = seat:get "loss", silence = seat:get "silence", in_view = seat:get "in_view",
      }
    end
    return list
  end,
  show = function(list)
    local rows = {}
    for i, row in ipairs(list) do
      local link = row.transport and ("%s, %.0f ms, %.0f%% lost"):format(row.transport, row.rtt * 1000, row.loss * 100)
        or ("away for %.0f s"):format(row.silence)
      local pawn = row.pawn and pretty.label(row.pawn) or "no pawn"
      rows[i] = { ("%d %s"):format(row.id, row.name), ("%s; %s; sees %d"):format(pawn, link, row.in_view) }
    end
    return rows[1] and strings.columns(rows)
  end,
}

commands.define {
  name = "kick", usage = "PLAYER [WHY...]", params = { "player:player", "why:words?" },
  help = "disconnect a player, given by name or id",
  run = function(_, player, why)
    player:kick((strings.join(table.unpack(why or {})):gsub("\t", " ")))
    roster.dispatch()
    return true
  end,
}
