/* Ear clipping. An ear is a convex corner whose triangle holds no other corner. Only a corner that is not convex can be
 * the first to block one, and clipping an ear changes only its neighbours' standing, so few tests are needed. */
#include "level/polygon.h"

#include <stdlib.h>

/* A file may take this many steps, so that its time stays linear however its polygons were contrived. */
enum { FREE_STEPS = 500000000, STEPS_PER_CORNER = 200 };

typedef struct Corner {
    double x, y; /* in the polygon's plane, where it runs anticlockwise */
    double turn; /* above 0 where it is convex */
    uint32_t previous, next;
    uint32_t place; /* its latest in the queue */
    bool clipped;
} Corner;

typedef struct Blocker {
    double x;
    uint32_t corner;
} Blocker;

typedef struct Polygon {
    PolygonCutter *cutter;
    Corner *corners;
    const uint32_t *ring;
    uint32_t *out;
    size_t blocker_count;
    uint32_t queued, taken;
    uint32_t living; /* any corner that is not clipped */
} Polygon;

static Vec3 area_vector(Vec3 a, Vec3 b, Vec3 c) { return cross(sub(b, a), sub(c, a)); }

static double side(const Corner *a, const Corner *b, const Corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const Corner *a, const Corner *b) { return a->x == b->x && a->y == b->y; }

static void write_fan(const uint32_t *ring, size_t count, size_t hub, uint32_t *out) {
    for (size_t i = 1; i + 1 < count; i++) {
        *out++ = ring[hub];
        *out++ = ring[hub + i];
        *out++ = ring[hub + i + 1 < count ? hub + i + 1 : 0];
    }
}

/* The diagonal from the first corner lies inside unless one of its triangles faces against the whole. */
static void cut_quad(const Vec3 *vertices, const uint32_t *ring, uint32_t *out) {
    Vec3 a = area_vector(vertices[ring[0]], vertices[ring[1]], vertices[ring[2]]);
    Vec3 b = area_vector(vertices[ring[0]], vertices[ring[2]], vertices[ring[3]]);
    bool inside = dot(a, add(a, b)) > 0 && dot(b, add(a, b)) > 0;
    write_fan(ring, 4, inside ? 0 : 1, out);
}

/* Drops the axis along which the polygon faces most. */
static void flatten(const Vec3 *vertices, const uint32_t *ring, uint32_t count, Corner *corners) {
    double normal[3] = {0};
    for (uint32_t i = 1; i + 1 < count; i++) {
        Vec3 area = area_vector(vertices[ring[0]], vertices[ring[i]], vertices[ring[i + 1]]);
        normal[0] += area.x;
        normal[1] += area.y;
        normal[2] += area.z;
    }
    int facing = fabs(normal[1]) > fabs(normal[0]) ? 1 : 0;
    if (fabs(normal[2]) > fabs(normal[facing])) facing = 2;
    int across = (facing + (normal[facing] < 0 ? 2 : 1)) % 3, along = 3 - facing - across;
    for (uint32_t i = 0; i < count; i++) {
        double point[3] = {vertices[ring[i]].x, vertices[ring[i]].y, vertices[ring[i]].z};
        corners[i] =
            (Corner){point[across], point[along], .previous = i ? i - 1 : count - 1, .next = i + 1 < count ? i + 1 : 0};
    }
}

static void enqueue(Polygon *p, uint32_t index) {
    Corner *c = &p->corners[index];
    c->turn = side(&p->corners[c->previous], c, &p->corners[c->next]);
    c->place = p->queued;
    p->cutter->queue.items[p->queued++] = index;
}

static int by_x(const void *left, const void *right) {
    const Blocker *a = left, *b = right;
    return a->x != b->x ? (a->x < b->x ? -1 : 1) : (a->corner > b->corner) - (a->corner < b->corner);
}

static size_t first_blocker_from(const Polygon *p, double x) {
    size_t low = 0, high = p->blocker_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (p->cutter->blockers.items[middle].x < x) low = middle + 1;
        else high = middle;
    }
    return low;
}

