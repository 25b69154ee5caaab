"""Follows docs/tutorial.md: runs its commands, saves its files and types its console lines."""

import re
import shlex

from harness import ROOT, Case, Refused, until


class Tutorial(Case):
    server = client = None

    def shell(self, block):
        output = ""
        for line in block.splitlines():
            if line.startswith("# "):
                self.assertIn(line[2:] + "\n", output)
                continue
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
        watched, logged = (self.folder / name).exists(), len(self.server.log)
        self.write(name, (self.folder / name).read_text() + block if appends else block)
        if watched:
            until(lambda: name in self.server.log[logged:], f"{name} to be loaded")

    def test_every_step(self):
        steps = {"sh": self.shell, "console": self.console, "lua": self.save, "obj": self.save}
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S):
            steps[language](block)
        self.assertNotIn(" error ", self.server.log)
