"""A reload doubles nothing and loses nothing, and a value goes back when its line is deleted."""

from harness import Case, until
from test_reload import square

COUNT = """
    calls = calls or {}
    local function count(what) calls[what] = (calls[what] or 0) + 1 end
    local function forever(what) while true do server.wait(0) count(what) end end
"""
SET_UP = """
    local function set_up()
      server.on("tick", function() count "handler {0}" end)
      server.every(0, function()
        count "timer {0}"
      end)
      server.task(forever, "task {0}")
      server.after(0, function() server.on("tick", function() count "late handler {0}" end) end)
      server.command("hi", "", function() return {0} end)
      world:add_sphere {{ center = {{ 0, 900, 0 }}, radius = {0} }}
      world:add_sphere {{ name = "ball", center = {{ 0, -900, 0 }}, radius = {0} }}
      world:spawn {{ position = {{ 500, 0, 0 }} }}
    end
"""


def once_each(version, *others):
    return dict.fromkeys([f"{what} {version}" for what in ("handler", "timer", "task", "late handler")] + [*others], 1)


class Versions(Case):
    """The test asks for each reload itself, so that it knows when one has happened."""

    def begin(self, body, **options):
        self.client = self.serve(body, "--paused", "--no-watch", **options)
        self.client.ask("step 5")

    def reload(self, body=None, times=1, ticks=5):
        if body is not None:
            self.script(body)
        for _ in range(times):
            self.client.ask("reload")
            if ticks:
                self.client.ask(f"step {ticks}")

    def value(self, code):
        return self.client.value(code)

    def calls_in_a_tick(self):
        return self.value("calls = {} world:step() return calls") or {}

    def counts(self):
        return self.value("{ world.pawn_count, world.collider_count }")

    def tearDown(self):
        self.assertNotRegex(self.server.log, r"\d error (?!.*boom)")


