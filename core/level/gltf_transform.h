/* The affine maps that place a glTF file's nodes, instances and joints. */
#ifndef GAIT_LEVEL_GLTF_TRANSFORM_H
#define GAIT_LEVEL_GLTF_TRANSFORM_H

#include "math/vec.h"

/* An affine map: where the three axes go, and then the origin. */
typedef struct Transform {
    Vec3 x, y, z, origin;
} Transform;

static const Transform identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};

static inline Vec3 map_direction(const Transform *t, Vec3 v) {
    return along(along(scale(t->x, v.x), t->y, v.y), t->z, v.z);
}
static inline Vec3 map_point(const Transform *t, Vec3 point) { return add(map_direction(t, point), t->origin); }

static inline Transform compose(const Transform *outer, const Transform *inner) {
    return (Transform){map_direction(outer, inner->x), map_direction(outer, inner->y), map_direction(outer, inner->z),
                       map_point(outer, inner->origin)};
}

/* A quaternion that was stored in few bits is not quite of length 1, and must not scale. */
static inline Transform from_parts(const double translation[3], const double rotation[4], const double scale[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double squared = x * x + y * y + z * z + w * w, k = squared > 0 ? 2 / squared : 0;
    return (Transform){
        {scale[0] * (1 - k * (y * y + z * z)), scale[0] * k * (x * y + z * w), scale[0] * k * (x * z - y * w)},
        {scale[1] * k * (x * y - z * w), scale[1] * (1 - k * (x * x + z * z)), scale[1] * k * (y * z + x * w)},
        {scale[2] * k * (x * z + y * w), scale[2] * k * (y * z - x * w), scale[2] * (1 - k * (x * x + y * y))},
        {translation[0], translation[1], translation[2]}};
}

/* A matrix is stored column by column. */
static inline Transform from_matrix(const double m[16]) {
    return (Transform){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

#endif
