"""The examples for LÖVE and Godot, run with no display."""

import re
import shutil
import subprocess

import rig

EXAMPLES = rig.harness.ROOT / "scripts/examples"


class Engines(rig.Case):
    def setUp(self):
        super().setUp()
        self.serve_course()
        self.server.connect().ask('eval world:spawn { name = "statue", position = { -700, 300, 0 } }')

    def run_engine(self, *command, **env):
        home = {name: str(self.folder) for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")}
        result = subprocess.run(command, env=rig.harness.environment(**home, **env), capture_output=True, text=True,
                                timeout=rig.harness.PATIENCE, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("sees statue at -700 300", result.stdout)
        return result.stdout

    def test_love(self):
        library = rig.BUILD / "bindings/client/libgait-client.so"
        output = self.run_engine("love", EXAMPLES / "love", self.address, "--bot", GAIT_CLIENT_LIBRARY=str(library),
                                 ASAN_OPTIONS="detect_leaks=0", **rig.preload())
        self.assertGreater(int(re.search(r"landed at (\d+) 0 ", output)[1]), 300)
        self.assertIn("the first collider is static, and 40000 long", output)
        self.await_output("love left: quit")

    def test_godot(self):
        project = shutil.copytree(EXAMPLES / "godot", self.folder / "godot")  # Godot writes into its project
        output = self.run_engine("godot3-server", "--path", project, f"--server={self.address}", "--bot")
        self.assertGreaterEqual(int(re.search(r"ing at (\d+) 0", output)[1]), 300)
        self.assertIn('echo: {"text":"hello"}', output)
        self.await_output("godot left: quit")
