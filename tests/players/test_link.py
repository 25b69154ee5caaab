"""The native client's connection, through a proxy that loses what it is told to."""

import os
import random
import select
import signal
import socket
import subprocess
import sys
import threading

from harness import PATIENCE, ROOT
from peers import CONNECT_WITHOUT_COOKIE, COOKIE_REQUEST, GAME, PlayersCase

PRELUDE = f"""
local connect, address, ticket = require("gait.client").connect, ...
local function await(client, condition)
  local deadline = os.time() + {PATIENCE}
  while not condition() do
    assert(os.time() < deadline, "gave up waiting")
    local is_open, why = client:update(0.01)
    assert(is_open or condition(), why)
  end
end
local function echo(client, value)
  local answer
  client:on("echo", function(echoed) answer = echoed end)
  client:send("echo", value)
  await(client, function() return answer end)
  return answer
end
"""


class Proxy(threading.Thread):
    """Carries one client's datagrams, and keeps a copy of each. `must_rebind` gives the client another source port."""

    def __init__(self, port):
        super().__init__()
        self.server, self.carried, self.must_rebind, self.must_stop = ("127.0.0.1", port), [], False, False
        self.front = socket.socket(type=socket.SOCK_DGRAM)
        self.front.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.front.getsockname()[1]}"
        self.start()

    def run(self):
        back, client = socket.socket(type=socket.SOCK_DGRAM), None
        while not self.must_stop:
            if self.must_rebind:
                with back:
                    back, self.must_rebind = socket.socket(type=socket.SOCK_DGRAM), False
            for ready in select.select([self.front, back], [], [], 0.02)[0]:
                datagram, sender = ready.recvfrom(4096)
                self.carried.append(datagram)
                client = sender if ready is self.front else client
                for _ in range(2):  # so that every datagram is also a replay
                    if ready is self.front:
                        back.sendto(datagram, self.server)
                    else:
                        self.front.sendto(datagram, client)
        back.close()
        self.front.close()

    def stop(self):
        self.must_stop = True
        self.join()


