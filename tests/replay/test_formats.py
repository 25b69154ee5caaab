"""The recordings and snapshots in formats/, which every release must open, and files from other releases."""

import csv
import ctypes
import math
import shutil
import struct
import subprocess
from pathlib import Path

from harness import Case

FORMATS = Path(__file__).parent / "formats"
ENDS = {"hero": (895, 0, 1000), "scout": (-447.5, 500, 1000)}
HEADER = struct.Struct("<II16sIId16s")  # and then its checksum
BLOCK_HEADER = struct.Struct("<IIII")  # likewise

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64


def checksum(data, seed=0):
    return xxh3(data, len(data), seed)


def blocks_of(recording):
    """Each block's zstd frame."""
    at = HEADER.size + 8
    while at < len(recording):
        size = BLOCK_HEADER.unpack_from(recording, at)[2]
        at += BLOCK_HEADER.size + 4 + size
        yield recording[at - size:at]


def reissued(recording, blocks, *, format_=None, rules=None, tick_rate=60):
    """The file that another gait would have written, by the description in docs/formats.md."""
    kind, size, title, own_format, own_rules, _, _ = HEADER.unpack_from(recording)
    header = HEADER.pack(kind, size, title, format_ or own_format, rules or own_rules, tick_rate, b"7.1.0")
    parts, chain = [header, struct.pack("<Q", checksum(header))], checksum(header) & 0xFFFFFFFF
    for frame in blocks:
        block_header = BLOCK_HEADER.pack(kind, 12, len(frame), checksum(frame) & 0xFFFFFFFF)
        chain = checksum(block_header, chain) & 0xFFFFFFFF
        parts += [block_header, struct.pack("<I", chain), frame]
    return b"".join(parts)


def paths_in(lines):
    """From (tick, name) to (position, mode)."""
    rows = csv.DictReader(lines)
    return {(int(row["tick"]), row["name"]): ([float(row[axis]) for axis in "xyz"], row["mode"]) for row in rows}


# Builds a scene's shapes, restores a snapshot of it, and prints the paths from there on.
STEP_ON = """
local world = require("gait").world {}
require("%s").build(world)
assert(world:restore(io.open("snapshot", "rb"):read "a"))
print "tick,name,x,y,z,mode"
repeat
  for _, pawn in ipairs(world:pawns()) do
    local x, y, z = pawn:xyz()
    print(("%%d,%%s,%%.17g,%%.17g,%%.17g,%%s"):format(world.tick, pawn.name, x, y, z, pawn.mode))
  end
  if world.tick == 60 and world:pawn "scout" then world:pawn "scout":jump() end -- as it does in the lanes
  world:step()
until world.tick > 180
"""