class TopLevel(Versions):
    def test_what_its_tasks_and_timers_start_is_never_doubled(self):
        self.begin(COUNT + """
            server.task(function() server.wait(0) server.task(forever, "task of a task") end)
            server.after(0, function() server.after(0, function() server.task(forever, "task of a timer") end) end)
            local function tock() count "chain" server.after(0, function() count "chain" server.after(0, tock) end) end
            server.after(0, tock)
            local poll, first
            poll = server.every(0, function() server.task(forever, "task of a poll") poll:cancel() end)
            first = server.on("tick", function() first:cancel() server.task(forever, "task of a first tick") end)
            server.on("reload", function()
                server.task(function() while true do server.wait(0) ran = ran + 1 end end) end)
            ran = 0
            server.task(function()
              server.wait(0)
              world:add_sphere { center = { 0, 900, 0 }, radius = 1 }
              world:add_sphere { center = { 0, 900, 0 }, radius = 1 + math.random() }
              server.wait(0)
              world:add_sphere { name = "ball", center = { 0, -900, 0 }, radius = 1 + math.random() }
              world:spawn { position = { 500, 0, 0 } }
              world:spawn { name = "late" }
            end)""")
        expected = self.calls_in_a_tick(), self.counts()
        self.assertEqual((list(expected[0].values()), expected[1]), ([1] * 5, [2, 4]))
        for ticks in 0, 1, 2, 5:
            self.reload(times=50, ticks=ticks)
        self.assertEqual((self.calls_in_a_tick(), self.counts(), self.value("ran")), (*expected, 6))

    def test_what_a_repeating_timer_or_a_handler_starts_lives_on(self):
        self.begin(COUNT + """
            local state = server.state
            server.every(0, function()
              if state.begun then return end
              state.begun = true
              server.task(forever, "task")
              world:spawn {}
              world:add_sphere { center = { 0, 900, 0 }, radius = 1 }
            end)""")
        self.reload(times=3)
        self.assertEqual((self.calls_in_a_tick(), self.counts()), ({"task": 1}, [1, 2]))

    def test_what_a_spawner_made_lives_on(self):
        body = COUNT + """
            server.task(function()
              server.wait(0)
              world:spawn { position = { 0, 500, 0 } }
              while true do
                server.wait(0)
                for i = 1, 2 do world:spawn { position = { world.tick * 100, i * 100, 0 } } end
                world:add_sphere { center = { world.tick * 100, 900, 0 }, radius = 1 }
                server.task(function() server.task(forever, "enemy") server.wait(1e6) end)
              end
            end)"""
        self.begin(body)
        self.assertEqual(self.counts(), [1 + 8, 1 + 4])
        self.script(body + " error 'boom'")
        self.client.refusal("reload")
        self.reload(body, times=3)
        self.assertEqual(self.counts(), [1 + 4 * 8, 1 + 4 * 4])
        self.reload("", ticks=0)
        self.assertEqual((self.counts(), self.calls_in_a_tick()["enemy"]), ([4 * 8, 1 + 4 * 4], 4 * 4))

    def test_a_timer_that_sets_itself_again_is_a_spawner(self):
        self.begin("""
            local function wave()
              world:spawn { position = { world.tick * 100, 0, 0 } }
              server.after(0, wave)
            end
            server.after(0, wave)""")
        self.reload(times=3)
        self.assertEqual(self.counts(), [4 * 5, 1])

    def test_a_loop_that_sets_up_or_clears_up_is_no_spawner(self):
        self.begin("""
            local function make(x)
              return world:spawn { position = { x, 0, 0 } }, world:add_sphere { center = { x, 900, 0 }, radius = 1 }
            end
            server.task(function() for i = 1, 9 do server.wait(0) make(i * 100) end end)
            server.task(function() local i = 0 repeat server.wait(0) i = i + 1 make(-i * 100) until i == 3 end)
            server.task(function()
              while true do
                local pawn, ball = make(0)
                server.wait(0)
                pawn:remove() ball:remove()
              end
            end)""")
        self.reload(times=20)
        self.assertEqual(self.counts(), [5 + 3 + 1, 1 + 5 + 3 + 1])

    def test_a_floor_that_a_task_builds_is_never_missing_and_goes_with_its_line(self):
        self.write("deck.obj", square(5))
        for line in ("world:add_box { min = { -500, -500, 400 }, max = { 500, 500, 500 } }",
                     "world:load_level 'deck.obj'"):
            with self.subTest(line):
                body = "server.task(function()\n server.wait(1)\n built = true\n deck = %s\n server.wait(1e6)\n end)"
                self.begin(body % line)
                self.client.ask("step 60")
                until(lambda: self.counts() == [0, 2])
                self.client.ask("spawn hero 0 0 500")
                self.client.ask("step 30")
                self.client.ask("old, deck = deck, false")
                self.reload(ticks=0)
                self.assertEqual(self.client.call("step", 90)["events"], [])
                until(lambda: self.value("deck == old"))
                self.assertEqual(self.counts(), [1, 2])
                self.reload(body % "nil", ticks=0)
                self.assertEqual(self.counts(), [1, 1])

    def test_a_level_that_a_task_loads_on_the_pool_is_there_once_and_still_follows_its_file(self):
        self.write("deck.obj", square(1))
        self.client = self.serve("server.task(function() server.wait(0) deck = world:load_level 'deck.obj' end)")
        for height in 2, 3, 4:
            self.client.ask("deck = false")
            self.reload(times=5, ticks=0)
            until(lambda: self.value("deck"))
            self.write("deck.obj", square(height))
            until(lambda top=height * 100: self.value("world:colliders()[2].bounds.max.z") == top)
            self.client.ask("server.wait(0.1)")
            self.assertEqual(self.counts(), [0, 2])

    def test_a_failed_reload_leaves_a_task_s_colliders_to_the_next(self):
        body = "server.after(0, function() world:add_sphere { center = { 0, 900, 0 }, radius = 1 } end)\n"
        self.begin(body)
        self.script(body + "world:add_sphere { center = { 0, 900, 0 }, radius = 1 } error 'boom'")
        self.client.refusal("reload")
        self.client.ask("step 5")
        self.assertEqual(self.counts(), [0, 2])
        self.reload(body)
        self.assertEqual(self.counts(), [0, 2])


