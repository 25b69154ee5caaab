"""Builds the drivers, prepares levels for them and runs them."""

import hashlib
import itertools
import os
import pathlib
import shutil
import statistics
import subprocess
import sys

import levels
import spawns

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LONG_ROUNDS = 3  # at most, of a run that takes seconds
JOLT_PACKAGE = "jolt-physics=5.5.0"
JOLT_PREFIX = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache") / "gait-bench" / "jolt"


def output_of(*command, **options):
    command = [str(word) for word in command]
    try:
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{getattr(error, 'stdout', '')}bench: {error}")


def build_gait(build):
    script = 'source "$1/scripts/needs" && install_missing "${build_packages[@]}" libcmocka-dev && build_gait "$1" "$2" "$3"'
    output_of("bash", "-c", script, "bench", ROOT, build, "-DGAIT_TESTS=ON", env={**os.environ, "CMAKE_TARGET": "bench"})


def build_peer(build):
    """False if there is no Jolt, and nothing to install it with. Debian does not package it."""
    package = JOLT_PREFIX / "lib" / "cmake" / "Jolt"
    if not package.is_dir():
        installer = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
        if not installer:
            return False
        print(f"Installing {JOLT_PACKAGE} from conda-forge into {JOLT_PREFIX}", file=sys.stderr)
        output_of(installer, "create", "-y", "-p", JOLT_PREFIX, "--override-channels", "-c", "conda-forge", JOLT_PACKAGE)
    output_of("cmake", "-S", HERE / "jolt", "-B", build, f"-DJolt_DIR={package}")
    output_of("cmake", "--build", build)
    return True


def triangles_only(line):
    """Cuts a polygon as a fan. Right or wrong, every driver and the judge then see the same triangles."""
    kind, *words = line.split("#")[0].split() or [""]
    if kind == "f":
        return "".join(f"f {words[0]} {b} {c}\n" for b, c in zip(words[1:], words[2:]))
    return f"v {' '.join(words[:3])}\n" if kind == "v" else ""


class Level:
    """An OBJ and its spawn points. They are kept in the build, under a name that tells what they were made from."""

    def __init__(self, folder, name, source, pawns):
        recipe = b"".join((HERE / module).read_bytes() for module in ("levels.py", "spawns.py", "rig.py"))
        stem = f"{hashlib.sha1(recipe + repr((source, pawns)).encode()).hexdigest()[:12]}"
        self.name, self.pawns, self.obj, self.spawns = name, pawns, folder / f"{stem}.obj", folder / f"{stem}.txt"

    def scatter(self):
        points = list(itertools.islice(spawns.spawn_points(spawns.read_triangles(self.obj)), self.pawns))
        if len(points) < self.pawns:
            sys.exit(f"bench: {self.name} has room for only {len(points)} pawns; ask for fewer with --pawns")
        levels.write_spawns(self.spawns, points)


class Rig:
    def __init__(self, build, rounds, with_peer):
        self.rounds, self.build, self.folder = rounds, build, build / "bench"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.programs = programs = build / "tests" / "bench"
        peer = self.folder / "peer"
        self.has_peer = with_peer and build_peer(peer)
        self.drivers = {
            "lua": ["lua5.4", HERE / "crowd.lua"],
            "c": [programs / "bench_crowd"],
            "casts": [programs / "bench_casts"],
            "jolt": [peer / "jolt_crowd"],
            "jolt casts": [peer / "jolt_casts"],
        }
        self.environment = {
            **os.environ,
            "GAIT_BUILD": str(build),
            "LUA_CPATH_5_4": f"{build}/lib/lua/5.4/?.so",
            "LUA_PATH_5_4": f"{build}/share/lua/5.4/?.lua;{build}/share/lua/5.4/?/init.lua",
        }

    def town(self, pawns):
        level = Level(self.folder, "town", "town", pawns)
        if not level.spawns.exists():
            levels.write_town(level.obj)
            level.scatter()
        return level

    def terrain(self, pawns, cells=None):
        cells = cells or levels.cells_for(pawns)
        level = Level(self.folder, "terrain", cells, pawns)
        if not level.spawns.exists():
            levels.write_terrain(level.obj, cells)
            levels.write_spawns(level.spawns, levels.terrain_spawns(cells, pawns))
        return level

    def level_in(self, path, pawns):
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            level = Level(self.folder, path.stem, text, pawns)
            if not level.spawns.exists():
                level.obj.write_text("".join(map(triangles_only, text.replace("\\\n", " ").splitlines())))
                level.scatter()
        except (OSError, ValueError, IndexError) as error:
            sys.exit(f"bench: cannot read {path} as an OBJ: {error}")
        return level

    def figures_of(self, *command):
        return dict(word.split("=", 1) for word in output_of(*command, env=self.environment).split())

    def run(self, driver, level, *options):
        return self.figures_of(*self.drivers[driver], level.obj, level.spawns, "--pawns", level.pawns, *options)

    def steering(self):
        """Rows of a call, its nanoseconds, their ratio to an empty method's, and its garbage."""
        lines = output_of("lua5.4", ROOT / "tests/lua/bench/steering.lua", 10_000, 100, env=self.environment).splitlines()
        return [line.rsplit(maxsplit=3) for line in lines[2:]]

    def case(self, name, count):
        """The figures of one run of a case in cases.lua."""
        return medians_of([self.figures_of("lua5.4", HERE / "cases.lua", name, count)])

    def medians(self, *jobs, rounds=None):
        """The median figures of each job, which is a driver, a level and options. The jobs take turns, so that a drift
        in the machine's speed meets them alike. Without Jolt, its jobs give None."""
        runs = [[] for _ in jobs]
        for turn in range(min(rounds or self.rounds, self.rounds)):
            for job, results in zip(jobs, runs):
                if not job[0].startswith("jolt") or (self.has_peer and turn < LONG_ROUNDS):
                    results.append(self.run(*job))
        return [medians_of(results) if results else None for results in runs]

    def judge(self, driver, level, *options):
        if driver.startswith("jolt") and not self.has_peer:
            return None
        trace = self.folder / f"trace-{os.getpid()}"
        try:
            self.run(driver, level, *options, "--trace", trace)
            figures = self.figures_of(self.programs / "check_trace", level.obj, trace, level.pawns)
        finally:
            trace.unlink(missing_ok=True)
        return {name: float(value) for name, value in figures.items()}


def medians_of(runs):
    def median(name, values):
        return " or ".join(sorted(set(values))) if name in ("hash", "vector_path") else statistics.median(map(float, values))

    return {name: median(name, [run[name] for run in runs]) for name in runs[0]}
