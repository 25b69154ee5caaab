/* The loops that are worth vector instructions. They work in floats, and only ever reject what is surely out of reach,
 * so every set of kernels leads to the same bits. kernels_body.h has their one source. */
#ifndef GAIT_COLLISION_KERNELS_H
#define GAIT_COLLISION_KERNELS_H

#include "collision/facet.h"
#include "collision/mesh_tree.h"

/* Eight triangles, each as the plane of its face and the outward planes of its edges, about some nearby origin. */
typedef struct PlaneBlock {
    struct {
        _Alignas(32) float x[LANES];
        float y[LANES], z[LANES], offset[LANES];
    } plane[4];
} PlaneBlock;

/* An upright axis, measured from the blocks' origin. */
typedef struct Column {
    float x, y, z, height;
    float reach2;     /* how near a triangle must come, squared */
    float least_rise; /* of a triangle's normal */
} Column;

/* A plane `depth` below a column's base, along `normal`. A triangle stays behind it if its own plane does, out to
 * `extent` from the base along each axis. */
typedef struct Underlay {
    float normal[3], depth, extent;
} Underlay;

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

/* Lists are written eight at a time, so each needs room for LANES more than it can come to hold. */
typedef struct Kernels {
    const char *name;

    /* Lists the triangles whose boxes meet `bounds`. Any two come in the same order whatever the bounds. */
    size_t (*search)(const MeshNode *nodes, const FloatBounds *bounds, int32_t *queue, int32_t *found);

    /* Fills a block for every eight triangles. The lanes left over are out of every reach. */
    void (*pack)(PlaneBlock *blocks, const FacetRef *triangles, size_t count, const Vec3 *origin);

    /* Lists in order the triangles that may be within reach of the column. */
    size_t (*cull)(const PlaneBlock *blocks, size_t block_count, const Column *column, int32_t *found);

    /* The least that the column's distance to any triangle can be, squared. It leaves out those that stay behind a
     * plane. */
    float (*clearance)(const PlaneBlock *blocks, size_t block_count, const Column *column, const Underlay *underlay);

    /* The next triangle whose box the walk meets within its limit, or -1 at the end. */
    int32_t (*walk)(MeshWalk *walk);
} Kernels;

extern const Kernels PORTABLE_KERNELS;

/* The fastest that this processor runs. */
const Kernels *best_kernels(void);

#endif