class Start(Versions):
    def test_what_start_made_lives_on(self):
        body = COUNT + SET_UP.format(1) + 'server.on("start", set_up)'
        self.begin(body)
        self.reload(times=100)
        self.reload("\n\nlocal moved_down = true\n" + body, times=100)
        self.assertEqual((self.calls_in_a_tick(), self.counts(), self.client.ask("hi")), (once_each(1), [1, 3], "1"))

    def test_one_set_up_on_start_and_reload_gives_each_once(self):
        only_at_start = 'server.on("start", function()\n server.on("tick", function() count "other" end)\n end)\n'
        for wiring in ('server.on("start", set_up) server.on("reload", set_up)',
                       'server.on("start", function() set_up() end)\nserver.on("reload", function() set_up() end)',
                       'server.on("start", function() server.task(set_up) end)\nserver.on("reload", set_up)',
                       'server.on("start", function() server.after(0, set_up) end)\nserver.on("reload", set_up)'):
            for lines, version in ("", 1), ("local a\nlocal b\n", 2):
                with self.subTest(wiring=wiring, version=version):
                    self.begin(COUNT + only_at_start + SET_UP.format(1) + wiring)
                    body = lines + COUNT + only_at_start + lines + SET_UP.format(version) + wiring
                    for times in 1, 20:
                        self.reload(body, times)
                        self.assertEqual(self.calls_in_a_tick(), once_each(version, "other"))
                        self.assertEqual((self.counts(), self.client.ask("hi")), ([1, 3], str(version)))

    def test_a_reload_handler_that_start_made_repeats_the_old_code_once(self):
        body = COUNT + SET_UP.format(1) + 'server.on("start", function() set_up() server.on("reload", set_up) end)'
        self.begin(body)
        self.reload("local a\nlocal b\n" + body, times=3)
        self.assertEqual((self.calls_in_a_tick(), self.counts()), (once_each(1), [1, 3]))

    def test_closures_of_one_function_for_different_ends_are_different_handlers(self):
        self.begin(COUNT + """
            local function counter(what) return function() count(what) end end
            server.on("start", function() server.on("tick", counter "of start") end)
            server.on("reload", function() server.on("tick", counter "of reload") end)""")
        self.reload(times=3)
        self.assertEqual(self.calls_in_a_tick(), {"of start": 1, "of reload": 1})

    def test_a_helper_that_the_top_level_shares_with_start_serves_both(self):
        self.begin(COUNT + """
            local function patrol(name)
              server.every(0, function() count(name) end)
              server.task(forever, name .. "'s task")
            end
            patrol "guard"
            server.on("start", function() patrol "dog" end)""")
        self.reload(times=3)
        self.assertEqual(self.calls_in_a_tick(), {"guard": 1, "guard's task": 1, "dog": 1, "dog's task": 1})

    def test_a_handler_that_is_moved_to_the_top_level_or_deleted_is_not_left_behind(self):
        moved = 'server.on("tick", function() count "moved" end)\n'
        deleted = 'server.every(0, function() count "x" end)\n'
        start = 'server.on("start", function()\n%s%s print "started"\nend)\n'
        self.begin(COUNT + start % (moved, deleted))
        self.script(COUNT + moved + start % ("", "") + "error 'boom'")
        self.client.refusal("reload")
        self.assertEqual(self.calls_in_a_tick(), {"moved": 1, "x": 1})
        self.reload(COUNT + moved + start % ("", "-- " + deleted), times=2)
        self.assertEqual(self.calls_in_a_tick(), {"moved": 1})


