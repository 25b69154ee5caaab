#include "collision/grid.h"

#include "support/prefetch.h"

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

static bool make_room(Grid *grid, size_t count) {
    size_t padded = count + LANES;
    if (padded <= grid->indices.count) return true;
    padded += padded / 4;
    if (!ARRAY_RESERVE(&grid->starts, 2 * padded) || !ARRAY_RESERVE(&grid->cells, padded) ||
        !ARRAY_RESERVE(&grid->order, padded) || !ARRAY_RESERVE(&grid->indices, padded) ||
        !ARRAY_RESERVE(&grid->fields, FIELDS * padded))
        return false;
    float *fields = memset(grid->fields.items, 0, FIELDS * padded * sizeof(float));
    memset(grid->indices.items, 0, padded * sizeof(int32_t));
    grid->indices.count = padded;
    grid->sorted = (Cylinders){
        fields, fields + padded, fields + 2 * padded, fields + 3 * padded, fields + 4 * padded, grid->indices.items};
    return true;
}

/* A build is a counting sort by the cell of each centre. For a large one, each of several threads takes a part of the
 * cylinders, and later a part of the cells. Every cell lists its cylinders in order of index, however many parts there
 * are. */
enum { MAX_PARTS = 16, LEAST_PART = 4096 /* cylinders */ };

#define NO_CELL UINT32_MAX

typedef struct Part {
    _Alignas(CACHE_LINE) GridLevel levels[GRID_LEVELS]; /* the `widest` and `count` of its cylinders */
    uint32_t sent[MAX_PARTS]; /* how many of its cylinders go to each part's cells, and then where in `order` */
    uint32_t first, end;      /* the places of the cylinders in its cells */
} Part;

typedef struct Build {
    Grid *grid;
    const Cylinder *cylinders;
    size_t count, cell_count, part_count;
    int cell_shift; /* a cell's number, shifted by this, is that of its part */
    void (*stage)(struct Build *build, size_t part);
    Part parts[MAX_PARTS];
} Build;

static Span cylinders_of(const Build *build, size_t part) {
    return (Span){build->count * part / build->part_count, build->count * (part + 1) / build->part_count};
}

/* Leaves each cylinder's level in `cells`. */
static void measure_part(Build *build, size_t part) {
    GridLevel *levels = memset(build->parts[part].levels, 0, sizeof build->parts[part].levels);
    uint32_t *cells = build->grid->cells.items;
    for (Span span = cylinders_of(build, part); span.first < span.end; span.first++) {
        float radius = build->cylinders[span.first].radius;
        cells[span.first] = NO_CELL;
        if (radius == 0) continue;
        GridLevel *level = &levels[cells[span.first] = (uint32_t)level_of(radius)];
        if (radius > level->widest) level->widest = radius;
        level->count++;
    }
}

static void lay_out_levels(Build *build) {
    Grid *grid = build->grid;
    build->cell_count = grid->count = 0;
    grid->first_level = grid->end_level = 0;
    for (int i = 0; i < GRID_LEVELS; i++) {
        GridLevel *level = &grid->levels[i];
        *level = (GridLevel){0};
        for (const Part *part = build->parts; part < build->parts + build->part_count; part++) {
            level->count += part->levels[i].count;
            if (part->levels[i].widest > level->widest) level->widest = part->levels[i].widest;
        }
        if (!level->count) continue;
        if (build->cell_count == 0) grid->first_level = i;
        grid->end_level = i + 1;
        level->per_cm = 1 / (CELL_RADII * level->widest);
        level->first_cell = build->cell_count;
        for (level->cell_count = 1; level->cell_count < level->count;) level->cell_count *= 2;
        level->row_stride = (size_t)sqrt(2.0 * (double)level->cell_count) | 1;
        build->cell_count += level->cell_count;
        grid->count += level->count;
    }
    for (build->cell_shift = 0; build->part_count << build->cell_shift < build->cell_count;) build->cell_shift++;
}

static void locate_part(Build *build, size_t part) {
    uint32_t *cells = build->grid->cells.items, sent[MAX_PARTS] = {0};
    for (Span span = cylinders_of(build, part); span.first < span.end; span.first++) {
        uint32_t *cell = &cells[span.first];
        if (*cell == NO_CELL) continue;
        const GridLevel *level = &build->grid->levels[*cell];
        const Cylinder *cylinder = &build->cylinders[span.first];
        *cell =
            (uint32_t)(level->first_cell + cell_of(level, line_of(level, cylinder->x), line_of(level, cylinder->y)));
        sent[*cell >> build->cell_shift]++;
    }
    memcpy(build->parts[part].sent, sent, sizeof sent);
}

