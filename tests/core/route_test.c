/* Pawns follow the routes that they are given, over every kind of link, and say when they need another. */
#include "support/scene.h"

static const double RATES[] = {20, 60, 144};

static gait_route_info route_of(gait_world *world, gait_pawn pawn) {
    gait_route_info info;
    assert_ok(gait_pawn_get_route(world, pawn, &info));
    return info;
}

/* Puts a pawn at the route's start, and sends it to the end. */
static gait_pawn set_out(gait_world *world, const gait_waypoint *route, size_t count) {
    gait_pawn pawn = spawn_at(world, route[0].position);
    step(world, 3);
    assert_ok(gait_pawn_go_to(world, pawn, &(gait_goal){route[count - 1].position}));
    assert_int_equal(route_of(world, pawn).need, GAIT_NEED_NEW_GOAL);
    assert_ok(gait_pawn_set_route(world, pawn, route, count));
    return pawn;
}

static gait_event await_event(gait_world *world, gait_event_type type, double seconds) {
    for (double end = gait_world_describe(world).time + seconds; gait_world_describe(world).time < end;) {
        step(world, 1);
        size_t count;
        const gait_event *events = gait_world_events(world, &count);
        for (size_t i = 0; i < count; i++)
            if (events[i].type == type) return events[i];
    }
    fail_msg("no '%s' within %g s", gait_event_name(type), seconds);
    return (gait_event){0};
}

static gait_route_need await_need(gait_world *world, gait_pawn pawn) {
    for (int tick = 0; tick < 600 && !route_of(world, pawn).need; tick++) step(world, 1);
    return route_of(world, pawn).need;
}

static void assert_walks(void (*build)(gait_world *world), const gait_waypoint *route, size_t count, double seconds) {
    for (size_t i = 0; i < LENGTH_OF(RATES); i++) {
        gait_world *world = new_world(RATES[i]);
        build(world);
        gait_pawn pawn = set_out(world, route, count);
        assert_true(await_event(world, GAIT_EVENT_ARRIVE, seconds).reached);
        assert_at_most(v_distance(position_of(world, pawn), route[count - 1].position), 0.5);
        gait_world_destroy(world);
    }
}

static void build_catwalk(gait_world *world) {
    add_box(world, (Vec){-10, -10, -10}, (Vec){510, 10, 0});
    add_box(world, (Vec){490, -10, -10}, (Vec){510, 510, 0});
    add_box(world, (Vec){-10, 490, -10}, (Vec){510, 510, 0});
}

static const gait_waypoint CATWALK[] = {{{0, 0, 0}}, {{500, 0, 0}}, {{500, 500, 0}}, {{0, 500, 0}}};

TEST(corners_are_taken_at_speed_and_not_wide) { assert_walks(build_catwalk, CATWALK, 4, 1500 / 584.0 + 0.5); }

/* A ledge with a ladder, and a second one across a gap. */
static void build_ledges(gait_world *world) {
    add_floor(world);
    add_box(world, (Vec){200, -300, 0}, (Vec){600, 300, 400});
    add_box(world, (Vec){950, -300, 0}, (Vec){1400, 300, 450});
    gait_collider_def ladder = gait_collider_defaults();
    ladder.volume = GAIT_LADDER;
    add_shape(world, gait_shape_box((Vec){20, 100, 400}, NULL), (gait_pose){{190, 0, 200}}, &ladder);
}

TEST(up_a_ladder_over_a_gap_and_off_an_edge) {
    const gait_waypoint route[] = {{{0, 200, 0}},
                                   {{130, 0, 0}},
                                   {{260, 0, 400}, .action = GAIT_ROUTE_LADDER},
                                   {{480, 0, 400}},
                                   {{1000, 0, 450}, 110, GAIT_ROUTE_JUMP},
                                   {{1360, 0, 450}},
                                   {{1480, 0, 0}, .action = GAIT_ROUTE_DROP}};
    assert_walks(build_ledges, route, LENGTH_OF(route), 9);
}

TEST(a_ladder_is_climbed_down_and_not_fallen_from) {
    const gait_waypoint route[] = {{{500, 0, 400}}, {{260, 0, 400}}, {{130, 0, 0}, .action = GAIT_ROUTE_LADDER}};
    assert_walks(build_ledges, route, LENGTH_OF(route), 5);
    gait_world *world = new_world(60);
    build_ledges(world);
    set_out(world, route, LENGTH_OF(route));
    assert_at_most(await_event(world, GAIT_EVENT_LAND, 5).speed, 300);
    gait_world_destroy(world);
}

