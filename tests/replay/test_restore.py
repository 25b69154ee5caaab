"""A server that restores a snapshot from a process in which things were made in another order."""

import itertools

from harness import Case

LINES = [
    "alice = world:spawn { name = 'alice', position = { 100, 0, 0 }, data = { who = 'alice' } }"
    "; door = world:add_box { name = 'door', center = { 0, 500, 50 }, size = { 9, 9, 99 }, data = { who = 'door' } }",
    "bob = world:spawn { name = 'bob', position = { 200, 0, 0 }, data = { who = 'bob' } }"
    "; gate = world:add_box { name = 'gate', center = { 0, 900, 50 }, size = { 9, 9, 99 }, data = { who = 'gate' } }",
    "world:spawn { position = { 300, 0, 0 } }; world:add_sphere { center = { 0, -500, 0 }, radius = 9 }",
]
FACTS = """
local facts = { world.pawn_count, world.collider_count }
for _, handle in ipairs { alice, bob, door, gate } do
  local found = world[gait.type(handle)](world, handle.name)
  table.insert(facts, { handle.name, handle.data.who, found == handle, handle.position.x + handle.position.y })
end
return facts""".replace("gait.type", "require('gait').type")
WANTED = [3, 4, ["alice", "alice", True, 100], ["bob", "bob", True, 200],
          ["door", "door", True, 500], ["gate", "gate", True, 900]]


class Restore(Case):
    def test_handles_follow_their_names_through_restores_rewinds_and_reloads(self):
        for order in itertools.permutations(LINES):
            self.script("\n".join(order) + "\nio.open('snapshot', 'wb'):write(world:snapshot()):close()")
            self.assertEqual(self.gait("run", "main.lua", "--ticks", "0").returncode, 0)
            client = self.serve("\n".join(LINES), "--paused", "--no-watch")
            restore = "assert(world:restore(io.open('snapshot', 'rb'):read 'a'))"
            for line in "step 5", restore, "step 5", "rewind 0.12", "step", restore, "reload", "step", "reload":
                client.ask(line)
                self.assertEqual(client.value(FACTS), WANTED, (line, order))
