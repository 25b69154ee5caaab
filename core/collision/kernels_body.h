/* This file has the kernels that reject candidates, written once over eight lanes. The file that includes this defines
 * for its processor:
 *
 *   lanes_min, lanes_max, lanes_sqrt
 *   lanes_madd(a, b, c)             a * b + c, rounded once or twice
 *   lanes_choose(mask, a, b)        a where the mask is set, and b elsewhere
 *   lanes_at_most(a, b)             a bit for each lane in which a <= b
 *   lanes_negative(ids)             a bit for each negative id
 *   lanes_append(list, ids, bits)   writes the chosen ids to the list, and returns how many they are
 *   lanes_gather(rows, less, out)   out[k][lane] = rows[lane][k] - less[k], for twelve k
 *   lanes_sides(rows, point)        how far the point is in front of each triangle, worked out in doubles
 */
#ifndef GAIT_COLLISION_KERNELS_BODY_H
#define GAIT_COLLISION_KERNELS_BODY_H

#include "collision/kernels_exact.h"
#include "support/prefetch.h"

#include <string.h>

/* This share of a triangle's distance from the origin is more than floats can misplace its edges by. */
#define EDGE_ROUNDING 1e-6F
#define PACE_ROUNDING 2e-6F /* of a step: more than floats can be wrong by about how fast it closes a gap */
#define LEAST_SIZE 1e-6F    /* cm; keeps a division finite */
#define OUT_OF_REACH 1e12F

typedef struct LaneVec {
    Lanes x, y, z;
} LaneVec;

static inline Lanes lanes_of(float value) { return (Lanes){value, value, value, value, value, value, value, value}; }
static inline Lanes lanes_load(const float *values) { return *(const Lanes *)values; }
static inline Lanes loose_load(const float *values) { return *(const LooseLanes *)values; } /* not aligned */
static inline void lanes_store(float *values, Lanes lanes) { *(Lanes *)values = lanes; }
static inline Lanes lanes_dot(LaneVec a, LaneVec b) { return lanes_madd(a.x, b.x, lanes_madd(a.y, b.y, a.z * b.z)); }

static size_t search(const MeshNode *nodes, const FloatBounds *bounds, int32_t *queue, int32_t *found) {
    LaneVec low = {lanes_of(bounds->min[0]), lanes_of(bounds->min[1]), lanes_of(bounds->min[2])};
    LaneVec high = {lanes_of(bounds->max[0]), lanes_of(bounds->max[1]), lanes_of(bounds->max[2])};
    size_t queued = 1, count = 0;
    queue[0] = ~0;
    for (size_t next = 0; next < queued; next++) {
        prefetch(&nodes[~queue[next + (next + 1 < queued)]], sizeof *nodes);
        const MeshNode *node = &nodes[~queue[next]];
        Lanes x = lanes_max(lanes_load(node->min[0]) - high.x, low.x - lanes_load(node->max[0]));
        Lanes y = lanes_max(lanes_load(node->min[1]) - high.y, low.y - lanes_load(node->max[1]));
        Lanes z = lanes_max(lanes_load(node->min[2]) - high.z, low.z - lanes_load(node->max[2]));
        LaneIds children = *(const LaneIds *)node->child;
        unsigned met = lanes_at_most(lanes_max(lanes_max(x, y), z), lanes_of(0)), inner = lanes_negative(children);
        queued += lanes_append(queue + queued, children, met & inner);
        count += lanes_append(found + count, children, met & ~inner);
    }
    return count;
}

