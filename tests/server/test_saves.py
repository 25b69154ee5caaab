"""What a saved game holds, and how it comes back."""

import re
import shutil
import signal

from harness import ROOT, Case, Server
from test_reload import square

FORMATS = ROOT / "tests/server/formats"
STATE = "--state", "game.save"
DOOR = "local door = world:add_box { name = 'door', center = { %d, 900, 100 }, size = { 100, 10, %d } } "


class Saves(Case):
    def play(self, body=None, ticks=0, *flags):
        """One whole run of the game. Returns the words that it printed, and leaves its log in self.log."""
        if body is not None:
            self.script("local state = server.state; " + body)
        done = self.gait("run", "main.lua", *STATE, "--ticks", str(ticks), *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.log = done.stderr
        return done.stdout.split()

    @property
    def saved(self):
        return (self.folder / "game.save").read_bytes()

    def kill(self, server):
        server.stop(signal.SIGKILL)
        for opened in server.clients + server.files:
            opened.close()

    def doomed(self, *flags, **options):
        """A server that need not end well."""
        server = Server(self.folder, ["main.lua", *STATE, "--console", "127.0.0.1:0", *flags], **options)
        self.addCleanup(self.kill, server)
        return server

    def test_a_pawn_keeps_its_actions_by_name(self):
        dash = "world:action('dash', { velocity = { 1000, 0, 0 }, seconds = 0.5, cooldown = 9 }); "
        hero = "local hero = world:spawn { name = 'hero', position = { 0, 0, 0 } }; "
        self.play(dash + "world:action 'spell'; " + hero + "hero:deny 'spell'; hero:act 'dash'", 15)
        report = """server.on("stop", function()
          print(("%.0f %.1f"):format(hero.position.x, hero:action("dash").cooldown_left), hero:action("spell").denied)
        end)"""
        self.assertEqual(self.play("world:action 'spell'; " + dash + hero + report, 45), ["500", "8.0", "true"])


class Values(Saves):
    def test_any_graph_of_values_comes_back_exactly(self):
        body = """
            math.randomseed(7)
            local plain = { true, false, 0, 0.0, -0.0, 1, 1.0, 0.1, math.pi, 2^53, (1 << 53) + 1, math.mininteger,
              math.maxinteger, 1/0, -1/0, 5e-324, "", "\\0", "\\255\\254\\r\\n", ("x"):rep(70000) }
            local tables = {}
            for i = 1, 300 do tables[i] = i % 7 == 0 and gait.vec(i, 0.1, -i) or {} end
            local function any()
              local kind = math.random(4)
              if kind == 1 then return string.unpack("d", string.pack("j", math.random(0))) end
              return kind == 2 and tables[math.random(#tables)] or plain[math.random(#plain)]
            end
            for _ = 1, 3000 do
              local key = any()
              if key == key then rawset(tables[math.random(#tables)], key, any()) end
            end
            tables[1].nan = 0/0
            if not state.tables then state.tables, state.itself = tables, state return end

            local twin = {}
            for i, made in ipairs(tables) do twin[made] = state.tables[i] end
            local function exact(value) return math.type(value) == "float"
                and "f" .. string.pack("d", value) or value end
            for made, saved in pairs(twin) do
              local extra = 0
              for key, value in pairs(made) do
                assert(rawequal(exact(saved[twin[key] or key]), exact(twin[value] or value)))
                assert(math.type(value) == math.type(saved[twin[key] or key]))
                extra = extra - 1
              end
              for _ in pairs(saved) do extra = extra + 1 end
              assert(extra == 0 and getmetatable(made) == getmetatable(saved))
            end
            print(state.itself == state)"""
        self.assertEqual([self.play(body), self.play(), self.play(), self.log], [[], ["true"], ["true"], ""])

    def test_nesting_has_no_limit(self):
        self.play("for i = 1, 200000 do state.list = { next = state.list } end")
        self.assertEqual(self.play("local n, at = 0, state.list while at do n, at = n + 1, at.next end print(n)"),
            ["200000"])

    def test_a_state_that_is_assigned_is_saved(self):
        self.play("server.state = { level = 2 }")
        self.assertEqual(self.play("print(state.level)"), ["2"])

    def test_what_cannot_be_saved_is_left_out_with_one_warning_for_its_path(self):
        client = self.serve("""
            local state, hero = server.state, world:spawn { name = "hero" }
            state.doors = { { name = "a", on_open = print }, ["two words"] = coroutine.create(print), [print] = 1 }
            state.timer, state.nobody, state.other = server.every(1, print), world:spawn {},
                gait.world():spawn { name = "x" }
            state.object = setmetatable({ kept = 1 }, { __index = error, __pairs = error })
            hero.data.socket, hero.data.kept = require("luv").new_udp(), 2""", *STATE, "--paused")
        for line in "checkpoint", "reload", "checkpoint":
            client.ask(line)
        self.server.stop()
        self.assertCountEqual(re.findall(r" warn +(.*) is left out of the saved game: (.*)", self.server.log), [
            ("server.state.doors[1].on_open", "it is a function"),
            ('server.state.doors["two words"]', "it is a coroutine"),
            ("server.state.doors[a function]", "its key is a function"),
            ("server.state.timer", "it is a handler, timer, task or command"),
            ("server.state.nobody", "it is a pawn with no name"),
            ("server.state.other", "it is a pawn of another world"),
            ("the metatable of server.state.object", "only the fields of such tables are saved"),
            ('world:pawn("hero").data.socket', "it is a userdata")])
        self.assertEqual(self.play("print(gait.json.encode { state, world:pawn('hero').data.kept })"),
                         ['[{"doors":[{"name":"a"}],"object":{"kept":1}},2]'])

    def test_the_functions_in_a_declaration_s_data_are_there_after_a_restart(self):
        body = """for _, handle in ipairs { world:spawn { name = "a", data = { f = print, n = 1 } },
              world:add_sphere { name = "a", center = { 0, 900, 0 }, radius = 1, data = { f = print, n = 1 } } } do
              handle.data.f(handle.data.n)
              handle.data.n = nil
            end"""
        self.assertEqual([self.play(body), self.play()], [["1", "1"], ["nil", "nil"]])


class World(Saves):
    def test_a_game_goes_on_as_if_it_had_not_stopped(self):
        body = """
            world:tune("scout", { max_speed = 100, radius = 20, height = 100, crouch_height = 50 })
            local lift = world:add_box { name = "lift", center = { 0, 3000, 200 }, size = { 900, 900, 20 } }
            local pawns = { world:spawn { name = "walker", profile = "scout" },
              world:spawn { name = "jumper", position = { 0, 500, 0 } },
                  world:spawn { name = "dog", position = { -900, 0, 0 } },
              world:spawn { name = "rider", position = { 0, 3000, 211 } } }
            state.tick = state.tick or 0
            server.on("tick", function()
              state.tick = state.tick + 1
              if state.tick == 10 then
                pawns[1]:move(1, 0.5) pawns[1]:crouch(true) pawns[1]:modify("mud", { crouch_speed = 0.5 }, 0.5)
                pawns[2]:tune { jump_speed = 600 } pawns[2]:jump() pawns[2]:move(1, 0)
                pawns[3]:walk_to(pawns[1])
                lift:move_to { position = { 300, 3000, 300 }, yaw = 20, seconds = 1 }
              end
            end)
            for _, name in ipairs { "land", "fall" } do
              server.on(name, function(pawn) if state.tick > 20 then print(name, pawn.name, state.tick) end end)
            end
            server.on("stop", function()
              if state.tick < 60 then return end
              for _, pawn in ipairs(pawns) do print(("%.2f %.2f %.2f"):format(pawn:xyz()), pawn.mode, pawn.height) end
              print(lift.position, lift.yaw)
            end)"""
        unbroken = self.play(body, 60)
        (self.folder / "game.save").unlink()
        self.assertEqual(self.play(None, 20) + self.play(None, 0) + self.play(None, 15) + self.play(None, 25), unbroken)

    def test_handles_come_back_by_name_whatever_the_order(self):
        self.play(DOOR % (0, 200) + """
            local alice, bob, gone = world:spawn { name = "alice" }, world:spawn { name = "bob" },
                world:spawn { name = "x" }
            alice.data.friend, bob.data.friend, door.data.keys, gone.data.n = bob, alice, { [bob] = true }, 3
            gone:remove()
            state.door, state.alice, state.gone, state.world = door, alice, gone, world""")
        self.assertEqual(self.play("""
            local early = state.door
            print(state.alice == world:pawn "alice", early.name, state.world == world)
            world:spawn { name = "carol" }
            world:add_sphere { name = "ball", center = { 0, -900, 0 }, radius = 1 }
            local bob, alice = world:spawn { name = "bob" }, world:spawn { name = "alice" }""" + DOOR % (0, 200) + """
            print(alice.data.friend == bob, early == door, door.data.keys[bob], world:collider "door" == door)
            print(state.gone.removed, state.gone.name, state.gone.data.n, world.pawn_count)"""),
            "true door true true true true true true x 3 3".split())

    def test_an_edited_collider_keeps_its_data_and_one_that_was_moved_takes_its_new_pose(self):
        show = "print(door.position.x, door.yaw, door.bounds.max.z, door.data.open)"
        self.play(DOOR % (0, 200) + "door:teleport { yaw = 90 } door.data.open = true")
        self.assertEqual(self.play(DOOR % (0, 400) + show), ["0.0", "90.0", "300.0", "true"])
        self.play("")  # a release in which it is missing
        self.assertEqual(self.play(DOOR % (0, 400) + show), ["0.0", "90.0", "300.0", "true"])
        self.assertEqual(self.play(DOOR % (50, 400) + show), ["50.0", "0.0", "300.0", "true"])

    def test_a_level_s_node_that_was_moved_in_the_editor_takes_its_new_pose(self):
        body = """local _, nodes = assert(world:load_level("level.obj", { separate = "lid" }))
            local lid = nodes.lid.collider
            print(lid.position.z, lid.data.runs)
            lid:teleport { position = lid.position + { 0, 0, 1 } }
            lid.data.runs = (lid.data.runs or 0) + 1"""
        level = "o floor\n" + square(0) + "o lid\n%s"
        printed = []
        for height in 1, 1, 2:
            self.write("level.obj", level % square(height).replace("1 2 3 4", "5 6 7 8"))
            printed += self.play(body)
        self.assertEqual(printed, ["100.0", "nil", "101.0", "1", "200.0", "2"])

    def test_a_collider_that_is_edited_while_the_server_runs_keeps_its_place_in_the_save(self):
        client = self.serve(DOOR % (0, 200) + "door.data.open, server.state.door = true, door", *STATE, "--no-watch")
        self.script(DOOR % (50, 200))
        client.ask("reload")
        self.server.stop()
        self.assertEqual(self.play(DOOR % (50, 200) + "print(door.data.open, state.door == door)"), ["true", "true"])

    def test_tuning_comes_from_the_files_and_overrides_from_the_save(self):
        body = "local hero = world:spawn { name = 'hero', profile = '%s' } "
        show = "server.on('stop', function() print(hero.profile, hero:tuning().max_speed, hero:tuning().max_jumps) end)"
        self.write("tuning.lua", "return { scout = { max_speed = 100 } }")
        self.play(body % "scout" + "hero:tune { max_jumps = 3 } world:tune('scout', { max_speed = 1 })", 1,
            "--tuning", "tuning.lua")
        self.write("tuning.lua", "return { scout = { max_speed = 200 } }")
        self.assertEqual(self.play(body % "scout" + show, 1, "--tuning", "tuning.lua", "--tick-rate", "20"),
            ["scout", "200.0", "3"])
        self.write("tuning.lua", "return { renamed = { max_speed = 300 } }")
        self.assertEqual(self.play(body % "renamed" + show, 1, "--tuning", "tuning.lua"), ["renamed", "300.0", "3"])

    def test_a_restored_game_is_recorded_and_replays(self):
        body = DOOR % (0, 200) + "world:spawn { name = 'hero' }:move(1, 0) door.spin = { 0, 0, 9 }"
        self.play(body, 30)
        self.play(None, 30, "--record", "game.rec")
        done = self.gait("replay", "game.rec")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_first_format_opens(self):
        shutil.copy(FORMATS / "save-1.bin", self.folder / "game.save")
        self.write("main.lua", (FORMATS / "game.lua").read_text() + """
            local values, haste = state.values, hero:explain("max_speed")[3]
            print(hero.position.x, hero.position.y, hero.yaw, hero.mode, hero:tuning().max_jumps,
                haste.name, haste.seconds)
            print(hero.data.key == door, door.data.owner == hero, state.again == state, state.world == world)
            print(state.ghost.removed, state.ghost.data.died, values[1], values[2] == 0.1, values[3] == "\\0\\255")
            print(values[4], values[5]:length_squared(), gait.json.encode(values[hero]),
                math.floor(door.position.z + 0.5))
            server.on("stop", function() print(door.position.z, dog.position:distance(hero.position) < 200) end)""")
        self.assertEqual(" ".join(self.play(None, 600)), "100.0 200.0 90.0 walking 3 haste 8.5 true true true true "
                         "true true -9223372036854775808 true true false 14.0 [null,{}] 250 400.0 true")

    def test_the_example_in_the_manual(self):
        self.write("main.lua", re.search(r"```lua\n(.*?)```", (ROOT / "docs/saves.md").read_text(), re.S)[1])
        for expected in 1, 2:
            server = self.doomed()
            self.assertEqual(server.connect().ask("coin"), str(expected))
            self.kill(server)
