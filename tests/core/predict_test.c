/* These tests cover what a predicting client needs: commands, saved pawns, chosen ids and one pawn stepped alone. */
#include "support/scene.h"

enum { TICKS = 1000, LAG = 6, MOST_MOVING = 8, MOST_EVENTS = 16, HERO_ID = 3 };

#define COURSE_END 9000.0 /* cm along X; all that is further off is no part of the course */

static gait_saved_pawn *save(gait_world *world, gait_pawn pawn) {
    gait_saved_pawn *saved = gait_saved_pawn_create();
    assert_non_null(saved);
    assert_ok(gait_pawn_save(world, pawn, saved));
    return saved;
}

static gait_collider add_part(gait_world *world, Vec min, Vec max, gait_collider_def def) {
    gait_pose pose = {{(min.x + max.x) / 2, (min.y + max.y) / 2, (min.z + max.z) / 2}};
    return add_shape(world, gait_shape_box((Vec){max.x - min.x, max.y - min.y, max.z - min.z}, NULL), pose, &def);
}

/* A corridor along X with stairs. With `has_fittings` it goes on by a ladder, a pool, platforms and surfaces. */
static void build_course(gait_world *world, bool has_fittings) {
    const gait_factor slippery = {GAIT_DECELERATION, 0.1};
    gait_collider_def plain = gait_collider_defaults(), ladder = plain, water = plain, ice = plain, belt = plain;
    add_box(world, (Vec){-500, -400, -100}, (Vec){COURSE_END, 400, 0});
    add_box(world, (Vec){-500, -400, 0}, (Vec){COURSE_END, -300, 1500});
    add_box(world, (Vec){-500, 300, 0}, (Vec){COURSE_END, 400, 1500});
    add_box(world, (Vec){COURSE_END - 1000, -400, 0}, (Vec){COURSE_END, 400, 1500});
    for (int i = 0; i < 6; i++) add_box(world, (Vec){200 + 40 * i, -300, 0}, (Vec){800, 300, 25 * (i + 1)});
    if (!has_fittings) return;
    ladder.volume = GAIT_LADDER;
    water.volume = GAIT_WATER;
    ice.surface = &slippery;
    ice.surface_count = 1;
    belt.surface_velocity = (Vec){100, 60, 0};
    add_box(world, (Vec){1300, -300, 0}, (Vec){1600, 300, 450});
    add_part(world, (Vec){1280, -300, 0}, (Vec){1300, 300, 460}, ladder);
    add_part(world, (Vec){1600, -300, 0}, (Vec){2500, 300, 300}, water);
    gait_collider ferry = add_part(world, (Vec){2500, -300, -10}, (Vec){3400, 300, 20}, plain);
    gait_collider turntable = add_part(world, (Vec){4000, -400, -10}, (Vec){4800, 400, 15}, plain);
    gait_collider lift = add_part(world, (Vec){4900, -300, -300}, (Vec){5500, 300, -60}, plain);
    assert_ok(gait_collider_set_velocity(world, ferry, (Vec){31, 0, 0.7}));
    assert_ok(gait_collider_set_spin(world, turntable, (Vec){0, 0, 17}));
    assert_ok(gait_collider_move_to(world, lift, (gait_pose){{5200, 0, -80}, 3}, 16));
    add_part(world, (Vec){5500, -300, -10}, (Vec){6000, 300, 0}, ice);
    add_part(world, (Vec){6000, -300, -10}, (Vec){6500, 300, 0}, belt);
}

/* One tick as the whole world took it: what there was before, the command, and the hero's events. */
typedef struct Tick {
    gait_saved_pawn *before;
    gait_motion motions[MOST_MOVING];
    gait_command command;
    gait_event events[MOST_EVENTS];
    size_t event_count;
} Tick;

typedef struct Run {
    gait_world *world;
    uint32_t moving_ids[MOST_MOVING];
    size_t moving_count;
    Tick ticks[TICKS + 1];
    unsigned modes, event_types; /* a bit for each that the hero has had */
    int ticks_on_stairs, ticks_riding;
} Run;