static uint64_t overlap(const Boxes *boxes, const Bounds *bounds) {
    LaneVec low = {lanes_of((float)bounds->min.x), lanes_of((float)bounds->min.y), lanes_of((float)bounds->min.z)};
    LaneVec high = {lanes_of((float)bounds->max.x), lanes_of((float)bounds->max.y), lanes_of((float)bounds->max.z)};
    uint64_t met = 0;
    for (size_t at = 0; at < boxes->count; at += LANES) {
        Lanes x = lanes_max(loose_load(boxes->min[0] + at) - high.x, low.x - loose_load(boxes->max[0] + at));
        Lanes y = lanes_max(loose_load(boxes->min[1] + at) - high.y, low.y - loose_load(boxes->max[1] + at));
        Lanes z = lanes_max(loose_load(boxes->min[2] + at) - high.z, low.z - loose_load(boxes->max[2] + at));
        met |= (uint64_t)lanes_at_most(lanes_max(lanes_max(x, y), z), lanes_of(0)) << at;
    }
    return met & UINT64_MAX >> (MAX_BOXES - boxes->count);
}

/* However rounding has turned the plane, it is placed so that the whole triangle lies behind it. */
static inline void pack_edge(PlaneBlock *block, int plane, LaneVec normal, LaneVec from, LaneVec to, LaneVec third,
                             Lanes rounding) {
    LaneVec edge = {to.x - from.x, to.y - from.y, to.z - from.z};
    Lanes shrink = 1.0F / lanes_sqrt(lanes_dot(edge, edge) + 1e-12F);
    LaneVec out = {(edge.y * normal.z - edge.z * normal.y) * shrink, (edge.z * normal.x - edge.x * normal.z) * shrink,
                   (edge.x * normal.y - edge.y * normal.x) * shrink};
    lanes_store(block->plane[plane].x, out.x);
    lanes_store(block->plane[plane].y, out.y);
    lanes_store(block->plane[plane].z, out.z);
    lanes_store(block->plane[plane].shift, -rounding - lanes_max(lanes_dot(out, from), lanes_dot(out, third)));
}

