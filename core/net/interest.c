#include "net/interest.h"

#include "support/prefetch.h"

#include <stdlib.h>
#include <string.h>

/* The offset keeps the number positive, so that the conversion rounds down. */
static inline uint64_t column_of(const InterestGrid *grid, double coordinate) {
    const double offset = 4 * GAIT_MAX_COORDINATE;
    return (uint64_t)(int64_t)((clamp(coordinate, -offset, offset) + offset) * (1 / grid->cell_size));
}

static inline uint32_t cell_at(const InterestGrid *grid, uint64_t x, uint64_t y) {
    return (uint32_t)((y & (grid->side - 1)) * grid->side + (x & (grid->side - 1)));
}

bool interest_build(InterestGrid *grid, const gait_world *world, const Vec3 *others, size_t other_count,
                    double cell_size) {
    const size_t ahead = 16;
    size_t own_slots = world_slot_count(world), slots = own_slots + other_count;
    grid->cell_size = cell_size;
    for (grid->side = 4; (size_t)grid->side * grid->side < slots / 2;) grid->side *= 2;
    size_t cells = (size_t)grid->side * grid->side;
    if (!ARRAY_RESERVE(&grid->by_slot, slots) || !ARRAY_RESERVE(&grid->by_cell, slots) ||
        !ARRAY_RESERVE(&grid->starts, cells + 2))
        return false;

    /* A counting sort. Each count is kept two places on, so that placing the pawns leaves each start in its own. */
    uint32_t *starts = memset(grid->starts.items, 0, (cells + 2) * sizeof *starts);
    for (size_t slot = 0; slot < slots; slot++) {
        if (slot < own_slots && world->sleep_states.items[slot] == GONE) continue;
        if (slot + ahead < own_slots) prefetch(&world->pawns.items[slot + ahead].state, offsetof(PawnState, ground));
        Vec3 position = slot < own_slots ? pawn_position(&world->pawns.items[slot]) : others[slot - own_slots];
        uint32_t cell = cell_at(grid, column_of(grid, position.x), column_of(grid, position.y));
        grid->by_slot.items[slot] = (GridPawn){position, (uint32_t)slot, cell};
        starts[cell + 2]++;
    }
    for (size_t cell = 2; cell < cells + 2; cell++) starts[cell] += starts[cell - 1];
    for (size_t slot = 0; slot < slots; slot++) {
        const GridPawn *pawn = &grid->by_slot.items[slot];
        if (slot >= own_slots || world->sleep_states.items[slot] != GONE)
            grid->by_cell.items[starts[pawn->cell + 1]++] = *pawn;
    }
    return true;
}

size_t interest_find(const InterestGrid *grid, Vec3 centre, double distance, uint64_t *keys) {
    uint64_t first_x = column_of(grid, centre.x - distance), last_x = column_of(grid, centre.x + distance);
    uint64_t first_y = column_of(grid, centre.y - distance), last_y = column_of(grid, centre.y + distance);
    if (last_x - first_x >= grid->side) last_x = first_x + grid->side - 1;
    if (last_y - first_y >= grid->side) last_y = first_y + grid->side - 1;
    size_t count = 0;
    for (uint64_t y = first_y; y <= last_y; y++)
        for (uint64_t x = first_x; x <= last_x; x++) {
            const uint32_t *start = &grid->starts.items[cell_at(grid, x, y)];
            for (uint32_t i = start[0]; i < start[1]; i++) {
                const GridPawn *pawn = &grid->by_cell.items[i];
                double distance2 = length2(sub(pawn->position, centre));
                keys[count] = interest_key(distance2, pawn->slot);
                count += distance2 <= square(distance);
            }
        }
    return count;
}

void interest_free(InterestGrid *grid) {
    free(grid->by_slot.items);
    free(grid->by_cell.items);
    free(grid->starts.items);
}
