/* The journal, through the public API. */
#include "fair.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct Rig {
    Fair fair;
    gait_world *world, *copy;
    gait_journal *journal;
} Rig;

static int set_up(void **state) {
    Rig *rig = *state = calloc(1, sizeof *rig);
    *rig = (Rig){.world = gait_world_create(NULL, NULL), .copy = gait_world_create(NULL, NULL)};
    rig->fair = (Fair){rig->world, 7};
    rig->journal = gait_journal_create();
    gait_world_set_journal(rig->world, rig->journal);
    fair_build(&rig->fair, 12);
    return 0;
}

static int tear_down(void **state) {
    Rig *rig = *state;
    gait_world_destroy(rig->world);
    gait_world_destroy(rig->copy);
    gait_journal_destroy(rig->journal);
    free(rig);
    return 0;
}

static size_t size_of(const Rig *rig) { return gait_journal_describe(rig->journal).size; }

/* Returns the tick of the first step or hash that differs, or 0. */
static uint64_t play(gait_world *world, const gait_journal *journal, gait_journal_place *place) {
    uint64_t first = 0;
    while (gait_journal_peek(journal, *place) != GAIT_CHANGE_NONE) {
        bool differs;
        assert_int_equal(gait_world_play(world, journal, place, &differs), GAIT_OK);
        if (differs && !first) first = gait_world_describe(world).tick;
    }
    return first;
}

static void every_call_is_played_as_it_was_made(void **state) {
    Rig *rig = *state;
    gait_journal_place place = {0};
    for (int i = 0; i < 4000; i++) {
        if (i % 10 == 0) gait_world_step(rig->world);
        else fair_call(&rig->fair);
        assert_int_equal(play(rig->copy, rig->journal, &place), 0);
        assert_int_equal(gait_world_hash(rig->copy), gait_world_hash(rig->world));
    }
    assert_int_equal(gait_journal_describe(rig->journal).steps, 400);
}

static void repeat_the_same_input(gait_world *world, gait_pawn pawn) {
    gait_pawn_move(world, pawn, 2, 0.25, 0);
    gait_pawn_set_yaw(world, pawn, 400);
    gait_pawn_crouch(world, pawn, true);
    gait_pawn_stop_jump(world, pawn);
    gait_pawn_set_profile(world, pawn, "scout");
    gait_pawn_set_layer(world, pawn, "ghosts");
    gait_pawn_set_up(world, pawn, (gait_vec){0, 0, 1});
    gait_pawn_set_mode(world, pawn, GAIT_FLYING);
    gait_pawn_unmodify(world, pawn, "none");
    gait_world_set_gravity(world, 900);
}

static void a_call_that_fails_or_changes_nothing_costs_nothing(void **state) {
    Rig *rig = *state;
    gait_pawn pawn = gait_world_pawn_by_id(rig->world, 1);
    gait_pawn_teleport(rig->world, pawn, (gait_vec){0, 0, 5000});
    repeat_the_same_input(rig->world, pawn);
    gait_world_step(rig->world);
    size_t size = size_of(rig);
    repeat_the_same_input(rig->world, pawn);
    assert_int_equal(gait_pawn_set_profile(rig->world, pawn, "nobody"), GAIT_NOT_FOUND);
    assert_int_equal(gait_pawn_jump(rig->world, (gait_pawn){99}), GAIT_NOT_FOUND);
    assert_int_equal(size_of(rig), size);
    gait_world_step(rig->world);
    assert_int_equal(size_of(rig), size + 3);
}

static void the_first_step_that_differs_is_told(void **state) {
    Rig *rig = *state;
    gait_journal_place place = {0};
    for (int i = 0; i < 20; i++) gait_world_step(rig->world);
    assert_int_equal(play(rig->copy, rig->journal, &place), 0);
    gait_pawn_move_by(rig->copy, gait_world_pawn_by_id(rig->copy, 5), (gait_vec){1e-9, 0, 0}, GAIT_MOVE_THROUGH, NULL);
    for (int i = 0; i < 20; i++) gait_world_step(rig->world);
    assert_int_equal(play(rig->copy, rig->journal, &place), 21);
}

static void a_hash_tells_what_moves_no_pawn(void **state) {
    Rig *rig = *state;
    gait_journal_place place = {0};
    play(rig->copy, rig->journal, &place);
    gait_world_set_kill_z(rig->copy, -1e6);
    for (int i = 0; i < 5; i++) {
        gait_journal_check_steps(rig->journal, i % 2);
        gait_world_step(rig->world);
    }
    gait_journal_add_hash(rig->journal, rig->world);
    assert_int_equal(play(rig->copy, rig->journal, &place), 5);
}

