"""--record, `record` and `gait replay`."""

import csv
import os
import pty
import re
import resource
import signal
import subprocess

from harness import GAIT, Case, Server, until

WANDER = """
math.randomseed(1)
local hero = world:spawn { name = "hero", position = { 0, 0, 0 } }
hero:move(1, 0)
server.every(0.1, function() hero.yaw = math.random() * 360 end)
server.every(1, function() hero:jump() end)
server.on("stop", function() print(world:hash()) end)
"""
LEVEL = "".join(f"v {x} {(x * z) % 3 / 10} {z}\n" for x in range(12) for z in range(12)) + "".join(
    f"f {n} {n + 1} {n + 13} {n + 12}\n" for n in range(1, 132) if n % 12)


def outcome(result):
    """The ticks and the hash in a replay's last line."""
    last = re.fullmatch(r"ticks=(\d+) hash=([0-9a-f]{16})", (result.stdout.splitlines() or [result.stderr])[-1])
    assert last, result
    return int(last[1]), last[2]


class Recording(Case):
    def record(self, body, ticks, *flags, name="run.rec"):
        """Returns what the script printed."""
        self.script(body)
        result = self.gait("run", "main.lua", "--ticks", str(ticks), "--record", name, *flags)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.strip()

    def replay(self, *flags, status=0, name="run.rec"):
        result = self.gait("replay", name, *flags)
        self.assertEqual(result.returncode, status, result)
        return result

    def size(self, name="run.rec"):
        return (self.folder / name).stat().st_size


