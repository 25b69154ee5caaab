#include "collision/shape.h"

#include "collision/hull.h"
#include "math/segment.h"
#include "math/trig.h"
#include "support/error.h"
#include "support/pages.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define LEAST_RADIUS 0.01 /* cm */

/* Triangles as they are given. */
typedef struct Soup {
    const Vec3 *vertices;
    const uint32_t *indices;
    size_t count;
} Soup;

static void corners_of(const Soup *soup, size_t triangle, Vec3 corners[3]) {
    for (size_t k = 0; k < 3; k++)
        corners[k] = soup->vertices[soup->indices ? soup->indices[3 * triangle + k] : 3 * triangle + k];
}

/* Returns a normal whose length is twice the triangle's area. */
static Vec3 area_vector(const Vec3 c[3]) { return cross(sub(c[1], c[0]), sub(c[2], c[0])); }

static bool has_area(const Vec3 c[3]) {
    double longest2 = greater(greater(length2(sub(c[1], c[0])), length2(sub(c[2], c[1]))), length2(sub(c[0], c[2])));
    return length2(area_vector(c)) > longest2 * square(EPSILON);
}

static uint64_t hash_points(uint64_t hash, const Vec3 *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Vec3 point = add(points[i], (Vec3){0, 0, 0}); /* makes -0 into 0 */
        hash = XXH3_64bits_withSeed(&point, sizeof point, hash);
    }
    return hash;
}

static gait_shape *new_shape(gait_shape_kind kind, gait_error *error) {
    gait_shape *shape = calloc(1, sizeof *shape);
    if (!shape) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    shape->info = (gait_shape_info){.kind = kind, .hash = kind, .bytes = sizeof *shape};
    atomic_init(&shape->references, 1);
    return shape;
}

static gait_shape *finished(gait_shape *shape, gait_status status) {
    if (status == GAIT_OK) return shape;
    gait_shape_release(shape);
    return NULL;
}

/* Lists the triangles that have an area, and sums them up in `info`. */
static void survey(const Soup *soup, MeshItem *items, gait_shape_info *info) {
    for (size_t i = 0; i < soup->count; i++) {
        Vec3 c[3];
        corners_of(soup, i, c);
        if (!has_area(c)) continue;
        Bounds bounds = bounds_with(bounds_between(c[0], c[1]), c[2]);
        info->bounds = info->triangle_count ? bounds_union(info->bounds, bounds) : bounds;
        info->area += length(area_vector(c)) / 2;
        info->hash = hash_points(info->hash, c, 3);
        items[info->triangle_count++] = (MeshItem){float_bounds(bounds), (uint32_t)i};
    }
}

/* The area vectors of a closed surface cancel, and the sign of the volume that it encloses tells how it is wound. */
static int winding_of(const Soup *soup, const gait_shape_info *info) {
    const double open_share = 1e-4; /* of the area; more than coordinates in floats can leave uncancelled */
    Vec3 centre = bounds_centre(info->bounds), sum = {0, 0, 0};
    double volume = 0;
    for (size_t i = 0; i < soup->count; i++) {
        Vec3 c[3];
        corners_of(soup, i, c);
        sum = add(sum, area_vector(c));
        volume += dot(area_vector(c), sub(c[0], centre));
    }
    if (length(sum) > open_share * info->area || fabs(volume) < EPSILON * info->area) return 0;
    return volume > 0 ? 1 : -1;
}

static bool store_triangles(gait_shape *shape, const Soup *soup, MeshItem *items) {
    size_t count = shape->info.triangle_count;
    uint32_t *places = malloc(soup->count * sizeof *places); /* among the triangles that were kept */
    shape->triangles = on_large_pages(aligned_alloc(32, count * sizeof(Triangle)), count * sizeof(Triangle));
    shape->sources = malloc(count * sizeof *shape->sources);
    for (size_t i = 0; places && i < count; i++) places[items[i].source] = (uint32_t)i;
    bool built = places && shape->triangles && shape->sources && mesh_tree_build(&shape->tree, items, count);
    for (size_t i = 0; built && i < count; i++) {
        Vec3 c[3];
        corners_of(soup, items[i].source, c);
        Vec3 normal = area_vector(c);
        double size = length(normal);
        normal = (Vec3){normal.x / size, normal.y / size, normal.z / size}; /* so that a level face's is exactly up */
        shape->triangles[i] = triangle_facing_up(normal, c[0], c[1], c[2]);
        shape->sources[i] = 2 * places[items[i].source] + (normal.z < 0);
    }
    free(places);
    shape->info.bytes += count * (sizeof(Triangle) + sizeof(uint32_t)) + shape->tree.node_count * sizeof(MeshNode);
    return built;
}

