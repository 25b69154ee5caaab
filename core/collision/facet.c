#include "collision/facet.h"

/* Keeps a division by an upright or vanishing edge's length finite without a branch. */
#define VANISHING 1e-30

/* From the point of an edge that is nearest to an upright axis, to the axis. `base` is measured from the edge's start,
 * and `share` says how far along the edge the point lies. */
static inline Vec3 edge_to_axis(Vec3 edge, Vec3 base, double height, double *share) {
    double run2 = flat_length2(flat(edge)), ahead = flat_dot(flat(base), flat(edge));
    double seen_from_above = clamp(ahead / (run2 + VANISHING), 0, 1);
    double z = clamp(seen_from_above * edge.z, base.z, base.z + height);
    *share = clamp((ahead + z * edge.z) * (1 / (run2 + edge.z * edge.z + VANISHING)), 0, 1);
    return along(with_z(flat(base), z), edge, -*share);
}

static Nearest rod_nearest(const Rod *rod, Vec3 base, double height) {
    double share;
    Vec3 edge = sub(rod->axis.to, rod->axis.from), link = edge_to_axis(edge, sub(base, rod->axis.from), height, &share);
    double distance = length(link);
    Vec3 normal = distance > TIE ? scale(link, 1 / distance) : (Vec3){0, 0, 1};
    return (Nearest){distance - rod->radius, normal, along(along(rod->axis.from, edge, share), normal, rod->radius)};
}

static Nearest nearest_on_edges(const Triangle *triangle, Vec3 base, double height) {
    Vec3 links[3];
    double shares[3], distances2[3];
    for (int i = 0; i < 3; i++) {
        Vec3 from = triangle->corner[i], to = triangle->corner[i == 2 ? 0 : i + 1];
        links[i] = edge_to_axis(sub(to, from), sub(base, from), height, &shares[i]);
        distances2[i] = length2(links[i]);
    }
    int best = distances2[1] < distances2[0];
    best = distances2[2] < lesser(distances2[0], distances2[1]) ? 2 : best;
    Vec3 from = triangle->corner[best], to = triangle->corner[(best + 1) % 3];
    double distance = sqrt(distances2[best]);
    return (Nearest){distance, distance > TIE ? scale(links[best], 1 / distance) : triangle->normal,
                     along(from, sub(to, from), shares[best])};
}

static Nearest triangle_nearest(const Triangle *triangle, Vec3 base, double height) {
    Vec3 normal = triangle->normal;
    double low = dot(normal, sub(base, triangle->corner[0])), high = low + normal.z * height;
    /* The point of the axis that is nearest to the plane: an end, unless the axis passes through. */
    double side = greater(low, 0) + lesser(high, 0);
    Vec3 point = raised(base, low >= 0 ? 0 : high <= 0 ? height : -low / normal.z);
    Vec3 a = sub(triangle->corner[0], point), b = sub(triangle->corner[1], point), c = sub(triangle->corner[2], point);
    double inside = lesser(lesser(dot(cross(a, b), normal), dot(cross(b, c), normal)), dot(cross(c, a), normal));
    if (inside <= 0) return nearest_on_edges(triangle, base, height);
    return (Nearest){fabs(side), scale(normal, copysign(1, low + high)), along(point, normal, -side)};
}

Nearest facet_nearest(FacetRef facet, Vec3 base, double height) {
    if (tag_is_round(facet.tag)) return rod_nearest(&facet.form->rod, base, height);
    return triangle_nearest(&facet.form->triangle, base, height);
}

/* The sphere cuts the edge's upright plane in a circle, which rests on the edge's line or else on one of its ends.
 * Replaces `rest` if this is higher, leaving its normal `radius` long. */
static inline void drop_on_edge(Vec3 from, Vec3 to, Vec2 at, double radius, Rest *rest) {
    Vec3 edge = sub(to, from);
    Vec2 offset = flat_sub(at, flat(from));
    double run2 = flat_length2(flat(edge)), circle2 = square(radius) * run2 - square(flat_cross(offset, flat(edge)));
    double share = edge.z > 0;
    if (run2 > square(TIE)) {
        if (circle2 <= 0) return;
        share = clamp((flat_dot(offset, flat(edge)) + edge.z * sqrt(circle2 / length2(edge))) / run2, 0, 1);
    }
    offset = flat_along(offset, flat(edge), -share);
    double rise2 = square(radius) - flat_length2(offset);
    if (rise2 <= TIE) return;
    double rise = sqrt(rise2), z = from.z + share * edge.z;
    if (z + rise > rest->z) *rest = (Rest){z + rise, with_z(offset, rise), with_z(flat_sub(at, offset), z), false};
}

bool triangle_drop_on_edges(const Triangle *triangle, Vec2 at, double radius, Rest *rest) {
    rest->z = -INFINITY;
    for (int i = 0; i < 3; i++)
        drop_on_edge(triangle->corner[i], triangle->corner[i == 2 ? 0 : i + 1], at, radius, rest);
    if (rest->z == -INFINITY) return false;
    rest->normal = scale(rest->normal, 1 / radius);
    return true;
}

static bool rod_drop(const Rod *rod, Vec2 at, double radius, Rest *rest) {
    rest->z = -INFINITY;
    drop_on_edge(rod->axis.from, rod->axis.to, at, radius + rod->radius, rest);
    if (rest->z == -INFINITY) return false;
    rest->normal = scale(rest->normal, 1 / (radius + rod->radius));
    rest->point = along(rest->point, rest->normal, rod->radius);
    return true;
}

bool facet_drop(FacetRef facet, Vec2 at, double radius, Rest *rest) {
    if (tag_is_round(facet.tag)) return rod_drop(&facet.form->rod, at, radius, rest);
    return triangle_drop_on_face(&facet.form->triangle, at, radius, rest) ||
           triangle_drop_on_edges(&facet.form->triangle, at, radius, rest);
}
