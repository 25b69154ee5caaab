"""The demo that scripts/start serves, the Python example, and the examples in the manual."""

import re
import shutil
import subprocess
import sys

from harness import PATIENCE, ROOT, Case, environment, until


class Demo(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "scripts/examples/demo", self.folder / "demo")
        self.server = self.start("demo/main.lua", "--tuning", "demo/tuning.lua", "--paused")
        self.client = self.server.connect()

    def height_after(self, *lines):
        for line in lines:
            self.client.ask(line)
        return self.client.call("show", "hero")["position"][2]

    def test_a_newcomer_walks_up_the_stairs_and_tunes_the_jump(self):
        self.assertAlmostEqual(self.height_after("move hero 1 0", "step 300"), 300, delta=1)
        self.assertAlmostEqual(self.height_after("jump hero", "step 28"), 520, delta=2)
        path = self.folder / "demo/tuning.lua"
        path.write_text(path.read_text().replace("jump_speed = 930", "jump_speed = 1200"))
        until(lambda: self.client.ask("get jump_speed") == "1200")
        self.assertAlmostEqual(self.height_after("step 60", "jump hero", "step 37"), 667, delta=2)

    def test_the_residents_keep_to_their_rounds(self):
        self.client.ask("""tops, lost = {}, {}
            server.on("tick", function()
              for _, pawn in ipairs(world:pawns()) do
                if pawn.floor then tops[pawn.name] = math.max(tops[pawn.name] or 0, pawn.position.z // 1) end
                if (pawn.data.misses or 0) > 0 then lost[pawn.name] = tostring(pawn.position) end
              end
            end)""".replace("\n", " "))
        for line in "step 4000", "reload", "step 4000", "cheer":
            self.client.ask(line)
        self.assertEqual(self.client.value("lost"), [])
        self.assertEqual(self.client.value("{ tops.guard, tops.dog, tops.lookout, tops.porter }"), [300, 300, 500, 500])
        self.assertGreater(self.client.value("world:pawn('swimmer').data.leg"), 6)
        self.assertNotIn("error", self.server.log)

    def test_no_script_moves_the_hero_or_teleports_a_resident_that_is_held_back(self):
        self.client.ask('server.on("tick", function() world:pawn("guard"):move(0, 0) end)')
        for line in "teleport guard -1000 500 0", "step 6000":
            self.client.ask(line)
        for name, place in ("hero", [0, 320]), ("guard", [-1000, 500]):
            for got, wanted in zip(self.client.call("show", name)["position"], place):
                self.assertAlmostEqual(got, wanted, delta=200)

    def test_the_spring_throws_a_pawn_onto_the_ledge(self):
        self.assertAlmostEqual(self.height_after("teleport hero -460 -1060 0", "step 180"), 500, delta=1)

    def test_the_python_example(self):
        command = [sys.executable, ROOT / "scripts/examples/lockstep.py", f"127.0.0.1:{self.server.port()}"]
        done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=PATIENCE, check=True)
        self.assertEqual(re.findall(r"is at (\S+) \S+ (\S+)", done.stdout), [("1700", "300")] * 4)


class Manual(Case):
    @staticmethod
    def blocks(page, language):
        return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)

    def test_the_scripts_run_and_reload(self):
        scripts = self.blocks("server.md", "lua")
        self.assertTrue(scripts)
        for script in scripts:
            self.write("main.lua", script)
            server = self.start("main.lua", "--paused")
            client = server.connect()
            for line in "step 400", "reload", "step 400":
                client.ask(line)
            server.stop()
            self.assertNotIn("error", server.log)

    def test_the_conversations_are_as_printed(self):
        conversations = self.blocks("console.md", "console")
        self.assertTrue(conversations)
        for conversation in conversations:
            client = self.serve("", "--paused", tuning="return { default = {}, scout = { max_speed = 800 } }")
            for line in conversation.splitlines():
                if line.startswith("> "):
                    client.send(line[2:])
                else:
                    self.assertEqual(client.line(), line)
