/* This file writes the changes that hold a whole world, or its hash. world/journal.c writes all the others. */
#include "store/snapshot.h"

void gait_world_set_journal(gait_world *world, gait_journal *journal) { world->journal = journal; }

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

void gait_journal_add_hash(gait_journal *journal, gait_world *world) {
    uint64_t hash = gait_world_hash(world);
    journal_bare(journal, CHANGE_HASH, 0);
    gait_journal_append(journal, &hash, sizeof hash, NULL, 0);
}
