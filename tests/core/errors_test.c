/* A caller's mistake is refused with a message that names it, and changes nothing. */
#include "support/scene.h"

#include <stdio.h>
#include <string.h>

typedef struct Fixture {
    gait_world *world;
    gait_pawn pawn;
    gait_collider collider;
    gait_shape *shape;
} Fixture;

static int set_up(void **state) {
    static Fixture fixture;
    gait_world *world = new_world(60);
    bustle_build(world, 2);
    bustle_step(world, 10);
    fixture = (Fixture){world, gait_world_pawn_by_name(world, "hero"), gait_world_collider_by_name(world, "lift"),
                        gait_shape_sphere(10, NULL)};
    *state = &fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    gait_world_destroy(fixture->world);
    gait_shape_release(fixture->shape);
    return 0;
}

static void check_refusal(gait_world *world, uint64_t hash, gait_status got, gait_status wanted, const char *cause,
                          int line) {
    _assert_int_equal(got, wanted, __FILE__, line);
    _assert_int_equal(gait_world_error(world)->status, wanted, __FILE__, line);
    check_holds(gait_world_error(world)->message, cause, __FILE__, line);
    _assert_int_equal(gait_world_hash(world), hash, __FILE__, line);
}

#define REFUSED(wanted, cause, ...)                                                                                    \
    do {                                                                                                               \
        uint64_t before = gait_world_hash(f->world);                                                                   \
        check_refusal(f->world, before, __VA_ARGS__, wanted, cause, __LINE__);                                         \
    } while (0)
#define INVALID(cause, ...) REFUSED(GAIT_INVALID, cause, __VA_ARGS__)
#define GONE(cause, ...) REFUSED(GAIT_NOT_FOUND, cause, __VA_ARGS__)

static const double WILD[] = {NAN, INFINITY, -INFINITY, 1e300};

TEST(wild_numbers_are_refused_for_a_pawn) {
    const Fixture *f = *state;
    for (size_t i = 0; i < LENGTH_OF(WILD); i++) {
        Vec wild = {0, WILD[i], 0};
        gait_pawn_def def = gait_pawn_defaults();
        def.position = wild;
        def.layer = "new";
        INVALID("position", gait_world_spawn(f->world, &def, &(gait_pawn){0}));
        INVALID("position", gait_pawn_teleport(f->world, f->pawn, wild));
        INVALID("velocity", gait_pawn_launch(f->world, f->pawn, wild));
        INVALID("", gait_pawn_move_by(f->world, f->pawn, wild, GAIT_MOVE_SLIDE, NULL));
        INVALID("", gait_pawn_walk_to(f->world, f->pawn, &(gait_goal){wild}));
        INVALID("within", gait_pawn_walk_to(f->world, f->pawn, &(gait_goal){.within = WILD[i]}));
        INVALID("max_speed", gait_pawn_tune(f->world, f->pawn, &(gait_setting){GAIT_MAX_SPEED, WILD[i]}, 1));
        INVALID("max_speed", gait_pawn_modify(f->world, f->pawn, "m", &(gait_factor){GAIT_MAX_SPEED, WILD[i]}, 1, 1));
    }
    INVALID("", gait_pawn_move(f->world, f->pawn, 1, NAN, 0));
    INVALID("yaw", gait_pawn_set_yaw(f->world, f->pawn, NAN));
    INVALID("yaw", gait_pawn_set_yaw(f->world, f->pawn, INFINITY));
    INVALID("up", gait_pawn_set_up(f->world, f->pawn, v_all(0)));
    INVALID("up", gait_pawn_set_up(f->world, f->pawn, v_all(NAN)));
    INVALID("mode", gait_pawn_set_mode(f->world, f->pawn, GAIT_MODE_COUNT));
    INVALID("", gait_pawn_move_by(f->world, f->pawn, v_all(1), (gait_move_kind)3, NULL));
    INVALID("seconds", gait_pawn_modify(f->world, f->pawn, "m", &(gait_factor){GAIT_MAX_SPEED, 2}, 1, -1));
}

