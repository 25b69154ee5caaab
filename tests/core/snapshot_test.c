/* Snapshots and checkpoints. With the argument `resume`, this is the other process of one test. */
#include "support/scene.h"

#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAWNS = 60, TICKS = 90 };

typedef struct Saved {
    unsigned char *bytes;
    size_t size;
} Saved;

static Saved save(gait_world *world) {
    const void *bytes;
    size_t size;
    assert_ok(gait_world_snapshot(world, &bytes, &size));
    unsigned char *copy = calloc(size + 1, 1);
    assert_non_null(copy);
    return (Saved){memcpy(copy, bytes, size), size};
}

static void keep_shapes(gait_world *world) {
    for (gait_collider at = {0}; (at = gait_world_next_collider(world, at)).id;) {
        gait_collider_info info;
        assert_int_equal(gait_collider_get(world, at, &info), GAIT_OK);
        assert_int_equal(gait_world_keep_shape(world, info.shape), GAIT_OK);
    }
}

static gait_world *bustling(int pawns, int ticks) {
    gait_world *world = new_world(60);
    bustle_build(world, pawns);
    bustle_step(world, ticks);
    return world;
}

static uint64_t hash_after(gait_world *world, int ticks) {
    bustle_step(world, ticks);
    return gait_world_hash(world);
}

static void change_everything(gait_world *world) {
    assert_ok(gait_pawn_remove(world, gait_world_pawn_by_name(world, "hero")));
    assert_ok(gait_collider_remove(world, gait_world_collider_by_name(world, "zone")));
    assert_ok(gait_collider_remove(world, gait_world_collider_by_id(world, 1)));
    assert_ok(gait_pawn_set_layer(world, spawn_at(world, v_all(0)), "newcomers"));
    assert_ok(gait_world_tune(world, &(gait_profile_change){"giant", "scout", &(gait_setting){GAIT_RADIUS, 90}, 1}, 1));
    assert_ok(gait_world_tune(world, &(gait_profile_change){"default", NULL, &(gait_setting){GAIT_HEIGHT, 90}, 1}, 1));
    assert_ok(gait_world_set_gravity(world, 100));
    assert_ok(gait_world_set_kill_z(world, -50));
    add_floor(world);
    step(world, 5);
}

PROPERTY(restoring_and_stepping_gives_the_bits_of_the_first_run, 8) {
    gait_world *world = bustling(PAWNS, (int)below(random, 200));
    Saved saved = save(world);
    uint64_t then = gait_world_hash(world), later = hash_after(world, TICKS);
    assert_int_not_equal(then, later);
    keep_shapes(world);
    change_everything(world);
    assert_ok(gait_world_restore(world, saved.bytes, saved.size));
    assert_int_equal(gait_world_hash(world), then);
    assert_int_equal(gait_world_find_layer(world, "newcomers"), -1);
    Saved again = save(world);
    assert_int_equal(again.size, saved.size);
    assert_memory_equal(again.bytes, saved.bytes, saved.size);
    assert_int_equal(hash_after(world, TICKS), later);
    free(saved.bytes);
    free(again.bytes);
    gait_world_destroy(world);
}

/* Reads a snapshot from standard input, and exits with 0 if it leads to this hash. */
static int resume(const char *hash) {
    static unsigned char bytes[1 << 20];
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    gait_world *world = new_world_on(2, true);
    bustle_build(world, 0);
    bool same =
        gait_world_restore(world, bytes, size) == GAIT_OK && hash_after(world, TICKS) == strtoull(hash, NULL, 16);
    gait_world_destroy(world);
    return !same;
}

