#include "collision/volume.h"

#include "support/array.h"

#define INNER_MARGIN 0.01 /* cm, which is far more than the rounding of any test against the shape */

/* Exported meshes have doubled and flipped triangles, and parts that overlap, so neither usual test is enough alone.
 * The winding number is right where parts overlap, and the parity of the crossings where triangles face the wrong way.
 */
static bool leaves_mesh(const Kernels *kernels, const gait_shape *shape, Vec3 from, Vec3 way) {
    Crossings crossings = count_crossings(kernels, from, way, shape);
    return crossings.winding != 0 || crossings.count % 2 != 0;
}

/* Rays go six ways, and all must agree. So a mesh need not be watertight, while a sheet or a tube has no inside. */
bool mesh_encloses(const Kernels *kernels, const Body *body, Vec3 point) {
    /* They are a little off the axes, along which the edges of most meshes lie. */
    static const Vec3 WAYS[] = {{0.00137, 0.00071, 1}, {1, 0.00113, 0.00059}, {0.00083, 1, 0.00127}};
    const gait_shape *shape = body->shape;
    const Bounds *bounds = &shape->info.bounds;
    point = untransform_point(&body->transform, point);
    if (shape->info.kind != GAIT_MESH || !bounds_hold(bounds, &(Bounds){point, point})) return false;
    double across = length(sub(bounds->max, bounds->min));
    for (size_t i = 0; i < 2 * COUNT_OF(WAYS); i++)
        if (!leaves_mesh(kernels, shape, point, scale(WAYS[i / 2], i % 2 ? -across : across))) return false;
    return true;
}

bool link_to_volume(const Kernels *kernels, Segment axis, double reach, const Body *body, Segment *link) {
    if (link_to_shape(kernels, axis, reach, body->shape, &body->transform, link)) return true;
    *link = (Segment){axis.from, axis.from};
    return mesh_encloses(kernels, body, axis.from);
}

/* The bounds of a box or a hull, shrunk about their centre until they are behind all its planes. */
Bounds volume_inner_bounds(const Body *body) {
    const gait_shape *shape = body->shape;
    if (!shape->plane_count) return NO_BOUNDS;
    Bounds outer = body_bounds(body);
    Vec3 centre = bounds_centre(outer), half = sub(outer.max, centre);
    Vec3 own_centre = untransform_point(&body->transform, centre);
    double share = 1;
    for (const HullPlane *plane = shape->planes; plane < shape->planes + shape->plane_count; plane++) {
        Vec3 normal = rotate(&body->transform.rotation, plane->normal);
        double room = plane->offset - dot(plane->normal, own_centre) - INNER_MARGIN;
        if (room <= 0) return NO_BOUNDS;
        share = lesser(share, room / dot(most_of(normal, negate(normal)), half));
    }
    return (Bounds){along(centre, half, -share), along(centre, half, share)};
}
