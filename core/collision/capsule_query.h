/* This file answers one capsule's questions about the scene: what is near it, what it penetrates, and how far it can
 * surely go. It works in the capsule's own frame, where the capsule is upright, and it keeps a cache of the nearby
 * triangles, because a capsule asks many times about nearly the same place. */
#ifndef GAIT_COLLISION_CAPSULE_QUERY_H
#define GAIT_COLLISION_CAPSULE_QUERY_H

#include "collision/scene.h"
#include "support/inlining.h"
#include "support/pool.h"
#include "support/prefetch.h"

#define CACHE_MARGIN 1 /* cm around the capsule that its cache covers too */

/* The cache keeps the primitives near one capsule from tick to tick. It only rejects candidates, and lists the rest in
 * one fixed order, so its size and history change no result. All zeros is an empty cache. */
typedef struct TriangleCache {
    Vec3 centre, half;  /* the box in which an axis may lie */
    PlaneBlock *blocks; /* about `centre`; the start of one chunk that holds the primitives and their copies too */
    PrimitiveRef *primitives; /* triangles, then capsules */
    uint32_t triangle_count, capsule_count;
    float rounding; /* cm; more than floats can be wrong by in the box */
    uint32_t chunk_size;
    uint64_t note; /* what the caller knows of the box; it becomes 0 when the box changes */
} TriangleCache;

/* A body that is being copied into a cache. */
typedef struct CachedBody {
    const Body *body;
    size_t end; /* of its primitives in the list */
} CachedBody;

/* One thread's working memory. */
typedef struct QueryScratch {
    ARRAY(int32_t) queue, found;
    ARRAY(CachedBody) bodies;
    ARRAY(const Body *) one_way_bodies;
    ARRAY(PrimitiveTag) solid_one_ways; /* the caller's choice; all other triangles of one-way bodies are hidden */
    bool ran_out;                       /* of memory, so that an answer may have missed something */
} QueryScratch;

typedef struct CapsuleQuery {
    const Scene *scene;
    Pool *pool;
    QueryScratch *scratch;
    TriangleCache *cache;
    const Rotation *frame;      /* the capsule's axes in the world, or NULL where they are the world's */
    uint32_t layers;            /* the layers that block the capsule */
    double time;                /* when in the tick, from 0 to 1, moving bodies are seen */
    double radius, height;      /* of the capsule and of its axis */
    const Primitive *obstacles; /* extra primitives from the caller, such as other pawns */
    size_t obstacle_count;
    /* These two say where the capsule is likely to go. A refill covers the axis at `home` and some ticks of
     * `tick_move` ahead. They affect only how often the cache is refilled, never an answer. */
    const Vec3 *home;
    Vec3 tick_move;
} CapsuleQuery;

/* A primitive that reaches into the capsule. */
typedef struct Penetration {
    Nearest nearest;
    Primitive primitive;
} Penetration;

static inline Vec3 query_to_world(const CapsuleQuery *query, Vec3 v) {
    return query->frame ? rotate(query->frame, v) : v;
}
static inline Vec3 query_from_world(const CapsuleQuery *query, Vec3 v) {
    return query->frame ? unrotate(query->frame, v) : v;
}

/* Where the body is, in the capsule's frame and at the query's time. */
Transform query_transform_of(const CapsuleQuery *query, const Body *body);

static inline Bounds frame_bounds_to_world(const Rotation *frame, Bounds bounds) {
    return frame ? transform_bounds(&(Transform){*frame, {0, 0, 0}}, bounds) : bounds;
}

static inline void cache_invalidate(TriangleCache *cache) {
    cache->half = (Vec3){0, 0, 0};
    cache->note = 0;
}
void cache_release(TriangleCache *cache, Pool *pool);
void query_scratch_free(QueryScratch *scratch);

/* The box around all that the cache covers, in the capsule's frame. */
static inline Bounds cache_bounds(const TriangleCache *cache, double radius) {
    return bounds_grown(bounds_around(cache->centre, cache->half), radius + CACHE_MARGIN);
}

static inline bool cache_covers(const TriangleCache *cache, Vec3 base, double height, double spread) {
    double beyond_x = fabs(base.x - cache->centre.x) - cache->half.x;
    double beyond_y = fabs(base.y - cache->centre.y) - cache->half.y;
    double beyond_z = fabs(base.z + height / 2 - cache->centre.z) + height / 2 - cache->half.z;
    return greater(greater(beyond_x, beyond_y), beyond_z) < -spread;
}

static inline size_t cache_block_count(const TriangleCache *cache) {
    return (cache->triangle_count + LANES - 1) / LANES;
}

static inline void cache_prefetch(const TriangleCache *cache) {
    prefetch(cache->blocks, cache_block_count(cache) * (sizeof(PlaneBlock) + LANES * sizeof(PrimitiveRef)));
}

static inline void cache_prefetch_triangles(const TriangleCache *cache) {
    for (size_t i = 0; i < cache->triangle_count; i++) prefetch(cache->primitives[i].geometry, sizeof(Triangle));
}

/* Makes the cache cover the upright axis, and all within `spread` of it. */
void query_refill(CapsuleQuery *query, Vec3 base, double height, double spread);

/* Returns how many times the capsule can surely move by `step` from `base`, with nothing of the scene within `reach` of
 * its axis after any of them. The result is negative if `base` itself may not be clear. */
double query_clearance(CapsuleQuery *query, Vec3 base, Vec3 step, double reach);

/* Returns true only if nothing of the scene is within `reach` of the axis anywhere from `first` to `last`. */
bool query_is_clear(CapsuleQuery *query, Vec3 first, Vec3 last, double reach);

/* Lists the primitives that may be within `reach` of the upright axis. Triangles whose normal has a z below
 * `min_normal_z` may be left out. The list is valid until the next query, and the caller may change it. */
Candidates query_candidates(CapsuleQuery *query, Vec3 base, double height, double reach, double min_normal_z);

/* The same for triangles alone, with the hidden ones too. */
Candidates query_all_candidates(CapsuleQuery *query, Vec3 base, double height, double reach, double min_normal_z);

/* A candidate is an index into the cache or, if it is negative, the complement of an index into the obstacles. */
static inline PrimitiveRef query_primitive(const CapsuleQuery *query, int32_t candidate) {
    return candidate >= 0 ? query->cache->primitives[candidate] : primitive_ref(&query->obstacles[~candidate]);
}

static inline Nearest query_nearest(const CapsuleQuery *query, PrimitiveRef primitive, Vec3 base, double height) {
    return primitive_nearest(query->scene->kernels, primitive, base, height);
}

/* Drops the capsule's lower sphere straight down at `at` onto one primitive. Returns false if it falls past. */
static inline bool query_drop(const CapsuleQuery *query, PrimitiveRef primitive, Vec2 at, GroundHit *hit) {
    return primitive_drop(query->scene->kernels, primitive, at, query->radius, hit);
}

/* Finds the primitive that is nearest to the axis, if any is nearer than `reach`. The tallest wins a tie. An obstacle
 * within reach is returned even if a triangle is nearer, since obstacles are the cheapest to test. */
bool query_deepest(CapsuleQuery *query, Vec3 base, double height, double reach, Penetration *penetration);

/* The two below pass over one-way bodies. */

/* The body of lowest id that has the point inside it, or NULL. */
const Body *query_enclosing(const CapsuleQuery *query, Vec3 point);

/* Whether the straight way meets a body, other than one that has `from` inside it. */
bool query_way_is_barred(const CapsuleQuery *query, Vec3 from, Vec3 to);

#endif
