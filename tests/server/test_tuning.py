"""The watched tuning file, and get, set, explain, diff, undo and save."""

import os
import time

from harness import Case, until

PROFILES = """-- my game
return {
  default = {
    max_speed = 584, -- brisk
    jump_speed   = 930,
  },
  scout = { extends = "default", max_speed = 800 },
}
"""


class Watching(Case):
    def jump_height(self, client):
        frames = [client.call("step", inputs=[{"pawn": "hero", "jump": True}])]
        while frames[-1]["pawns"][0]["mode"] == "falling":
            frames.append(client.call("step"))
        return max(frame["pawns"][0]["position"][2] for frame in frames)

    def test_every_way_to_save_changes_the_next_jump(self):
        client = self.serve("world:spawn { name = 'hero' }", "--paused", tuning="jump_speed = 930")
        client.ask("step 5")
        path = self.folder / "tuning.lua"

        def in_place(text):
            path.write_text(text)

        def by_rename(text):
            self.write("draft", text).replace(path)

        def by_backup(text):
            path.rename(self.folder / "tuning.lua~")
            time.sleep(0.04)
            path.write_text(text)

        def by_symlink(text):
            (self.folder / "link").symlink_to(self.write(f"versions/{text}/tuning.lua", text))
            (self.folder / "link").replace(path)

        def in_a_burst(text):
            for speed in range(100, 300):
                by_rename(f"jump_speed = {speed}")
            by_rename(text)

        def with_the_old_time(text):
            before = path.stat()
            in_place(text)
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

        saves = [in_place, by_rename, by_rename, by_backup, by_symlink, by_symlink, in_place, in_a_burst,
                 with_the_old_time]
        for speed, save in zip(range(500, 999, 50), saves):
            with self.subTest(save.__name__):
                save(f"jump_speed = {speed}")
                until(lambda: client.call("get", "jump_speed") == speed)
                self.assertAlmostEqual(self.jump_height(client), speed ** 2 / (2 * 1960), delta=1)

    def test_a_broken_file_is_refused_whole_by_line(self):
        client = self.serve(tuning="max_speed = 600")
        for fault, message in [("max_sped = 1", "did you mean"), ("gravity_scale = 1,5", "decimal comma"),
                               ("while true do end", "endless loop"), ("radius = -1", "radius")]:
            self.write("tuning.lua", "max_speed = 1\n" + fault)
            self.server.await_log(message)
            self.assertRegex(self.server.log, "error tuning.lua:2: .*" + message)
            self.assertEqual(client.ask("get max_speed"), "600")
        self.assertIn("tuning.lua:2:", client.refusal("reload"))

    def test_only_what_changed_in_the_file_is_applied(self):
        client = self.serve(tuning=PROFILES)
        client.ask("set jump_speed 1000")
        self.write("tuning.lua", PROFILES.replace("584", "600").replace(", max_speed = 800", ""))
        until(lambda: client.ask("get max_speed") == "600")
        self.assertEqual((client.ask("get jump_speed"), client.ask("get scout.max_speed")), ("1000", "600"))

    def test_an_empty_or_missing_file_changes_nothing(self):
        client = self.serve(tuning="max_speed = 600")
        for spoil in lambda path: path.write_text(""), lambda path: path.write_text(" \n"), os.remove:
            spoil(self.folder / "tuning.lua")
            time.sleep(0.1)
            self.assertEqual(client.ask("get max_speed"), "600")
        self.write("tuning.lua", "max_speed = 601")
        until(lambda: client.ask("get max_speed") == "601")

    def test_a_script_s_file_is_watched_through_a_reload_while_it_is_broken(self):
        self.write("own.lua", "max_speed = 600 step_up = 30")
        client = self.serve("world:load_tuning 'own.lua'")
        self.write("own.lua", "max_speed =")
        self.server.await_log("own.lua:1:")
        client.refusal("reload")
        self.write("own.lua", "max_speed = 601")
        until(lambda: client.ask("get max_speed") == "601")
        self.assertEqual(client.ask("get step_up"), "45")


