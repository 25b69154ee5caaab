"""`whatif`."""

import math

from harness import Case

RUNNERS = """
world:tune("scout", { max_speed = 800 })
local hero = world:spawn { name = "hero", position = { 0, 0, 0 } }
local scout = world:spawn { name = "scout", position = { 0, 500, 0 }, profile = "scout" }
server.after(1.1, function() hero:move(1, 0); scout:move(1, 0) end)
server.after(1.5, function() hero.yaw = -40; hero:jump(); world:spawn { position = { 0, 900, 0 } }:move(0, 1) end)
server.after(2.2, function() hero:stop_jump() end)
"""


class Whatif(Case):
    def positions(self, client):
        return [pawn["position"] for pawn in client.call("step", ticks=0)["pawns"]]

    def test_it_tells_what_a_run_with_that_tuning_gives(self):
        changes = {"max_speed": 300, "scout.acceleration": 99, "steering": "planar", "gravity_scale": 0.5, "jump_cut": 0}
        other = self.serve(RUNNERS, "--paused")
        other.ask("step 65")
        for name, value in changes.items():
            other.call("set", name, value)
        other.ask("step 90")

        client = self.serve(RUNNERS, "--paused")
        client.ask("step 155")
        before = client.value("world:hash()")
        result = client.call("whatif", 1.5, *[word for pair in changes.items() for word in pair])
        self.assertEqual((result["from"], result["to"]), (65, 155))
        self.assertEqual([pawn["position"] for pawn in result["pawns"]], self.positions(other))
        self.assertEqual([pawn["actual"] for pawn in result["pawns"]], self.positions(client))
        for pawn in result["pawns"]:
            self.assertAlmostEqual(pawn["distance"], math.dist(pawn["position"], pawn["actual"]))
        self.assertEqual(client.call("whatif", seconds=1.5, changes=changes), result)
        self.assertEqual(client.value("world:hash()"), before)

    def test_the_same_values_end_in_the_same_places(self):
        client = self.serve(RUNNERS, "--paused")
        for line in "step 200", "rewind 1", "set jump_speed 100", "step 20", "teleport hero 1 2 3", "rewind 0.1", "teleport scout 5 5 5":
            client.ask(line)
        lines = client.ask("whatif 2 max_speed 584").splitlines()
        self.assertEqual(lines[0], "ticks 34 to 154 again:")
        self.assertEqual(lines[2], "scout (id 2) would end at 5 5 5, 0 cm from 5 5 5")
        self.assertEqual([pawn["distance"] for pawn in client.call("whatif", 2, "max_speed", 584)["pawns"]], [0, 0, 0])

    def test_a_value_is_held_against_later_changes_to_it(self):
        client = self.serve(RUNNERS, "--paused")
        client.ask("step 80")
        steady = self.serve(RUNNERS, "--paused")
        steady.ask("step 120")
        client.ask("set max_speed 50")
        client.ask("step 40")
        self.assertEqual(client.call("whatif", 2, "max_speed", 584)["pawns"][0]["position"], self.positions(steady)[0])

    def test_the_present_tuning_and_a_traced_path(self):
        client = self.serve(RUNNERS, "--paused")
        client.ask("step 120")
        client.ask("set jump_speed 1200")
        self.assertEqual(client.ask("whatif 1 now"), client.ask("whatif 1 jump_speed 1200"))
        result = client.call("whatif", seconds=1, trace=1)
        (hero,) = result["pawns"]
        self.assertEqual((len(result["path"]), len(result["actual"])), (61, 61))
        self.assertEqual((result["path"][-1], result["actual"][-1]), (hero["position"], hero["actual"]))
        self.assertEqual(result["path"][:31], result["actual"][:31])
        self.assertGreater(hero["position"][2], hero["actual"][2] + 100)

    def test_the_live_world_keeps_ticking(self):
        client = self.serve("for i = 1, 300 do world:spawn { position = { 0, 99 * i, 0 } }:move(1, 0) end", "--paused")
        client.ask("step 1500")
        client.ask("timescale 50")
        client.ask("resume")
        whatif = {"jsonrpc": "2.0", "id": 1, "method": "whatif", "params": [25, "max_speed", 584]}
        result, status = (answer["result"] for answer in client.exchange([whatif, {**whatif, "method": "status", "params": []}]))
        self.assertGreater(status["tick"], result["to"] + 3)
        self.assertFalse(status["paused"])
        self.assertEqual({pawn["distance"] for pawn in result["pawns"]}, {0})

    def test_bad_requests(self):
        client = self.serve(RUNNERS, "--paused")
        client.ask("step 60")
        for words, why in {
            "": "usage", "1": "usage", "1 max_speed": "needs a value", "1 max_sped 5": "did you mean 'max_speed'",
            "1 radius 9000": "range", "1 scot.radius 9": "did you mean 'scout'", "2 radius 9": "only 1 s",
            "0 radius 9": "more than 0", "1 steering plan": "planar", "1 max_speed fast": "a number",
        }.items():
            self.assertIn(why, client.refusal("whatif " + words), words)
