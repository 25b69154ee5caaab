"""Prediction and shots over real sockets, on clean and bad links.

A run of lost packets or a busy machine can make a command late, and that is a fair correction. So where a number of
corrections is promised, a test tries again until one run keeps the promise. A fault in prediction would spoil every
run. A lap is too long to fit between a busy machine's stalls, so there the second after each stall is not judged."""

import math
import time

import link
import rig

LAP = """
    local client = player.join "ann"
    local tick, corrections = client.tick, client.stats.corrections
    local _, modes = player.lap(client, function()
      if client.tick > tick + 3 then print "stall" end
      if client.stats.corrections > corrections then print "correction" end
      tick, corrections = client.tick, client.stats.corrections
    end)
    assert(modes.walking and modes.climbing and modes.swimming and modes.falling)
    player.assert_agrees(client)"""


class Links(rig.Case):
    def setUp(self):
        super().setUp()
        self.serve_course()

    def corrections_in_a_lap(self, way):
        process, stalled_at, corrections = self.start_player(LAP, way.port), -math.inf, 0
        for line in process.stdout:
            if line == "stall\n":
                stalled_at = time.monotonic()
            elif time.monotonic() > max(stalled_at, way.stalled_at) + 1:
                corrections += 1
        self.output_of(process)
        return corrections

    def test_a_lap_of_the_bad_link_needs_no_correction(self):
        way = self.link()
        self.assertTrue(any(self.corrections_in_a_lap(way) == 0 for _ in range(8)), "every lap had corrections")

    def test_a_launch_or_new_tuning_costs_one_correction(self):
        self.play("""
            local client = player.join "jostler"
            for _, request in ipairs { "launch", "tune" } do
              local tries, corrections = 0
              repeat
                tries, client.yaw = tries + 1, client.yaw + 180
                client:move(1, 0)
                local before = client.stats.corrections
                client:send(request, 400 + 10 * tries)
                player.run(client, 70)
                corrections = client.stats.corrections - before
              until corrections <= 1 or tries == 8
              assert(corrections <= 1, request)
            end
            player.assert_agrees(client)""", self.link().port)

    def test_shots_hit_only_with_lag_compensation(self):
        self.serve_course("--max-lag", "10")  # since a busy machine adds to the link's lag
        output = self.play('print(player.shoot(player.join "shooter", 50))', self.link().port)
        as_seen, at_present = map(int, output.split())
        self.assertEqual((as_seen, at_present), (50, 0))

    def test_it_recovers_from_an_outage(self):
        outage = self.link()
        process = self.start_player("""
            local client = player.join "jostler"
            local id = client.pawn.id
            client:move(0, 1)
            print "joined"
            local answer
            client:on("echo", function(value) answer = value end)
            player.wait(client, function() return client.stats.silence > 1 end)
            client:send("echo", "during")
            player.wait(client, function() return client.stats.silence > 2 end)
            print "cut off"
            player.wait(client, function() return answer end)
            assert(answer == "during" and client.pawn.id == id)
            player.assert_agrees(client)""", outage.port)
        self.assertEqual(process.stdout.readline(), "joined\n")
        outage.quality = link.DEAD
        self.assertEqual(process.stdout.readline(), "cut off\n")
        outage.quality = link.BAD
        self.output_of(process)
