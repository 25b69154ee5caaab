"""Starts the real program in a folder of its own, and talks to it over real sockets."""

import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GAIT = os.environ.get("GAIT", str(ROOT / "build/bin/gait"))
PATIENCE = int(os.environ.get("GAIT_TEST_PATIENCE", 60))  # seconds; only a failing test waits this long

PRELUDE = 'local gait, server = require "gait", require "gait.server"; local world = server.world; '
FLOOR = "world:add_box { min = { -1e5, -1e5, -100 }, max = { 1e5, 1e5, 0 } }; "


def environment(**extra):
    return {**{name: value for name, value in os.environ.items() if name != "GAIT_TOKEN"}, **extra}


def until(condition, what="a condition"):
    """Polls until `condition` returns something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.004)
    return result


class Refused(Exception):
    """A reply that ended in `error:`, or a JSON-RPC error."""

    def __init__(self, message, code=None):
        super().__init__(message)
        self.code = code


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.pushed = []  # lines that start with "* ", and notifications

    def close(self):
        self.input.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data if isinstance(data, bytes) else data.encode() + b"\n")

    def line(self):
        line = self.input.readline()
        if not line:
            raise EOFError("the server closed the connection")
        return line.decode().removesuffix("\n")

    def rest(self):
        """All that comes until the server closes the connection."""
        try:
            return self.input.read()
        except ConnectionResetError:
            return b""

    def reply(self):
        """The next reply's text without its indentation. Raises Refused after `error:`."""
        lines = []
        while (line := self.line()) != "ok":
            if line.startswith("error: "):
                raise Refused(line.removeprefix("error: "))
            if line.startswith("* "):
                self.pushed.append(line[2:])
            else:
                assert line.startswith("  "), f"not part of a reply: {line!r}"
                lines.append(line[2:])
        return "\n".join(lines)

    def ask(self, line):
        self.send(line)
        return self.reply()

    def refusal(self, line):
        try:
            raise AssertionError(f"{line!r} was answered with {self.ask(line)!r}")
        except Refused as refused:
            return str(refused)

    def exchange(self, message):
        """Sends JSON, or text that is meant to be, and returns the next response."""
        self.send(message if isinstance(message, (str, bytes)) else json.dumps(message))
        while "method" in (response := json.loads(self.line())):
            self.pushed.append(response)
        return response

    def call(self, method, *positional, **named):
        response = self.exchange({"jsonrpc": "2.0", "id": 1, "method": method, "params": named or positional})
        if "error" in response:
            raise Refused(response["error"]["message"], response["error"]["code"])
        return response["result"]

    def value(self, code):
        """The first result of some Lua."""
        return self.call("eval", code)[0]


class Server:
    def __init__(self, folder, arguments, env=None, wrapper=(), **options):
        self.files = [tempfile.NamedTemporaryFile(), tempfile.NamedTemporaryFile()]
        self.clients = []
        self.process = subprocess.Popen(
            [*wrapper, GAIT, "serve", *arguments], cwd=folder, env=environment(**env or {}),
            stdin=subprocess.DEVNULL, stdout=self.files[0], stderr=self.files[1], **options)

    @property
    def output(self):
        return Path(self.files[0].name).read_text(errors="replace")

    @property
    def log(self):
        return Path(self.files[1].name).read_text(errors="replace")

    def port(self, what="console"):
        def announced():
            assert self.process.poll() is None, f"the server ended: {self.log}"
            return re.search(rf"^{what} listening on .*:(\d+)\n", self.output, re.M)

        return int(until(announced, f"the {what} to listen")[1])

    def connect(self):
        self.clients.append(Client(self.port()))
        return self.clients[-1]

    def await_log(self, text, count=1):
        until(lambda: self.log.count(text) >= count, f"{text!r} in the log")

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()


class Case(unittest.TestCase):
    """Each test has a folder. A server that it starts must end with status 0 and have logged no internal error."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        """Saves by renaming, so that a server never finds the file half written."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(".saving")
        draft.write_bytes(content if isinstance(content, bytes) else content.encode())
        return draft.replace(path)

    def script(self, body):
        """Saves main.lua with gait, server and world in scope, and a floor at z = 0, all on its first line."""
        return self.write("main.lua", PRELUDE + FLOOR + body)

    def gait(self, *arguments, env=None, **options):
        """Runs the program to its end."""
        options = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": PATIENCE, **options}
        return subprocess.run([GAIT, *arguments], env=environment(**env or {}), check=False, **options)

    def start(self, *arguments, **options):
        """`gait serve` on a free port."""
        server = Server(options.pop("cwd", self.folder), [*arguments, "--console", "127.0.0.1:0"], **options)
        self.addCleanup(self.finish, server)
        server.port()
        return server

    def serve(self, body="", *flags, tuning=None, **options):
        """Serves `body` as main.lua, and `tuning` as tuning.lua. Sets self.server and returns a client."""
        self.script(body)
        if tuning is not None:
            self.write("tuning.lua", tuning)
            flags += ("--tuning", "tuning.lua")
        self.server = self.start("main.lua", *flags, **options)
        return self.server.connect()

    def finish(self, server):
        status, log = server.stop(), server.log
        for resource in server.clients + server.files:
            resource.close()
        self.assertEqual(status, 0, log)
        self.assertNotIn("internal error", log)
