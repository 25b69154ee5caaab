"""Serves course.lua, and runs players against it in a stock lua5.4."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "server"))

import harness  # noqa: E402
from link import Link  # noqa: E402

BUILD = Path(harness.GAIT).resolve().parents[1]
PRELUDE = 'local gait, player = require "gait", require "player"; '


def preload():
    """A stock program needs the sanitizer's library first, to load a module that was built with it."""
    return {"LD_PRELOAD": os.environ["GAIT_PRELOAD"]} if os.environ.get("GAIT_PRELOAD") else {}


def start_lua(code, port):
    env = harness.environment(ADDRESS=f"127.0.0.1:{port}", LUA_PATH_5_4=f"{HERE}/?.lua",
                              LUA_CPATH_5_4=f"{BUILD}/lib/lua/5.4/?.so", **preload())
    return subprocess.Popen(["lua5.4", "-e", 'io.stdout:setvbuf "line"; ' + PRELUDE + code], env=env, text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


class Case(harness.Case):
    def serve_course(self, *flags, script=HERE / "course.lua"):
        self.server = self.start(str(script), "--players", "127.0.0.1:0", "--grace", str(harness.PATIENCE), *flags)
        self.port = self.server.port("players")
        self.address = f"127.0.0.1:{self.port}"

    def link(self, *arguments):
        link = Link(self.port, *arguments)
        self.addCleanup(link.close)
        return link

    def start_player(self, code, port=None):
        process = self.enterContext(start_lua(code, port or self.port))
        self.addCleanup(process.kill)
        return process

    def output_of(self, process):
        output, errors = process.communicate(timeout=5 * harness.PATIENCE)
        self.assertEqual(process.returncode, 0, errors + output + self.server.log)
        return output

    def play(self, code, port=None):
        return self.output_of(self.start_player(code, port))

    def await_output(self, text):
        harness.until(lambda: text in self.server.output + self.server.log, f"{text!r} from the server")
