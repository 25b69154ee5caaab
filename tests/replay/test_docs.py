"""Follows docs/replay.md: saves its files, runs its commands, types its console lines and compiles its C."""

import os
import re
import shlex
import subprocess

from harness import ROOT, Case

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/replay.md").read_text(), re.M | re.S)


class Docs(Case):
    client = None

    def assert_shows(self, output, shown):
        """`...` stands for the rest of a line."""
        self.assertRegex(output, "^" + re.escape(shown).replace(r"\.\.\.", ".*"))

    def shell(self, block):
        for line, shown in re.findall(r"^(gait .*)\n((?:# .*\n)*)", block, re.M):
            words = shlex.split(line)[1:]
            if words[0] == "serve":
                self.server = self.start(*words[1:])
                self.client = self.server.connect()
                continue
            result = self.gait(*words)
            self.assertEqual((result.returncode, result.stderr), (int("diverge" in shown), ""), line)
            self.assert_shows(result.stdout, re.sub(r"(?m)^# ", "", shown))

    def console(self, block):
        for line, shown in re.findall(r"^gait> (.*)\n((?:  .*\n)*)", block, re.M):
            self.assert_shows(self.client.ask(line) + "\n", re.sub(r"(?m)^  ", "", shown))

    def save(self, block):
        name, appends = re.match(r"-- ([\w.]+)(, at the end)?\n", block).groups()
        self.write(name, (self.folder / name).read_text() + block if appends else block)
        if appends:
            self.server.await_log("reloaded")

    def test_the_examples(self):
        for language, block in BLOCKS:
            if language != "c":
                {"sh": self.shell, "console": self.console, "lua": self.save}[language](block)
        (hero,) = self.client.call("whatif", 3, "jump_speed", 1200)["pawns"]
        self.assertTrue(hero["actual"][2] < -100 and abs(hero["position"][2]) < 1, hero)
        self.client.ask("server.state.falls = { 10, 170 }")
        self.client.ask("rewind 1")
        self.assertEqual(self.client.value("server.state.falls"), [10])

    def test_the_c_compiles(self):
        (block,) = (block for language, block in BLOCKS if language == "c")
        source = self.write("example.c", "#include <gait/gait.h>\nvoid f(gait_world *world, gait_world *copy) {\n" + block + "}\n")
        subprocess.run([os.environ.get("CC", "cc"), "-fsyntax-only", "-Wall", "-Werror", f"-I{ROOT}/core/include", source], check=True)