static void handles_are_played_with_their_generations(void **state) {
    Rig *rig = *state;
    gait_checkpoint *checkpoint;
    gait_world_checkpoint(rig->world, &checkpoint);
    gait_world_set_journal(rig->world, NULL);
    for (int i = 0; i < 5; i++) gait_world_roll_back(rig->world, checkpoint);
    gait_world_set_journal(rig->world, rig->journal);
    gait_checkpoint_destroy(checkpoint);

    gait_pawn pawn;
    gait_pawn_def def = gait_pawn_defaults();
    gait_world_spawn(rig->world, &def, &pawn);
    play(rig->copy, rig->journal, &(gait_journal_place){0});
    assert_int_not_equal(pawn.generation, 0);
    assert_true(gait_pawn_exists(rig->copy, pawn));
}

static void a_restore_leaves_the_snapshots_bytes_good(void **state) {
    Rig *rig = *state;
    const void *bytes;
    size_t size;
    fair_keep_shapes(&rig->fair);
    gait_world_snapshot(rig->world, &bytes, &size);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 50; i++) fair_call(&rig->fair);
        gait_world_step(rig->world);
        assert_int_equal(gait_world_restore(rig->world, bytes, size), GAIT_OK);
    }
    assert_int_equal(play(rig->copy, rig->journal, &(gait_journal_place){0}), 0);
    assert_int_equal(gait_world_hash(rig->copy), gait_world_hash(rig->world));
}

static void the_state_of_a_pawn_or_a_collider_is_played_as_it_was_set(void **state) {
    Rig *rig = *state;
    for (int i = 0; i < 200; i++) {
        fair_call(&rig->fair);
        fair_copy_state(&rig->fair);
        gait_world_step(rig->world);
    }
    assert_int_equal(play(rig->copy, rig->journal, &(gait_journal_place){0}), 0);
    assert_int_equal(gait_world_hash(rig->copy), gait_world_hash(rig->world));
}

static void damaged_changes_are_refused_and_change_nothing(void **state) {
    Rig *rig = *state;
    for (int i = 0; i < 300; i++) fair_call(&rig->fair);
    gait_journal_info good = gait_journal_describe(rig->journal);
    uint8_t *bytes = malloc(good.size);
    int refused = 0;
    for (int round = 0; round < 300; round++) {
        memcpy(bytes, good.bytes, good.size);
        for (int i = 0; i < 8; i++) bytes[fair_draw(&rig->fair, (uint32_t)good.size)] ^= 1 << (round + i) % 8;
        gait_journal *journal = gait_journal_create();
        gait_journal_append(journal, bytes, good.size - round, good.shapes, good.shape_count - round % 2);
        gait_world *world = gait_world_create(NULL, NULL);
        gait_journal_place place = {0};
        gait_status status = GAIT_OK;
        while (status == GAIT_OK && gait_journal_peek(journal, place))
            status = gait_world_play(world, journal, &place, NULL);
        if (status != GAIT_OK) {
            uint64_t hash = gait_world_hash(world);
            assert_int_equal(gait_world_play(world, journal, &place, NULL), GAIT_BAD_DATA);
            assert_int_equal(gait_world_hash(world), hash);
            refused++;
        }
        gait_world_destroy(world);
        gait_journal_destroy(journal);
    }
    free(bytes);
    assert_in_range(refused, 150, 300);
}

static void a_world_does_not_play_its_own_journal_or_past_the_end(void **state) {
    Rig *rig = *state;
    assert_int_equal(gait_world_play(rig->world, rig->journal, &(gait_journal_place){0}, NULL), GAIT_INVALID);
    assert_int_equal(gait_world_play(rig->copy, rig->journal, &(gait_journal_place){size_of(rig)}, NULL), GAIT_INVALID);
}

static void a_journal_past_its_limit_is_lost_until_cleared(void **state) {
    Rig *rig = *state;
    gait_journal_append(rig->journal, "", GAIT_MAX_JOURNAL_BYTES, NULL, 0);
    assert_true(gait_journal_describe(rig->journal).lost);
    assert_int_equal(gait_world_step(rig->world), GAIT_OK);
    assert_int_equal(gait_world_play(rig->copy, rig->journal, &(gait_journal_place){0}, NULL), GAIT_NO_MEMORY);
    gait_journal_clear(rig->journal);
    gait_journal_add_state(rig->journal, rig->world);
    play(rig->copy, rig->journal, &(gait_journal_place){0});
    assert_int_equal(gait_world_hash(rig->copy), gait_world_hash(rig->world));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_call_is_played_as_it_was_made),
        TEST(a_call_that_fails_or_changes_nothing_costs_nothing),
        TEST(the_first_step_that_differs_is_told),
        TEST(a_hash_tells_what_moves_no_pawn),
        TEST(handles_are_played_with_their_generations),
        TEST(a_restore_leaves_the_snapshots_bytes_good),
        TEST(the_state_of_a_pawn_or_a_collider_is_played_as_it_was_set),
        TEST(damaged_changes_are_refused_and_change_nothing),
        TEST(a_world_does_not_play_its_own_journal_or_past_the_end),
        TEST(a_journal_past_its_limit_is_lost_until_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
