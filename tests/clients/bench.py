#!/usr/bin/env python3
"""Measures networked play against its targets. `bench.py [--seconds N] [ROW...]` runs some of the rows.

GAIT names the program, which should be a release build with the tests."""

import argparse
import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import link
import rig
from rig import harness


@contextlib.contextmanager
def served(script=rig.HERE / "course.lua", *flags):
    server = harness.Server(rig.HERE, [str(script), "--console", "127.0.0.1:0", "--players", "127.0.0.1:0", *flags])
    try:
        yield server
    finally:
        server.stop()


def numbers(process):
    output, errors = process.communicate()
    if process.returncode:
        sys.exit(errors)
    return [float(word) for word in output.split()]


def play(code, quality):
    """Runs one player against a new server, and returns the numbers that it prints."""
    with served() as server, contextlib.closing(link.Link(server.port("players"), quality)) as way:
        return numbers(rig.start_lua(code, way.port))


def show(what, figure, target):
    print(f"{what:58} {figure:56} target: {target}", flush=True)


def latency(_):
    (ticks,) = play("""
        local client, worst = player.join "jostler", 0
        for _ = 1, 5 do
          -- On a busy machine one update can take several ticks, so this counts those that left the pawn still.
          local tick, start = client.tick, client.pawn.position
          client:move(1, 0)
          while client.pawn.position == start do
            worst = math.max(worst, client.tick - tick + 1)
            client:update(0)
          end
          player.assert_agrees(client)
        end
        print(worst)""", link.BAD)
    show("from input to the predicted pawn moving", f"{ticks:.0f} tick at most", "the next tick")


def corrections(seconds):
    for name, quality, target in ("a clean", link.CLEAN, "none"), ("the bad", link.BAD, "at most 1 a minute"):
        count, ticks = play(f"""
            local client, count = player.join "ann", 0
            local start = client.tick
            while client.tick < start + 60 * {seconds} do count = count + player.lap(client) end
            print(count, client.tick - start)""", quality)
        show(f"corrections round the course, on {name} link", f"{count:.0f} in {ticks / 60:.0f} s", target)


def changes(_):
    for request, name in ("tune", "a change of tuning"), ("launch", "a script's launch"):
        counts = play(f"""
            local client = player.join "jostler"
            client:move(0, 1)
            for try = 1, 5 do
              local before = client.stats.corrections
              client:send("{request}", 400 + 30 * try)
              player.run(client, 120)
              print(client.stats.corrections - before)
            end
            player.assert_agrees(client)""", link.BAD)
        show(f"corrections after {name}, five times",
             " ".join(f"{count:.0f}" for count in counts) + ", then the same bits", "at most 1")


def crowd(seconds):
    count, total, largest, frames, in_walls = play(f"""
        local client = player.join "jostler"
        local room = gait.world()
        for _, wall in ipairs(player.ask(client, "room", {{ centre = client.pawn.position, size = 900 }})) do
          room:add_box(wall)
        end
        client:send("crowd", {{ count = 16, size = 800, centre = client.pawn.position }})
        local in_walls, frames = 0, 0
        for _ = 1, {seconds} do
          client.yaw = client.yaw + 137
          client:move(1, 0)
          player.run(client, 60, function()
            frames = frames + 1
            for _, pawn in ipairs {{ client.drawn_pawn, table.unpack(client:pawns()) }} do
              local feet = pawn.position + {{ 0, 0, 2 }}
              local _, walls = room:overlap {{ position = feet, radius = pawn.radius - 1, height = 150 }}
              in_walls = in_walls + #walls
            end
          end)
        end
        local stats = client.stats
        print(stats.corrections, stats.total_correction, stats.largest_correction, frames, in_walls)""", link.BAD)
    show("corrections among 16 running pawns in a 9 m room",
         f"{count / seconds:.1f} a second, mean {total / max(count, 1):.1f} cm, largest {largest:.0f} cm", "reported")
    show("pawns drawn more than 1 cm inside a wall", f"{in_walls:.0f} in {frames:.0f} frames", "none")


def shots(seconds):
    count = 10 * seconds
    as_seen, at_present = play(f'print(player.shoot(player.join "shooter", {count}))', link.BAD)
    show("shots at the drawn centre of a running pawn",
         f"{as_seen:.0f} of {count} hit; {at_present:.0f} without as_seen_by", "99%")


