/* Rays, sweeps and links against one shape, held to the oracle. */
#include "collision/cast.h"
#include "support/check.h"
#include "support/oracle.h"

#define EXACT 1e-5 /* cm; ten times the depth that counts as a graze */

enum { MOST_PIECES = 24 };

/* A shape in its place, the same as the oracle sees it, and a cast at it. */
typedef struct Setting {
    gait_shape *shape;
    Transform transform;
    Piece pieces[MOST_PIECES];
    size_t count;
    bool solid;
    Mover mover;
} Setting;

static Vec any_point(Random *random, bool neat) { return neat ? v_times(on_grid(random, 3), 20) : in_cube(random, 70); }

static gait_shape *any_shape(Random *random, bool neat) {
    Vec points[12];
    for (size_t i = 0; i < LENGTH_OF(points); i++) points[i] = any_point(random, neat);
    if (one_in(random, 4)) points[2] = v_step(v_mix(points[0], points[1], 0.3), points[3], 1e-5);
    switch (below(random, 5)) {
    case 0: return gait_shape_box(v_add(v_max(points[0], v_times(points[0], -1)), (Vec){20, 20, 0}), NULL);
    case 1: return gait_shape_sphere(fabs(points[0].x) + 20, NULL);
    case 2: return gait_shape_capsule(points[0], fabs(points[1].x) + 20, NULL);
    case 3: return gait_shape_hull(points, 8, NULL);
    default: return gait_shape_mesh(points, 12, NULL, 4, NULL);
    }
}

static void describe(Setting *setting, const Frame *frame) {
    const gait_shape_info *info = gait_shape_describe(setting->shape);
    Vec corners[3 * MOST_PIECES] = {v_times(info->half_axis, -1), info->half_axis, info->half_axis};
    gait_shape_triangles(setting->shape, corners);
    setting->count = info->kind == GAIT_CAPSULE ? 1 : info->triangle_count;
    setting->solid = info->kind == GAIT_BOX || info->kind == GAIT_HULL;
    for (size_t i = 0; i < 3 * setting->count; i++) {
        setting->pieces[i / 3].corner[i % 3] = point_out_of(frame, corners[i]);
        setting->pieces[i / 3].radius = info->radius;
    }
}

/* Half of them are on a grid, where things are parallel and touch exactly, and a third are 20 km out. */
static Setting any_setting(Random *random, bool ray) {
    bool neat = one_in(random, 2);
    Setting setting = {0};
    while (!setting.shape) setting.shape = any_shape(random, neat);
    Vec origin = one_in(random, 3) ? (Vec){1.4e6, -1.4e6, 1e5} : v_all(0);
    gait_pose pose = neat ? (gait_pose){origin, 90.0 * below(random, 4)} : any_pose(random, origin);
    Frame frame = frame_of_pose(pose);
    setting.transform = transform_of_pose(&pose);
    describe(&setting, &frame);
    Vec from = v_times(any_point(random, neat), 2), axis = v_all(0);
    Vec way = one_in(random, 20) ? v_all(0) : v_times(v_sub(any_point(random, neat), from), 2);
    if (neat && one_in(random, 2)) way.z = 0;
    if (!ray && !one_in(random, 4)) axis = one_in(random, 2) ? (Vec){0, 0, 40} : any_point(random, neat);
    double radius = ray ? 0 : neat ? 20 : of_any_size(random, 0.01, 100);
    setting.mover = (Mover){v_add(origin, from), v_add(origin, v_add(from, axis)), radius, way};
    return setting;
}

static double depth_in_solid(const Setting *setting, Vec point) {
    double depth = setting->solid ? INFINITY : -INFINITY;
    for (const Piece *piece = setting->pieces; piece < setting->pieces + setting->count; piece++)
        depth = min_of(depth, v_dot(v_unit(triangle_normal(piece->corner)), v_sub(piece->corner[0], point)));
    return depth;
}

static double gap_at(const Setting *setting, double time) {
    double gap = INFINITY;
    for (size_t i = 0; i < setting->count; i++)
        gap = min_of(gap, oracle_gap_at(&setting->mover, time, &setting->pieces[i]));
    Vec end = v_step(setting->mover.from, setting->mover.way, time);
    return depth_in_solid(setting, end) > 0 ? -gap - 2 * setting->mover.radius : gap;
}

