/* This file finds which of many upright cylinders meet a given one. They all move in every tick, so it keeps no tree,
 * and instead builds a hashed grid over X and Y for each size of cylinder, in linear time. All zeros is an empty grid.
 */
#ifndef GAIT_COLLISION_GRID_H
#define GAIT_COLLISION_GRID_H

#include "collision/kernels.h"
#include "support/array.h"
#include "support/thread_pool.h"

enum { GRID_LEVELS = 8 };

#define NO_CYLINDER ((Cylinder){0}) /* which is left out of a grid */

typedef struct GridLevel {
    float widest;      /* of its radii */
    double per_cm;     /* cells */
    size_t first_cell; /* of those that are its own */
    size_t cell_count; /* a power of two */
    size_t row_stride; /* cells */
    size_t count;      /* of cylinders */
} GridLevel;

typedef struct Grid {
    GridLevel levels[GRID_LEVELS];
    int first_level, end_level;
    Cylinders sorted; /* in order of cell; its arrays lie in `fields` */
    size_t count;
    ARRAY(float) fields;
    ARRAY(int32_t) indices;
    ARRAY(uint32_t) starts; /* each cell's first place among the sorted */
    ARRAY(uint32_t) cells;  /* of each cylinder, while building */
    ARRAY(uint32_t) order;  /* the indices by thread, while building */
    ThreadPool *threads;    /* that share a large build, if there are more than one */
    int thread_count;
} Grid;

/* Widens by more than the rounding to float can take away. */
static inline Cylinder cylinder_around(Vec2 centre, double radius, double low, double high) {
    const double part = 0x1p-22;
    double upward = (fabs(low) + fabs(high)) * part;
    return (Cylinder){(float)centre.x, (float)centre.y,
                      (float)(radius + (fabs(centre.x) + fabs(centre.y) + 4 * radius) * part), (float)(low - upward),
                      (float)(high + upward)};
}

/* False when memory runs out. */
bool grid_build(Grid *grid, const Cylinder *cylinders, size_t count);

/* Lists the indices of those that meet `cylinder`, some perhaps twice, and returns how many. It stops once it has
 * `enough`, and needs room for LANES more than that. */
size_t grid_search(const Grid *grid, const Kernels *kernels, const Cylinder *cylinder, int32_t *found, size_t enough);

/* The same with no limit: calls `visit` with each index, until that returns false. */
void grid_visit(const Grid *grid, const Kernels *kernels, const Cylinder *cylinder,
                bool (*visit)(int32_t index, void *context), void *context);

size_t grid_bytes(const Grid *grid);
void grid_free(Grid *grid);

#endif