TEST(wild_numbers_are_refused_for_a_collider_a_query_or_the_world) {
    const Fixture *f = *state;
    gait_hit hit;
    gait_overlaps overlaps;
    for (size_t i = 0; i < LENGTH_OF(WILD); i++) {
        Vec wild = {0, 0, WILD[i]}, zero = {0};
        INVALID("position",
                gait_world_add_collider(f->world, f->shape, &(gait_collider_def){{wild}, "new", "new"}, NULL));
        INVALID("surface_velocity",
                gait_world_add_collider(f->world, f->shape,
                                        &(gait_collider_def){.layer = "new", .surface_velocity = wild}, NULL));
        INVALID("velocity", gait_collider_set_velocity(f->world, f->collider, wild));
        INVALID("spin", gait_collider_set_spin(f->world, f->collider, wild));
        INVALID("position", gait_collider_teleport(f->world, f->collider, (gait_pose){wild}));
        INVALID("seconds", gait_collider_move_to(f->world, f->collider, (gait_pose){0}, WILD[i]));
        INVALID("from", gait_world_raycast(f->world, wild, zero, NULL, &hit));
        INVALID("to", gait_world_sweep(f->world, (gait_capsule){1, 1}, zero, wild, NULL, &hit));
        INVALID("radius", gait_world_sweep(f->world, (gait_capsule){WILD[i], 1}, zero, zero, NULL, &hit));
        INVALID("height", gait_world_overlap(f->world, (gait_capsule){1, WILD[i]}, zero, NULL, &overlaps));
        INVALID("position", gait_world_overlap(f->world, (gait_capsule){1, 1}, wild, NULL, &overlaps));
        INVALID("gravity", gait_world_set_gravity(f->world, WILD[i]));
    }
    INVALID("pitch", gait_collider_move_to(f->world, f->collider, (gait_pose){.pitch = NAN}, 1));
    INVALID("radius", gait_world_overlap(f->world, (gait_capsule){-1, 1}, v_all(0), NULL, &overlaps));
    INVALID("kill_z", gait_world_set_kill_z(f->world, NAN));
}

TEST(what_was_removed_is_not_found) {
    const Fixture *f = *state;
    gait_pawn other = gait_world_pawn_by_id(f->world, 2);
    assert_ok(gait_pawn_remove(f->world, f->pawn));
    assert_ok(gait_collider_remove(f->world, f->collider));
    const gait_pawn pawns[] = {f->pawn, {0}, {UINT32_MAX}, {other.id, other.generation + 1}};
    for (size_t i = 0; i < LENGTH_OF(pawns); i++) {
        GONE("pawn", gait_pawn_remove(f->world, pawns[i]));
        GONE("pawn", gait_pawn_get(f->world, pawns[i], &(gait_pawn_info){0}));
        GONE("pawn", gait_pawn_get_floor(f->world, pawns[i], &(gait_hit){0}));
        GONE("pawn", gait_pawn_move(f->world, pawns[i], 1, 0, 0));
        GONE("pawn", gait_pawn_set_layer(f->world, pawns[i], "new"));
        GONE("pawn", gait_pawn_unmodify(f->world, pawns[i], "m"));
        GONE("pawn", gait_pawn_move_by(f->world, pawns[i], v_all(1), GAIT_MOVE_SWEEP, NULL));
    }
    GONE("pawn", gait_pawn_walk_to(f->world, other, &(gait_goal){.pawn = f->pawn}));
    GONE("collider", gait_collider_remove(f->world, f->collider));
    GONE("collider", gait_collider_get(f->world, (gait_collider){UINT32_MAX}, &(gait_collider_info){0}));
    GONE("collider", gait_collider_set_spin(f->world, f->collider, v_all(1)));
    assert_int_equal(gait_world_pawn_by_name(f->world, "hero").id, 0);
    assert_int_equal(gait_world_collider_by_name(f->world, "lift").id, 0);
}

TEST(a_name_is_not_empty_too_long_or_in_use) {
    const Fixture *f = *state;
    char longest[GAIT_MAX_NAME + 2] = {0};
    memset(longest, 'n', GAIT_MAX_NAME + 1);
    const char *const bad[][2] = {{"", "name"}, {longest, "255"}, {"hero", "hero"}};
    gait_pawn_def def = gait_pawn_defaults();
    for (size_t i = 0; i < LENGTH_OF(bad); i++) {
        def.name = bad[i][0];
        INVALID(bad[i][1], gait_world_spawn(f->world, &def, &(gait_pawn){0}));
    }
    def.name = longest + 1;
    assert_ok(gait_world_spawn(f->world, &def, &(gait_pawn){0}));
    INVALID("lift",
            gait_world_add_collider(f->world, f->shape, &(gait_collider_def){.name = "lift", .layer = "new"}, NULL));
    INVALID("layer", gait_pawn_set_layer(f->world, f->pawn, ""));
}