class Recorder(Recording):
    def test_a_replay_needs_no_script_level_or_tuning(self):
        self.write("level.obj", LEVEL)
        self.write("tuning.lua", "max_speed = 300")
        end = self.record('assert(world:load_level "level.obj")' + WANDER, 200, "--tuning", "tuning.lua",
                          "--tick-rate", "50", "--threads", "2")
        for name in "main.lua", "level.obj", "tuning.lua":
            (self.folder / name).unlink()
        self.assertEqual(self.replay().stdout, f"ticks=200 hash={end}\n")
        self.assertEqual(outcome(self.replay("--threads", "3")), (200, end))

    def test_changes_in_the_stop_handler_and_steps_at_the_top_level_are_recorded(self):
        end = self.record('server.on("stop", function() world:pawn "hero":remove() end)' + WANDER + "world:step(7)", 5)
        self.assertEqual(outcome(self.replay()), (12, end))

    def test_the_console_records_from_the_middle_of_a_run(self):
        client = self.serve(WANDER, "--paused")
        self.assertIn("not recording", client.ask("record"))
        self.assertIn("nothing is being recorded", client.refusal("record stop"))
        client.ask("step 20")
        client.ask("saved = world:snapshot()")
        client.ask("step 20")
        self.assertIn("recording to a b.rec", client.ask('record "a b.rec"'))
        self.assertIn("already recording", client.refusal("record other.rec"))
        for line in "spawn two 200 0 0", "set max_speed 200", "step 30", "world:restore(saved)", "step 9", "rewind 0.1", "step":
            client.ask(line)
        client.ask("teleport hero 5 5 5")
        self.assertEqual(client.call("record", "stop")["ticks"], 40)
        end = client.value("world:hash()")
        client.ask("step 5")
        self.assertEqual(self.replay(name="a b.rec").stdout, f"ticks=40 hash={end}\n")
        self.write("slow.lua", "max_speed = 1")
        self.assertIn("differs is 41\n", self.replay("--tuning", "slow.lua", name="a b.rec", status=1).stdout)

    def test_a_reload_is_recorded_unless_it_fails(self):
        client = self.serve(WANDER, "--paused", "--record", "run.rec")
        client.ask("step 10")
        self.script(WANDER + "for i = 1, 999 do world:spawn { position = { math.random(), 0, 0 } } end world:step(3) error 'no'")
        client.refusal("reload")
        client.ask("step 10")
        self.script(WANDER + "world:add_sphere { center = { 90, 0, 0 }, radius = 50 }")
        client.ask("reload")
        client.ask("step 10")
        self.server.stop()
        self.assertEqual(outcome(self.replay()), (30, self.server.output.split()[-1]))
        self.assertLess(self.size(), 3000)

    def test_a_script_that_fails_to_start_leaves_a_whole_recording_of_nothing(self):
        self.script(WANDER + "error 'no'")
        self.assertEqual(self.gait("run", "main.lua", "--ticks", "9", "--record", "run.rec").returncode, 1)
        self.assertRegex(self.replay().stdout, "^ticks=0 ")

    def test_held_input_costs_no_bytes(self):
        crowd = """
        world:tune("default", { collide_pawns = false })
        for i = 1, 300 do world:spawn { position = { i, 0, 0 } } end
        server.on("tick", function()
          for _, pawn in ipairs(world:pawns()) do pawn:move(1, 0); pawn.yaw = 30; pawn:crouch(false); pawn:stop_jump() end
        end)"""
        self.record(crowd.replace("for _, pawn", "if world.tick > 0 then return end for _, pawn"), 630, name="once.rec")
        self.record(crowd, 630)
        self.assertAlmostEqual(self.size(), self.size("once.rec"), delta=630)  # blocks also end by the clock

    def test_after_a_kill_it_replays_up_to_its_last_second(self):
        self.script(WANDER)
        server = Server(self.folder, ["main.lua", "--console", "127.0.0.1:0", "--paused", "--record", "run.rec"])
        self.addCleanup(server.stop)
        client = server.connect()
        client.ask("hashes = {}; server.on('tick', function() hashes[world.tick] = world:hash() end)")
        client.ask("step 500")
        hashes = client.value("{ table.unpack(hashes, 1, 499) }") + [client.value("world:hash()")]
        server.stop(signal.SIGKILL)
        for resource_ in server.clients + server.files:
            resource_.close()
        result = self.replay()
        self.assertIn("cut short", result.stdout)
        ticks, end = outcome(result)
        self.assertGreaterEqual(ticks, 470)
        self.assertEqual(end, hashes[ticks - 1])

    def test_changes_while_paused_reach_the_file(self):
        client = self.serve("", "--paused", "--record", "run.rec")
        client.ask("spawn hero")
        end = client.value("world:hash()")
        until(lambda: outcome(self.replay()) == (0, end), "the spawn to be written")

    def test_a_full_disk_ends_the_recording_and_not_the_run(self):
        self.script(WANDER + 'server.on("stop", function() print(world.tick) end)')
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))
        result = self.gait("run", "main.lua", "--ticks", "3000", "--record", "run.rec", preexec_fn=limit)
        self.assertEqual((result.returncode, result.stdout.split()[-1]), (1, "3000"))
        kept = re.search(r"cannot write run.rec: File too large; the recording is cut short after (\d+) ticks", result.stderr)
        self.assertTrue(kept, result.stderr)
        result = self.replay()
        self.assertIn("cut short", result.stdout)
        self.assertEqual(outcome(result)[0], int(kept[1]))
        self.assertGreater(int(kept[1]), 200)

    def test_an_earlier_recording_is_kept_under_a_number(self):
        first, second = self.record(WANDER, 300), self.record(WANDER, 3)
        self.assertEqual((outcome(self.replay(name="run.rec.1")), outcome(self.replay())), ((300, first), (3, second)))
        (self.folder / "run.rec").chmod(0o600)
        full_disk = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
        result = self.gait("run", "main.lua", "--ticks", "1", "--record", "run.rec", preexec_fn=full_disk)
        self.assertEqual(result.returncode, 1)
        self.assertIn("the earlier recording run.rec is kept as run.rec.2", result.stderr)
        self.assertEqual(outcome(self.replay(name="run.rec.2")), (3, second))
        self.assertEqual(outcome(self.replay(name="run.rec.1")), (300, first))
        self.assertEqual((self.folder / "run.rec").stat().st_mode & 0o777, 0o600)

    def test_a_link_to_a_recording_leads_to_the_newest(self):
        first = self.record(WANDER, 30, name="real.rec")
        (self.folder / "run.rec").symlink_to("real.rec")
        second = self.record(WANDER, 3)
        found = [outcome(self.replay(name=name)) for name in ("real.rec.1", "real.rec", "run.rec")]
        self.assertEqual(found, [(30, first), (3, second), (3, second)])

    def test_a_recording_in_use_and_any_other_file_are_left_alone(self):
        client = self.serve("", "--paused", "--record", "live.rec")
        script = (self.folder / "main.lua").read_text()
        for name, why in ("main.lua", "is no recording"), ("no/such.rec", "No such file"), ("live.rec", "another process"):
            result = self.gait("run", "main.lua", "--ticks", "1", "--record", name)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f"cannot record to {name}: .*{why}")
        self.assertEqual((self.folder / "main.lua").read_text(), script)
        client.ask("record stop")
        self.assertIn("Is a directory", client.refusal("record ./"))
        self.assertNotIn("cut short", self.replay(name="live.rec").stdout)


