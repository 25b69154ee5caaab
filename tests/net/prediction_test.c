/* A client's own pawn: how seldom it is corrected, and how it follows what the server does to it. */
#include "game.h"

#include <stdio.h>

/* Changes the input in every frame, as a player with a mouse does. */
static void play_restlessly(Seat *seat) {
    Random *random = &seat->game->random;
    gait_client *client = seat->client;
    gait_client_set_yaw(client, gait_client_get_yaw(client) + between(random, -2, 3));
    gait_client_set_pitch(client, between(random, -5, 5));
    if (one_in(random, 30)) {
        Vec way = in_cube(random, 1);
        gait_client_move(client, way.x + 0.7, way.y, way.z);
    }
    if (one_in(random, 70)) gait_client_jump(client);
    if (one_in(random, 70)) gait_client_stop_jump(client);
    if (one_in(random, 60)) gait_client_crouch(client, one_in(random, 5));
}

static void run_in_circles(Seat *seat) {
    gait_client_move(seat->client, 1, 0, 0);
    gait_client_set_yaw(seat->client, gait_client_get_yaw(seat->client) + 1);
}

static Game *flat_game(void) {
    Game *game = game_create(60, 1);
    add_floor(game->world);
    return game;
}

/* The yard has hills, every shape, water, a ladder, a conveyor, ice and turning platforms. */
static Game *yard_game(double tick_rate, Random *random) {
    Game *game = game_create(tick_rate, random_bits(random));
    bustle_build(game->world, 0);
    for (int i = 0; i < 8; i++) add_box(game->world, (Vec){300 + 40 * i, -600, -200}, (Vec){800, 600, 20 * i});
    gait_collider lift = gait_world_collider_by_name(game->world, "lift");
    assert_ok(gait_collider_set_velocity(game->world, lift, (Vec){7, 3, 1}));
    return game;
}

static Seat *join_yard(Game *game, LinkQuality link, Random *random) {
    static const char *const PLACES[] = {"lift", "turntable", "ice", "belt", "pool", "ladder"};
    gait_collider_info place;
    gait_collider collider = gait_world_collider_by_name(game->world, PLACES[below(random, LENGTH_OF(PLACES))]);
    assert_ok(gait_collider_get(game->world, collider, &place));
    Seat *seat = game_join(game, link, v_add(place.def.pose.position, (Vec){0, 0, 150}));
    seat->steer = play_restlessly;
    return seat;
}

static void assert_settles_on_the_server(Seat *seat) {
    seat->steer = NULL;
    gait_client_move(seat->client, 0, 0, 0);
    game_run(seat->game, 2);
    Vec truth = position_of(seat->game->world, seat->pawn);
    assert_vec(predicted_position(seat), 0, truth.x, truth.y, truth.z);
}

PROPERTY(a_clean_link_needs_no_correction, 12) {
    static const double TICK_RATES[] = {60, 60, 20, 128}, FRAME_RATES[] = {30, 61, 144, 12};
    Game *game = yard_game(TICK_RATES[below(random, LENGTH_OF(TICK_RATES))], random);
    Seat *seat = join_yard(game, (LinkQuality){between(random, 0, 0.1)}, random);
    seat->frame_rate = FRAME_RATES[below(random, LENGTH_OF(FRAME_RATES))];
    game_run(game, 20);
    gait_player_info info = gait_player_describe(seat->player);
    assert_int_equal(gait_client_get_state(seat->client), GAIT_CLIENT_PLAYING);
    assert_int_equal(stats_of(seat).corrections, 0);
    assert_int_equal(info.commands_missed, 0);
    assert_at_least((double)info.commands_used, 18 * stats_of(seat).tick_rate);
    assert_at_most((double)info.states_sent, 40);
    assert_true(seat->pawn_events[GAIT_EVENT_MODE] > 0);
    game_destroy(game);
}

