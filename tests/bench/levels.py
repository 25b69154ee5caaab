"""The benchmark's own levels, in metres with Z up until they are written.

As a program: levels.py PAWNS LEVEL.obj SPAWNS.txt writes open terrain for that many pawns.
"""

import math
import random
import sys

CELL = 2.0  # m between the terrain's samples
AREA_PER_PAWN = 10.0  # m²


class Mesh:
    def __init__(self):
        self.vertices, self.quads = [], []

    def add(self, points, quads):
        self.quads += [[len(self.vertices) + corner + 1 for corner in quad] for quad in quads]
        self.vertices += points

    def prism(self, outline, bottom, tops):
        """Upright, on an anticlockwise outline of an even number of corners, each with the height of its top."""
        n = len(outline)
        points = [(x, y, bottom) for x, y in outline] + [(x, y, top) for (x, y), top in zip(outline, tops)]
        sides = [(i, (i + 1) % n, n + (i + 1) % n, n + i) for i in range(n)]
        top = [(n, n + i, n + i + 1, n + i + 2) for i in range(1, n - 1, 2)]
        self.add(points, sides + top + [[corner - n for corner in reversed(quad)] for quad in top])

    def block(self, x, y, yaw, length, width, bottom, top, far_top=None):
        """Runs from (x, y) along its yaw. With `far_top` it is a ramp."""
        c, s = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
        corners = [(0, -width / 2), (length, -width / 2), (length, width / 2), (0, width / 2)]
        far_top = top if far_top is None else far_top
        self.prism([(x + u * c - v * s, y + u * s + v * c) for u, v in corners], bottom, [top, far_top, far_top, top])

    def column(self, x, y, radius, top, sides=12):
        angles = [math.tau * i / sides for i in range(sides)]
        self.prism([(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles], -1, [top] * sides)

    def ground(self, cells, height):
        row = cells + 1
        points = [(i * CELL, k * CELL, height(i * CELL, k * CELL)) for k in range(row) for i in range(row)]
        firsts = (k * row + i for k in range(cells) for i in range(cells))
        self.add(points, [(at, at + 1, at + row + 1, at + row) for at in firsts])

    def write(self, path):
        """An OBJ has Y up. That mirrors the level, so the corners go the other way round."""
        with open(path, "w") as file:
            file.writelines(f"v {x:.4f} {z:.4f} {y:.4f}\n" for x, y, z in self.vertices)
            file.writelines(f"f {a} {c} {b}\nf {a} {d} {c}\n" for a, b, c, d in self.quads)


def hills(x, y):
    """Nowhere steeper than 36 degrees."""
    return 2.5 * math.sin(x / 9) * math.cos(y / 11) + 0.8 * math.sin(x / 3.7 + y / 5.3) + 0.2 * math.cos(x / 2.9 - y / 1.9)


def write_terrain(path, cells):
    mesh = Mesh()
    mesh.ground(cells, hills)
    mesh.write(path)


def cells_for(pawns):
    return math.ceil(math.sqrt(pawns * AREA_PER_PAWN) / CELL)


def terrain_spawns(cells, count):
    """In centimetres and in no order, each in a square metre of its own."""
    draw, side = random.Random(1), int(cells * CELL)
    for square in draw.sample(range(side * side), count):
        x, y = square % side + draw.uniform(0.35, 0.65), square // side + draw.uniform(0.35, 0.65)
        yield 100 * x, 100 * y, 100 * hills(x, y) + 40


def write_spawns(path, points):
    with open(path, "w") as file:
        file.writelines("%.2f %.2f %.2f\n" % point for point in points)


def add_house(mesh, x, y):
    """Two doors, and stairs to a flat roof."""
    for side in (0, 8):
        mesh.block(x, y + side, 0, 3.3, 0.4, -1, 3)
        mesh.block(x + 4.7, y + side, 0, 3.3, 0.4, -1, 3)
        mesh.block(x + side, y, 90, 8, 0.4, -1, 3)
    mesh.block(x - 0.3, y + 4, 0, 8.6, 8.6, 3, 3.2)
    for step in range(16):
        mesh.block(x + 9.3, y + 0.35 * step, 90, 2.4 if step == 15 else 0.35, 2, -1, 0.2 * (step + 1))


def add_colonnade(mesh, x, y):
    mesh.block(x, y + 5, 0, 10, 10, -1, 0.35)
    for i in range(4):
        for k in range(3):
            mesh.column(x + 1.1 + 2.6 * i, y + 1.5 + 3.5 * k, 0.45, 4)


def add_tower(mesh, x, y):
    """Open treads wind about it."""
    mesh.column(x + 5, y + 5, 1.6, 6, sides=24)
    for step in range(30):
        mesh.block(x + 5, y + 5, 14 * step, 4.2, 1.1, 0.2 * step + 0.12, 0.2 * step + 0.2)


def add_ramps(mesh, x, y):
    """Two that can be walked and one that cannot."""
    for lane, run in enumerate((6, 2.4, 1.4)):
        mesh.block(x + 6 - run, y + 1.5 + 3 * lane, 0, run, 3, -1, -0.1, 2)
    mesh.block(x + 6, y + 4.5, 0, 4, 9, -1, 2)


def add_rubble(mesh, x, y):
    draw = random.Random(x * 1000 + y).uniform
    for _ in range(25):
        top = draw(0.1, 0.9)
        mesh.block(x + draw(0, 10), y + draw(0, 10), draw(0, 360), draw(0.4, 1.6), draw(0.4, 1.2), -1, top, top * draw(0.3, 1.5))


def write_town(path):
    """A walled town of 80 by 80 m on uneven ground."""
    mesh, side = Mesh(), 80
    mesh.ground(int(side / CELL), lambda x, y: hills(x, y) / 20)
    for x, y, yaw in ((0, 0, 0), (side, 0, 90), (side, side, 180), (0, side, 270)):
        mesh.block(x, y, yaw, side, 1, -1, 5)
    plots = [add_house, add_colonnade, add_rubble, add_tower, add_ramps]
    for i in range(5):
        for k in range(5):
            plots[(i + 2 * k) % 5](mesh, 4 + 15 * i, 4 + 15 * k)
    mesh.write(path)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    pawns = int(sys.argv[1])
    write_terrain(sys.argv[2], cells_for(pawns))
    write_spawns(sys.argv[3], terrain_spawns(cells_for(pawns), pawns))
