"""The recordings and snapshots in formats/, which every release must open, and files from other releases."""

import csv
import ctypes
import shutil
import struct
import subprocess
from pathlib import Path

from harness import Case

FORMATS = Path(__file__).parent / "formats"
ENDS = {"hero": (895, 0, 1000), "scout": (-447.5, 500, 1000)}
HEADER = struct.Struct("<II16sIId16s")  # and then its checksum
SEAL = struct.Struct("<IIII")  # likewise

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64


def checksum(data, seed=0):
    return xxh3(data, len(data), seed)


def blocks_of(recording):
    """Each block's zstd frame."""
    at = HEADER.size + 8
    while at < len(recording):
        size = SEAL.unpack_from(recording, at)[2]
        at += SEAL.size + 4 + size
        yield recording[at - size:at]


def reissued(recording, blocks, *, format_=1, rules=None, tick_rate=60):
    """The file that another gait would have written, by the description in docs/replay.md."""
    kind, size, title, _, own_rules, _, _ = HEADER.unpack_from(recording)
    header = HEADER.pack(kind, size, title, format_, rules or own_rules, tick_rate, b"7.1.0")
    parts, chain = [header, struct.pack("<Q", checksum(header))], checksum(header) & 0xFFFFFFFF
    for frame in blocks:
        seal = SEAL.pack(kind, 12, len(frame), checksum(frame) & 0xFFFFFFFF)
        chain = checksum(seal, chain) & 0xFFFFFFFF
        parts += [seal, struct.pack("<I", chain), frame]
    return b"".join(parts)


class Formats(Case):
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
            if "movement rules" not in result.stdout:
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

    def test_the_present_format_is_stored(self):
        format_ = HEADER.unpack_from(self.fresh())[3]
        self.assertTrue((FORMATS / f"recording-{format_}.gaitrec").exists())
        version = self.serve("").value("(string.unpack('<I4', world:snapshot(), 9))")
        self.assertTrue((FORMATS / f"snapshot-{version}.bin").exists())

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
