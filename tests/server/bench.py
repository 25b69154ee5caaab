#!/usr/bin/env python3
"""Measures the server as its clients see it: `tests/server/bench.py [crowded|lockstep|tuning|idle|saving]...`"""

import json
import multiprocessing
import random
import selectors
import sys
import time
from pathlib import Path

from harness import Case, Client

SECONDS = 20
PAWNS, WATCHERS = 10000, 100

# Each pawn walks all the time and turns once a second, among pillars and into other pawns.
CROWD = """
    math.randomseed(1)
    for i = 0, 399 do
      world:add_box { center = { i % 20 * 2000 + 200, i // 20 * 2000 + 200, 100 }, size = { 200, 200, 200 } }
    end
    local pawns = {}
    for i = 0, COUNT - 1 do
      pawns[i + 1] = world:spawn { position = { i % 100 * 400, i // 100 * 400, 0 }, yaw = math.random(360) }
      pawns[i + 1]:move(1, 0)
    end
    server.on("tick", function()
      for i = world.tick % 60 + 1, #pawns, 60 do pawns[i].yaw = pawns[i].yaw + 70 end
    end)"""


def spread(seconds):
    ms = sorted(1000 * each for each in seconds)
    return f"median {ms[len(ms) // 2]:.2f} ms, p99 {ms[len(ms) * 99 // 100]:.2f} ms, worst {ms[-1]:.2f} ms"


def processor_seconds(server):
    threads = Path(f"/proc/{server.process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def watch_and_flood(port, ready, counts):
    """Reads all that the watchers and the flooder are sent, and keeps the flooder's socket full."""
    selector = selectors.DefaultSelector()
    clients = [Client(port) for _ in range(WATCHERS + 1)]
    for number, client in enumerate(clients[1:]):
        client.ask(f"watch {1 + number * PAWNS // WATCHERS}")
    for client in clients:
        client.socket.setblocking(False)
        selector.register(client.socket, selectors.EVENT_READ)
    flooder, unsent = clients[0].socket, b""
    ready.set()
    while True:
        try:
            unsent = unsent or b"show 1\n" * 10000
            unsent = unsent[flooder.send(unsent):]
        except BlockingIOError:
            pass
        for key, _ in selector.select():
            flooded = key.fileobj is flooder
            counts[flooded] += key.fileobj.recv(1 << 20).count(b"\nok\n" if flooded else b"position")
        time.sleep(0.002)


def crowded(case):
    client = case.serve(CROWD.replace("COUNT", str(PAWNS)), "--paused")
    client.ask("step 60")
    ready, counts = multiprocessing.Event(), multiprocessing.RawArray("q", 2)
    others = multiprocessing.Process(target=watch_and_flood, args=(case.server.port(), ready, counts), daemon=True)
    others.start()
    ready.wait()
    first, began, waits = client.call("resume")["tick"], time.monotonic(), []
    while time.monotonic() < began + SECONDS:
        time.sleep(random.uniform(0, 0.02))
        asked = time.monotonic()
        client.ask("get max_speed")
        waits.append(time.monotonic() - asked)
    status, seconds = client.call("status"), time.monotonic() - began
    others.terminate()
    times = "median {median:.2f} ms, p99 {p99:.2f} ms, worst {worst:.2f} ms".format_map
    print(f"{PAWNS} moving pawns, {WATCHERS} watchers and a flooder, for {SECONDS} s")
    print(f"  ticks a second    {(status['tick'] - first) / seconds:.2f}, {status['overruns']} overruns")
    print(f"  tick time         {times(status['tick_ms'])}")
    print(f"  start of a tick   late by {times(status['late_ms'])}")
    print(f"  a command         answered in {spread(waits)}")
    print(f"  served a second   {counts[0] / seconds:.0f} watched lines, {counts[1] / seconds:.0f} of the flood")


def lockstep(case):
    for pawns in 1, 10, 100, 1000:
        client = case.serve(CROWD.replace("COUNT", str(pawns)), "--paused")
        inputs = [{"pawn": id_ + 1, "move": [1, 0], "yaw": id_ * 0.37} for id_ in range(pawns)]
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "step", "params": {"ticks": 1, "inputs": inputs}})
        steps, began = 0, time.monotonic()
        while time.monotonic() < began + 2:
            client.send(request)
            reply, steps = client.line(), steps + 1
        rate = steps / (time.monotonic() - began)
        assert json.loads(reply)["result"]["tick"] == steps
        print(f"lockstep, {pawns} pawns: {rate:.0f} steps a second")


def tuning(case):
    client, waits = case.serve(tuning="max_speed = 1"), []
    for speed in range(2, 52):
        time.sleep(random.uniform(0, 0.05))
        case.write("draft", f"max_speed = {speed}").replace(case.folder / "tuning.lua")
        saved = time.monotonic()
        while client.call("get", "max_speed") != speed:
            time.sleep(0.001)
        waits.append(time.monotonic() - saved)
    print(f"a saved tuning file is in force after {spread(waits)}")


def idle(case):
    case.serve("world:spawn {}", tuning="max_speed = 600").ask("server.wait(0.5)")
    before = processor_seconds(case.server)
    time.sleep(10)
    print(f"idle at 60 Hz: {10 * (processor_seconds(case.server) - before):.2f}% of a core")


def saving(case):
    client = case.serve(f"""for i = 1, {PAWNS} do
        local position = {{ i % 100 * 200, i // 100 * 200, 0 }}
        world:spawn {{ name = "pawn " .. i, position = position, data = {{ score = i, bag = {{}} }} }}
      end""", "--state", "game.save", "--paused", "--budget", "10")
    client.ask("step 5")
    captures, writes = [], []
    for _ in range(20):
        captures.append(client.value("""local began = os.clock()
            require("gait.server.saves.game").capture()
            return os.clock() - began"""))
        began = time.monotonic()
        client.ask("checkpoint")
        writes.append(time.monotonic() - began)
    size = (case.folder / "game.save").stat().st_size
    print(f"{PAWNS} named pawns, {size / 1e6:.1f} MB: captured in {spread(captures)}")
    print(f"checkpoint replies after {spread(writes)}")


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (crowded, lockstep, tuning, idle, saving)}
    if not set(sys.argv[1:]) <= set(benchmarks):
        sys.exit(__doc__)
    for name in sys.argv[1:] or benchmarks:
        fixture = Case()
        fixture.setUp()
        try:
            benchmarks[name](fixture)
        finally:
            fixture.doCleanups()
