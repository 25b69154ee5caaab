/* A pawn at rest costs next to nothing, and must still notice every change around it. */
#include "support/scene.h"

typedef struct Nap {
    gait_world *world;
    gait_collider floor, far_box;
    gait_pawn pawn;
} Nap;

static int fall_asleep(void **state) {
    static Nap nap;
    gait_world *world = new_world(60);
    nap.world = world;
    nap.floor = add_floor(world);
    nap.far_box = add_box(world, (Vec){-3100, -100, 0}, (Vec){-3000, 100, 200});
    nap.pawn = spawn_at(world, (Vec){0, 0, 10});
    step(world, 300);
    *state = &nap;
    return 0;
}

static int clear_away(void **state) {
    gait_world_destroy(((Nap *)*state)->world);
    return 0;
}

#define NAP_TEST(name)                                                                                                 \
    static void name##_on(gait_world *world, const Nap *nap);                                                          \
    TEST(name) { name##_on(((Nap *)*state)->world, *state); }                                                          \
    static void name##_on(gait_world *world, const Nap *nap)

static gait_pawn_info after(const Nap *nap, int ticks) {
    step(nap->world, ticks);
    return look_at(nap->world, nap->pawn);
}

NAP_TEST(its_floor_is_removed) {
    assert_ok(gait_collider_remove(world, nap->floor));
    assert_int_equal(after(nap, 1).mode, GAIT_FALLING);
}

NAP_TEST(its_floor_is_teleported) {
    assert_ok(gait_collider_teleport(world, nap->floor, (gait_pose){{0, 0, -500}}));
    assert_int_equal(after(nap, 1).mode, GAIT_FALLING);
}

NAP_TEST(its_floor_starts_to_move) {
    assert_ok(gait_collider_set_velocity(world, nap->floor, (Vec){60, 0, 0}));
    assert_near(after(nap, 1).position.x, 1, 1e-6);
}

NAP_TEST(a_box_appears_in_it) {
    add_box(world, (Vec){-100, -100, 0}, (Vec){-20, 100, 300});
    assert_near(after(nap, 1).position.x, 14, 0.5);
}

NAP_TEST(a_box_is_teleported_into_it) {
    assert_ok(gait_collider_teleport(world, nap->far_box, (gait_pose){{-70, 0, 100}}));
    assert_near(after(nap, 1).position.x, 14, 0.5);
}

NAP_TEST(a_box_comes_from_afar_within_a_tick) {
    assert_ok(gait_collider_move_to(world, nap->far_box, (gait_pose){{450, 0, 100}}, 0));
    assert_near(after(nap, 1).position.x, 534, 0.5);
}

/* The ticks in which the box is near one sleeper must not lose sight of the other. */
NAP_TEST(a_box_comes_by_way_of_another_sleeper) {
    gait_pawn other = spawn_at(world, (Vec){-2000, 300, 0});
    after(nap, 60);
    assert_ok(gait_collider_set_velocity(world, nap->far_box, (Vec){600, 0, 0}));
    assert_near(after(nap, 330).position.x, 334, 0.5);
    assert_near(position_of(world, other).x, -2000, 0);
}

TEST(threads_tell_every_sleeper_that_its_floor_is_gone) {
    enum { SIDE = 70 };
    gait_world_def def = gait_world_defaults();
    def.threads = 3;
    gait_world *world = gait_world_create(&def, NULL);
    gait_collider floor = add_box(world, (Vec){-100, -100, -100}, (Vec){100 * SIDE, 100 * SIDE, 0});
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) spawn_at(world, (Vec){100.0 * column, 100.0 * row, 0});
    step(world, 30);
    assert_ok(gait_collider_remove(world, floor));
    step(world, 1);
    assert_int_equal(count_events(world, GAIT_EVENT_FALL), SIDE * SIDE);
    gait_world_destroy(world);
}

