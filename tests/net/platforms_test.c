/* Pawns on moving platforms: those that a script steers, and how one rider sees another. */
#include "game.h"

#include <stdio.h>
#include <string.h>

typedef enum Way { STEADY, MOVE_EVERY_TICK, MOVE_EVERY_SIXTH_TICK, VELOCITY_EVERY_TICK, HOLD_STILL } Way;

static struct {
    gait_collider deck;
    Way way;
    int ticks, shots, hits;
    double largest_slip, largest_step, true_place;
    Vec last;
} ride;

static void steer_deck(Game *game) {
    const double reach = 300, rate = 1.0 / 40; /* cm, and radians a tick */
    int span = ride.way == MOVE_EVERY_SIXTH_TICK ? 6 : 1, tick = ride.ticks++;
    gait_pose goal = {{ride.way == HOLD_STILL ? 0 : reach * (1 - cos(rate * (tick + span))), 0, 110}};
    if (ride.way == VELOCITY_EVERY_TICK)
        assert_ok(
            gait_collider_set_velocity(game->world, ride.deck, (Vec){60 * reach * rate * sin(rate * tick), 0, 0}));
    else if (tick % span == 0) assert_ok(gait_collider_move_to(game->world, ride.deck, goal, span / 60.0));
}

/* The first seat rides in the middle of the deck. */
static Game *start_ride(Way way) {
    Game *game = game_create(60, 1);
    add_floor(game->world);
    memset(&ride, 0, sizeof ride);
    ride.way = way;
    ride.deck = add_box(game->world, (Vec){-400, -400, 100}, (Vec){400, 400, 120});
    if (way == STEADY) assert_ok(gait_collider_set_velocity(game->world, ride.deck, (Vec){400, 0, 0}));
    else game->before_tick = steer_deck;
    game_join(game, BAD_LINK, (Vec){0, 0, 120});
    return game;
}

/* The deck moves on a little before a new pawn has come down on it. */
static void note_true_place(Game *game, gait_pawn pawn) {
    gait_motion deck;
    assert_ok(gait_collider_get_motion(game->world, ride.deck, &deck));
    ride.true_place = position_of(game->world, pawn).x - deck.pose.position.x;
}

static Vec drawn_deck(const Seat *seat) {
    gait_client_collider_info deck = {0};
    for (uint32_t i = 0; deck.id != ride.deck.id; i++) assert_true(gait_client_collider(seat->client, i, &deck));
    return deck.pose.position;
}

static void watch_own_ride(Seat *seat) {
    gait_client_pawn_info pawn;
    assert_true(gait_client_own_pawn(seat->client, &pawn));
    ride.largest_slip = max_of(ride.largest_slip, fabs(pawn.position.x - drawn_deck(seat).x - ride.true_place));
    if (ride.last.z != 0) ride.largest_step = max_of(ride.largest_step, v_distance(pawn.position, ride.last));
    ride.last = pawn.position;
}

TEST(a_steered_platform_does_not_correct_its_rider) {
    for (Way way = MOVE_EVERY_TICK; way <= VELOCITY_EVERY_TICK; way++) {
        Game *game = start_ride(way);
        Seat *seat = game->seats;
        game_run(game, 2);
        uint64_t corrections = stats_of(seat).corrections;
        note_true_place(game, seat->pawn);
        seat->draw = watch_own_ride;
        game_run(game, 10);
        printf("steered: %d corrections, %.2f cm of slip, and steps of up to %.1f cm\n",
               (int)(stats_of(seat).corrections - corrections), ride.largest_slip, ride.largest_step);
        assert_int_equal(stats_of(seat).corrections, corrections);
        assert_at_most(ride.largest_slip, 0.1);
        assert_at_most(ride.largest_step, 12); /* The deck goes up to 7.5 cm in a frame. */

        /* What moves the pawn on the deck still counts. */
        assert_ok(gait_pawn_move_by(game->world, seat->pawn, (Vec){0, 5, 0}, GAIT_MOVE_SLIDE, NULL));
        game_run(game, 1);
        assert_int_equal(stats_of(seat).corrections, corrections + 1);

        game->before_tick = NULL;
        if (way == VELOCITY_EVERY_TICK) assert_ok(gait_collider_set_velocity(game->world, ride.deck, (Vec){0, 0, 0}));
        game_run(game, 2);
        Vec truth = position_of(game->world, seat->pawn);
        assert_vec(predicted_position(seat), 0, truth.x, truth.y, truth.z);
        game_destroy(game);
    }
}