TEST(a_jump_that_falls_short_asks_for_another_route) {
    gait_world *world = new_world(60);
    build_ledges(world);
    gait_pawn pawn = set_out(world, (gait_waypoint[]){{{480, 0, 400}}, {{1000, 0, 450}, 110, GAIT_ROUTE_JUMP}}, 2);
    tune_pawn(world, pawn, GAIT_JUMP_SPEED, 200);
    assert_int_equal(await_need(world, pawn), GAIT_NEED_OFF_ROUTE);
    assert_ok(gait_pawn_refuse_route(world, pawn, GAIT_REASON_NO_PATH));
    gait_event event = await_event(world, GAIT_EVENT_ARRIVE, 0.01);
    assert_false(event.reached);
    assert_string_equal(gait_arrive_reason_name(event.reason), "no_path");
    gait_world_destroy(world);
}

TEST(a_script_takes_a_pawn_over_its_link) {
    const gait_waypoint route[] = {{{0, 0, 0}}, {{200, 0, 0}}, {{900, 0, 0}, 0, GAIT_ROUTE_SCRIPT, 7}, {{900, 300, 0}}};
    for (int teleports = 0; teleports < 2; teleports++) {
        gait_world *world = new_world(60);
        add_floor(world);
        gait_pawn pawn = set_out(world, route, LENGTH_OF(route));
        assert_int_equal(await_event(world, GAIT_EVENT_LINK, 2).link, 7);
        step(world, 300);
        assert_vec(position_of(world, pawn), 1, 200, 0, 0);
        assert_ok(teleports ? gait_pawn_teleport(world, pawn, route[2].position) : gait_pawn_finish_link(world, pawn));
        assert_true(await_event(world, GAIT_EVENT_ARRIVE, teleports ? 1 : 3).reached);
        gait_world_destroy(world);
    }
}

TEST(a_pawn_gives_up_when_new_routes_do_not_help) {
    gait_world *world = new_world(60);
    add_floor(world);
    add_box(world, (Vec){200, -900, 0}, (Vec){220, 900, 300});
    gait_waypoint route[] = {{{0, 0, 0}}, {{500, 0, 0}}};
    gait_pawn pawn = set_out(world, route, 2);
    for (int i = 0; i < 4; i++) { /* The first route does bring it nearer. */
        assert_int_equal(await_need(world, pawn), GAIT_NEED_BLOCKED);
        route[0].position = position_of(world, pawn);
        assert_ok(gait_pawn_set_route(world, pawn, route, 2));
    }
    assert_int_equal(await_event(world, GAIT_EVENT_ARRIVE, 2).reason, GAIT_REASON_BLOCKED);
    assert_int_equal(gait_world_next_routed_pawn(world, (gait_pawn){0}).id, 0);
    gait_world_destroy(world);
}

TEST(a_pawn_arrives_if_a_wall_stops_it_within_half_a_radius_of_the_end) {
    for (size_t i = 0; i < 2 * LENGTH_OF(RATES); i++) {
        gait_world *world = new_world(RATES[i / 2]);
        add_floor(world);
        add_box(world, (Vec){200, -900, 0}, (Vec){220, 900, 300});
        bool is_near = i % 2;
        gait_pawn pawn = set_out(world, (gait_waypoint[]){{{0, 0, 0}}, {{is_near ? 180 : 186, 0, 0}}}, 2);
        if (is_near) assert_true(await_event(world, GAIT_EVENT_ARRIVE, 1).reached);
        else assert_int_equal(await_need(world, pawn), GAIT_NEED_BLOCKED);
        gait_world_destroy(world);
    }
}

TEST(a_pawn_asks_again_when_it_is_thrown_aside_or_its_goal_moves) {
    gait_world *world = new_world(60);
    add_floor(world);
    const gait_waypoint route[] = {{{0, 0, 0}}, {{3000, 0, 0}}};
    gait_pawn pawn = set_out(world, route, 2), quarry = spawn_at(world, route[1].position);
    assert_int_equal(gait_world_next_routed_pawn(world, (gait_pawn){0}).id, pawn.id);
    assert_ok(gait_pawn_move_by(world, pawn, (Vec){0, 300, 0}, GAIT_MOVE_SLIDE, NULL));
    assert_int_equal(await_need(world, pawn), GAIT_NEED_OFF_ROUTE);
    assert_ok(gait_pawn_go_to(world, pawn, &(gait_goal){.pawn = quarry}));
    assert_ok(gait_pawn_set_route(world, pawn, (gait_waypoint[]){{position_of(world, pawn)}, route[1]}, 2));
    assert_ok(gait_pawn_teleport(world, quarry, (Vec){3000, 2000, 0}));
    assert_int_equal(await_need(world, pawn), GAIT_NEED_GOAL_MOVED);
    assert_ok(gait_pawn_remove(world, quarry));
    assert_int_equal(await_event(world, GAIT_EVENT_ARRIVE, 0.01).reason, GAIT_REASON_GOAL_REMOVED);
    gait_world_destroy(world);
}

