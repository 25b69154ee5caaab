/* What a player is sent of the rest of the world, what that costs, its messages, and what it cannot get away with. */
#include "game.h"

#include <stdio.h>
#include <string.h>

static Game *flat_game(void) {
    Game *game = game_create(60, 1);
    add_floor(game->world);
    return game;
}

/* Every pawn but the players' runs and weaves, keeps within 35 m of the origin, and jumps now and then. */
static void steer_crowd(Game *game) {
    gait_pawn last_player = game->seats[game->seat_count - 1].pawn;
    for (gait_pawn pawn = last_player; (pawn = gait_world_next_pawn(game->world, pawn)).id;) {
        gait_pawn_info info = look_at(game->world, pawn);
        bool strays = v_size(info.position) > 3000 && v_dot(info.position, info.forward) > 0;
        double turn = strays ? 5 : 2 * sin(game->now + pawn.id);
        gait_command command = {{1, 0, 0}, info.yaw + turn, .jump = one_in(&game->random, 300)};
        assert_ok(gait_pawn_set_command(game->world, pawn, &command));
    }
}

static void add_crowd(Game *game, int count) {
    for (int i = 0; i < count; i++)
        spawn_at(game->world, in_box(&game->random, (Vec){-2000, -2000}, (Vec){2000, 2000}));
    game->before_tick = steer_crowd;
}

static void look_around(Seat *seat) {
    gait_client_move(seat->client, 1, 0, 0);
    gait_client_set_yaw(seat->client, gait_client_get_yaw(seat->client) + between(&seat->game->random, 1, 4));
    gait_client_set_pitch(seat->client, between(&seat->game->random, -3, 3));
}

static void shoot(Seat *seat) {
    gait_client_pawn_info target;
    uint32_t count = gait_client_pawn_count(seat->client);
    if (!one_in(&seat->game->random, 6) ||
        !gait_client_pawn(seat->client, (uint32_t)below(&seat->game->random, count), &target))
        return;
    uint8_t bytes[64];
    size_t size = 0;
    gait_value_item item = {.type = GAIT_VALUE_STRING, .count = sizeof(Vec), .string = (const char *)&target.position};
    assert_true(gait_value_write(bytes, sizeof bytes, &size, &item));
    assert_ok(gait_client_send(seat->client, "fire", bytes, size));
}

static struct {
    int count, hits;
    double oldest; /* ticks */
} shots;

/* The ray is level and short, so that it can hit only a pawn that is within a few cm of where it was drawn. */
static void judge_shot(Seat *seat, const gait_host_event *event) {
    gait_value_item item;
    Vec feet;
    assert_true(gait_value_read(event->value, event->value_size, &(size_t){0}, &item));
    memcpy(&feet, item.string, sizeof feet);
    uint64_t tick = (uint64_t)event->pawns_tick;
    gait_view view = {tick, tick + 1, event->pawns_tick - (double)tick, event->colliders_tick, seat->pawn};
    gait_hit hit;
    assert_ok(gait_world_raycast(seat->game->world, v_add(feet, (Vec){0, 0, 88}), v_add(feet, (Vec){1, 0, 88}),
                                 &(gait_filter){.as_seen_by = &view}, &hit));
    shots.count++;
    shots.hits += hit.pawn.id != 0;
    shots.oldest = max_of(shots.oldest, (double)gait_world_describe(seat->game->world).tick - event->pawns_tick);
}

