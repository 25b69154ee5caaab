/* What a gait_shape holds. A capsule is its info alone; every other kind is triangles under a tree. */
#ifndef GAIT_COLLISION_SHAPE_H
#define GAIT_COLLISION_SHAPE_H

#include "collision/mesh_tree.h"
#include "collision/triangle.h"

#include <gait/shape.h>
#include <stdatomic.h>

/* The inside is where dot(normal, point) <= offset. */
typedef struct HullPlane {
    Vec3 normal;
    double offset;
} HullPlane;

struct gait_shape {
    gait_shape_info info;
    atomic_size_t references;
    MeshTree tree;
    Triangle *triangles; /* in the tree's order */
    uint32_t *sources;   /* for each, twice its place among those given, plus 1 if its corners were swapped */
    HullPlane *planes;   /* that bound a box or a hull */
    size_t plane_count;
};

#endif
