"""One project gives the same bits however its files were saved, and wherever and under whatever locale it is run."""

import base64
import json
import socket
import struct
import subprocess

from harness import Case

TRIANGLE = base64.b64encode(struct.pack("<9f", -9, 0, -9, 9, 0, -9, 0, 0, 9)).decode()

PROJECT = {
    "main.lua": """local server = require "gait.server"
local world = server.world
os.setlocale ""
local _, nodes = assert(world:load_level "ramp.obj")
assert(world:load_level "roof.gltf")
local hero = world:spawn { name = "héros", position = nodes["Départ"].position, profile = "scout" }
hero:move(require "pace", 0.25)
server.after(0.5, function() hero:jump() end)
server.on("stop", function() print(world:hash(), hero.position.x > 100) end)
""",
    "pace.lua": "-- half a stride\nreturn 0.5\n",
    "tuning.lua": "return {\n  default = { gravity_scale = 1.5 },\n  scout = { max_speed = 700.5 },\n}\n",
    "ramp.obj": "v -9.5 0 -9.5\nv 9.5 1.25 -9.5\nv 0 0.625 9.5e0\no Départ\nf 1 2 3\n",
    "roof.gltf": json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "translation": [0, 3.5, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data:;base64," + TRIANGLE}]}, indent=1) + "\n",
}

WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "a byte order mark": lambda text: "\ufeff" + text,
    "no last newline": lambda text: text.rstrip("\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "trailing spaces": lambda text: text.replace("\n", " \t \n"),
}


class SavedFiles(Case):
    def outcome(self, files, folder="", **options):
        for name, text in files.items():
            self.write(folder + name, text)
        main, tuning = (self.folder / folder / name for name in files if name.lower() in ("main.lua", "tuning.lua"))
        result = self.gait("run", main, "--tuning", tuning, "--ticks", "90", **options)
        return result.stdout or result.stderr

    def setUp(self):
        super().setUp()
        self.expected = self.outcome(PROJECT)
        self.assertRegex(self.expected, "^[0-9a-f]{16}\ttrue\n$")

    def test_line_ends_marks_and_blanks(self):
        for way, save in WAYS.items():
            with self.subTest(way):
                self.assertEqual(self.outcome({name: save(text) for name, text in PROJECT.items()}), self.expected)

    def test_names_and_working_directories(self):
        self.assertEqual(self.outcome(PROJECT, "mes jeux; à moi?/", cwd="/"), self.expected)
        files = {name if name == "pace.lua" else name.upper(): text for name, text in PROJECT.items()}
        files["MAIN.LUA"] = files["MAIN.LUA"].replace("ramp.obj", "RAMP.OBJ").replace("roof.gltf", "ROOF.GLTF")
        self.assertEqual(self.outcome(files, "upper/"), self.expected)

    def test_utf16_and_utf32_with_and_without_a_mark(self):
        for encoding in "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be":
            for mark in "\ufeff", "":
                with self.subTest(encoding, mark=mark):
                    files = {name: (mark + text).encode(encoding) for name, text in PROJECT.items()}
                    self.assertEqual(self.outcome(files), self.expected)

    def test_a_locale_with_a_decimal_comma(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], check=True)
        # With LOCPATH set, glibc's newlocale leaks its copy of it, and a library under libmicrohttpd calls that.
        known_leak = self.write("leaks.txt", "leak:__argz_add_sep\n")
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE", "LSAN_OPTIONS": f"suppressions={known_leak}"}
        self.assertEqual(self.outcome(PROJECT, env=german), self.expected)

        client = self.start("main.lua", "--tuning", "tuning.lua", "--paused", env=german).connect()
        self.assertEqual(client.value("os.setlocale(nil, 'numeric')"), "de_DE")
        client.ask("set jump_speed 800.25")
        self.assertEqual(client.ask("get jump_speed"), "800.25")
        self.assertEqual(client.value("world:tuning('scout').max_speed"), 700.5)
        self.assertIn("decimal comma", client.refusal("set jump_speed 800,25"))

    def test_console_lines(self):
        server = self.start("main.lua", "--tuning", "tuning.lua", "--paused")
        for way, save in WAYS.items():
            if way == "CR":
                continue  # a line on the wire ends with a line feed
            with self.subTest(way):
                client = server.connect()
                client.socket.sendall(save("set jump_speed 1.5\nget jump_speed\nundo\n").encode())
                client.socket.shutdown(socket.SHUT_WR)
                self.assertRegex(client.rest().decode(), r"(?s)^[^\n]*\n?ok\n  1.5\nok\n.*ok\n$")
