"""The budget counts Lua's processor time, and `status` tells what it has stopped."""

import os
import signal
import subprocess
import sys
import time

from harness import Case, until

# One call into C that backtracks, made long enough to use `seconds` of the processor.
SLOW_CALL = """
    function slow_call(seconds)
      for size = 100, math.huge, 100 do
        local began = os.clock()
        string.find(("a"):rep(size), ".-.-b")
        if os.clock() - began > seconds then return size end
      end
    end """


class Budget(Case):
    def test_one_slow_call_cancels_nothing(self):
        self.script(SLOW_CALL + "print(slow_call(0.25))")
        size = int(self.gait("run", "main.lua", "--ticks", "0").stdout)
        for call in "os.execute 'sleep 0.3'", f"string.find(('a'):rep({size}), '.-.-b')", "require 'luv'.sleep(300)":
            self.script(f"""
                server.on("tick", function() {call} io.write "slow " end)
                server.on("tick", function() io.write "next " end)""")
            done = self.gait("run", "main.lua", "--ticks", "2", "--budget", "0.02")
            self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "slow next " * 2, ""), call)

    def test_an_endless_loop_of_slow_calls_is_stopped(self):
        client = self.serve("", "--budget", "0.02")
        self.assertIn("stopped after 20 ms", client.refusal("while true do ('a'):rep(300):find '.-.-b' end"))
        self.assertIn("stopped after 200 ms", client.refusal("while true do require 'luv'.sleep(30) end"))

    def test_a_busy_machine_cancels_nothing(self):
        client = self.serve("function work() local t = os.clock() while os.clock() < t + 0.07 do end end",
                            "--budget", "0.1")
        core = {min(os.sched_getaffinity(0))}
        os.sched_setaffinity(self.server.process.pid, core)
        for _ in range(4):
            hog = self.enterContext(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            self.addCleanup(hog.kill)
            os.sched_setaffinity(hog.pid, core)
        for _ in range(3):
            client.ask("work()")

    def test_nor_does_a_process_that_is_stopped_for_a_while(self):
        client = self.serve("", "--budget", "0.3")
        client.send("io.write 'began\\n' local t = os.clock() while os.clock() < t + 0.2 do end")
        until(lambda: "began" in self.server.output)
        self.server.process.send_signal(signal.SIGSTOP)
        time.sleep(0.6)
        self.server.process.send_signal(signal.SIGCONT)
        self.assertEqual(client.reply(), "")

    def test_a_script_s_own_hook_survives(self):
        self.assertEqual(self.serve("", "--budget", "0.2").ask(
            "local function hook() end debug.sethook(hook, 'r') "
            "local t = os.clock() while os.clock() < t + 0.05 do end return debug.gethook() == hook"), "true")

    def test_a_stopped_coroutine_cannot_hang_in_its_close_handler(self):
        client = self.serve("""
            function endless()
              local _ <close> = setmetatable({}, { __close = function() while true do end end })
              while true do end
            end""", "--budget", "0.05")
        for line in "coroutine.wrap(endless)()", "co = coroutine.create(endless) coroutine.resume(co)":
            self.assertIn("stopped after 50 ms", client.refusal(line))
        self.assertFalse(client.value("coroutine.close(co)"))

    def test_wrap_is_otherwise_lua_s_own(self):
        self.write("main.lua", """
            local f = coroutine.wrap(function(...) return coroutine.yield(...) end)
            print(f(1, nil)) print(f()) print(pcall(function() f() end))
            print(pcall(coroutine.wrap(function()
              local _ <close> = setmetatable({}, { __close = function(_, why) print(why) error("second", 0) end })
              error "first"
            end)))
            print(type(select(2, pcall(coroutine.wrap(error), {}))))
            local g; g = coroutine.wrap(function() print(pcall(g)) end) g()""")
        stock = subprocess.run(["lua5.4", "main.lua"], cwd=self.folder, capture_output=True, text=True, check=True)
        self.assertEqual(self.gait("run", "main.lua", "--ticks", "0").stdout, stock.stdout)

    def test_check_stops_an_endless_script(self):
        self.write("main.lua", "require 'gait'\nwhile true do end")
        done = self.gait("check", "main.lua", "--budget", "0.02")
        self.assertEqual(done.returncode, 1)
        self.assertIn("main.lua:2: stopped after 200 ms", done.stderr)

    def test_status_lists_what_was_cancelled_and_the_errors(self):
        client = self.serve("""
            server.on("tick", function() while true do end end)
            server.on("tick", function() error("boom " .. world.tick) end)
            server.task(function() server.wait(0) while true do end end)""", "--budget", "0.05", "--paused", "--no-watch")
        client.ask("step 20")
        status = client.call("status")
        self.assertEqual([(each["kind"], each["place"]) for each in status["cancelled"]],
                         [("tick handler", "main.lua:2"), ("task", "main.lua:4")])
        self.assertEqual((status["error_count"], status["errors"][-1]), (22, {"message": "main.lua:3: boom 19", "count": 20}))
        self.assertRegex(client.ask("status"), r"(?s)cancelled +tick handler at main.lua:2: .*boom 19 \(20 times\)")

        self.script("error 'broken'")
        client.refusal("reload")
        status = client.call("status")
        self.assertEqual(len(status["cancelled"]), 2)
        self.assertIn("the reload failed", status["errors"][-1]["message"])
        self.script("")
        client.ask("reload")
        status = client.call("status")
        self.assertEqual((status["cancelled"], status["errors"], status["error_count"]), ([], [], 23))
