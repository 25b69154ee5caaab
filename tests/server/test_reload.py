"""Scripts, modules and levels that are saved while they run."""

from harness import PRELUDE, Case, Refused, until

COUNTED = """
    local function count(what) return function() calls[what] = (calls[what] or 0) + 1 end end
    server.on("tick", count "handler")
    server.every(0, count "timer")
    server.task(function() while true do server.wait(0) count "task" () end end)
    local function again() count "chain" () server.after(0, again) end
    server.after(0, again)
    world:spawn { position = { 500, 0, 0 } }
    world:spawn { name = "hero", position = { 0, 0, 0 } }
    calls = calls or {}
"""
ONCE_EACH = {"handler": 1, "timer": 1, "task": 1, "chain": 1}


def square(height):
    return "".join(f"v {x} {height} {z}\n" for x, z in [(-9, -9), (9, -9), (9, 9), (-9, 9)]) + "f 1 2 3 4\n"


class Reload(Case):
    def calls_in_a_tick(self, client):
        return client.value("calls = {} world:step() return calls")

    def saving(self, save, outcome="reloaded"):
        count = self.server.log.count(outcome)
        save()
        self.server.await_log(outcome, count + 1)

    def test_a_save_swaps_the_version_and_keeps_the_state(self):
        version = """
            server.state.runs = (server.state.runs or 0) + 1
            server.on("start", function() print "start {0}" end)
            server.on("reload", function() print "reload {0}" end)
            server.command("{0}", "a command", function() return "{0}" end)"""
        client = self.serve(version.format("old"))
        self.saving(lambda: self.script(version.format("new")))
        self.assertEqual(client.ask("new"), "new")
        self.assertIn("no command or global 'old'", client.refusal("old"))
        self.assertEqual(client.ask("server.state.runs"), "2")
        self.assertRegex(self.server.output, "^start old\nconsole .*\nreload new\n$")

    def test_a_save_changes_an_action_that_is_running_and_a_failed_one_does_not(self):
        version = """
            world:action("sprint", {{ modify = {{ max_speed = {} }} }})
            world:spawn {{ name = "hero", position = {{ 0, 0, 0 }} }}"""
        client = self.serve(version.format(2), "--paused")
        client.ask("act hero sprint")
        client.ask("step 1")
        self.saving(lambda: self.script(version.format(3)))
        self.assertEqual(client.value("world:pawn('hero'):tuning().max_speed"), 3 * 584)
        self.script(version.format(4) + "; error 'not yet'")
        self.assertIn("not yet", client.refusal("reload"))
        self.assertEqual(client.value("world:pawn('hero'):tuning().max_speed"), 3 * 584)

    def test_a_thousand_reloads_leave_one_of_each_and_no_memory(self):
        client = self.serve(COUNTED + "world:add_sphere { center = { 0, 900, 0 }, radius = 1 + math.random() }",
                            "--paused", "--history", "0")  # the history keeps old versions' colliders, within its bound

        def memory_after(reloads):
            client.send(b"reload\n" * reloads)
            for _ in range(reloads):
                client.reply()
            self.assertEqual(self.calls_in_a_tick(client), ONCE_EACH)
            return client.value("collectgarbage() collectgarbage() return collectgarbage 'count'")

        before = memory_after(100)
        self.assertLess(memory_after(900) - before, 100)
        self.assertEqual(client.value("{ #world:pawns(), #world:colliders() }"), [2, 2])

    def test_what_was_begun_during_play_lives_on(self):
        client = self.serve("""
            server.after(1, function() print "top level" end)
            server.command("begin", "", function()
              world:spawn { position = { 0, 0, 0 } }
              world:add_sphere { center = { 0, 900, 0 }, radius = 1 }
              server.after(1, function() print "timer" end)
              server.task(function() server.wait(1) print "task" end)
              server.every(1, function() print "every" end)
              world:on("land", function() print "handler" end)
            end)""", "--paused")
        client.ask("begin")
        client.ask("world:on('land', function() landed = true end)")
        self.saving(lambda: self.script(""))
        client.ask("step 120")
        self.assertEqual(self.server.output.splitlines()[1:], ["timer", "task"])
        self.assertEqual(client.value("{ #world:pawns(), #world:colliders(), landed }"), [1, 2, True])

    def test_unchanged_colliders_and_named_pawns_are_the_living_ones(self):
        client = self.serve("""
            lift = world:add_box { center = { 0, 0, 200 }, size = { 400, 400, 20 } }
            lift.velocity = { 50, 0, 0 }
            world:add_box { center = { 0, 0, 300 }, size = { 900, 900, 900 }, trigger = true }
            hero = world:spawn { name = "hero", position = { 0, 0, 210 } }
            if not world:collider "flag" then world:add_sphere { name = "flag", center = { 0, 900, 0 }, radius = 1 } end
            """, "--paused")
        client.ask("step 60")
        before = client.value("old_lift, old_hero = lift, hero return world:hash()")
        client.ask("reload")
        self.assertEqual(client.value("{ lift == old_lift, hero == old_hero, world:hash() }"), [True, True, before])
        self.assertEqual(client.call("step")["events"], [])

    def test_a_pawn_stays_on_a_floor_that_is_replaced(self):
        floor = "world:add_box { name = 'deck', min = { -%d, -500, 400 }, max = { 500, 500, 500 } }"
        client = self.serve(floor % 500, "--paused")
        client.ask("spawn hero 0 0 500")
        client.ask("step 30")
        self.saving(lambda: self.script(floor % 600))
        frame = client.call("step", 30)
        self.assertEqual((frame["events"], round(frame["pawns"][0]["position"][2])), ([], 500))
        self.assertEqual(client.value("world:collider('deck').bounds.min.x"), -600)

    def test_a_version_that_fails_changes_nothing(self):
        self.write("part.lua", "return { version = 1 }")
        client = self.serve(COUNTED + "part = require 'part' server.command('hi', '', function() return 1 end)",
                            "--paused", "--budget", "0.05")
        client.ask("step 10")
        state = "{ world:hash(), world:tuning 'default', world:profiles(), require 'part' == part }"
        self.write("other.lua", "return {}")
        for last_line, message in ("error 'boom'", "boom"), ("while true do end", "stopped"), ("end", "expected"):
            before = client.value(state)
            self.saving(lambda: self.script("""
                require "part" require "other"
                world:tune("default", { max_speed = 1 }) world:tune("extra", {}) world.gravity = 1
                world:spawn { name = "hero" }:teleport { 9, 9, 9 } world:spawn { name = "new" } world:step(3)
                world:add_sphere { center = { 0, 0, 0 }, radius = 500 }
                server.on("tick", error) server.every(0, error) server.after(0, error)
                server.command("hi", "", error) server.command("new", "", error)
                """ + last_line), "the old version runs on")
            self.assertRegex(self.server.log, "main.lua:8: .*" + message)
            self.assertEqual(client.value(state), before)
            self.assertEqual(self.calls_in_a_tick(client), ONCE_EACH)
            self.assertEqual((client.ask("hi"), client.ask("package.loaded.other")), ("1", "nil"))
            self.assertRaises(Refused, client.ask, "new")
        self.assertIn("main.lua:8:", client.refusal("reload"))

    def test_modules_reload_and_a_missing_one_is_waited_for(self):
        self.write("lib/inner.lua", "return 1")
        self.write("outer/init.lua", "return require 'lib.inner'")
        client = self.serve("value = require 'outer'")
        self.write("lib/inner.lua", "return 2")
        until(lambda: client.value("value") == 2)
        self.saving(lambda: self.write("outer/init.lua", "return require 'later'"), "module 'later' not found")
        self.write("later.lua", "return 3")
        until(lambda: client.value("value") == 3)

    def test_a_level_reloads_and_a_broken_one_leaves_the_old(self):
        height = "world:raycast { from = { 0, 0, 900 }, to = { 0, 0, -900 } }.point.z"
        for at_top_level in True, False:
            with self.subTest(at_top_level=at_top_level):
                self.write("game/level.obj", square(1))
                self.write("game/main.lua", PRELUDE + "world:load_level 'level.obj'" * at_top_level)
                self.server = self.start("game/main.lua")
                client = self.server.connect()
                if not at_top_level:
                    client.ask("world:load_level 'level.obj'")
                self.saving(lambda: self.write("game/level.obj", square(2) + "f 1 2 99\n"), "level.obj:6")
                self.assertAlmostEqual(client.value(height), 100)
                self.saving(lambda: self.write("game/level.obj", square(2)))
                self.assertAlmostEqual(client.value(height), 200)
                self.assertEqual(client.ask("#world:colliders()"), "1")