static bool is_ear(Polygon *p, uint32_t index) {
    const Corner *b = &p->corners[index], *a = &p->corners[b->previous], *c = &p->corners[b->next];
    if (b->turn <= 0) return false;
    const Blocker *blockers = p->cutter->blockers.items;
    double right = greater(a->x, greater(b->x, c->x));
    for (size_t i = first_blocker_from(p, lesser(a->x, lesser(b->x, c->x))); i < p->blocker_count; i++) {
        if (blockers[i].x > right) break;
        p->cutter->steps++;
        const Corner *other = &p->corners[blockers[i].corner];
        if (other->clipped || other->turn > 0) continue;
        if (side(a, b, other) < 0 || side(b, c, other) < 0 || side(c, a, other) < 0) continue;
        /* The two sides of a slit share their ends, and do not block each other. */
        if (!coincide(other, a) && !coincide(other, b) && !coincide(other, c)) return false;
    }
    return true;
}

/* With no ear left, the polygon has a corner of no area or crosses itself. The flattest corner does least harm. */
static uint32_t flattest_corner(Polygon *p) {
    uint32_t best = p->living;
    for (uint32_t i = p->corners[best].next; i != p->living && p->corners[best].turn != 0; i = p->corners[i].next) {
        p->cutter->steps++;
        if (fabs(p->corners[i].turn) < fabs(p->corners[best].turn)) best = i;
    }
    return best;
}

/* Corners with no area that would mislead the test for ears: one said twice, and the tip of a spike. */
static bool is_doubled(const Polygon *p, uint32_t index) {
    const Corner *b = &p->corners[index], *a = &p->corners[b->previous], *c = &p->corners[b->next];
    return b->turn == 0 && (a->x - b->x) * (c->x - b->x) + (a->y - b->y) * (c->y - b->y) >= 0;
}

static void clip(Polygon *p, uint32_t index) {
    Corner *c = &p->corners[index];
    *p->out++ = p->ring[c->previous];
    *p->out++ = p->ring[index];
    *p->out++ = p->ring[c->next];
    c->clipped = true;
    p->corners[c->previous].next = c->next;
    p->corners[c->next].previous = c->previous;
    p->living = c->next;
    enqueue(p, c->previous);
    enqueue(p, c->next);
}

/* Clips a corner and then whatever that leaves doubled. Returns how many corners are left. */
static size_t clip_cleanly(Polygon *p, uint32_t index, size_t left) {
    for (;;) {
        uint32_t previous = p->corners[index].previous, next = p->corners[index].next;
        clip(p, index);
        if (--left == 2) return left;
        if (is_doubled(p, previous)) index = previous;
        else if (is_doubled(p, next)) index = next;
        else return left;
    }
}

static bool clip_ears(Polygon *p, size_t count) {
    size_t left = count;
    for (uint32_t i = 0; i < count && left > 2; i++)
        if (!p->corners[i].clipped && is_doubled(p, i)) left = clip_cleanly(p, i, left);
    while (left > 2) {
        if (p->cutter->steps > FREE_STEPS + p->cutter->allowance) return false;
        if (p->taken == p->queued) {
            left = clip_cleanly(p, flattest_corner(p), left);
            continue;
        }
        uint32_t place = p->taken++, index = p->cutter->queue.items[place];
        const Corner *c = &p->corners[index];
        if (!c->clipped && c->place == place && is_ear(p, index)) left = clip_cleanly(p, index, left);
    }
    return true;
}

bool polygon_cut(PolygonCutter *cutter, LevelReader *reader, const uint32_t *ring, size_t count, uint32_t *triangles) {
    if (count <= 4) {
        if (count == 4) cut_quad(reader->vertices.items, ring, triangles);
        else write_fan(ring, count, 0, triangles);
        return true;
    }
    if (!LEVEL_RESERVE(reader, &cutter->corners, count) || !LEVEL_RESERVE(reader, &cutter->blockers, count) ||
        !LEVEL_RESERVE(reader, &cutter->queue, 3 * count))
        return false;
    cutter->allowance += STEPS_PER_CORNER * count;

    Polygon p = {cutter, cutter->corners.items, ring, triangles};
    flatten(reader->vertices.items, ring, (uint32_t)count, p.corners);
    for (uint32_t i = 0; i < count; i++) {
        enqueue(&p, i);
        if (p.corners[i].turn <= 0) cutter->blockers.items[p.blocker_count++] = (Blocker){p.corners[i].x, i};
    }
    qsort(cutter->blockers.items, p.blocker_count, sizeof *cutter->blockers.items, by_x);
    return clip_ears(&p, count) ||
           LEVEL_FAIL(reader, "the polygons up to here are past the limit of what gait cuts; triangulate on export");
}

void polygon_cutter_free(PolygonCutter *cutter) {
    free(cutter->corners.items);
    free(cutter->blockers.items);
    free(cutter->queue.items);
}
