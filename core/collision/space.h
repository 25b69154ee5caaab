/* The scene as one capsule sees it: in the capsule's own frame, where it is upright, and through its cache. */
#ifndef GAIT_COLLISION_SPACE_H
#define GAIT_COLLISION_SPACE_H

#include "collision/scene.h"
#include "support/inlining.h"
#include "support/pool.h"
#include "support/prefetch.h"

#define VICINITY_SPARE 1 /* cm around the capsule that its vicinity speaks for too */

/* The facets near one capsule, kept from tick to tick. It only rejects, and lists what is left in one fixed order, so
 * its size and history change no result. All zeros is an empty one. */
typedef struct Vicinity {
    Vec3 centre, half;  /* the box in which an axis may lie */
    PlaneBlock *blocks; /* about `centre`; the start of one chunk that holds the facets and their copies too */
    FacetRef *facets;   /* triangles, then rods */
    uint32_t triangle_count, rod_count;
    float rounding; /* cm; more than floats can be wrong by in the box */
    uint32_t chunk_size;
} Vicinity;

/* A body that is being copied into a vicinity. */
typedef struct Visit {
    const Body *body;
    size_t end; /* of its facets in the list */
} Visit;

/* One thread's working memory. */
typedef struct SpaceScratch {
    ARRAY(int32_t) queue, found;
    ARRAY(Visit) visits;
    bool ran_out; /* of memory, so that an answer may have missed something */
} SpaceScratch;

typedef struct Space {
    const Scene *scene;
    Pool *pool;
    SpaceScratch *scratch;
    Vicinity *vicinity;
    const Rotation *frame; /* the capsule's axes in the world, or NULL where they are the world's */
    uint32_t layers;       /* that block it */
    double time;           /* of the tick, at which moving bodies are seen */
    double radius, height; /* of the capsule and of its axis */
    const Facet *guests;   /* obstacles that are not in the scene */
    size_t guest_count;
    /* A refill covers the axis at `home`, `depth` below it and some ticks of `pace` ahead. These change only how often
     * one is needed.
     */
    const Vec3 *home;
    Vec3 pace;
    double depth;
} Space;

/* A facet that reaches into the capsule. */
typedef struct Touch {
    Nearest nearest;
    Facet facet;
} Touch;

static inline Vec3 space_to_world(const Space *space, Vec3 v) { return space->frame ? rotate(space->frame, v) : v; }
static inline Vec3 space_from_world(const Space *space, Vec3 v) { return space->frame ? unrotate(space->frame, v) : v; }

static inline Bounds frame_bounds_to_world(const Rotation *frame, Bounds bounds) {
    return frame ? transform_bounds(&(Transform){*frame, {0, 0, 0}}, bounds) : bounds;
}

static inline void vicinity_forget(Vicinity *vicinity) { vicinity->half = (Vec3){0, 0, 0}; }
void vicinity_release(Vicinity *vicinity, Pool *pool);
void space_scratch_free(SpaceScratch *scratch);

/* Around all that the vicinity speaks for, in the capsule's frame. */
static inline Bounds vicinity_bounds(const Vicinity *vicinity, double radius) {
    return bounds_grown(bounds_around(vicinity->centre, vicinity->half), radius + VICINITY_SPARE);
}

static inline bool vicinity_covers(const Vicinity *vicinity, Vec3 base, double height) {
    double beyond_x = fabs(base.x - vicinity->centre.x) - vicinity->half.x;
    double beyond_y = fabs(base.y - vicinity->centre.y) - vicinity->half.y;
    double beyond_z = fabs(base.z + height / 2 - vicinity->centre.z) + height / 2 - vicinity->half.z;
    return greater(greater(beyond_x, beyond_y), beyond_z) < 0;
}

static inline size_t vicinity_block_count(const Vicinity *vicinity) {
    return (vicinity->triangle_count + LANES - 1) / LANES;
}

static inline void vicinity_prefetch(const Vicinity *vicinity) {
    for (size_t i = 0; i < vicinity_block_count(vicinity); i++) prefetch(&vicinity->blocks[i], sizeof(PlaneBlock));
}

/* Makes the vicinity cover the upright axis. */
void space_refill(Space *space, Vec3 base, double height);

/* How many times the capsule can surely go by `step` from `base`, with nothing of the scene within `reach` of its axis
 * at any stop. Negative unless that is sure of `base` itself. */
double space_runway(Space *space, Vec3 base, Vec3 step, double reach);

/* True only if that is so of every place from `first` to `last`. */
bool space_is_clear(Space *space, Vec3 first, Vec3 last, double reach);

/* The facets that may be within `reach`, which is at most VICINITY_SPARE more than the radius, of the upright axis.
 * Triangles whose normals rise less than `least_rise` may be left out. The list is good until the space is next asked
 * anything, and the caller may reorder it. */
Suspects space_suspects(Space *space, Vec3 base, double height, double reach, double least_rise);

static inline FacetRef space_facet(const Space *space, int32_t suspect) {
    return suspect >= 0 ? space->vicinity->facets[suspect] : facet_ref(&space->guests[~suspect]);
}

static inline Nearest space_nearest(const Space *space, FacetRef facet, Vec3 base, double height) {
    return facet_nearest(space->scene->kernels, facet, base, height);
}

static inline bool space_drop(const Space *space, FacetRef facet, Vec2 at, Rest *rest) {
    return facet_drop(space->scene->kernels, facet, at, space->radius, rest);
}

/* The facet that is nearest to the axis, if any is nearer than `reach`. Of equals, the tallest. A guest comes before
 * all else, since it is the cheapest to find. */
bool space_deepest(Space *space, Vec3 base, double height, double reach, Touch *touch);

/* The body of lowest id that has the point inside it, or NULL. */
const Body *space_enclosing(const Space *space, Vec3 point);

/* Whether the straight way meets a body, other than one that has `from` inside it. */
bool space_way_is_barred(const Space *space, Vec3 from, Vec3 to);

#endif
