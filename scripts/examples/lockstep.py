#!/usr/bin/env python3
"""Drives pawns in lockstep over JSON-RPC: one round trip sets every input, takes a tick and reads every pawn back.

    gait serve scripts/examples/demo/main.lua --paused
    python3 scripts/examples/lockstep.py 127.0.0.1:7777
"""

import json
import math
import os
import socket
import sys
from typing import Any


class Gait:
    """Calls the console's commands as methods."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        connection = socket.create_connection((host, int(port)))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = connection.makefile("rwb")
        if token := os.environ.get("GAIT_TOKEN"):
            self.call("auth", token=token)

    def call(self, method: str, **params: Any) -> Any:
        self.stream.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
        self.stream.flush()
        response = json.loads(self.stream.readline())
        if "error" in response:
            raise RuntimeError(response["error"]["message"])
        return response["result"]


def steer(pawn: dict[str, Any], goal: tuple[float, float]) -> dict[str, Any]:
    """The input that takes a pawn toward its goal, slowing down as it gets near."""
    dx, dy = goal[0] - pawn["position"][0], goal[1] - pawn["position"][1]
    return {"pawn": pawn["id"], "yaw": math.degrees(math.atan2(dy, dx)), "move": [min(1, math.hypot(dx, dy) / 100), 0]}


def main(address: str) -> None:
    gait = Gait(address)
    gait.call("pause")
    pawns = [gait.call("spawn", position=[-700, y, 0]) for y in (-100, 0, 100, 200)]
    goals = {pawn["id"]: (1700, pawn["position"][1]) for pawn in pawns}  # in the demo, that is up the stairs

    for _ in range(360):
        frame = gait.call("step", ticks=1, inputs=[steer(pawn, goals[pawn["id"]]) for pawn in pawns])
        pawns = [pawn for pawn in frame["pawns"] if pawn["id"] in goals]

    for pawn in pawns:
        print("pawn {} is at {:.0f} {:.0f} {:.0f}".format(pawn["id"], *pawn["position"]))
        gait.call("remove", pawn=pawn["id"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} HOST:PORT")
    main(sys.argv[1])
