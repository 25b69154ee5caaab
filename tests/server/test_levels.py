"""Levels in a running server: built on the pool, kept while they are unchanged, and never charged to the budget."""

import re
from pathlib import Path

from harness import PRELUDE, Case, until

HEIGHT = "world:raycast { from = { 0, 0, 9000 }, to = { 0, 0, -900 } }.point.z"


def terrain(side, height=1):
    """A flat grid of 2 * side * side triangles."""
    points = "".join(f"v {x - 1.5} {height} {z - 1.5}\n" for z in range(side + 1) for x in range(side + 1))
    corners = (z * (side + 1) + x + 1 for z in range(side) for x in range(side))
    return points + "".join(f"f {i} {i + 1} {i + side + 2} {i + side + 1}\n" for i in corners)


LARGE = terrain(250)


class Levels(Case):
    def setUp(self):
        super().setUp()
        self.write("large.obj", LARGE)
        self.write("small.obj", terrain(3))

    def bytes_read(self, thread=""):
        """By the server, or by one of its threads."""
        return int(re.search(r"rchar: (\d+)", Path(f"/proc/{self.server.process.pid}/{thread}/io").read_text())[1])

    def large_levels_read_by_the_pool(self):
        by_the_tick_thread = self.bytes_read(f"task/{self.server.process.pid}")
        return round((self.bytes_read() - by_the_tick_thread) / len(LARGE))

    def reload(self, save):
        count = self.server.log.count("reloaded")
        save()
        self.server.await_log("reloaded", count + 1)

    def test_a_task_waits_while_the_pool_builds(self):
        client = self.serve("""
            function load()
              local level, nodes, paths = world:load_level("large.obj", { name = "land", data = { id = 7 } })
              result = { level.triangle_count, level.data.id, #nodes, paths[1], waited }
            end
            server.on("start", function() server.task(load) waited = true end)""")
        self.assertEqual(until(lambda: client.value("rawget(_G, 'result') or false")), [125000, 7, 0, "large.obj", True])
        self.assertEqual(self.large_levels_read_by_the_pool(), 1)
        self.assertEqual(client.value(HEIGHT), 100)

        self.reload(lambda: self.write("large.obj", terrain(250, 2)))
        self.assertEqual(self.large_levels_read_by_the_pool(), 2)
        self.assertEqual((client.value(HEIGHT), client.value("#world:colliders()")), (200, 2))

    def test_pawns_do_not_fall_through_the_first_level_while_it_is_built(self):
        body = """hero = world:spawn { name = "hero", position = { 0, 0, 100 } }
            server.on("start", function() server.task(function()
              server.wait(0)
              local before = world.tick
              world:load_level "large.obj"
              waited = world.tick - before
            end) end)"""
        # The second run has another collider, but its hero comes from the saved game.
        for scenery in "", "world:add_sphere { center = { 0, 900, 0 }, radius = 1 } ":
            self.write("main.lua", PRELUDE + scenery + body)
            self.server = self.start("main.lua", "--state", "game.save", "--tick-rate", "1000")
            client = self.server.connect()
            until(lambda c=client: c.value("rawget(_G, 'waited') ~= nil and hero.mode == 'walking'"))
            self.assertEqual((client.value("waited"), round(client.value("hero.position.z"))), (0, 100))
            self.assertEqual(self.server.stop(), 0)

    def test_the_console_waits_even_while_paused_and_hears_of_faults(self):
        client = self.serve("", "--paused")
        self.assertEqual(client.value("world:load_level('large.obj').triangle_count"), 125000)
        self.assertEqual(self.large_levels_read_by_the_pool(), 1)
        self.assertIn("No such file", client.value("(select(2, world:load_level 'gone.obj'))"))
        self.assertIn("scale must be", client.refusal("world:load_level('small.obj', { scale = 0 })"))
        self.assertEqual(client.value("#world:colliders()"), 2)

    def test_a_cancelled_task_adds_nothing(self):
        client = self.serve()
        client.ask("server.task(function() world:load_level 'large.obj' end):cancel()")
        client.ask("world:load_level 'small.obj'")  # levels are built in turn, so this ends after the other would
        self.assertEqual(client.value("#world:colliders()"), 2)

    def test_a_stop_does_not_resume_the_task(self):
        self.script("""server.on("stop", function()
            server.task(function() world:load_level "large.obj" print "resumed" end) print "stopping" end)""")
        server = self.start("main.lua")
        self.assertEqual(server.stop(), 0)
        self.assertTrue(server.output.endswith("stopping\n"), server.output)

    def test_stepped_ticks_do_not_depend_on_the_machine(self):
        body = """server.task(function()
            server.wait(0)
            local before = world.tick
            print(world:load_level "large.obj".triangle_count, world.tick - before)
          end)"""
        self.script(body)
        self.assertEqual(self.gait("run", "main.lua", "--ticks", "2").stdout, "125000\t0\n")
        client = self.serve(body, "--paused")
        client.ask("step 1")
        self.assertEqual(client.value("#world:colliders()"), 2)

    def test_a_timer_loads_the_same_large_level_again_and_again(self):
        client = self.serve("""loads = 0
            server.every(0, function()
              for _ = 1, 3 do
                if land then land:remove() end
                land = assert(world:load_level("large.obj", { name = "land", scale = 100 + loads }))
                loads = loads + 1
              end
            end)""", "--paused", "--budget", "0.02")
        client.ask("step 2")
        self.assertEqual((client.value("loads"), client.value("land.removed")), (6, False))
        self.assertNotIn("cancelled", self.server.log)

    def test_an_endless_loop_of_loads_is_stopped(self):
        self.serve("server.after(0, function() while true do world:load_level 'gone.obj' end end)", "--budget", "0.05")
        self.server.await_log("without finishing or waiting")

    def test_a_reload_builds_only_what_has_changed(self):
        def save(options):
            self.reload(lambda: self.write("main.lua", f"{PRELUDE} land = world:load_level('large.obj', {options})"))

        self.write("main.lua", PRELUDE + "land = world:load_level 'large.obj'")
        self.server = self.start("main.lua")
        client = self.server.connect()
        save("{}")  # a file that was written a moment before the start may be read once more
        before, identity = self.bytes_read(), client.value("land.id")
        client.ask("pause")
        client.ask("step 120")
        save("{ scale = 100 }")
        self.assertEqual(client.value("land.id"), identity)
        save("{ layer = 'ground' }")
        self.assertEqual(client.value("land.layer"), "ground")
        self.assertLess(self.bytes_read() - before, len(LARGE))

        save("{ scale = 300 }")
        self.assertEqual(client.value(HEIGHT), 300)
        self.reload(lambda: self.write("large.obj", terrain(250, 2)))  # of the same size
        self.assertEqual(client.value(HEIGHT), 600)

    def test_a_level_that_has_left_the_world_is_released(self):
        client = self.serve("", "--paused")
        client.ask("world:load_level('large.obj'):remove()")
        client.ask("step 61")
        client.ask("world:load_level 'large.obj'")
        self.assertEqual(self.large_levels_read_by_the_pool(), 2)
