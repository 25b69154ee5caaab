#include "collision/facet.h"

Nearest rod_nearest(const Rod *rod, Vec3 base, double height) {
    Vec3 edge = sub(rod->axis.to, rod->axis.from), from = sub(base, rod->axis.from);
    double run2 = flat_length2(flat(edge)) + VANISHING, ahead = flat_dot(flat(from), flat(edge));
    double seen_from_above = clamp(ahead / run2, 0, 1),
           level = clamp(seen_from_above * edge.z, from.z, from.z + height);
    double share = clamp((ahead + level * edge.z) / (run2 + square(edge.z)), 0, 1);
    Vec3 link = along(with_z(flat(from), level), edge, -share);
    double distance = length(link);
    Vec3 normal = distance > TIE ? scale(link, 1 / distance) : (Vec3){0, 0, 1};
    return (Nearest){distance - rod->radius, normal, along(along(rod->axis.from, edge, share), normal, rod->radius)};
}

/* As a sphere of both radii rests on the rod's axis. */
bool rod_drop(const Rod *rod, Vec2 at, double radius, Rest *rest) {
    Vec3 edge = sub(rod->axis.to, rod->axis.from);
    Vec2 offset = flat_sub(at, flat(rod->axis.from));
    double reach = radius + rod->radius, run2 = flat_length2(flat(edge)), share = edge.z > 0;
    if (run2 > square(TIE)) {
        double circle2 = greater(0, square(reach) * run2 - square(flat_cross(offset, flat(edge))));
        share = clamp((flat_dot(offset, flat(edge)) + edge.z * sqrt(circle2 / length2(edge))) / run2, 0, 1);
    }
    offset = flat_along(offset, flat(edge), -share);
    double rise2 = square(reach) - flat_length2(offset);
    if (rise2 <= TIE) return false;
    Vec3 normal = scale(with_z(offset, sqrt(rise2)), 1 / reach), on_axis = along(rod->axis.from, edge, share);
    *rest = (Rest){on_axis.z + sqrt(rise2), normal, along(on_axis, normal, rod->radius), false};
    return true;
}
