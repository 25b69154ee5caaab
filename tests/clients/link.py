"""A bad network on loopback: a proxy for UDP that delays, loses, repeats and reorders datagrams.

`python3 link.py PORT` prints the port on which it stands in for a server's, and runs until it is interrupted."""

import heapq
import itertools
import math
import random
import select
import socket
import sys
import threading
import time
from dataclasses import dataclass


@dataclass
class Quality:
    """What happens each way. Times are in seconds."""

    delay: float = 0
    jitter: float = 0  # the delay varies evenly over this range, which also reorders what is sent close together
    loss: float = 0
    duplication: float = 0
    reordering: float = 0  # the share that is held back for a tick more


CLEAN = Quality()
BAD = Quality(delay=0.05, jitter=0.02, loss=0.05, duplication=0.01, reordering=0.01)
DEAD = Quality(loss=1)

STALL = 0.03  # seconds that the machine may keep the proxy waiting before that counts


class Link:
    """Assign `quality` at any time. `up` and `down` count the bytes of payload that each side has sent.
    `stalled_at` is the last time that a busy machine made it slower than its quality."""

    def __init__(self, server_port, quality=BAD, seed=1):
        self.server = ("127.0.0.1", server_port)
        self.quality = quality
        self.up = self.down = self.packets_up = self.packets_down = 0
        self.stalled_at = -math.inf
        self.random = random.Random(seed)
        self.front = socket.socket(type=socket.SOCK_DGRAM)
        self.front.bind(("127.0.0.1", 0))
        self.port = self.front.getsockname()[1]
        self.backs = {}  # a socket toward the server for each client, so that the server can tell them apart
        self.queue, self.order = [], itertools.count()
        self.running = True
        self.thread = threading.Thread(target=self.run, daemon=True)
        self.thread.start()

    def close(self):
        self.running = False
        self.thread.join()
        for end in [self.front, *self.backs.values()]:
            end.close()

    def carry(self, data, end, address):
        quality, chance = self.quality, self.random.random
        if chance() < quality.loss:
            return
        for _ in range(2 if chance() < quality.duplication else 1):
            delay = quality.delay + quality.jitter * (chance() - 0.5) + (chance() < quality.reordering) / 60
            heapq.heappush(self.queue, (time.monotonic() + delay, next(self.order), data, end, address))

    def run(self):
        while self.running:
            began = time.monotonic()
            wait = max(0, self.queue[0][0] - began) if self.queue else 0.05
            for end in select.select([self.front, *self.backs.values()], [], [], wait)[0]:
                data, sender = end.recvfrom(65536)
                if end is self.front:
                    if sender not in self.backs:
                        self.backs[sender] = socket.socket(type=socket.SOCK_DGRAM)
                        self.backs[sender].bind(("127.0.0.1", 0))
                    self.up += len(data)
                    self.packets_up += 1
                    self.carry(data, self.backs[sender], self.server)
                else:
                    self.down += len(data)
                    self.packets_down += 1
                    self.carry(data, self.front, next(client for client, back in self.backs.items() if back is end))
            while self.queue and self.queue[0][0] <= time.monotonic():
                _, _, data, end, address = heapq.heappop(self.queue)
                end.sendto(data, address)
            if time.monotonic() > began + wait + STALL:
                self.stalled_at = time.monotonic()


if __name__ == "__main__":
    link = Link(int(sys.argv[1]))
    print(f"the bad link is listening on 127.0.0.1:{link.port}", flush=True)
    link.thread.join()
