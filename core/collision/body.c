#include "collision/body.h"

#include "math/trig.h"

void body_place(Body *body, const gait_pose *pose) {
    body->transform = transform_of_pose(pose);
    body->unmoved = is_zero(pose->position) && rotation_is_none(&body->transform.rotation);
}

Transform body_transform_at(const Body *body, double time) {
    if (!body->moving || time >= 1) return body->transform;
    Rotation turned = rotation_of_turn(scale(body->turn, time));
    return (Transform){rotation_then(&body->start.rotation, &turned), along(body->start.origin, body->shift, time)};
}

Vec3 body_carry(const Body *body, Vec3 point, double from_time, double to_time) {
    if (!body->moving) return point;
    if (is_zero(body->turn)) return along(point, body->shift, to_time - from_time);
    Transform from = body_transform_at(body, from_time), to = body_transform_at(body, to_time);
    return transform_point(&to, untransform_point(&from, point));
}

Vec3 body_point_velocity(const Body *body, Vec3 point) {
    if (!body->moving) return (Vec3){0, 0, 0};
    return along(body->shift, cross(body->turn, sub(point, body->transform.origin)), RADIANS_PER_DEGREE);
}

Bounds body_bounds(const Body *body) {
    Bounds own = body->shape->info.bounds, bounds = transform_bounds(&body->transform, own);
    if (!body->moving) return bounds_grown(bounds, EPSILON);
    /* A point that turns bulges out of its chord by at most this share of its distance from the origin. */
    double bulge = lesser(square(length(body->turn) * RADIANS_PER_DEGREE) / 8, 2);
    double furthest = length(most_of(own.max, negate(own.min)));
    return bounds_grown(bounds_union(bounds, transform_bounds(&body->start, own)), bulge * furthest + EPSILON);
}