TEST(layers_that_do_not_all_fit_are_refused_together) {
    const Fixture *f = *state;
    for (int i = 0; !gait_world_layer_name(f->world, GAIT_MAX_LAYERS - 2); i++) {
        char name[32];
        snprintf(name, sizeof name, "layer %d", i);
        assert_ok(gait_pawn_set_layer(f->world, f->pawn, name));
    }
    INVALID("32", gait_pawn_set_ignores(f->world, f->pawn, (const char *[]){"last", "one more"}, 2));
    assert_int_equal(gait_world_find_layer(f->world, "last"), -1);
    assert_ok(gait_pawn_set_ignores(f->world, f->pawn, (const char *[]){"last", "last"}, 2));
    INVALID("32", gait_world_add_collider(f->world, f->shape, &(gait_collider_def){.layer = "one more"}, NULL));
}

TEST(tuning_is_all_or_nothing) {
    const Fixture *f = *state;
    const gait_setting mixed[] = {{GAIT_MAX_SPEED, 700}, {GAIT_RADIUS, 501}};
    INVALID("radius", gait_pawn_tune(f->world, f->pawn, mixed, 2));
    INVALID("radius", gait_world_tune(
                          f->world, (gait_profile_change[]){{"new", NULL, mixed, 1}, {"default", NULL, mixed, 2}}, 2));
    INVALID("extend", gait_world_tune(f->world, (gait_profile_change[]){{"a", "b"}, {"b", "a"}}, 2));
    INVALID("default", gait_world_tune(f->world, &(gait_profile_change){"default", "scout"}, 1));
    INVALID("max_jumps", gait_pawn_tune(f->world, f->pawn, &(gait_setting){GAIT_MAX_JUMPS, 1.5}, 1));
    INVALID("parameter", gait_pawn_tune(f->world, f->pawn, &(gait_setting){GAIT_PARAMETER_COUNT}, 1));
    INVALID("steering", gait_pawn_modify(f->world, f->pawn, "m", &(gait_factor){GAIT_STEERING, 2}, 1, 1));
    GONE("did you mean 'scout'", gait_pawn_set_profile(f->world, f->pawn, "scuot"));
    GONE("did you mean 'scout'", gait_world_tune(f->world, &(gait_profile_change){"new", "scot"}, 1));
}

static void assert_not_made(const void *made, const gait_error *error, const char *cause) {
    assert_null(made);
    assert_int_equal(error->status, GAIT_INVALID);
    assert_holds(error->message, cause);
}

TEST(a_bad_shape_or_world_is_not_made) {
    gait_error e;
    const Vec line[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {NAN, 0, 0}};
    const double heights[] = {0, 0, 0, INFINITY};
    assert_not_made(gait_shape_box((Vec){1, -1, 1}, &e), &e, "negative");
    assert_not_made(gait_shape_box((Vec){1, 0, 0}, &e), &e, "area");
    assert_not_made(gait_shape_sphere(0, &e), &e, "radius");
    assert_not_made(gait_shape_capsule(line[3], 1, &e), &e, "axis");
    assert_not_made(gait_shape_hull(line, 3, &e), &e, "points");
    assert_not_made(gait_shape_hull(line, 4, &e), &e, "point");
    assert_not_made(gait_shape_mesh(line, 3, NULL, 1, &e), &e, "area");
    assert_not_made(gait_shape_mesh(line, 3, (uint32_t[]){0, 1, 3}, 1, &e), &e, "triangle 1");
    assert_not_made(gait_shape_mesh(line, 3, NULL, GAIT_MAX_TRIANGLES + 1, &e), &e, "triangles");
    assert_not_made(gait_shape_heightfield(&(gait_heightfield){{0}, 1, 1, heights, 1, 2}, &e), &e, "");
    assert_not_made(gait_shape_heightfield(&(gait_heightfield){{0}, 0, 1, heights, 2, 2}, &e), &e, "spacing");
    assert_not_made(gait_shape_heightfield(&(gait_heightfield){{0}, 1, 1, heights, 2, 2}, &e), &e, "");
    assert_not_made(gait_world_create(&(gait_world_def){0, 1}, &e), &e, "tick_rate");
    assert_not_made(gait_world_create(&(gait_world_def){60, GAIT_MAX_THREADS + 1}, &e), &e, "threads");
    assert_null(gait_shape_sphere(NAN, NULL));
}

#define fixture_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(wild_numbers_are_refused_for_a_pawn),
        fixture_test(wild_numbers_are_refused_for_a_collider_a_query_or_the_world),
        fixture_test(what_was_removed_is_not_found),
        fixture_test(a_name_is_not_empty_too_long_or_in_use),
        fixture_test(layers_that_do_not_all_fit_are_refused_together),
        fixture_test(tuning_is_all_or_nothing),
        cmocka_unit_test(a_bad_shape_or_world_is_not_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
