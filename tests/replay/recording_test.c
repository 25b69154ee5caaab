/* Random calls, snapshots and restores are recorded in a file, and the replay has the same hash at every tick.
 * `recording_test N` tries N seeds. */
#include "fair.h"
#include "replay/recording.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { MAX_TICKS = 200, SAVES = 3, UNTOLD = -1 };

static int seeds = 40;
static char path[] = "/tmp/gait-recording-XXXXXX";

typedef struct Run {
    uint64_t hashes[MAX_TICKS]; /* after each tick that was recorded */
    int ticks;
    uint64_t last_hash;
} Run;

typedef struct Save {
    void *bytes;
    size_t size;
    gait_checkpoint *checkpoint;
} Save;

static void save_or_restore(Fair *fair, Save *save) {
    const void *bytes;
    switch (fair_draw(fair, 5)) {
    case 4: gait_world_hash(fair->world); break;
    case 0:
        assert_int_equal(gait_world_snapshot(fair->world, &bytes, &save->size), GAIT_OK);
        fair_keep_shapes(fair);
        free(save->bytes);
        save->bytes = memcpy(malloc(save->size), bytes, save->size);
        break;
    case 1:
        gait_checkpoint_destroy(save->checkpoint);
        assert_int_equal(gait_world_checkpoint(fair->world, &save->checkpoint), GAIT_OK);
        break;
    case 2:
        if (save->bytes) assert_int_equal(gait_world_restore(fair->world, save->bytes, save->size), GAIT_OK);
        break;
    default:
        if (save->checkpoint) assert_int_equal(gait_world_roll_back(fair->world, save->checkpoint), GAIT_OK);
    }
}

static void write_block(recording_writer *writer, gait_journal *journal) {
    gait_error error;
    assert_true(recording_write(writer, journal, &error));
    gait_journal_clear(journal);
}

/* The recording begins at a random tick, so it may restore snapshots from before its time. */
static void record(uint64_t seed, int ticks, Run *run) {
    gait_world_def def = gait_world_defaults();
    def.tick_rate = (double[]){60, 10, 240, 29.97}[seed % 4];
    Fair fair = {gait_world_create(&def, NULL), seed};
    gait_journal *journal = gait_journal_create();
    gait_error error;
    char kept[PATH_MAX];
    assert_int_equal(truncate(path, 0), 0);
    recording_writer *writer = recording_create(path, def.tick_rate, kept, &error);
    assert_non_null(writer);
    int first = seed % 3 ? (int)fair_draw(&fair, (uint32_t)ticks / 2) : UNTOLD;
    if (first == UNTOLD) gait_world_set_journal(fair.world, journal);
    fair_build(&fair, 16);

    Save saves[SAVES] = {0};
    *run = (Run){0};
    for (int tick = 0; tick < ticks; tick++) {
        if (tick == first) gait_journal_add_state(journal, fair.world);
        if (tick == first) gait_world_set_journal(fair.world, journal);
        for (uint32_t calls = fair_draw(&fair, 12); calls > 0; calls--) {
            if (fair_draw(&fair, 25) == 0) save_or_restore(&fair, &saves[fair_draw(&fair, SAVES)]);
            else fair_call(&fair);
        }
        assert_int_equal(gait_world_step(fair.world), GAIT_OK);
        if (tick >= first) run->hashes[run->ticks++] = gait_world_hash(fair.world);
        if (fair_draw(&fair, 10) == 0) write_block(writer, journal);
    }
    fair_call(&fair);
    run->last_hash = gait_world_hash(fair.world);
    write_block(writer, journal);
    assert_true(recording_finish(writer, &error));
    recording_close_writer(writer);
    for (int i = 0; i < SAVES; i++) {
        free(saves[i].bytes);
        gait_checkpoint_destroy(saves[i].checkpoint);
    }
    gait_world_destroy(fair.world);
    gait_journal_destroy(journal);
}

/* Whatever is played must be as it was. Returns how the file ends. */
static recording_outcome replay(const Run *run, int threads) {
    gait_error error;
    recording_reader *reader = recording_open(path, &error);
    if (!reader) return strstr(error.message, "cut short") ? RECORDING_CUT_SHORT : RECORDING_FAILED;
    gait_world_def def = gait_world_defaults();
    def.tick_rate = recording_describe(reader).tick_rate;
    def.threads = threads;
    def.portable = threads > 1;
    gait_world *world = gait_world_create(&def, NULL);
    gait_journal *journal = gait_journal_create();
    recording_outcome outcome;
    int ticks = 0;
    for (; (outcome = recording_read(reader, journal, &error)) == RECORDING_CHANGES; gait_journal_clear(journal)) {
        gait_journal_place place = {0};
        for (gait_change_kind kind; (kind = gait_journal_peek(journal, place)) != GAIT_CHANGE_NONE;) {
            bool differs;
            assert_int_equal(gait_world_play(world, journal, &place, &differs), GAIT_OK);
            assert_false(differs);
            if (kind != GAIT_CHANGE_STEP) continue;
            assert_in_range(ticks, 0, run->ticks - 1);
            assert_int_equal(gait_world_hash(world), run->hashes[ticks++]);
        }
    }
    if (outcome == RECORDING_END) {
        assert_int_equal(ticks, run->ticks);
        assert_int_equal(gait_world_hash(world), run->last_hash);
    }
    gait_journal_destroy(journal);
    gait_world_destroy(world);
    recording_close_reader(reader);
    return outcome;
}

static void the_replay_has_the_same_hash_at_every_tick(void **state) {
    (void)state;
    for (int seed = 1; seed <= seeds; seed++) {
        Run run;
        record((uint64_t)seed, MAX_TICKS, &run);
        assert_int_equal(replay(&run, 1 + seed % 2), RECORDING_END);
    }
}

static void flip(FILE *file, long at) {
    fseek(file, at, SEEK_SET);
    int byte = fgetc(file);
    fseek(file, at, SEEK_SET);
    fputc(byte ^ 1 << at % 8, file);
    fflush(file);
}

/* Every byte near the ends, where the headers are close together, and some of the rest. */
static long stride(long at, long size) { return at < 100 || at > size - 100 ? 1 : 97; }

static void damage_is_told_from_a_file_cut_short(void **state) {
    (void)state;
    Run run;
    record(3, 12, &run);
    FILE *file = fopen(path, "r+");
    fseek(file, 0, SEEK_END);
    long size = ftell(file);
    for (long at = 0; at < size; at += stride(at, size)) {
        flip(file, at);
        assert_int_equal(replay(&run, 1), RECORDING_FAILED);
        flip(file, at);
    }
    assert_int_equal(replay(&run, 1), RECORDING_END);
    for (long at = size - 1; at > 0; at -= stride(at, size)) {
        assert_int_equal(ftruncate(fileno(file), at), 0);
        assert_int_equal(replay(&run, 1), RECORDING_CUT_SHORT);
    }
    fclose(file);
}

int main(int count, char **words) {
    if (count > 1) seeds = atoi(words[1]);
    int file = mkstemp(path);
    if (file < 0) return EXIT_FAILURE;
    close(file);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_replay_has_the_same_hash_at_every_tick),
        cmocka_unit_test(damage_is_told_from_a_file_cut_short),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