static void note_coverage(Run *run, gait_pawn hero) {
    gait_pawn_info info = look_at(run->world, hero);
    gait_hit floor;
    assert_ok(gait_pawn_get_floor(run->world, hero, &floor));
    run->modes |= 1U << info.mode;
    run->ticks_on_stairs += info.mode == GAIT_WALKING && info.position.x < 800 && info.position.z > 10;
    for (size_t i = 0; i < run->moving_count; i++) run->ticks_riding += floor.collider.id == run->moving_ids[i];
}

/* The hero runs the course, while far away other pawns bump into each other on a moving floor in a pool. */
static Run *record(Random *random, bool has_fittings) {
    Run *run = calloc(1, sizeof *run);
    assert_non_null(run);
    gait_world *world = run->world = new_world(60);
    const gait_setting feel[] = {{GAIT_JUMP_CUT, 0.5}, {GAIT_JUMP_BUFFER, 0.1}, {GAIT_JUMP_SPEED, 600}};
    assert_ok(gait_world_tune(world, &(gait_profile_change){"default", NULL, feel, LENGTH_OF(feel)}, 1));
    gait_collider_def far = gait_collider_defaults();
    far.surface_velocity.x = 10;
    gait_collider raft = add_part(world, (Vec){20000, -3000, -100}, (Vec){26000, 3000, 0}, far);
    assert_ok(gait_collider_set_spin(world, raft, (Vec){0, 0, 5}));
    add_part(world, (Vec){20000, -3000, 0}, (Vec){26000, 3000, 50}, (gait_collider_def){.volume = GAIT_WATER});
    build_course(world, has_fittings);
    for (uint32_t id = 1; id <= 6; id++) {
        gait_pawn pawn = spawn_at(world, (Vec){id == HERO_ID ? 0 : 23000 + 50 * id, 0, 0});
        assert_ok(gait_pawn_move(world, pawn, 0.1, 0, 0));
    }
    for (gait_collider collider = raft; (collider = gait_world_next_collider(world, collider)).id;) {
        gait_collider_info info;
        assert_ok(gait_collider_get(world, collider, &info));
        if (info.moving) run->moving_ids[run->moving_count++] = collider.id;
    }
    gait_pawn hero = gait_world_pawn_by_id(world, HERO_ID);
    assert_ok(gait_pawn_modify(world, hero, "slow", &(gait_factor){GAIT_MAX_SPEED, 0.6}, 1, 0.5));
    assert_ok(gait_pawn_modify(world, hero, "light", &(gait_factor){GAIT_GRAVITY_SCALE, 0.9}, 1, 7));

    gait_command command = {{1, 0, 0}};
    for (Tick *tick = run->ticks;; tick++) {
        tick->before = save(world, hero);
        for (size_t i = 0; i < run->moving_count; i++)
            assert_ok(gait_collider_get_motion(world, gait_world_collider_by_id(world, run->moving_ids[i]),
                                               &tick->motions[i]));
        if (tick == run->ticks + TICKS) return run;
        if (one_in(random, 10)) command.yaw = between(random, -25, 25);
        if (one_in(random, 20))
            command.move = one_in(random, 10) ? v_all(0) : (Vec){1, between(random, -0.4, 0.4), 0.5};
        if (one_in(random, 20)) command.crouch = one_in(random, 10);
        command.jump = tick > run->ticks + 70 && one_in(random, 90);
        command.stop_jump = one_in(random, 15);
        tick->command = command;
        assert_ok(gait_pawn_set_command(world, hero, &command));
        step(world, 1);
        size_t count;
        const gait_event *events = gait_world_events(world, &count);
        for (size_t i = 0; i < count; i++) {
            if (events[i].pawn.id != HERO_ID) continue;
            assert_true(tick->event_count < MOST_EVENTS);
            tick->events[tick->event_count++] = events[i];
            run->event_types |= 1U << events[i].type;
        }
        note_coverage(run, hero);
    }
}

static void free_run(Run *run) {
    for (int i = 0; i <= TICKS; i++) gait_saved_pawn_destroy(run->ticks[i].before);
    gait_world_destroy(run->world);
    free(run);
}

