"""The command line, starting and stopping, and the clock."""

import os
import re
import signal
import socket
import subprocess
import time

from harness import GAIT, PRELUDE, Case, until


class CommandLine(Case):
    def test_help_and_version(self):
        self.assertRegex(self.gait("--version").stdout, r"^gait \d+\.\d+\.\d+\n$")
        self.assertIn("gait serve SCRIPT", self.gait("--help").stdout)
        self.assertIn("--token-file FILE", self.gait("serve", "--help").stdout)

    def test_a_mistake_is_named(self):
        for words, message in [
            (["srve"], "did you mean 'serve'?"),
            (["run"], "SCRIPT is missing"),
            (["run", "main.lua"], "--ticks N is missing"),
            (["run", "main.lua", "--tick", "1"], "did you mean '--ticks'?"),
            (["run", "main.lua", "--ticks", "1.5"], "whole number"),
            (["run", "main.lua", "--ticks=1", "--tick-rate", "59,9"], "decimal comma"),
            (["run", "a.lua", "b.lua", "--ticks", "1"], "unexpected 'b.lua'"),
        ]:
            with self.subTest(words):
                done = self.gait(*words)
                self.assertEqual(done.returncode, 2)
                self.assertIn(message, done.stderr)

    def test_a_start_that_fails_is_one_line(self):
        self.script("")
        self.write("broken.lua", "max_speed = 1\nmax_sped = 2")
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for words, message in [
                (["main.lua", "--console", f"127.0.0.1:{taken.getsockname()[1]}"], "address already in use"),
                (["main.lua", "--console", "nonsense"], "write HOST:PORT"),
                (["gone.lua", "--console", "127.0.0.1:0"], "gone.lua: No such file"),
                (["main.lua", "--console", "127.0.0.1:0", "--tuning", "broken.lua"], "broken.lua:2: "),
                (["main.lua", "--console", "127.0.0.1:0", "--token-file", "gone"], "gone: No such file"),
            ]:
                with self.subTest(words):
                    done = self.gait("serve", *words)
                    self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (1, "", 1))
                    self.assertIn(message, done.stderr)


class Run(Case):
    def test_takes_its_ticks_between_start_and_stop(self):
        self.script("""
            server.on("start", function() print("start", world.tick, world:tuning("default").max_speed) end)
            server.on("stop", function() print("stop", world.tick, world.time) end)""")
        self.write("tuning.lua", "max_speed = 700")
        done = self.gait("run", "main.lua", *"--ticks 50 --tick-rate 25 --threads 2 --tuning tuning.lua".split())
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertRegex(done.stdout, r"^start\t0\t700(\.0)?\nstop\t50\t2.0\n$")

    def test_fails_if_any_part_of_the_script_does(self):
        for body in ["error 'boom'", "server.after(0, function() error 'boom' end)",
                     "server.task(function() server.wait(0) error 'boom' end)",
                     "server.on('stop', function() error 'boom' end)"]:
            with self.subTest(body):
                self.script("\n" + body)
                done = self.gait("run", "main.lua", "--ticks", "3")
                self.assertEqual(done.returncode, 1)
                self.assertIn("main.lua:2: boom", done.stderr)
                self.assertIn("stack traceback:", done.stderr)

    def test_reads_scripts_as_people_save_them(self):
        text = PRELUDE + "\nprint(require 'part', 1.5, 'é')\n"
        forms = [text.replace("\n", "\r\n").encode(), text.encode("utf-8-sig"), text.encode("utf-16"),
                 text.rstrip().encode(), ("#!/usr/bin/env gait\n" + text.replace(" ", "\t ")).encode()]
        self.write("mön jeu?/part.lua", "return 'part'\r\n".encode("utf-8-sig"))
        for form in forms:
            with self.subTest(form[:8]):
                path = self.write("mön jeu?/MAIN.LUA", form)
                done = self.gait("run", path, "--ticks", "0", cwd="/", env={"LC_ALL": "de_DE.UTF-8"})
                self.assertEqual((done.stdout, done.stderr), ("part\t1.5\té\n", ""))

    def test_needs_no_standard_streams(self):
        self.script("print 'unheard'")
        closed = subprocess.run(["sh", "-c", 'exec "$0" run main.lua --ticks 1 <&- >&- 2>&-', GAIT], cwd=self.folder)
        self.assertEqual(closed.returncode, 0)


class Serve(Case):
    STOP = "server.on('stop', function() print 'bye' end) print 'hello'"

    def test_signals_raise_stop(self):
        for how in signal.SIGINT, signal.SIGTERM:
            self.serve(self.STOP).ask("watch all")
            self.assertEqual(self.server.stop(how), 0)
            self.assertRegex(self.server.output, r"^hello\nconsole listening on 127\.0\.0\.1:\d+\nbye\n$")

    def test_shutdown_replies_and_raises_stop(self):
        client = self.serve(self.STOP)
        client.send("shutdown")
        self.assertEqual(client.rest(), b"ok\n")
        self.assertEqual(self.server.process.wait(), 0)
        self.assertIn("bye", self.server.output)

    def test_pause_step_and_resume(self):
        client = self.serve("", "--paused")
        self.assertEqual(client.ask("step"), "tick 1")
        self.assertEqual(client.ask("step 999"), "tick 1000")
        self.assertEqual(client.ask("world.tick"), "1000")
        client.ask("resume")
        client.ask("server.wait(0.05)")
        tick = client.call("pause")["tick"]
        self.assertGreater(tick, 1000)
        time.sleep(0.05)
        self.assertEqual(client.value("world.tick"), tick)

    def test_a_long_step_lets_others_in_and_ends_at_their_pause(self):
        client = self.serve("", "--paused")
        other = self.server.connect()
        client.send("step 1000000000")
        until(lambda: other.value("world.tick") > 100)
        other.ask("pause")
        self.assertRegex(client.line(), "^error: interrupted after")

    def test_every_deadline_is_taken_or_counted_as_skipped(self):
        client = self.serve("", "--tick-rate", "240")
        client.ask("timescale 2")

        def sample():
            before, status = time.monotonic(), client.call("status")
            return before, status["tick"] + status["skipped"], time.monotonic()

        # A loaded machine may be behind at any one moment, but it never drifts: so take the best of several.
        def phase():
            samples = [sample() for _ in range(40) if not time.sleep(0.002)]
            return max(ticks - 480 * after for _, ticks, after in samples)

        first, skipped_before = phase(), client.call("status")["skipped"]
        os.kill(self.server.process.pid, signal.SIGSTOP)
        time.sleep(0.5)
        os.kill(self.server.process.pid, signal.SIGCONT)
        until(lambda: client.call("status")["skipped"] > skipped_before + 100, "ticks to be skipped")
        self.server.await_log("fell behind")
        self.assertLessEqual(max(map(int, re.findall(r"catching up (\d+) ticks, skipping \d+", self.server.log))), 120)
        until(lambda: phase() > first - 2, "the clock to catch up")
        self.assertLess(phase(), first + 48)
