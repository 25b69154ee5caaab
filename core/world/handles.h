/* This file keeps the ids, generations and names of a world's pawns, or of its colliders, so that a handle to something
 * that was removed is never taken for something else. All zeros is an empty table.
 *
 * Each entry has a slot, in order of id, by which the owner finds the thing itself. A removed entry keeps its slot
 * until the owner closes the gaps. */
#ifndef GAIT_WORLD_HANDLES_H
#define GAIT_WORLD_HANDLES_H

#include "support/array.h"
#include "support/table.h"

#include <gait/base.h>

#define NO_SLOT SIZE_MAX

typedef struct HandleEntry {
    uint32_t id;
    uint32_t generation; /* REMOVED once it is */
} HandleEntry;

#define REMOVED UINT32_MAX
#define MAX_GENERATION (REMOVED / 2 - 1)

/* The ids from `first_id` up to the next epoch's all have one generation. */
typedef struct Epoch {
    uint32_t first_id, generation;
} Epoch;

typedef struct HandleTable {
    ARRAY(HandleEntry) slots;
    ARRAY(Epoch) epochs; /* none for generation 0 */
    Table names;         /* to ids */
    size_t living;
    uint32_t last_id;
} HandleTable;

/* Whether the id, where 0 stands for the next, comes after all that have been given out. */
static inline bool handles_id_is_new(const HandleTable *handles, uint32_t id) {
    return id == 0 || id > handles->last_id;
}

/* Checks that one more entry can be added with this id and name, either of which may be none, and makes room for it.
 * `what` is for the message. */
gait_status handles_prepare(HandleTable *handles, const char *what, size_t limit, uint32_t id, uint32_t generation,
                            const char *name, gait_error *error);

/* Adds that entry and returns its slot. Entries with higher ids may move up a slot, in the owner's array of `items`
 * too. The entry gets the world's `generation`, which first rises if the id may have been used before. The name is
 * borrowed until the entry is removed. */
size_t handles_add(HandleTable *handles, uint32_t id, uint32_t *generation, const char *name, void *items,
                   size_t item_size);
void handles_remove(HandleTable *handles, size_t slot, const char *name);

/* The first slot whose id is at least `id`. */
size_t handles_seek(const HandleTable *handles, uint32_t id);

/* Gives NO_SLOT for an id that is not in use. While ids have no gaps, the first guess is right and needs no search. */
static inline size_t handles_find(const HandleTable *handles, uint32_t id) {
    const HandleEntry *slots = handles->slots.items;
    size_t count = handles->slots.count, slot = count - 1 - (handles->last_id - id);
    if (slot >= count || slots[slot].id != id) slot = handles_seek(handles, id);
    return slot < count && slots[slot].id == id && slots[slot].generation != REMOVED ? slot : NO_SLOT;
}

static inline size_t handles_find_handle(const HandleTable *handles, uint32_t id, uint32_t generation) {
    size_t slot = handles_find(handles, id);
    return slot != NO_SLOT && handles->slots.items[slot].generation == generation ? slot : NO_SLOT;
}

/* Each is all zeros if there is no such living one. */
HandleEntry handles_by_id(const HandleTable *handles, uint32_t id);
HandleEntry handles_by_name(const HandleTable *handles, const char *name);
HandleEntry handles_after(const HandleTable *handles, uint32_t id);

/* The generation that an id has, or last had if it has been removed. */
uint32_t handles_generation(const HandleTable *handles, uint32_t id);

/* Whether so many slots are gaps that closing them pays. */
static inline bool handles_is_sparse(const HandleTable *handles) {
    return handles->slots.count > handles->living + handles->living / 4;
}

/* Closes the gaps, in the owner's array of `items` too. */
void handles_close_gaps(HandleTable *handles, void *items, size_t item_size);

void handles_free(HandleTable *handles);

#endif
