"""A player follows its pawn from zone to zone, in the native client."""

import sys
from pathlib import Path

import cluster

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "clients"))

import rig  # noqa: E402

GAME = """
server.on("join", function(player)
  events[#events + 1] = "join"
  player.pawn, player.data.coins = world:spawn { position = { -400, 0, 0 } }, 7
  player.pawn:share("team", "red")
  player.pawn.data.jumps, player.data.sum = 0, ""
end)
server.on("leave", function(player)
  events[#events + 1] = "leave"
  player.pawn:remove()
end)
server.on("jump", function(pawn) pawn.data.jumps = pawn.data.jumps + 1 end)
server.on("message", function(player, name, value)
  if name == "count" then player.data.sum = player.data.sum .. " " .. value return end
  if name == "portal" then return server.transfer(player.pawn, server.zone == "west" and "east" or "west") end
  player:send("where", { zone = server.zone, position = player.pawn.position, name = player.name,
    coins = player.data.coins, sum = player.data.sum, jumps = player.pawn.data.jumps, mode = player.pawn.mode })
end)
"""


class Players(cluster.Case):
    def play(self, code, body="", prelude=cluster.ZONE):
        self.west, self.east = self.zones(GAME + body, flags=("--players", "127.0.0.1:0"), prelude=prelude)
        with rig.start_lua(code, self.west.server.port("players")) as process:
            self.addCleanup(process.kill)
            _, errors = process.communicate(timeout=5 * cluster.harness.PATIENCE)
        self.assertEqual(process.returncode, 0, errors + self.west.server.log + self.east.server.log)

    def test_a_player_walks_across_and_back_and_always_has_a_pawn(self):
        self.play("""
            local client = player.join "ann"
            for _, leg in ipairs { { 1, "east" }, { -1, "west" } } do
              client:move(leg[1], 0)
              player.wait(client, function() return client.drawn_pawn.position.x * leg[1] > 900 end)
              player.assert_agrees(client)
              local seen = player.ask(client, "where")
              assert(seen.zone == leg[2] and seen.name == "ann" and seen.coins == 7)
              assert(client.pawn.shared.team == "red")
            end
            client:close()""")
        self.west.await_event("leave")
        self.assertEqual(self.west.value("events"), ["join", "transfer_out ? east", "transfer_in ? east", "leave"])
        self.assertEqual(self.east.value("events"), ["transfer_in ? west", "transfer_out ? west"])

    def test_a_player_s_data_is_kept_by_the_zone_that_it_quits_in(self):
        self.play("""
            local client = player.join "ann"
            client:move(1, 0)
            player.wait(client, function() return player.ask(client, "where").zone == "east" end)
            client:close()""", """
            server.on("join", function(player)
              visits = (player.data.visits or 0) + 1
              player.data.visits = visits
            end)""")
        self.east.await_event("leave")
        for zone, visits in (self.west, 1), (self.east, 2):
            with rig.start_lua('player.join "ann"', zone.server.port("players")) as process:
                process.communicate(timeout=5 * cluster.harness.PATIENCE)
            self.assertEqual(zone.value("visits"), visits)

    def test_a_jump_during_the_move_happens_once(self):
        self.play("""
            local client = player.join "ann"
            for round = 1, 5 do
              local before = player.ask(client, "where").zone
              client:send "portal"
              player.run(client, round - 1)
              client:jump()
              player.wait(client, function()
                local seen = player.ask(client, "where")
                return seen.zone ~= before and seen.jumps >= round and seen.mode == "walking"
              end)
              player.run(client, 15) -- in which a second jump would show
              local seen = player.ask(client, "where")
              assert(seen.zone ~= before and seen.jumps == round, ("%d jumps in round %d"):format(seen.jumps, round))
            end""", prelude="events = {}")

    def test_each_message_arrives_once_and_in_order(self):
        self.play("""
            local client, sum = player.join "ann", ""
            for i = 1, 90 do
              if i % 30 == 5 then client:send "portal" end
              client:send("count", i)
              sum = sum .. " " .. i
              client:update(1 / 60)
            end
            local seen = player.ask(client, "where")
            assert(seen.sum == sum, seen.sum)""", prelude=cluster.ZONE.replace("server.region", "type"))
        self.assertIn("transfer_in ? west", self.east.value("events"))

    def test_a_player_who_is_sent_on_at_once_follows(self):
        self.play("""
            local client = player.join "ann"
            client:send "portal"
            player.wait(client, function() return client.id == 2 end)
            assert(player.ask(client, "where").zone == "west")""", """
            server.on("transfer_in", function(pawn) if server.zone == "east" then server.transfer(pawn, "west") end end)""")

    def test_a_player_sees_the_pawns_beyond_the_border(self):
        self.play("""
            local client = player.join "ann"
            client:send("order", "march")
            player.wait(client, function() return client:pawns()[1] and client:pawns()[1].position.y > 300 end)
            local seen = client:pawns()
            assert(#seen == 1 and seen[1].name == "guard" and seen[1].shared.rank == 3 and seen[1].position.x == 600)
            client:send("order", "leave")
            player.wait(client, function() return not client:pawns()[1] end)""", """
            server.on("message", function(_, _, order) server.publish(order) end)
            if server.zone == "east" then
              world:spawn { name = "spy", position = { 900, 0, 0 } }.hidden = true
              local guard = world:spawn { name = "guard", position = { 600, 0, 0 } }
              guard:share("rank", 3)
              server.subscribe("march", function() guard:move(0, 0.5) end)
              server.subscribe("leave", function() guard:remove() end)
            end""")
