/* Finds which of many boxes meet one, when all of them move in every tick. It is built afresh in linear time: a hashed
 * grid over X and Y for each size of box. All zeros is an empty one. */
#ifndef GAIT_COLLISION_GRID_H
#define GAIT_COLLISION_GRID_H

#include "collision/mesh_tree.h"
#include "support/array.h"

enum { GRID_LEVELS = 8 };

#define NO_BOX ((FloatBounds){{1, 1, 1}, {0, 0, 0}}) /* which is left out of a grid */

typedef struct GridEntry {
    FloatBounds box;
    uint32_t index, row;
} GridEntry;

typedef struct GridLevel {
    float widest;      /* of its boxes; 0 if it has none */
    double per_cm;     /* cells */
    size_t first_cell; /* of those that are its own */
    size_t cell_count; /* a power of two */
    size_t box_count;
} GridLevel;

typedef struct Grid {
    GridLevel levels[GRID_LEVELS];
    int level_count;
    ARRAY(GridEntry) entries; /* in order of cell */
    ARRAY(uint32_t) starts;   /* each cell's first entry */
    ARRAY(uint64_t) places;   /* each box's row and cell, while building */
} Grid;

/* False when memory runs out. */
bool grid_build(Grid *grid, const FloatBounds *boxes, size_t count);

/* Lists the indices of up to `room` boxes that meet `box`, and returns how many. */
size_t grid_search(const Grid *grid, const FloatBounds *box, uint32_t *found, size_t room);

void grid_free(Grid *grid);

#endif
