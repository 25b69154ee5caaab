/* Casts and links are worked out in the shape's own frame, where its tree lies, against one triangle at a time. */
#include "collision/cast.h"

#include "collision/sweep.h"

/* A walk's box is widened by this share of its coordinates, which is more than floats can misplace it by. */
#define WALK_ROUNDING 0x1p-21
#define LEAST_WALK 1e-20 /* cm along an axis; keeps 1 / way finite */
#define HULL_SLACK 0.01  /* cm; far more than rounding can put a triangle in front of its hull's planes */

static void begin_walk(MeshWalk *walk, const MeshTree *tree, const Cast *cast, double limit) {
    Bounds box = capsule_bounds(cast->axis, cast->radius + 2 * EPSILON);
    const double low[] = {box.min.x, box.min.y, box.min.z}, high[] = {box.max.x, box.max.y, box.max.z};
    const double way[] = {cast->way.x, cast->way.y, cast->way.z};
    for (int k = 0; k < 3; k++) {
        double rounding = (greater(high[k], -low[k]) + fabs(way[k])) * WALK_ROUNDING;
        float least = (float)(low[k] - rounding), most = (float)(high[k] + rounding);
        walk->pace[k] = (float)(1 / (fabs(way[k]) > LEAST_WALK ? way[k] : LEAST_WALK));
        walk->lead[k] = walk->pace[k] < 0 ? least : most;
        walk->trail[k] = walk->pace[k] < 0 ? most : least;
    }
    walk->nodes = tree->nodes;
    walk->limit = (float)limit;
    walk->stack[0] = (struct WalkStep){~0, 0};
    walk->depth = 1;
}

static Segment untransform_segment(const Transform *transform, Segment segment) {
    return (Segment){untransform_point(transform, segment.from), untransform_point(transform, segment.to)};
}

/* Whether some point of the axis lies more than `depth` inside a box or a hull, and if so the first. */
static bool pierces(const gait_shape *shape, Segment axis, double depth, Vec3 *point) {
    double enter = 0, leave = 1;
    for (const HullPlane *plane = shape->planes; plane < shape->planes + shape->plane_count; plane++) {
        double from = dot(plane->normal, axis.from) - plane->offset + depth;
        double to = dot(plane->normal, axis.to) - plane->offset + depth;
        if (from >= 0 && to >= 0) return false;
        if (from >= 0) enter = greater(enter, from / (from - to));
        if (to >= 0) leave = lesser(leave, from / (from - to));
    }
    *point = along(axis.from, sub(axis.to, axis.from), enter);
    return enter < leave;
}

/* The hit of an axis that is inside a box or a hull: on the face by which it would get out soonest. */
static CastHit way_out(const gait_shape *shape, Segment axis, Vec3 inside) {
    const HullPlane *best = shape->planes;
    double least = INFINITY;
    for (const HullPlane *plane = best; plane < shape->planes + shape->plane_count; plane++) {
        double depth = plane->offset - lesser(dot(plane->normal, axis.from), dot(plane->normal, axis.to));
        if (depth < least) best = plane;
        least = lesser(least, depth);
    }
    return (CastHit){0, inside, best->normal, best->normal, true};
}

static Vec3 outward_normal(const gait_shape *shape, int32_t index) {
    return scale(shape->triangles[index].normal, shape->sources[index] % 2 ? -1 : 1);
}

/* A mesh's face has two sides, and this is the one that was touched. */
static Vec3 face_normal_of(const gait_shape *shape, int32_t index, const SweepHit *touch) {
    if (shape->planes) return outward_normal(shape, index);
    Vec3 normal = shape->triangles[index].normal;
    return dot(normal, touch->normal) < 0 ? negate(normal) : normal;
}

/* Touches are ranked by one number and then by index, so the order of the walk decides nothing. The number is the
 * distance travelled, or less the depth at the start. Among the faces at an edge it favours, by less than EPSILON, the
 * one that stands most squarely in the way. */
static bool cast_at_triangles(const Kernels *kernels, const Cast *cast, const gait_shape *shape, CastHit *hit) {
    bool is_ray = cast->radius == 0 && same(cast->axis.from, cast->axis.to);
    if (is_ray && is_zero(cast->way)) return false;
    Sweep sweep;
    if (is_ray) sweep_init_ray(&sweep, cast);
    else sweep_init_capsule(&sweep, kernels, cast);
    MeshWalk walk;
    begin_walk(&walk, &shape->tree, cast, hit->fraction);
    double most = hit->fraction, limit = most, best_rank = INFINITY;
    int32_t best = -1;
    for (int32_t index; (index = kernels->walk(&walk)) >= 0;) {
        SweepHit touch;
        if (is_ray && shape->planes && dot(outward_normal(shape, index), cast->way) >= 0) continue;
        if (!(is_ray ? sweep_ray_triangle : sweep_capsule_triangle)(&sweep, &shape->triangles[index], limit, &touch))
            continue;
        Vec3 face = face_normal_of(shape, index, &touch);
        if (shape->planes && touch.depth > greater(cast->radius - EPSILON, 0))
            touch.normal = face;                   /* the axis lies in it */
        if (dot(face, touch.normal) < 0) continue; /* a solid's edge belongs to the face that looks this way */
        double squareness = touch.depth > 0 ? dot(face, touch.normal) : -dot(face, sweep.heading);
        double rank = touch.fraction * sweep.distance - touch.depth - squareness * EPSILON / 2;
        if (rank > best_rank || (rank == best_rank && index > best)) continue;
        best_rank = rank;
        best = index;
        *hit = (CastHit){touch.fraction, touch.point, touch.normal, face, touch.depth > 0};
        limit = lesser(most, touch.fraction + 2 * EPSILON / greater(sweep.distance, EPSILON));
        walk.limit = (float)limit;
    }
    return best >= 0;
}

