#include "nav/faces.h"

#include "collision/shape.h"
#include "math/trig.h"

enum { SECTORS = 24, RINGS = 12 }; /* of a capsule's facets, which then lie within 1% of its radius */

typedef struct Visit {
    const gait_shape *shape;
    Transform transform;
    FloatBounds region; /* in the shape's frame */
    bool skips_undersides;
    FaceVisitor *visit;
    void *context;
} Visit;

static bool visit_triangle(const Visit *visit, const Triangle *triangle) {
    Triangle placed = triangle_transformed(triangle, &visit->transform);
    return visit->visit(placed.corner, placed.normal, visit->context);
}

static bool visit_node(const Visit *visit, const MeshNode *node) {
    for (int lane = 0; lane < LANES; lane++) {
        bool touches = true;
        for (int axis = 0; axis < 3; axis++)
            touches &=
                node->min[axis][lane] <= visit->region.max[axis] && node->max[axis][lane] >= visit->region.min[axis];
        if (!touches) continue;
        int32_t child = node->child[lane];
        if (child >= 0 && visit->skips_undersides &&
            rotate(&visit->transform.rotation, shape_outward_normal(visit->shape, (uint32_t)child)).z < 0)
            continue;
        bool goes_on = child < 0 ? visit_node(visit, &visit->shape->tree.nodes[~child])
                                 : visit_triangle(visit, &visit->shape->triangles[child]);
        if (!goes_on) return false;
    }
    return true;
}

/* The equator counts as two rings, one at each end of the axis. */
static Vec3 capsule_point(const gait_shape_info *info, const Rotation *frame, int ring, int sector) {
    bool is_upper = ring <= RINGS / 2;
    Vec2 down = direction_of(180.0 * (is_upper ? ring : ring - 1) / RINGS),
         round = direction_of(360.0 * sector / SECTORS);
    Vec3 outward = rotate(frame, (Vec3){down.y * round.x, down.y * round.y, down.x});
    return along(is_upper ? info->half_axis : negate(info->half_axis), outward, info->radius);
}

static bool visit_facet(const Visit *visit, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 normal = cross(sub(b, a), sub(c, a));
    double size = length(normal);
    if (size < EPSILON) return true;
    Triangle triangle = triangle_facing_up(scale(normal, 1 / size), a, b, c);
    return visit_triangle(visit, &triangle);
}

static bool visit_capsule(const Visit *visit) {
    const gait_shape_info *info = &visit->shape->info;
    double half = length(info->half_axis);
    Vec3 axis = half > EPSILON ? scale(info->half_axis, 1 / half) : (Vec3){0, 0, 1};
    Rotation frame = rotation_of_turn(turn_between((Vec3){0, 0, 1}, axis, (Vec3){1, 0, 0}));
    for (int ring = 0; ring <= RINGS; ring++) {
        for (int sector = 0; sector < SECTORS; sector++) {
            Vec3 a = capsule_point(info, &frame, ring, sector), b = capsule_point(info, &frame, ring, sector + 1),
                 c = capsule_point(info, &frame, ring + 1, sector + 1),
                 d = capsule_point(info, &frame, ring + 1, sector);
            if (!visit_facet(visit, a, b, c) || !visit_facet(visit, a, c, d)) return false;
        }
    }
    return true;
}

bool visit_faces(const gait_shape *shape, const gait_pose *pose, gait_bounds region, bool skips_undersides,
                 FaceVisitor *visitor, void *context) {
    Transform transform = transform_of_pose(pose);
    Visit visit = {shape,   transform, float_bounds(untransform_bounds(&transform, region)), skips_undersides,
                   visitor, context};
    return shape->info.kind == GAIT_CAPSULE ? visit_capsule(&visit) : visit_node(&visit, shape->tree.nodes);
}