static gait_status add_triangles(gait_shape *shape, const Soup *soup, gait_error *error) {
    MeshItem *items = calloc(soup->count + 1, sizeof *items);
    if (!items) return FAIL_NO_MEMORY(error);
    survey(soup, items, &shape->info);
    shape->winding = winding_of(soup, &shape->info);
    gait_status status = GAIT_OK;
    if (shape->info.triangle_count == 0) status = FAIL(error, GAIT_INVALID, "the shape has no triangles with an area");
    else if (!store_triangles(shape, soup, items)) status = FAIL_NO_MEMORY(error);
    free(items);
    return status;
}

static gait_status add_planes(gait_shape *shape, size_t count, gait_error *error) {
    shape->planes = calloc(count, sizeof *shape->planes);
    shape->plane_count = count;
    shape->info.bytes += count * sizeof *shape->planes;
    return shape->planes ? GAIT_OK : FAIL_NO_MEMORY(error);
}

static gait_status check_points(const char *what, const Vec3 *points, size_t count, gait_error *error) {
    for (size_t i = 0; i < count; i++) TRY(check_vector(error, what, points[i], GAIT_MAX_COORDINATE));
    return GAIT_OK;
}

static gait_status make_box(gait_shape *shape, Vec3 size, gait_error *error) {
    static const uint32_t INDICES[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    TRY(check_vector(error, "size", size, GAIT_MAX_COORDINATE));
    if (size.x < 0 || size.y < 0 || size.z < 0)
        return FAIL(error, GAIT_INVALID, "a box's size (%g, %g, %g) is negative", size.x, size.y, size.z);
    Vec3 half = scale(size, 0.5), corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (Vec3){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
    shape->info.size = size;
    TRY(add_triangles(shape, &(Soup){corners, INDICES, 12}, error));
    const HullPlane planes[] = {{{0, 0, 1}, half.z}, {{1, 0, 0}, half.x},  {{-1, 0, 0}, half.x},
                                {{0, 1, 0}, half.y}, {{0, -1, 0}, half.y}, {{0, 0, -1}, half.z}};
    TRY(add_planes(shape, 6, error));
    memcpy(shape->planes, planes, sizeof planes);
    return GAIT_OK;
}

gait_shape *gait_shape_box(gait_vec size, gait_error *error) {
    gait_shape *shape = new_shape(GAIT_BOX, error);
    return shape ? finished(shape, make_box(shape, size, error)) : NULL;
}

static gait_status make_capsule(gait_shape_info *info, Vec3 half_axis, double radius, gait_error *error) {
    TRY(check_vector(error, "the capsule's axis", half_axis, GAIT_MAX_COORDINATE));
    TRY(check_number(error, "radius", radius, LEAST_RADIUS, GAIT_MAX_COORDINATE));
    info->half_axis = half_axis;
    info->radius = radius;
    info->bounds = capsule_bounds((Segment){negate(half_axis), half_axis}, radius);
    info->area = 720 * RADIANS_PER_DEGREE * radius * (radius + length(half_axis));
    info->hash = hash_points(info->hash, (Vec3[]){half_axis, {radius, 0, 0}}, 2);
    return GAIT_OK;
}

gait_shape *gait_shape_capsule(gait_vec half_axis, double radius, gait_error *error) {
    gait_shape *shape = new_shape(GAIT_CAPSULE, error);
    return shape ? finished(shape, make_capsule(&shape->info, half_axis, radius, error)) : NULL;
}

gait_shape *gait_shape_sphere(double radius, gait_error *error) {
    return gait_shape_capsule((Vec3){0, 0, 0}, radius, error);
}

/* Each plane is moved out to the furthest point, so that a sliver's uncertain normal cuts nothing off. */
static gait_status add_hull_planes(gait_shape *shape, gait_error *error) {
    const gait_shape_info *info = &shape->info;
    TRY(add_planes(shape, info->triangle_count, error));
    for (size_t i = 0; i < info->triangle_count; i++) {
        Vec3 normal = shape->sources[i] % 2 ? negate(shape->triangles[i].normal) : shape->triangles[i].normal;
        double offset = -INFINITY;
        for (size_t k = 0; k < info->point_count; k++) offset = greater(offset, dot(normal, info->points[k]));
        shape->planes[i] = (HullPlane){normal, offset};
    }
    return GAIT_OK;
}

static gait_status make_hull(gait_shape *shape, const Vec3 *points, size_t count, gait_error *error) {
    TRY(check_number(error, "the number of a hull's points", (double)count, 4, GAIT_MAX_HULL_POINTS));
    TRY(check_points("a hull's point", points, count, error));
    Vec3 *copy = malloc(count * sizeof *copy);
    if (!copy) return FAIL_NO_MEMORY(error);
    shape->info.points = memcpy(copy, points, count * sizeof *copy);
    shape->info.point_count = count;
    shape->info.bytes += count * sizeof *copy;
    uint32_t *indices;
    size_t triangle_count;
    TRY(hull_build(points, count, &indices, &triangle_count, error));
    gait_status status = add_triangles(shape, &(Soup){points, indices, triangle_count}, error);
    free(indices);
    return status == GAIT_OK ? add_hull_planes(shape, error) : status;
}

gait_shape *gait_shape_hull(const gait_vec *points, size_t count, gait_error *error) {
    gait_shape *shape = new_shape(GAIT_HULL, error);
    return shape ? finished(shape, make_hull(shape, points, count, error)) : NULL;
}

static gait_status make_mesh(gait_shape *shape, const Soup *soup, size_t vertex_count, gait_error *error) {
    TRY(check_number(error, "the number of triangles", (double)soup->count, 0, GAIT_MAX_TRIANGLES));
    TRY(check_points("a vertex", soup->vertices, vertex_count, error));
    for (size_t i = 0; i < 3 * soup->count; i++)
        if ((soup->indices ? soup->indices[i] : i) >= vertex_count)
            return FAIL(error, GAIT_INVALID, "triangle %zu names a vertex past the last of %zu", i / 3 + 1,
                        vertex_count);
    return add_triangles(shape, soup, error);
}

gait_shape *gait_shape_mesh(const gait_vec *vertices, size_t vertex_count, const uint32_t *indices,
                            size_t triangle_count, gait_error *error) {
    gait_shape *shape = new_shape(GAIT_MESH, error);
    Soup soup = {vertices, indices, triangle_count};
    return shape ? finished(shape, make_mesh(shape, &soup, vertex_count, error)) : NULL;
}

gait_shape *gait_shape_retain(gait_shape *shape) {
    atomic_fetch_add(&shape->references, 1);
    return shape;
}

void gait_shape_release(gait_shape *shape) {
    if (!shape || atomic_fetch_sub(&shape->references, 1) > 1) return;
    free((void *)shape->info.points);
    free(shape->tree.nodes);
    free(shape->triangles);
    free(shape->sources);
    free(shape->planes);
    free(shape);
}

const gait_shape_info *gait_shape_describe(const gait_shape *shape) { return &shape->info; }

void gait_shape_triangles(const gait_shape *shape, gait_vec *corners) {
    for (size_t i = 0; i < shape->info.triangle_count; i++) {
        Vec3 *out = &corners[(size_t)3 * (shape->sources[i] / 2)];
        uint32_t swapped = shape->sources[i] % 2;
        out[0] = shape->triangles[i].corner[0];
        out[1] = shape->triangles[i].corner[1 + swapped];
        out[2] = shape->triangles[i].corner[2 - swapped];
    }
}
