/* This file sorts a world's pawns into the columns of a grid, so that each of many players finds the pawns near it
 * without looking at them all. The grid repeats, so it covers a world of any size. All zeros is an empty one. */
#ifndef GAIT_NET_INTEREST_H
#define GAIT_NET_INTEREST_H

#include "world/world.h"

typedef struct GridPawn {
    Vec3 position;
    uint32_t slot, cell;
} GridPawn;

typedef struct InterestGrid {
    ARRAY(GridPawn) by_slot, by_cell;
    ARRAY(uint32_t) starts; /* of each cell in `by_cell`, and one more */
    double cell_size;
    uint32_t side; /* cells, a power of two */
} InterestGrid;

/* The `others` take the slots after the world's. It is false when memory runs out. */
bool interest_build(InterestGrid *grid, const gait_world *world, const Vec3 *others, size_t other_count,
                    double cell_size);

/* Fills `keys`, which has room for every pawn, with those within `distance`, and returns their number. Sorting the keys
 * puts the nearest first. */
size_t interest_find(const InterestGrid *grid, Vec3 centre, double distance, uint64_t *keys);
static inline uint32_t slot_of_key(uint64_t key) { return (uint32_t)key; }

/* The key of a pawn at this squared distance. Floats that are not negative sort as their bits do. */
static inline uint64_t interest_key(double distance2, uint32_t slot) {
    union {
        float number;
        uint32_t bits;
    } near = {(float)distance2};
    return (uint64_t)near.bits << 32 | slot;
}

void interest_free(InterestGrid *grid);

#endif
