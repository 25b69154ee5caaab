"""The text console."""

import json
import re
import socket

from harness import ROOT, Case, until

FIXED_COMMANDS = """help status list show spawn remove move jump face teleport get set explain diff undo save reload
    pause resume step timescale watch unwatch eval auth quit shutdown""".split()


class Console(Case):
    def all_replies(self, data):
        client = self.server.connect()
        client.send(data)
        client.socket.shutdown(socket.SHUT_WR)
        return client.rest().decode()

    def test_lines_as_people_send_them(self):
        self.serve("", "--paused")
        text = "get max_speed\nfor i = 1, 2 do\nprint(i)\nend\n\nset max_sped 700\n1.5\n"
        for form in [text, text.replace("\n", "\r\n"), text.replace("\n", "\r\0\n"), "\ufeff" + text, text.rstrip(),
                     text.replace(" ", "\t"), text.replace("\n", "  \n  ")]:
            self.assertEqual(self.all_replies(form.encode()), "  584\nok\n  1\n  2\nok\n"
                             "error: no parameter 'max_sped'; did you mean 'max_speed'?\n  1.5\nok\n")
        self.assertRegex(self.all_replies(text.encode("utf-16")), "^error: .*UTF-16.*\n$")
        self.assertRegex(self.all_replies(text.encode("utf-16-le")), "^error: .*UTF-16.*\n$")

    def test_every_command_has_help_and_is_in_the_manual(self):
        client = self.serve()
        names = [command["name"] for command in client.call("help")]
        self.assertLessEqual(set(FIXED_COMMANDS), set(names))
        manual = (ROOT / "docs/console.md").read_text()
        for name in names:
            self.assertRegex(client.ask("help " + name), rf"^{name}\b.*\n\w")
            self.assertTrue(re.search(rf"`{name}[ `]", manual), name)

    def test_driving_a_pawn(self):
        client = self.serve("", "--paused")
        self.assertEqual(client.ask("spawn hero 0 0 100"), "hero (id 1)")
        self.assertEqual(client.ask("spawn -500 0 0"), "pawn (id 2)")
        for line in "face hero 90", "move hero 1 0", "step 60", "jump 1", "step 2":
            client.ask(line)
        self.assertRegex(client.ask("show hero"), r"(?s)position +0 53\d.*yaw +90\nmode +falling")
        client.ask("teleport hero -0.001 -1000.126 3.5")
        client.ask("remove 2")
        self.assertRegex(client.ask("list"), r"^hero \(id 1\) +falling +at 0 -1000.13 3.5$")
        for line, message in [("spawn hero", "in use"), ("jump heor", "did you mean 'hero'?"), ("jump", "usage: jump"),
                              ("jump 2", "no pawn '2'"), ("move hero x 0", "forward must be a number"),
                              ("spawn 1,5 0 0", "decimal comma"), ("teleport hero 1 2", "three numbers"),
                              ("step -1", "whole number"), ("timescale 0", "pause"), ("list all", "usage: list")]:
            self.assertIn(message, client.refusal(line))

    def test_a_line_is_a_command_or_lua(self):
        client = self.serve("", "--paused")
        for line, reply in [("list = { n = 5 }", ""), ("list.n", "5"), ("list", ""), ("eval list", "{ n = 5 }"),
                            ("step = tostring", ""), ("step (1)", "1"), ("show = 'a'", ""), ("show:upper()", "A"),
                            ("timescale .5", "0.5"), ("1, nil, 'x'", "1\tnil\tx"), ("eval { 1 }", "{ 1 }"),
                            ("gait.type(server.world)", "world"), ("gone = nil", ""), ("gone", "nil")]:
            self.assertEqual(client.ask(line), reply, line)
        self.assertIn("did you mean 'status'?", client.refusal("stauts"))
        self.assertIn("did you mean 'jump'?", client.refusal("jmup hero"))
        self.assertEqual(client.refusal("error 'boom'"), "console:1: boom")

    def test_unfinished_lua_goes_on_until_an_empty_line(self):
        client = self.serve()
        self.assertEqual(client.ask("1 +\n2"), "3")
        self.assertEqual(client.ask("t =\n{\nlist\n= 1 }"), "")
        self.assertIn("gave up", client.refusal("if true then\n"))
        self.assertIn("unfinished string", client.refusal("x = 'abc"))
        self.assertRegex(self.all_replies(b"do"), "^error: gave up.*\n$")

    def test_tables_are_opened_even_with_cycles(self):
        client = self.serve()
        self.assertEqual(client.ask("t = { 1, 'a', b = { [true] = 2 } } t.me = t return t"),
                         '{ 1, "a", b = { [true] = 2 }, me = <cycle> }')
        self.assertGreater(client.ask("gait.parameters").count("\n"), 100)
        self.assertIn("...", client.ask("t = {} for _ = 1, 99 do t = { t, t, t } end return t"))

    def test_lua_that_waits_holds_up_only_its_own_client(self):
        client = self.serve("", "--paused")
        other = self.server.connect()
        client.send("print 'before' server.wait(1) print 'after' return world.tick\n'next'")
        client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual(client.line(), "  before")
        self.assertEqual(other.ask("step 70"), "tick 70")
        self.assertEqual(client.rest(), b"  after\n  60\nok\n  next\nok\n")
        self.assertEqual((other.pushed, self.server.output.count("\n")), ([], 1))

    def test_a_script_s_command(self):
        client = self.serve("""
            server.command("list", "my own", function(...) server.wait(0) print "printed" return { ... } end)
            server.command("refuse", "", function() return nil, "no way" end)
            server.command("fail", "", function() error "boom" end)""")
        self.assertEqual(client.ask("list 1 'b c'"), 'printed\n{ "1", "b c" }')
        self.assertEqual(client.call("list", 1, [2]), [1, [2]])
        self.assertEqual(client.ask("help list"), "list\nmy own")
        self.assertEqual((client.refusal("refuse"), client.refusal("fail")), ("no way", "main.lua:4: boom"))

    def test_watches(self):
        client = self.serve("world:spawn { name = 'hero' } world:spawn { position = { 500, 0, 0 } }", "--paused")
        client.ask("step 5")

        def pushed(topic, *lines):
            client.pushed.clear()
            for line in ("watch " + topic, *lines, "unwatch", "step 100"):
                client.ask(line)
            return client.pushed

        self.assertEqual(pushed("jump", "jump 2", "step 9"), ["tick 6 jump pawn (id 2)"])
        self.assertEqual([line.split()[1:3] for line in pushed("hero", "step 2")], [["115", "hero"], ["116", "hero"]])
        self.assertEqual(len(json.loads(pushed("all", "step")[0])["pawns"]), 2)
        self.assertRegex(pushed("log", "server.log 'hello'")[0], "info console:1: hello$")
        self.assertRegex(pushed("hero", "remove hero", "step 2")[-1], "removed$")

    def test_status(self):
        client = self.serve("world:spawn {}\nserver.on('tick', function() for _ = 1, 1e4 do end end)", "--paused")
        client.ask("step 20")
        self.assertRegex(client.ask("status"), r"(?s)tick time +median .* p99 .* worst .*overruns +0.*pawns +1\n"
                         r".*Lua memory.*tick handler at main.lua:2: .* in 20 calls")
        times = client.call("status")["tick_ms"]
        self.assertTrue(0 < times["median"] <= times["p99"] <= times["worst"])

    def test_no_text_can_forge_a_reply_or_a_log_entry(self):
        self.serve(r"""text = "a\nok\r\27[2J\u{85}\u{2028}\255\nerror: b"
            local _, pawn = pcall(world.spawn, world, { name = text:gsub("\255", "") })
            server.command("own", text, function() return text end)""", "--paused")
        lines = ["watch log", "watch 1", "watch all", "step", "list", "show 1", "help", "help own", "own", "text",
                 "print(text)", "error(text)", "server.log(text)", "eval { [text] = text }", "world:pawns()"]
        replies = self.all_replies("\n".join(lines).encode())
        self.assertNotRegex(replies + self.server.log, "[\r\x1b\x85\u2028]")
        self.assertEqual(len([line for line in replies.splitlines() if not line.startswith(("  ", "* "))]), len(lines))
        self.assertEqual(self.server.log.count("\n"), 1)

    def test_quit_closes_only_that_connection(self):
        client = self.serve()
        self.assertEqual(self.all_replies(b"quit\nran = true\n"), "ok\n")
        self.assertEqual(client.ask("_G.ran"), "nil")
        until(lambda: client.call("status")["clients"] == 1)


