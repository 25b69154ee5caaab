/* Each built-in move, played by a client. On a clean link it must happen, and need no correction. */
#include "game.h"

#include <string.h>

static Seat *join(double tick_rate, const gait_setting *settings, size_t count) {
    Game *game = game_create(tick_rate, 1);
    add_floor(game->world);
    assert_ok(gait_world_tune(game->world, &(gait_profile_change){"default", NULL, settings, count}, 1));
    const gait_action_def actions[] = {
        {"sprint", &(gait_factor){GAIT_MAX_SPEED, 1.5}, 1},
        {"dash", .velocity = {1000, 0, 0}, .has_velocity = true, .seconds = 0.33, .cooldown = 1},
        {"leap", .launch = {600, 0, 980}, .has_launch = true}};
    for (size_t i = 0; i < LENGTH_OF(actions); i++) assert_ok(gait_world_set_action(game->world, &actions[i]));
    return game_join(game, (LinkQuality){.delay = 0.04}, (Vec){0, 0, 0});
}

#define JOIN(...)                                                                                                      \
    join(any_rate(random), (const gait_setting[]){__VA_ARGS__}, LENGTH_OF(((gait_setting[]){__VA_ARGS__})))

static double any_rate(Random *random) { return (const double[]){20, 60, 128}[below(random, 3)]; }

static gait_pawn_info on_server(const Seat *seat) { return look_at(seat->game->world, seat->pawn); }

static void finish(Seat *seat) {
    seat->steer = NULL;
    gait_client_move(seat->client, 0, 0, 0);
    game_run(seat->game, 4);
    Vec truth = on_server(seat).position;
    assert_vec(predicted_position(seat), 0, truth.x, truth.y, truth.z);
    assert_int_equal(stats_of(seat).corrections, 0);
    game_destroy(seat->game);
}

PROPERTY(a_shaped_jump_and_a_leap_under_drag, 4) {
    Seat *seat = JOIN({GAIT_FALL_GRAVITY, 2}, {GAIT_APEX_GRAVITY, 0.5}, {GAIT_APEX_SPEED, 200}, {GAIT_AIR_DRAG, 1000});
    game_run(seat->game, 2);
    gait_client_jump(seat->client);
    game_run(seat->game, 2);
    assert_ok(gait_client_act(seat->client, "leap", true));
    game_run(seat->game, 2);
    assert_int_equal(seat->pawn_events[GAIT_EVENT_JUMP], 1);
    assert_near(on_server(seat).position.x, 180, 0.01);
    finish(seat);
}

PROPERTY(wall_slides_wall_jumps_and_a_mantle, 4) {
    Seat *seat = JOIN({GAIT_WALL_SLIDE_SPEED, 50}, {GAIT_WALL_JUMP_SPEED, 800}, {GAIT_WALL_JUMP_PUSH, 300},
                      {GAIT_AIR_DRAG, 1500}, {GAIT_MANTLE_HEIGHT, 100});
    add_box(seat->game->world, (Vec){40, -500, 0}, (Vec){5000, 500, 700});
    game_run(seat->game, 2);
    gait_client_move(seat->client, 1, 0, 0);
    gait_client_jump(seat->client);
    game_run(seat->game, 1);
    assert_near(on_server(seat).velocity.z, -50, 1e-9);
    for (int i = 0; i < 8 && !seat->pawn_events[GAIT_EVENT_MANTLE]; i++) {
        gait_client_jump(seat->client);
        game_run(seat->game, 0.7);
    }
    game_run(seat->game, 1);
    assert_at_least(seat->pawn_events[GAIT_EVENT_WALL_JUMP], 3);
    assert_int_equal(seat->pawn_events[GAIT_EVENT_MANTLE], 1);
    assert_near(on_server(seat).position.z, 700, 0.5);
    finish(seat);
}

static void strafe_jump(Seat *seat) {
    gait_client_move(seat->client, 0, 1, 0);
    gait_client_set_yaw(seat->client, gait_client_get_yaw(seat->client) + 120 / seat->frame_rate);
    gait_client_jump(seat->client);
}