static void share_out_places(Build *build) {
    uint32_t total = 0;
    for (size_t to = 0; to < build->part_count; to++) {
        build->parts[to].first = total;
        for (Part *from = build->parts; from < build->parts + build->part_count; from++) {
            uint32_t count = from->sent[to];
            from->sent[to] = total;
            total += count;
        }
        build->parts[to].end = total;
    }
}

static void send_part(Build *build, size_t part) {
    const uint32_t *cells = build->grid->cells.items;
    uint32_t *order = build->grid->order.items, *sent = build->parts[part].sent;
    for (Span span = cylinders_of(build, part); span.first < span.end; span.first++)
        if (cells[span.first] != NO_CELL) order[sent[cells[span.first] >> build->cell_shift]++] = (uint32_t)span.first;
}

static void sort_part(Build *build, size_t part) {
    const Grid *grid = build->grid;
    const uint32_t *cells = grid->cells.items, *order = grid->order.items;
    uint32_t *starts = grid->starts.items, first = build->parts[part].first, end = build->parts[part].end;
    size_t first_cell = part << build->cell_shift, end_cell = (part + 1) << build->cell_shift;
    if (end_cell > build->cell_count) end_cell = build->cell_count;
    for (size_t cell = first_cell; cell < end_cell; cell++) starts[cell] = 0;
    for (uint32_t i = first; i < end; i++) starts[cells[order[i]]]++;
    uint32_t total = first;
    for (size_t cell = first_cell; cell < end_cell; cell++) starts[cell] = total += starts[cell];
    Cylinders sorted = grid->sorted;
    for (uint32_t i = end; i-- > first;) {
        uint32_t index = order[i], place = --starts[cells[index]];
        Cylinder cylinder = build->cylinders[index];
        sorted.x[place] = cylinder.x;
        sorted.y[place] = cylinder.y;
        sorted.radius[place] = cylinder.radius;
        sorted.low[place] = cylinder.low;
        sorted.high[place] = cylinder.high;
        sorted.index[place] = (int32_t)index;
    }
}

/* Each span of the job's work stands for one part. */
static void stage_job(void *context, int thread) {
    Build *build = context;
    for (Span span; thread_pool_claim(build->grid->threads, thread, &span);)
        for (size_t unit = span.first; unit < span.end; unit++)
            if (unit % LONGEST_SPAN == 0) build->stage(build, unit / LONGEST_SPAN);
}

static void run_stage(Build *build, void (*stage)(Build *build, size_t part)) {
    build->stage = stage;
    if (build->part_count == 1) stage(build, 0);
    else thread_pool_run(build->grid->threads, false, build->part_count * LONGEST_SPAN, stage_job, build);
}

bool grid_build(Grid *grid, const Cylinder *cylinders, size_t count) {
    if (!make_room(grid, count)) return false;
    Build build; /* Its parts are large, and the stages fill those that are used. */
    build.grid = grid;
    build.cylinders = cylinders;
    build.count = count;
    build.part_count = 1;
    while (build.part_count < (size_t)grid->thread_count && build.part_count < MAX_PARTS &&
           2 * build.part_count * LEAST_PART <= count)
        build.part_count *= 2;
    run_stage(&build, measure_part);
    lay_out_levels(&build);
    run_stage(&build, locate_part);
    share_out_places(&build);
    run_stage(&build, send_part);
    run_stage(&build, sort_part);
    grid->starts.items[build.cell_count] = (uint32_t)grid->count;
    return true;
}

/* Adds at most MAX_RANGES. A search that is too wide for that goes through the whole level. */
static inline Range *add_ranges(const Grid *grid, const GridLevel *level, const Cylinder *cylinder, Range *range) {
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

static inline size_t list_ranges(const Grid *grid, const Cylinder *cylinder, Range *ranges) {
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
    return (grid->fields.room + grid->indices.room + grid->starts.room + grid->cells.room + grid->order.room) *
           sizeof(float);
}

void grid_free(Grid *grid) {
    free(grid->fields.items);
    free(grid->indices.items);
    free(grid->starts.items);
    free(grid->cells.items);
    free(grid->order.items);
}
