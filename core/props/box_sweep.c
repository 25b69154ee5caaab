#include "props/box_sweep.h"

#define LEAST_SINE 1e-6 /* of the angle between two edges that give a separating axis */

enum { MAX_AXES = 15, MAX_APPROACHES = 16, HALVINGS = 48 };

/* A triangle or another box, in the frame of the box that is swept. */
typedef struct Convex {
    bool is_box;
    Vec3 centre;    /* of a box */
    Vec3 points[3]; /* a triangle's corners, or a box's half edges */
    Vec3 edges[3];  /* of length 1. Those of a box are the normals of its faces too */
    Vec3 normal;    /* of a triangle */
} Convex;

static Convex convex_of_triangle(const Triangle *triangle, const Transform *into_box) {
    Convex convex = {.normal = rotate(&into_box->rotation, triangle->normal)};
    for (int i = 0; i < 3; i++) convex.points[i] = transform_point(into_box, triangle->corner[i]);
    for (int i = 0; i < 3; i++) convex.edges[i] = unit(sub(convex.points[(i + 1) % 3], convex.points[i]));
    return convex;
}

static Convex convex_of_box(Vec3 size, const Transform *into_box) {
    const Rotation *axes = &into_box->rotation;
    return (Convex){.is_box = true,
                    .centre = into_box->origin,
                    .points = {scale(axes->x, size.x / 2), scale(axes->y, size.y / 2), scale(axes->z, size.z / 2)},
                    .edges = {axes->x, axes->y, axes->z}};
}

/* Lists both sides of every axis that could separate the two, faces first, with the gap along each. */
static int list_gaps(Vec3 half, const Convex *convex, BoxGap *gaps) {
    Vec3 axes[MAX_AXES] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
    int count = 3;
    if (convex->is_box)
        for (int i = 0; i < 3; i++) axes[count++] = convex->edges[i];
    else axes[count++] = convex->normal;
    for (int i = 0; i < 9; i++) {
        Vec3 axis = cross(axes[i / 3], convex->edges[i % 3]);
        if (length2(axis) > square(LEAST_SINE)) axes[count++] = unit(axis);
    }
    for (int i = 0; i < count; i++) {
        Vec3 axis = axes[i];
        double reach = fabs(axis.x) * half.x + fabs(axis.y) * half.y + fabs(axis.z) * half.z;
        double a = dot(axis, convex->points[0]), b = dot(axis, convex->points[1]), c = dot(axis, convex->points[2]);
        double middle = dot(axis, convex->centre), spread = fabs(a) + fabs(b) + fabs(c);
        double low = convex->is_box ? middle - spread : lesser(a, lesser(b, c));
        double high = convex->is_box ? middle + spread : greater(a, greater(b, c));
        *gaps++ = (BoxGap){axis, -reach - high};
        *gaps++ = (BoxGap){negate(axis), low - reach};
    }
    return 2 * count;
}

static BoxGap widest_of(const BoxGap *gaps, int count) {
    BoxGap widest = gaps[0];
    for (int i = 1; i < count; i++)
        if (gaps[i].gap > widest.gap + EPSILON) widest = gaps[i];
    return widest;
}

static void keep_earlier(BoxHit *hit, BoxHit found) {
    uint32_t id = found.body ? found.body->id : UINT32_MAX, other_id = hit->body ? hit->body->id : UINT32_MAX;
    const double mine[] = {found.fraction, -found.normal.z, id, found.normal.x, found.normal.y};
    const double other[] = {hit->fraction, -hit->normal.z, other_id, hit->normal.x, hit->normal.y};
    size_t i = 0;
    while (i + 1 < COUNT_OF(mine) && mine[i] == other[i]) i++;
    if (is_zero(hit->normal) || mine[i] < other[i]) *hit = found;
}