PROPERTY(strafe_jumps, 4) {
    Seat *seat = JOIN({GAIT_STEERING, GAIT_QUAKE}, {GAIT_ACCELERATION, 5840}, {GAIT_JUMP_BUFFER, 0.2});
    game_run(seat->game, 2);
    seat->steer = strafe_jump;
    game_run(seat->game, 3);
    Vec velocity = on_server(seat).velocity;
    assert_at_least(hypot(velocity.x, velocity.y), 700);
    finish(seat);
}

PROPERTY(steering_with_a_pawn_that_turns_to_face_its_way, 4) {
    Seat *seat = JOIN({GAIT_FACE_MOVEMENT, 1}, {GAIT_TURN_RATE, 217});
    game_run(seat->game, 2);
    for (int i = 0; i < 10; i++) {
        Vec way = in_cube(random, 2);
        gait_client_steer(seat->client, way.x, way.y, 0);
        game_run(seat->game, 0.3);
    }
    gait_client_steer(seat->client, 0, -1e300, 0);
    game_run(seat->game, 1.5);
    assert_near(on_server(seat).yaw, -90, 1e-9);
    assert_near(on_server(seat).velocity.y, -584, 1e-9);
    finish(seat);
}

static int dashes_heard;

static void count_dashes(Seat *seat, const gait_client_event *event) {
    (void)seat;
    if (event->type == GAIT_CLIENT_PAWN_EVENT && event->pawn_event == GAIT_EVENT_ACTION)
        dashes_heard += strcmp(event->bytes, "dash") == 0;
}

PROPERTY(a_sprint_and_dashes, 4) {
    Seat *seat = JOIN({GAIT_MAX_SPEED, 400});
    assert_int_equal(gait_client_act(seat->client, "dash", true), GAIT_NOT_FOUND);
    seat->on_event = count_dashes;
    dashes_heard = 0;
    game_run(seat->game, 2);
    assert_int_equal(gait_client_act(seat->client, "dahs", true), GAIT_NOT_FOUND);
    assert_non_null(strstr(gait_client_error(seat->client), "did you mean 'dash'"));
    for (int i = 0; i < 3; i++) { /* The second press is in the cooldown. */
        assert_ok(gait_client_act(seat->client, "dash", true));
        game_run(seat->game, 0.7);
    }
    assert_int_equal(dashes_heard, 2);
    assert_near(on_server(seat).position.x, 660, 1e-6);
    gait_client_move(seat->client, 1, 0, 0);
    assert_ok(gait_client_act(seat->client, "sprint", true));
    game_run(seat->game, 1);
    assert_near(on_server(seat).velocity.x, 600, 1e-9);
    assert_ok(gait_client_act(seat->client, "sprint", false));
    game_run(seat->game, 1);
    assert_near(on_server(seat).velocity.x, 400, 1e-9);
    finish(seat);
}

PROPERTY(a_new_declaration_and_a_denial_reach_the_client, 4) {
    Seat *seat = JOIN({GAIT_MAX_SPEED, 400});
    game_run(seat->game, 2);
    gait_action_def roll = {"roll", .velocity = {0, 500, 0}, .has_velocity = true, .seconds = 0.5};
    assert_ok(gait_world_set_action(seat->game->world, &roll));
    assert_ok(gait_pawn_deny(seat->game->world, seat->pawn, "dash", true));
    game_run(seat->game, 1);
    assert_ok(gait_client_act(seat->client, "dash", true));
    assert_ok(gait_client_act(seat->client, "roll", true));
    game_run(seat->game, 1);
    assert_vec(on_server(seat).position, 0.1, 0, 250, 0);
    finish(seat);
}

PROPERTY(a_silent_client_keeps_its_sprint_but_is_not_carried_off, 4) {
    Seat *seat = JOIN({GAIT_MAX_SPEED, 400});
    gait_action_def jet = {"jet", .velocity = {0, 0, 300}, .has_velocity = true};
    assert_ok(gait_world_set_action(seat->game->world, &jet));
    game_run(seat->game, 2);
    assert_ok(gait_client_act(seat->client, "sprint", true));
    assert_ok(gait_client_act(seat->client, "jet", true));
    game_run(seat->game, 0.5);
    assert_near(on_server(seat).velocity.z, 300, 0);
    seat->is_stalled = true;
    game_run(seat->game, 2);
    gait_action_status sprint;
    assert_ok(gait_pawn_get_action(seat->game->world, seat->pawn, "sprint", &sprint));
    assert_true(sprint.running);
    assert_int_equal(on_server(seat).mode, GAIT_WALKING);
    game_destroy(seat->game);
}

