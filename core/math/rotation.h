/* This file provides rotations and rigid transforms, and converts between them and the angles of a pose. */
#ifndef GAIT_MATH_ROTATION_H
#define GAIT_MATH_ROTATION_H

#include "math/vec.h"

/* Where the three axes go. */
typedef struct Rotation {
    Vec3 x, y, z;
} Rotation;

typedef struct Transform {
    Rotation rotation;
    Vec3 origin;
} Transform;

#define NO_ROTATION ((Rotation){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

static inline Vec3 rotate(const Rotation *r, Vec3 v) { return along(along(scale(r->x, v.x), r->y, v.y), r->z, v.z); }
static inline Vec3 unrotate(const Rotation *r, Vec3 v) { return (Vec3){dot(r->x, v), dot(r->y, v), dot(r->z, v)}; }
static inline Vec3 transform_point(const Transform *t, Vec3 p) { return add(t->origin, rotate(&t->rotation, p)); }
static inline Vec3 untransform_point(const Transform *t, Vec3 p) { return unrotate(&t->rotation, sub(p, t->origin)); }

static inline bool rotation_is_none(const Rotation *r) {
    return same(r->x, (Vec3){1, 0, 0}) && same(r->y, (Vec3){0, 1, 0}) && same(r->z, (Vec3){0, 0, 1});
}

/* `first`, then `second`. */
Rotation rotation_then(const Rotation *first, const Rotation *second);
Rotation rotation_inverse(const Rotation *rotation);

/* A turn is an axis as long as the angle about it, in degrees. */
Rotation rotation_of_turn(Vec3 turn);
Vec3 turn_of_rotation(const Rotation *rotation);

/* The shortest turn between two unit vectors. Between opposite ones it is about `spare_axis`. */
Vec3 turn_between(Vec3 from, Vec3 to, Vec3 spare_axis);

Transform transform_of_pose(const gait_pose *pose);
gait_pose pose_of_transform(const Transform *transform);

/* The box around a box that has been carried through the transform, or back through it. */
Bounds transform_bounds(const Transform *transform, Bounds bounds);
Bounds untransform_bounds(const Transform *transform, Bounds bounds);

#endif