/* A thin cast has no depth to show in a triangle, so it must not cross one. */
static void assert_free_until(const Setting *setting, double time) {
    const Mover *mover = &setting->mover;
    for (const Piece *piece = setting->pieces; piece < setting->pieces + setting->count; piece++) {
        assert_at_least(oracle_least_gap(mover, time, piece), -EXACT);
        Vec heading = v_unit(mover->way), end = v_step(mover->from, mover->way, time);
        double slope = v_dot(heading, v_unit(triangle_normal(piece->corner)));
        if ((setting->solid ? -slope : fabs(slope)) > 1e-6 && v_distance(mover->from, end) > 2 * EXACT)
            assert_false(
                segment_crosses(v_step(mover->from, heading, EXACT), v_step(end, heading, -EXACT), piece->corner));
    }
}

static void assert_touch(const Setting *setting, const CastHit *hit) {
    const Mover *mover = &setting->mover;
    assert_near(gap_at(setting, hit->fraction), 0, EXACT);
    assert_at_most(v_dot(hit->normal, mover->way), 0);
    Piece point = {{hit->point, hit->point, hit->point}};
    assert_near(oracle_gap_at(mover, hit->fraction, &point), 0, EXACT);
    point.corner[0] = point.corner[1] = point.corner[2] = v_step(hit->point, hit->normal, mover->radius);
    assert_near(oracle_gap_at(mover, hit->fraction, &point), -mover->radius, EXACT);
    bool on_its_face = false;
    for (const Piece *piece = setting->pieces; piece < setting->pieces + setting->count; piece++) {
        Vec normal = piece->radius > 0 ? hit->normal : v_unit(triangle_normal(piece->corner));
        on_its_face |=
            fabs(oracle_point_gap(hit->point, piece)) < EXACT && fabs(v_dot(normal, hit->face_normal)) > 1 - 1e-6;
    }
    assert_true(on_its_face);
    assert_at_least(v_dot(hit->normal, hit->face_normal), -1e-6);
}

static void check_cast(Setting setting) {
    const Mover *mover = &setting.mover;
    Cast cast = {{mover->from, mover->to}, mover->radius, mover->way};
    CastHit hit = {.fraction = 1}, portable = hit;
    bool found = cast_against(best_kernels(), &cast, setting.shape, &setting.transform, &hit);
    cast_against(&PORTABLE_KERNELS, &cast, setting.shape, &setting.transform, &portable);
    assert_memory_equal(&hit, &portable, offsetof(CastHit, started_inside));
    if (found) assert_near(v_size(hit.normal), 1, 1e-9);
    if (hit.started_inside) {
        assert_true(hit.fraction == 0);
        assert_at_most(gap_at(&setting, 0), 0);
    } else {
        assert_at_least(gap_at(&setting, 0), -EXACT);
        assert_free_until(&setting, hit.fraction);
        if (found) assert_touch(&setting, &hit);
    }
    gait_shape_release(setting.shape);
}

PROPERTY(rays_agree_with_the_oracle, 10000) { check_cast(any_setting(random, true)); }
PROPERTY(sweeps_agree_with_the_oracle, 1200) { check_cast(any_setting(random, false)); }

PROPERTY(links_agree_with_the_oracle, 10000) {
    Setting setting = any_setting(random, false);
    setting.mover.radius = 0;
    double reach = between(random, 1, 100), distance = max_of(gap_at(&setting, 0), 0);
    Segment axis = {setting.mover.from, setting.mover.to}, link;
    if (link_to_shape(best_kernels(), axis, reach, setting.shape, &setting.transform, &link)) {
        assert_near(v_distance(link.from, link.to), distance, EXACT);
        assert_near(oracle_point_gap(link.from, &(Piece){{axis.from, axis.to, axis.to}}), 0, EXACT);
        setting.mover = (Mover){link.to, link.to};
        assert_at_most(gap_at(&setting, 0), EXACT);
        assert_at_most(distance, reach + EXACT);
    } else {
        assert_at_least(distance, reach - EXACT);
    }
    gait_shape_release(setting.shape);
}

enum { SIDE = 12 };

static gait_shape *terrain(Random *random, Vec origin, double spacing, double roughness, double *heights) {
    for (int i = 0; i < SIDE * SIDE; i++) heights[i] = between(random, 0, roughness * spacing);
    return gait_shape_heightfield(&(gait_heightfield){origin, spacing, spacing, heights, SIDE, SIDE}, NULL);
}