TEST(the_bad_link_needs_at_most_one_correction_a_minute) {
    const int minutes = 10;
    uint64_t corrections = 0;
    for (int i = 0; i < minutes; i++) {
        Random random = {(uint64_t)i};
        Game *game = yard_game(60, &random);
        Seat *seat = join_yard(game, BAD_LINK, &random);
        game_run(game, 60);
        assert_int_equal(gait_client_get_state(seat->client), GAIT_CLIENT_PLAYING);
        assert_near(stats_of(seat).rtt, 0.11, 0.03);
        assert_at_most(seat->bytes_up / 60, 4000);
        corrections += stats_of(seat).corrections;
        game_destroy(game);
    }
    printf("the bad link: %d corrections in %d minutes\n", (int)corrections, minutes);
    assert_at_most((double)corrections, minutes);
}

TEST(input_moves_the_pawn_in_the_next_tick) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    game_run(game, 3);
    uint64_t tick = stats_of(seat).tick;
    gait_client_move(seat->client, 1, 0, 0);
    while (stats_of(seat).tick == tick) game_run(game, 0.001);
    assert_true(predicted_position(seat).x > 0);
    assert_near(position_of(game->world, seat->pawn).x, 0, 0);
    game_destroy(game);
}

static void make_change(Game *game, const Seat *seat, size_t which) {
    gait_world *world = game->world;
    const gait_setting slower = {GAIT_MAX_SPEED, 300};
    const gait_factor haste = {GAIT_MAX_SPEED, 1.5};
    Vec position = position_of(world, seat->pawn);
    switch (which) {
    case 0: assert_ok(gait_world_tune(world, &(gait_profile_change){"default", NULL, &slower, 1}, 1)); break;
    case 1: assert_ok(gait_pawn_launch(world, seat->pawn, (Vec){200, 0, 700})); break;
    case 2: assert_ok(gait_pawn_modify(world, seat->pawn, "haste", &haste, 1, 1)); break;
    case 3: assert_ok(gait_pawn_teleport(world, seat->pawn, (Vec){300, 300, 0})); break;
    case 4: add_box(world, v_add(position, (Vec){-900, -900, -5}), v_add(position, (Vec){900, 900, 10})); break;
    default: /* The state no longer fits in a packet. */
        for (int i = 0; i < 100; i++) {
            char name[32];
            snprintf(name, sizeof name, "modifier %d", i * 7919);
            assert_ok(gait_pawn_modify(world, seat->pawn, name, &(gait_factor){GAIT_MAX_SPEED, 1 - i / 9999.0}, 1, 99));
        }
    }
}

PROPERTY(a_change_on_the_server_is_one_correction, 36) {
    Game *game = game_create(60, random_bits(random));
    add_floor(game->world);
    Seat *seat = game_join(game, one_in(random, 2) ? BAD_LINK : CLEAN_LINK, (Vec){0, 0, 0});
    seat->steer = run_in_circles;
    game_run(game, between(random, 2, 3));
    make_change(game, seat, below(random, 6));
    game_run(game, 3);
    /* Once in a long while the bad link also loses every copy of a command. */
    assert_in_range(stats_of(seat).corrections, 1, 1 + gait_player_describe(seat->player).commands_missed);
    assert_settles_on_the_server(seat);
    game_destroy(game);
}

TEST(the_pawn_faces_as_the_server_says_unless_the_player_has_chosen) {
    Game *game = flat_game();
    Seat *passive = game_join(game, BAD_LINK, (Vec){0, 0, 0}), *wilful = game_join(game, BAD_LINK, (Vec){2000, 0, 0});
    assert_ok(gait_pawn_set_yaw(game->world, passive->pawn, 45));
    gait_client_set_yaw(wilful->client, 90);
    gait_client_move(wilful->client, 1, 0, 0);
    game_run(game, 2);
    assert_near(look_at(game->world, passive->pawn).yaw, 45, 0);
    assert_near(position_of(game->world, wilful->pawn).x, 2000, 0);
    assert_at_least(position_of(game->world, wilful->pawn).y, 500);
    assert_ok(gait_pawn_set_yaw(game->world, wilful->pawn, -30));
    for (int i = 0; i < 60; i++) {
        game_run(game, 0.016);
        assert_near(look_at(game->world, wilful->pawn).yaw, -30, 0);
    }
    assert_near(gait_client_get_yaw(wilful->client), -30, 0);
    assert_int_equal(stats_of(wilful).corrections, 1);
    game_destroy(game);
}

