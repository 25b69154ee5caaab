"""`rewind`, `seek` and the history behind them."""

import random

from harness import Case, until

BUSY = """
local hero = world:spawn { name = "hero", position = { 0, 0, 0 } }
hero:move(1, 0)
world:add_box { center = { 300, 0, 10 }, size = { 900, 900, 20 } }.spin = { 0, 0, 40 }
server.on("tick", function() hero.yaw = world.tick * 3 end)
server.on("land", function(pawn) pawn:jump() end)
math.randomseed(1)
server.every(0.2, function()
  local spark = world:spawn { position = { math.random(500), 900, 0 } }
  server.after(0.3, function() if not spark.removed then spark:remove() end end)
end)
"""


class Rewind(Case):
    def hashes(self, client, ticks):
        """Steps, and gives the hash at the end of each tick."""
        code = f"local t = {{}} for i = 1, {ticks} do world:step(); t[i] = world:hash() end return t"
        first = client.value("world.tick") + 1
        return dict(enumerate(client.value(code), first))

    def test_it_lands_on_the_exact_tick_and_pauses(self):
        client = self.serve(BUSY)
        until(lambda: client.value("world.tick") > 6, "some ticks")
        result = client.call("rewind", 0.1)
        self.assertEqual(result["from"] - result["tick"], 6)
        status = client.call("status")
        self.assertEqual((status["tick"], status["paused"]), (result["tick"], True))

    def test_any_walk_through_the_history_finds_the_old_bits(self):
        client = self.serve(BUSY, "--paused")
        seen = {0: client.value("world:hash()")} | self.hashes(client, 200)
        draw = random.Random(1)
        for _ in range(25):
            for tick in [draw.choice(list(seen)) for _ in range(3)] + [draw.choice([0, 60, max(seen)]) % len(seen)]:
                self.assertEqual(client.ask(f"seek {tick}"), f"tick {tick}, paused")
                self.assertEqual(client.value("world:hash()"), seen[tick])
            client.ask(f"seek {(now := draw.randrange(len(seen) // 2, len(seen)))}")
            client.ask(f"teleport hero {draw.randrange(500)} 0 50")
            seen = {tick: seen[tick] for tick in range(now + 1)} | self.hashes(client, draw.randrange(1, 130))
            self.assertIn(f"holds ticks 0 to {max(seen)}", client.refusal(f"seek {max(seen) + 1}"))

    def test_a_dash_is_rewound_and_its_declaration_is_not(self):
        client = self.serve("""
        world:action("dash", { velocity = { 1000, 0, 0 }, seconds = 0.5 })
        local hero = world:spawn { name = "hero", position = { 0, 0, 0 } }
        server.after(0.1, function() hero:act "dash" end)""", "--paused")
        seen = self.hashes(client, 60)
        client.ask("seek 20")
        self.assertEqual(self.hashes(client, 40), {tick: seen[tick] for tick in range(21, 61)})
        client.ask("world:action('dash', { velocity = { 0, 600, 0 }, seconds = 0.5 }); world:action 'wave'")
        client.ask("step 5")
        client.ask("seek 21")
        client.ask("act hero wave")
        client.ask("step 30")
        self.assertAlmostEqual(client.value("world:pawn('hero').position.x"), 250)
        self.assertAlmostEqual(client.value("world:pawn('hero').position.y"), 150)

    def test_a_large_world_finds_the_old_bits_from_its_recent_states(self):
        client = self.serve(BUSY + """
        local crowd, inputs = {}, { forward = 1 }
        for i = 1, 500 do crowd[i] = world:spawn { position = { 200 * (i % 25), 2000 + 200 * (i // 25), 0 } } end
        server.on("tick", function()
          inputs.yaw, inputs.jump = world.tick * 5, world.tick % 50 == 0
          world:set_inputs(crowd, inputs)
          if world.tick % 7 == 0 then world:add_sphere { center = { 0, -900, 0 }, radius = world.tick + 1 } end
        end)""", "--paused", "--history-memory", "8")
        seen = self.hashes(client, 100)
        for back in (30, 3, 55):
            end = max(seen)
            for tick in [*range(end - 1, end - 15, -1), end, end - back - 9, end - back]:
                client.ask(f"seek {tick}")
                self.assertEqual(client.value("world:hash()"), seen[tick])
                self.assertLessEqual(client.call("history")["bytes"], 8 << 20)
            client.ask(f"teleport hero {back} 0 50")
            seen = {tick: seen[tick] for tick in range(1, end - back + 1)} | self.hashes(client, 20)

    def test_enters_and_exits_pair_up_over_any_rewinds(self):
        client = self.serve("""
        world:add_box { name = "zone", min = { 200, -500, 0 }, max = { 500, 500, 300 }, trigger = true }
        world:spawn { name = "hero" }:move(1, 0)
        world:spawn { name = "doomed", position = { 300, 300, 0 } }
        heard = { hero = "", doomed = "" }
        for _, name in ipairs { "enter", "exit" } do
          server.on(name, function(pawn, event)
            assert(event.type == name and event.collider.name == "zone")
            heard[pawn.name] = heard[pawn.name] .. (name == "enter" and "(" or ")")
          end)
        end
        server.on("tick", function() if world.tick == 45 then world:pawn "doomed":remove() end end)""", "--paused")
        for lines, hero, doomed in [
            (["step 40"], "(", "("),
            (["seek 5", "seek 39", "step"], "(", "("),
            (["seek 5", "step"], "()", "("),
            (["step 90"], "()()", "()"),
            (["seek 40", "step"], "()()(", "()("),
            (["step 60"], "()()()", "()()"),
        ]:
            for line in lines:
                client.ask(line)
            self.assertEqual(client.value("heard"), {"hero": hero, "doomed": doomed}, lines)

    def test_the_present_tuning_stays(self):
        client = self.serve(BUSY, "--paused")
        client.ask("set jump_speed 500")
        client.ask("step 30")
        client.ask("set max_speed 100")
        client.ask('world:tune("default", { jump_speed = gait.inherit }); world:tune("late", { radius = 9 })')
        client.ask("step 30")
        client.ask("rewind 0.75")
        client.ask("set step_up 5")
        client.ask("rewind 0.1")
        values = [client.call("get", name) for name in ("max_speed", "jump_speed", "late.radius", "step_up")]
        self.assertEqual(values, [100, 930, 9, 5])

    def test_what_was_removed_comes_back_with_its_handle_and_data(self):
        client = self.serve("", "--paused")
        client.ask("saved = world:snapshot(); world:restore(saved); saved = nil")
        client.ask("step 70")
        client.ask("held = world:spawn { name = 'held' }; world:spawn { name = 'loose', position = { 99, 0, 0 } }.data.gold = 7")
        client.ask("step 5")
        client.ask("held:remove(); world:pawn 'loose':remove()")
        client.ask("step 100")
        client.ask("late = world:spawn { name = 'late' }; late.data.gold = 9; collectgarbage()")
        client.ask("seek 72")
        self.assertEqual(client.call("eval", "world:pawn 'held' == held, world:pawn 'loose'.data.gold, late.removed"),
                         [True, 7, True])
        client.ask("late = nil; collectgarbage()")
        client.ask("seek 10")
        client.ask("collectgarbage()")
        client.ask("seek 175")
        self.assertEqual(client.value("world:pawn 'late'.data.gold"), 9)

    def test_across_reloads_and_changes_of_level(self):
        level = "v 0 {0} 0\nv 9 {0} 0\nv 0 {0} 9\nf 1 2 3\n".format
        body = "world:load_level('level.obj', { name = 'level' }); world:spawn { name = 'hero', position = { 99, 99, 300 } }"
        self.write("level.obj", level(1))
        client = self.serve(body, "--paused")
        seen = self.hashes(client, 50)
        self.write("level.obj", level(2))
        self.server.await_log("reloaded")
        client.ask("step 20")
        self.script(body + "; world:spawn { name = 'ghost' }; error 'no'")
        self.server.await_log("the reload failed")
        seen |= self.hashes(client, 20)
        for tick in 80, 40:
            client.ask(f"seek {tick}")
            self.assertEqual(client.value("world:hash()"), seen[tick])
        self.assertEqual(client.value("world:collider 'level'.bounds.max.z"), 100)
        self.script(body)
        client.ask("reload")
        self.assertEqual(client.call("eval", "world:collider 'level'.bounds.max.z, world.collider_count"), [200, 2])

    def test_scripts_get_an_event_and_timers_keep_their_remaining_time(self):
        client = self.serve("""
        server.on("rewind", function(event) server.state.heard = { event, world.tick } end)
        server.after(2, function() server.state.rang = world.tick end)""", "--paused")
        client.ask("step 90")
        client.ask("rewind 1")
        event, tick = client.value("server.state.heard")
        self.assertEqual((event["from"], event["tick"], event["seconds"], tick), (90, 30, 1, 30))
        client.ask("step 60")
        self.assertEqual(client.value("server.state.rang"), 60)

    def test_it_goes_back_through_a_scripts_restore(self):
        client = self.serve(BUSY, "--paused")
        client.ask("saved = world:snapshot()")
        seen = self.hashes(client, 100)
        client.ask("world:restore(saved)")
        client.ask("step 10")
        self.assertEqual(client.ask("rewind 0.5"), "tick 80, paused")
        self.assertEqual(client.value("world:hash()"), seen[80])

    def test_a_handle_keeps_to_its_name_when_a_replayed_spawn_takes_its_id(self):
        client = self.serve("", "--paused")
        client.ask("step 2")
        client.value("alice = world:spawn { name = 'alice' }; return true")
        client.ask("step 2")
        other = "local other = require('gait').world(); other:spawn { name = 'bob' }; other:step(4)"
        client.value(f"{other}; world:restore(other:snapshot()); bob = world:pawn 'bob'; return true")
        client.ask("step 2")
        self.assertEqual(client.value("{ alice.removed, bob.removed }"), [True, False])
        client.ask("seek 3")
        self.assertEqual(client.value("{ alice.removed, bob.removed }"), [False, True])

    def test_bad_requests_change_nothing(self):
        client = self.serve(BUSY, "--paused")
        self.assertIn("only 0 s", client.refusal("rewind 1"))
        client.ask("step 30")
        before = client.value("world:hash()")
        for words, why in ("", "usage"), ("-1", "0 or more"), ("x", "a number"), ("0,5", "comma"), ("1e300", "only 0.5 s"):
            self.assertIn(why, client.refusal("rewind " + words))
        self.assertEqual(client.ask("rewind 0"), "tick 30, paused")
        self.assertEqual(client.value("world:hash()"), before)

    def test_the_history_is_thirty_seconds_long_unless_told_otherwise(self):
        for flags, seconds in ((), 30), (("--history", "2"), 2):
            client = self.serve(BUSY, "--paused", *flags)
            client.ask("step 2000")
            size = client.call("history")["bytes"]
            client.ask("step 2010")
            self.assertLess(client.call("history")["bytes"], size * 1.2)
            self.assertIn(f"only {seconds} s", client.refusal(f"rewind {seconds + 0.01}"))
            self.assertEqual(client.call("rewind", seconds)["tick"], 4010 - 60 * seconds)
        self.assertIn("no history is kept", self.serve("", "--history", "0").refusal("rewind 1"))

    def test_memory_is_bounded(self):
        client = self.serve("""
        for i = 1, 200 do world:spawn { position = { 99 * i, 0, 0 } } end
        server.on("tick", function() for _, pawn in ipairs(world:pawns()) do pawn.yaw = math.random() end end)
        """, "--paused", "--history-memory", "1")
        for _ in range(12):
            seen = self.hashes(client, 50)
            kept = client.call("history")
            self.assertLessEqual(kept["bytes"], 1 << 20)
        self.assertTrue(2 < kept["seconds"] < 9, kept)
        client.ask("seek 570")
        self.assertEqual(client.value("world:hash()"), seen[570])

    def test_old_levels_count_and_a_world_too_large_has_no_history(self):
        client = self.serve("", "--paused", "--history-memory", "1", "--history", "2")
        client.ask("step 70")
        client.ask("local rows = {}; for i = 1, 99 do rows[i] = { ('x'):rep(99):byte(1, -1) } end; "
                   "world:add_heightfield { origin = { 0, 0, 0 }, spacing = 9, heights = rows }:remove()")
        client.ask("step 60")
        self.assertLess(client.call("history")["seconds"], 1)
        client.ask("for i = 1, 4000 do world:spawn { position = { 99 * i, 0, 0 } } end")
        client.ask("step 61")
        self.server.await_log("--history-memory")
        self.assertIn("only 0 s", client.refusal("rewind 0.1"))
