#include "collision/grid.h"

#include <stdlib.h>
#include <string.h>

#define FINEST_WIDTH 60.0F /* cm; each level takes boxes four times as wide as the one before */
#define CELL_WIDTHS 1.5    /* of the widest box. Smaller cells mean more rows to look in, larger ones more strangers */
#define CELL_BIAS 0x1p40   /* makes every cell's number positive, so that a cast rounds it down */
#define ROW_STRIDE 0x9E3779B1U

static bool is_box(const FloatBounds *box) { return box->min[0] <= box->max[0]; }

static float width_of(const FloatBounds *box) {
    float x = box->max[0] - box->min[0], y = box->max[1] - box->min[1];
    return x > y ? x : y;
}

static int level_of(float width) {
    int level = 0;
    for (float widest = FINEST_WIDTH; width > widest && level < GRID_LEVELS - 1; widest *= 4) level++;
    return level;
}

static int64_t line_of(const GridLevel *level, double cm) { return (int64_t)(cm * level->per_cm + CELL_BIAS); }

/* Cells that are neighbours along X are neighbours in memory. */
static size_t cell_of(const GridLevel *level, int64_t column, int64_t row) {
    return ((uint64_t)column + ((uint64_t)row * ROW_STRIDE >> 8)) & (level->cell_count - 1);
}

/* Returns the number of cells. */
static size_t lay_out_levels(Grid *grid, const FloatBounds *boxes, size_t count) {
    memset(grid->levels, 0, sizeof grid->levels);
    for (const FloatBounds *box = boxes; box < boxes + count; box++) {
        if (!is_box(box)) continue;
        float width = width_of(box);
        GridLevel *level = &grid->levels[level_of(width)];
        if (width > level->widest) level->widest = width;
        level->box_count++;
    }
    size_t cells = 0;
    grid->level_count = 0;
    for (int i = 0; i < GRID_LEVELS; i++) {
        GridLevel *level = &grid->levels[i];
        if (!level->box_count) continue;
        level->per_cm = 1 / (CELL_WIDTHS * level->widest);
        level->first_cell = cells;
        for (level->cell_count = 1; level->cell_count < 2 * level->box_count;) level->cell_count *= 2;
        cells += level->cell_count;
        grid->level_count = i + 1;
    }
    return cells;
}

/* A counting sort by the cell of each box's lowest corner. */
bool grid_build(Grid *grid, const FloatBounds *boxes, size_t count) {
    size_t cells = lay_out_levels(grid, boxes, count);
    if (!ARRAY_RESERVE(&grid->starts, 4 * count + 1) || !ARRAY_RESERVE(&grid->entries, count) ||
        !ARRAY_RESERVE(&grid->places, count))
        return false;
    uint32_t *starts = grid->starts.items;
    uint64_t *places = grid->places.items;
    memset(starts, 0, (cells + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        if (!is_box(&boxes[i])) continue;
        const GridLevel *level = &grid->levels[level_of(width_of(&boxes[i]))];
        int64_t row = line_of(level, boxes[i].min[1]);
        size_t cell = level->first_cell + cell_of(level, line_of(level, boxes[i].min[0]), row);
        places[i] = (uint64_t)row << 32 | cell;
        starts[cell]++;
    }
    uint32_t total = 0;
    for (size_t cell = 0; cell <= cells; cell++) starts[cell] = total += starts[cell];
    for (size_t i = count; i-- > 0;)
        if (is_box(&boxes[i]))
            grid->entries.items[--starts[(uint32_t)places[i]]] =
                (GridEntry){boxes[i], (uint32_t)i, (uint32_t)(places[i] >> 32)};
    return true;
}

typedef struct GridSearch {
    FloatBounds box;
    uint32_t *found;
    size_t count, room;
} GridSearch;

static inline bool boxes_meet(const FloatBounds *a, const FloatBounds *b) {
    bool meet = true;
    for (int k = 0; k < 3; k++) meet &= (a->min[k] <= b->max[k]) & (b->min[k] <= a->max[k]);
    return meet;
}

/* Other rows may share these cells, and are passed over so that no box is found twice. */
static inline void search_cells(const Grid *grid, size_t first, size_t end, uint32_t row, uint32_t row_mask,
                                GridSearch *search) {
    const GridEntry *entry = grid->entries.items + grid->starts.items[first],
                    *last = grid->entries.items + grid->starts.items[end];
    for (; entry < last && search->count < search->room; entry++) {
        search->found[search->count] = entry->index;
        search->count += boxes_meet(&entry->box, &search->box) & (((entry->row ^ row) & row_mask) == 0);
    }
}

static void search_level(const Grid *grid, const GridLevel *level, GridSearch *search) {
    const FloatBounds *box = &search->box;
    double widest = level->widest * (1 + 0x1p-20);
    int64_t column = line_of(level, box->min[0] - widest), columns = line_of(level, box->max[0]) - column + 1;
    int64_t row = line_of(level, box->min[1] - widest), last_row = line_of(level, box->max[1]);
    size_t base = level->first_cell, cells = level->cell_count;
    if ((double)columns * (double)(last_row - row + 1) >= (double)cells) {
        search_cells(grid, base, base + cells, 0, 0, search);
        return;
    }
    for (; row <= last_row; row++) {
        size_t first = cell_of(level, column, row), end = first + (size_t)columns;
        search_cells(grid, base + first, base + (end < cells ? end : cells), (uint32_t)row, UINT32_MAX, search);
        if (end > cells) search_cells(grid, base, base + end - cells, (uint32_t)row, UINT32_MAX, search);
    }
}

size_t grid_search(const Grid *grid, const FloatBounds *box, uint32_t *found, size_t room) {
    GridSearch search = {*box, NULL, 0, room};
    search.found = found;
    for (int i = 0; i < grid->level_count; i++)
        if (grid->levels[i].box_count) search_level(grid, &grid->levels[i], &search);
    return search.count;
}

void grid_free(Grid *grid) {
    free(grid->entries.items);
    free(grid->starts.items);
    free(grid->places.items);
}
