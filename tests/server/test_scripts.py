"""gait.server: the order of a tick, timers, tasks and errors."""

import re

from harness import ROOT, Case


class Scripts(Case):
    def printed(self, body, ticks, *flags):
        self.script(body)
        done = self.gait("run", "main.lua", "--ticks", str(ticks), *flags)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout.replace("\t", " ").splitlines()

    def test_a_tick_runs_handlers_step_events_then_timers_and_tasks_in_order_of_creation(self):
        self.assertEqual(self.printed("""
            local pawn = world:spawn { position = { 0, 0, 0 } }
            world:step(5)
            pawn:jump()
            server.after(0, function() print "first timer" end)
            server.task(function() server.wait_for(pawn, "jump") print "waiting task" end)
            server.every(0, function() print "second timer" end)
            server.on("jump", function() print("event", world.tick) end)
            server.on("tick", function() print("tick", world.tick) end)""", 1),
            ["tick 5", "event 6", "first timer", "waiting task", "second timer"])

    def test_times_are_rounded_up_to_whole_ticks(self):
        body = """
            for _, seconds in ipairs { 0.1, 0.101, 0.35, 1 } do
              server.after(seconds, function() print(world.tick) end)
            end"""
        self.assertEqual(self.printed(body, 60), ["6", "7", "21", "60"])
        self.assertEqual(self.printed(body, 60, "--tick-rate", "20"), ["2", "3", "7", "20"])

    def test_everything_can_be_cancelled(self):
        self.assertEqual(self.printed("""
            local timer, handler
            timer = server.every(0.05, function() print(world.tick) if world.tick == 6 then timer:cancel() end end)
            handler = server.on("tick", function() print "once" handler:cancel() end)
            server.after(0, error):cancel()
            server.task(function()
              local _ <close> = setmetatable({}, { __close = function() print "closed" end })
              server.wait(0)
              error "cancelled"
            end):cancel()""", 30), ["closed", "once", "3", "6"])

    def test_wait_for_gives_the_event_or_nil(self):
        self.assertEqual(self.printed("""
            local faller, other = world:spawn { position = { 0, 0, 50 } }, world:spawn { position = { 500, 0, 500 } }
            server.task(function()
              print(server.wait_for(faller, "land").speed > 400)
              local began = world.tick
              print(server.wait_for(faller, "jump", 0.5), world.tick - began)
              server.after(0.1, function() other:remove() end)
              print(server.wait_for(other, "jump"), other.removed)
            end)""", 120), ["true", "nil 30", "nil true"])

    def test_a_removal_is_noticed_whatever_else_has_happened(self):
        self.assertEqual(self.printed("""
            server.task(function()
              local function outlive(pawn, removal)
                server.after(0.1, removal)
                print(server.wait_for(pawn, "crush"))
              end
              local first, before = world:spawn {}, nil
              outlive(first, function() first:remove() world:spawn { name = "second" } end)
              outlive(first, function() end)
              before = world:checkpoint()
              world:pawn("second"):remove()
              outlive(world:spawn {}, function() world:restore(before) end)
            end)""", 60), ["nil"] * 3)

    def test_a_spawn_or_a_removal_does_not_look_at_every_waiting_task(self):
        printed = self.printed("""
            local function instructions_beside(tasks)
              for i = 1, tasks do
                  server.task(server.wait_for, world:spawn { position = { i * 200, 0, 0 } }, "crush") end
              local count = 0
              debug.sethook(function() count = count + 1 end, "", 1)
              world:spawn {}:remove()
              world:step()
              debug.sethook()
              return count
            end
            server.on("start", function() world:step()
                print(instructions_beside(1), instructions_beside(400)) end)""", 0)
        few, many = map(int, printed[0].split())
        self.assertTrue(50 < many < 2 * few, printed)

    def test_many_timers_fire_in_order_of_creation_whichever_are_cancelled(self):
        self.assertEqual(self.printed("""
            math.randomseed(1)
            local timers, periods, fired, wrong = {}, {}, {}, 0
            for i = 1, 300 do
              periods[i] = math.random(9)
              timers[i] = server.every(periods[i] / 60, function() fired[#fired + 1] = i end)
            end
            server.on("tick", function()
              local due = {}
              for i = 1, 300 do
                if timers[i] and world.tick > 0 and world.tick % periods[i] == 0 then due[#due + 1] = i end
              end
              if table.concat(due, " ") ~= table.concat(fired, " ") then wrong = wrong + 1 end
              fired = {}
              for _ = 1, 20 do
                local i = math.random(300)
                timers[i] = timers[i] and timers[i]:cancel()
              end
            end)
            server.on("stop", function() print(wrong) end)""", 90), ["0"])

    def test_a_pawn_that_a_handler_removes_is_not_given_to_the_next(self):
        self.assertEqual(self.printed("""
            world:spawn { position = { 0, 0, 50 } }
            server.on("land", function(pawn) pawn:remove() print "removed" end)
            server.on("land", function(pawn) print(pawn.position) end)""", 60), ["removed"])

    def test_mistakes_name_the_script_s_line(self):
        for line, message in [
            ("server.on('lnad', print)", "no event 'lnad'; did you mean 'land'?"),
            ("server.after(-1, print)", "seconds must be a number"),
            ("server.every(1)", "needs a function"),
            ("server.wait(1)", "only in a task"),
            ("server.evry(1, print)", "did you mean 'every'?"),
            ("server.command('two words', '', print)", "one word"),
            ("world:spawn { name = 'a' } world:spawn { name = 'a' }", "in use"),
            ("world:spawn(5)", "must be a table"),
            ("world:add_box { mni = 1 }", "mni"),
            ("server.on('tick', function() world:step() end)", "cannot be stepped"),
            ("print(\u201chi\u201d)", "curly quote"),
            ("error {}", "table value"),
        ]:
            with self.subTest(line):
                self.script("\n" + line)
                done = self.gait("run", "main.lua", "--ticks", "1")
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, "main.lua:2: .*" + re.escape(message))
                self.assertNotIn("main.lua:2: main.lua", done.stderr)

    def test_an_error_in_every_tick_is_logged_once_and_harms_no_other_handler(self):
        client = self.serve("""count = 0
            server.on("tick", function() error "boom" end)
            server.on("tick", function() count = count + 1 end)""", "--paused")
        client.ask("step 600")
        self.assertEqual(client.ask("count"), "600")
        self.server.stop()
        entries = re.findall(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} error (.*)", self.server.log, re.M)
        self.assertEqual(entries, ["main.lua:2: boom", "main.lua:2: boom (599 more like this were not logged)"])

    def test_percentiles_are_those_of_the_latest_durations(self):
        self.assertEqual(self.printed("""
            local durations = require("gait.server.durations").new()
            print(durations:summary().worst)
            for i = 1, 2 * 3600 do durations:add(i <= 3600 and 9999 or i * 7 % 3600 // 2 + 1) end
            local summary = durations:summary()
            print(summary.median, summary.p99, summary.worst)""", 0), ["0.0", "900000.0 1782000.0 1800000.0"])

    def test_annotations_and_manual_cover_the_module(self):
        names = self.printed("for name in pairs(server) do print(name) end", 0) + ["zone"]  # nil without --nats
        annotations = (ROOT / "scripts/gait/annotations/server.lua").read_text()
        fields = re.findall(r"^---@field (\w+)", annotations.split("local server = {}")[0], re.M)
        self.assertCountEqual(names, fields + re.findall(r"^function server\.(\w+)", annotations, re.M))
        manual = (ROOT / "docs/server.md").read_text()
        self.assertEqual([name for name in names if f"`server.{name}" not in manual], [])

    def test_luv_runs_on_the_server_s_loop(self):
        client = self.serve("""
            local uv = require "luv"
            local door = uv.new_tcp()
            door:bind("127.0.0.1", 0)
            door:listen(8, function()
              local peer = uv.new_tcp()
              door:accept(peer)
              peer:read_start(function(_, text)
                if text == "fail\\n" then error "boom" end
                while text == "hang\\n" do end
                if text then peer:write(text:upper()) end
              end)
            end)
            port = door:getsockname().port""", "--paused", "--budget", "0.2")
        peer = type(client)(client.value("port"))
        self.addCleanup(peer.close)
        for line, logged in ("fail", "main.lua:9: boom"), ("hang", "main.lua:10: stopped after"):
            peer.send(line)
            self.server.await_log(logged)
        peer.send("echo")
        self.assertEqual(peer.line(), "ECHO")
        self.assertIn("the server runs the loop", client.refusal("require('luv').run()"))
