#include "collision/grid.h"

#include <stdlib.h>
#include <string.h>

#define FINEST_RADIUS 32.0F /* cm; each level takes cylinders four times as wide as the one before */
#define CELL_RADII 3.5      /* of the widest. Smaller cells mean more rows to look in, larger ones more strangers */
#define CELL_BIAS 0x1p44    /* makes every cell's number positive, so that a cast rounds it down */

enum { FIELDS = sizeof(Cylinder) / sizeof(float), MAX_RANGES = 16 };

static int level_of(float radius) {
    int level = 0;
    for (float widest = FINEST_RADIUS; radius > widest && level < GRID_LEVELS - 1; widest *= 4) level++;
    return level;
}

static int64_t line_of(const GridLevel *level, double cm) { return (int64_t)(cm * level->per_cm + CELL_BIAS); }

/* The plane is wound round the cells as a helix, so that what is near in space is near in memory. */
static size_t cell_of(const GridLevel *level, int64_t column, int64_t row) {
    return ((uint64_t)column + (uint64_t)row * level->row_stride) & (level->cell_count - 1);
}

/* Returns the number of cells, and leaves each cylinder's level in `cells`. */
static size_t lay_out_levels(Grid *grid, const Cylinder *cylinders, size_t count) {
    memset(grid->levels, 0, sizeof grid->levels);
    for (size_t i = 0; i < count; i++) {
        float radius = cylinders[i].radius;
        if (radius == 0) continue;
        GridLevel *level = &grid->levels[grid->cells.items[i] = (uint32_t)level_of(radius)];
        if (radius > level->widest) level->widest = radius;
        level->count++;
    }
    size_t cells = 0;
    grid->first_level = grid->end_level = 0;
    for (int i = 0; i < GRID_LEVELS; i++) {
        GridLevel *level = &grid->levels[i];
        if (!level->count) continue;
        if (cells == 0) grid->first_level = i;
        grid->end_level = i + 1;
        level->per_cm = 1 / (CELL_RADII * level->widest);
        level->first_cell = cells;
        for (level->cell_count = 1; level->cell_count < level->count;) level->cell_count *= 2;
        level->row_stride = (size_t)sqrt(2.0 * (double)level->cell_count) | 1;
        cells += level->cell_count;
    }
    return cells;
}

static bool make_room(Grid *grid, size_t count) {
    size_t padded = count + LANES;
    if (padded <= grid->indices.count) return true;
    padded += padded / 4;
    if (!ARRAY_RESERVE(&grid->starts, 2 * padded) || !ARRAY_RESERVE(&grid->cells, padded) ||
        !ARRAY_RESERVE(&grid->indices, padded) || !ARRAY_RESERVE(&grid->fields, FIELDS * padded))
        return false;
    float *fields = memset(grid->fields.items, 0, FIELDS * padded * sizeof(float));
    memset(grid->indices.items, 0, padded * sizeof(int32_t));
    grid->indices.count = padded;
    grid->sorted = (Cylinders){
        fields, fields + padded, fields + 2 * padded, fields + 3 * padded, fields + 4 * padded, grid->indices.items};
    return true;
}

/* A counting sort by the cell of each centre. */
bool grid_build(Grid *grid, const Cylinder *cylinders, size_t count) {
    if (!make_room(grid, count)) return false;
    size_t cell_count = lay_out_levels(grid, cylinders, count);
    uint32_t *starts = memset(grid->starts.items, 0, (cell_count + 1) * sizeof *starts), *cells = grid->cells.items;
    for (size_t i = 0; i < count; i++) {
        if (cylinders[i].radius == 0) continue;
        const GridLevel *level = &grid->levels[cells[i]];
        cells[i] = (uint32_t)(level->first_cell +
                              cell_of(level, line_of(level, cylinders[i].x), line_of(level, cylinders[i].y)));
        starts[cells[i]]++;
    }
    uint32_t total = 0;
    for (size_t cell = 0; cell <= cell_count; cell++) starts[cell] = total += starts[cell];
    grid->count = total;
    Cylinders sorted = grid->sorted;
    for (size_t i = count; i-- > 0;) {
        Cylinder cylinder = cylinders[i];
        if (cylinder.radius == 0) continue;
        uint32_t place = --starts[cells[i]];
        sorted.x[place] = cylinder.x;
        sorted.y[place] = cylinder.y;
        sorted.radius[place] = cylinder.radius;
        sorted.low[place] = cylinder.low;
        sorted.high[place] = cylinder.high;
        sorted.index[place] = (int32_t)i;
    }
    return true;
}

/* Adds at most MAX_RANGES. A search that is too wide for that goes through the whole level. */
static Range *add_ranges(const Grid *grid, const GridLevel *level, const Cylinder *cylinder, Range *range) {
    const uint32_t *starts = grid->starts.items + level->first_cell;
    double reach = (double)cylinder->radius + level->widest;
    int64_t column = line_of(level, cylinder->x - reach), row = line_of(level, cylinder->y - reach);
    size_t columns = (size_t)(line_of(level, cylinder->x + reach) - column + 1),
           rows = (size_t)(line_of(level, cylinder->y + reach) - row + 1);
    size_t cells = level->cell_count;
    if (2 * rows > MAX_RANGES || columns * rows >= cells) {
        *range++ = (Range){starts[0], starts[cells]};
        return range;
    }
    for (; rows > 0; rows--, row++) {
        size_t first = cell_of(level, column, row), end = first + columns;
        *range++ = (Range){starts[first], starts[end < cells ? end : cells]};
        if (end > cells) *range++ = (Range){starts[0], starts[end - cells]};
    }
    return range;
}

static size_t list_ranges(const Grid *grid, const Cylinder *cylinder, Range *ranges) {
    Range *end = ranges;
    for (int i = grid->first_level; i < grid->end_level; i++)
        if (grid->levels[i].count) end = add_ranges(grid, &grid->levels[i], cylinder, end);
    return (size_t)(end - ranges);
}

size_t grid_search(const Grid *grid, const Kernels *kernels, const Cylinder *cylinder, int32_t *found, size_t enough) {
    Range ranges[GRID_LEVELS * MAX_RANGES];
    return kernels->meet(&grid->sorted, ranges, list_ranges(grid, cylinder, ranges), cylinder, found, enough);
}

void grid_visit(const Grid *grid, const Kernels *kernels, const Cylinder *cylinder,
                bool (*visit)(int32_t index, void *context), void *context) {
    enum { AT_ONCE = 256 };
    Range ranges[GRID_LEVELS * MAX_RANGES];
    const Range *end = ranges + list_ranges(grid, cylinder, ranges);
    for (const Range *range = ranges; range < end; range++)
        for (uint32_t first = range->first; first < range->end; first += AT_ONCE) {
            Range part = {first, range->end - first > AT_ONCE ? first + AT_ONCE : range->end};
            int32_t found[AT_ONCE + LANES];
            size_t count = kernels->meet(&grid->sorted, &part, 1, cylinder, found, AT_ONCE);
            for (size_t i = 0; i < count; i++)
                if (!visit(found[i], context)) return;
        }
}

size_t grid_bytes(const Grid *grid) {
    return (grid->fields.room + grid->indices.room + grid->starts.room + grid->cells.room) * sizeof(float);
}

void grid_free(Grid *grid) {
    free(grid->fields.items);
    free(grid->indices.items);
    free(grid->starts.items);
    free(grid->cells.items);
}