TEST(sixty_four_moving_pawns_fit_the_budget_and_can_be_shot) {
    const double seconds = 30;
    Game *game = flat_game();
    Seat *clean = game_join(game, CLEAN_LINK, (Vec){0, 0, 0}), *bad = game_join(game, BAD_LINK, (Vec){500, 0, 0});
    Seat *sniper = game_join(game, BAD_LINK, (Vec){-500, 0, 0});
    assert_ok(gait_world_keep_past(game->world, 0.5));
    add_crowd(game, 62);
    clean->steer = bad->steer = look_around;
    game->on_message = judge_shot;
    game_run(game, 3);
    sniper->draw = shoot;
    clean->bytes_up = clean->bytes_down = bad->bytes_up = bad->bytes_down = 0;
    game_run(game, seconds);
    for (Seat *seat = clean; seat <= bad; seat++) {
        printf("64 in view: %.0f bytes a second down and %.0f up\n", seat->bytes_down / seconds,
               seat->bytes_up / seconds);
        assert_int_equal(gait_client_pawn_count(seat->client), 64);
        assert_at_most(seat->bytes_down / seconds, 12000);
        assert_at_most(seat->bytes_up / seconds, 4000);
    }
    printf("%d of %d shots hit, and the oldest view was %.0f ticks back\n", shots.hits, shots.count, shots.oldest);
    assert_at_least(shots.count, 250);
    assert_at_least(shots.hits, 0.99 * shots.count);
    game_destroy(game);
}

static gait_pawn pawn_of_the_moment;

/* Puts a new pawn in the place of the last, three times a second. */
static void replace_pawn(Game *game) {
    if (gait_world_describe(game->world).tick % 20) return;
    if (pawn_of_the_moment.id) assert_ok(gait_pawn_remove(game->world, pawn_of_the_moment));
    pawn_of_the_moment = spawn_at(game->world, (Vec){1000, 0, 0});
}

static void see_one_pawn(Seat *seat) { assert_int_equal(gait_client_pawn_count(seat->client), 1); }

TEST(a_pawn_can_be_shot_as_soon_as_it_is_drawn_and_is_drawn_until_its_time_is_over) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    assert_ok(gait_world_keep_past(game->world, 0.5));
    game->on_message = judge_shot;
    seat->draw = shoot;
    shots.count = shots.hits = 0;
    for (int i = 0; i < 100; i++) {
        spawn_at(game->world, (Vec){-2500 + 500 * (i % 10), 500 + 300 * (i - i % 10) / 10.0, 0});
        game_run(game, 0.1);
    }
    assert_at_least(shots.count, 50);
    assert_int_equal(shots.hits, shots.count);
    game_destroy(game);

    game = flat_game();
    seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    game->before_tick = replace_pawn;
    game_run(game, 2);
    seat->draw = see_one_pawn;
    game_run(game, 10);
    game_destroy(game);
}

TEST(a_crowd_keeps_to_the_budget_and_then_costs_nothing_at_rest) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    add_crowd(game, 600);
    game_run(game, 3);
    seat->bytes_down = 0;
    game_run(game, 3);
    assert_in_range(gait_client_pawn_count(seat->client), GAIT_MAX_IN_VIEW - 40, GAIT_MAX_IN_VIEW);
    assert_at_most(seat->bytes_down / 3, 16000);

    game->before_tick = NULL;
    for (gait_pawn pawn = seat->pawn; (pawn = gait_world_next_pawn(game->world, pawn)).id;)
        assert_ok(gait_pawn_move(game->world, pawn, 0, 0, 0));
    game_run(game, 6);
    seat->bytes_down = 0;
    game_run(game, 2);
    assert_at_most(seat->bytes_down / 2, 20 * (TRANSPORT_OVERHEAD + 30));
    gait_client_pawn_info drawn;
    for (uint32_t i = 0, last_id = 0; gait_client_pawn(seat->client, i, &drawn); i++, last_id = drawn.id) {
        assert_true(drawn.id > last_id);
        gait_pawn_info truth = look_at(game->world, gait_world_pawn_by_id(game->world, drawn.id));
        assert_at_most(v_distance(drawn.position, truth.position), 0.06);
        assert_near(remainder(drawn.yaw - truth.yaw, 360), 0, 0.051);
        assert_int_equal(drawn.mode, truth.mode);
    }
    game_destroy(game);
}

