/* This file builds a fixed tree of boxes over a shape's triangles. A node has eight children, so that one vector
 * operation tests them all. */
#ifndef GAIT_COLLISION_MESH_TREE_H
#define GAIT_COLLISION_MESH_TREE_H

#include "math/vec.h"

enum { LANES = 8, MESH_TREE_MAX_DEPTH = 40 };

/* A box in floats, rounded outward. */
typedef struct FloatBounds {
    float min[3], max[3];
} FloatBounds;

/* A child is a triangle's index, or ~ a node's. An unused lane has a box from +infinity to -infinity. */
typedef struct MeshNode {
    _Alignas(32) float min[3][LANES];
    float max[3][LANES];
    int32_t child[LANES];
} MeshNode;

typedef struct MeshTree {
    MeshNode *nodes; /* the root first */
    size_t node_count;
} MeshTree;

typedef struct MeshItem {
    FloatBounds bounds;
    uint32_t source;
} MeshItem;

/* Widens by more than the rounding to float can take away. */
static inline FloatBounds float_bounds(Bounds b) {
    const double part = 0x1p-23, least = 1e-5;
    return (FloatBounds){
        {(float)(b.min.x - (fabs(b.min.x) * part + least)), (float)(b.min.y - (fabs(b.min.y) * part + least)),
         (float)(b.min.z - (fabs(b.min.z) * part + least))},
        {(float)(b.max.x + (fabs(b.max.x) * part + least)), (float)(b.max.y + (fabs(b.max.y) * part + least)),
         (float)(b.max.z + (fabs(b.max.z) * part + least))}};
}

/* Puts the items in the order that the tree's triangle indices stand for. False when memory runs out. */
bool mesh_tree_build(MeshTree *tree, MeshItem *items, size_t count);

#endif