PROPERTY(a_ray_through_a_shared_edge_or_vertex_never_misses, 300) {
    double heights[SIDE * SIDE], spacing = of_any_size(random, 0.1, 1e4);
    Vec origin = in_cube(random, of_any_size(random, 1, 2e6));
    gait_shape *shape = terrain(random, origin, spacing, 0.2, heights);
    for (int i = 0; i < 200; i++) {
        size_t x = 1 + below(random, SIDE - 3), y = 1 + below(random, SIDE - 3), step = 1 + below(random, 3);
        size_t to_x = x + step % 2, to_y = y + step / 2;
        Vec a = {x * spacing, y * spacing, heights[y * SIDE + x]};
        Vec b = {to_x * spacing, to_y * spacing, heights[to_y * SIDE + to_x]};
        Vec aim = v_add(origin, v_mix(a, b, i % 2 ? between(random, 0, 1) : 0));
        Vec back = i % 3 ? in_box(random, (Vec){-1, -1, 1}, v_all(1)) : (Vec){0, 0, 1};
        back = v_times(back, of_any_size(random, 1, 1e6) * (i % 5 ? 1 : -1));
        Cast ray = {{v_add(aim, back), v_add(aim, back)}, 0, v_times(back, -2)};
        CastHit hit = {.fraction = 1};
        assert_true(cast_against_placed(best_kernels(), &ray, shape, &hit));
        assert_at_most(v_distance(hit.point, aim), EXACT);
    }
    gait_shape_release(shape);
}

PROPERTY(a_capsule_slides_over_the_seams_of_a_floor_that_it_touches, 300) {
    double heights[SIDE * SIDE], radius = of_any_size(random, 1, 500);
    Vec origin = in_cube(random, of_any_size(random, 1, 2e6));
    gait_shape *shape = terrain(random, origin, 100, 0, heights);
    Vec base = v_add(origin, in_box(random, (Vec){0, 0, radius}, (Vec){1100, 1100, radius}));
    Cast cast = {{base, v_add(base, (Vec){0, 0, 100})}, radius, in_box(random, (Vec){-900, -900}, (Vec){900, 900})};
    CastHit hit = {.fraction = 1};
    assert_false(cast_against_placed(best_kernels(), &cast, shape, &hit));
    cast.way.z = -1;
    assert_true(cast_against_placed(best_kernels(), &cast, shape, &hit));
    assert_near(hit.fraction, 0, 1e-6);
    assert_false(hit.started_inside);
    gait_shape_release(shape);
}

TEST(on_an_edge_the_face_is_the_one_that_stands_in_the_way) {
    gait_shape *box = gait_shape_box(v_all(200), NULL);
    Cast down = {{{130, 0, 300}, {130, 0, 400}}, 50, {0, 0, -400}};
    Cast across = {{{300, 0, 130}, {300, 0, 230}}, 50, {-400, 0, 0}};
    CastHit hit = {.fraction = 1};
    assert_true(cast_against_placed(best_kernels(), &down, box, &hit));
    assert_near(hit.fraction, 0.4, 1e-9);
    assert_vec(hit.normal, 1e-9, 0.6, 0, 0.8);
    assert_vec(hit.face_normal, 0, 0, 0, 1);
    hit.fraction = 1;
    assert_true(cast_against_placed(best_kernels(), &across, box, &hit));
    assert_vec(hit.point, 1e-9, 100, 0, 100);
    assert_vec(hit.face_normal, 0, 1, 0, 0);
    gait_shape_release(box);
}

TEST(a_ray_from_a_solids_surface_hits_only_if_it_goes_in) {
    gait_shape *shapes[] = {gait_shape_box(v_all(200), NULL), gait_shape_sphere(100, NULL)};
    for (size_t i = 0; i < LENGTH_OF(shapes); i++) {
        Cast ray = {{{0, 0, 100}, {0, 0, 100}}, 0, {10, 0, 50}};
        CastHit hit = {.fraction = 1};
        assert_false(cast_against_placed(best_kernels(), &ray, shapes[i], &hit));
        ray.way.z = -50;
        assert_true(cast_against_placed(best_kernels(), &ray, shapes[i], &hit));
        assert_true(hit.fraction == 0 && !hit.started_inside);
        gait_shape_release(shapes[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        property_test(rays_agree_with_the_oracle),
        property_test(sweeps_agree_with_the_oracle),
        property_test(links_agree_with_the_oracle),
        property_test(a_ray_through_a_shared_edge_or_vertex_never_misses),
        property_test(a_capsule_slides_over_the_seams_of_a_floor_that_it_touches),
        cmocka_unit_test(on_an_edge_the_face_is_the_one_that_stands_in_the_way),
        cmocka_unit_test(a_ray_from_a_solids_surface_hits_only_if_it_goes_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