TEST(a_player_gets_only_what_is_near_and_not_hidden) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    gait_pawn near, far = spawn_at(game->world, (Vec){6000, 0, 0});
    assert_ok(gait_world_spawn(game->world, &(gait_pawn_def){{4000, 0, 0}, .name = "ogre"}, &near));
    add_box(game->world, (Vec){7000, 0, 0}, (Vec){7100, 100, 100});
    assert_ok(gait_host_set_hidden(game->host, seat->pawn, true));
    game_run(game, 2);
    gait_client_pawn_info info;
    assert_true(gait_client_own_pawn(seat->client, &info));
    assert_true(seat_sees(seat, near, &info));
    assert_string_equal(info.name, "ogre");
    assert_false(seat_sees(seat, far, NULL));
    assert_int_equal(gait_client_collider_count(seat->client), 1);

    assert_ok(gait_host_set_hidden(game->host, near, true));
    assert_ok(gait_player_set_view_distance(seat->player, 8000));
    game_run(game, 0.5);
    assert_false(seat_sees(seat, near, NULL));
    assert_true(seat_sees(seat, far, NULL));
    assert_int_equal(gait_client_collider_count(seat->client), 2);
    size_t count;
    const gait_pawn *visible = gait_player_visible_pawns(seat->player, &count);
    assert_int_equal(count, 1);
    assert_int_equal(visible[0].id, far.id);

    assert_ok(gait_pawn_remove(game->world, far));
    assert_ok(gait_player_set_view_distance(seat->player, 1000));
    game_run(game, 0.5);
    assert_int_equal(gait_client_pawn_count(seat->client), 0);
    assert_int_equal(gait_client_collider_count(seat->client), 1);
    game_destroy(game);
}

TEST(shared_values_reach_all_who_see_the_pawn) {
    Game *game = flat_game();
    Seat *owner = game_join(game, BAD_LINK, (Vec){0, 0, 0}), *other = game_join(game, BAD_LINK, (Vec){900, 0, 0});
    assert_ok(gait_host_share(game->host, owner->pawn, "a", "\x01", 1));
    assert_ok(gait_host_share(game->host, owner->pawn, "b", "\x92\x01\x02", 3));
    assert_ok(gait_host_share(game->host, owner->pawn, "c", "\xc3", 1));
    game_run(game, 1);
    assert_ok(gait_host_share(game->host, owner->pawn, "a", "\x07", 1));
    assert_ok(gait_host_share(game->host, owner->pawn, "b", NULL, 0));
    static const uint8_t TOO_LARGE[GAIT_MAX_SHARED + 3] = {0xda, GAIT_MAX_SHARED >> 8};
    assert_int_equal(gait_host_share(game->host, owner->pawn, "d", TOO_LARGE, sizeof TOO_LARGE), GAIT_INVALID);
    assert_int_equal(gait_host_share(game->host, owner->pawn, "d", "\x92\x01", 2), GAIT_BAD_DATA);
    game_run(game, 0.5);
    const uint8_t wanted[] = {0x82, 0xa1, 'a', 7, 0xa1, 'c', 0xc3};
    gait_client_pawn_info views[2];
    assert_true(gait_client_own_pawn(owner->client, &views[0]) && seat_sees(other, owner->pawn, &views[1]));
    for (size_t i = 0; i < LENGTH_OF(views); i++) {
        assert_int_equal(views[i].shared_size, sizeof wanted);
        assert_memory_equal(views[i].shared, wanted, sizeof wanted);
    }
    game_destroy(game);
}

static struct {
    void *bytes;
    size_t size;
} cache;

static void use_cache(Seat *seat, const gait_client_event *event) {
    if (event->type == GAIT_CLIENT_NEED_SHAPE && cache.bytes)
        assert_ok(gait_client_add_shape(seat->client, cache.bytes, cache.size));
    if (event->type != GAIT_CLIENT_GOT_SHAPE) return;
    assert_null(cache.bytes);
    cache.size = event->size;
    cache.bytes = memcpy(malloc(event->size), event->bytes, event->size);
}