static void pack(PlaneBlock *block, const PrimitiveRef *triangles, size_t count, const Vec3 *origin) {
    const Triangle less = {{0, 0, 0}, {*origin, *origin, *origin}};
    for (size_t first = 0; first < count; first += LANES, block++) {
        const double *rows[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            rows[lane] = (const double *)&triangles[first + lane < count ? first + lane : first].geometry->triangle;
        Lanes field[12];
        lanes_gather(rows, (const double *)&less, field);
        LaneVec normal = {field[0], field[1], field[2]}, a = {field[3], field[4], field[5]},
                b = {field[6], field[7], field[8]}, c = {field[9], field[10], field[11]};
        Lanes rounding =
            lanes_sqrt(lanes_max(lanes_max(lanes_dot(a, a), lanes_dot(b, b)), lanes_dot(c, c))) * EDGE_ROUNDING;
        /* In doubles, since a floor must be told from the skin above it however far off its corners are. */
        LaneIds unused = (LaneIds){0, 1, 2, 3, 4, 5, 6, 7} >= (int32_t)(count - first);
        lanes_store(block->plane[0].shift,
                    lanes_sides(rows, origin) + (Lanes)(unused & (LaneIds)lanes_of(OUT_OF_REACH)));
        lanes_store(block->plane[0].x, normal.x);
        lanes_store(block->plane[0].y, normal.y);
        lanes_store(block->plane[0].z, normal.z);
        pack_edge(block, 1, normal, a, b, c, rounding);
        pack_edge(block, 2, normal, b, c, a, rounding);
        pack_edge(block, 3, normal, c, a, b, rounding);
    }
}

static inline LaneVec normal_of(const PlaneBlock *block, int plane) {
    return (LaneVec){lanes_load(block->plane[plane].x), lanes_load(block->plane[plane].y),
                     lanes_load(block->plane[plane].z)};
}

static inline Lanes side_of(const PlaneBlock *block, int plane, LaneVec point) {
    LaneVec normal = normal_of(block, plane);
    return lanes_madd(
        normal.x, point.x,
        lanes_madd(normal.y, point.y, lanes_madd(normal.z, point.z, lanes_load(block->plane[plane].shift))));
}

/* These are the distances from an upright axis to the planes of eight triangles. An edge's plane is square to the
 * face's, so a distance from each adds up as the sides of a right angle do. */
typedef struct AxisDistances {
    Lanes low;       /* the base's side of the face's plane */
    Lanes face;      /* the least distance of the whole axis from that plane */
    Lanes distance2; /* a bound for the whole axis, squared */
    Lanes base2;     /* and one for the base alone, which lies along `away` */
    LaneVec away;
} AxisDistances;

static inline AxisDistances axis_distances(const PlaneBlock *block, LaneVec base, Lanes height) {
    Lanes none = lanes_of(0), least_edge = none, edge = none, low = side_of(block, 0, base);
    LaneVec normal = normal_of(block, 0), outward = normal;
#pragma GCC unroll 3
    for (int plane = 1; plane <= 3; plane++) {
        Lanes side = side_of(block, plane, base);
        LaneVec own = normal_of(block, plane);
        LaneIds further = side > edge;
        outward = plane == 1
                      ? own
                      : (LaneVec){lanes_choose(further, own.x, outward.x), lanes_choose(further, own.y, outward.y),
                                  lanes_choose(further, own.z, outward.z)};
        edge = lanes_max(edge, side);
        least_edge = lanes_max(least_edge, lanes_min(side, lanes_madd(own.z, height, side)));
    }
    Lanes face = lanes_max(lanes_max(low, -lanes_madd(normal.z, height, low)), none);
    LaneVec away = {lanes_madd(normal.x, low, outward.x * edge), lanes_madd(normal.y, low, outward.y * edge),
                    lanes_madd(normal.z, low, outward.z * edge)};
    return (AxisDistances){low, face, lanes_madd(face, face, least_edge * least_edge),
                           lanes_madd(low, low, edge * edge), away};
}

/* Where the way from a triangle to the base leads up, no part of the axis is nearer than the base. */
static size_t cull(const PlaneBlock *block, size_t block_count, const UprightAxis *axis, int32_t *found) {
    LaneVec base = {lanes_of(axis->x), lanes_of(axis->y), lanes_of(axis->z)};
    Lanes height = lanes_of(axis->height), reach2 = lanes_of(axis->reach2), rise = lanes_of(axis->min_normal_z);
    LaneIds ids = {0, 1, 2, 3, 4, 5, 6, 7};
    size_t count = 0;
    for (const PlaneBlock *end = block + block_count; block < end; block++, ids += LANES) {
        AxisDistances distances = axis_distances(block, base, height);
        unsigned near =
            lanes_at_most(lanes_choose(distances.away.z >= 0, distances.base2, distances.distance2), reach2);
        count += lanes_append(found + count, ids, near & lanes_at_most(rise, lanes_load(block->plane[0].z)));
    }
    return count;
}

/* Each triangle has three bounds, and the best counts: its distance, its face's plane, and the plane that it lies
 * behind as seen from the base. */
static float clearance(const PlaneBlock *block, size_t block_count, const UprightAxis *axis, const StepRun *stride) {
    LaneVec base = {lanes_of(axis->x), lanes_of(axis->y), lanes_of(axis->z)};
    LaneVec back = {lanes_of(-stride->x), lanes_of(-stride->y), lanes_of(-stride->z)};
    Lanes height = lanes_of(axis->height), reach = lanes_of(stride->reach), none = lanes_of(0),
          least = lanes_of(OUT_OF_REACH);
    Lanes inherited = lanes_of(PACE_ROUNDING / stride->per_length);
    for (const PlaneBlock *end = block + block_count; block < end; block++) {
        AxisDistances distances = axis_distances(block, base, height);
        Lanes by_distance = (lanes_sqrt(distances.distance2) - reach) * stride->per_length;
        Lanes closing = lanes_dot(normal_of(block, 0), back);
        Lanes by_face = (distances.face - reach) /
                        (lanes_max(lanes_choose(distances.low > 0, closing, -closing), none) + inherited);
        Lanes size = lanes_sqrt(distances.base2) + LEAST_SIZE;
        Lanes gap = lanes_madd(lanes_min(distances.away.z, none), height, distances.base2) - reach * size;
        Lanes by_sight = gap / lanes_madd(inherited, size, lanes_max(lanes_dot(distances.away, back), none));
        least = lanes_min(least, lanes_max(lanes_max(by_distance, by_face), by_sight));
    }
    least = lanes_min(least, __builtin_shufflevector(least, least, 4, 5, 6, 7, 0, 1, 2, 3));
    least = lanes_min(least, __builtin_shufflevector(least, least, 2, 3, 0, 1, 6, 7, 4, 5));
    return least[0] < least[1] ? least[0] : least[1];
}

/* A bit for each child that the walk meets, and when. */
static inline unsigned meet_children(const MeshWalk *walk, const MeshNode *node, Lanes *enter) {
    Lanes leave = lanes_of(walk->limit);
    *enter = lanes_of(0);
    for (int k = 0; k < 3; k++) {
        bool back = walk->pace[k] < 0;
        *enter = lanes_max(*enter, (lanes_load(back ? node->max[k] : node->min[k]) - walk->lead[k]) * walk->pace[k]);
        leave = lanes_min(leave, (lanes_load(back ? node->min[k] : node->max[k]) - walk->trail[k]) * walk->pace[k]);
    }
    return lanes_at_most(*enter, leave);
}

/* Returns the nearest of the children that were met, and stacks the others, the furthest first. */
static inline int32_t nearest_child(MeshWalk *walk, int *depth, const MeshNode *node, unsigned met, Lanes enter) {
    struct WalkStep *stack = walk->stack, nearest = {node->child[__builtin_ctz(met)], enter[__builtin_ctz(met)]};
    for (int first = *depth; (met &= met - 1);) {
        struct WalkStep pair[] = {nearest, {node->child[__builtin_ctz(met)], enter[__builtin_ctz(met)]}};
        bool nearer = pair[1].time < pair[0].time;
        nearest = pair[nearer];
        int at = (*depth)++;
        for (; at > first && stack[at - 1].time < pair[!nearer].time; at--) stack[at] = stack[at - 1];
        stack[at] = pair[!nearer];
    }
    return nearest.child;
}

static int32_t walk_on(MeshWalk *walk) {
    for (int depth = walk->depth; depth > 0;) {
        struct WalkStep step = walk->stack[--depth];
        if (step.time > walk->limit) continue;
        int32_t child = step.child;
        while (child < 0) {
            const MeshNode *node = &walk->nodes[~child];
            Lanes enter;
            unsigned met = meet_children(walk, node, &enter);
            if (!met) break;
            child = nearest_child(walk, &depth, node, met, enter);
        }
        walk->depth = depth;
        if (child >= 0) return child;
    }
    return -1;
}

/* Nothing here is fused, so that every set of kernels finds the very same ones. */
static size_t meet(const Cylinders *all, const Range *range, size_t range_count, const Cylinder *one, int32_t *found,
                   size_t enough) {
    Cylinder own = *one;
    Cylinders others = *all;
    size_t count = 0;
    for (const Range *end = range + range_count; range < end; range++) {
        uint32_t at = range->first;
        do {
            Lanes x = loose_load(others.x + at) - own.x, y = loose_load(others.y + at) - own.y;
            Lanes reach = loose_load(others.radius + at) + own.radius;
            Lanes apart = lanes_max(loose_load(others.low + at) - own.high, own.low - loose_load(others.high + at));
            unsigned met = lanes_at_most(lanes_max(x * x + y * y - reach * reach, apart), lanes_of(0));
            uint32_t left = range->end - at;
            count += lanes_append(found + count, (LaneIds) * (const LooseLanes *)(others.index + at),
                                  met & ((1U << (left < LANES ? left : LANES)) - 1));
            if (count >= enough) return count;
        } while ((at += LANES) < range->end);
    }
    return count;
}

#define KERNELS_NAMED(name)                                                                                            \
    { name, search, overlap, pack, cull, clearance, walk_on, meet, triangle_nearest, drop_on_edges, deepest }

#endif
