/* What a journal needs of a world's insides. */
#include "world/snapshot.h"

#include <string.h>

void gait_world_set_journal(gait_world *world, gait_journal *journal) { world->journal = journal; }

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Recordings hold it, so a change to it is a new version of the rules. The factors are odd and otherwise arbitrary. */
uint16_t journal_fingerprint(const gait_world *world) {
    uint64_t sum = 0;
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (world->alertness.items[slot] == GONE) continue;
        const PawnState *state = &world->pawns.items[slot].state;
        uint64_t own = 3 * bits_of(state->feet.x) + 5 * bits_of(state->feet.y) + 7 * bits_of(state->feet.z) +
                       11 * bits_of(state->velocity.x) + 13 * bits_of(state->velocity.y) +
                       17 * bits_of(state->velocity.z);
        sum = (sum ^ sum >> 32 ^ own) * 0x9E3779B97F4A7C15U;
    }
    return (uint16_t)((sum ^ sum >> 32) * 0x9E3779B97F4A7C15U >> 48);
}

void journal_restore(gait_journal *journal, gait_world *world, const void *bytes, size_t size) {
    gait_checkpoint *checkpoint;
    if (checkpoint_of(world, bytes, size, &checkpoint) != GAIT_OK) {
        journal->lost = true;
        return;
    }
    gait_checkpoint_info state = gait_checkpoint_describe(checkpoint);
    journal_state(journal, &state);
    gait_checkpoint_destroy(checkpoint);
}

void gait_journal_add_state(gait_journal *journal, gait_world *world) {
    if (snapshot_write(world) == GAIT_OK) journal_restore(journal, world, world->snapshot.items, world->snapshot.count);
    else journal->lost = true;
}