static int resume_elsewhere(const char *program, Saved saved, uint64_t hash) {
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(fwrite(saved.bytes, 1, saved.size, file), saved.size);
    rewind(file);
    char text[20];
    snprintf(text, sizeof text, "%" PRIx64, hash);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(file), STDIN_FILENO);
    pid_t child;
    int status;
    assert_int_equal(
        posix_spawnp(&child, program, &actions, NULL, (char *[]){(char *)program, "resume", text, NULL}, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    posix_spawn_file_actions_destroy(&actions);
    fclose(file);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(another_process_that_built_the_same_shapes_goes_on_alike) {
    gait_world *world = bustling(PAWNS, 130);
    Saved saved = save(world);
    uint64_t later = hash_after(world, TICKS);
    assert_int_equal(resume_elsewhere(*state, saved, later), 0);
    assert_int_equal(resume_elsewhere(*state, saved, later + 1), 1);
    free(saved.bytes);
    gait_world_destroy(world);
}

static void assert_refused(gait_world *world, const void *bytes, size_t size, const char *cause) {
    uint64_t before = gait_world_hash(world);
    assert_int_equal(gait_world_restore(world, bytes, size), GAIT_BAD_DATA);
    assert_holds(gait_world_error(world)->message, cause);
    assert_int_equal(gait_world_hash(world), before);
}

TEST(a_snapshot_with_any_byte_changed_or_cut_off_is_refused) {
    gait_world *world = new_world(60);
    add_floor(world);
    walk(world, spawn_at(world, v_all(0)), 30);
    step(world, 5);
    Saved saved = save(world);
    step(world, 5);
    for (size_t i = 0; i < saved.size; i++) {
        saved.bytes[i] ^= 1 << i % 8;
        assert_refused(world, saved.bytes, saved.size, "snapshot");
        saved.bytes[i] ^= 1 << i % 8;
        assert_refused(world, saved.bytes, i, "snapshot");
    }
    assert_refused(world, saved.bytes, saved.size + 1, "snapshot");
    assert_ok(gait_world_restore(world, saved.bytes, saved.size));
    free(saved.bytes);
    gait_world_destroy(world);
}

TEST(a_snapshot_needs_its_shapes_and_its_tick_rate) {
    gait_world *world = new_world(60), *other = new_world(60), *slower = new_world(30);
    gait_shape *ball = gait_shape_sphere(50, NULL), *same_ball = gait_shape_sphere(50, NULL);
    assert_ok(gait_world_add_collider(world, ball, NULL, NULL));
    spawn_at(other, v_all(0));
    Saved saved = save(world);
    assert_refused(other, saved.bytes, saved.size, "shape");
    assert_ok(gait_world_keep_shape(other, same_ball));
    assert_ok(gait_world_keep_shape(slower, same_ball));
    gait_shape_release(ball);
    gait_shape_release(same_ball);
    assert_refused(slower, saved.bytes, saved.size, "rate");
    assert_ok(gait_world_restore(other, saved.bytes, saved.size));
    assert_int_equal(gait_world_hash(other), gait_world_hash(world));
    free(saved.bytes);
    gait_world_destroy(world);
    gait_world_destroy(other);
    gait_world_destroy(slower);
}

TEST(neither_a_snapshot_nor_a_restore_keeps_a_shape) {
    gait_world *world = new_world(60);
    gait_collider floor = add_floor(world);
    Saved saved = save(world);
    assert_ok(gait_world_restore(world, saved.bytes, saved.size));
    assert_ok(gait_collider_remove(world, floor));
    assert_refused(world, saved.bytes, saved.size, "the shape of the snapshot's collider 1 (unnamed) is missing");
    add_floor(world);
    assert_ok(gait_world_restore(world, saved.bytes, saved.size));
    free(saved.bytes);
    gait_world_destroy(world);
}

TEST(after_a_restore_the_handles_of_then_are_good_and_no_later_one_is) {
    gait_world *world = new_world(60);
    gait_collider floor = add_floor(world);
    gait_pawn early = spawn_at(world, v_all(0));
    Saved saved = save(world);
    keep_shapes(world);
    gait_pawn late = spawn_at(world, v_all(500));
    gait_collider crate = add_box(world, v_all(100), v_all(200));
    assert_ok(gait_pawn_remove(world, early));
    assert_ok(gait_collider_remove(world, floor));
    assert_ok(gait_world_restore(world, saved.bytes, saved.size));
    assert_true(gait_pawn_exists(world, early) && gait_collider_exists(world, floor));
    assert_int_equal(spawn_at(world, v_all(500)).id, late.id);
    assert_int_equal(add_box(world, v_all(100), v_all(200)).id, crate.id);
    assert_false(gait_pawn_exists(world, late) || gait_collider_exists(world, crate));
    assert_int_equal(gait_pawn_jump(world, late), GAIT_NOT_FOUND);
    free(saved.bytes);
    gait_world_destroy(world);
}

TEST(a_checkpoint_holds_its_shapes_and_outlives_its_world) {
    gait_world *world = bustling(PAWNS, 40), *empty = new_world(60);
    gait_checkpoint *checkpoint;
    assert_ok(gait_world_checkpoint(world, &checkpoint));
    uint64_t later = hash_after(world, TICKS);
    gait_world_destroy(world);
    assert_int_equal(gait_checkpoint_describe(checkpoint).tick, 40);
    assert_ok(gait_world_roll_back(empty, checkpoint));
    gait_checkpoint_destroy(checkpoint);
    assert_int_equal(hash_after(empty, TICKS), later);
    gait_world_destroy(empty);
}

static gait_status change_one_thing(gait_world *world, int which) {
    gait_pawn hero = gait_world_pawn_by_name(world, "hero");
    gait_collider ice = gait_world_collider_by_name(world, "ice");
    gait_setting faster = {GAIT_MAX_SPEED, 585};
    switch (which) {
    case 0: return gait_pawn_set_yaw(world, hero, 1e-9);
    case 1: return gait_pawn_move(world, hero, 0, 0, 0.5);
    case 2: return gait_pawn_jump(world, hero);
    case 3: return gait_pawn_crouch(world, hero, true);
    case 4: return gait_pawn_tune(world, hero, &faster, 1);
    case 5: return gait_pawn_modify(world, hero, "slow", &(gait_factor){GAIT_MAX_SPEED, 0.5}, 1, 2);
    case 6: return gait_pawn_set_profile(world, hero, "scout");
    case 7: return gait_pawn_set_layer(world, hero, "dynamic");
    case 8: return gait_pawn_set_ignores(world, hero, (const char *[]){"static"}, 1);
    case 9: return gait_pawn_walk_to(world, hero, &(gait_goal){.within = 1});
    case 10: return gait_collider_set_velocity(world, ice, (Vec){1e-6, 0, 0});
    case 11: return gait_collider_set_spin(world, ice, (Vec){0, 0, 1});
    case 12: return gait_collider_move_to(world, ice, (gait_pose){0}, 5);
    case 13: return gait_world_tune(world, &(gait_profile_change){"scout", NULL, &faster, 1}, 1);
    case 14: return gait_world_set_gravity(world, 981);
    case 15: return gait_world_set_kill_z(world, -1e4);
    default: return GAIT_NOT_FOUND;
    }
}

TEST(the_hash_tells_of_every_change_and_a_restore_undoes_it) {
    gait_world *world = bustling(3, 1);
    Saved saved = save(world);
    uint64_t before = gait_world_hash(world);
    int which = 0;
    for (; change_one_thing(world, which) == GAIT_OK; which++) {
        if (gait_world_hash(world) == before) fail_msg("change %d left the hash as it was", which);
        assert_ok(gait_world_restore(world, saved.bytes, saved.size));
        assert_int_equal(gait_world_hash(world), before);
    }
    assert_int_equal(which, 16);
    free(saved.bytes);
    gait_world_destroy(world);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "resume") == 0) return resume(argv[2]);
    const struct CMUnitTest tests[] = {
        property_test(restoring_and_stepping_gives_the_bits_of_the_first_run),
        cmocka_unit_test_prestate(another_process_that_built_the_same_shapes_goes_on_alike, argv[0]),
        cmocka_unit_test(a_snapshot_with_any_byte_changed_or_cut_off_is_refused),
        cmocka_unit_test(a_snapshot_needs_its_shapes_and_its_tick_rate),
        cmocka_unit_test(neither_a_snapshot_nor_a_restore_keeps_a_shape),
        cmocka_unit_test(after_a_restore_the_handles_of_then_are_good_and_no_later_one_is),
        cmocka_unit_test(a_checkpoint_holds_its_shapes_and_outlives_its_world),
        cmocka_unit_test(the_hash_tells_of_every_change_and_a_restore_undoes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
