/* This file builds a hull by Quickhull: it grows a tetrahedron by the point that lies furthest outside a face, until
 * none is outside. The points are snapped to a fine grid of integers, where every test of a side is exact, so no input
 * can tear the surface. */
#include "collision/hull.h"

#include "collision/triangle.h"
#include "support/error.h"

#include <stdlib.h>

#define GRID_CELLS 0x1p40 /* along the longest side; three such numbers multiply within 128 bits */
#define SNAP_NOISE 4.0    /* cells; a point no further out than this lies in the face */

typedef __int128 Wide;

typedef struct Point {
    int64_t x, y, z;
    uint32_t source;
    uint32_t rim_face; /* the newest face whose first edge starts here */
} Point;

/* `across[k]` is the face on the other side of the edge from corner k to the next. */
typedef struct Face {
    Wide normal[3];
    uint32_t corner[3], across[3];
    bool settled; /* no point is outside it */
    bool seen;    /* by the newest corner, so it is no part of the hull any more */
} Face;

typedef struct RimEdge {
    uint32_t from, to, outside;
} RimEdge;

/* The first `used` points have been made corners. Each is the furthest of all in some direction, so it stays one, and
 * every cone has two faces more than it replaces. */
typedef struct Hull {
    Point *points;
    Face *faces;
    uint32_t *seen;
    RimEdge *rim; /* ends with an edge of no length */
    uint32_t point_count, used, face_count;
} Hull;

/* Snaps the points to the grid, and returns the number of its cells in one cm. */
static double snap(Hull *hull, const Vec3 *points) {
    Bounds bounds = {points[0], points[0]};
    for (uint32_t i = 1; i < hull->point_count; i++) bounds = bounds_with(bounds, points[i]);
    Vec3 size = sub(bounds.max, bounds.min);
    double longest = greater(greater(size.x, size.y), greater(size.z, EPSILON)), cells = 1;
    while (2 * cells * longest <= GRID_CELLS) cells *= 2; /* a power of two keeps round numbers exact */
    for (uint32_t i = 0; i < hull->point_count; i++) {
        Vec3 at = scale(sub(points[i], bounds.min), cells);
        hull->points[i] = (Point){(int64_t)(at.x + 0.5), (int64_t)(at.y + 0.5), (int64_t)(at.z + 0.5), i, 0};
    }
    return cells;
}

/* Settles ties, so that of equally far points a true corner is taken and not one in the midst of an edge. */
static bool comes_after(const Point *a, const Point *b) {
    return a->x != b->x ? a->x > b->x : a->y != b->y ? a->y > b->y : a->z > b->z;
}

static Vec3 between(const Point *from, const Point *to) {
    return (Vec3){(double)(to->x - from->x), (double)(to->y - from->y), (double)(to->z - from->z)};
}

static Face face_through(const Hull *hull, uint32_t i, uint32_t j, uint32_t k) {
    const Point *a = &hull->points[i], *b = &hull->points[j], *c = &hull->points[k];
    Wide ux = b->x - a->x, uy = b->y - a->y, uz = b->z - a->z, vx = c->x - a->x, vy = c->y - a->y, vz = c->z - a->z;
    return (Face){.normal = {uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx}, .corner = {i, j, k}};
}

/* Returns the point's height over the face, in cells, times the length of the face's normal. */
static Wide height_over(const Hull *hull, const Face *face, const Point *point) {
    const Point *corner = &hull->points[face->corner[0]];
    return face->normal[0] * (point->x - corner->x) + face->normal[1] * (point->y - corner->y) +
           face->normal[2] * (point->z - corner->z);
}

/* The unused point that is highest over the face, and its height in cells. */
static double highest_over(const Hull *hull, const Face *face, uint32_t *highest) {
    Wide most = 0;
    *highest = hull->used;
    for (uint32_t i = hull->used; i < hull->point_count; i++) {
        Wide height = height_over(hull, face, &hull->points[i]);
        if (height > most || (height == most && comes_after(&hull->points[i], &hull->points[*highest]))) {
            most = height;
            *highest = i;
        }
    }
    if (most == 0) return 0;
    return (double)most / length((Vec3){(double)face->normal[0], (double)face->normal[1], (double)face->normal[2]});
}

/* Returns the point's new index. */
static uint32_t use_point(Hull *hull, uint32_t index) {
    Point point = hull->points[index];
    hull->points[index] = hull->points[hull->used];
    hull->points[hull->used] = point;
    return hull->used++;
}

/* How far a point is from the corners so far: from none, from one, or from the line of two. */
static double spread(const Hull *hull, const Point *point) {
    if (hull->used == 0) return 0;
    Vec3 offset = between(&hull->points[0], point);
    return length2(hull->used == 1 ? offset : cross(offset, between(&hull->points[0], &hull->points[1])));
}

