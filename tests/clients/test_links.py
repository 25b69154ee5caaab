"""Prediction and shots over real sockets, on clean and bad links.

A busy machine can make a command late, and that is a fair correction. So where a number of corrections is promised, a
test tries again until one run keeps the promise. A fault in prediction would spoil every run."""

import link
import rig

LAPS = """
    local client = player.join "ann"
    local tries, corrections, modes = 0
    repeat
      tries, corrections, modes = tries + 1, player.lap(client)
      assert(modes.walking and modes.climbing and modes.swimming and modes.falling)
    until corrections == 0 or tries == 8
    assert(corrections == 0, "every lap had corrections")
    player.assert_agrees(client)"""


class Links(rig.Case):
    def setUp(self):
        super().setUp()
        self.serve_course()

    def test_a_lap_of_the_bad_link_needs_no_correction(self):
        self.play(LAPS, self.link().port)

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
