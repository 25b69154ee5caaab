/* Who is in a world: the ids, generations and names of its pawns, or of its colliders. All zeros is an empty one.
 *
 * Each has a slot, in order of id, by which its owner finds the thing itself. One that is removed keeps its slot until
 * the owner closes the gaps. */
#ifndef GAIT_WORLD_ROSTER_H
#define GAIT_WORLD_ROSTER_H

#include "support/array.h"
#include "support/table.h"

#include <gait/base.h>

#define NO_SLOT SIZE_MAX

typedef struct Enrolment {
    uint32_t id;
    uint32_t generation; /* REMOVED once it is */
} Enrolment;

#define REMOVED UINT32_MAX

/* The ids from `first_id` up to the next epoch's were given out in one generation. */
typedef struct Epoch {
    uint32_t first_id, generation;
} Epoch;

typedef struct Roster {
    ARRAY(Enrolment) slots;
    ARRAY(Epoch) epochs; /* none for generation 0 */
    Table names;         /* to ids */
    size_t living;
    uint32_t last_id;
} Roster;

/* Checks that one more can be enrolled, under `name` unless that is NULL, and makes room. `what` is for the message. */
gait_status roster_prepare(Roster *roster, const char *what, size_t limit, const char *name, gait_error *error);

/* Takes the next id, in the last slot. The name is borrowed until the removal. */
Enrolment roster_enrol(Roster *roster, uint32_t generation, const char *name);
void roster_remove(Roster *roster, size_t slot, const char *name);

/* The first slot whose id is at least `id`. */
size_t roster_seek(const Roster *roster, uint32_t id);

/* NO_SLOT unless it is living. Until something has been removed, an id tells its slot. */
static inline size_t roster_find(const Roster *roster, uint32_t id) {
    const Enrolment *slots = roster->slots.items;
    size_t count = roster->slots.count, slot = count - 1 - (roster->last_id - id);
    if (slot >= count || slots[slot].id != id) slot = roster_seek(roster, id);
    return slot < count && slots[slot].id == id && slots[slot].generation != REMOVED ? slot : NO_SLOT;
}

static inline size_t roster_find_handle(const Roster *roster, uint32_t id, uint32_t generation) {
    size_t slot = roster_find(roster, id);
    return slot != NO_SLOT && roster->slots.items[slot].generation == generation ? slot : NO_SLOT;
}

/* Each is all zeros if there is no such living one. */
Enrolment roster_by_id(const Roster *roster, uint32_t id);
Enrolment roster_by_name(const Roster *roster, const char *name);
Enrolment roster_after(const Roster *roster, uint32_t id);

/* Of any id that has been given out, even if it has been removed. */
uint32_t roster_generation(const Roster *roster, uint32_t id);

/* Whether so many slots are gaps that closing them pays. */
static inline bool roster_is_sparse(const Roster *roster) {
    return roster->slots.count > roster->living + roster->living / 4;
}

/* Closes the gaps, in the owner's array of `items` too. */
void roster_close_gaps(Roster *roster, void *items, size_t item_size);

void roster_free(Roster *roster);

#endif
