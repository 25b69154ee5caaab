#include "collision/sweep.h"

#define ARRIVED 1e-9          /* cm; a gap this small is a touch */
#define LEAST_LINK 1e-4       /* cm; a shorter link tells its direction badly */
#define LEAST_RAY_SLOPE 1e-12 /* a ray that is flatter against a face runs along it */

/* A head-on approach takes two or three iterations, and a grazing one quarters its gap with each. */
enum { MAX_ADVANCES = 64 };

static Rotation frame_along(Vec3 z) {
    Vec3 x = perpendicular(z);
    return (Rotation){x, cross(z, x), z};
}

static void set_way(Sweep *sweep, const Cast *cast) {
    sweep->cast = *cast;
    sweep->distance = length(cast->way);
    sweep->heading = sweep->distance > 0 ? scale(cast->way, 1 / sweep->distance) : (Vec3){0, 0, 0};
}

void sweep_init_ray(Sweep *sweep, const Cast *cast) {
    set_way(sweep, cast);
    sweep->frame = (Transform){frame_along(sweep->heading), cast->axis.from};
}

void sweep_init_capsule(Sweep *sweep, const Kernels *kernels, const Cast *cast) {
    set_way(sweep, cast);
    sweep->kernels = kernels;
    Vec3 axis = sub(cast->axis.to, cast->axis.from);
    sweep->height = length(axis);
    sweep->upright = sweep->height == 0 || (axis.x == 0 && axis.y == 0 && axis.z > 0);
    sweep->frame = (Transform){sweep->upright ? NO_ROTATION : frame_along(unit(axis)), cast->axis.from};
}

/* Positive if the origin is more than EPSILON outside the edge. */
static inline double outside_edge(Vec2 from, Vec2 to, double facing) {
    double side = flat_cross(to, from) * facing;
    return side * fabs(side) - square(EPSILON) * flat_length2(flat_sub(to, from));
}

static inline Vec2 seen_along(const Rotation *frame, Vec3 v) { return (Vec2){dot(frame->x, v), dot(frame->y, v)}; }

/* The corners are seen along the ray. Two triangles see a shared edge alike to the bit, so no ray slips between them.
 * Each is also EPSILON wider than it is, which closes T-junctions and the cracks that dropped slivers leave. */
bool sweep_ray_triangle(const Sweep *sweep, const Triangle *triangle, double limit, SweepHit *hit) {
    const Rotation *frame = &sweep->frame.rotation;
    Vec3 from = sweep->cast.axis.from, heading = sweep->heading;
    Vec3 to_a = sub(triangle->corner[0], from), to_b = sub(triangle->corner[1], from),
         to_c = sub(triangle->corner[2], from);
    Vec2 a = seen_along(frame, to_a), b = seen_along(frame, to_b), c = seen_along(frame, to_c);
    double slope = dot(triangle->normal, heading), facing = copysign(1, slope);
    if (greater(greater(outside_edge(a, b, facing), outside_edge(b, c, facing)), outside_edge(c, a, facing)) > 0)
        return false;
    Bounds seen = bounds_with(bounds_between(with_z(a, dot(heading, to_a)), with_z(b, dot(heading, to_b))),
                              with_z(c, dot(heading, to_c)));
    double aside = greater(greater(seen.min.x, -seen.max.x), greater(seen.min.y, -seen.max.y));
    if (aside > EPSILON || fabs(slope) < LEAST_RAY_SLOPE) return false;
    double distance = clamp(dot(triangle->normal, to_a) / slope, seen.min.z, seen.max.z);
    if (distance < -EPSILON || distance > sweep->distance + EPSILON) return false;
    double fraction = clamp(distance / sweep->distance, 0, 1);
    *hit = (SweepHit){fraction, 0, along(from, sweep->cast.way, fraction), scale(triangle->normal, -facing)};
    return fraction <= limit;
}

/* An upright axis that moves toward a primitive. */
typedef struct Approach {
    const Kernels *kernels;
    PrimitiveRef primitive;
    Vec3 base, way;
    double height;
    double time;
    Nearest nearest; /* at that time */
} Approach;

static void update_nearest(Approach *approach) {
    approach->nearest = primitive_nearest(approach->kernels, approach->primitive,
                                          along(approach->base, approach->way, approach->time), approach->height);
}

/* Advances to the first hit by Newton's method. The distance between convex things is convex in time, so no step goes
 * past the hit, and a gap that has stopped closing will never close. */
static bool advance(Approach *approach, double radius, double limit) {
    for (int i = 0; i < MAX_ADVANCES; i++) {
        Vec3 normal = approach->nearest.normal;
        double gap = approach->nearest.distance - radius, closing = -dot(normal, approach->way);
        if (gap <= ARRIVED) break;
        if (closing <= 0 || gap - ARRIVED > closing * (limit - approach->time)) return false;
        approach->time = lesser(approach->time + gap / closing, limit);
        update_nearest(approach);
        if (!tag_is_round(approach->primitive.tag) && approach->nearest.distance < LEAST_LINK)
            approach->nearest.normal = normal;
    }
    return true;
}

