"""Follows docs/tutorial.md: runs its commands, saves its files and types its console lines.

tests/web/tutorial.test.js plays the finished game in two browsers.
"""

import re
import shlex
from pathlib import Path

from harness import GAIT, ROOT, Case, Refused, until

HAS_VIEWER = (Path(GAIT).parents[1] / "share/gait/view/index.html").exists()
STEP = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)


class Reader(Case):
    """Does what a page's code blocks say, on free ports."""

    server = client = None

    def shell(self, block):
        output = ""
        for line in block.splitlines():
            if line.startswith("# "):
                self.assertRegex(output, re.escape(line[2:]) + r"\s")
                continue
            if not HAS_VIEWER:
                line = re.sub(r" --view \S+", "", line)
            line = re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:0", line)
            program, *words = shlex.split(line)
            if program == "cd":
                self.folder /= words[0]
            elif words[0] == "serve":
                self.server = self.start(*words[1:])
                self.client = self.server.connect()
            else:
                result = self.gait(*words)
                self.assertEqual((program, result.returncode), ("gait", 0), result.stderr)
                output = result.stdout

    def console(self, block):
        for line, shown in re.findall(r"^gait> (.*)\n((?:(?!gait> ).*\n)*)", block, re.M):
            try:
                reply = "".join(f"  {row}\n" for row in self.client.ask(line).splitlines())
            except Refused as refusal:
                reply = f"error: {refusal}\n"
            self.assertEqual(re.sub(r"tick \d+", "tick N", reply), re.sub(r"tick \d+", "tick N", shown), line)

    def save(self, block):
        name, appends = re.match(r"(?:--|#) ([\w.]+)(, at the end)?\n", block).groups()
        watched = self.server and (self.folder / name).exists()
        logged = len(self.server.log) if watched else 0
        self.write(name, (self.folder / name).read_text() + block if appends else block)
        if watched:
            until(lambda: name in self.server.log[logged:], f"{name} to be loaded")

    def follow(self, text):
        steps = {"sh": self.shell, "console": self.console, "lua": self.save, "obj": self.save}
        for language, block in STEP.findall(text):
            steps[language](block)


class Tutorial(Reader):
    def test_every_step(self):
        self.follow((ROOT / "docs/tutorial.md").read_text())
        self.assertNotIn(" error ", self.server.log)
