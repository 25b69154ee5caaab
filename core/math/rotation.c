#include "math/rotation.h"

#include "math/trig.h"

/* A sine below this leaves the axis of a half turn to rounding. */
#define LEAST_SINE 1e-6

Rotation rotation_then(const Rotation *first, const Rotation *second) {
    return (Rotation){rotate(second, first->x), rotate(second, first->y), rotate(second, first->z)};
}

Rotation rotation_inverse(const Rotation *r) {
    return (Rotation){{r->x.x, r->y.x, r->z.x}, {r->x.y, r->y.y, r->z.y}, {r->x.z, r->y.z, r->z.z}};
}

static Vec3 turn_about(Vec3 axis, Vec2 angle, Vec3 v) {
    Vec3 fixed = scale(axis, dot(axis, v));
    return along(along(fixed, sub(v, fixed), angle.x), cross(axis, v), angle.y);
}

Rotation rotation_of_turn(Vec3 turn) {
    Rotation r = NO_ROTATION;
    double degrees = length(turn);
    if (degrees == 0) return r;
    Vec3 axis = {turn.x / degrees, turn.y / degrees, turn.z / degrees};
    Vec2 angle = direction_of(degrees);
    return (Rotation){turn_about(axis, angle, r.x), turn_about(axis, angle, r.y), turn_about(axis, angle, r.z)};
}

/* A half turn sends every vector to its mirror image in the axis, so the two add up along the axis. */
static Vec3 axis_of_half_turn(const Rotation *r) {
    if (r->x.x >= r->y.y && r->x.x >= r->z.z) return unit(add(r->x, (Vec3){1, 0, 0}));
    return unit(r->y.y >= r->z.z ? add(r->y, (Vec3){0, 1, 0}) : add(r->z, (Vec3){0, 0, 1}));
}

Vec3 turn_of_rotation(const Rotation *r) {
    Vec3 axis = scale((Vec3){r->y.z - r->z.y, r->z.x - r->x.z, r->x.y - r->y.x}, 0.5);
    Vec2 angle = {(r->x.x + r->y.y + r->z.z - 1) / 2, length(axis)};
    if (angle.x < 0 && angle.y < LEAST_SINE) return scale(axis_of_half_turn(r), 180);
    return angle.y == 0 ? axis : scale(axis, angle_of(angle) / angle.y);
}

Vec3 turn_between(Vec3 from, Vec3 to, Vec3 spare_axis) {
    Vec3 axis = cross(from, to);
    Vec2 angle = {dot(from, to), length(axis)};
    if (angle.x < 0 && angle.y < LEAST_SINE) return scale(spare_axis, 180);
    return angle.y == 0 ? axis : scale(axis, angle_of(angle) / angle.y);
}

static Rotation rotation_of_aim(double yaw_degrees, double pitch_degrees) {
    Vec2 yaw = direction_of(yaw_degrees), pitch = direction_of(pitch_degrees);
    return (Rotation){
        with_z(flat_scale(yaw, pitch.x), pitch.y), {-yaw.y, yaw.x, 0}, with_z(flat_scale(yaw, -pitch.y), pitch.x)};
}

Transform transform_of_pose(const gait_pose *pose) {
    Rotation aim = rotation_of_aim(pose->yaw, pose->pitch);
    Vec2 roll = direction_of(pose->roll);
    Vec3 y = along(scale(aim.y, roll.x), aim.z, -roll.y), z = along(scale(aim.z, roll.x), aim.y, roll.y);
    return (Transform){{aim.x, y, z}, pose->position};
}

/* Roll is whatever the yaw and pitch leave over, so the three agree also where X points straight up. */
gait_pose pose_of_transform(const Transform *transform) {
    const Rotation *r = &transform->rotation;
    gait_pose pose = {transform->origin, angle_of(flat(r->x)), angle_of((Vec2){flat_length(flat(r->x)), r->x.z}), 0};
    Rotation aim = rotation_of_aim(pose.yaw, pose.pitch);
    pose.roll = angle_of((Vec2){dot(r->z, aim.z), dot(r->z, aim.y)});
    return pose;
}

static Vec3 absolute(Vec3 v) { return (Vec3){fabs(v.x), fabs(v.y), fabs(v.z)}; }
static Rotation spread_of(const Rotation *r) { return (Rotation){absolute(r->x), absolute(r->y), absolute(r->z)}; }

Bounds transform_bounds(const Transform *transform, Bounds bounds) {
    Rotation spread = spread_of(&transform->rotation);
    return bounds_around(transform_point(transform, bounds_centre(bounds)), rotate(&spread, bounds_half(bounds)));
}

Bounds untransform_bounds(const Transform *transform, Bounds bounds) {
    Rotation spread = spread_of(&transform->rotation);
    return bounds_around(untransform_point(transform, bounds_centre(bounds)), unrotate(&spread, bounds_half(bounds)));
}