class Access(Case):
    def test_http_is_closed_before_any_of_it_runs(self):
        client = self.serve()
        for head in ["POST / HTTP/1.1", "post /x HTTP/1.0", "PRI * HTTP/2.0", "POST /" + "a" * (5 << 20) + " HTTP/1.1"]:
            browser = self.server.connect()
            browser.send(f"{head}\r\nHost: localhost\r\n\r\nran = true\n".encode())
            self.assertEqual(browser.rest(), b"")
        self.assertEqual(client.ask("_G.ran"), "nil")

    def test_an_address_other_than_loopback_needs_a_token(self):
        self.script("error 'it must not get this far'")
        done = self.gait("serve", "main.lua", "--console", "0.0.0.0:0")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "^gait: .*needs a token.*\n$")

    def test_nothing_but_auth_is_answered_before_the_token(self):
        self.write("token", "\ufeffopen sesame\r\n")
        for flags, env in (["--token-file", "token"], {}), ([], {"GAIT_TOKEN": "open sesame"}):
            client = self.serve("server.command('own', '', print)", *flags, env=env)
            for line in "help", "own", "ran = true", "do", "shutdown", "auth open", "auth open sesameopen sesame":
                self.assertIn("token", client.refusal(line))
            self.assertEqual(client.exchange({"jsonrpc": "2.0", "id": 1, "method": "list"})["error"]["code"], -32001)
            client.ask("auth open sesame")
            self.assertEqual(client.ask("_G.ran"), "nil")
            self.assertNotIn("sesame", self.server.log)

    def test_guessing_ends_the_connection(self):
        client = self.serve(env={"GAIT_TOKEN": "right"})
        client.send(b"auth wrong\n" * 9 + b"auth right\n")
        self.assertEqual(client.rest(), b"error: wrong token\n" * 5)