TEST(a_turning_floor_turns_the_player) {
    Game *game = flat_game();
    gait_collider table = add_box(game->world, (Vec){-300, -300, 0}, (Vec){300, 300, 10});
    assert_ok(gait_collider_set_spin(game->world, table, (Vec){0, 0, 20}));
    Seat *seat = game_join(game, BAD_LINK, (Vec){100, 0, 10});
    game_run(game, 4);
    assert_near(look_at(game->world, seat->pawn).yaw, 80, 5);
    assert_int_equal(stats_of(seat).corrections, 0);
    game_destroy(game);
}

TEST(a_change_to_a_collider_is_predicted_from_then_on) {
    Game *game = flat_game();
    gait_collider pad = add_box(game->world, (Vec){-300, -300, 0}, (Vec){300, 300, 10});
    Seat *seat = game_join(game, CLEAN_LINK, (Vec){0, 0, 10});
    game_run(game, 1);
    gait_collider_def def = gait_collider_defaults();
    def.launch = (Vec){0, 0, 600};
    assert_ok(gait_collider_set_properties(game->world, pad, &def));
    game_run(game, 4);
    assert_int_equal(stats_of(seat).corrections, 1);
    def.disabled = true;
    assert_ok(gait_collider_set_properties(game->world, pad, &def));
    assert_settles_on_the_server(seat);
    assert_near(predicted_position(seat).z, 0, 0.5);
    game_destroy(game);
}

static void nudge(Game *game) {
    assert_ok(gait_pawn_move_by(game->world, game->seats[0].pawn, (Vec){0.1, 0, 0}, GAIT_MOVE_SLIDE, NULL));
}

TEST(events_fire_once_however_often_ticks_are_run_again) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    game->before_tick = nudge;
    game_run(game, 2);
    int landings = seat->pawn_events[GAIT_EVENT_LAND];
    for (int i = 0; i < 10; i++) {
        gait_client_jump(seat->client);
        game_run(game, 1.5);
    }
    assert_at_least((double)stats_of(seat).replayed_ticks, 2000);
    assert_int_equal(seat->pawn_events[GAIT_EVENT_JUMP], 10);
    assert_int_equal(seat->pawn_events[GAIT_EVENT_LAND] - landings, 10);
    game_destroy(game);
}

static void assert_clear_of_walls(Game *game, const gait_client_pawn_info *pawn) {
    gait_filter walls = {.by_layer = true, .layers = 1U << gait_world_find_layer(game->world, "static")};
    gait_overlaps overlaps;
    const double slack = 0.25;
    assert_ok(gait_world_overlap(game->world, (gait_capsule){pawn->radius - slack, pawn->height - 2 * slack},
                                 v_add(pawn->position, (Vec){0, 0, slack}), &walls, &overlaps));
    assert_int_equal(overlaps.collider_count, 0);
}

static void check_drawing(Seat *seat) {
    static Vec last[MAX_SEATS];
    gait_client_pawn_info pawn;
    for (uint32_t i = 0; gait_client_pawn(seat->client, i, &pawn); i++) assert_clear_of_walls(seat->game, &pawn);
    if (!gait_client_own_pawn(seat->client, &pawn)) return;
    assert_clear_of_walls(seat->game, &pawn);
    Vec *before = &last[seat - seat->game->seats];
    if (stats_of(seat).tick > 120) assert_at_most(v_distance(*before, pawn.position), 70);
    *before = pawn.position;
}

