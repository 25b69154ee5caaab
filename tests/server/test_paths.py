"""Paths under `gait serve`, `gait replay` and `gait check`."""

from harness import PRELUDE, Case, until

WALL = """
world:add_box { min = { -20, -900, 0 }, max = { 20, 900, 500 } }
arrival = false
hero = world:spawn { name = "hero", position = { -300, 0, 0 } }
server.on("arrive", function(_, event) arrival = event.reason or "reached" end)
"""
PORTAL = 'world:set_link("portal", { from = { -400, 0, 0 }, to = { 400, 0, 0 }, cost = 0 })\n'
ACTIONS = "table.concat(world:path { from = { -300, 0, 0 }, to = { 300, 0, 0 } }.actions, ' ')"


def floors(*spans):
    """An OBJ with a floor over each span of x, in metres, and a spawn point on each."""
    lines = []
    for i, (low, high, y) in enumerate(spans):
        lines += [f"o Floor{i}", f"v {low} {y} 0", f"v {low} {y} 9", f"v {high} {y} 9", f"v {high} {y} 0", "f -4 -3 -2 -1"]
        lines += [f"o Spawn{i}", f"v {low + 2} {y} 4", f"v {low + 3} {y} 4", f"v {low + 2} {y + 2} 4", "f -3 -2 -1"]
    return "\n".join(lines + [""])


class Paths(Case):
    def test_go_plans_off_the_tick_and_the_recording_replays(self):
        client = self.serve(WALL, "--record", "walk.gaitrec")
        client.ask("timescale 8")
        client.ask("go hero 300 0 0")
        self.assertEqual(until(lambda: client.value("arrival")), "reached")
        self.assertAlmostEqual(client.value("hero.position.x"), 300, delta=1)
        self.assertEqual(self.server.stop(), 0)
        replay = self.gait("replay", "walk.gaitrec")
        self.assertEqual(replay.returncode, 0, replay.stderr)

    def test_a_task_waits_for_tiles_only_while_they_are_missing(self):
        client = self.serve(WALL)
        ask = "done = false; server.task(function() done = #world:path { from = { -9e3, 0, 0 }, to = { 9e3, 0, 0 } } end)"
        self.assertFalse(client.value(ask + "; return done"))
        self.assertGreater(until(lambda: client.value("done")), 2)
        until(lambda: client.value(ask + "; return done"), "an answer at once")

    def test_a_paused_server_plans_in_step_and_a_rewound_pawn_walks_on(self):
        client = self.serve(WALL)
        for line in ["pause", "step 5", "go hero 300 0 0", "step 400"]:
            client.ask(line)
        self.assertEqual(client.value("arrival"), "reached")
        end = client.value("world:hash()")
        client.ask("rewind 5")
        self.assertLess(client.value("hero.position.x"), 250)
        client.ask("step 300")
        self.assertEqual(client.value("world:hash()"), end)

    def test_a_pawn_walks_on_from_a_saved_game(self):
        self.script(WALL + """server.on("start", function() if not hero.route then hero:go_to { 300, 0, 0 } end end)
            server.on("stop", function() print(arrival) end)""")
        outputs = [self.gait("run", "main.lua", "--state", "game", "--ticks", "150").stdout for _ in range(2)]
        self.assertEqual(["reached" in output for output in outputs], [False, True], outputs)

    def test_a_reload_owns_the_links_of_the_top_level(self):
        client = self.serve(WALL + PORTAL)
        self.assertIn("link", client.value(ACTIONS))
        self.assertEqual(len(client.value("world:path { from = { -900, 0, 0 }, to = { -800, 0, 0 } }")[1]), 3)
        self.script(WALL + "error 'broken'")
        self.server.await_log("the reload failed")
        self.assertIn("link", client.value(ACTIONS))
        self.script(WALL)
        self.server.await_log("reloaded main.lua")
        self.assertNotIn("link", client.value(ACTIONS))

    def test_check_names_spawn_points_that_cannot_reach_each_other(self):
        self.write("level.obj", floors((0, 9, 0), (11, 20, 0), (40, 49, 0), (-9, 0, 4)))
        result = self.gait("check", "level.obj")
        self.assertEqual(result.returncode, 0)
        self.assertEqual(result.stdout.splitlines()[1:], [
            "level.obj: warning: Spawn0 and Spawn2 cannot reach each other",
            "level.obj: warning: Spawn0 cannot reach Spawn3"])

    def test_check_compares_the_pawns_of_a_script(self):
        # The floor is small, because a search that finds no path goes over all that it can reach.
        floor = "world:add_box { min = { -1500, -1500, -100 }, max = { 1500, 1500, 0 } }"
        self.write("main.lua", PRELUDE + floor + WALL + """
            world:add_box { min = { 500, -200, 0 }, max = { 900, 200, 400 } }
            world:spawn { name = "imp", position = { 700, 0, 400 } }""")
        self.assertIn("warning: hero cannot reach imp\n", self.gait("check", "main.lua").stdout)