static void assert_same_event(const gait_event *got, const gait_event *wanted) {
    assert_int_equal(got->type, wanted->type);
    assert_int_equal(got->pawn.id, wanted->pawn.id);
    assert_int_equal(got->collider.id, wanted->collider.id);
    assert_int_equal(got->to, wanted->to);
    assert_memory_equal(&got->speed, &wanted->speed, sizeof(double));
    assert_memory_equal(&got->hit.point, &wanted->hit.point, sizeof(Vec));
    assert_memory_equal(&got->hit.normal, &wanted->hit.normal, sizeof(Vec));
}

/* Goes back to each tick in turn, by a state that has come as a delta, and steps the hero alone through the next few.
 */
static void predict(const Run *run, gait_world *world) {
    gait_pawn hero = gait_world_pawn_by_id(world, HERO_ID);
    gait_saved_pawn *received = gait_saved_pawn_create(), *predicted = gait_saved_pawn_create();
    for (int first = 0; first < TICKS; first++) {
        const void *bytes;
        size_t size;
        const Tick *start = &run->ticks[first];
        assert_ok(gait_saved_pawn_encode(start->before, first ? start[-1].before : NULL, &bytes, &size, NULL));
        assert_ok(gait_saved_pawn_decode(received, first ? received : NULL, bytes, size, NULL));
        assert_ok(gait_world_set_tick(world, (uint64_t)first));
        for (size_t i = 0; i < run->moving_count; i++)
            assert_ok(gait_collider_set_motion(world, gait_world_collider_by_id(world, run->moving_ids[i]),
                                               &start->motions[i]));
        assert_ok(gait_pawn_load(world, hero, received));

        for (const Tick *tick = start; tick < start + LAG && tick < run->ticks + TICKS; tick++) {
            assert_ok(gait_pawn_set_command(world, hero, &tick->command));
            assert_ok(gait_world_step_pawn(world, hero));
            assert_ok(gait_pawn_save(world, hero, predicted));
            if (!gait_saved_pawn_equal(predicted, tick[1].before))
                fail_msg("tick %td differs when it is predicted from tick %d", tick - run->ticks, first);
            size_t count;
            const gait_event *events = gait_world_events(world, &count);
            assert_int_equal(count, tick->event_count);
            for (size_t i = 0; i < count; i++) assert_same_event(&events[i], &tick->events[i]);
        }
    }
    gait_saved_pawn_destroy(received);
    gait_saved_pawn_destroy(predicted);
}

/* A client's world has only the course and the hero, and learns of them in any order. */
static gait_world *mirror_of(gait_world *server) {
    gait_world *world = new_world(60);
    gait_profile_info profile;
    gait_setting settings[GAIT_PARAMETER_COUNT];
    assert_ok(gait_world_get_profile(server, "default", &profile));
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) settings[i] = (gait_setting){i, profile.values[i]};
    assert_ok(gait_world_tune(world, &(gait_profile_change){"default", NULL, settings, GAIT_PARAMETER_COUNT}, 1));
    assert_ok(gait_world_spawn(world, &(gait_pawn_def){.id = HERO_ID}, NULL));
    for (uint32_t id = (uint32_t)gait_world_collider_count(server); id > 0; id--) {
        gait_collider_info info;
        assert_ok(gait_collider_get(server, gait_world_collider_by_id(server, id), &info));
        info.def.id = id;
        if (info.bounds.min.x < COURSE_END) assert_ok(gait_world_add_collider(world, info.shape, &info.def, NULL));
    }
    return world;
}

static void predict_in_mirror_and_in_place(const Run *run) {
    gait_world *mirror = mirror_of(run->world);
    predict(run, mirror);
    gait_world_destroy(mirror);
    predict(run, run->world);
}