TEST(among_others_corrections_are_smoothed_and_nobody_is_drawn_in_a_wall) {
    const double seconds = 30, half = 500;
    Game *game = flat_game();
    for (int side = -1; side <= 1; side += 2) {
        add_box(game->world, (Vec){side * half - 5, -half, 0}, (Vec){side * half + 5, half, 900});
        add_box(game->world, (Vec){-half, side * half - 5, 0}, (Vec){half, side * half + 5, 900});
        add_box(game->world, (Vec){side * 200 - 20, -20, 0}, (Vec){side * 200 + 20, 20, 900});
    }
    for (int i = 0; i < 5; i++) add_box(game->world, (Vec){-200, 250 + 40 * i, 0}, (Vec){200, half, 20 + 20 * i});
    for (int i = 0; i < 6; i++) {
        Seat *seat = game_join(game, BAD_LINK, (Vec){-375 + 150 * i, -200, 0});
        seat->steer = play_restlessly;
        seat->draw = check_drawing;
    }
    game_run(game, seconds);
    double count = 0, total = 0, largest = 0;
    for (size_t i = 0; i < game->seat_count; i++) {
        gait_client_stats stats = stats_of(&game->seats[i]);
        assert_int_equal(gait_client_get_state(game->seats[i].client), GAIT_CLIENT_PLAYING);
        count += (double)stats.corrections;
        total += stats.total_correction;
        largest = max_of(largest, stats.largest_correction);
    }
    printf("six in a small room: %.1f corrections a second each, of %.1f cm on average and %.0f at most\n",
           count / seconds / 6, total / count, largest);
    assert_at_least(count, 1);
    game_destroy(game);
}

TEST(a_silent_player_stops_and_an_outage_passes) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0}), *other = game_join(game, CLEAN_LINK, (Vec){0, 3000, 0});
    seat->steer = other->steer = run_in_circles;
    game_run(game, 4);
    seat->link.loss = 1;
    seat_clear_link(seat);
    game_run(game, 0.25);
    assert_vec(look_at(game->world, seat->pawn).input, 0, 0, 0, 0);
    game_run(game, 1.75);
    seat->link = BAD_LINK;
    game_run(game, 1);
    assert_vec(look_at(game->world, seat->pawn).input, 0, 1, 0, 0);
    uint64_t corrections = stats_of(seat).corrections;
    assert_in_range(corrections, 1, 3);
    game_run(game, 5);
    assert_int_equal(stats_of(seat).corrections, corrections);
    assert_int_equal(stats_of(other).corrections, 0);
    assert_settles_on_the_server(seat);
    game_destroy(game);
}

PROPERTY(a_stalled_client_recovers, 10) {
    Game *game = flat_game();
    Seat *seat = game_join(game, CLEAN_LINK, (Vec){0, 0, 0});
    seat->steer = run_in_circles;
    game_run(game, 3);
    seat->is_stalled = true;
    game_run(game, of_any_size(random, 0.05, 8));
    seat->is_stalled = false;
    game_run(game, 0.5);
    assert_vec(look_at(game->world, seat->pawn).input, 0, 1, 0, 0);
    game_run(game, 3);
    assert_at_most((double)stats_of(seat).corrections, 2);
    assert_at_most((double)(stats_of(seat).tick - gait_world_describe(game->world).tick), 10);
    assert_settles_on_the_server(seat);
    game_destroy(game);
}

TEST(the_clock_follows_a_link_that_changes) {
    Game *game = flat_game();
    Seat *seat = game_join(game, CLEAN_LINK, (Vec){0, 0, 0});
    seat->steer = run_in_circles;
    game_run(game, 3);
    seat->link.delay = 0.2;
    game_run(game, 2);
    uint64_t missed = gait_player_describe(seat->player).commands_missed;
    game_run(game, 3);
    seat->link = CLEAN_LINK;
    game_run(game, 8);
    assert_int_equal(gait_player_describe(seat->player).commands_missed, missed);
    assert_in_range(stats_of(seat).tick - gait_world_describe(game->world).tick, 2, 9);
    game_destroy(game);
}

