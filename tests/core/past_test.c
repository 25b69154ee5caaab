/* Queries into the past. The judge is the same query, asked when that past was the present. */
#include "support/scene.h"

enum { PAWNS = 24, MOVERS = 6, TICKS = 20, RAYS = 30 };

typedef struct Answer {
    Vec from, to;
    gait_hit hit;
    size_t overlaps;
} Answer;

static const gait_capsule PROBE = {60, 200};

static Answer ask(gait_world *world, Vec from, Vec to, const gait_view *view) {
    gait_filter filter = {.by_layer = true, .layers = UINT32_MAX, .as_seen_by = view};
    Answer answer = {from, to};
    gait_overlaps found;
    assert_ok(gait_world_sweep(world, (gait_capsule){5, 10}, from, to, &filter, &answer.hit));
    assert_ok(gait_world_overlap(world, PROBE, to, &filter, &found));
    answer.overlaps = found.pawn_count * 100 + found.collider_count;
    return answer;
}

PROPERTY(a_view_gives_the_answers_of_its_tick, 20) {
    gait_world *world = new_world(60);
    assert_ok(gait_world_keep_past(world, 0.5));
    gait_pawn pawns[PAWNS];
    gait_collider movers[MOVERS];
    for (int i = 0; i < PAWNS; i++) {
        pawns[i] = spawn_at(world, in_cube(random, 600));
        assert_ok(gait_pawn_launch(world, pawns[i], in_cube(random, i % 4 ? 900 : 4000)));
    }
    for (int i = 0; i < MOVERS; i++) {
        gait_collider_def def = gait_collider_defaults();
        def.trigger = i == 0;
        movers[i] =
            add_shape(world, gait_shape_box((Vec){300, 100, 50}, NULL), (gait_pose){in_cube(random, 600)}, &def);
    }

    static Answer answers[TICKS][RAYS];
    int hits = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        step(world, 1);
        gait_collider mover = movers[below(random, MOVERS)];
        assert_ok(gait_collider_set_velocity(world, mover, one_in(random, 3) ? (Vec){0} : in_cube(random, 900)));
        assert_ok(gait_collider_set_spin(world, mover, one_in(random, 2) ? (Vec){0} : in_cube(random, 200)));
        if (one_in(random, 3)) assert_ok(gait_collider_teleport(world, mover, (gait_pose){in_cube(random, 600)}));
        if (one_in(random, 2)) gait_pawn_teleport(world, pawns[below(random, PAWNS)], in_cube(random, 600));
        if (one_in(random, 4)) spawn_at(world, in_cube(random, 600));
        for (int ray = 0; ray < RAYS; ray++)
            answers[tick][ray] = ask(world, in_cube(random, 900), in_cube(random, 600), NULL);
    }
    for (int tick = 0; tick < TICKS; tick++)
        for (int ray = 0; ray < RAYS; ray++) {
            const Answer *then = &answers[tick][ray];
            uint64_t at = (uint64_t)tick + 1;
            Answer seen = ask(world, then->from, then->to, &(gait_view){at, at, 0, (double)at});
            assert_int_equal(seen.hit.pawn.id, then->hit.pawn.id);
            assert_int_equal(seen.hit.collider.id, then->hit.collider.id);
            assert_near(seen.hit.distance, then->hit.distance, 1e-6);
            assert_int_equal(seen.overlaps, then->overlaps);
            hits += gait_hit_found(&seen.hit);
        }
    assert_at_least(hits, 20);
    gait_world_destroy(world);
}

/* How far along X the first thing is, for a ray at this Y. */
static double face_at(gait_world *world, double y, gait_view view) {
    gait_hit hit;
    assert_ok(
        gait_world_raycast(world, (Vec){-500, y, 90}, (Vec){5000, y, 90}, &(gait_filter){.as_seen_by = &view}, &hit));
    return hit.position.x;
}

TEST(a_view_lies_between_ticks_and_within_what_is_kept) {
    gait_world *world = new_world(60);
    add_floor(world);
    gait_pawn runner = spawn_at(world, (Vec){0, 0, 0});
    gait_collider wall = add_box(world, (Vec){0, 400, 10}, (Vec){100, 600, 200});
    assert_ok(gait_collider_set_velocity(world, wall, (Vec){600, 0, 0}));
    walk(world, runner, 0);
    assert_ok(gait_world_keep_past(world, 0.5));
    double back[61];
    for (int tick = 1; tick <= 60; tick++) {
        step(world, 1);
        back[tick] = look_at(world, runner).position.x - look_at(world, runner).radius;
    }

    assert_near(face_at(world, 0, (gait_view){42, 48, 0.25}), 0.75 * back[42] + 0.25 * back[48], 1e-6);
    assert_near(face_at(world, 500, (gait_view){.collider_tick = 44.5}), 445, 1e-6);
    assert_near(face_at(world, 0, (gait_view){42, 48, 0.25, .viewer = runner}), back[60], 1e-6);
    assert_near(face_at(world, 0, (gait_view){3, 6, 0.5}), back[30], 1e-6);
    assert_near(face_at(world, 500, (gait_view){.collider_tick = 2}), 300, 1e-6);
    assert_near(face_at(world, 0, (gait_view){70, 73, 0.5}), back[60], 1e-6);

    gait_hit hit;
    gait_filter backward = {.as_seen_by = &(gait_view){48, 42}};
    assert_int_equal(gait_world_raycast(world, (Vec){0}, (Vec){1}, &backward, &hit), GAIT_INVALID);

    assert_ok(gait_world_set_tick(world, 50));
    assert_near(face_at(world, 0, (gait_view){42, 48, 0.25}), back[60], 1e-6);
    assert_ok(gait_world_keep_past(world, 0));
    assert_near(face_at(world, 500, (gait_view){.collider_tick = 44.5}), 600, 1e-6);
    gait_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {property_test(a_view_gives_the_answers_of_its_tick),
                                       cmocka_unit_test(a_view_lies_between_ticks_and_within_what_is_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