/* Returns whether a contact would go on to be EPSILON deep, and so is more than a graze. `bend` is the least radius of
 * curvature of the gap between the two. */
static bool penetrates(Approach approach, double radius, double bend) {
    double closing = -dot(approach.nearest.normal, approach.way);
    if (bend <= 2 * EPSILON) return true;
    if (closing <= 0) return false;
    return bend * square(closing) > 4 * EPSILON * length2(approach.way) ||
           advance(&approach, radius - EPSILON, INFINITY);
}

static bool first_hit(Approach *approach, double radius, double bend, double limit, SweepHit *hit) {
    update_nearest(approach);
    double depth = radius - approach->nearest.distance;
    bool cut = bend <= 2 * EPSILON && depth >= -ARRIVED; /* an axis too thin to be EPSILON deep in anything */
    if (depth <= EPSILON && !cut && !(advance(approach, radius, limit) && penetrates(*approach, radius, bend)))
        return false;
    *hit = (SweepHit){approach->time,
                      cut               ? EPSILON
                      : depth > EPSILON ? depth
                                        : 0,
                      approach->nearest.point, approach->nearest.normal};
    return true;
}

static Triangle in_frame(const Transform *frame, const Triangle *triangle) {
    const Vec3 *corner = triangle->corner;
    return triangle_facing_up(unrotate(&frame->rotation, triangle->normal), untransform_point(frame, corner[0]),
                              untransform_point(frame, corner[1]), untransform_point(frame, corner[2]));
}

Nearest sweep_nearest(const Sweep *sweep, const Triangle *triangle) {
    if (sweep->upright)
        return primitive_nearest(sweep->kernels, (PrimitiveRef){(const Geometry *)triangle}, sweep->frame.origin,
                                 sweep->height);
    Geometry turned = {in_frame(&sweep->frame, triangle)};
    Nearest nearest = primitive_nearest(sweep->kernels, (PrimitiveRef){&turned}, (Vec3){0, 0, 0}, sweep->height);
    return (Nearest){nearest.distance, rotate(&sweep->frame.rotation, nearest.normal),
                     transform_point(&sweep->frame, nearest.point)};
}

/* Sweeps against a primitive that is given in the sweep's own frame, and returns the hit in the caller's. */
static bool sweep_in_frame(const Sweep *sweep, PrimitiveRef primitive, double bend, double limit, SweepHit *hit) {
    const Transform *frame = &sweep->frame;
    Approach approach = {
        sweep->kernels, primitive, {0, 0, 0}, unrotate(&frame->rotation, sweep->cast.way), sweep->height};
    if (!first_hit(&approach, sweep->cast.radius, bend, limit, hit)) return false;
    hit->point = transform_point(frame, hit->point);
    hit->normal = rotate(&frame->rotation, hit->normal);
    return true;
}

static bool stays_off_plane(const Cast *cast, const Triangle *triangle, double limit) {
    double from = dot(triangle->normal, sub(cast->axis.from, triangle->corner[0]));
    double to = dot(triangle->normal, sub(cast->axis.to, triangle->corner[0]));
    double change = dot(triangle->normal, cast->way) * limit;
    double gap = greater(lesser(from, to) + lesser(change, 0), -greater(from, to) - greater(change, 0));
    return gap > cast->radius + EPSILON;
}

bool sweep_capsule_triangle(const Sweep *sweep, const Triangle *triangle, double limit, SweepHit *hit) {
    const Cast *cast = &sweep->cast;
    if (stays_off_plane(cast, triangle, limit)) return false;
    if (sweep->upright) {
        Approach approach = {sweep->kernels, {(const Geometry *)triangle}, cast->axis.from, cast->way, sweep->height};
        return first_hit(&approach, cast->radius, cast->radius, limit, hit);
    }
    Geometry turned = {in_frame(&sweep->frame, triangle)};
    return sweep_in_frame(sweep, (PrimitiveRef){&turned}, cast->radius, limit, hit);
}

bool sweep_against_capsule(const Cast *cast, const Capsule *capsule, double limit, SweepHit *hit) {
    Sweep sweep;
    sweep_init_capsule(&sweep, &PORTABLE_KERNELS, cast);
    Segment axis = {untransform_point(&sweep.frame, capsule->axis.from),
                    untransform_point(&sweep.frame, capsule->axis.to)};
    Geometry geometry = {.capsule = {axis, capsule->radius}};
    return sweep_in_frame(&sweep, (PrimitiveRef){&geometry, {0, PRIMITIVE_ROUND}}, cast->radius + capsule->radius,
                          limit, hit);
}