TEST(a_large_shape_comes_compressed_and_can_be_cached) {
    enum { SIDE = 160 };
    static double heights[SIDE * SIDE];
    Game *game = game_create(60, 1);
    for (size_t i = 0; i < LENGTH_OF(heights); i++) heights[i] = between(&game->random, -20, 0);
    gait_shape *hills =
        gait_shape_heightfield(&(gait_heightfield){{-8000, -8000, 0}, 100, 100, heights, SIDE, SIDE}, NULL);
    gait_shape_info info = *gait_shape_describe(hills);
    add_shape(game->world, hills, (gait_pose){0}, NULL);
    Seat *first = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    first->on_event = use_cache;
    game_run(game, 0.5);
    assert_int_equal(gait_client_get_state(first->client), GAIT_CLIENT_LOADING);
    game_run(game, 4);
    gait_client_collider_info collider;
    assert_true(gait_client_collider(first->client, 0, &collider));
    assert_true(gait_shape_describe(collider.shape)->hash == info.hash);
    assert_at_most((double)cache.size, (double)(info.triangle_count * 3 * sizeof(Vec)) / 5);
    assert_at_most(first->bytes_down, 1.3 * (double)cache.size);

    Seat *second = game_join(game, BAD_LINK, (Vec){2000, 0, 0});
    second->on_event = use_cache;
    game_run(game, 1);
    assert_int_equal(gait_client_get_state(second->client), GAIT_CLIENT_PLAYING);
    assert_at_most(second->bytes_down, 10000);
    assert_int_equal(gait_client_add_shape(second->client, cache.bytes, cache.size / 2), GAIT_BAD_DATA);
    free(cache.bytes);
    game_destroy(game);
}

static void check_rider(Seat *seat) {
    gait_client_pawn_info pawn;
    gait_client_collider_info lift;
    assert_true(gait_client_own_pawn(seat->client, &pawn) && gait_client_collider(seat->client, 1, &lift));
    assert_near(pawn.position.x, lift.pose.position.x, 0.01);
    assert_near(pawn.position.z - lift.pose.position.z, 10, 0.5);
}

TEST(a_steady_platform_costs_nothing_and_is_drawn_under_its_rider) {
    Game *game = flat_game();
    gait_collider lift = add_box(game->world, (Vec){-200, -200, 0}, (Vec){200, 200, 20});
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 20});
    game_run(game, 1);
    assert_ok(gait_collider_move_to(game->world, lift, (gait_pose){{900, 0, 900}}, 5));
    game_run(game, 1);
    seat->draw = check_rider;
    seat->bytes_down = 0;
    game_run(game, 6);
    assert_near(predicted_position(seat).x, 900, 0.01);
    assert_int_equal(stats_of(seat).corrections, 1);
    assert_at_most(seat->bytes_down / 6, 20 * (TRANSPORT_OVERHEAD + 30));
    game_destroy(game);
}

static int next_up, next_down;

static size_t write_numbered(uint8_t *bytes, int number) {
    static const char FILLING[GAIT_MAX_MESSAGE - 16];
    size_t size = 0;
    uint32_t count = number % 50 == 7 ? sizeof FILLING : (uint32_t)(number * 37 % 1500);
    const gait_value_item items[] = {{.type = GAIT_VALUE_ARRAY, .count = 2},
                                     {.type = GAIT_VALUE_INTEGER, .integer = number},
                                     {.type = GAIT_VALUE_STRING, .count = count, .string = FILLING}};
    for (size_t i = 0; i < LENGTH_OF(items); i++)
        assert_true(gait_value_write(bytes, GAIT_MAX_MESSAGE, &size, &items[i]));
    return size;
}

static void assert_numbered(const void *value, size_t size, int number) {
    static uint8_t wanted[GAIT_MAX_MESSAGE];
    assert_int_equal(size, write_numbered(wanted, number));
    assert_int_equal(memcmp(value, wanted, size), 0);
}

