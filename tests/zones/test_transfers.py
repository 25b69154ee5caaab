"""Pawns that go from zone to zone, their names, and messages between zones."""

import re
import urllib.request

import cluster
from cluster import freeze, until

TRANSFER = """
server.command("send", "", function(name, zone)
  return server.transfer(world:pawn(name), zone, { position = { -700, 800, 0 } })
end)
"""


class Transfers(cluster.Case):
    def test_a_jump_across_the_border_lands_where_it_would_on_one_server(self):
        west, east = self.zones("""
            ANN = { name = "ann", position = { -100, 0, 0 } }
            function launch(pawn)
              pawn:tune { max_fall_speed = 200 }
              pawn:modify("light", { gravity_scale = 0.8 })
              pawn.data = { bag = { 1, 2.5, "a\\0b" }, home = gait.vec(1, 2, 3), me = pawn }
              pawn.velocity = { 700, 33, 0 }
              pawn:move(1, 0.25)
              pawn:jump()
            end
            server.on("land", function(pawn) if pawn.position.x > 0 then landed = pawn.position end end)
            function alone()
              local other, at = gait.world {}, nil
              other:add_box { min = { -1e5, -1e5, -100 }, max = { 1e5, 1e5, 0 } }
              other:on("land", function(pawn) at = pawn.position end)
              launch(other:spawn(ANN))
              other:step(200)
              return at
            end""")
        west.ask("launch(claim(ANN))")
        landed = until(lambda: east.value("_G.landed or false"), "the landing")
        self.assertEqual(landed, west.value("alone()"))
        self.assertEqual((west.value("events"), east.value("events")),
                         (["transfer_out ann east"], ["transfer_in ann west"]))
        self.assertTrue(east.value("""local ann = world:pawn "ann"
            return ann.data.me == ann and ann.data.bag[3] == "a\\0b" and ann.data.home:length() > 3"""))

    def test_a_pawn_on_the_border_stays_and_one_with_no_name_is_saved_once_it_has_crossed(self):
        west, east = self.zones(flags=("--metrics", "127.0.0.1:0"))
        west.ask("""claim { name = "edge", position = { 30, 500, 0 } }:move(0, 1)""")
        west.ask("""world:spawn { position = { 200, 0, 0 }, data = { coins = 1 } }""")
        east.await_names("?")
        east.ask("world:pawns()[1].data.coins = 2")
        self.assertEqual(east.server.stop(), 0)
        east.start()
        self.assertEqual((west.names(), east.names()), (["edge"], ["?"]))
        self.assertEqual(east.value("world:pawns()[1].data.coins"), 2)
        with urllib.request.urlopen(f"http://127.0.0.1:{west.server.port('metrics')}/metrics") as reply:
            metrics = reply.read().decode()
        self.assertIn("\ngait_transfers_out_total 1\n", metrics)
        listed = re.findall(r"`((?:gait|process)_\w+)`", (cluster.harness.ROOT / "docs/operating.md").read_text())
        self.assertEqual(set(listed), set(re.findall(r"^# TYPE (\w+)", metrics, re.M)))

    def test_a_pawn_whose_profile_the_other_zone_lacks_moves_by_the_default(self):
        west, east = self.zones('if server.zone == "west" then world:tune("scout", { max_speed = 100 }) end')
        west.ask('claim { name = "ann", profile = "scout", position = { 500, 0, 0 } }')
        east.await_names("ann")
        self.assertEqual(east.value("{ world:pawn 'ann'.profile, world:pawn 'ann':tuning().max_speed }"), ["scout", 584])

    def test_a_name_holds_across_zones_and_reloads_until_its_pawn_is_removed(self):
        west, east, dungeon = self.zones(
            TRANSFER + 'hero, owner = world:spawn { name = "héro 1.*" }', ("west", "east", "dungeon"))
        self.assertEqual(east.value("owner"), "west")
        self.assertIs(west.call("send", "héro 1.*", "dungeon"), True)
        self.assertEqual(dungeon.value("world:pawns()[1].position")[:2], [-700, 800])
        self.assertEqual(west.console.refusal("spawn 'héro 1.*'"), "the zone dungeon has a pawn of that name")
        west.ask("reload")
        self.assertEqual((west.names(), west.value("owner")), ([], "dungeon"))
        dungeon.ask("world:pawns()[1]:remove()")
        until(lambda: east.value('world:spawn { name = "héro 1.*" } ~= nil'), "the name to be free")

    def test_a_pawn_stays_while_the_other_zone_is_down_and_crosses_when_it_is_back(self):
        west, east = self.zones(TRANSFER)
        west.ask('ann = claim { name = "ann" }')
        self.assertEqual(west.console.refusal("send ann nowhere"), "there is no zone 'nowhere'")
        freeze(east.process)
        self.assertEqual(west.console.refusal("send ann east"), "the zone east does not answer")
        east.kill()
        west.ask("ann:teleport { 500, 0, 0 }")
        west.await_event("transfer_failed ann east the zone east is down")
        self.assertFalse(west.value("ann.removed"))
        east.start()
        east.await_names("ann")
        self.assertEqual(west.names(), [])

    def test_a_pawn_that_is_too_large_for_nats_stays_under_its_handle(self):
        self.start_nats("-c", self.write("nats.conf", "max_payload: 20000"))
        west, _ = self.zones(TRANSFER)
        for size, why in (30000, "NATS refuses"), (600000, "more than 512 kB"):
            west.ask(f'ann = _G.ann or claim {{ name = "ann" }}; ann.data.text = ("x"):rep({size})')
            self.assertIn(why, west.console.refusal("send ann east"))
            self.assertEqual(west.value("ann == world:pawn 'ann' and #ann.data.text"), size)
        west.ask("ann.data.text = nil")
        self.assertIs(west.call("send", "ann", "east"), True)

    def test_zones_tick_on_while_nats_is_away(self):
        west, east = self.zones()
        west.ask('ann = claim { name = "ann" }')
        freeze(self.nats.process)
        self.assertEqual(west.call("eval", 'world:spawn { name = "bob" }'), [None, "NATS is away"])
        self.assertEqual(west.console.refusal("spawn cat"), "NATS is away")
        west.ask("ann:teleport { 500, 0, 0 }")
        tick = west.value("world.tick")
        until(lambda: west.value("world.tick") > tick + 20, "ticks")
        self.nats.kill()
        self.nats.start()
        east.await_names("ann")
        until(lambda: east.value('world:spawn { name = "bob", position = { 900, 0, 0 } } ~= nil'), "bob's name")

    def test_every_zone_hears_what_is_published(self):
        zones = self.zones('server.subscribe("boss down", function(value, zone) heard = { value.by, zone } end)')
        zones[0].ask("reload")
        zones[1].ask('server.publish("boss down", { by = "ann" })')
        for zone in zones:
            self.assertEqual(until(lambda zone=zone: zone.value("_G.heard or false")), ["ann", "east"])
        self.assertIn("holds a function", zones[0].console.refusal('server.publish("a", { print })'))

    def test_drain_moves_everyone_and_they_stay(self):
        west, east = self.zones()
        west.ask("for i = 1, 300 do world:spawn { position = { -1000, 200 * i, 0 } } end")
        west.ask("pause")
        self.assertEqual(west.ask("drain east"), "moved 300 pawns")
        until(lambda: re.search(r"^west +draining; 0 pawns", east.ask("zones"), re.M), "east to hear of it")
        until(lambda: east.value("world.pawn_count") == 300, "all to arrive")
        east.ask("step 5")
        self.assertEqual((west.value("world.pawn_count"), east.value("world.pawn_count")), (0, 300))
        self.assertIn("a zone cannot be rewound", east.console.refusal("rewind 1"))
        self.assertIn("cannot be restored", east.console.refusal("world:restore(world:checkpoint())"))
