"""The file of a saved game: when it is written, and what crashes and damage do to it."""

import os
import random
import re
import resource
import shutil
import signal
import time

from harness import until
from test_saves import DOOR, STATE, Saves


class File(Saves):
    def refusal(self, path="game.save"):
        done = self.gait("serve", "main.lua", "--state", path, "--console", "127.0.0.1:0")
        self.assertEqual(done.returncode, 1, done.stderr)
        return done.stderr

    def test_a_recording_is_not_made_where_the_save_would_replace_it(self):
        self.script("")
        done = self.gait("run", "main.lua", "--ticks", "1", "--state", "game.save", "--record", "./game.save")
        self.assertEqual((done.returncode, os.listdir(self.folder)), (1, ["main.lua"]))
        self.assertIn("name the same file", done.stderr)

    def test_a_hundred_kills_lose_nothing_older_than_the_last_save(self):
        """Three counters move together in each tick, so a save that was torn, or taken within a tick, shows."""
        self.script("""
            local state, hero = server.state, world:spawn { name = "hero" }
            local box = world:add_box { name = "box", center = { 0, 900, 0 }, size = { 1, 1, 1 } }
            state.count, state.ballast = state.count or 0, state.ballast or ("x"):rep(1 << 18)
            print("opened", state.count, hero.data.count or 0, math.tointeger(box.position.x),
                #state.ballast)
            server.on("tick", function() state.count = state.count + 1 server.save() end)
            server.every(0, function() hero.data.count = state.count
                box:teleport { position = { state.count, 900, 0 } } end)
            server.task(function()
              while true do
                server.wait(0)
                local count = state.count
                assert(server.save())
                print("saved", count)
              end
            end)""")
        chance, promised, kills_after_saves = random.Random(1), 0, 0
        for _ in range(100):
            server = self.doomed("--tick-rate", "1000", "--history", "0")
            saves = chance.randrange(-1, 4)  # with -1 it is killed while it starts
            until(lambda s=server, n=saves: n < 0 or s.process.poll() or s.output.count("\n") > n + 1, "saves")
            time.sleep(chance.random() * 0.01)
            self.assertEqual(server.stop(signal.SIGKILL), -signal.SIGKILL, server.log)
            if opened := re.match(r"opened\t(\d+)\t(\d+)\t(\d+)\t(\d+)\n", server.output):
                count = int(opened[1])
                self.assertEqual([int(word) for word in opened.groups()], [count, count, count, 1 << 18])
                self.assertGreaterEqual(count, promised)
                promised = count
            acknowledged = [int(count) for count in re.findall(r"^saved\t(\d+)\n", server.output, re.M)]
            promised, kills_after_saves = max([promised, *acknowledged]), kills_after_saves + bool(acknowledged)
            self.assertNotIn(" error ", server.log)
            self.kill(server)
        self.assertGreater(kills_after_saves, 50)
        self.assertGreaterEqual(int(self.play()[1]), promised)
        self.assertCountEqual(os.listdir(self.folder), ["main.lua", "game.save"])

    def test_it_is_written_every_ten_seconds_even_while_paused(self):
        self.script("server.state.n = 1")
        server = self.doomed("--paused")
        until((self.folder / "game.save").exists)
        self.kill(server)
        self.assertEqual(self.play("print(state.n)"), ["1"])

    def test_checkpoint_replies_once_the_file_holds_all_that_came_before(self):
        self.script("")
        server = self.doomed("--paused")
        clients = [server.connect() for _ in range(8)]
        for i, client in enumerate(clients):
            client.send(f"server.state[{i + 1}] = true\ncheckpoint")
        for client in clients:
            self.assertEqual([client.reply(), client.reply()], ["", ""])
        self.kill(server)
        self.assertEqual(self.play("print(#state)"), ["8"])

    def test_it_is_written_at_each_kind_of_stop_after_the_stop_handlers(self):
        for how in signal.SIGTERM, signal.SIGINT, signal.SIGHUP, None:
            client = self.serve("server.on('stop', function() table.insert(server.state, 1) server.save() end)", *STATE)
            if how:
                self.server.stop(how)
            else:
                client.ask("shutdown")
                self.server.process.wait()
        self.assertEqual(self.play("print(#state)"), ["4"])

    def test_without_a_file_the_way_to_get_one_is_told(self):
        client = self.serve()
        self.assertIn("--state FILE", client.refusal("checkpoint"))
        self.assertIn("--state FILE", client.value("select(2, server.save())"))

    def test_a_damaged_file_stops_the_start_and_is_left_alone(self):
        self.play("state.text = 'some text' world:spawn { name = 'hero' }")
        whole, chance = self.saved, random.Random(2)
        damaged = [(b"", "is empty"), (b"-- a script", "is not a saved game"), (whole + b"\n", "is damaged"),
                   (whole[:8] + b"\2" + whole[9:], "newer gait"), (whole[:5], "cut short")]
        for at in chance.sample(range(12, len(whole)), 10):
            damaged += [(whole[:at], "is damaged"),
                (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:], "is damaged")]
        for content, message in damaged:
            self.write("game.save", content)
            self.assertRegex(self.refusal(), f"game.save: .*{message}")
            self.assertEqual(self.saved, content)
        os.truncate(self.folder / "game.save", 257 << 20)
        self.assertIn("256 MB", self.refusal())

    def test_a_path_that_cannot_hold_a_save_stops_the_start(self):
        self.script("")
        os.mkfifo(self.folder / "pipe")
        for path, message in (".", "not a regular file"), ("pipe", "not a regular file"), ("no/folder", "No such file"):
            self.assertIn(message, self.refusal(path))

    def test_a_second_server_is_refused_under_any_name(self):
        (self.folder / "link").symlink_to("game.save")
        client = self.serve("", *STATE)
        for _ in "before the first save", "and after it":
            for path in "game.save", "link", str(self.folder / "game.save"):
                self.assertIn("in use by another server", self.refusal(path))
            client.ask("checkpoint")

    def test_a_start_that_fails_leaves_the_file_alone(self):
        self.play("state.n = 1")
        before = self.saved
        for body in "server.state.n = 2 server.save() server.task(server.save) error 'boom'", "not Lua":
            self.script(body)
            self.assertIn("main.lua:1:", self.refusal())
            self.assertEqual(self.saved, before)

    def test_a_reload_that_fails_costs_nothing(self):
        door = DOOR % (0, 200)
        self.play(door + "door:teleport { yaw = 90 } door.data.n = 1 world:spawn { name = 'hero', data = { n = 2 } }")
        client = self.serve("", *STATE, "--no-watch")
        self.script(door + "door:teleport { yaw = 5 } world:pawn('hero'):remove() server.save() error 'boom'")
        client.refusal("reload")
        client.ask("checkpoint")
        shutil.copy(self.folder / "game.save", self.folder / "after the failure")
        self.script(door + "kept = door")
        client.ask("reload")
        self.assertEqual(client.value("{ kept.yaw, kept.data.n }"), [90, 1])
        self.server.stop()
        (self.folder / "after the failure").replace(self.folder / "game.save")
        self.assertEqual(self.play(door + "print(door.yaw, door.data.n, world:pawn('hero').data.n)"),
            ["90.0", "1", "2"])

    def test_a_save_that_fails_says_so_and_keeps_the_last(self):
        self.play("state.n = 1")
        before = self.saved
        server = self.doomed(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16)))
        client = server.connect()
        client.ask("server.state.big = ('x'):rep(1 << 20)")
        self.assertIn("not saved: File too large", client.refusal("checkpoint"))
        client.ask("for i = 1, 300 do server.state[i] = server.state.big end")
        self.assertIn("not saved: it is larger than 256 MB", client.value("select(2, server.save())"))
        self.assertEqual((server.stop(), self.saved), (1, before))