Crossings count_crossings(const Kernels *kernels, Vec3 from, Vec3 way, const gait_shape *shape) {
    enum { MAX_PLACES = 256 };      /* beyond them, triangles that coincide each count */
    const double same_place = 1e-3; /* cm; more than an exporter's floats part two copies of a face by */
    Cast ray = {{from, from}, 0, way};
    Sweep sweep;
    sweep_init_ray(&sweep, &ray);
    MeshWalk walk;
    begin_walk(&walk, &shape->tree, &ray, 1);
    Crossings crossings = {0};
    double places[MAX_PLACES];
    for (int32_t index; (index = kernels->walk(&walk)) >= 0;) {
        SweepHit touch;
        if (!sweep_ray_triangle(&sweep, &shape->triangles[index], 1, &touch)) continue;
        crossings.winding += dot(outward_normal(shape, index), way) > 0 ? 1 : -1;
        double place = touch.fraction * sweep.distance;
        bool is_new = true;
        for (int i = 0; i < crossings.count && i < MAX_PLACES; i++) is_new &= fabs(places[i] - place) > same_place;
        if (is_new && crossings.count < MAX_PLACES) places[crossings.count] = place;
        crossings.count += is_new;
    }
    return crossings;
}

static Capsule capsule_of(const gait_shape *shape) {
    return (Capsule){{negate(shape->info.half_axis), shape->info.half_axis}, shape->info.radius};
}

bool cast_against_capsule(const Cast *cast, const Capsule *capsule, CastHit *hit) {
    SweepHit touch;
    if (!sweep_against_capsule(cast, capsule, hit->fraction, &touch)) return false;
    *hit = (CastHit){touch.fraction, touch.point, touch.normal, touch.normal, touch.depth > 0};
    return true;
}

bool cast_against_placed(const Kernels *kernels, const Cast *cast, const gait_shape *shape, CastHit *hit) {
    Vec3 inside;
    if (shape->info.kind == GAIT_CAPSULE) {
        Capsule capsule = capsule_of(shape);
        return cast_against_capsule(cast, &capsule, hit);
    }
    if (!shape->planes || !pierces(shape, cast->axis, EPSILON, &inside))
        return cast_at_triangles(kernels, cast, shape, hit);
    *hit = way_out(shape, cast->axis, inside);
    return true;
}

bool cast_against(const Kernels *kernels, const Cast *cast, const gait_shape *shape, const Transform *transform,
                  CastHit *hit) {
    const Rotation *rotation = &transform->rotation;
    Cast local = {untransform_segment(transform, cast->axis), cast->radius, unrotate(rotation, cast->way)};
    if (!cast_against_placed(kernels, &local, shape, hit)) return false;
    hit->point = transform_point(transform, hit->point);
    hit->normal = rotate(rotation, hit->normal);
    hit->face_normal = rotate(rotation, hit->face_normal);
    return true;
}

static bool link_to_capsule(Segment axis, double reach, Capsule capsule, Segment *link) {
    Segment to_axis = shortest_link(axis, capsule.axis);
    Vec3 way = sub(to_axis.to, to_axis.from);
    double distance = length(way), gap = greater(distance - capsule.radius, 0);
    *link = (Segment){to_axis.from, gap > 0 ? along(to_axis.from, way, gap / distance) : to_axis.from};
    return gap < reach;
}

static bool link_to_triangles(const Kernels *kernels, Segment axis, double reach, const gait_shape *shape,
                              Segment *link) {
    if (shape->planes && !pierces(shape, axis, -(reach + HULL_SLACK), &link->from)) return false;
    if (shape->planes && pierces(shape, axis, 0, &link->from)) {
        link->to = link->from;
        return reach > 0;
    }
    Cast still = {axis, reach, {0, 0, 0}};
    Sweep sweep;
    sweep_init_capsule(&sweep, kernels, &still);
    MeshWalk walk;
    begin_walk(&walk, &shape->tree, &still, 0);
    int32_t best = -1;
    for (int32_t index; (index = kernels->walk(&walk)) >= 0;) {
        Nearest nearest = sweep_nearest(&sweep, &shape->triangles[index]);
        if (nearest.distance > reach || (nearest.distance == reach && index > best)) continue;
        reach = nearest.distance;
        best = index;
        *link = (Segment){along(nearest.point, nearest.normal, nearest.distance), nearest.point};
    }
    return best >= 0;
}

bool link_to_shape(const Kernels *kernels, Segment axis, double reach, const gait_shape *shape,
                   const Transform *transform, Segment *link) {
    Segment local = untransform_segment(transform, axis), found;
    bool near = shape->info.kind == GAIT_CAPSULE ? link_to_capsule(local, reach, capsule_of(shape), &found)
                                                 : link_to_triangles(kernels, local, reach, shape, &found);
    if (near) *link = (Segment){transform_point(transform, found.from), transform_point(transform, found.to)};
    return near;
}
