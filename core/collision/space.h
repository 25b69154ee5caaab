/* The scene as one capsule sees it: in the capsule's own frame, where it is upright, and through its cache. */
#ifndef GAIT_COLLISION_SPACE_H
#define GAIT_COLLISION_SPACE_H

#include "collision/scene.h"
#include "support/inlining.h"
#include "support/pool.h"

/* Places for an axis's base at which the capsule touches nothing of its vicinity: those that are within `room` of
 * `centre` and do not lie behind it along `normal`. It is measured from the vicinity's centre. */
typedef struct Bubble {
    float centre[3], room2, normal[3];
} Bubble;

/* The facets near one capsule, kept from tick to tick. It only rejects, and lists what is left in one fixed order, so
 * its size and history change no result. All zeros is an empty one. */
typedef struct Vicinity {
    Vec3 centre, half;  /* the box in which an axis may lie */
    PlaneBlock *blocks; /* about `centre`; the start of one chunk that holds the facets and their copies too */
    FacetRef *facets;   /* triangles, then rods */
    uint32_t triangle_count, rod_count;
    float rounding; /* cm; more than floats can be wrong by in the box */
    uint32_t chunk_size;
    Bubble bubble;
    float spread; /* a factor on the box's size, which grows where there is little to hold */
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
    return bounds_grown(bounds_around(vicinity->centre, vicinity->half), radius + 1);
}

static inline bool vicinity_covers(const Vicinity *vicinity, Vec3 base, double height) {
    double beyond_x = fabs(base.x - vicinity->centre.x) - vicinity->half.x;
    double beyond_y = fabs(base.y - vicinity->centre.y) - vicinity->half.y;
    double beyond_z = fabs(base.z + height / 2 - vicinity->centre.z) + height / 2 - vicinity->half.z;
    return greater(greater(beyond_x, beyond_y), beyond_z) < 0;
}

/* Makes the vicinity cover the upright axis. */
void space_refill(Space *space, Vec3 base, double height);

/* cm that a capsule which is clear may reach into something. */
#define CLEAR_WITHIN 0.009F

/* Makes the bubble one about `base`, which stands on a plane with this normal or else has a zero one. False if the
 * capsule is not surely clear there. */
bool space_blow_bubble(Space *space, Vec3 base, const Vec3 *floor_normal);

/* True only if the whole capsule is clear of the scene. It is cheap where there is room, and for a run along one plane.
 */
static inline bool space_is_clear(Space *space, Vec3 base, const Vec3 *floor_normal) {
    const Vicinity *vicinity = space->vicinity;
    const Bubble *bubble = &vicinity->bubble;
    if (!vicinity_covers(vicinity, base, space->height)) space_refill(space, base, space->height);
    Vec3 offset = sub(base, vicinity->centre);
    float x = (float)offset.x - bubble->centre[0], y = (float)offset.y - bubble->centre[1],
          z = (float)offset.z - bubble->centre[2];
    float ahead = x * bubble->normal[0] + y * bubble->normal[1] + z * bubble->normal[2];
    if (x * x + y * y + z * z < bubble->room2 && ahead >= vicinity->rounding - CLEAR_WITHIN / 2) return true;
    return space_blow_bubble(space, base, floor_normal);
}

/* The facets that may be within `reach`, which is at most the radius, of the upright axis. Triangles whose normals rise
 * less than `least_rise` may be left out. The list is good until the space is next asked anything, and the caller may
 * reorder it. */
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

/* The facet that is nearest to the axis, if any is nearer than `reach`. Of equals, the tallest. */
bool space_deepest(Space *space, Vec3 base, double height, double reach, Touch *touch);

/* The body of lowest id that has the point inside it, or NULL. */
const Body *space_enclosing(const Space *space, Vec3 point);

/* Whether the straight way meets a body, other than one that has `from` inside it. */
bool space_way_is_barred(const Space *space, Vec3 from, Vec3 to);

#endif
