/* What a journal needs of a world's insides. */
#include "store/snapshot.h"

#include <string.h>

void gait_world_set_journal(gait_world *world, gait_journal *journal) { world->journal = journal; }

typedef uint64_t Words __attribute__((vector_size(16)));

enum { MOTION_WORDS = 3 };

_Static_assert(offsetof(PawnState, velocity) == offsetof(PawnState, feet) + sizeof(Vec3), "they are read as one");

/* Sums, and sums of those so that order counts, as in Fletcher's checksum: a pawn costs a few additions. Recordings
 * hold it, so a change to it is a new version of the rules. */
uint16_t journal_fingerprint(const gait_world *world) {
    Words sums[MOTION_WORDS] = {{0}}, weighted = {0};
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (world->sleep_states.items[slot] == GONE) continue;
        const char *motion = (const char *)&world->pawns.items[slot].state + offsetof(PawnState, feet);
        for (int i = 0; i < MOTION_WORDS; i++) {
            Words words;
            memcpy(&words, motion + i * sizeof words, sizeof words);
            weighted += sums[i] += words;
        }
    }
    const Words all[] = {sums[0], sums[1], sums[2], weighted};
    return (uint16_t)checksum_of(all, sizeof all, 0);
}

void journal_restore(gait_journal *journal, gait_world *world, const void *bytes, size_t size) {
    gait_checkpoint *checkpoint;
    if (checkpoint_of(world, bytes, 0, &checkpoint) != GAIT_OK) { /* for its shapes; the bytes need no copy */
        journal->lost = true;
        return;
    }
    gait_checkpoint_info state = gait_checkpoint_describe(checkpoint);
    state.bytes = bytes;
    state.size = size;
    journal_state(journal, &state);
    gait_checkpoint_destroy(checkpoint);
}

void gait_journal_add_state(gait_journal *journal, gait_world *world) {
    if (snapshot_write(world) == GAIT_OK) journal_restore(journal, world, world->snapshot.items, world->snapshot.count);
    else journal->lost = true;
}

void gait_journal_add_keyframe(gait_journal *journal, gait_world *world) {
    if (snapshot_write(world) != GAIT_OK) {
        journal->lost = true;
        return;
    }
    journal_bare(journal, CHANGE_KEYFRAME, 0);
    journal_bytes(journal, world->snapshot.items, world->snapshot.count);
}
