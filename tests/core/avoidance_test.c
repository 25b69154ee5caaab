/* Crowds of pawns with goals sort themselves out at doors, in corridors and round a shared goal. */
#include "support/scene.h"

enum { MOST_PAWNS = 100 };

#define RADIUS 34.0

typedef struct Crowd {
    gait_world *world;
    size_t count, arrived, reached;
    gait_pawn pawns[MOST_PAWNS];
    double door, depth; /* the width and length of a passage along X about the origin, or 0 */
    double least_gap;
} Crowd;

static Crowd new_crowd(Random *random) {
    static const double RATES[] = {60, 20, 144, 30};
    return (Crowd){new_world(RATES[below(random, LENGTH_OF(RATES))]), .least_gap = INFINITY};
}

static void build_passage(Crowd *crowd, double width, double depth) {
    crowd->door = width;
    crowd->depth = depth;
    add_floor(crowd->world);
    add_box(crowd->world, (Vec){-depth / 2, -4000, 0}, (Vec){depth / 2, -width / 2, 300});
    add_box(crowd->world, (Vec){-depth / 2, width / 2, 0}, (Vec){depth / 2, 4000, 300});
}

static void send(Crowd *crowd, Vec from, gait_goal goal, bool on_route) {
    gait_pawn pawn = crowd->pawns[crowd->count++] = spawn_at(crowd->world, from);
    assert_ok((on_route ? gait_pawn_go_to : gait_pawn_walk_to)(crowd->world, pawn, &goal));
}

/* Answers each request with the taut way through the passage. */
static void plan(const Crowd *crowd) {
    gait_world *world = crowd->world;
    for (gait_pawn pawn = {0}; (pawn = gait_world_next_routed_pawn(world, pawn)).id;) {
        gait_route_info info;
        assert_ok(gait_pawn_get_route(world, pawn, &info));
        if (!info.need) continue;
        Vec goal = info.goal.position;
        gait_waypoint route[4] = {{position_of(world, pawn)}};
        size_t count = 1;
        double side = goal.x > 0 ? 1 : -1, most = crowd->door / 2 - RADIUS - 2;
        for (int end = -1; crowd->door > 0 && end <= 1; end += 2) {
            Vec last = route[count - 1].position;
            double x = end * side * (crowd->depth / 2 + RADIUS);
            bool is_beside = end < 0 && fabs(last.y) > crowd->door / 2 && side * last.x < 0;
            if (side * last.x >= side * x && !is_beside) continue;
            double y = last.y + (goal.y - last.y) * (x - last.x) / (goal.x - last.x);
            if (fabs(y) > most) route[count++].position = (Vec){x, copysign(most, y), 0};
        }
        route[count++].position = goal;
        assert_ok(gait_pawn_set_route(world, pawn, route, count));
    }
}

/* Runs until every pawn has arrived, and fails if that takes longer than `seconds`. */
static void run(Crowd *crowd, double seconds) {
    gait_world *world = crowd->world;
    while (crowd->arrived < crowd->count && gait_world_describe(world).time < seconds) {
        plan(crowd);
        step(world, 1);
        size_t count;
        const gait_event *events = gait_world_events(world, &count);
        for (size_t i = 0; i < count; i++) {
            crowd->arrived += events[i].type == GAIT_EVENT_ARRIVE;
            crowd->reached += events[i].type == GAIT_EVENT_ARRIVE && events[i].reached;
        }
        Vec places[MOST_PAWNS];
        for (size_t i = 0; i < crowd->count; i++) {
            places[i] = position_of(world, crowd->pawns[i]);
            for (size_t k = 0; k < i; k++)
                crowd->least_gap = min_of(crowd->least_gap, v_distance(places[i], places[k]) - 2 * RADIUS);
        }
    }
    gait_world_info info = gait_world_describe(world);
    print_message("%g Hz: %zu of %zu reached in %.1f s\n", info.def.tick_rate, crowd->reached, crowd->count, info.time);
    assert_int_equal(crowd->arrived, crowd->count);
    assert_at_least(crowd->least_gap, 0);
}