PROPERTY(a_pawn_stepped_alone_from_every_tick_gives_the_bits_of_the_whole_world, 8) {
    Run *run = record(random, true);
    const unsigned modes = 1 << GAIT_WALKING | 1 << GAIT_FALLING | 1 << GAIT_SWIMMING | 1 << GAIT_CLIMBING;
    const unsigned types = 1 << GAIT_EVENT_JUMP | 1 << GAIT_EVENT_LAND | 1 << GAIT_EVENT_ENTER | 1 << GAIT_EVENT_EXIT;
    assert_int_equal(run->modes, modes);
    assert_int_equal(run->event_types & types, types);
    assert_at_least(run->ticks_on_stairs, 10);
    assert_at_least(run->ticks_riding, 30);
    predict_in_mirror_and_in_place(run);
    free_run(run);
}

/* The mirror has no moving collider, surface or trigger, and so takes the fast path where the whole world cannot. */
PROPERTY(what_a_client_does_not_mirror_makes_no_difference, 4) {
    Run *run = record(random, false);
    assert_at_least(run->ticks_on_stairs, 10);
    predict_in_mirror_and_in_place(run);
    free_run(run);
}

static bool is_near_another(gait_world *world, gait_pawn pawn) {
    for (gait_pawn other = {0}; (other = gait_world_next_pawn(world, other)).id;)
        if (other.id != pawn.id && v_size(v_sub(position_of(world, other), position_of(world, pawn))) < 500)
            return true;
    return false;
}

/* The world that is never rewound shows that no cache or sleeping pawn is left stale in the one that is. */
TEST(going_back_leaves_no_trace_in_a_world_of_everything) {
    enum { PAWNS = 24, ROUNDS = 600, MOST_COLLIDERS = 80 };
    gait_world *world = new_world(60), *twin = new_world(60);
    bustle_build(world, PAWNS);
    bustle_build(twin, PAWNS);
    int compared = 0;
    for (int round = 0; round < ROUNDS; round++) {
        bustle_step(world, 1);
        bustle_step(twin, 1);
        gait_pawn pawn = gait_world_pawn_by_id(world, 1 + round % PAWNS);
        gait_saved_pawn *before = save(world, pawn), *predicted = NULL;
        uint64_t tick = gait_world_describe(world).tick;
        gait_motion motions[MOST_COLLIDERS];
        for (gait_collider each = {0}; (each = gait_world_next_collider(world, each)).id;)
            assert_ok(gait_collider_get_motion(world, each, &motions[each.id]));
        for (int i = 0; i < LAG; i++) {
            assert_ok(gait_world_step_pawn(world, pawn));
            if (i == 0) predicted = save(world, pawn);
        }
        assert_ok(gait_world_set_tick(world, tick));
        for (gait_collider each = {0}; (each = gait_world_next_collider(world, each)).id;)
            assert_ok(gait_collider_set_motion(world, each, &motions[each.id]));
        assert_ok(gait_pawn_load(world, pawn, before));

        step(world, 1);
        step(twin, 1);
        assert_int_equal(gait_world_hash(world), gait_world_hash(twin));
        assert_ok(gait_pawn_save(world, pawn, before));
        if (!is_near_another(world, pawn)) {
            assert_true(gait_saved_pawn_equal(predicted, before));
            compared++;
        }
        gait_saved_pawn_destroy(before);
        gait_saved_pawn_destroy(predicted);
    }
    assert_at_least(compared, ROUNDS / 4.0);
    gait_world_destroy(world);
    gait_world_destroy(twin);
}

TEST(other_pawns_stand_still_and_block) {
    gait_world *world = new_world(60);
    add_floor(world);
    gait_pawn other = spawn_at(world, (Vec){300, 0, 0}), hero = spawn_at(world, v_all(0));
    step(world, 5);
    walk(world, hero, 0);
    walk(world, other, 180);
    gait_saved_pawn *before = save(world, other);
    size_t hits = 0;
    for (int tick = 0; tick < 90; tick++) {
        assert_ok(gait_world_step_pawn(world, hero));
        hits += count_events(world, GAIT_EVENT_HIT);
    }
    assert_near(position_of(world, hero).x, 300 - 2 * 34, 0.2);
    assert_int_equal(hits, 1);
    assert_int_equal(gait_world_describe(world).tick, 95);
    gait_saved_pawn *after = save(world, other);
    assert_true(gait_saved_pawn_equal(before, after));
    gait_saved_pawn_destroy(before);
    gait_saved_pawn_destroy(after);
    gait_world_destroy(world);
}

