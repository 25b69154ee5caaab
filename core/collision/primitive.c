#include "collision/primitive.h"

Nearest capsule_nearest(const Capsule *capsule, Vec3 base, double height) {
    Vec3 edge = sub(capsule->axis.to, capsule->axis.from), from = sub(base, capsule->axis.from);
    double run2 = flat_length2(flat(edge)) + VANISHING, ahead = flat_dot(flat(from), flat(edge));
    double seen_from_above = clamp(ahead / run2, 0, 1),
           level = clamp(seen_from_above * edge.z, from.z, from.z + height);
    double share = clamp((ahead + level * edge.z) / (run2 + square(edge.z)), 0, 1);
    Vec3 link = along(with_z(flat(from), level), edge, -share);
    double distance = length(link);
    Vec3 normal = distance > EPSILON ? scale(link, 1 / distance) : (Vec3){0, 0, 1};
    return (Nearest){distance - capsule->radius, normal,
                     along(along(capsule->axis.from, edge, share), normal, capsule->radius)};
}

/* Dropping a sphere on a capsule is the same as dropping a sphere with the sum of their radii on the capsule's axis. */
bool capsule_drop(const Capsule *capsule, Vec2 at, double radius, GroundHit *hit) {
    Vec3 edge = sub(capsule->axis.to, capsule->axis.from);
    Vec2 offset = flat_sub(at, flat(capsule->axis.from));
    double reach = radius + capsule->radius, run2 = flat_length2(flat(edge)), share = edge.z > 0;
    if (run2 > square(EPSILON)) {
        double circle2 = greater(0, square(reach) * run2 - square(flat_cross(offset, flat(edge))));
        share = clamp((flat_dot(offset, flat(edge)) + edge.z * sqrt(circle2 / length2(edge))) / run2, 0, 1);
    }
    offset = flat_along(offset, flat(edge), -share);
    double rise2 = square(reach) - flat_length2(offset);
    if (rise2 <= EPSILON) return false;
    Vec3 normal = scale(with_z(offset, sqrt(rise2)), 1 / reach), on_axis = along(capsule->axis.from, edge, share);
    *hit = (GroundHit){on_axis.z + sqrt(rise2), normal, along(on_axis, normal, capsule->radius), false};
    return true;
}