PROPERTY(a_jump_pad_and_a_drop_through_a_one_way_floor, 4) {
    Seat *seat = JOIN({GAIT_MAX_SPEED, 200});
    gait_collider_def pad = gait_collider_defaults(), shelf = pad;
    pad.trigger = shelf.one_way = true;
    pad.launch = (Vec){0, 0, 1300};
    add_shape(seat->game->world, gait_shape_box((Vec){20, 200, 20}, NULL), (gait_pose){{100, 0, 0}}, &pad);
    add_shape(seat->game->world, gait_shape_box((Vec){3000, 900, 10}, NULL), (gait_pose){{0, 0, 295}}, &shelf);
    game_run(seat->game, 2);
    gait_client_move(seat->client, 1, 0, 0);
    game_run(seat->game, 2.5);
    assert_near(on_server(seat).position.z, 300, 0.5);
    gait_client_drop(seat->client);
    game_run(seat->game, 1.5);
    assert_near(on_server(seat).position.z, 0, 0.5);
    finish(seat);
}

static gait_collider add_crate(gait_world *world) {
    gait_collider_def def = gait_collider_defaults();
    def.pose.position = (Vec){200, 0, 150};
    def.mass = 80;
    gait_shape *shape = gait_shape_box((Vec){100, 100, 100}, NULL);
    gait_collider crate;
    assert_ok(gait_world_add_collider(world, shape, &def, &crate));
    gait_shape_release(shape);
    return crate;
}

static Vec drawn_crate(const Seat *seat) {
    gait_client_collider_info info;
    assert_true(gait_client_collider(seat->client, 1, &info));
    return info.pose.position;
}

/* The crate is pushed at 292 cm/s, and no frame may draw it much faster than that. */
static void watch_crate(Seat *seat) {
    static Vec last[MAX_SEATS];
    Vec *before = &last[seat - seat->game->seats], now = drawn_crate(seat);
    if (now.x > 200) assert_at_most(fabs(now.x - max_of(before->x, 200)), 3 * 292 / min_of(seat->frame_rate, 60));
    *before = now;
}

PROPERTY(a_crate_is_predicted_for_its_pusher_and_smoothed_for_a_bystander, 4) {
    Seat *seat = JOIN({GAIT_MASS, 80});
    Seat *bystander = game_join(seat->game, (LinkQuality){.delay = 0.04}, (Vec){0, 900, 0});
    gait_collider crate = add_crate(seat->game->world);
    game_run(seat->game, 2);
    seat->draw = bystander->draw = watch_crate;
    gait_client_move(seat->client, 1, 0, 0);
    game_run(seat->game, 2);
    gait_client_move(seat->client, 0, 0, 0);
    game_run(seat->game, 2);
    gait_collider_info info;
    assert_ok(gait_collider_get(seat->game->world, crate, &info));
    Vec truth = info.def.pose.position;
    assert_at_least(truth.x, 600);
    assert_vec(drawn_crate(seat), 0, truth.x, truth.y, truth.z);
    assert_vec(drawn_crate(bystander), 0, truth.x, truth.y, truth.z);
    finish(seat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shaped_jump_and_a_leap_under_drag),
        cmocka_unit_test(wall_slides_wall_jumps_and_a_mantle),
        cmocka_unit_test(strafe_jumps),
        cmocka_unit_test(steering_with_a_pawn_that_turns_to_face_its_way),
        cmocka_unit_test(a_sprint_and_dashes),
        cmocka_unit_test(a_new_declaration_and_a_denial_reach_the_client),
        cmocka_unit_test(a_silent_client_keeps_its_sprint_but_is_not_carried_off),
        cmocka_unit_test(a_jump_pad_and_a_drop_through_a_one_way_floor),
        cmocka_unit_test(a_crate_is_predicted_for_its_pusher_and_smoothed_for_a_bystander),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
