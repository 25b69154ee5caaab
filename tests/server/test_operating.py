"""What an operator relies on: metrics, the log as JSON, systemd, and the options of a service."""

import http.client
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import time
import unittest
from datetime import datetime

from harness import GAIT, PATIENCE, ROOT, Case, environment, until

UNIT = ROOT / "scripts/packaging/gait.service"


class Metrics(Case):
    def measure(self, body="", *flags):
        return self.serve(body, "--metrics", "127.0.0.1:0", *flags)

    def get(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port("metrics"), timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def samples(self):
        lines = [line for line in self.get("/metrics")[1].splitlines() if not line.startswith("#")]
        return {name: float(value) for name, value in map(str.split, lines)}

    def dial(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.server.port("metrics")), PATIENCE))

    def test_the_values_are_the_server_s(self):
        client = self.measure("""
            os.setlocale "de_DE.UTF-8"
            for i = 1, 3 do world:spawn { position = { 100 * i, 0, 0 } } end
            server.on("tick", function() if world.tick < 7 then error "boom" end end)
            server.after(0, function() os.execute "sleep 0.11" end)""", "--paused")
        client.ask("step 50")
        samples = self.samples()
        for name, value in [("gait_pawns", 3), ("gait_colliders", 1), ("gait_clients", 1), ("gait_paused", 1),
                            ("gait_script_errors_total", 7), ("gait_tick_duration_seconds_count", 50),
                            ('gait_tick_duration_seconds_bucket{le="+Inf"}', 50),
                            ("gait_tick_lateness_seconds_count", 0), ("gait_lua_memory_limit_bytes", 1 << 30)]:
            self.assertEqual(samples[name], value, name)
        self.assertLess(samples['gait_tick_duration_seconds_bucket{le="0.1"}'], 50)
        self.assertGreater(samples["gait_tick_duration_seconds_sum"], 0.11)
        self.assertGreater(samples["process_resident_memory_bytes"], samples["gait_lua_memory_bytes"])
        client.ask("resume")
        until(lambda: self.samples()["gait_tick_lateness_seconds_count"] > 0)

    @unittest.skipUnless(shutil.which("promtool"), "promtool, of Debian's package prometheus, is not installed")
    def test_promtool_accepts_them(self):
        self.measure().ask("server.wait(0.05)")
        done = subprocess.run(["promtool", "check", "metrics"], input=self.get("/metrics")[1], text=True,
                              capture_output=True)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def test_the_manual_lists_each_one(self):
        self.measure()
        listed = re.findall(r"`((?:gait|process)_\w+)`", (ROOT / "docs/operating.md").read_text())
        # Only a zone has these, and tests/zones looks for them there.
        listed = [name for name in listed if not name.startswith(("gait_transfer", "gait_nats"))]
        self.assertEqual(set(listed), set(re.findall(r"^# TYPE (\w+)", self.get("/metrics")[1], re.M)))

    def test_only_two_paths_are_read_and_only_under_the_server_s_names(self):
        self.measure()
        self.assertEqual(self.get("/healthz?probe"), (200, "ok\n"))
        self.assertEqual(self.get("/healthz", "HEAD"), (200, ""))
        self.assertEqual(self.get("/main.lua")[0], 404)
        self.assertEqual(self.get("/metrics", "POST")[0], 405)
        for host, status in ("localhost:9", 200), ("[::1]:9", 200), ("box", 200), ("127.0.0.1.other.test", 403):
            self.assertEqual(self.get("/metrics", host=host)[0], status, host)

    def test_slow_large_and_senseless_requests_keep_nobody_out(self):
        client = self.measure()
        silent = [self.dial() for _ in range(200)]
        self.assertEqual(self.get("/healthz")[0], 200)
        self.assertEqual(silent[0].recv(1), b"")
        for request in b"GET /metrics HTTP/1.1\r\nX: " + b"x" * 40000, b"\xff\x00 nonsense\r\n\r\n":
            sender = self.dial()
            sender.sendall(request)
            try:
                self.assertNotIn(b" 200 ", sender.recv(20))
            except ConnectionResetError:
                pass  # the server closed with the rest unread

        dribbler = self.dial()
        dribbler.sendall(b"GET /")
        with self.assertRaises(ConnectionError):
            for _ in range(PATIENCE * 10):
                dribbler.sendall(b"x")
                time.sleep(0.1)
        self.assertEqual(silent[-1].recv(1), b"")
        self.assertEqual(client.ask("1"), "1")

    def test_a_port_in_use_fails_the_start(self):
        self.script("")
        with socket.create_server(("127.0.0.1", 0)) as taken:
            done = self.gait("serve", "main.lua", "--console", ":0", "--metrics", f":{taken.getsockname()[1]}")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"^gait: --metrics: cannot listen on .*: address already in use\n$")


class JsonLog(Case):
    def test_each_entry_is_one_object_on_one_line(self):
        self.script('\nserver.log "two\\nlines \\255 é" warn "careful" server.after(0, function() error "boom" end)')
        done = self.gait("run", "main.lua", "--ticks", "2", "--log-format", "json", env={"TZ": "XXX-9"})
        entries = [json.loads(line) for line in done.stderr.splitlines()]
        self.assertEqual([(entry["level"], entry["message"]) for entry in entries],
                         [("info", "main.lua:2: two\nlines \ufffd é"), ("warn", "careful"), ("error", "main.lua:2: boom")])
        self.assertIn("main.lua:2: in function", entries[2]["traceback"])
        self.assertLess(abs(datetime.fromisoformat(entries[0]["time"]).timestamp() - time.time()), 1000)

    def test_so_is_a_start_that_fails(self):
        done = self.gait("serve", "gone.lua", "--console", ":0", "--log-format", "json")
        self.assertIn("gone.lua: No such file", json.loads(done.stderr)["message"])