/* Half of the pawns stand in rows on each side, and each goes to a place of its own beyond those on the other. */
static void assert_all_pass(Random *random, size_t count, double width, double depth, double seconds) {
    Crowd crowd = new_crowd(random);
    build_passage(&crowd, width, depth);
    for (size_t i = 0; i < count; i++) {
        double side = i % 2 ? 1 : -1, row = floor((double)i / 20), y = 150 * ((double)(i / 2 % 10) - 4.5);
        Vec from = v_add((Vec){side * (depth / 2 + 300 + 150 * row), y, 0}, in_box(random, v_all(0), (Vec){40, 40, 0}));
        send(&crowd, from, (gait_goal){{-side * (depth / 2 + 1800 - 150 * row), y, 0}}, true);
    }
    run(&crowd, seconds);
    assert_int_equal(crowd.reached, count);
    gait_world_destroy(crowd.world);
}

PROPERTY(a_hundred_pass_a_door_from_both_sides, 3) { assert_all_pass(random, 100, 150, 20, 45); }
PROPERTY(forty_pass_a_door_for_one, 3) { assert_all_pass(random, 40, 90, 20, 45); }
PROPERTY(twenty_pass_in_a_corridor_for_two, 3) { assert_all_pass(random, 20, 160, 1000, 30); }
PROPERTY(six_take_turns_in_a_corridor_for_one, 3) { assert_all_pass(random, 6, 90, 600, 30); }

PROPERTY(sixty_gather_round_one_and_come_to_rest, 4) {
    Crowd crowd = new_crowd(random);
    add_floor(crowd.world);
    gait_pawn hero = spawn_at(crowd.world, v_all(0));
    bool on_route = one_in(random, 2);
    for (int i = 0; i < 60; i++)
        send(&crowd, (Vec){1000 + 100 * floor(i / 8.0), 100 * (i % 8) + between(random, 0, 20), 0},
             (gait_goal){.pawn = hero, .within = 100}, on_route);
    run(&crowd, 30);
    assert_at_least((double)crowd.reached, 5);
    assert_vec(position_of(crowd.world, hero), 0.1, 0, 0, 0);
    for (size_t i = 0; i < crowd.count; i++) assert_at_most(v_size(position_of(crowd.world, crowd.pawns[i])), 450);
    gait_world_destroy(crowd.world);
}

PROPERTY(two_that_meet_in_the_open_never_touch, 12) {
    Crowd crowd = new_crowd(random);
    add_floor(crowd.world);
    double angle = one_in(random, 3) ? M_PI : between(random, 1, M_PI);
    Vec start = {1000 * cos(angle), 1000 * sin(angle), 0};
    send(&crowd, (Vec){1000, 0, 0}, (gait_goal){{-1000, 0, 0}}, false);
    send(&crowd, start, (gait_goal){v_times(start, -1)}, false);
    run(&crowd, 4.5);
    assert_int_equal(crowd.reached, 2);
    assert_at_least(crowd.least_gap, 1);
    gait_world_destroy(crowd.world);
}

PROPERTY(nobody_steps_off_a_bridge_to_make_way, 6) {
    Crowd crowd = new_crowd(random);
    add_box(crowd.world, (Vec){-2000, -90, -10}, (Vec){2000, 90, 0});
    for (int i = 0; i < 6; i++) {
        double side = i % 2 ? 1 : -1;
        Vec from = {side * (500 + 80 * i), between(random, -40, 40), 0};
        send(&crowd, from, (gait_goal){{-side * (1800 - 100 * i), 0, 0}}, true);
    }
    run(&crowd, 20);
    assert_int_equal(crowd.reached, crowd.count);
    gait_world_destroy(crowd.world);
}

TEST(one_that_stands_in_a_door_blocks_it) {
    Crowd crowd = {new_world(60), .least_gap = INFINITY};
    build_passage(&crowd, 100, 20);
    gait_pawn guard = spawn_at(crowd.world, v_all(0));
    send(&crowd, (Vec){-400, 0, 0}, (gait_goal){{400, 0, 0}}, true);
    run(&crowd, 10);
    assert_int_equal(crowd.reached, 0);
    assert_vec(position_of(crowd.world, guard), 0.1, 0, 0, 0);
    gait_world_destroy(crowd.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        property_test(a_hundred_pass_a_door_from_both_sides),   property_test(forty_pass_a_door_for_one),
        property_test(twenty_pass_in_a_corridor_for_two),       property_test(six_take_turns_in_a_corridor_for_one),
        property_test(sixty_gather_round_one_and_come_to_rest), property_test(two_that_meet_in_the_open_never_touch),
        property_test(nobody_steps_off_a_bridge_to_make_way),   cmocka_unit_test(one_that_stands_in_a_door_blocks_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
