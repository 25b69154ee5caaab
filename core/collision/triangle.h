/* This file defines a triangle as shapes store it. Its normal is worked out once and always faces up, because a
 * triangle blocks from both sides. */
#ifndef GAIT_COLLISION_TRIANGLE_H
#define GAIT_COLLISION_TRIANGLE_H

#include "math/rotation.h"

/* cm. Lengths nearer than this are equal, and a triangle thinner than this has no area. */
#define EPSILON 1e-6

/* The normal never points down, and the corners run anticlockwise about it. */
typedef struct Triangle {
    Vec3 normal;
    Vec3 corner[3];
} Triangle;

static inline Triangle triangle_facing_up(Vec3 normal, Vec3 a, Vec3 b, Vec3 c) {
    return normal.z < 0 ? (Triangle){negate(normal), {a, c, b}} : (Triangle){normal, {a, b, c}};
}

static inline Triangle triangle_transformed(const Triangle *triangle, const Transform *by) {
    const Vec3 *corner = triangle->corner;
    return triangle_facing_up(rotate(&by->rotation, triangle->normal), transform_point(by, corner[0]),
                              transform_point(by, corner[1]), transform_point(by, corner[2]));
}

static inline Bounds triangle_bounds(const Triangle *triangle) {
    return bounds_with(bounds_between(triangle->corner[0], triangle->corner[1]), triangle->corner[2]);
}

static inline double triangle_top(const Triangle *triangle) {
    return greater(greater(triangle->corner[0].z, triangle->corner[1].z), triangle->corner[2].z);
}

#endif
