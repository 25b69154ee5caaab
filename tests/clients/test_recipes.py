"""Follows each of docs/recipes.md and the README's game, and joins them as players."""

import re
import shlex
import subprocess
import urllib.request

import rig
import test_tutorial
from harness import ROOT


def recipe(title):
    return re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", (ROOT / "docs/recipes.md").read_text(), re.M | re.S)[1]


class Recipes(test_tutorial.Reader, rig.Case):
    def join(self, code, options='name = "ann"'):
        connect = f'local client = assert(require("gait.client").connect(os.getenv "ADDRESS", {{ {options} }})); '
        output = self.play(connect + code + "; client:close()", self.server.port("players"))
        self.assertNotIn(" error ", self.server.log)
        return output

    def test_the_monster_of_the_readme_catches_a_player(self):
        readme = (ROOT / "README.md").read_text()
        self.write("main.lua", re.search(r"^```lua main.lua\n(.*?)^```", readme, re.M | re.S)[1])
        self.shell(re.search(r"`build/bin/(gait serve .*?)`", readme)[1])
        self.join("""
            player.wait(client, function()
              local monster = client:pawns()[1]
              return client.pawn and monster and monster.position:distance(client.pawn.position) < 200
            end)""")

    def test_a_platformers_jump(self):
        self.follow(recipe("A platformer's jump"))

    def test_a_hit_scan_hurts_once_for_each_reload(self):
        self.follow(recipe("A hit scan"))
        self.join("""
            local other = assert(require("gait.client").connect(os.getenv "ADDRESS", { name = "bob" }))
            local function wait(condition) player.wait(client, condition, function() other:update(0) end) end
            local hits = {}
            client:on("hit", function(hit) hits[#hits + 1] = hit end)
            wait(function()
              local target = client:pawns()[1]
              return target and client.pawn and target.position:distance(client.pawn.position) > 50
                and target.velocity:length() == 0
            end)
            for _, nonsense in ipairs { 7, "x", {}, { to = "x" } } do client:send("fire", nonsense) end
            for _ = 1, 3 do client:send("fire", { to = client:pawns()[1].position + { 0, 0, 100 } }) end
            wait(function() return hits[1] and other.pawn and other.pawn.shared.health < 100 end)
            assert(#hits == 1 and hits[1].id == other.pawn.id and other.pawn.shared.health == 75)""")

    def test_a_door(self):
        self.follow(recipe("A door"))

    def test_a_saved_game_puts_a_player_back_after_a_restart(self):
        self.follow(recipe("A saved game"))
        self.join("""
            client:move(1, 0)
            player.wait(client, function() return client.pawn and client.pawn.position.x > 400 end)
            local tick = client.tick
            player.wait(client, function() return client.stats.server_tick >= tick end)""")
        self.assertEqual(self.server.stop(), 0)
        self.server = None
        self.follow(recipe("A saved game"))
        self.join("""
            local visitor
            client:on("welcome", function(value) visitor = value.visitor end)
            player.wait(client, function() return visitor and client.pawn end)
            assert(visitor == 2 and client.pawn.position.x > 100)""")

    def test_a_deployment(self):
        """Does systemd's part here, with this test's folder for the system's, and on loopback."""
        text = recipe("A deployment").replace("/etc/gait", f"{self.folder}/etc")
        (_, make_key), (_, override), (_, sign) = test_tutorial.STEP.findall(text)

        def run(commands):
            commands = re.sub("^gait ", shlex.quote(rig.harness.GAIT) + " ", commands, flags=re.M)
            return subprocess.check_output(commands, shell=True, cwd=self.folder, text=True)

        run(make_key)
        run("openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -out etc/chain.pem -keyout etc/key.pem")
        self.follow(recipe("A platformer's jump"))
        self.save(test_tutorial.STEP.findall(recipe("A saved game"))[0][1])
        for name, path in re.findall("^LoadCredential=(.*?):(.*)", override, re.M):
            self.write(f"credentials/{name}", (self.folder / path).read_bytes())
        self.write("gait/token", "sesame\n")
        options = re.search('GAIT_OPTIONS=(.*)"', override.replace("\\\n", " "))[1]
        unit = (ROOT / "scripts/packaging/gait.service").read_text()
        command = re.search("^ExecStart=gait serve (.*)", unit, re.M)[1]
        command = command.replace("$GAIT_OPTIONS", options).replace("%d", "credentials").replace("%S", ".")
        self.server = self.start(*re.sub(r"[\d.]+:\d+", "127.0.0.1:0", command).split())

        self.join("player.wait(client, function() return client.pawn end)", f'ticket = "{run(sign).strip()}"')
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.server.port('metrics')}/metrics") as metrics:
            self.assertIn(b"gait_player_joins_total 1\n", metrics.read())