/* A wall comes into the way of a pawn that has a cache, and a trigger onto one that sleeps. */
static void assert_others_notice_colliders(bool by_stepping) {
    gait_world *world = new_world(60);
    add_floor(world);
    gait_pawn walker = spawn_at(world, v_all(0)), hero = spawn_at(world, (Vec){0, 2000, 0});
    spawn_at(world, (Vec){0, -2000, 0});
    gait_collider wall = add_box(world, (Vec){900, -100, 0}, (Vec){920, 100, 200});
    gait_collider zone = add_part(world, v_all(900), v_all(1000), (gait_collider_def){.trigger = true});
    assert_ok(gait_pawn_move(world, walker, 0.05, 0, 0));
    step(world, 6);
    double wall_x = position_of(world, walker).x + 36;
    const gait_pose wall_pose = {{wall_x + 10, 0, 100}}, zone_pose = {{0, -2000, 50}};
    if (by_stepping) {
        assert_ok(gait_collider_move_to(world, wall, wall_pose, 0));
        assert_ok(gait_collider_move_to(world, zone, zone_pose, 0));
        assert_ok(gait_world_step_pawn(world, hero));
    } else {
        assert_ok(gait_collider_set_motion(world, wall, &(gait_motion){wall_pose}));
        assert_ok(gait_collider_set_motion(world, zone, &(gait_motion){zone_pose}));
    }
    step(world, 1);
    assert_int_equal(count_events(world, GAIT_EVENT_ENTER), 1);
    step(world, 10);
    assert_near(position_of(world, walker).x, wall_x - 34, 0.2);
    gait_world_destroy(world);
}

TEST(other_pawns_notice_colliders_that_moved_while_one_stepped_alone) { assert_others_notice_colliders(true); }
TEST(pawns_notice_colliders_whose_motion_was_set) { assert_others_notice_colliders(false); }

PROPERTY(a_command_does_what_the_single_calls_do_and_reads_back, 3) {
    gait_world *worlds[] = {new_world(60), new_world(60)};
    gait_pawn pawn = {0};
    for (int i = 0; i < 2; i++) {
        add_floor(worlds[i]);
        pawn = spawn_at(worlds[i], v_all(0));
        tune_pawn(worlds[i], pawn, GAIT_JUMP_CUT, 0.5);
        tune_pawn(worlds[i], pawn, GAIT_JUMP_BUFFER, 0.2);
    }
    for (int tick = 0; tick < 300; tick++) {
        gait_command command = {in_cube(random, 1)}, read;
        command.yaw = between(random, -180, 180);
        command.jump = one_in(random, 20);
        command.stop_jump = one_in(random, 8);
        command.crouch = one_in(random, 3);
        assert_ok(gait_pawn_set_command(worlds[0], pawn, &command));
        assert_ok(gait_pawn_move(worlds[1], pawn, command.move.x, command.move.y, command.move.z));
        assert_ok(gait_pawn_set_yaw(worlds[1], pawn, command.yaw));
        if (command.jump) assert_ok(gait_pawn_jump(worlds[1], pawn));
        if (command.stop_jump) assert_ok(gait_pawn_stop_jump(worlds[1], pawn));
        assert_ok(gait_pawn_crouch(worlds[1], pawn, command.crouch));

        assert_ok(gait_pawn_get_command(worlds[1], pawn, &read));
        assert_memory_equal(&read.move, &command.move, sizeof(Vec));
        assert_true(read.yaw == command.yaw && read.crouch == command.crouch);
        if (tick > 1) assert_int_equal(read.jump, command.jump);
        if (command.jump) assert_int_equal(read.stop_jump, command.stop_jump);
        assert_ok(gait_pawn_set_command(worlds[1], pawn, &read));
        for (int i = 0; i < 2; i++) step(worlds[i], 1);
        assert_int_equal(gait_world_hash(worlds[0]), gait_world_hash(worlds[1]));
    }
    for (int i = 0; i < 2; i++) gait_world_destroy(worlds[i]);
}

