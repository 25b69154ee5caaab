--- Commands that list the zones and empty this one.
local arguments = require "gait.server.console.arguments"
local borders = require "gait.server.zones.borders"
local bus = require "gait.server.zones.bus"
local commands = require "gait.server.commands"
local presence = require "gait.server.zones.presence"
local roster = require "gait.server.players.roster"
local served = require "gait.server.served"
local strings = require "gait.server.strings"
local transfers = require "gait.server.zones.transfers"

local DRAIN_POLL = 0.02 -- seconds

local own = presence.own

local function check_is_zone()
  if not served.zone then arguments.fail "this server is no zone; start it with --nats and --zone" end
end

commands.define {
  name = "zones",
  help = "list the zones of this world, with their load",
  run = function()
    check_is_zone()
    own.pawns, own.players = served.world.pawn_count, #roster.joined()
    local list = {}
    for _, name in ipairs { own.name, table.unpack(strings.sorted_keys(presence.others)) } do
      local status = presence.others[name] or own
      list[#list + 1] = {
        name = name, state = not presence.is_up(status) and "down" or status.draining and "draining" or "up",
        pawns = status.pawns, players = status.players, load = status.load or 0, address = status.address,
        region = status.region,
      }
    end
    return list
  end,
  show = function(list)
    local rows = {}
    for i, zone in ipairs(list) do
      local load = ("; %d pawns, %d players, load %.0f%%"):format(zone.pawns, zone.players, zone.load * 100)
      rows[i] = { zone.name .. (i == 1 and " (here)" or ""), zone.state .. (zone.state == "down" and "" or load) }
    end
    return strings.columns(rows)
  end,
}

commands.define {
  name = "drain", usage = "ZONE", params = { "zone:word" },
  help = "move every pawn and its player to another zone, and take no more until a restart",
  run = function(session, zone)
    check_is_zone()
    if zone == own.name then arguments.reject "that is this zone; name the one that is to take its pawns" end
    if not presence.others[zone] then
      arguments.reject("%s", strings.unknown("zone", zone, strings.sorted_keys(presence.others)))
    end
    if not presence.is_up(presence.others[zone]) then arguments.fail(("the zone %s is down"):format(zone)) end
    local sent_before, is_done, failure = transfers.sent, false, nil
    own.draining, borders.drain_failure = zone, nil
    presence.announce()
    bus.start(function()
      repeat
        borders.check() -- also while the clock is paused
        bus.sleep(DRAIN_POLL)
        failure = borders.drain_failure
      until failure or served.world.pawn_count == 0 and not next(transfers.under_way)
      if failure then own.draining = nil end
      presence.announce()
      is_done = true
      session:wake()
    end)
    while not is_done do
      coroutine.yield()
    end
    if failure then arguments.fail(("the drain is called off: %s"):format(failure)) end
    return transfers.sent - sent_before
  end,
  show = function(count) return ("moved %d pawns"):format(count) end,
}
