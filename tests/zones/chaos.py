"""Pawns run to and fro across a border while the two servers and NATS are killed and frozen at random."""

import random
import signal
import time

from cluster import freeze, until

# Each pawn counts its own crossings, so one that came back in an older state would show in the journals.
RUNNERS = """
local journal = assert(io.open(server.zone .. ".journal", "a"))
journal:setvbuf "line"
function run(pawn)
  if server.state.is_over then return pawn:move(0, 0) end
  pawn.yaw = server.zone == "west" and 0 or 180
  pawn:move(1, 0)
end
function populate(count)
  for i = 1, count do
    run(claim { name = i % 2 == 0 and "p" .. i or nil, position = { -100 - i, 200 * i, 0 },
      data = { number = i, crossings = 0 } })
  end
end
server.on("transfer_in", function(pawn, event)
  if event.from ~= server.zone then pawn.data.crossings = pawn.data.crossings + 1 end
  journal:write(("%d %d\\n"):format(pawn.data.number, pawn.data.crossings))
  run(pawn)
end)
server.every(1, server.save)
function census()
  local list = {}
  for i, pawn in ipairs(world:pawns()) do list[i] = { pawn.data.number, pawn.data.crossings } end
  return list
end
"""


def journal(case):
    """The highest count of crossings that each pawn has been seen to arrive with."""
    highest = {}
    for path in case.folder.glob("*.journal"):
        for line in path.read_text().split("\n")[:-1]:
            number, crossings = map(int, line.split())
            highest[number] = max(crossings, highest.get(number, 0))
    return highest


def run(case, seed, pawns, faults, crossings):
    """Goes on for at least so many faults and crossings. Returns how many there were."""
    chance = random.Random(seed)
    west, east = case.zones(RUNNERS)
    west.ask(f"populate({pawns})")
    until(lambda: len(journal(case)) == pawns, "every pawn to cross once")

    done = 0
    while done < faults or sum(journal(case).values()) < crossings:
        before = sum(journal(case).values())
        until(lambda: sum(journal(case).values()) > before, "crossings to go on")
        time.sleep(chance.uniform(0, 0.2))
        # One is frozen first, so that hand-overs pile up at some step, and then any of the three may be killed.
        frozen = chance.choice([case.nats, west, east])
        freeze(frozen.process)
        time.sleep(chance.choice([0.02, 0.1, 0.3, 2.2 if done % 4 == 0 else 0.05]))
        killed = [victim for victim in (case.nats, west, east) if chance.random() < 0.4]
        for victim in killed:
            victim.kill()
        frozen.process.send_signal(signal.SIGCONT)
        for victim in killed:
            victim.start()
        done += 1 + len(killed)

    for zone in west, east:
        zone.ask("server.state.is_over = true for _, pawn in ipairs(world:pawns()) do run(pawn) end")

    def census():
        return sorted(map(tuple, west.value("census()") + east.value("census()")))

    # Two equal counts in a row, so that no pawn was counted on both sides of one crossing.
    last = None
    try:
        until(lambda: (first := census()) == sorted(journal(case).items()) and first == census(), "the pawns to settle")
    except AssertionError:
        last = census()
    case.assertEqual(last or sorted(journal(case).items()), sorted(journal(case).items()))
    case.assertIsNone(last)
    return done, sum(journal(case).values())