/* The two overlap from when the last gap closes until the first one opens. */
static void sweep_convex(const BoxSweep *sweep, const Convex *convex, const Body *body, BoxHit *hit) {
    const Rotation *frame = &sweep->box.transform.rotation;
    Vec3 way = unrotate(frame, sweep->way);
    BoxGap gaps[2 * MAX_AXES], last = {0};
    int count = list_gaps(sweep->box.half, convex, gaps);
    double enter = -1, leave = 1;
    for (int i = 0; i < count; i++) {
        double start = gaps[i].gap + SLACK, end = start + dot(gaps[i].normal, way);
        if (start >= 0 && end >= 0) return;
        if (start < 0 && end < 0) continue;
        double time = start / (start - end);
        if (start < 0) {
            leave = lesser(leave, time);
        } else if (time > enter) {
            enter = time;
            last = gaps[i];
        }
    }
    if (enter >= leave || (enter < 0 && sweep->leaves_overlaps)) return;
    if (enter < 0) last = widest_of(gaps, count);
    double closing = -dot(last.normal, way);
    if (closing < EPSILON) return;
    Vec3 normal = rotate(frame, last.normal);
    if (body->one_way && (enter < 0 || normal.z < PROP_COS_SLOPE)) return;
    keep_earlier(hit, (BoxHit){last.gap > EPSILON ? last.gap / closing : 0, normal, body});
}

static Vec3 beyond_box(Vec3 half, Vec3 point) { return sub(point, least_of(most_of(point, negate(half)), half)); }

BoxGap box_capsule_gap(const Box *box, const Capsule *capsule) {
    Vec3 from = untransform_point(&box->transform, capsule->axis.from);
    Vec3 axis = sub(untransform_point(&box->transform, capsule->axis.to), from);
    /* The distance to the box is convex along the axis, so halving finds where it stops falling. */
    double low = 0, high = 1;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(dot(beyond_box(box->half, along(from, axis, middle)), axis) < 0 ? &low : &high) = middle;
    }
    Vec3 apart = beyond_box(box->half, along(from, axis, high));
    BoxGap nearest = {{0, 0, 0}, length(apart)};
    if (nearest.gap > EPSILON) {
        nearest.normal = scale(apart, -1 / nearest.gap);
    } else {
        /* The axis cuts the box, so it is taken as a box of no width. */
        Vec3 along_axis = length(axis) > EPSILON ? unit(axis) : (Vec3){0, 0, 1};
        Convex line = {true, along(from, axis, 0.5), {scale(axis, 0.5)}, {along_axis, along_axis, along_axis}};
        BoxGap gaps[2 * MAX_AXES];
        nearest = widest_of(gaps, list_gaps(box->half, &line, gaps));
    }
    return (BoxGap){rotate(&box->transform.rotation, nearest.normal), nearest.gap - capsule->radius};
}

/* Nothing of the capsule lies before the plane at its nearest point, so going up to that plane never overshoots. */
static void sweep_capsule(const BoxSweep *sweep, const Capsule *capsule, const Body *body, BoxHit *hit) {
    Box box = sweep->box;
    double fraction = 0;
    for (int i = 0;; i++) {
        BoxGap nearest = box_capsule_gap(&box, capsule);
        double closing = -dot(nearest.normal, sweep->way);
        if (i == 0 && nearest.gap < -SLACK && sweep->leaves_overlaps) return;
        if (closing < EPSILON || nearest.gap - closing * (1 - fraction) >= -SLACK / 2) return;
        if (nearest.gap < LEAST_MOVE || i == MAX_APPROACHES) {
            keep_earlier(hit, (BoxHit){fraction, nearest.normal, body});
            return;
        }
        fraction += nearest.gap / closing;
        box.transform.origin = along(sweep->box.transform.origin, sweep->way, fraction);
    }
}

void box_sweep_capsule(const BoxSweep *sweep, const Capsule *capsule, BoxHit *hit) {
    sweep_capsule(sweep, capsule, NULL, hit);
}

static Transform into_frame_of(const Box *box, const Transform *transform) {
    Rotation inverse = rotation_inverse(&box->transform.rotation);
    return (Transform){rotation_then(&transform->rotation, &inverse),
                       untransform_point(&box->transform, transform->origin)};
}

