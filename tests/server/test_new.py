"""`gait new`."""

import json

from harness import Case


class New(Case):
    def test_the_project_works_from_any_folder(self):
        self.assertIn("cd 'mes jeux/à moi'", self.gait("new", "mes jeux/à moi").stdout)
        main, tuning = "mes jeux/à moi/main.lua", "mes jeux/à moi/tuning.lua"
        self.assertEqual(self.gait("check", main, tuning).returncode, 0)
        client = self.start(main, "--tuning", tuning, "--paused").connect()
        client.ask("move hero 1 0")
        client.ask("step 120")
        self.assertAlmostEqual(client.value("world:pawn('hero').position.z"), 100, delta=0.5)
        self.assertGreater(client.value("world:pawn('guard').position.y"), 400)
        client.ask("move hero 0 0")
        client.ask("resume")
        self.assertRegex(client.ask("leap"), r"landed at 9\d\d cm/s")

    def test_each_preset_climbs_the_stairs_and_has_its_action(self):
        presets = {"platformer": "dash", "shooter": "walk", "adventure": "roll", "top-down": "dash"}
        for preset, action in presets.items():
            self.assertEqual(self.gait("new", preset, "--preset", preset).returncode, 0)
            client = self.start(f"{preset}/main.lua", "--tuning", f"{preset}/tuning.lua", "--paused").connect()
            client.ask("move hero 1 0")
            client.ask("step 120")
            self.assertAlmostEqual(client.value("world:pawn('hero').position.z"), 100, delta=0.5)
            self.assertGreater(client.value("world:pawn('guard').position.y"), 200)
            client.ask(f"act hero {action}")
            client.ask("step 1")
            self.assertTrue(client.value(f"world:pawn('hero'):action('{action}').running"))
            client.ask(f"release hero {action}")
            self.assertFalse(client.value(f"world:pawn('hero'):action('{action}').held"))
        self.assertIn("platformer", self.gait("new", "game", "--preset", "platform").stderr)

    def test_the_editor_is_given_every_module(self):
        self.gait("new", ".")
        [library] = json.loads((self.folder / ".luarc.json").read_text())["workspace.library"]
        heads = {path.read_text().split("\n")[0] for path in (self.folder / library).iterdir()}
        self.assertLessEqual({"---@meta gait", "---@meta gait.server"}, heads)

    def test_nothing_of_the_users_is_overwritten(self):
        mine = [self.write("game/tuning.lua", "mine"), self.write("game/.luarc.json", "mine")]
        result = self.gait("new", "game")
        self.assertEqual(result.returncode, 1)
        self.assertIn("game/tuning.lua exists", result.stderr)
        self.assertCountEqual((self.folder / "game").iterdir(), mine)

        stale = self.write("game/.gait/annotations/gait.lua", "stale")
        self.assertIn("Kept .luarc.json", self.gait("new", "game", "--editor").stdout)
        self.assertIn("World:spawn", stale.read_text())
        self.assertEqual([path.read_text() for path in mine], ["mine", "mine"])

    def test_a_folder_that_cannot_be_made(self):
        self.write("game", "a file")
        result = self.gait("new", "game")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "^gait: game.*Not a directory\n$")