def bandwidth(seconds):
    with served() as server, contextlib.closing(link.Link(server.port("players"), link.BAD)) as way:
        process = rig.start_lua(f"""
            local client = player.join "watcher"
            client:send("crowd", {{ count = 64, size = 3000, centre = client.pawn.position }})
            player.run(client, 120)
            print(#client:pawns())
            client:move(1, 0)
            local function turn() client.yaw = client.yaw + 1.7 end
            for _ = 1, {seconds} do player.run(client, 60, turn) end""", way.port)
        in_view = int(process.stdout.readline())
        start, up, down = time.monotonic(), way.up, way.down
        numbers(process)
        rate = 1 / (time.monotonic() - start) / 1000
        show(f"UDP payload with {in_view} moving pawns in view",
             f"{(way.down - down) * rate:.1f} kB/s down, {(way.up - up) * rate:.1f} kB/s up", "12 and 4")


def processor_time(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def load_of(server, console, seconds):
    """Returns ticks a second, and the share of a processor that the server used."""
    tick, used, start = console.value("world.tick"), processor_time(server), time.monotonic()
    time.sleep(seconds)
    ticks = console.value("world.tick") - tick
    return ticks / (time.monotonic() - start), (processor_time(server) - used) / (time.monotonic() - start)


def thousand(seconds):
    players, seconds = 1000, min(seconds, 10)
    with served(rig.HERE / "city.lua", "--max-players", str(players)) as server:
        console = server.connect()
        rate_alone, alone = load_of(server, console, seconds / 2)
        with subprocess.Popen([harness.GAIT, "bots", f"127.0.0.1:{server.port('players')}", "--count", str(players)],
                              stdout=subprocess.PIPE, text=True) as bots:
            try:
                harness.until(lambda: time.sleep(0.5) or console.value("#server.players()") == players, "the bots")
                time.sleep(2)
                rate, together = load_of(server, console, seconds)
            finally:
                bots.terminate()
            report = bots.communicate()[0].splitlines()[-1]
    down = float(report.split("each ")[1].split()[0]) * 1000 / 20
    words = map(str, (players, seconds, 30, 20, int(down)))
    echo = subprocess.run([rig.BUILD / "tests/clients/enet_echo", *words], capture_output=True, text=True, check=True)
    network, bare = together - alone, float(echo.stdout)
    show("10,000 pawns with no players", f"{rate_alone:.1f} Hz, on {alone:.0%} of a processor", "60 Hz")
    show("1,000 players among 10,000 pawns", f"{rate:.1f} Hz, on {together:.0%} of a processor", "60 Hz")
    # The difference of the two loads is the network's only if both took as many ticks.
    is_held = min(rate, rate_alone) > 59
    share = f"{network:.0%} against {bare:.0%}: {network / bare:.1f} times" if is_held else "unknown below 60 Hz"
    show("the network's share, against a bare ENet echo", share, "at most 2")


def trouble(seconds):
    with served() as server, contextlib.closing(link.Link(server.port("players"), link.BAD)) as way:
        port = server.port("players")
        bystander = rig.start_lua(f"""
            local client, count = player.join "ann", 0
            local start = client.tick
            while client.tick < start + 60 * {max(seconds // 2, 10)} do count = count + player.lap(client) end
            print(count)""", port)
        dropped = rig.start_lua("""
            local client = player.join "jostler"
            client:move(0, 1)
            print(0)
            player.wait(client, function() return client.stats.silence > 1 end)
            player.wait(client, function() return client.stats.silence < 0.2 end)
            print(0)
            player.assert_agrees(client)""", way.port)
        flooder = rig.start_lua("""
            local client = player.join "watcher"
            for _ = 1, 300 do
              for _ = 1, 30 do client:send("echo", "flood") end
              client:update(1 / 60)
            end
            os.execute "sleep 4" -- and then it stalls""", port)
        dropped.stdout.readline()
        way.quality = link.DEAD
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            for size in range(200):
                stranger.sendto(os.urandom(5 * size), ("127.0.0.1", port))
                time.sleep(0.01)
        way.quality, start = link.BAD, time.monotonic()
        dropped.stdout.readline()
        recovery = time.monotonic() - start
        numbers(dropped), numbers(flooder)
        show("after a two-second outage", f"heard again in {recovery:.2f} s, then the same bits", "it recovers")
        show("a bystander of that, of noise, a flood and a stall", f"{numbers(bystander)[0]:.0f} corrections", "none")


if __name__ == "__main__":
    ROWS = {row.__name__: row for row in (latency, corrections, changes, crowd, shots, bandwidth, thousand, trouble)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each row that takes a rate")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    given = parser.parse_args()
    if unknown := set(given.rows) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()}")
    for name in given.rows or ROWS:
        ROWS[name](given.seconds)
