/* The same calls give the same bits, whatever the threads, the vector instructions or the history of caches. */
#include "support/scene.h"

enum { PAWNS = 700, TICKS = 120 }; /* enough pawns that threads share the work */

static void assert_same_events(const gait_world *a, const gait_world *b) {
    size_t count, other_count;
    const gait_event *ours = gait_world_events(a, &count), *theirs = gait_world_events(b, &other_count);
    assert_int_equal(count, other_count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(ours[i].type, theirs[i].type);
        assert_int_equal(ours[i].pawn.id, theirs[i].pawn.id);
        assert_int_equal(ours[i].collider.id, theirs[i].collider.id);
        assert_true(ours[i].speed == theirs[i].speed && v_distance(ours[i].hit.point, theirs[i].hit.point) == 0);
        if (i > 0) assert_true(ours[i - 1].pawn.id <= ours[i].pawn.id);
    }
}

/* Takes over `other`. `meddle` may be NULL, and is done to it before every tick. */
static void assert_keeps_in_step(gait_world *other, void (*meddle)(gait_world *world)) {
    gait_world *plain = new_world_on(1, false);
    bustle_build(plain, PAWNS);
    bustle_build(other, PAWNS);
    for (int tick = 0; tick < TICKS; tick++) {
        if (meddle) meddle(other);
        bustle_step(plain, 1);
        bustle_step(other, 1);
        assert_same_events(plain, other);
        assert_int_equal(gait_world_hash(plain), gait_world_hash(other));
    }
    gait_world_destroy(plain);
    gait_world_destroy(other);
}

TEST(two_threads_give_the_bits_of_one) { assert_keeps_in_step(new_world_on(2, false), NULL); }
TEST(seven_threads_give_the_bits_of_one) { assert_keeps_in_step(new_world_on(7, false), NULL); }

TEST(the_portable_path_gives_the_bits_of_the_vector_path) {
    gait_world *portable = new_world_on(1, true);
    assert_string_equal(gait_world_describe(portable).vector_path, "portable");
    assert_keeps_in_step(portable, NULL);
}

TEST(the_vector_path_is_taken_where_the_processor_has_it) {
    gait_world *world = new_world(60);
#if defined(__x86_64__)
    const char *wanted = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? "avx2" : "portable";
#elif defined(__aarch64__)
    const char *wanted = "neon";
#else
    const char *wanted = "portable";
#endif
    assert_string_equal(gait_world_describe(world).vector_path, wanted);
    gait_world_destroy(world);
}

/* Goes a few ticks ahead and back, which leaves every cache with another history. */
static void look_ahead(gait_world *world) {
    if (gait_world_describe(world).tick % 7) return;
    gait_checkpoint *checkpoint;
    assert_ok(gait_world_checkpoint(world, &checkpoint));
    add_box(world, (Vec){-500, -500, 0}, (Vec){500, 500, 40});
    step(world, 3);
    assert_ok(gait_world_roll_back(world, checkpoint));
    gait_checkpoint_destroy(checkpoint);
}

TEST(the_history_of_caches_plays_no_part) { assert_keeps_in_step(new_world(60), look_ahead); }

static void ask_about(gait_world *world) {
    gait_hit hit;
    gait_overlaps overlaps;
    for (uint32_t id = 1; id < PAWNS; id += 50) {
        gait_pawn pawn = gait_world_pawn_by_id(world, id);
        Vec at = position_of(world, pawn);
        assert_ok(gait_world_raycast(world, at, v_all(0), NULL, &hit));
        assert_ok(gait_world_sweep(world, (gait_capsule){30, 100}, at, v_all(0), NULL, &hit));
        assert_ok(gait_world_overlap(world, (gait_capsule){300, 0}, at, NULL, &overlaps));
        assert_ok(gait_pawn_get_floor(world, pawn, &hit));
        assert_ok(gait_pawn_get_wall(world, pawn, &hit));
    }
}

TEST(questions_change_nothing) { assert_keeps_in_step(new_world(60), ask_about); }

enum { RIDE_TICKS = 150 };

/* A pawn of some size walks and jumps about on a platform that slopes, slides and turns. */
static void ride_about(Random random, bool has_company, gait_pawn_info seen[RIDE_TICKS]) {
    gait_world *world = new_world(60);
    gait_pose pose = {{0, 0, between(&random, -60, 60)}, 0, between(&random, -10, 10)};
    gait_collider platform = add_shape(world, gait_shape_box((Vec){5000, 5000, 20}, NULL), pose, NULL);
    gait_pawn pawn = spawn_at(world, (Vec){0, 0, pose.position.z + 40});
    tune_pawn(world, pawn, GAIT_RADIUS, between(&random, 20, 40));
    if (has_company) spawn_at(world, (Vec){50000, 0, 0});
    step(world, 40);
    assert_ok(gait_collider_set_velocity(world, platform, (Vec){70, -50, between(&random, -60, 60)}));
    assert_ok(gait_collider_set_spin(world, platform, (Vec){0, 0, between(&random, -30, 30)}));
    for (int tick = 0; tick < RIDE_TICKS; tick++) {
        if (one_in(&random, 20)) walk(world, pawn, between(&random, 0, 360));
        if (one_in(&random, 40)) assert_ok(gait_pawn_jump(world, pawn));
        step(world, 1);
        seen[tick] = look_at(world, pawn);
    }
    gait_world_destroy(world);
}

/* With a second pawn in the world it steps as part of a crowd, while a client that predicts it may know of no other. */
PROPERTY(a_distant_pawn_changes_no_bit_of_a_rider, 100) {
    gait_pawn_info alone[RIDE_TICKS], in_crowd[RIDE_TICKS];
    ride_about(*random, false, alone);
    ride_about(*random, true, in_crowd);
    for (int tick = 0; tick < RIDE_TICKS; tick++) {
        assert_near(v_distance(alone[tick].position, in_crowd[tick].position), 0, 0);
        assert_near(v_distance(alone[tick].velocity, in_crowd[tick].velocity), 0, 0);
    }
}

/* Or the tests above would prove less than they seem to. */
TEST(the_bustle_has_every_mode_and_every_common_event) {
    gait_world *world = new_world(60);
    bustle_build(world, PAWNS);
    unsigned modes = 0, events = 1U << GAIT_EVENT_OUT_OF_WORLD | 1U << GAIT_EVENT_CRUSH;
    for (int tick = 0; tick < TICKS; tick++) {
        bustle_step(world, 1);
        for (int type = 0; type < GAIT_EVENT_TYPE_COUNT; type++) events |= (count_events(world, type) > 0) << type;
        for (gait_pawn pawn = {0}; (pawn = gait_world_next_pawn(world, pawn)).id;)
            modes |= 1U << look_at(world, pawn).mode;
    }
    assert_int_equal(modes, (1 << GAIT_MODE_COUNT) - 1);
    assert_int_equal(events, (1 << GAIT_EVENT_TYPE_COUNT) - 1);
    gait_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_threads_give_the_bits_of_one),
        cmocka_unit_test(seven_threads_give_the_bits_of_one),
        cmocka_unit_test(the_portable_path_gives_the_bits_of_the_vector_path),
        cmocka_unit_test(the_vector_path_is_taken_where_the_processor_has_it),
        cmocka_unit_test(the_history_of_caches_plays_no_part),
        cmocka_unit_test(questions_change_nothing),
        property_test(a_distant_pawn_changes_no_bit_of_a_rider),
        cmocka_unit_test(the_bustle_has_every_mode_and_every_common_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