class DeletedLines(Versions):
    WORLD = """world.gravity = 100
        world.kill_z = -5
        world:tune("default", { max_speed = 1, jump_speed = 2 })
        world:tune("scout", { extends = "slow" })
    """
    TUNING = "return { default = { max_speed = 700 }, slow = { crouch_speed = 1 }, scout = {} }"
    VALUES = "{ world.gravity, tostring(world.kill_z), world:tuning 'scout' }"

    def test_the_world_s_values_go_back_wherever_they_were_set(self):
        for frame in ("\n%s", "server.on('start', function()\n%s\nend)", "server.after(0, function()\n%s\nend)",
                      "local function set_up()\n%s\nend server.on('start', set_up) server.on('reload', set_up)"):
            with self.subTest(frame):
                self.begin("", tuning=self.TUNING)
                plain = self.value(self.VALUES)
                self.begin(frame % self.WORLD, tuning=self.TUNING)
                scripted = self.value(self.VALUES)
                self.assertEqual(scripted[:2], [100, "-5.0"])
                self.reload(times=2)
                self.assertEqual(self.value(self.VALUES), scripted)
                self.script(frame % "" + " error 'boom'")
                self.client.refusal("reload")
                self.assertEqual(self.value(self.VALUES), scripted)
                self.reload(frame % "")
                self.assertEqual(self.value(self.VALUES), plain)
                self.assertEqual(self.client.call("save"), [])
                self.assertEqual((self.folder / "tuning.lua").read_text(), self.TUNING)

    def test_a_value_that_is_worked_out_from_itself_does_not_grow(self):
        self.begin("""world.gravity = world.gravity * 2
            world:tune("default", { max_speed = world:tuning().max_speed + 1 })
            world:spawn { name = "hero" }:move(1, 0)""", tuning=self.TUNING)
        self.reload(times=3)
        self.assertEqual(self.value("{ world.gravity, world:tuning().max_speed }"), [1960, 701])

    def test_values_that_are_set_again_leave_the_pawns_on_their_courses(self):
        courses = []
        for reloads in 0, 1:
            self.begin("""world.gravity = 500
                world:tune("default", { radius = 10, height = 50, crouch_height = 30, max_speed = 200 })
                world:add_box { min = { 50, -100, 60 }, max = { 900, 100, 70 } }
                world:spawn { name = "crawler" }:move(1, 0)
                world:spawn { name = "faller", position = { 0, 500, 100 } }""")
            courses.append([])
            for _ in range(12):
                self.reload(times=reloads, ticks=0)
                courses[-1].append(self.client.call("step", 5))
        self.assertEqual(*courses)

    def test_what_the_console_or_the_file_has_set_since_stands(self):
        self.begin(self.WORLD, tuning=self.TUNING)
        self.client.ask("set jump_speed 3")
        self.client.ask("world.gravity = 4")
        self.write("tuning.lua", self.TUNING.replace("700", "800"))
        self.reload("")
        self.assertEqual(self.value("{ world:tuning().jump_speed, world.gravity, world:tuning().max_speed }"),
            [3, 4, 800])

    def test_a_tuning_file_that_is_no_longer_loaded_is_taken_back(self):
        self.write("extra.lua", "max_speed = 1 jump_speed = 2 crouch_speed = 3")
        self.begin("world:load_tuning 'extra.lua'", tuning=self.TUNING)
        self.reload("world:tune('default', { crouch_speed = 3 })")
        self.assertEqual([change["name"] for change in self.client.call("diff")], ["crouch_speed"])

    def test_a_pawn_s_and_a_collider_s_values_go_back_but_a_first_set_up_stays(self):
        body = """
            hero = world:spawn { name = "hero" }
            lift = world:add_box { center = { 0, 900, 200 }, size = { 400, 400, 20 } }
            if not hero.data.ready then
              hero.data.ready = true
              hero:tune { max_jumps = 3 }
            end
            hero:tune {
              crouch_speed = 7,
              %s
            }
            %s"""
        values = "local t = hero:tuning() return { t.max_jumps, t.crouch_speed, t.max_speed, hero.layer, lift.spin.z }"
        self.begin(body % ("max_speed = 100,",
            "hero:modify('x', { max_speed = 2 })\nhero.layer = 'red'\nlift.spin = { 0, 0, 9 }"),
                   tuning=self.TUNING)
        self.reload(times=2)
        self.assertEqual(self.value(values), [3, 7, 200, "red", 9])
        self.reload(body % ("", ""))
        self.assertEqual(self.value(values), [3, 7, 700, "pawn", 0])