static void echo(Seat *seat, const gait_host_event *event) {
    assert_numbered(event->value, event->value_size, next_up++);
    assert_ok(gait_player_send(seat->player, event->name, event->value, event->value_size));
}

static void take_echo(__attribute__((unused)) Seat *seat, const gait_client_event *event) {
    if (event->type == GAIT_CLIENT_MESSAGE) assert_numbered(event->bytes, event->size, next_down++);
}

PROPERTY(messages_arrive_once_and_in_order_through_an_outage, 6) {
    static uint8_t bytes[GAIT_MAX_MESSAGE];
    const int count = 300;
    Game *game = game_create(60, random_bits(random));
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0});
    game->on_message = echo;
    seat->on_event = take_echo;
    next_up = next_down = 0;
    for (int i = 0; i < count; i++) {
        seat->link.loss = i > 100 && i < 200 ? 1 : 0.15;
        assert_ok(gait_client_send(seat->client, "numbered", bytes, write_numbered(bytes, i)));
        game_run(game, between(random, 0, 0.04));
    }
    game_run(game, 20);
    assert_int_equal(next_down, count);
    assert_int_equal(gait_client_unacknowledged(seat->client), 0);
    game_destroy(game);
}

static void count_message(__attribute__((unused)) Seat *seat, __attribute__((unused)) const gait_host_event *event) {
    next_up++;
}

TEST(messages_past_the_rate_wait_and_bad_ones_are_refused) {
    Game *game = flat_game();
    Seat *seat = game_join(game, CLEAN_LINK, (Vec){0, 0, 0});
    game->on_message = count_message;
    next_up = 0;
    for (int i = 0; i < 1500; i++) assert_ok(gait_client_send(seat->client, "spam", NULL, 0));
    game_run(game, 1);
    assert_in_range(next_up, 400, 600);
    game_run(game, 6);
    assert_int_equal(next_up, 1500);
    assert_int_equal(gait_client_send(seat->client, "", NULL, 0), GAIT_INVALID);
    assert_int_equal(gait_client_send(seat->client, "cut", "\x92\x01", 2), GAIT_BAD_DATA);

    assert_ok(gait_client_send(seat->client, "last words", NULL, 0));
    gait_client_close(seat->client, GAIT_CLOSE_QUIT, NULL);
    game_run(game, 0.2);
    assert_int_equal(next_up, 1501);
    assert_int_equal(seat->reason, GAIT_CLOSE_QUIT);
    game_destroy(game);
}

TEST(a_client_whose_clock_races_gains_nothing) {
    Game *game = flat_game();
    Seat *honest = game_join(game, CLEAN_LINK, (Vec){-1500, 0, 0}),
         *cheat = game_join(game, CLEAN_LINK, (Vec){-1500, 900, 0});
    game_run(game, 1);
    gait_client_move(honest->client, 1, 0, 0);
    gait_client_move(cheat->client, 9, 0, 0);
    cheat->is_stalled = true;
    for (double start = game->now; game->now < start + 3; game_run(game, 0.01)) {
        double racing = start + 5 * (game->now - start);
        uint8_t bytes[GAIT_MAX_PACKET];
        for (const Packet *packet = cheat->down; packet; packet = packet->next)
            gait_client_receive(cheat->client, packet->bytes, packet->size, racing);
        seat_clear_link(cheat);
        gait_client_update(cheat->client, racing);
        for (size_t size; (size = gait_client_next_packet(cheat->client, bytes, racing));)
            gait_player_receive(cheat->player, bytes, size, game->now);
    }
    double fair = position_of(game->world, honest->pawn).x;
    assert_near(position_of(game->world, cheat->pawn).x, fair, 30);
    assert_at_least(fair, 0);
    game_destroy(game);
}