class Systemd(Case):
    def manager(self, address):
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(address.replace("@", "\0"))
        manager.settimeout(PATIENCE)
        return manager

    def test_ready_alive_and_stopping(self):
        for address in str(self.folder / "notify"), f"@gait-test-{os.getpid()}":
            manager = self.manager(address)
            client = self.serve("", "--paused", env={"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "600000"})
            self.assertEqual([manager.recv(99) for _ in range(3)], [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"])
            self.assertEqual(client.value("io.popen('echo \"[$NOTIFY_SOCKET$WATCHDOG_USEC]\"'):read()"), "[]")
            self.server.process.terminate()
            until(lambda: manager.recv(99) == b"STOPPING=1")

    def test_a_failed_start_is_never_ready_and_another_s_watchdog_is_not_fed(self):
        address = str(self.folder / "notify")
        manager = self.manager(address)
        settings = {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "1000", "WATCHDOG_PID": "1"}
        self.script("error 'boom'")
        self.assertEqual(self.gait("serve", "main.lua", "--console", ":0", env=settings).returncode, 1)
        self.serve(env=settings).ask("server.wait(0.05)")
        self.server.stop()
        self.assertEqual([manager.recv(99) for _ in range(2)], [b"READY=1", b"STOPPING=1"])

    def test_the_commands_of_the_unit_file_work(self):
        def command(key):
            line = re.search(f"^{key}=(.*)", UNIT.read_text(), re.M)[1]
            return shlex.split(line.replace("%S", str(self.folder)).replace("$GAIT_OPTIONS", ""))

        (self.folder / "gait").mkdir()
        self.script("")
        subprocess.run(command("ExecStartPre"), check=True)
        self.server = self.start(*command("ExecStart")[2:])
        self.assertIn("needs a token", self.server.connect().refusal("status"))
        self.assertEqual(self.gait(*command("ExecReload")[1:], f":{self.server.port()}").returncode, 0)
        self.server.await_log("reloaded main.lua")

    @unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
    def test_systemd_accepts_the_unit_file(self):
        unit = self.write("gait.service", UNIT.read_text().replace("=gait ", f'="{GAIT}" '))
        done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, env=environment())
        self.assertNotIn("gait.service", done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)


class Options(Case):
    def test_words_after_two_dashes_are_the_script_s(self):
        self.write("-odd.lua", self.script("print(gait.json.encode(server.args))").read_text())
        for words, expected in [(["main.lua"], []), (["--", "-odd.lua", "x"], ["x"]),
                                (["main.lua", "--", "--ticks", "", "a b", "--"], ["--ticks", "", "a b", "--"])]:
            self.assertEqual(json.loads(self.gait("run", "--ticks", "0", *words).stdout), expected)

    def test_no_watch_reloads_only_when_told(self):
        client = self.serve("version = 1", "--no-watch", tuning="max_speed = 600")
        self.script("version = 2")
        self.write("tuning.lua", "max_speed = 700")
        client.ask("server.wait(0.5)")
        self.assertEqual((client.ask("version"), client.ask("get max_speed")), ("1", "600"))
        client.ask("reload")
        self.assertEqual((client.ask("version"), client.ask("get max_speed")), ("2", "700"))

    def test_the_manual_s_script_runs(self):
        self.write("main.lua", re.search(r"```lua\n(.*?)```", (ROOT / "docs/operating.md").read_text(), re.S)[1])
        self.write("match.json", '{"bots": ["ann", "bo"]}')
        done = self.gait("run", "main.lua", "--ticks", "1", "--", "match.json")
        self.assertEqual((done.stdout, done.stderr), ('{"pawns":2,"tick":1}\n', ""))


class Json(Case):
    def test_values_come_back_as_they_were(self):
        client = self.serve("json = require 'gait.json' assert(json == gait.json)")
        text = '{"a":[1,2.5,null,true],"b":{},"c":[],"d":"é\\n\\u0000","e":9007199254740993}'
        self.assertEqual(client.value(f"json.encode(json.decode [==[{text}]==])"), text)
        self.assertEqual(client.value("json.encode { json.object(), gait.vec(1, 2, 3), world:spawn { name = 'a' } }"),
                         '[{},[1.0,2.0,3.0],{"id":1,"name":"a","type":"pawn"}]')
        self.assertEqual(client.value("json.encode { b = 1, [10] = 2, [2.5] = 3, a = 4, ab = 5 }"),
                         '{"2.5":3,"10":2,"a":4,"ab":5,"b":1}')
        many = json.loads(client.value("local t = {} for i = 1, 99 do t['k' .. i] = i end return json.encode(t)"))
        self.assertEqual(list(many.items()), sorted((f"k{i}", i) for i in range(1, 100)))

    def test_a_file_as_editors_save_it(self):
        client = self.serve()
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            self.write("a.json", '{\r\n\t"é": 1\r\n}\r\n'.encode(encoding))
            self.assertEqual(client.value("gait.json.decode(io.open 'a.json':read 'a')"), {"é": 1})

    def test_faults_are_named(self):
        client = self.serve()
        self.assertRegex(client.ask("gait.json.decode '[1,'"), "^nil.*at byte 3")
        self.assertIn("nested more than 100", client.ask("gait.json.decode(('['):rep(1e6))"))
        self.assertRegex(client.refusal("gait.json.encode { print }"), "^console:1: .*holds a function")
        self.assertIn("holds itself", client.refusal("t = {} t[1] = t gait.json.encode(t)"))

    def test_feel_prints_the_same_each_time(self):
        first, second = (self.gait("feel", "--json").stdout for _ in range(2))
        self.assertEqual(first, second)
        keys = list(json.loads(first)["default"])
        self.assertEqual(keys, sorted(keys))