class Craft(Case):
    def test_get_and_set_by_type(self):
        client = self.serve(tuning=PROFILES)
        for name, value in ("steering", "planar"), ("collide_pawns", "false"), ("scout.air_control", "0.1"):
            self.assertEqual(client.ask(f"set {name} {value}"), "")
            self.assertEqual(client.ask(f"get {name}"), value)
        self.assertRegex(client.ask("get scout"), "^max_speed +800 cm/s\n")
        self.assertEqual(client.refusal("set max_sped 700"), "no parameter 'max_sped'; did you mean 'max_speed'?")
        for line, message in [("set scuot.radius 5", "did you mean 'scout'"), ("set radius 1,5", "decimal comma"),
                              ("set radius nan", "number"), ("set radius 9999", "500"), ("set radius", "usage"),
                              ("set steering planer", "planar"), ("set collide_pawns 2", "true or false")]:
            self.assertIn(message, client.refusal(line))

    def test_explain_shows_each_layer(self):
        client = self.serve("""
            world:add_box { name = "mud", min = { -99, -99, 0 }, max = { 99, 99, 9 }, surface = { max_speed = 0.5 } }
            local hero = world:spawn { name = "hero", profile = "scout", position = { 0, 0, 9 } }
            hero:tune { max_speed = 900 }
            hero:modify("sprint", { max_speed = 2 })""", "--paused", tuning=PROFILES)
        client.ask("step 5")
        self.assertRegex(client.ask("explain hero max_speed"),
                         r"(?s)profile scout +800\noverride +900\nmodifier sprint, x 2 +1800\nsurface mud, x 0.5 +900")

    def test_diff_and_undo(self):
        client = self.serve(tuning=PROFILES)
        self.assertEqual(client.ask("diff"), "")
        client.ask("set max_speed 700")
        client.ask("world:tune('scout', { radius = 20 })")
        self.assertEqual(client.ask("diff"), "max_speed: 584 -> 700\nscout.radius: 34 -> 20")
        self.assertEqual(client.ask("undo"), "scout.radius: 20 -> 34")
        self.assertEqual(client.ask("undo"), "max_speed: 700 -> 584")
        self.assertEqual((client.ask("diff"), client.refusal("undo")), ("", "there is nothing to undo"))
        client.ask("set radius 30")
        self.assertEqual(client.ask("get scout.radius"), "30")

    def test_save_keeps_comments_layout_line_ends_and_encoding(self):
        saved = (PROFILES.replace("584", "700.1").replace("930,", '930,\n    steering = "planar",')
                 .replace("800", "800, radius = 20"))
        for newline, encoding in ("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"):
            with self.subTest(encoding):
                client = self.serve(tuning=PROFILES.replace("\n", newline).encode(encoding))
                for line in "set max_speed 700.1", "set steering planar", "set scout.radius 20", "save":
                    client.ask(line)
                self.assertEqual((self.folder / "tuning.lua").read_bytes(),
                                 saved.replace("\n", newline).encode(encoding))
                self.assertEqual(client.ask("diff"), "")

    def test_what_is_saved_loads_the_same_from_any_form_of_file(self):
        everything = "local all = {} for _, p in ipairs(%s:profiles()) do all[p] = %s:tuning(p) end return all"
        for text in ["-- note", "max_speed = 500 -- note", "return {} -- note", "return { max_speed = 500 } -- note",
                     "{\n  max_speed = 500 -- note\n}", "return { scout = {} } -- note",
                     "local base = 250 -- note\nreturn { default = { max_speed = 2 * base; step_up = base / 9 } }",
                     "max_speed = 500 -- note\njump_speed = max_speed * 2",
                     "local d = { max_speed = 500 } -- note\nreturn { default = d }",
                     "return { ['default'] = { ['max_speed'] = 500 } } -- note"]:
            for more in "", "world:tune('a b', { height = 1000 / 7 }) world:tune('c', { extends = 'a b' })":
                with self.subTest(text=text, more=more):
                    client = self.serve(tuning=text)
                    for line in "set max_speed 700", "set radius 20", "do " + more + " end", "save":
                        client.ask(line)
                    client.ask("copy = gait.world {} assert(copy:load_tuning 'tuning.lua')")
                    self.assertEqual(client.value(everything % ("copy", "copy")),
                                     client.value(everything % ("world", "world")))
                    self.assertIn("-- note", (self.folder / "tuning.lua").read_text())
                    self.server.stop()

    def test_save_keeps_a_link_and_the_mode(self):
        real = self.write("real/tuning.lua", "max_speed = 500\n")
        real.chmod(0o640)
        (self.folder / "link.lua").symlink_to(real)
        client = self.serve("", "--tuning", "link.lua")
        client.ask("set max_speed 700")
        client.ask("save")
        self.assertEqual((real.read_text(), real.stat().st_mode & 0o777), ("max_speed = 700\n", 0o640))
        self.assertEqual(os.listdir(real.parent), ["tuning.lua"])

    def test_save_leaves_an_edit_that_it_has_not_seen(self):
        client = self.serve(tuning=PROFILES)
        client.ask("set max_speed 700")
        path = self.write("tuning.lua", PROFILES + "half an edit")
        self.assertIn("has changed", client.refusal("save"))
        self.assertEqual(path.read_text(), PROFILES + "half an edit")
        self.assertIn("no tuning file", self.serve().refusal("save"))