TEST(a_bad_route_is_refused_and_the_old_one_kept) {
    gait_world *world = new_world(60);
    build_catwalk(world);
    gait_pawn pawn = set_out(world, CATWALK, 4);
    uint64_t hash = gait_world_hash(world);
    assert_int_equal(gait_pawn_set_route(world, pawn, CATWALK, 0), GAIT_INVALID);
    assert_int_equal(gait_pawn_set_route(world, pawn, &(gait_waypoint){{NAN, 0, 0}}, 1), GAIT_INVALID);
    assert_int_equal(gait_pawn_set_route(world, pawn, &(gait_waypoint){.action = 9}, 1), GAIT_INVALID);
    assert_int_equal(gait_pawn_refuse_route(world, pawn, GAIT_REASON_NONE), GAIT_INVALID);
    assert_int_equal(gait_world_hash(world), hash);
    assert_ok(gait_pawn_move(world, pawn, 0, 0, 0));
    assert_int_equal(gait_pawn_set_route(world, pawn, CATWALK, 4), GAIT_NOT_FOUND);
    gait_world_destroy(world);
}

TEST(a_route_is_part_of_every_kind_of_stored_state) {
    for (int kind = 0; kind < 3; kind++) {
        gait_world *world = new_world(60), *other = new_world(60);
        build_catwalk(world);
        build_catwalk(other);
        gait_pawn pawn = set_out(world, CATWALK, 4), twin = spawn_at(other, (Vec){0, 0, 0});
        step(world, 70);
        const void *bytes;
        size_t size;
        gait_saved_pawn *saved = gait_saved_pawn_create(), *decoded = gait_saved_pawn_create();
        if (kind == 0) {
            assert_ok(gait_world_snapshot(world, &bytes, &size));
            assert_ok(gait_world_restore(other, bytes, size));
            assert_int_equal(gait_world_hash(world), gait_world_hash(other));
        } else if (kind == 1) {
            assert_ok(gait_pawn_get_state(world, pawn, &bytes, &size, NULL));
            assert_ok(gait_pawn_set_state(other, twin, bytes, size, (gait_pawn){0}));
        } else {
            assert_ok(gait_pawn_save(world, pawn, saved));
            assert_ok(gait_saved_pawn_encode(saved, NULL, &bytes, &size, NULL));
            assert_ok(gait_saved_pawn_decode(decoded, NULL, bytes, size, NULL));
            assert_true(gait_saved_pawn_equal(saved, decoded));
            assert_ok(gait_pawn_load(other, twin, decoded));
        }
        assert_true(await_event(other, GAIT_EVENT_ARRIVE, 2).reached);
        assert_vec(position_of(other, gait_world_pawn_by_id(other, 1)), 0.5, 0, 500, 0);
        gait_saved_pawn_destroy(saved);
        gait_saved_pawn_destroy(decoded);
        gait_world_destroy(world);
        gait_world_destroy(other);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corners_are_taken_at_speed_and_not_wide),
        cmocka_unit_test(up_a_ladder_over_a_gap_and_off_an_edge),
        cmocka_unit_test(a_ladder_is_climbed_down_and_not_fallen_from),
        cmocka_unit_test(a_jump_that_falls_short_asks_for_another_route),
        cmocka_unit_test(a_script_takes_a_pawn_over_its_link),
        cmocka_unit_test(a_pawn_gives_up_when_new_routes_do_not_help),
        cmocka_unit_test(a_pawn_arrives_if_a_wall_stops_it_within_half_a_radius_of_the_end),
        cmocka_unit_test(a_pawn_asks_again_when_it_is_thrown_aside_or_its_goal_moves),
        cmocka_unit_test(a_bad_route_is_refused_and_the_old_one_kept),
        cmocka_unit_test(a_route_is_part_of_every_kind_of_stored_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