static void use_most_spread(Hull *hull) {
    uint32_t best = hull->used;
    for (uint32_t i = best + 1; i < hull->point_count; i++) {
        double gain = spread(hull, &hull->points[i]) - spread(hull, &hull->points[best]);
        if (gain > 0 || (gain == 0 && comes_after(&hull->points[i], &hull->points[best]))) best = i;
    }
    use_point(hull, best);
}

/* Lists the faces that the apex sees, from `first` on, and the rim around them. Returns how many faces they are. */
static uint32_t flood(Hull *hull, uint32_t first, const Point *apex) {
    uint32_t count = 1, rim_count = 0;
    hull->seen[0] = first;
    hull->faces[first].seen = true;
    for (uint32_t next = 0; next < count; next++) {
        const Face *face = &hull->faces[hull->seen[next]];
        for (int k = 0; k < 3; k++) {
            Face *other = &hull->faces[face->across[k]];
            if (other->seen) continue;
            other->seen = height_over(hull, other, apex) > 0;
            if (other->seen) hull->seen[count++] = face->across[k];
            else hull->rim[rim_count++] = (RimEdge){face->corner[k], face->corner[(k + 1) % 3], face->across[k]};
        }
    }
    hull->rim[rim_count] = (RimEdge){0, 0, 0};
    return count;
}

/* Replaces the faces that the apex sees by a cone from their rim. */
static void add_corner(Hull *hull, uint32_t seen_face, uint32_t apex) {
    uint32_t free_count = flood(hull, seen_face, &hull->points[apex]), made = 0;
    for (const RimEdge *edge = hull->rim; edge->from != edge->to; edge++, made++) {
        if (made >= free_count) hull->seen[made] = hull->face_count++;
        uint32_t index = hull->seen[made];
        Face *outside = &hull->faces[edge->outside];
        hull->faces[index] = face_through(hull, edge->from, edge->to, apex);
        hull->faces[index].across[0] = edge->outside;
        hull->points[edge->from].rim_face = index;
        for (int k = 0; k < 3; k++)
            if (outside->corner[k] == edge->to) outside->across[k] = index;
    }
    for (uint32_t i = 0; i < made; i++) {
        Face *face = &hull->faces[hull->seen[i]];
        face->across[1] = hull->points[face->corner[1]].rim_face;
        hull->faces[face->across[1]].across[2] = hull->seen[i];
    }
}

/* Starts from the two sides of a triangle. False if no point is more than `least_height` cells from its plane. */
static bool begin(Hull *hull, double least_height) {
    while (hull->used < 3) use_most_spread(hull);
    hull->faces[0] = face_through(hull, 0, 1, 2);
    hull->faces[1] = face_through(hull, 0, 2, 1);
    hull->face_count = 2;
    for (int k = 0; k < 3; k++) hull->faces[0].across[k] = 1;
    uint32_t apex;
    return highest_over(hull, &hull->faces[0], &apex) > least_height ||
           highest_over(hull, &hull->faces[1], &apex) > least_height;
}

/* Each round adds a corner or is the last. */
static void grow(Hull *hull) {
    for (bool grown = true; grown;) {
        grown = false;
        for (uint32_t i = 0; i < hull->face_count; i++) {
            Face *face = &hull->faces[i];
            uint32_t apex;
            if (face->settled || face->seen) continue;
            face->settled = highest_over(hull, face, &apex) <= SNAP_NOISE;
            if (face->settled) continue;
            add_corner(hull, i, use_point(hull, apex));
            grown = true;
        }
    }
}

static gait_status build(Hull *hull, const Vec3 *points, uint32_t **indices, size_t *triangle_count,
                         gait_error *error) {
    if (!hull->points || !hull->faces || !hull->seen || !hull->rim) return FAIL_NO_MEMORY(error);
    double cells_per_cm = snap(hull, points);
    if (!begin(hull, greater(EPSILON * cells_per_cm, SNAP_NOISE)))
        return FAIL(error, GAIT_INVALID, "a hull's points all lie in one plane");
    grow(hull);
    uint32_t *out = *indices = malloc(3 * sizeof *out * 2 * hull->point_count);
    if (!out) return FAIL_NO_MEMORY(error);
    for (const Face *face = hull->faces; face < hull->faces + hull->face_count; face++)
        for (int k = 0; k < 3 && !face->seen; k++) *out++ = hull->points[face->corner[k]].source;
    *triangle_count = (size_t)(out - *indices) / 3;
    return GAIT_OK;
}

gait_status hull_build(const gait_vec *points, size_t count, uint32_t **indices, size_t *triangle_count,
                       gait_error *error) {
    Hull hull = {.points = calloc(count, sizeof(Point)),
                 .faces = calloc(2 * count, sizeof(Face)),
                 .seen = calloc(2 * count, sizeof(uint32_t)),
                 .rim = calloc(count + 1, sizeof(RimEdge)),
                 .point_count = (uint32_t)count};
    Hull work = hull;
    gait_status status = build(&work, points, indices, triangle_count, error);
    free(hull.points);
    free(hull.faces);
    free(hull.seen);
    free(hull.rim);
    return status;
}