TEST(a_platform_that_is_told_to_stay_costs_nothing) {
    Game *game = start_ride(HOLD_STILL);
    game_run(game, 2);
    game->seats->bytes_down = 0;
    game_run(game, 4);
    assert_at_most(game->seats->bytes_down / 4, 20 * (TRANSPORT_OVERHEAD + 30));
    game_destroy(game);
}

static void watch_and_shoot(Seat *seat) {
    gait_client_pawn_info other;
    assert_true(gait_client_pawn(seat->client, 0, &other));
    Vec on_deck = v_sub(other.position, drawn_deck(seat));
    ride.largest_slip = max_of(ride.largest_slip, fabs(on_deck.x - ride.true_place));
    if (ride.last.z != 0) ride.largest_step = max_of(ride.largest_step, v_distance(other.position, ride.last));
    ride.last = other.position;
    uint8_t bytes[64];
    size_t size = 0;
    gait_value_item item = {.type = GAIT_VALUE_STRING, .count = sizeof(Vec), .string = (const char *)&other.position};
    assert_true(gait_value_write(bytes, sizeof bytes, &size, &item));
    assert_ok(gait_client_send(seat->client, "fire", bytes, size));
}

static void judge_shot(Seat *seat, const gait_host_event *event) {
    gait_value_item item;
    Vec feet;
    assert_true(gait_value_read(event->value, event->value_size, &(size_t){0}, &item));
    memcpy(&feet, item.string, sizeof feet);
    uint64_t tick = (uint64_t)event->pawns_tick;
    gait_view view = {tick, tick + 1, event->pawns_tick - (double)tick, event->colliders_tick, seat->pawn};
    gait_hit hit;
    assert_ok(gait_world_raycast(seat->game->world, v_add(feet, (Vec){0, -100, 88}), v_add(feet, (Vec){0, 0, 88}),
                                 &(gait_filter){.as_seen_by = &view}, &hit));
    ride.shots++;
    ride.hits += hit.pawn.id != 0;
}

TEST(another_rider_is_drawn_on_the_platform_and_is_hit_there) {
    for (Way way = STEADY; way <= MOVE_EVERY_TICK; way++) {
        Game *game = start_ride(way);
        Seat *seat = game->seats;
        assert_ok(gait_world_keep_past(game->world, 0.5));
        gait_pawn other = spawn_at(game->world, (Vec){0, 200, 120});
        game->on_message = judge_shot;
        game_run(game, 2);
        note_true_place(game, other);
        seat->draw = watch_and_shoot;
        game_run(game, 3);
        printf("another rider: %.2f cm of slip\n", ride.largest_slip);
        assert_at_most(ride.largest_slip, 0.1);

        /* It walks off the side, and is not seen to jump as it lets go of the deck. */
        assert_ok(gait_pawn_move(game->world, other, 0, 1, 0));
        game_run(game, 2);
        printf("%d of %d shots hit, and it took steps of up to %.1f cm\n", ride.hits, ride.shots, ride.largest_step);
        assert_near(ride.last.z, 0, 0.5);
        assert_at_most(ride.largest_step, 25);
        assert_at_least(ride.shots, 250);
        assert_at_least(ride.hits, 0.99 * ride.shots);
        game_destroy(game);
    }
}

TEST(riders_that_stand_in_line_do_not_correct_each_other) {
    Game *game = start_ride(STEADY);
    spawn_at(game->world, (Vec){100, 0, 120});
    spawn_at(game->world, (Vec){-100, 0, 120});
    game_run(game, 2);
    uint64_t corrections = stats_of(game->seats).corrections;
    game_run(game, 4);
    assert_int_equal(stats_of(game->seats).corrections, corrections);
    game_destroy(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steered_platform_does_not_correct_its_rider),
        cmocka_unit_test(a_platform_that_is_told_to_stay_costs_nothing),
        cmocka_unit_test(another_rider_is_drawn_on_the_platform_and_is_hit_there),
        cmocka_unit_test(riders_that_stand_in_line_do_not_correct_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