static void assert_refused(gait_world *world, gait_status status, const char *cause) {
    assert_int_not_equal(status, GAIT_OK);
    assert_holds(gait_world_error(world)->message, cause);
}

TEST(bad_input_is_refused_and_changes_nothing) {
    gait_world *world = new_world(60), *other = new_world(60);
    gait_collider floor = add_floor(world);
    gait_pawn pawn = spawn_at(world, v_all(0)), stranger;
    assert_ok(gait_world_spawn(other, &(gait_pawn_def){.layer = "ghosts"}, &stranger));
    gait_saved_pawn *empty = gait_saved_pawn_create(), *foreign = save(other, stranger), *own = save(world, pawn);
    uint64_t hash = gait_world_hash(world);
    assert_refused(world, gait_pawn_set_command(world, pawn, &(gait_command){{1, 0, 0}, NAN, true}), "yaw");
    assert_refused(world, gait_pawn_set_command(world, pawn, &(gait_command){{0, NAN, 0}, 5, true}), "NaN");
    assert_refused(world, gait_pawn_load(world, pawn, empty), "empty");
    assert_refused(world, gait_pawn_load(world, pawn, foreign), "layer");
    assert_refused(world, gait_collider_set_motion(world, floor, &(gait_motion){.spin.x = NAN}), "spin");
    assert_refused(world, gait_world_set_tick(world, UINT64_MAX), "tick");
    assert_refused(world, gait_world_step_pawn(world, (gait_pawn){9}), "removed");
    assert_refused(world, gait_world_spawn(world, &(gait_pawn_def){.id = pawn.id}, NULL), "in use");
    assert_refused(world, gait_world_spawn(world, &(gait_pawn_def){.id = UINT32_MAX}, NULL), "at most");
    assert_int_equal(gait_world_hash(world), hash);

    const void *bytes;
    size_t size;
    assert_ok(gait_saved_pawn_encode(own, own, &bytes, &size, NULL));
    assert_int_equal(size, 0);
    assert_ok(gait_saved_pawn_encode(foreign, NULL, &bytes, &size, NULL));
    assert_ok(gait_saved_pawn_decode(empty, own, NULL, 0, NULL));
    assert_int_equal(gait_saved_pawn_decode(empty, NULL, bytes, size - 1, NULL), GAIT_BAD_DATA);
    assert_true(gait_saved_pawn_equal(empty, own));
    assert_false(gait_saved_pawn_equal(foreign, own));
    gait_saved_pawn_destroy(empty);
    gait_saved_pawn_destroy(foreign);
    gait_saved_pawn_destroy(own);
    gait_world_destroy(world);
    gait_world_destroy(other);
}

enum { MOST_ID = 600, SOME_IDS = 40 };

/* The handles of a world in which pawns and colliders come and go. An id that is not in use has its last handle. */
typedef struct Handles {
    gait_pawn pawns[MOST_ID + 1];
    gait_collider colliders[MOST_ID + 1];
} Handles;

static void toggle(gait_world *world, Handles *handles, uint32_t id, Random *random) {
    gait_pawn old_pawn = handles->pawns[id];
    gait_collider old_collider = handles->colliders[id];
    if (gait_pawn_exists(world, old_pawn)) {
        assert_ok(gait_pawn_remove(world, old_pawn));
        assert_ok(gait_collider_remove(world, old_collider));
        return;
    }
    gait_pawn_def def = {in_box(random, (Vec){-200, -200, 0}, v_all(200)), .id = id};
    assert_ok(gait_world_spawn(world, &def, &handles->pawns[id]));
    handles->colliders[id] = add_shape(world, gait_shape_sphere(40, NULL), (gait_pose){def.position},
                                       &(gait_collider_def){.trigger = true, .id = id});
    assert_true(handles->pawns[id].id == id && handles->colliders[id].id == id);
    assert_false(gait_pawn_exists(world, old_pawn) || gait_collider_exists(world, old_collider));
}

static void assert_same_handles(const gait_world *world, const gait_world *other) {
    gait_pawn pawn = {0};
    for (uint32_t last = 0; (pawn = gait_world_next_pawn(world, pawn)).id; last = pawn.id) {
        assert_true(pawn.id > last && gait_pawn_exists(other, pawn));
        assert_true(gait_collider_exists(other, gait_world_collider_by_id(world, pawn.id)));
    }
    assert_int_equal(gait_world_pawn_count(world), gait_world_pawn_count(other));
}