class Formats(Case):
    def assert_follows(self, found, table, to_the_bit):
        """Under other rules a pawn stays within 2 cm of the table, and in its mode but for a tick either way."""
        first = min(tick for tick, _ in found)
        wanted = {key: row for key, row in paths_in(table.read_text().splitlines()).items() if key[0] >= first}
        self.assertGreater(len(wanted), 100)
        for (tick, name), (position, mode) in wanted.items():
            where = f"{table.name}: {name} at tick {tick}"
            self.assertLessEqual(math.dist(found[tick, name][0], position), 0 if to_the_bit else 2, where)
            near = [tick] if to_the_bit else [tick - 1, tick, tick + 1]
            self.assertIn(mode, [found[other, name][1] for other in near if (other, name) in found], where)

    def replayed_paths(self, path, *flags, status=0):
        result = self.gait("replay", path, "--csv", "paths.csv", *flags)
        self.assertEqual((result.returncode, result.stderr), (status, ""), result.stdout)
        return paths_in((self.folder / "paths.csv").read_text().splitlines()), result.stdout

    def is_of_these_rules(self, recording):
        return HEADER.unpack_from(recording.read_bytes())[4] == HEADER.unpack_from(self.fresh())[4]

    def test_each_stored_scene_replays_as_it_happened(self):
        for table in self.stored("*.csv"):
            recording = table.with_suffix(".gaitrec")
            found, said = self.replayed_paths(recording)
            same_rules = self.is_of_these_rules(recording)
            self.assertEqual("movement rules" not in said, same_rules)
            self.assert_follows(found, table, same_rules)

    def test_each_stored_scene_goes_on_from_its_snapshot(self):
        for table in self.stored("*.csv"):
            scene = table.stem.split("-")[0]
            shutil.copy(FORMATS / f"{scene}.lua", self.folder)
            self.write("snapshot", table.with_suffix(".snapshot").read_bytes())
            self.write("step_on.lua", STEP_ON % scene)
            result = self.gait("run", "step_on.lua", "--ticks", "0")
            self.assertEqual(result.returncode, 0, result.stderr)
            same_rules = self.is_of_these_rules(table.with_suffix(".gaitrec"))
            self.assert_follows(paths_in(result.stdout.splitlines()), table, same_rules)

    def test_a_snapshot_of_format_1_keeps_its_defaults_when_it_is_stored_again(self):
        shutil.copy(FORMATS / "shapes.lua", self.folder)
        shutil.copy(FORMATS / "snapshot-1.bin", self.folder / "snapshot")
        client = self.serve('require "shapes"(world); today = world:checkpoint()', "--paused")
        values = "local tuning = world:pawn 'hero':tuning(); return { tuning.step_down, tuning.max_input }"
        client.ask('assert(world:restore(io.open("snapshot", "rb"):read "a")); again = world:snapshot()')
        self.assertEqual(client.value(values), [20, 2])
        client.ask("assert(world:restore(today)); world:spawn { name = 'hero' }")
        self.assertEqual(client.value(values), [45, 1])
        client.ask("assert(world:restore(again))")
        self.assertEqual(client.value(values), [20, 2])

    def test_under_other_rules_a_replay_is_put_back_on_its_keyframes(self):
        """A start at another speed stands in for rules under which the same inputs lead elsewhere."""
        def recorded(speed):
            self.script(f"world:tune('default', {{ max_speed = {speed} }}); world:spawn {{ name = 'hero' }}:move(1, 0)")
            self.gait("run", "main.lua", "--ticks", "200", "--record", f"{speed}.rec")
            return (self.folder / f"{speed}.rec").read_bytes()

        real, slow = recorded(500), recorded(100)
        wanted, _ = self.replayed_paths("500.rec")
        blocks = list(blocks_of(slow))[:2] + list(blocks_of(real))[2:]
        self.write("old.rec", reissued(real, blocks, rules=999))
        found, said = self.replayed_paths("old.rec")
        self.assertRegex(said, r"version 999 .*\n.*first tick that differs is 3\n.*put back on 4 keyframes\nticks=200 ")
        self.assertEqual([tick for tick, name in wanted if found[tick, name] != wanted[tick, name]], list(range(3, 60)))

        # Neither a fault under the same rules nor other tuning may be hidden by a keyframe.
        self.write("same.rec", reissued(real, blocks))
        self.write("slow.lua", "max_speed = 100")
        for arguments in ["same.rec"], ["old.rec", "--tuning", "slow.lua"]:
            found, _ = self.replayed_paths(*arguments, status=1)
            self.assertLess(found[200, "hero"][0][0], 340)

    def assert_ends(self, positions):
        self.assertEqual(positions.keys(), ENDS.keys())
        for name, end in ENDS.items():
            for found, wanted in zip(positions[name], end):
                self.assertAlmostEqual(float(found), wanted, delta=10)

    def stored(self, pattern):
        paths = sorted(FORMATS.glob(pattern))
        self.assertTrue(paths)
        return paths

    def fresh(self):
        self.script("world:spawn {}:move(1, 0)")
        self.gait("run", "main.lua", "--ticks", "150", "--record", "fresh.rec")
        return (self.folder / "fresh.rec").read_bytes()

    def test_each_stored_recording_replays(self):
        for path in self.stored("recording-*"):
            result = self.gait("replay", path, "--csv", "paths.csv", "--every", "90")
            self.assertRegex(result.stdout, r"(?m)^ticks=90 hash=", result.stderr)
            self.assertEqual(result.stderr, "")
            self.assertEqual(result.returncode, 0, result.stdout)
            with open(self.folder / "paths.csv") as file:
                rows = [row for row in csv.DictReader(file) if row["tick"] == "90"]
            self.assert_ends({row["name"]: (row["x"], row["y"], row["z"]) for row in rows})

    def test_each_stored_snapshot_restores(self):
        shutil.copy(FORMATS / "shapes.lua", self.folder)
        for path in self.stored("snapshot-*"):
            shutil.copy(path, self.folder / "snapshot")
            client = self.serve('require "shapes"(world); assert(world:restore(io.open("snapshot", "rb"):read "a"))', "--paused")
            self.assert_ends({name: client.value(f"world:pawn '{name}'.position") for name in ENDS})
            facts = "world.tick, world.gravity, world:pawn 'hero':tuning().jump_speed, world:pawn 'scout'.layer, world.collider_count"
            self.assertEqual(client.call("eval", facts), [90, 1000, 750, "scouts", 6])
            self.assertAlmostEqual(client.call("step", 60)["pawns"][0]["position"][0], ENDS["hero"][0] + 600, delta=10)

    def test_each_stored_file_is_of_the_format_that_its_name_says(self):
        for path in self.stored("*-*.gaitrec"):
            self.assertEqual(HEADER.unpack_from(path.read_bytes())[3], int(path.stem.split("-")[1]), path)
        for path in self.stored("*.snapshot") + self.stored("snapshot-*"):
            self.assertEqual(struct.unpack_from("<I", path.read_bytes(), 8)[0], int(path.stem.split("-")[1]), path)

    def test_the_present_format_is_stored(self):
        format_ = HEADER.unpack_from(self.fresh())[3]
        self.assertTrue((FORMATS / f"recording-{format_}.gaitrec").exists())
        version = self.serve("").value("(string.unpack('<I4', world:snapshot(), 9))")
        for name in f"snapshot-{version}.bin", f"course-{version}.snapshot", f"course-{format_}.gaitrec":
            self.assertTrue((FORMATS / name).exists(), name)

    def test_a_recording_is_a_zstd_file(self):
        packed = (FORMATS / "recording-1.gaitrec").read_bytes()
        self.assertLess(2 * len(packed), len(subprocess.check_output(["zstd", "-dc"], input=packed)))

    def test_other_rules_are_named_and_the_recording_is_still_replayed(self):
        fresh = self.fresh()
        self.write("old.rec", reissued(fresh, blocks_of(fresh), rules=999))
        result = self.gait("replay", "old.rec")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout, r"gait 7.1.0 recorded this under version 999 of the movement rules, .* may differ\nticks=150 ")

    def test_a_newer_format_is_refused_by_name(self):
        fresh = self.fresh()
        self.write("new.rec", reissued(fresh, blocks_of(fresh), format_=99))
        result = self.gait("replay", "new.rec")
        self.assertEqual(result.returncode, 1)
        self.assertIn("gait 7.1.0 made this recording, in format 99", result.stderr)

    def test_a_replay_that_diverges_names_the_tick_and_fails(self):
        fresh = self.fresh()
        blocks = list(blocks_of(fresh))
        self.write("short.rec", reissued(fresh, blocks[:3] + blocks[4:]))  # which leaves out ticks 31 to 60
        result = self.gait("replay", "short.rec")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"^the replay diverges: the first tick that differs is 31\nticks=120 hash=")
