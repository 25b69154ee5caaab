"""`require "gait.client"` and `gait bots`, against the real server."""

import re
import socket
import subprocess

import rig


class Client(rig.Case):
    def setUp(self):
        super().setUp()
        self.serve_course()

    def test_input_moves_the_pawn_in_the_next_tick_and_reaches_scripts(self):
        self.play("""
            local client = player.join "ann"
            local tick = client.tick
            client:move(-1, 0)
            client.pitch, client.buttons = -30, 5
            while client.tick == tick do client:update(0) end
            assert(client.pawn.position.x < 0 and client.drawn_pawn.position.x >= client.pawn.position.x)
            player.assert_agrees(client)
            player.wait(client, function()
              local seen = player.ask(client, "where")
              return seen.pitch == -30 and seen.buttons == 5
            end)
            assert(client.pawn.shared.player == "ann")""")

    def test_messages_carry_plain_data_and_the_last_one_arrives(self):
        self.play("""
            local client = player.join "ann"
            local back = player.ask(client, "echo", { 1, 2.5, "a\\0b", { at = gait.vec(1, 2, 3) }, ("x"):rep(50000) })
            assert(math.type(back[1]) == "integer" and back[2] == 2.5 and back[3] == "a\\0b" and #back[5] == 50000)
            assert(back[4].at == gait.vec(1, 2, 3) and player.ask(client, "echo") == nil)
            assert(not pcall(client.send, client, "echo", print))
            client:send("say", "goodbye")
            client:close()
            assert(client.state == "closed" and client.reason == "quit" and not client:update(0))
            assert(not client.pawn)""")
        self.await_output("said goodbye")
        self.await_output("ann left: quit")

    def test_it_gives_what_a_game_draws_and_each_event_once(self):
        self.play("""
            local client = player.join "ann"
            local other = player.join "shooter"
            player.wait(client, function() return client:pawns()[1] end, function() other:update(0) end)
            assert(client:pawns()[1].shared.player == "shooter" and client:pawns()[1].position.y == -3000)
            local named = {}
            for _, collider in ipairs(client:colliders()) do named[collider.name or 0] = collider end
            assert(named.carousel.moving and named.carousel.yaw ~= 0 and not named.ground.moving)
            local shape = client:shape(named.ground.id)
            assert(shape.kind == "box" and shape.size.z == 100 and #shape.corners == 36)

            local events = {}
            for _, name in ipairs { "jump", "land" } do
              client:on_event(name, function(event) events[#events + 1] = event.type end)
            end
            repeat
              events = {}
              client:jump()
            until not player.run_and_tell_of_stall(client, 90) or #events >= 2
            assert(table.concat(events, " ") == "jump land", table.concat(events, " "))
            assert(select(2, pcall(client.act, client, "fly")):find "no action 'fly'")
            local start, acted
            client:on_event("action_end", function(event) acted = event.action end)
            client:drop()
            repeat
              start = client.pawn.position
              client:act "hop"
              client:act("hop", false)
            until not player.run_and_tell_of_stall(client, 15) or acted
            assert(acted == "hop" and math.abs(client.pawn.position:distance(start) - 20) < 0.01)
            client:steer { 0, -1, 0 }
            player.wait(client, function() return client.pawn.velocity.y < -100 end)""")

    def test_a_handler_may_close_the_client_or_fail(self):
        self.play("""
            local client = player.join "ann"
            client:on("echo", function(value) if value then client:close() else error "on purpose" end end)
            client:send("echo", false)
            assert(select(2, pcall(client.update, client, 60)):find "on purpose")
            client:send("echo", true)
            assert(select(3, client:update(60)) == "quit")""")

    def test_each_end_has_a_reason(self):
        self.play("""
            local client = player.join "ann"
            client:send "kick"
            local _, message, reason = client:update(60)
            assert(message == "kicked: asked for it" and reason == "kicked", message)
            assert(select(2, require("gait.client").connect "nowhere"):find "HOST:PORT")""")
        with socket.socket(type=socket.SOCK_DGRAM) as unused:
            unused.bind(("127.0.0.1", 0))
            unused.connect(unused.getsockname())  # so it hears nobody else, and no other server can take its port
            self.play('assert(select(3, require("gait.client").connect(os.getenv "ADDRESS")) == "unreachable")',
                      unused.getsockname()[1])

    def test_cached_shapes_are_not_fetched_again_and_damaged_ones_are(self):
        self.server.connect().value("""(function()
            local rows = {}
            for row = 1, 100 do rows[row] = {} for column = 1, 100 do rows[row][column] = math.random() end end
            world:add_heightfield { origin = { -900, 0, -50 }, spacing = 5, heights = rows }
            return true
        end)()""")
        code = f'print(player.join("ann", {{ cache = "{self.folder}/shapes" }}).stats.bytes_in)'
        first, second = int(self.play(code)), int(self.play(code))
        self.assertLess(second, first / 4)
        for file in (self.folder / "shapes").iterdir():
            file.write_bytes(file.read_bytes()[:-9])
        self.assertGreater(int(self.play(code)), first / 2)

    def start_bots(self, count):
        bots = self.enterContext(subprocess.Popen([rig.harness.GAIT, "bots", self.address, "--count", str(count)],
                                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.addCleanup(bots.kill)
        return bots

    def await_wanderers(self, count):
        moved = """(function()
            local count = 0
            for _, each in ipairs(server.players()) do
              if each.pawn.position:length() > 100 then count = count + 1 end
            end
            return count
        end)()"""
        console = self.server.connect()
        rig.harness.until(lambda: console.value(moved) == count, "the bots to move")

    def test_bots_join_and_leave(self):
        bots, console = self.start_bots(40), self.server.connect()
        self.await_wanderers(40)
        bots.terminate()
        self.assertRegex(bots.communicate()[0], r"\d+ playing, rtt")
        self.assertEqual(bots.returncode, 0)
        rig.harness.until(lambda: console.value("#server.players()") == 0, "the bots to leave")
        self.assertEqual(self.gait("bots", self.address, "--seconds", "0.2").returncode, 0)

    def test_bots_say_why_they_were_refused(self):
        self.serve_course("--max-players", "2")
        bots = self.start_bots(3)
        self.server.await_log("a player is refused")
        self.await_wanderers(2)
        bots.terminate()
        self.assertRegex(bots.communicate()[1], "1 of 3 bots were disconnected; the first: full")
        self.assertEqual(bots.returncode, 1)

    def test_the_manual_s_example(self):
        page = (rig.harness.ROOT / "docs/clients.md").read_text()
        code = re.search(r"```lua player.lua\n(.*?)```", page, re.S)[1].replace("127.0.0.1:7778", self.address)
        self.assertIn("hello", self.play(code))