/* Lists the triangles near the box's way in the scratch's `found`. */
static size_t list_triangles(const BoxSweep *sweep, const gait_shape *shape, const Transform *transform) {
    QueryScratch *scratch = sweep->scratch;
    if (!ARRAY_RESERVE(&scratch->queue, shape->tree.node_count + LANES) ||
        !ARRAY_RESERVE(&scratch->found, shape->info.triangle_count + LANES)) {
        scratch->ran_out = true;
        return 0;
    }
    Bounds start = box_bounds(&sweep->box), end = {add(start.min, sweep->way), add(start.max, sweep->way)};
    FloatBounds near = float_bounds(untransform_bounds(transform, bounds_union(start, end)));
    return sweep->kernels->search(shape->tree.nodes, &near, scratch->queue.items, scratch->found.items);
}

void box_sweep_body(const BoxSweep *sweep, const Body *body, const Transform *transform, BoxHit *hit) {
    const gait_shape *shape = body->shape;
    if (!body->layer_bit) return;
    Transform into_box = into_frame_of(&sweep->box, transform);
    if (shape->info.kind == GAIT_CAPSULE) {
        sweep_capsule(sweep, &(Capsule){capsule_axis(shape, transform), shape->info.radius}, body, hit);
    } else if (shape->info.kind == GAIT_BOX) {
        Convex other = convex_of_box(shape->info.size, &into_box);
        sweep_convex(sweep, &other, body, hit);
    } else {
        for (size_t i = 0, count = list_triangles(sweep, shape, transform); i < count; i++) {
            uint32_t triangle = (uint32_t)sweep->scratch->found.items[i];
            if (body->one_way && rotate(&transform->rotation, shape_outward_normal(shape, triangle)).z < 0) continue;
            Convex other = convex_of_triangle(&shape->triangles[triangle], &into_box);
            sweep_convex(sweep, &other, body, hit);
        }
    }
}

/* A box whose centre is in a hull leaves by the nearest face. The gap is 0 if the centre is outside. */
static BoxGap way_out_of_hull(const Box *box, const gait_shape *shape, const Transform *transform) {
    Vec3 centre = untransform_point(transform, box->transform.origin);
    BoxGap nearest = {{0, 0, 0}, -INFINITY};
    for (const HullPlane *plane = shape->planes; plane < shape->planes + shape->plane_count; plane++) {
        double outside = dot(plane->normal, centre) - plane->offset;
        if (outside > 0) return (BoxGap){0};
        Vec3 normal = rotate(&transform->rotation, plane->normal), own = unrotate(&box->transform.rotation, normal);
        double gap = outside - dot(most_of(own, negate(own)), box->half);
        if (gap > nearest.gap) nearest = (BoxGap){normal, gap};
    }
    return nearest;
}

BoxGap box_overlap(const BoxSweep *sweep, const Body *body, const Transform *transform) {
    const gait_shape *shape = body->shape;
    const Box *box = &sweep->box;
    BoxGap deepest = {0}, gaps[2 * MAX_AXES];
    if (!body->layer_bit || body->one_way) return deepest;
    if (shape->info.kind == GAIT_CAPSULE) {
        BoxGap nearest = box_capsule_gap(box, &(Capsule){capsule_axis(shape, transform), shape->info.radius});
        return nearest.gap < 0 ? nearest : deepest;
    }
    if (shape->info.kind == GAIT_HULL) deepest = way_out_of_hull(box, shape, transform);
    if (deepest.gap < 0) return deepest;
    Transform into_box = into_frame_of(box, transform);
    bool is_box = shape->info.kind == GAIT_BOX;
    for (size_t i = 0, count = is_box ? 1 : list_triangles(sweep, shape, transform); i < count; i++) {
        Convex other = is_box ? convex_of_box(shape->info.size, &into_box)
                              : convex_of_triangle(&shape->triangles[sweep->scratch->found.items[i]], &into_box);
        BoxGap widest = widest_of(gaps, list_gaps(box->half, &other, gaps));
        if (widest.gap < deepest.gap) deepest = (BoxGap){rotate(&box->transform.rotation, widest.normal), widest.gap};
    }
    return deepest;
}