NAP_TEST(a_trigger_appears_and_goes) {
    gait_collider_def def = gait_collider_defaults();
    def.trigger = true;
    gait_collider zone = add_shape(world, gait_shape_sphere(20, NULL), (gait_pose){{0, 0, 190}}, &def);
    after(nap, 1);
    assert_int_equal(count_events(world, GAIT_EVENT_ENTER), 1);
    after(nap, 100);
    assert_ok(gait_collider_remove(world, zone));
    after(nap, 1);
    assert_int_equal(count_events(world, GAIT_EVENT_EXIT), 1);
}

NAP_TEST(water_rises_around_it) {
    gait_collider_def def = gait_collider_defaults();
    def.volume = GAIT_WATER;
    gait_collider flood = add_shape(world, gait_shape_box(v_all(1000), NULL), (gait_pose){{0, 0, -700}}, &def);
    assert_ok(gait_collider_set_velocity(world, flood, (Vec){0, 0, 300}));
    assert_int_equal(after(nap, 120).mode, GAIT_SWIMMING);
}

NAP_TEST(its_profile_is_tuned) {
    assert_ok(gait_world_tune(world, &(gait_profile_change){"default", NULL, &(gait_setting){GAIT_HEIGHT, 250}, 1}, 1));
    assert_near(after(nap, 1).height, 250, 0);
}

NAP_TEST(a_modifier_expires) {
    assert_ok(gait_pawn_modify(world, nap->pawn, "small", &(gait_factor){GAIT_HEIGHT, 0.5}, 1, 2));
    assert_near(after(nap, 120).height, 88, 0);
    assert_near(after(nap, 1).height, 176, 0);
}

NAP_TEST(it_comes_to_ignore_its_floor) {
    assert_ok(gait_pawn_set_ignores(world, nap->pawn, (const char *[]){"static"}, 1));
    assert_int_equal(after(nap, 1).mode, GAIT_FALLING);
}

NAP_TEST(kill_z_rises_past_it) {
    assert_ok(gait_world_set_kill_z(world, 500));
    after(nap, 1);
    assert_int_equal(count_events(world, GAIT_EVENT_OUT_OF_WORLD), 1);
}

NAP_TEST(another_pawn_walks_into_it) {
    gait_pawn other = spawn_at(world, (Vec){-500, 0, 0});
    walk(world, other, 0);
    assert_near(after(nap, 120).position.x, 0, 0);
    assert_near(position_of(world, other).x, -68, 0.5);
}

NAP_TEST(another_pawn_is_spawned_in_it) {
    gait_pawn other = spawn_at(world, (Vec){-5, 0, 0});
    Vec position = after(nap, 60).position;
    assert_at_least(v_distance(position, position_of(world, other)), 67.9);
}

NAP_TEST(the_roof_over_its_crouch_is_removed) {
    assert_ok(gait_pawn_crouch(world, nap->pawn, true));
    after(nap, 5);
    gait_collider roof = add_box(world, (Vec){-100, -100, 165}, (Vec){100, 100, 200});
    assert_ok(gait_pawn_crouch(world, nap->pawn, false));
    assert_true(after(nap, 200).crouched);
    assert_ok(gait_collider_remove(world, roof));
    assert_false(after(nap, 1).crouched);
}

#define nap_test(name) cmocka_unit_test_setup_teardown(name, fall_asleep, clear_away)

int main(void) {
    const struct CMUnitTest tests[] = {
        nap_test(its_floor_is_removed),
        nap_test(its_floor_is_teleported),
        nap_test(its_floor_starts_to_move),
        nap_test(a_box_appears_in_it),
        nap_test(a_box_is_teleported_into_it),
        nap_test(a_box_comes_from_afar_within_a_tick),
        nap_test(a_box_comes_by_way_of_another_sleeper),
        cmocka_unit_test(threads_tell_every_sleeper_that_its_floor_is_gone),
        nap_test(a_trigger_appears_and_goes),
        nap_test(water_rises_around_it),
        nap_test(its_profile_is_tuned),
        nap_test(a_modifier_expires),
        nap_test(it_comes_to_ignore_its_floor),
        nap_test(kill_z_rises_past_it),
        nap_test(another_pawn_walks_into_it),
        nap_test(another_pawn_is_spawned_in_it),
        nap_test(the_roof_over_its_crouch_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
