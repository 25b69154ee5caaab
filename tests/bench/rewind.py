"""Times `rewind` in a real server, by that server's processor time."""

import pathlib
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "server"))

import harness  # noqa: E402

SCRIPT = """
local pawns = {}
for i = 1, %d do
  pawns[i] = world:spawn { position = { i %% 100 * 316, i // 100 * 316, 0 }, yaw = i * 137.5 }
  pawns[i]:move(1, 0)
end
"""


def measure(program, pawns):
    """The seconds of a tick, and a list of those of a rewind by one tick, from many places in the history."""
    harness.GAIT = str(program)
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "game.lua").write_text(harness.PRELUDE + harness.FLOOR + SCRIPT % pawns)
        server = harness.Server(folder, ["game.lua", "--paused", "--console", "127.0.0.1:0"])
        try:
            client = server.connect()

            def seconds_of(line):
                started = client.value("os.clock()")
                client.ask(line)
                return client.value("os.clock()") - started

            client.ask("step 60")
            tick, rewinds = seconds_of("step 120") / 120, []
            for _ in range(12):
                client.ask("step 8")
                rewinds.append(seconds_of(f"seek {client.value('world.tick') - 1}"))
            return tick, rewinds
        finally:
            server.process.terminate()
            server.process.wait()
