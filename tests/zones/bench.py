#!/usr/bin/env python3
"""Measures zones with real processes on loopback: `bench.py Bench.speed`, `Bench.faults` or `Bench.names`."""

import os
import time
import unittest
from pathlib import Path

import chaos
import cluster

SECONDS = 10

# Each zone puts `rate / 2` pawns a second across the border. A pawn carries the time of its last tick in the old zone.
CROSSINGS = """
local uv = require "luv"
local side = server.zone == "west" and -1 or 1
server.region { min = { side < 0 and -1e5 or 0, -1e5, -1e4 }, max = { side < 0 and 0 or 1e5, 1e5, 1e4 } }
local clock, queue, arrived, owed = {}, {}, {}, 0
rate, gaps = 0, {}
for i = 1, 1000 do
  queue[i] = world:spawn { position = { side * 500, side * 90 * i, 0 }, data = { clock = clock, coins = i } }
end
server.on("transfer_in", function(pawn) arrived[#arrived + 1] = pawn end)
server.on("tick", function(dt)
  clock.time = uv.hrtime() / 1e9
  for _, pawn in ipairs(arrived) do
    gaps[#gaps + 1], pawn.data.clock, queue[#queue + 1] = (clock.time - pawn.data.clock.time) / dt, clock, pawn
  end
  arrived, owed = {}, owed + rate / 2 * dt
  while owed >= 1 and queue[1] do
    local pawn = table.remove(queue, 1)
    pawn:teleport { -side * 500, pawn.position.y, 0 }
    owed = owed - 1
  end
end)
"""


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Bench(cluster.Case):
    def speed(self):
        zones = self.zones(CROSSINGS, prelude="")
        processes = [zone.process for zone in zones] + [self.nats.process]
        for rate in 0, 60, 1000:
            ticks = [zone.value(f"rate, gaps = {rate}, {{}} return world.tick") for zone in zones]
            began, used = time.monotonic(), [processor_seconds(process) for process in processes]
            time.sleep(SECONDS)
            ticks = [zone.value("world.tick") - first for zone, first in zip(zones, ticks)]
            seconds = time.monotonic() - began
            shares = [(processor_seconds(process) - first) / seconds for process, first in zip(processes, used)]
            gaps = sorted(gap for zone in zones for gap in zone.value("gaps")) or [0]
            print(f"{len(gaps) / seconds:.0f} crossings a second: {ticks[0] / seconds:.1f} and {ticks[1] / seconds:.1f} Hz;",
                  f"ticks from one step to the next: median {gaps[len(gaps) // 2]:.2f},",
                  f"99th percentile {gaps[len(gaps) * 99 // 100]:.2f}, most {gaps[-1]:.2f};",
                  "cores of west, east and NATS: {:.3f}, {:.3f}, {:.3f}".format(*shares))

    def faults(self):
        faults, crossings = chaos.run(self, seed=2, pawns=400, faults=100, crossings=10000)
        print(f"{crossings} crossings under {faults} kills and freezes: none doubled, none lost")

    def names(self):
        (west,) = self.zones(names=("west",), flags=("--budget", "60"))
        began = time.monotonic()
        west.ask('for i = 1, 10000 do assert(world:spawn { name = "p" .. i, position = { -500, 9 * i, 0 } }) end')
        print(f"{(time.monotonic() - began) / 10:.2f} ms to spawn a named pawn")
        west.server.stop()
        began = time.monotonic()
        west.start()
        print(f"{time.monotonic() - began:.1f} s to start again with {west.value('world.pawn_count')} named pawns")


if __name__ == "__main__":
    unittest.main(defaultTest=["Bench.speed", "Bench.faults", "Bench.names"])