class Replay(Recording):
    STEADY = WANDER.replace("math.random() * 360", "hero.yaw + 10")

    def test_until_gives_the_world_of_a_shorter_run(self):
        for ticks in 0, 60, 61:
            end = self.record(self.STEADY, ticks, name="short.rec")
            self.record(self.STEADY, 130)
            self.assertEqual(self.replay("--until", str(ticks)).stdout, f"ticks={ticks} hash={end}\n")
        self.assertIn("does not reach tick 500", self.replay("--until", "500").stdout)

    def test_other_tuning_is_held_and_the_first_tick_that_differs_is_named(self):
        body = 'world:tune("default", { jump_speed = 800 })' + self.STEADY
        wanted = self.record(body.replace("800", "500"), 100)
        end = self.record(body, 100)
        self.write("same.lua", "jump_speed = 800")
        self.assertEqual(self.replay("--tuning", "same.lua").stdout, f"ticks=100 hash={end}\n")
        self.write("other.lua", "jump_speed = 500")
        result = self.replay("--tuning", "other.lua", status=1)
        self.assertIn("the first tick that differs is 61\n", result.stdout)
        self.assertEqual(outcome(result), (100, wanted))
        self.write("bad.lua", "\njump_sped = 500")
        self.assertIn("bad.lua:2: no parameter 'jump_sped'", self.replay("--tuning", "bad.lua", status=1).stderr)

    def test_paths_as_csv(self):
        printed = self.record("""
        for i, name in ipairs { "hero", 'a, "b"\\nc', "=1+1" } do world:spawn { name = name, position = { 0, 99 * i, 0 } }:move(1, 0) end
        server.on("stop", function() print(("%.17g"):format(world:pawn(1).position.x)) end)""", 20)

        def rows(*flags):
            self.replay("--csv", "paths.csv", *flags)
            with open(self.folder / "paths.csv", newline="") as file:
                return list(csv.DictReader(file))

        every = rows()
        self.assertEqual([row["name"] for row in every], ["hero", 'a, "b"\nc', "'=1+1"] * 21)
        self.assertEqual((every[-3]["tick"], float(every[-3]["x"]), every[-3]["mode"]), ("20", float(printed), "walking"))
        some = rows("--pawn", "hero", "--pawn", "3", "--every", "10")
        self.assertEqual([(row["tick"], row["id"]) for row in some], [(t, i) for t in ("0", "10", "20") for i in "13"])
        self.assertIn("no pawn nobody", self.replay("--csv", "paths.csv", "--pawn", "nobody", status=1).stderr)
        self.assertIn("not written there", self.replay("--csv", "./run.rec", status=1).stderr)
        self.assertIn("cannot write", self.replay("--csv", "no/such.csv", status=1).stderr)
        self.replay()

    def test_paths_are_not_written_over_a_recording_or_a_snapshot(self):
        self.record(WANDER, 5, name="other.csv")
        self.record(WANDER + "io.open('snapshot', 'wb'):write(world:snapshot()):close()", 5)
        os.link(self.folder / "run.rec", self.folder / "link")
        for name in "other.csv", "snapshot", "link":
            before = (self.folder / name).read_bytes()
            self.assertIn("not written there", self.replay("--csv", name, status=1).stderr)
            self.assertEqual((self.folder / name).read_bytes(), before)

    def test_damage_is_named_and_what_comes_before_it_is_replayed(self):
        self.record(WANDER, 600)
        whole = (self.folder / "run.rec").read_bytes()
        middle = len(whole) * 2 // 3
        self.write("run.rec", whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:])
        result = self.replay(status=1)
        self.assertIn("run.rec: the recording is damaged", result.stderr)
        self.assertTrue(100 < outcome(result)[0] < 600)

    def test_files_that_are_no_recordings(self):
        self.write("empty", "")
        self.script("")
        for name, why in ("empty", "empty"), ("main.lua", "not a gait recording"), ("none", "No such"), (".", "directory"):
            result = self.replay(name=name, status=1)
            self.assertRegex(result.stderr, f"^gait: {name}: .*{why}")
            self.assertEqual(result.stdout, "")

    def test_progress_is_shown_on_a_terminal(self):
        end = self.record(WANDER, 100)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        printed = subprocess.check_output([GAIT, "replay", "run.rec"], cwd=self.folder, stderr=terminal, text=True)
        self.assertEqual(printed, f"ticks=100 hash={end}\n")
        self.assertRegex(os.read(screen, 4096).decode(), r"replaying: tick 0, \d+%")

    def test_the_player_seeks_both_ways(self):
        hashes = self.record(self.STEADY + 'server.on("tick", function() print(world:hash()) end)', 500).split()
        ticks = [500, 0, 301, 300, 302, 120, 121, 1, 450, 240]
        self.write("seek.lua", f"""
        local player = assert(require("gait.server.replay.player").open "run.rec")
        print(player.first_tick, player.last_tick)
        for _, tick in ipairs {{ {", ".join(map(str, ticks))} }} do player:seek(tick); print(player.world:hash()) end
        player:seek(499)
        print(player:step(), player:step())""")
        printed = self.gait("run", "seek.lua", "--ticks", "0").stdout.split()
        self.assertEqual(printed, ["0", "500"] + [hashes[tick] for tick in ticks] + ["true", "false"])
