/* This file lists the loops that are worth vector instructions. Each processor has its own set, and every set leads to
 * the same bits. The kernels in kernels_body.h work in floats, and only ever reject what is surely out of reach. Those
 * in kernels_exact.h work in doubles. */
#ifndef GAIT_COLLISION_KERNELS_H
#define GAIT_COLLISION_KERNELS_H

#include "collision/mesh_tree.h"
#include "collision/primitive.h"

/* Eight triangles, each as the plane of its face and the outward planes of its edges, about some nearby origin. */
typedef struct PlaneBlock {
    struct {
        _Alignas(32) float x[LANES];
        float y[LANES], z[LANES], shift[LANES]; /* the origin's side */
    } plane[4];
} PlaneBlock;

/* An upright axis, measured from the blocks' origin. */
typedef struct UprightAxis {
    float x, y, z, height;
    float reach2;       /* how near a triangle must come, squared */
    float min_normal_z; /* triangles whose normal has a lower z are rejected */
} UprightAxis;

/* A straight run of equal steps. */
typedef struct StepRun {
    float x, y, z;
    float per_length; /* 1 / the length of a step */
    float reach;      /* how near a triangle may come */
} StepRun;

/* A box that moves through a mesh's tree, nearest children first. Times are fractions of its way. */
typedef struct MeshWalk {
    const MeshNode *nodes;
    float lead[3], trail[3]; /* where its front and back start, along each axis */
    float pace[3];           /* 1 / way */
    float limit;             /* the caller lowers it as it finds hits */
    int depth;
    struct WalkStep {
        int32_t child;
        float time;
    } stack[MESH_TREE_MAX_DEPTH * LANES];
} MeshWalk;

typedef struct Cylinder {
    float x, y, radius, low, high;
} Cylinder;

/* These are many cylinders, stored as one array for each member. The arrays can be read LANES past their ends. */
typedef struct Cylinders {
    float *x, *y, *radius, *low, *high;
    int32_t *index;
} Cylinders;

typedef struct Range {
    uint32_t first, end;
} Range;

enum { MAX_BOXES = 64 };

/* These are some boxes, stored as one array for each member. Each bound is rounded to the nearest float, which keeps
 * its order among others that are rounded alike. */
typedef struct Boxes {
    size_t count;
    float min[3][MAX_BOXES], max[3][MAX_BOXES];
} Boxes;

/* Candidates are indices into a list of primitives. */
typedef struct Candidates {
    int32_t *items;
    size_t count;
} Candidates;

/* Lists are written eight at a time, so each needs room for LANES more than it can come to hold. */
typedef struct Kernels {
    const char *name;

    /* Lists the triangles whose boxes meet `bounds`. Any two come in the same order whatever the bounds. */
    size_t (*search)(const MeshNode *nodes, const FloatBounds *bounds, int32_t *queue, int32_t *found);

    /* Returns a bit for each box that may meet `bounds`. There is at least one box. */
    uint64_t (*overlap)(const Boxes *boxes, const Bounds *bounds);

    /* Fills a block for every eight triangles. The lanes left over are out of every reach. */
    void (*pack)(PlaneBlock *blocks, const PrimitiveRef *triangles, size_t count, const Vec3 *origin);

    /* Lists in order the triangles that may be within reach of the axis. */
    size_t (*cull)(const PlaneBlock *blocks, size_t block_count, const UprightAxis *axis, int32_t *found);

    /* Returns how many steps the axis can surely take before a triangle comes within reach. The result is negative if
     * one may be within reach already. */
    float (*clearance)(const PlaneBlock *blocks, size_t block_count, const UprightAxis *axis, const StepRun *run);

    /* The next triangle whose box the walk meets within its limit, or -1 at the end. */
    int32_t (*walk)(MeshWalk *walk);

    /* Lists the indices of the cylinders in `ranges` that overlap `one`, until it has `enough`. */
    size_t (*meet)(const Cylinders *all, const Range *ranges, size_t range_count, const Cylinder *one, int32_t *found,
                   size_t enough);

    /* The remaining kernels are exact. Their axis is upright: it starts at (`at`, `z`) and is `height` long. */
    void (*nearest)(const Triangle *triangle, Vec2 at, double z, double height, Nearest *nearest);
    bool (*drop_on_edges)(const Triangle *triangle, Vec2 at, double radius, GroundHit *hit);

    /* Returns the candidate with the lowest contact_rank among those nearer than `reach`, or -1. */
    int32_t (*deepest)(const PrimitiveRef *triangles, Candidates candidates, Vec2 at, double z, double height,
                       double reach, Nearest *nearest);
} Kernels;

static inline Nearest primitive_nearest(const Kernels *kernels, PrimitiveRef primitive, Vec3 base, double height) {
    if (tag_is_round(primitive.tag)) return capsule_nearest(&primitive.geometry->capsule, base, height);
    if (tag_is_obstacle(primitive.tag)) return half_space_nearest(&primitive.geometry->half_space, base, height);
    Nearest nearest;
    kernels->nearest(&primitive.geometry->triangle, flat(base), base.z, height, &nearest);
    return nearest;
}

static inline bool primitive_drop(const Kernels *kernels, PrimitiveRef primitive, Vec2 at, double radius,
                                  GroundHit *hit) {
    if (tag_is_round(primitive.tag)) return capsule_drop(&primitive.geometry->capsule, at, radius, hit);
    if (tag_is_obstacle(primitive.tag)) return half_space_drop(&primitive.geometry->half_space, at, radius, hit);
    const Triangle *triangle = &primitive.geometry->triangle;
    return triangle_drop_on_face(triangle, at, radius, hit) || kernels->drop_on_edges(triangle, at, radius, hit);
}

extern const Kernels PORTABLE_KERNELS;

/* The fastest that this processor runs. */
const Kernels *best_kernels(void);

#endif