TEST(each_way_to_be_closed_gives_its_reason_and_nobody_else_notices) {
    Game *game = flat_game();
    Seat *good = game_join(game, CLEAN_LINK, (Vec){0, 0, 0}), *seats[6];
    good->steer = look_around;
    for (int i = 0; i < 6; i++) seats[i] = game_join(game, CLEAN_LINK, (Vec){2000, 200 * i, 0});
    Seat *foreign = seats[0], *flooder = seats[1], *liar = seats[2], *kicked = seats[3], *deaf = seats[4],
         *lost = seats[5];
    uint8_t hello[GAIT_MAX_PACKET];
    size_t size = gait_client_next_packet(foreign->client, hello, game->now);
    hello[5]++; /* the version of the rules */
    gait_player_receive(foreign->player, hello, size, game->now);
    game_run(game, 1);

    for (int i = 0; i < 6000; i++) gait_player_receive(flooder->player, hello, size, game->now);
    gait_player_receive(liar->player, "\x03junk", 5, game->now);
    gait_player_close(kicked->player, GAIT_CLOSE_KICKED, "go away");
    static const uint8_t LARGE[60003] = {0xda, 60000 >> 8, 60000 & 0xff};
    for (int i = 0; i < 100; i++) assert_ok(gait_player_send(deaf->player, "large", LARGE, sizeof LARGE));
    lost->link.loss = 1;
    game_run(game, 10.5);

    const gait_close_reason reasons[] = {GAIT_CLOSE_RULES,  GAIT_CLOSE_FLOOD, GAIT_CLOSE_PROTOCOL,
                                         GAIT_CLOSE_KICKED, GAIT_CLOSE_SLOW,  GAIT_CLOSE_TIMEOUT};
    for (int i = 0; i < 6; i++) {
        assert_int_equal(gait_client_close_reason(seats[i]->client), reasons[i]);
        assert_int_equal(seats[i]->reason, seats[i] == kicked || seats[i] == lost ? GAIT_CLOSE_NONE : reasons[i]);
    }
    assert_holds(gait_client_close_text(foreign->client), "different versions of gait");
    assert_string_equal(gait_client_close_text(kicked->client), "go away");
    assert_near(gait_player_describe(lost->player).silence, 10.5, 0.1);
    assert_int_equal(stats_of(good).corrections, 0);
    assert_int_equal(gait_player_describe(good->player).commands_missed, 0);
    game_destroy(game);
}

TEST(pitch_and_buttons_reach_the_server_with_or_without_the_protocol) {
    Game *game = flat_game();
    Seat *seat = game_join(game, BAD_LINK, (Vec){0, 0, 0}), *plain = game_join(game, CLEAN_LINK, (Vec){900, 0, 0});
    plain->is_stalled = true;
    gait_client_set_pitch(seat->client, -33.3);
    gait_client_set_buttons(seat->client, 0x80000001);
    game_run(game, 2);
    assert_near(gait_player_describe(seat->player).pitch, -33.3, 0);
    assert_int_equal(gait_player_describe(seat->player).buttons, 0x80000001);

    assert_ok(gait_player_put_command(plain->player, &(gait_command){{0.3, 0, 0}, 90, .jump = true}, 12, 5, game->now));
    game_run(game, 0.1);
    gait_pawn_info info = look_at(game->world, plain->pawn);
    assert_true(info.mode == GAIT_FALLING && info.yaw == 90 && info.input.x == 0.3);
    assert_int_equal(gait_player_describe(plain->player).buttons, 5);
    game_run(game, 0.5);
    assert_vec(look_at(game->world, plain->pawn).input, 0, 0, 0, 0);
    gait_client_pawn_info drawn;
    assert_true(seat_sees(seat, plain->pawn, &drawn));
    assert_near(drawn.pitch, 12, 1e-9);
    assert_near(plain->bytes_down, 0, 0);
    assert_int_equal(gait_player_set_pawn(plain->player, seat->pawn), GAIT_INVALID);
    game_destroy(game);
}

