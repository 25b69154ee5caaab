"""`gait check`."""

import os
import pty
import re
import subprocess
import unittest
from pathlib import Path

from harness import GAIT, ROOT, Case

FILES = os.environ.get("GAIT_TEST_FILES")


def hall(unit=1.0, up="y"):
    """A floor of 40 by 30 m, a wall of 40 by 10 m, and a ramp at 45 degrees, as OBJ in units of `unit` metres."""
    corners = [(0, 0, 0), (40, 0, 0), (40, 0, 30), (0, 0, 30), (0, 10, 0), (40, 10, 0), (1, 0, 1), (1, 0, 1.5),
               (1.5, 0.5, 1)]
    lines = [f"v {x / unit} {y / unit} {z / unit}" if up == "y" else f"v {x / unit} {-z / unit} {y / unit}"
             for x, y, z in corners]
    return "\n".join(lines + ["o Hall", "f 1 4 3 2", "f 1 2 6 5", "o Ramp", "f 7 8 9", ""])


class Check(Case):
    def passes(self, *arguments):
        result = self.gait("check", *arguments)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def fails(self, *arguments):
        result = self.gait("check", *arguments)
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        return result.stderr

    def test_a_level_is_measured(self):
        self.write("HALL.OBJ", hall())
        self.assertEqual(self.passes("HALL.OBJ"),
                         "HALL.OBJ: level ok, 5 triangles, 40.0 x 30.0 x 10.0 m, 75% walkable, 2 named nodes\n")

    def test_walkable_goes_by_the_tuning(self):
        self.write("ramp.obj", "v 0 0 0\nv 0 0 9\nv 9 9 0\nf 1 2 3\n")
        self.write("tuning.lua", "max_slope = 44")
        self.assertIn(" 100% walkable", self.passes("ramp.obj"))
        self.assertIn(" 0% walkable", self.passes("ramp.obj", "tuning.lua"))

    def test_a_wrong_scale_or_axis_is_a_warning_that_the_right_one_ends(self):
        for text, warning, mend in [(hall(unit=0.01), "scale 100 looks too large", ["--scale", "1"]),
                                    (hall(unit=100), "scale 100 looks too small", ["--scale", "10000"]),
                                    (hall(unit=0.001), "40 km from the origin", ["--scale", "0.1"]),
                                    (hall(up="z"), 'up = "z" the level is 10.0 m high', ["--up", "z"])]:
            with self.subTest(warning):
                self.write("hall.obj", text)
                self.assertRegex(self.passes("hall.obj"), "warning: .*" + warning)
                self.assertNotIn("warning", self.passes("hall.obj", *mend))

    def test_a_tower_is_not_taken_for_a_level_on_its_side(self):
        self.write("tower.obj", "v 0 0 0\nv 9 0 0\nv 9 0 9\nv 0 0 9\nv 0 30 0\nv 9 30 0\nv 9 30 9\nv 0 30 9\n"
                   "f 1 4 3 2\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n")
        self.assertNotIn("warning", self.passes("tower.obj"))

    @unittest.skipUnless(FILES, "GAIT_TEST_FILES is not set")
    def test_real_levels_get_a_warning_just_when_they_are_misread(self):
        settings = {"pandora.obj": (10, "y"), "voxel_mesh_01.obj": (1, "z")}
        levels = [path for path in Path(FILES, "levels").iterdir() if path.suffix in (".obj", ".gltf", ".glb")]
        self.assertTrue(levels)
        for path in levels:
            scale, up = settings.get(path.name, (100, "y"))
            with self.subTest(path.name):
                self.assertNotIn("warning", self.passes(path, f"--scale={scale}", f"--up={up}"))
                self.assertIn("up axis", self.passes(path, f"--scale={scale}", f"--up={'y' if up == 'z' else 'z'}"))
                self.assertIn("too large", self.passes(path, f"--scale={scale * 100}", f"--up={up}"))
                self.assertIn("too small", self.passes(path, f"--scale={scale / 100}", f"--up={up}"))

    def test_a_long_load_shows_progress_on_a_terminal_alone(self):
        self.write("big.obj", hall() + "f 1 1 1\n" * 500000)
        self.passes("big.obj")
        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        subprocess.run([GAIT, "check", "big.obj"], cwd=self.folder, stdout=writer, stderr=writer, check=True)
        shown = b""
        while b"level ok" not in shown:
            shown += os.read(reader, 4096)
        self.assertIn(b"big.obj: building...\r\x1b[Kbig.obj: level ok", shown)

    def test_faults_are_told_by_file_and_line(self):
        for name, text, message in [
            ("a.obj", "v 0 0 0\nv 1,5 2,5 0\n", "a.obj:2: .*decimal comma"),
            ("a.gltf", '{"asset": {"version": "2.0"},\n"scenes": [', "a.gltf:2: truncated"),
            ("a.fbx", "Kaydara FBX Binary  \0\x1a\0", "a.fbx: this is an FBX file"),
            ("a.lua", "return {\n max_sped = 700 }", "a.lua:2: .*did you mean 'max_speed'"),
            ("a.lua", "-- require 'nothing'\nMAX_SPEED = 700", "a.lua:2: .*max_speed"),
            ("a.txt", "gravity_scale = 1,5", "a.txt:1: .*decimal comma"),
            ("a.lua", "return { a = { extends = 'b' }, b = { extends = 'a' } }", "a.lua:1: .*ring"),
            ("tuning.lua", "return { banana = 1 }", "tuning.lua:1: .*banana"),
            ("a.lua", "print 'fine'\nif then", "a.lua:2: "),
            ("a.lua", "local world = require('gait.server').world\nworld:spawn { positon = 1 }", "a.lua:2: .*position"),
            ("a.lua", "require('gait.server').task(function()\nerror 'oh' end)", "a.lua:2: oh"),
        ]:
            with self.subTest(text):
                self.write(name, text)
                self.assertRegex(self.fails(name), message)
        for name in "gone.lua", "gone.obj", "gone":
            self.assertIn(name + ": No such file", self.fails(name))

    def test_every_file_is_checked_whatever_came_before(self):
        self.write("bad.lua", "require 'gait'.nothing()")
        self.script("world:spawn { name = 'hero' }; assert(world.collider_count == 1)")
        result = self.gait("check", "main.lua", "bad.lua", "main.lua")
        self.assertEqual((result.returncode, result.stdout), (1, "main.lua: script ok\n" * 2))

    def test_a_script_gets_its_tuning_and_no_event(self):
        self.script("world:spawn { profile = 'scout' }; server.on('start', error); server.on('stop', error)")
        self.write("tuning.lua", "return { scout = { max_speed = 800 } }")
        self.write("other/tuning.lua", "max_speed = 1")
        self.assertIn("scout", self.fails("main.lua"))
        self.assertIn("script ok", self.passes("main.lua", "--tuning", "tuning.lua"))
        self.assertIn("script ok", self.passes("other/tuning.lua", "main.lua", "tuning.lua"))

    def test_the_kind_can_be_said(self):
        self.write("props.lua", "return { radius = 3, colour = 'red' }")
        self.assertIn("colour", self.fails("props.lua"))
        self.assertIn("script ok", self.passes("props.lua", "--as", "script"))
        result = self.gait("check", "props.lua", "--as", "prop")
        self.assertEqual(result.returncode, 2)
        self.assertIn("script or tuning or level", result.stderr)

    def test_the_examples_pass(self):
        # The files in love/ are a client for LÖVE, not scripts for a server. tests/clients runs them.
        scripts = sorted(path for path in (ROOT / "scripts/examples").rglob("*.lua") if path.parent.name != "love")
        self.assertEqual(len(re.findall(": (script|tuning) ok", self.passes(*scripts))), len(scripts))