TEST(players_follow_pause_timescale_and_rewind) {
    Game *game = flat_game();
    Seat *seat = game_join(game, CLEAN_LINK, (Vec){0, 0, 0});
    seat->steer = run_in_circles;
    game_run(game, 1);
    gait_checkpoint *checkpoint;
    assert_ok(gait_world_checkpoint(game->world, &checkpoint));
    const double timescales[] = {0, 1, 0.25, 3, 0, 1};
    for (size_t i = 0; i < LENGTH_OF(timescales); i++) {
        uint64_t before = stats_of(seat).corrections;
        game_set_timescale(game, timescales[i]);
        game_run(game, 3);
        uint64_t tick = stats_of(seat).tick, missed = gait_player_describe(seat->player).commands_missed;
        game_run(game, timescales[i] ? 1 : 12);
        assert_near((double)(stats_of(seat).tick - tick), 60 * timescales[i], 4 * timescales[i]);
        assert_int_equal(gait_player_describe(seat->player).commands_missed, missed);
        /* A server that speeds up outruns the commands, until the client has heard of it. */
        assert_at_most((double)(stats_of(seat).corrections - before), timescales[i] > 1 ? 3 : 0);
    }
    uint64_t corrections = stats_of(seat).corrections;
    assert_ok(gait_world_roll_back(game->world, checkpoint));
    game_run(game, 1);
    assert_in_range(stats_of(seat).tick, 120, 132);
    assert_int_equal(stats_of(seat).corrections, corrections + 1);
    assert_settles_on_the_server(seat);
    gait_checkpoint_destroy(checkpoint);
    game_destroy(game);
}

TEST(a_player_can_lose_its_pawn_and_be_given_another) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    gait_client_pawn_info info;
    seat->steer = run_in_circles;
    game_run(game, 2);
    gait_pawn first = seat->pawn;
    seat->pawn = spawn_at(game->world, (Vec){2000, 0, 0});
    assert_ok(gait_player_set_pawn(seat->player, seat->pawn));
    game_run(game, 1);
    assert_true(gait_client_predicted_pawn(seat->client, &info));
    assert_int_equal(info.id, seat->pawn.id);
    assert_true(seat_sees(seat, first, &info));
    assert_vec(info.velocity, 0, 0, 0, 0);
    assert_ok(gait_pawn_remove(game->world, seat->pawn));
    game_run(game, 1);
    assert_false(gait_client_predicted_pawn(seat->client, &info));
    assert_ok(gait_player_set_pawn(seat->player, seat->pawn = first));
    game_run(game, 1);
    assert_settles_on_the_server(seat);
    assert_int_equal(stats_of(seat).corrections, 0);
    game_destroy(game);
}

static void check_no_jump(Seat *seat) {
    static Vec last;
    gait_client_pawn_info pawn;
    assert_true(gait_client_own_pawn(seat->client, &pawn));
    if (last.x != 0) assert_near(pawn.position.x - last.x, 9.6, 9.5);
    last = pawn.position;
}

TEST(a_restarted_client_is_drawn_without_a_jump) {
    Game *game = flat_game();
    Seat *seat = game_join(game, CLEAN_LINK, (Vec){-1500, 0, 0});
    gait_client_move(seat->client, 1, 0, 0);
    game_run(game, 2);
    seat->draw = check_no_jump;
    game_run(game, 0.5);
    seat_clear_link(seat);
    gait_player_restart(seat->player, game->now);
    gait_client_restart(seat->client);
    game_run(game, 2);
    seat->draw = NULL;
    assert_settles_on_the_server(seat);
    game_destroy(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        property_test(a_clean_link_needs_no_correction),
        cmocka_unit_test(the_bad_link_needs_at_most_one_correction_a_minute),
        cmocka_unit_test(input_moves_the_pawn_in_the_next_tick),
        property_test(a_change_on_the_server_is_one_correction),
        cmocka_unit_test(the_pawn_faces_as_the_server_says_unless_the_player_has_chosen),
        cmocka_unit_test(a_turning_floor_turns_the_player),
        cmocka_unit_test(a_change_to_a_collider_is_predicted_from_then_on),
        cmocka_unit_test(events_fire_once_however_often_ticks_are_run_again),
        cmocka_unit_test(among_others_corrections_are_smoothed_and_nobody_is_drawn_in_a_wall),
        cmocka_unit_test(a_silent_player_stops_and_an_outage_passes),
        property_test(a_stalled_client_recovers),
        cmocka_unit_test(the_clock_follows_a_link_that_changes),
        cmocka_unit_test(players_follow_pause_timescale_and_rewind),
        cmocka_unit_test(a_player_can_lose_its_pawn_and_be_given_another),
        cmocka_unit_test(a_restarted_client_is_drawn_without_a_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
