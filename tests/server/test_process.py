"""The server as a process: its signals, children, threads, terminal and the files that it replaces."""

import os
import pty
import re
import shutil
import signal
import socket
import subprocess
import time
import unittest
from pathlib import Path

from harness import GAIT, PATIENCE, Case, Client, environment, until

STOP = "server.on('stop', function() print 'bye' end) uv = require 'luv' "


class Signals(Case):
    def test_a_hangup_raises_stop_unless_it_is_ignored_or_listened_for(self):
        self.serve(STOP)
        self.assertEqual(self.server.stop(signal.SIGHUP), 0)
        self.assertIn("bye", self.server.output)

        client = self.serve(STOP, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        self.server.process.send_signal(signal.SIGHUP)
        client.ask("server.wait(0.05)")

        client = self.serve(STOP + "heard = false uv.new_signal():start('sighup', function() heard = true end)")
        self.server.process.send_signal(signal.SIGHUP)
        until(lambda: client.value("heard"))
        client.ask("server.wait(0.05)")

    def test_a_luv_handle_takes_no_signal_away(self):
        for start, after, heard in ("start", "", True), ("start_oneshot", "", True), ("start", "h:close()", False):
            client = self.serve(STOP + f"""
                for _, name in ipairs {{ "sigterm", "sigpipe" }} do
                  local h = uv.new_signal() uv.signal_{start}(h, name, print) {after}
                end""")
            self.server.process.send_signal(signal.SIGPIPE)
            client.ask("server.wait(0)")
            self.assertEqual(self.server.stop(), 0)
            self.assertIn("bye", self.server.output)
            self.assertEqual("sigterm" in self.server.output, heard)

    def test_children_inherit_no_ignored_signal(self):
        ignored = int(self.serve().value("io.popen 'grep SigIgn /proc/self/status':read 'a'").split()[1], 16)
        self.assertEqual(ignored & (1 << signal.SIGPIPE - 1 | 1 << signal.SIGXFSZ - 1), 0)

    def test_an_interrupted_run_says_so(self):
        self.script(STOP + "print 'began'")
        for how in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            with subprocess.Popen([GAIT, "run", "main.lua", "--ticks", "1e14"], cwd=self.folder, env=environment(),
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
                process.stdout.readline()
                process.send_signal(how)
                output, log = process.communicate(timeout=PATIENCE)
            self.assertEqual((process.returncode, output), (128 + how, "bye\n"))
            self.assertIn("interrupted after", log)


class Lua(Case):
    def test_errors_around_luv_s_threads_are_logged(self):
        client = self.serve("uv = require 'luv'", "--budget", "0.2")
        for code, logged in [
            ("uv.new_thread(function() error 'in a thread' end):join()", "in a thread"),
            ("uv.new_thread(function() local uv = require 'luv' local t = uv.new_timer() "
             "t:start(0, 0, function() t:close() error 'in its loop' end) uv.run() end):join()", "in its loop"),
            ("uv.new_work(function() error 'in work' end, print):queue()", "in work"),
            ("uv.new_work(function() return {} end, print):queue()", "cannot return a table"),
            ("uv.new_work(function(n) return n + 1 end, function(n) error('after ' .. n) end):queue(1)", "after 2"),
            ("uv.new_work(function() end, function() while true do end end):queue()", "stopped after"),
        ]:
            client.ask("reload")
            client.ask(code)
            until(lambda: re.search(f"error .*{logged}", self.server.log), logged)
        self.assertEqual(client.call("status")["error_count"], 6)

    def test_warnings_are_logged(self):
        self.script("""
            warn("in ", "pieces") warn "@off" warn "unheard" warn "@on"
            setmetatable({}, { __gc = function() error "boom" end }) collectgarbage()""")
        done = self.gait("run", "main.lua", "--ticks", "0")
        self.assertRegex(done.stderr, r"^.* warn  in pieces\n.* warn  error in __gc.*main.lua:3: boom\)\n$")

    def test_an_idle_server_sleeps_under_a_generational_collector(self):
        client = self.serve("collectgarbage 'generational'")
        began, used = time.monotonic(), client.value("os.clock()")
        client.ask("server.wait(1)")
        self.assertLess(client.value("os.clock()") - used, (time.monotonic() - began) / 4)


class Output(Case):
    def launch(self, output):
        process = self.enterContext(subprocess.Popen(
            [GAIT, "serve", "main.lua", "--console", "127.0.0.1:0", "--paused"], cwd=self.folder, env=environment(),
            stdin=subprocess.DEVNULL, stdout=output, stderr=output))
        self.addCleanup(process.kill)
        return process

    def connect(self, line):
        client = Client(int(line.split(b":")[-1]))
        self.addCleanup(client.close)
        return client

    def test_a_terminal_that_stops_reading_holds_nothing_up_and_loses_nothing(self):
        self.script("server.on('tick', function() print(('x'):rep(999)) io.write(('y'):rep(999), '\\n') end)")
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, its_end)
        screen = self.enterContext(open(terminal, "rb"))
        self.launch(its_end)
        self.assertEqual(self.connect(screen.readline()).ask("step 200"), "tick 200")
        self.assertTrue(os.get_blocking(its_end))
        self.assertEqual([screen.readline().strip() for _ in range(400)], [b"x" * 999, b"y" * 999] * 200)

    def test_a_signal_does_not_cut_off_the_output_at_exit(self):
        self.script("server.on('stop', function() print(('x'):rep(1e6)) end)")
        process = self.launch(subprocess.PIPE)
        self.connect(process.stdout.readline()).ask("shutdown")
        size = 0
        while block := process.stdout.read1():
            size += len(block)
            time.sleep(0.002)
            process.send_signal(signal.SIGPIPE)
            time.sleep(0.002)
        self.assertEqual(size, 1000001)


class WaitingClients(Case):
    def test_one_that_closes_is_let_go_and_its_line_ends(self):
        watcher = self.serve("", "--paused", "--no-watch")
        watcher.ask("1")
        descriptors = Path(f"/proc/{self.server.process.pid}/fd")
        before = len(list(descriptors.glob("*")))
        for line in "server.wait(1e9)", "step 1e8", '{"jsonrpc":"2.0","id":1,"method":"step","params":[100000000]}':
            self.server.connect().send(line)
        until(lambda: watcher.call("status")["clients"] == 4)
        for client in self.server.clients[1:]:
            client.close()
        until(lambda: watcher.call("status")["clients"] == 1 and len(list(descriptors.glob("*"))) <= before)
        tick = watcher.value("world.tick")
        self.assertLess(tick, 1e8)
        self.assertEqual(watcher.value("world.tick"), tick)

    def test_one_that_only_stops_sending_gets_its_replies(self):
        client = self.serve()
        client.send("server.wait(1.6) return 1\n2")
        client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual(client.rest(), b"  1\nok\n  2\nok\n")


class Saving(Case):
    def save(self, **options):
        self.script("")
        self.server = self.start("main.lua", "--tuning", "tuning.lua", **options)
        client = self.server.connect()
        client.ask("set max_speed 700")
        return client

    def test_links_mode_and_other_files_stay_and_abandoned_drafts_go(self):
        real = self.write("real/values.lua", "max_speed = 600\n")
        real.chmod(0o640)
        self.write("real/.values.lua.gait-draft-1", "left by a crash")
        (self.folder / "tuning.lua").symlink_to("real/values.lua")
        self.save().ask("save")
        self.assertEqual((real.read_text(), real.stat().st_mode & 0o777), ("max_speed = 700\n", 0o640))
        self.assertEqual(os.listdir(real.parent), ["values.lua"])
        self.assertTrue((self.folder / "tuning.lua").is_symlink())

    @unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
    def test_another_user_of_the_group_keeps_the_group(self):
        prefix = Path(GAIT).parents[1]
        for part in "bin/gait", "share/lua":
            (self.folder / part).parent.mkdir()
            (shutil.copytree if (prefix / part).is_dir() else shutil.copy)(prefix / part, self.folder / part)
        path = self.write("tuning.lua", "max_speed = 600\n")
        for each, mode in (self.folder, 0o775), (path, 0o664):
            os.chown(each, 4001, 4000)
            each.chmod(mode)
        self.save(executable=self.folder / "bin/gait", user=4002, group=4002, extra_groups=[4000]).ask("save")
        self.assertEqual((path.read_text(), path.stat().st_gid, path.stat().st_mode & 0o777),
                         ("max_speed = 700\n", 4000, 0o664))

    def test_a_bind_mounted_file(self):
        real = self.write("real.lua", "max_speed = 600.125\n")
        self.write("tuning.lua", "")
        mounted = ["unshare", "-rm", "sh", "-c", 'mount --bind real.lua tuning.lua && exec "$@"', "sh"]
        if subprocess.run([*mounted, "true"], cwd=self.folder, capture_output=True).returncode != 0:
            self.skipTest("this system allows no mount namespace")
        self.save(wrapper=mounted).ask("save")
        self.assertEqual(real.read_text(), "max_speed = 700\n")
        self.assertEqual(sorted(os.listdir(self.folder)), ["main.lua", "real.lua", "tuning.lua"])
