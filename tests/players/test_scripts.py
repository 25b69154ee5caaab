"""What scripts and the console can do with players, seen from clients of JSON."""

import contextlib
import urllib.request

from harness import until
from peers import BINARY, GAME, PlayersCase


def seen(snapshot):
    return [pawn["id"] for pawn in snapshot["pawns"]]


class Scripts(PlayersCase):
    def test_an_input_steers_and_presses_an_action_once(self):
        self.open("--paused")
        self.console.call("eval", """
            server.world:action("sprint", { modify = { max_speed = 2 } })
            presses = 0
            server.on("action", function() presses = presses + 1 end)""")
        ann = self.join("ann")

        for _ in range(20):
            ann.send({"type": "input", "steer": [0, -1, 0], "actions": ["sprint"]})
            ann.echo(1)
            self.console.ask("step 5")
        last = ann.expect("snapshot", lambda snapshot: snapshot["tick"] == 100)
        self.assertEqual(last["pawns"][0]["velocity"], [0, -1168, 0])
        self.assertEqual(self.console.call("eval", "return presses"), [1])

    def test_a_player_joins_moves_stops_and_quits(self):
        self.open()
        ann = self.join("ann")

        def has_walked():
            ann.send({"type": "input", "move": [1, 0], "yaw": 0, "pitch": -20, "buttons": 5})
            return ann.expect("snapshot")["pawns"][0]["position"][0] > 50

        until(has_walked)
        ann.expect("snapshot", lambda snapshot: snapshot["pawns"][0]["velocity"] == [0, 0, 0])
        self.console.ask("pause")
        ann.send({"type": "input", "jump": True, "pitch": -20, "buttons": 5})
        ann.echo(1)
        self.console.ask("step 2")
        self.assertEqual(self.console.call("eval", "p = server.players()[1]; return p.pitch, p.buttons, p.pawn.mode"),
                         [-20, 5, "falling"])
        ann.quit()
        self.await_events("join ann", "leave ann quit")
        self.assertEqual(self.console.call("eval", "p:send('late'); return #server.players(), p.connected, p.name"),
                         [0, False, "ann"])

    def test_messages_are_plain_data(self):
        self.open()
        ann, bob = self.join("ann"), self.join("bob")
        value = {"text": 'é"\\\n\0', "list": [1, 2.5, True, [[]]], "big": 2**63 - 1, "at": {"x": 0.5, "y": 1.5, "z": 2.5}}
        self.assertEqual(ann.echo(value), value)
        self.console.ask("server.broadcast('all', { [2] = '\\255', at = gait.vec(1, 2, 3) })")
        for peer in ann, bob:
            self.assertEqual(peer.value("all"), {"2": "\ufffd", "at": {"x": 1, "y": 2, "z": 3}})
        self.console.ask("p = server.players()[1]")
        for code, words in [
            ("p:send('x', print)", "plain data"), ("p:send('x', { p.pawn })", "not a pawn"), ("p:send(1)", "name"),
            ("local t = {} t[1] = t p:send('x', t)", "holds itself"), ("p:send('x', ('x'):rep(70000))", "65536 bytes"),
            ("p.score = 1", "player.data"), ("p.rtt = 1", "read only"), ("p.pawn = 5", "must be a pawn"),
            ("p.pawn = server.players()[2].pawn", "another player"), ("p.send('x')", "':'"), ("return p.pwan", "'pawn'"),
        ]:
            self.assertIn(words, self.console.refusal(code))

    def test_a_player_sees_what_is_near_and_not_hidden(self):
        self.open()
        ann, bob = self.join("ann"), self.join("bob")
        self.console.ask("a, b = table.unpack(server.players()); b.pawn.data.secret = 1; b.pawn:share('hat', 'red')")
        other = ann.expect("snapshot", lambda snapshot: seen(snapshot) == [1, 2] and snapshot["pawns"][1]["shared"])
        self.assertEqual(other["pawns"][1]["shared"], {"hat": "red"})
        self.assertNotIn("secret", str(other))
        self.console.ask("b.pawn.hidden = true")
        self.assertEqual(self.console.call("eval", "b.pawn.hidden, a.pawn.hidden, b.pawn.shared.hat"), [True, False, "red"])
        ann.expect("snapshot", lambda snapshot: seen(snapshot) == [1])
        bob.expect("snapshot", lambda snapshot: seen(snapshot) == [2, 1])
        self.console.ask("b.pawn.hidden = false; b.pawn:teleport { 0, 8000, 0 }")
        bob.expect("snapshot", lambda snapshot: seen(snapshot) == [2])
        self.console.ask("b.view_distance = 9000")
        bob.expect("snapshot", lambda snapshot: seen(snapshot) == [2, 1])

    def test_a_script_for_players_runs_without_them(self):
        self.script(GAME + "local p = world:spawn {}; p.hidden = true; p:share('a', 1); server.broadcast('x') "
                    "print(#server.players(), p.hidden)")
        result = self.gait("run", "main.lua", "--ticks", "2")
        self.assertEqual((result.returncode, result.stdout), (0, "0\ttrue\n"), result.stderr)

    def test_a_saved_pawn_stays_hidden_and_keeps_its_shared_values(self):
        self.script("local p = world:spawn { name = 'spy' }; p.hidden = true; p:share('at', gait.vec(1, 2, 3))")
        self.gait("run", "main.lua", "--ticks", "1", "--state", "save")
        self.script("local p = world:pawn 'spy'; print(p.hidden, p.shared.at == gait.vec(1, 2, 3))")
        result = self.gait("run", "main.lua", "--ticks", "1", "--state", "save")
        self.assertEqual(result.stdout, "true\ttrue\n", result.stderr)

    def test_a_dropped_connection_is_taken_up_or_times_out(self):
        self.open("--state", "save")
        ann = self.join("ann")
        ann.drop()
        until(lambda: "away" in self.console.ask("players"))
        back = self.web({"ticket": ann.welcome["resume"]})
        self.assertEqual((back.welcome["player"], back.expect("snapshot")["pawn"]), (1, 1))
        self.await_events("join ann")
        back.quit()
        until(lambda: back.receive() is None)
        self.assertEqual(self.join("ann").hello["visits"], 2)
        self.await_events("join ann", "leave ann quit", "join ann")

        self.open(grace=0.5)
        self.join("bob").drop()
        self.await_events("join bob", "leave bob timeout")

    def test_players_outlive_a_reload_and_are_recorded(self):
        self.open("--record", "game.gait", "--no-watch")
        ann = self.join("ann")
        self.script(GAME + "server.on('message', function(player) player:send('version', 2) end)")
        self.console.ask("reload")
        ann.send({"type": "message", "name": "ask"})
        self.assertEqual(ann.value("version"), 2)
        self.script("server.players()[1].pawn = world:spawn {}; error 'half done'")
        self.assertIn("half done", self.console.refusal("reload"))
        until(lambda: ann.send({"type": "input", "move": [1, 0]}) or ann.expect("snapshot")["pawns"][0]["position"][0] > 9)
        self.assertEqual(ann.expect("snapshot")["pawn"], 1)
        self.assertEqual(self.server.stop(), 0)
        self.assertEqual(ann.expect("close")["reason"], "shutdown")
        self.assertEqual(self.gait("replay", "game.gait").returncode, 0)

    def test_after_a_rewind_each_player_has_one_pawn_and_no_other_is_left(self):
        self.open("--paused")
        ann, bob = self.join("ann"), self.join("bob")
        self.console.ask("step 120")
        self.console.ask("kick bob")
        self.console.ask("a = server.players()[1]; first = a.pawn; first:remove(); a.pawn = world:spawn {}")
        cat = self.join("cat")
        self.console.ask("step 10")
        self.console.ask("rewind 1")
        self.console.ask("step 2")
        self.await_events("join ann", "join bob", "leave bob kicked", "join cat", "join cat")
        self.assertEqual(self.console.call("eval", "a.pawn == first, world.pawn_count"), [True, 2])
        for peer in ann, cat:
            peer.expect("snapshot", lambda snapshot: snapshot["tick"] == 72 and snapshot["pawn"])
        self.assertEqual(bob.expect("close")["reason"], "kicked")

    def test_a_hidden_pawn_that_a_rewind_brings_back_is_still_hidden(self):
        self.open("--paused")
        ann = self.join("ann")
        self.console.ask("spy = world:spawn { position = { 300, 0, 0 } }; spy.hidden = true; spy:share('a', 1)")
        self.console.ask("step 120")
        self.console.ask("spy:remove()")
        self.console.ask("step 120")
        self.console.ask("rewind 3")
        self.console.ask("step 1")
        self.assertEqual(self.console.call("eval", "spy.removed, spy.hidden, spy.shared.a"), [False, True, 1])
        self.assertEqual(seen(ann.expect("snapshot", lambda snapshot: snapshot["tick"] == 61)), [1])

    def test_a_rewind_and_a_failed_reload_take_back_hidden_and_share(self):
        def state():
            return self.console.call("eval", "spy.hidden, spy.shared.a or 0, spy.shared.b or 0")

        self.open("--paused", "--no-watch")
        self.console.ask("spy = world:spawn { name = 'spy' }; spy:share('a', 1)")
        self.console.ask("step 120")
        self.console.ask("spy.hidden = true; spy:share('a', 2); spy:share('b', 3)")
        self.console.ask("step 60")
        self.script("local spy = world:pawn 'spy'; spy.hidden = false; spy:share('a'); spy:share('b', 4); error 'half'")
        self.assertIn("half", self.console.refusal("reload"))
        self.assertEqual(state(), [True, 2, 3])
        self.console.ask("seek 60")
        self.assertEqual(state(), [False, 1, 0])
        self.console.ask("spy:share('a', 9)")
        self.console.ask("seek 150")
        self.assertEqual(state(), [True, 2, 3])
        self.console.ask("seek 60")
        self.console.ask("spy:share('b', 5)")
        self.console.ask("step 120")
        self.console.ask("seek 150")
        self.assertEqual(state(), [False, 1, 5])
        self.console.ask("seek 30")
        self.assertEqual(state(), [False, 1, 0])

    def test_the_console_and_the_metrics_know_them(self):
        self.open("--metrics", "127.0.0.1:0")
        ann, _, _ = self.join("ann"), self.join("bob"), self.join("bob")
        self.assertEqual([(row["id"], row["name"], row["transport"]) for row in self.console.call("players")],
                         [(1, "ann", "json"), (2, "bob", "json"), (3, "bob", "json")])
        self.assertIn("give an id", self.console.refusal("kick bob"))
        self.assertIn("no player", self.console.refusal("kick cat"))
        self.console.ask("kick ann be nice")
        self.assertEqual(ann.expect("close"), {"type": "close", "reason": "kicked", "detail": "be nice"})
        self.assertEqual(self.web({"ticket": ann.welcome["resume"]}).welcome["type"], "close")
        self.console.call("kick", player=3, why="twice")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self.server.port('metrics')}/metrics") as reply:
            lines = reply.read().decode().splitlines()
        for line in ("gait_players 1", "gait_player_joins_total 3", 'gait_player_leaves_total{reason="kicked"} 2',
                     "gait_player_refusals_total 1"):
            self.assertIn(line, lines)

    def test_a_kick_in_a_handler_follows_what_was_sent(self):
        self.open(script=GAME + "server.on('join', function(player) player:kick 'closed today' end)")
        ann = self.join("ann")
        self.assertEqual(ann.expect("close")["detail"], "closed today")
        self.await_events("join ann", "leave ann kicked")

    def test_a_client_that_lies_floods_or_stalls_is_closed_and_others_play_on(self):
        self.open()
        ann = self.join("ann")
        deep = b'{"type":"message","name":"x","value":' + b"[" * 40 + b"]" * 40 + b"}"
        for lie in [b"{", b'{"type":"teleport"}', b'{"type":"input","move":[1]}', b'{"type":"input","yaw":"north"}',
                    b'{"type":"input","buttons":-1}', b'{"type":"message","name":""}', deep]:
            liar = self.join("liar")
            liar.send(lie)
            self.assertEqual(liar.expect("close")["reason"], "protocol", lie)
        liar = self.join("liar")
        liar.socket.sendall(liar.frame(b"\1", BINARY))
        self.assertEqual(liar.expect("close")["reason"], "protocol")

        flooder = self.join("flooder")
        with contextlib.suppress(ConnectionError):
            flooder.socket.sendall(flooder.frame(b'{"type":"input"}') * 20000)
        self.join("staller")
        self.console.ask("local all = server.players() for _ = 1, 300 do all[#all]:send('x', ('x'):rep(60000)) end")
        until(lambda: {"leave flooder flood", "leave staller slow"} <= set(self.console.value("server.state.log")))
        self.assertEqual(ann.echo("still here"), "still here")
        self.assertEqual(self.console.value("#server.players()"), 1)

    def test_those_who_never_log_in_are_few_and_are_closed(self):
        self.open()
        ann, idle = self.join("ann"), []
        with contextlib.suppress(ConnectionError):
            while len(idle) < 300:
                idle.append(self.web())
        self.server.await_log("too many are waiting")
        self.assertEqual(ann.echo(1), 1)
        self.assertIsNone(idle[0].receive())
        self.assertEqual(self.join("bob").hello["name"], "bob")
