"""`gait feel` and the console's `feel`."""

import json

from harness import Case


class Feel(Case):
    def feel(self, tuning, *flags):
        self.write("tuning.lua", tuning)
        result = self.gait("feel", "tuning.lua", "--json", *flags)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def test_the_figures_are_those_of_the_model(self):
        tuning = "return { default = {}, moon = { gravity_scale = 0.5, max_speed = 300, deceleration = 100 } }"
        for rate in 30, 240:
            profiles = self.feel(tuning, "--tick-rate", str(rate))
            for name, gravity, speed, braking in ("default", 1960, 584, 2360), ("moon", 490, 300, 100):
                feel, air_time = profiles[name], 2 * 930 / gravity
                self.assertAlmostEqual(feel["jump_height"], 930**2 / 2 / gravity, delta=0.3)
                self.assertAlmostEqual(feel["air_time"], air_time, delta=1 / rate)
                self.assertAlmostEqual(feel["jump_distance"], speed * air_time, delta=speed / rate)
                self.assertAlmostEqual(feel["time_to_top_speed"], speed / 2360, delta=1 / rate)
                self.assertAlmostEqual(feel["stop_distance"], speed**2 / 2 / braking, delta=0.5)
                self.assertTrue(0 < feel["widest_gap"] - speed * air_time < 2 * 34, feel)
                self.assertTrue(0 < feel["highest_ledge"] - feel["jump_height"] < 11, feel)

    def test_they_come_from_the_real_tick(self):
        feel = self.feel("""return {
          euler = { integration = "euler" }, capped = { max_fall_speed = 400 }, cut = { jump_cut = 0.4 },
          double = { max_jumps = 2 }, coyote = { coyote_time = 0.1 }, grounded = { max_jumps = 0 },
          stilts = { step_up = 500 } }""")
        self.assertAlmostEqual(feel["euler"]["jump_height"], 213, delta=0.3)
        self.assertAlmostEqual(feel["capped"]["air_time"], 930 / 1960 + 930**2 / 2 / 1960 / 400 + 400 / 2 / 1960, delta=1 / 59)
        self.assertLess(feel["cut"]["tap_height"], 60)
        self.assertEqual(feel["double"]["jump_height"], feel["default"]["jump_height"])
        self.assertAlmostEqual(feel["double"]["highest_ledge"] - feel["default"]["highest_ledge"], 220, delta=3)
        self.assertAlmostEqual(feel["double"]["widest_gap"] - feel["default"]["widest_gap"], 550, delta=30)
        self.assertTrue(20 < feel["coyote"]["widest_gap"] - feel["default"]["widest_gap"] < 60, feel)
        self.assertEqual((feel["grounded"]["jump_height"], feel["grounded"]["air_time"]), (0, 0))
        self.assertAlmostEqual(feel["grounded"]["highest_ledge"], 45, delta=0.5)
        self.assertAlmostEqual(feel["stilts"]["highest_ledge"], 500, delta=0.5)

    def test_the_moves_are_measured(self):
        feel = self.feel("""return {
          mantle = { mantle_height = 100 }, kick = { wall_jump_speed = 700, wall_jump_push = 600, air_control = 0 },
          climb = { wall_jump_speed = 700, wall_jump_push = 300, air_drag = 3000 },
          quake = { steering = "quake", acceleration = 5840, air_control = 0.1 } }""", "--tick-rate", "120")
        self.assertAlmostEqual(feel["mantle"]["highest_ledge"] - feel["default"]["jump_height"], 100, delta=3)
        self.assertTrue(20 < feel["mantle"]["widest_gap"] - feel["default"]["widest_gap"] < 100, feel)
        self.assertAlmostEqual(feel["kick"]["wall_jump_height"], 700**2 / 2 / 1960, delta=0.1)
        self.assertAlmostEqual(feel["kick"]["wall_jump_distance"], 600 * 2 * 700 / 1960, delta=0.5)
        self.assertIsNone(feel["kick"]["wall_climb"])
        self.assertTrue(50 < feel["climb"]["wall_climb"] < 125, feel)
        gain, ticks = 584 / 120, 5 * feel["quake"]["air_time"] * 120
        self.assertAlmostEqual(feel["quake"]["strafe_speed"], (584**2 + ticks * gain * (2 * 584 - gain))**0.5, delta=5)
        self.assertEqual((feel["default"]["wall_jump_height"], feel["default"]["strafe_speed"]), (None, None))

    def test_a_wanted_jump_keeps_its_shape(self):
        tuning = "fall_gravity = 2.5; apex_gravity = 0.4; apex_speed = 250"
        feel = self.feel(tuning, "--jump-height", "180", "--air-time", "0.7")["default"]
        self.assertAlmostEqual(feel["jump_height"], 180, delta=0.2)
        self.assertAlmostEqual(feel["air_time"], 0.7, delta=1e-6)

    def test_a_player_can_cross_the_widest_gap_but_no_wider(self):
        gap = self.feel("", "--tick-rate", "240")["default"]["widest_gap"]
        self.write("gap.lua", """
        local function crosses(gap, delay)
          local world = require("gait").world { tick_rate = 240 }
          world:add_box { min = { -999, -99, -99 }, max = { 200, 99, 0 } }
          world:add_box { min = { 200 + gap, -99, -99 }, max = { 9999, 99, 0 } }
          local pawn = world:spawn { position = { 0, 0, 0 } }
          pawn:move(1, 0); world:step(delay); pawn:jump(); world:step(400)
          return pawn.position.z > -1
        end
        for _, gap in ipairs { %f, %f } do
          local ways = 0
          for delay = 100, 140 do ways = ways + (crosses(gap, delay) and 1 or 0) end
          print(ways > 0)
        end""" % (gap - 4, gap + 4))
        self.assertEqual(self.gait("run", "gap.lua", "--ticks", "0").stdout.split(), ["true", "false"])

    def test_what_never_happens_is_null(self):
        feel = self.feel("""return { adrift = { gravity_scale = 0 }, ice = { deceleration = 0 }, still = { max_speed = 0 },
          stuck = { acceleration = 0 }, flat = { jump_speed = 0 }, fast = { max_speed = 1e5, acceleration = 1e7 } }""")
        self.assertEqual([feel["adrift"][key] for key in ("jump_height", "air_time", "widest_gap")], [None] * 3)
        self.assertIsNone(feel["ice"]["stop_distance"])
        self.assertIsNone(feel["stuck"]["time_to_top_speed"])
        self.assertEqual((feel["still"]["jump_distance"], feel["still"]["stop_distance"]), (0, 0))
        self.assertEqual(feel["flat"]["jump_height"], 0)
        self.assertAlmostEqual(feel["fast"]["jump_distance"], 95000, delta=1)
        self.assertIn("never", self.gait("feel", "tuning.lua").stdout)

    def test_the_values_for_a_wanted_jump_give_it(self):
        for integration in "midpoint", "euler":
            for height, air_time in (150, 0.6), (40, 2), (3000, 1):
                tuning = f'integration = "{integration}"\n'
                found = self.feel(tuning, "--jump-height", str(height), "--air-time", str(air_time))["default"]["set"]
                feel = self.feel(tuning + "".join(f"{name} = {value}\n" for name, value in found.items()))["default"]
                self.assertAlmostEqual(feel["jump_height"], height, delta=height / 500)
                self.assertAlmostEqual(feel["air_time"], air_time, delta=1e-6)
        feel = self.feel("", "--jump-height", "100")["default"]
        self.assertEqual((round(feel["jump_height"]), feel["air_time"]), (100, 0.95))

    def test_bad_requests(self):
        self.write("bad.lua", "\nmax_sped = 1")
        for words, why in {
            "bad.lua": "bad.lua:2: no parameter", "none.lua": "none.lua: No such file", "--air-time 0.01": "two ticks",
            "--jump-height 1e6 --air-time 0.1": "the most is", "--profile defalt": "did you mean 'default'",
            "--gravity 0 --jump-height 9 --air-time 1": "no gravity", "--jump-height -1": "takes a number",
        }.items():
            result = self.gait("feel", *words.split())
            self.assertNotEqual(result.returncode, 0, words)
            self.assertIn(why, result.stderr)

    def test_the_console_measures_the_live_tuning(self):
        client = self.serve('world.gravity = 490; world:spawn { name = "hero" }:tune { jump_speed = 465 }', "--paused")
        client.ask("set gravity_scale 4")
        before = client.value("world:hash()")
        self.assertEqual(client.call("feel"), self.feel(""))
        self.assertAlmostEqual(client.call("feel", "hero")["hero"]["jump_height"], 55.2, delta=0.1)
        self.assertRegex(client.ask("feel default"), r"jump height +220.6 cm .*\*\*")
        self.assertIn("jump_speed = 1000\n", client.ask("feel 150 0.6"))
        self.assertEqual(client.call("feel", jump_height=150, air_time=0.6), client.call("feel", "default", 150, 0.6))
        self.assertIn("did you mean 'hero'", client.refusal("feel her"))
        self.assertIn("more than 0", client.refusal("feel 0 1"))
        self.assertEqual(client.value("world:hash()"), before)