/* The bytes are those of the MessagePack specification. */
TEST(values_are_message_pack) {
    static const struct {
        gait_value_item item;
        size_t size;
        const char *bytes;
    } CASES[] = {
        {{.type = GAIT_VALUE_NIL}, 1, "\xc0"},
        {{1, .type = GAIT_VALUE_BOOLEAN}, 1, "\xc3"},
        {{-32, .type = GAIT_VALUE_INTEGER}, 1, "\xe0"},
        {{-128, .type = GAIT_VALUE_INTEGER}, 2, "\xd0\x80"},
        {{-129, .type = GAIT_VALUE_INTEGER}, 3, "\xd1\xff\x7f"},
        {{65536, .type = GAIT_VALUE_INTEGER}, 5, "\xce\0\1\0\0"},
        {{INT64_MIN, .type = GAIT_VALUE_INTEGER}, 9, "\xd3\x80\0\0\0\0\0\0\0"},
        {{0, 1.5, GAIT_VALUE_NUMBER}, 5, "\xca\x3f\xc0\0\0"},
        {{0, 0.1, GAIT_VALUE_NUMBER}, 9, "\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a"},
        {{0, 0, GAIT_VALUE_STRING, 2, "hi"}, 3, "\xa2hi"},
    };
    for (size_t i = 0; i < LENGTH_OF(CASES); i++) {
        uint8_t bytes[16];
        size_t size = 0, offset = 0;
        gait_value_item item;
        assert_false(gait_value_write(bytes, CASES[i].size - 1, &size, &CASES[i].item));
        assert_true(gait_value_write(bytes, sizeof bytes, &size, &CASES[i].item));
        assert_int_equal(size, CASES[i].size);
        assert_memory_equal(bytes, CASES[i].bytes, size);
        assert_true(gait_value_read(bytes, size, &offset, &item));
        assert_true(item.type == CASES[i].item.type && item.integer == CASES[i].item.integer && offset == size);
        assert_true(item.type != GAIT_VALUE_NUMBER || item.number == CASES[i].item.number);
        assert_int_equal(gait_value_check(bytes, size - 1, NULL), GAIT_BAD_DATA);
    }
    uint8_t nested[GAIT_MAX_VALUE_DEPTH + 2];
    memset(nested, 0x91, sizeof nested);
    nested[sizeof nested - 1] = 0;
    assert_ok(gait_value_check(nested + 1, sizeof nested - 1, NULL));
    assert_int_equal(gait_value_check(nested, sizeof nested, NULL), GAIT_BAD_DATA);
    assert_int_equal(gait_value_check("\x81\xc0\x01", 3, NULL), GAIT_BAD_DATA);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixty_four_moving_pawns_fit_the_budget_and_can_be_shot),
        cmocka_unit_test(a_pawn_can_be_shot_as_soon_as_it_is_drawn_and_is_drawn_until_its_time_is_over),
        cmocka_unit_test(a_crowd_keeps_to_the_budget_and_then_costs_nothing_at_rest),
        cmocka_unit_test(a_player_gets_only_what_is_near_and_not_hidden),
        cmocka_unit_test(shared_values_reach_all_who_see_the_pawn),
        cmocka_unit_test(a_large_shape_comes_compressed_and_can_be_cached),
        cmocka_unit_test(a_steady_platform_costs_nothing_and_is_drawn_under_its_rider),
        property_test(messages_arrive_once_and_in_order_through_an_outage),
        cmocka_unit_test(messages_past_the_rate_wait_and_bad_ones_are_refused),
        cmocka_unit_test(a_client_whose_clock_races_gains_nothing),
        cmocka_unit_test(each_way_to_be_closed_gives_its_reason_and_nobody_else_notices),
        cmocka_unit_test(pitch_and_buttons_reach_the_server_with_or_without_the_protocol),
        cmocka_unit_test(values_are_message_pack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
