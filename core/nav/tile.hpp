/* This file builds one tile of the navigation mesh with Recast.
 *
 * Recast and Detour have Y up and work in floats. Their unit here is one cell, so the corners of polygons are whole
 * numbers, and tiles meet exactly however far they are from the origin. */
#ifndef GAIT_NAV_TILE_HPP
#define GAIT_NAV_TILE_HPP

#include "nav/scenery.hpp"

#include <DetourAlloc.h>

namespace nav {

enum {
    CELLS_IN_RADIUS = 3, /* so a door is found if it is a third wider than the walker */
    TILE_CELLS = 96,
    BORDER_CELLS = 3 * CELLS_IN_RADIUS, /* that a tile reads beyond its sides */

    /* Debian's Detour has 22 bits for these two together. */
    MAX_TILES = 4096,
    MAX_TILE_POLYGONS = 1024
};

inline double cell_size(const Walker &walker) { return walker.radius() / CELLS_IN_RADIUS; }

/* The most by which two cells of the steepest floor differ, in cm. */
double slope_rise_of(const Walker &walker);

/* In cm. It is more than the step if one cell of the steepest floor rises more. */
double climb_of(const Walker &walker);

/* All that the tile reads. */
Box region_of_tile(const Walker &walker, int x, int y);

struct TileData {
    std::unique_ptr<unsigned char, decltype(&dtFree)> bytes{nullptr, dtFree}; /* null if there is nowhere to stand */
    int size = 0;
    std::array<float, 64> costs; /* by Detour's area */
};

TileData build_tile(Scenery &scenery, const Walker &walker, int x, int y);

} // namespace nav

#endif