/* One world makes the calls, one plays its journal, and one starts from a checkpoint at each tick. */
PROPERTY(chosen_ids_come_and_go_in_any_order_and_all_calls_are_journalled, 2) {
    gait_world *world = new_world(60), *played = new_world(60), *restored = new_world(60);
    gait_journal *journal = gait_journal_create();
    gait_saved_pawn *saved = gait_saved_pawn_create();
    gait_world_set_journal(world, journal);
    gait_collider floor = add_part(world, (Vec){-5000, -5000, -50}, (Vec){5000, 5000, 0},
                                   (gait_collider_def){.can_step_up = true, .id = GAIT_MAX_ID});
    Handles handles = {0};
    uint32_t ids[SOME_IDS] = {0};
    gait_journal_place place = {0};
    for (int tick = 0; tick < 1200; tick++) {
        uint32_t *id = &ids[below(random, SOME_IDS)];
        if (*id && gait_pawn_exists(world, handles.pawns[*id])) toggle(world, &handles, *id, random);
        if (one_in(random, 2) || !*id) *id = 1 + (uint32_t)below(random, MOST_ID);
        toggle(world, &handles, *id, random);
        gait_pawn pawn = gait_world_next_pawn(world, (gait_pawn){(uint32_t)below(random, MOST_ID)});
        if (pawn.id && one_in(random, 3)) {
            assert_ok(gait_pawn_modify(world, pawn, "slow", &(gait_factor){GAIT_MAX_SPEED, 0.5}, 1, 0.03));
            assert_ok(gait_pawn_save(world, pawn, saved));
            assert_ok(gait_world_step_pawn(world, pawn));
            assert_ok(gait_world_step_pawn(world, pawn));
            assert_ok(gait_world_set_tick(world, gait_world_describe(world).tick - 2));
            assert_ok(gait_collider_set_motion(world, floor, &(gait_motion){{{0, 0, -25}}, {tick % 2, 0, 0}}));
            assert_ok(gait_pawn_load(world, pawn, saved));
            assert_ok(
                gait_pawn_set_command(world, pawn, &(gait_command){{0.1, 0, 0}, tick, tick % 2, tick % 3, tick % 5}));
            assert_ok(gait_world_step_pawn(world, pawn));
        }
        gait_checkpoint *checkpoint;
        assert_ok(gait_world_checkpoint(world, &checkpoint));
        assert_ok(gait_world_roll_back(restored, checkpoint));
        gait_checkpoint_destroy(checkpoint);
        step(world, 1);
        step(restored, 1);
        while (gait_journal_peek(journal, place) != GAIT_CHANGE_NONE)
            assert_ok(gait_world_play(played, journal, &place, NULL));
        assert_int_equal(gait_world_hash(played), gait_world_hash(world));
        assert_int_equal(gait_world_hash(restored), gait_world_hash(world));
        assert_same_handles(world, played);
        assert_same_handles(world, restored);
    }
    gait_saved_pawn_destroy(saved);
    gait_world_destroy(world);
    gait_world_destroy(played);
    gait_world_destroy(restored);
    gait_journal_destroy(journal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        property_test(a_pawn_stepped_alone_from_every_tick_gives_the_bits_of_the_whole_world),
        property_test(what_a_client_does_not_mirror_makes_no_difference),
        cmocka_unit_test(going_back_leaves_no_trace_in_a_world_of_everything),
        cmocka_unit_test(other_pawns_stand_still_and_block),
        cmocka_unit_test(other_pawns_notice_colliders_that_moved_while_one_stepped_alone),
        cmocka_unit_test(pawns_notice_colliders_whose_motion_was_set),
        property_test(a_command_does_what_the_single_calls_do_and_reads_back),
        cmocka_unit_test(bad_input_is_refused_and_changes_nothing),
        property_test(chosen_ids_come_and_go_in_any_order_and_all_calls_are_journalled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