class Link(PlayersCase):
    def client(self, code, *arguments):
        path = self.write("client.lua", PRELUDE + code)
        lua = ["env", "LD_PRELOAD=" + os.environ.get("GAIT_PRELOAD", ""), "lua5.4"]  # for a sanitized module
        process = self.enterContext(subprocess.Popen([*lua, path, *arguments], text=True, stdin=subprocess.PIPE,
                                                     stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        self.addCleanup(process.kill)
        return process

    def play(self, code, *arguments):
        return self.client(code, *arguments or [f"127.0.0.1:{self.port}"]).communicate(timeout=2 * PATIENCE)[0]

    def test_nothing_is_readable_on_the_way_and_a_new_address_takes_the_player_up(self):
        self.gait("ticket", "--new-key", "key")
        self.open("--ticket-key", "key")
        ticket = self.gait("ticket", "--key", "key", "annabelle").stdout
        proxy = Proxy(self.port)
        self.addCleanup(proxy.stop)
        client = self.client("""
            local client = assert(connect(address, { ticket = ticket }))
            print(echo(client, "a private word")) io.flush()
            io.read()
            print(echo(client, "sent into the void"), client.pawn.id)
            client:close()""", proxy.address, ticket)
        self.assertEqual(client.stdout.readline(), "a private word\n")
        proxy.must_rebind = True
        self.assertEqual(client.communicate("\n", timeout=2 * PATIENCE)[0], "sent into the void\t1\n")
        self.await_events("join annabelle", "leave annabelle quit")
        self.assertGreater(len({datagram[8:16] for datagram in proxy.carried if datagram[2:6] == b"gait"}), 1)
        for secret in "private word", "annabelle", *ticket.strip().split("."):
            self.assertNotIn(secret.encode(), b"".join(proxy.carried))

    def test_a_client_is_told_why_it_cannot_play(self):
        self.open("--max-players", "1")
        self.assertIn("malformed", self.play('print(pcall(connect, address, { ticket = "x" }))'))
        self.join("ann")
        self.assertIn("its 1 players", self.play('print(connect(address, { name = "bob" }))'))
        self.server.stop()
        self.assertIn("nothing listens", self.play('print(connect(address, { name = "bob" }))'))

    def test_the_last_message_comes_before_the_end_either_way(self):
        self.open(script=GAME + """server.on("message", function(player, name)
            table.insert(server.state.log, name)
            if name == "rude" then player:kick "be nice" end
        end)""")
        self.assertEqual(self.play("""
            local client = assert(connect(address, { name = "ann" }))
            client:send("bye") client:close()
            client = assert(connect(address, { name = "ann" }))
            local answer
            client:on("rude", function(value) answer = value end)
            client:send("rude", require("gait").vec(1, 2, 3))
            await(client, function() return answer end)
            print(answer:length() == 14 ^ 0.5)"""), "true\n")
        self.await_events("join ann", "bye", "leave ann quit", "join ann", "rude", "leave ann kicked")

    def test_a_server_that_is_stalled_while_a_client_quits_hears_of_it_afterwards(self):
        self.open(script=GAME + 'server.on("message", function(_, name) table.insert(server.state.log, name) end)')
        client = self.client("""
            local client = assert(connect(address, { name = "ann" }))
            print(echo(client, "ready")) io.flush()
            io.read()
            client:send("bye") client:close()""", f"127.0.0.1:{self.port}")
        self.assertEqual(client.stdout.readline(), "ready\n")
        self.server.process.send_signal(signal.SIGSTOP)
        try:
            client.communicate("\n", timeout=PATIENCE)
        finally:
            self.server.process.send_signal(signal.SIGCONT)
        self.await_events("join ann", "echo", "bye", "leave ann quit")

    def test_messages_past_the_rate_are_not_lost_when_the_client_quits(self):
        self.open(script=GAME + """server.on("message", function(player) player.data.count = (player.data.count or 0) + 1 end)
            server.on("leave", function(player) table.insert(server.state.log, tostring(player.data.count)) end)""")
        self.assertEqual(self.play("""
            local client = assert(connect(address, { name = "ann" }))
            local last = 0
            client:on("item", function(value) last = value end)
            for i = 1, 1500 do client:send("item", i) end
            await(client, function() return last > 500 end) -- which is past the burst that the server allows
            client:close()"""), "")
        self.await_events("join ann", "leave ann quit", "1500")

    def test_strangers_who_flood_the_port_leave_nothing_behind(self):
        self.open("--max-players", "2")
        client = self.client("""
            local client = assert(connect(address, { name = "ann" }))
            print(echo(client, "before")) io.flush()
            io.read()
            local other = assert(connect(address, { name = "bob" }))
            print(echo(client, "after"), echo(other, "new")) io.flush()
            io.read()""", f"127.0.0.1:{self.port}")
        self.assertEqual(client.stdout.readline(), "before\n")
        noise = random.Random(1)
        for _ in range(400):
            with socket.socket(type=socket.SOCK_DGRAM) as stranger:
                for datagram in COOKIE_REQUEST, CONNECT_WITHOUT_COOKIE, *(noise.randbytes(size) for size in range(60)):
                    stranger.sendto(datagram, ("127.0.0.1", self.port))
        print(file=client.stdin, flush=True)
        self.assertEqual(client.stdout.readline(), "after\tnew\n")
        self.await_events("join ann", "join bob")

    def test_the_examples_of_the_manual(self):
        def example(page, language):
            return (ROOT / "docs" / page).read_text().split(f"```{language}\n")[1].split("```")[0]

        self.gait("ticket", "--new-key", "ticket.key")
        self.open("--ticket-key", "ticket.key", script=example("players.md", "lua"))
        ticket = subprocess.run([sys.executable, "-c", example("transport.md", "python")], cwd=self.folder, text=True,
                                capture_output=True, check=True).stdout
        self.web({"ticket": self.gait("ticket", "--key", "ticket.key", "bob").stdout}).expect("snapshot")
        self.assertEqual(self.play("""
            local client = assert(connect(address, { ticket = ticket }))
            local result
            client:on("result", function(value) result = value end)
            await(client, function()
              local bob = client:pawns()[1]
              return bob and bob.mode == "walking" and client.pawn and client.pawn.mode == "walking"
            end)
            client:send("fire", { to = client:pawns()[1].position + require("gait").vec(0, 0, 60) })
            await(client, function() return result end)
            print(result.hit)
            client:close()""", f"127.0.0.1:{self.port}", ticket), "bob\n")
        self.server.await_log("quit")
