/* This file shows what a gait_shape holds. A capsule needs only its info. Every other kind is made of triangles under a
 * tree, so that one code path serves them all. */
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
    int winding; /* 1 if closed with corners that run anticlockwise from outside, -1 if clockwise, 0 if open */
};

/* A triangle's normal, turned away from the shape's inside. It is zero if the shape has no inside. */
static inline Vec3 shape_outward_normal(const gait_shape *shape, uint32_t triangle) {
    return scale(shape->triangles[triangle].normal, shape->sources[triangle] & 1 ? -shape->winding : shape->winding);
}

#endif
