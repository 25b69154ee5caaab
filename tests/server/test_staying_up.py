"""Scripts and clients that misbehave. After each, ticks go on and another client is served."""

import json
import os
import random
import re
import resource
import socket
import struct
import subprocess
import threading
from pathlib import Path

from harness import GAIT, Case, Client, environment, until

LOOPS = [
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "while true do xpcall(function() while true do end end, function() while true do end end) end",
    "while true do pcall(coroutine.wrap(function() while true do end end)) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "local _ <close> = setmetatable({}, { __close = function() while true do end end }) while true do end",
    "local function f() return f() end f()",
    "table.sort({ 1, 2, 3 }, function() while true do end end)",
    "gait.world {}:step(1e9)",
]


class StayingUp(Case):
    def assert_alive(self):
        self.assertEqual(self.server.connect().ask("server.wait(0.02) return 'alive'"), "alive")

    def megabytes(self, field="VmHWM"):
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return int(re.search(field + r":\s*(\d+)", status)[1]) / 1024

    def assert_little_memory_since(self, before, field="VmHWM"):
        # AddressSanitizer holds on to what is freed.
        if b"__asan_init" not in Path(GAIT).read_bytes():
            until(lambda: self.megabytes(field) - before < 16, "less than 16 MB")


class Scripts(StayingUp):
    def test_an_endless_console_line_is_stopped(self):
        client = self.serve("", "--budget", "0.05")
        unprintable = "setmetatable({}, { __tostring = function() while true do end end })"
        for loop in LOOPS + ["world:step(1e9)", unprintable, f"error({unprintable})"]:
            self.assertRegex(client.refusal(loop), "^console:1: stopped after 50 ms", loop)
        self.assert_alive()

    def test_an_endless_handler_timer_task_or_command_is_stopped_and_named(self):
        places = ["server.on('tick', %s)", "server.every(0, %s)", "server.task(%s)", "server.on('land', %s)",
                  "server.task(function() server.wait(0) return (%s)() end)"]
        lines = [place % f"function() {loop} end" for place in places for loop in LOOPS[:2]]
        command = "server.command('hang', '', function() while true do end end) world:spawn {}"
        client = self.serve("\n".join(["", *lines, command]), "--budget", "0.1")
        self.assertIn(f"main.lua:{len(lines) + 2}: stopped", client.refusal("hang"))
        for number in range(2, len(lines) + 2):
            self.server.await_log(f"error main.lua:{number}: stopped after 100 ms")
        self.assert_alive()

    def test_calls_that_multiply_cannot_make_a_tick_endless(self):
        self.serve('''
            local function dawdle() local began = os.clock() while os.clock() < began + 0.001 do end end
            local function fork() dawdle() server.after(0, function() fork() fork() end) end
            fork()''', "--budget", "0.03")
        self.server.await_log("a tick's scripts ran for over 0.3 s")
        self.assertGreater(self.server.connect().call("step", 2)["tick"], 2)

    def test_the_budget_is_a_second_and_longer_for_a_load(self):
        client = self.serve()
        self.assertIn("after 1000 ms", client.refusal("while true do end"))
        self.write("slow.lua", "while true do end")
        self.assertIn("after 200 ms", self.gait("run", "slow.lua", "--ticks", "1", "--budget", "0.02").stderr)

    def test_endless_recursion(self):
        client = self.serve("", "--budget", "30")
        for code in ["local function f() return 1 + f() end f()",
                     "local function f() assert(pcall(f)) end f()",
                     "local function f() coroutine.wrap(f)() end f()",
                     "return setmetatable({}, { __index = function(t, k) return t[k] end }).x"]:
            self.assertIn("stack overflow", client.refusal(code))
        client.ask("local function f() server.task(f) end f()")
        self.assert_alive()

    def test_a_script_that_eats_memory(self):
        self.assertEqual(self.serve().call("status")["lua_memory_limit"], 1 << 30)
        client = self.serve("\nfunction eat(t) for i = 1, math.huge do t[i] = ('x'):rep(1e5) .. i end end",
                            "--memory", "32", "--budget", "30")
        for code in "('x'):rep(1e9)", "eat {}", "hoard = {} eat(hoard)":
            self.assertIn("not enough memory: scripts may use 32 MB", client.refusal(code))
            self.assert_alive()
        self.assertIn("main.lua:2: not enough memory", self.server.log)
        client.ask("hoard = nil collectgarbage()")
        self.assertEqual(client.ask("#('x'):rep(1e7)"), "10000000")

    def test_a_script_cannot_break_the_server_by_assigning_a_global(self):
        self.serve().ask("table, pairs, type, tostring, coroutine, math.floor = nil")
        self.assert_alive()

    def test_output_that_nobody_reads(self):
        self.script("server.on('tick', function() print(('x'):rep(1e5)) server.log(('x'):rep(1e4)) end)")
        with subprocess.Popen([GAIT, "serve", "main.lua", "--console", "127.0.0.1:0", "--paused"], cwd=self.folder,
                              env=environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            try:
                client = Client(int(process.stdout.readline().split(b":")[-1]))
                self.addCleanup(client.close)
                self.assertEqual(client.ask("step 200"), "tick 200")
                process.stdout.close()
                self.assertEqual(client.ask("step 200"), "tick 400")
            finally:
                process.terminate()
        self.assertEqual(process.returncode, 0)


class Clients(StayingUp):
    CROWD = "for i = 1, 200 do world:spawn { position = { 100 * i, 0, 0 } } end"

    def test_one_that_watches_and_never_reads_loses_lines_and_is_told(self):
        deaf = self.serve(self.CROWD, "--paused")
        before = self.megabytes()
        deaf.ask("watch all")
        self.server.connect().ask("step 3000")
        self.assert_little_memory_since(before)
        self.server.connect().ask("resume")
        self.assert_alive()
        until(lambda: any(deaf.line().startswith("* dropped") for _ in range(100)))

    def test_one_that_asks_and_never_reads_is_made_to_wait(self):
        deaf = self.serve()
        before = self.megabytes()
        deaf.send(b"eval ('x'):rep(1e5)\n" * 500)
        self.assert_alive()
        self.assert_little_memory_since(before)
        self.assertEqual({len(deaf.reply()) for _ in range(500)}, {100000})

    def test_the_largest_requests_and_replies_leave_little_behind(self):
        calls = [{"jsonrpc": "2.0", "id": 1, "method": "eval", "params": ["('x'):rep(4000)"]}] * 2000
        for line in "eval ('x'):rep(8e6)", json.dumps(calls):
            deaf = self.serve()
            before = self.megabytes("VmRSS")
            deaf.send(line)
            deaf.socket.recv(1)
            self.assert_little_memory_since(before, "VmRSS")

    def test_one_that_floods_gets_every_reply_in_order(self):
        flooder, count = self.serve(), 20000
        sender = threading.Thread(target=flooder.send, args=["".join(f"{n}\n" for n in range(count)).encode()])
        sender.start()
        self.assert_alive()
        self.assertEqual([int(flooder.reply()) for _ in range(count)], list(range(count)))
        sender.join()

    def test_one_that_floods_with_slow_lines_does_not_starve_the_clock(self):
        flooder = self.serve("", "--tick-rate", "200", "--budget", "0.05")
        flooder.send(b"world.tick\n" + b"while true do end\n" * 10 + b"world.tick\n")
        replies = [flooder.line() for _ in range(14)]
        self.assertGreater(int(replies[-2]) - int(replies[0]), 50)

    def test_a_line_of_100_mb(self):
        client = self.serve()
        before = self.megabytes()
        for _ in range(100):
            client.send(b" x" * (1 << 19))
        self.assert_alive()
        self.assertIn("too long", client.refusal(""))
        self.assert_little_memory_since(before)
        self.assertEqual(client.ask("1"), "1")

    def test_a_reply_that_is_too_long(self):
        client = self.serve("", "--budget", "30")
        self.assertIn("longer than 8 MB", client.refusal("eval ('x'):rep(9e6)"))
        self.assertLess(len(client.ask("for _ = 1, 9000 do print(('x'):rep(1000)) end")), 1.1 * (1 << 20))

    def test_junk_half_a_line_and_long_runs_of_one_character(self):
        self.serve().send(b"get max_")
        runs = b"".join(start + byte * 100000 + b"x\n\n" for start in (b"", b"get ", b"eval ", b"spawn ")
                        for byte in (b" ", b".", b"(", b"1", b"a", b"\\", b"'"))
        for data in random.Random(1).randbytes(100000), runs:
            client = self.server.connect()
            client.send(data)
            client.socket.shutdown(socket.SHUT_WR)
            for line in client.rest().decode().split("\n")[:-1]:
                self.assertRegex(line, '^(ok$|error: |  |{"jsonrpc")')
        self.assert_alive()

    def test_one_that_vanishes(self):
        self.serve(self.CROWD)
        for line in "eval ('x'):rep(7e6)", "watch all", "print(1) server.wait(1e6)":
            client = self.server.connect()
            client.send(line)
            client.socket.recv(1)
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.close()
        until(lambda: self.server.clients[0].call("status")["clients"] == 1)
        self.assert_alive()

    def test_a_thousand_at_once(self):
        self.serve()
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4096), most))
        port = self.server.port()
        clients = [Client(port) for _ in range(1000)]
        self.server.clients += clients
        for number, client in enumerate(clients):
            client.send(f"server.wait(0) return {number}")
        self.assertEqual([int(client.reply()) for client in clients], list(range(1000)))
        self.assert_alive()

    def test_running_out_of_descriptors(self):
        client = self.serve(tuning="max_speed = 600")
        client.ask("1")
        pid = self.server.process.pid
        limit = len(os.listdir(f"/proc/{pid}/fd")) + 8
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))
        crowd = [self.server.connect() for _ in range(40)]
        self.assertEqual(crowd[-1].rest(), b"")
        self.write("tuning.lua", "max_speed = 601")
        client.ask("server.wait(0.1)")
        for other in crowd:
            other.close()
        until(lambda: client.ask("get max_speed") == "601")
        until(lambda: client.call("status")["clients"] == 1)
        self.assert_alive()

    def test_a_full_console_says_so_and_keeps_descriptors_for_files(self):
        client = self.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
        crowd = [self.server.connect() for _ in range(70)]
        self.assertIn("too many clients", crowd[-1].line())
        client.ask("reload")
