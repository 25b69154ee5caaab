/* The two questions that a primitive answers, held to the oracle, and the trigonometry, held to libm. */
#include "collision/kernels.h"
#include "math/trig.h"
#include "support/check.h"
#include "support/oracle.h"

#define EXACT 1e-6 /* cm */

/* A primitive, the same as the oracle sees it, and an upright axis near it. */
typedef struct Setting {
    Primitive primitive;
    Piece piece;
    Vec base;
    double height;
} Setting;

static Setting any_setting(Random *random) {
    Vec origin = one_in(random, 3) ? (Vec){-1.4e6, 1.4e6, 1e5} : v_all(0), at[4];
    bool neat = one_in(random, 2);
    for (int i = 0; i < 4; i++) at[i] = v_add(origin, neat ? v_times(on_grid(random, 2), 20) : in_cube(random, 60));
    if (!neat && one_in(random, 4)) at[2] = v_step(v_mix(at[0], at[1], 0.4), any_direction(random), 1e-3);
    Setting setting = {.piece = {{at[0], at[1], at[2]}}, .base = at[3], .height = 40.0 * below(random, 3)};
    Vec normal = v_unit(triangle_normal(at));
    if (v_size(normal) > 0 && !one_in(random, 4)) {
        setting.primitive.geometry.triangle = triangle_facing_up(normal, at[0], at[1], at[2]);
    } else {
        setting.piece = (Piece){{at[0], at[1], at[1]}, 20};
        setting.primitive = (Primitive){{.capsule = {{at[0], at[1]}, 20}}, {0, PRIMITIVE_ROUND}};
    }
    return setting;
}

static Mover axis_of(const Setting *setting) { return (Mover){setting->base, raised(setting->base, setting->height)}; }

PROPERTY(the_nearest_point_agrees_with_the_oracle, 50000) {
    Setting setting = any_setting(random);
    Mover axis = axis_of(&setting);
    Nearest nearest =
        primitive_nearest(best_kernels(), primitive_ref(&setting.primitive), setting.base, setting.height);
    assert_near(nearest.distance, oracle_gap_at(&axis, 0, &setting.piece), EXACT);
    assert_near(v_size(nearest.normal), 1, 1e-9);
    if (nearest.distance + setting.piece.radius < EXACT) return;
    assert_near(oracle_point_gap(nearest.point, &setting.piece), 0, EXACT);
    Vec on_axis = v_step(nearest.point, nearest.normal, nearest.distance);
    assert_near(oracle_point_gap(on_axis, &(Piece){{axis.from, axis.to, axis.to}}), 0, EXACT);
}

PROPERTY(a_dropped_sphere_rests_where_the_oracle_first_touches, 50000) {
    Setting setting = any_setting(random);
    double radius = one_in(random, 2) ? 20 : of_any_size(random, 1, 500);
    GroundHit rest;
    bool rests = primitive_drop(best_kernels(), primitive_ref(&setting.primitive), flat(setting.base), radius, &rest);
    Vec top = raised(setting.base, 1000), bottom = rests ? with_z(flat(top), rest.z) : raised(top, -2000);
    /* A face that is all but upright is left to its edges, which the sphere meets at most this much later. */
    double late = rests && rest.on_face ? EXACT : 200 * LEAST_FACE_RISE;
    assert_at_least(oracle_gap_at(&(Mover){top, bottom, radius}, 0, &setting.piece), -late);
    if (!rests) return;
    assert_near(oracle_point_gap(rest.point, &setting.piece), 0, EXACT);
    assert_at_most(v_distance(v_step(rest.point, rest.normal, radius), bottom), EXACT);
    assert_near(v_size(rest.normal), 1, 1e-6);
}

PROPERTY(culling_in_floats_keeps_every_triangle_within_reach, 20000) {
    Setting setting = any_setting(random);
    if (setting.piece.radius > 0) return;
    Mover axis = axis_of(&setting);
    double reach = oracle_gap_at(&axis, 0, &setting.piece) + 0.002;
    Vec origin = v_add(setting.base, in_cube(random, 300)), base = v_sub(setting.base, origin);
    UprightAxis column = {base.x, base.y, base.z, setting.height, reach * reach, -1};
    const Kernels *kernels = one_in(random, 2) ? best_kernels() : &PORTABLE_KERNELS;
    PlaneBlock block;
    int32_t found[2 * LANES];
    PrimitiveRef primitive = primitive_ref(&setting.primitive);
    kernels->pack(&block, &primitive, 1, &origin);
    assert_int_equal(kernels->cull(&block, 1, &column, found), 1);
    column.x += 5000;
    column.z += 7000;
    if (v_size(triangle_normal(setting.piece.corner)) > 1000)
        assert_int_equal(kernels->cull(&block, 1, &column, found), 0);
}

PROPERTY(the_soaks_own_distances_agree_with_the_oracle, 50000) {
    Setting setting = any_setting(random);
    Mover axis = {setting.base, v_step(setting.base, on_grid(random, 1), setting.height), -setting.piece.radius};
    assert_near(pair_with_triangle(axis.from, axis.to, setting.piece.corner).distance,
                oracle_gap_at(&axis, 0, &setting.piece), EXACT);
}

PROPERTY(sines_and_angles_agree_with_libm, 50000) {
    double degrees = between(random, -1, 1);
    degrees *= of_any_size(random, 1e-9, 1e7);
    double wrapped = remainder(degrees, 360);
    Vec2 direction = direction_of(degrees);
    assert_near(direction.x, cos(wrapped * DEGREE), 1e-15);
    assert_near(direction.y, sin(wrapped * DEGREE), 1e-15);
    assert_near(angle_wrapped(degrees), wrapped, 1e-13);
    assert_near(angle_of(flat_scale(direction, of_any_size(random, 1e-6, 1e9))), wrapped, 1e-12);
}

TEST(right_angles_are_exact) {
    for (int quarter = -8; quarter <= 8; quarter++) {
        Vec2 direction = direction_of(90.0 * quarter);
        assert_true(direction.x == round(cos(quarter * M_PI_2)) && direction.y == round(sin(quarter * M_PI_2)));
    }
}

PROPERTY(poses_turn_as_the_header_says_and_come_back, 5000) {
    gait_pose pose = any_pose(random, in_cube(random, 1000));
    if (one_in(random, 4)) pose.pitch = copysign(90, pose.pitch);
    Frame frame = frame_of_pose(pose);
    Transform transform = transform_of_pose(&pose);
    Frame again = frame_of_pose(pose_of_transform(&transform));
    Rotation by_turn = rotation_of_turn(turn_of_rotation(&transform.rotation));
    Vec point = in_cube(random, 100), wanted = point_out_of(&frame, point);
    assert_at_most(v_distance(transform_point(&transform, point), wanted), 1e-10);
    assert_at_most(v_distance(point_out_of(&again, point), wanted), 1e-6);
    assert_at_most(v_distance(rotate(&by_turn, point), direction_out_of(&frame, point)), 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        property_test(the_nearest_point_agrees_with_the_oracle),
        property_test(a_dropped_sphere_rests_where_the_oracle_first_touches),
        property_test(culling_in_floats_keeps_every_triangle_within_reach),
        property_test(the_soaks_own_distances_agree_with_the_oracle),
        property_test(sines_and_angles_agree_with_libm),
        cmocka_unit_test(right_angles_are_exact),
        property_test(poses_turn_as_the_header_says_and_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
