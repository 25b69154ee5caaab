"""Runs a real nats-server and real zones on loopback, which a test can kill and freeze."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "server"))

import harness  # noqa: E402
from harness import until  # noqa: E402

NATS = shutil.which("nats-server") or "/usr/sbin/nats-server"

# West has x < 0 and east has x > 0. Any other zone has no region. `events` lists what the script has been told.
# A spawn of a new name gives up on a slow NATS, so `claim` waits for it as a game's task would.
ZONE = """
events = events or {}
if server.zone == "west" then server.region { min = { -1e5, -1e5, -1e4 }, max = { 0, 1e5, 1e4 } } end
if server.zone == "east" then server.region { min = { 0, -1e5, -1e4 }, max = { 1e5, 1e5, 1e4 } } end
function claim(def)
  while true do
    local pawn, why = world:spawn(def)
    if why ~= "NATS is away" then return assert(pawn, why) end
    server.wait(0.05)
  end
end
for _, name in ipairs { "transfer_in", "transfer_out", "transfer_failed" } do
  server.on(name, function(pawn, event)
    events[#events + 1] = table.concat({ name, pawn.name or "?", event.from or event.to, event.reason }, " ")
  end)
end
"""


def freeze(process):
    """Returns once all its threads have stopped."""
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)


class Nats:
    def __init__(self, folder, *flags):
        self.folder, self.flags, self.port = folder, flags, -1
        folder.mkdir()
        self.start()

    def start(self):
        """Also starts it again, on the same port and with the same store."""
        for old in self.folder.glob("*.ports"):
            old.unlink()
        self.process = subprocess.Popen(
            [NATS, "-a", "127.0.0.1", "-p", str(self.port), "-js", "-sd", self.folder, "--ports_file_dir", self.folder,
             *self.flags], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        text = until(lambda: "".join(path.read_text() for path in self.folder.glob("*.ports")), "NATS to listen")
        self.port = int(json.loads(text)["nats"][0].rsplit(":", 1)[1])
        self.url = f"nats://127.0.0.1:{self.port}"

    def kill(self):
        self.process.kill()
        self.process.wait()


class Zone:
    def __init__(self, case, name, flags):
        self.case, self.name, self.flags, self.log_so_far = case, name, flags, ""
        self.start()

    def start(self):
        self.server = harness.Server(self.case.folder, [
            "main.lua", "--console", "127.0.0.1:0", "--zone", self.name, "--state", f"{self.name}.save",
            *([] if "--nats" in self.flags else ["--nats", self.case.nats.url]), *self.flags])
        self.process = self.server.process
        self.case.addCleanup(self.finish, self.server)
        self.console = self.server.connect()
        self.ask, self.value, self.call = self.console.ask, self.console.value, self.console.call

    def kill(self):
        self.process.kill()
        self.process.wait()

    def finish(self, server):
        was_running = server.process.poll() is None
        server.process.send_signal(signal.SIGCONT)
        status, log = server.stop(), server.log
        for resource in server.clients + server.files:
            resource.close()
        self.case.assertNotIn("internal error", log)
        self.case.assertEqual(status if was_running else 0, 0, log)

    def names(self):
        return sorted(self.value("local t = {} for i, p in ipairs(world:pawns()) do t[i] = p.name or '?' end return t"))

    def await_names(self, *names):
        until(lambda: self.names() == sorted(names), f"{names} in {self.name}")

    def await_event(self, text):
        until(lambda: text in self.value("events"), f"{text!r} in {self.name}")

    def states(self):
        return {zone["name"]: zone["state"] for zone in self.call("zones")}


class Case(harness.Case):
    def start_nats(self, *flags):
        self.nats = Nats(self.folder / "nats", *flags)
        self.addCleanup(self.nats.kill)

    def zones(self, body="", names=("west", "east"), flags=(), prelude=ZONE):
        if not hasattr(self, "nats"):
            self.start_nats()
        self.script(prelude + body)
        zones = [Zone(self, name, flags) for name in names]
        for zone in zones:
            until(lambda zone=zone: zone.states() == dict.fromkeys(names, "up"), "the zones to meet")
        return zones
