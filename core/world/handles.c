#include "world/handles.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

gait_status handles_prepare(HandleTable *handles, const char *what, size_t limit, uint32_t id, uint32_t generation,
                            const char *name, gait_error *error) {
    if (name) TRY(check_name(error, "name", name));
    if (name && handles_by_name(handles, name).id)
        return FAIL(error, GAIT_INVALID, "the name '%s' is already in use by a %s", name, what);
    if (handles->living >= limit) return FAIL(error, GAIT_INVALID, "a world holds at most %zu %ss", limit, what);
    if (id > GAIT_MAX_ID) return FAIL(error, GAIT_INVALID, "an id is at most %u", GAIT_MAX_ID);
    if (id && handles_find(handles, id) != NO_SLOT)
        return FAIL(error, GAIT_INVALID, "the id %u is already in use by a %s", id, what);
    if ((id == 0 && handles->last_id == GAIT_MAX_ID) ||
        (!handles_id_is_new(handles, id) && generation >= MAX_GENERATION))
        return FAIL(error, GAIT_INVALID, "the world has used up its %s ids", what);
    bool has_room = ARRAY_RESERVE(&handles->slots, handles->slots.count + 1) &&
                    ARRAY_RESERVE(&handles->epochs, handles->epochs.count + 2) &&
                    (!name || table_reserve(&handles->names, handles->names.count + 1));
    return has_room ? GAIT_OK : FAIL_NO_MEMORY(error);
}

/* How many epochs begin at or before the id. */
static size_t epochs_up_to(const HandleTable *handles, uint32_t id) {
    size_t low = 0, high = handles->epochs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (handles->epochs.items[middle].first_id <= id) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Gives a generation to the ids from `id` up to the next epoch's. */
static void begin_epoch(HandleTable *handles, uint32_t id, uint32_t generation) {
    Epoch *epochs = handles->epochs.items;
    size_t place = epochs_up_to(handles, id);
    if (place > 0 && epochs[place - 1].first_id == id) place--;
    else memmove(&epochs[place + 1], &epochs[place], (handles->epochs.count++ - place) * sizeof *epochs);
    epochs[place] = (Epoch){id, generation};
}

/* Each chosen id can add two epochs, so a world in which many come and go has to drop those that hold no slot. */
static void drop_unused_epochs(HandleTable *handles) {
    Epoch *epochs = handles->epochs.items;
    size_t kept = 0;
    for (size_t i = 0; i < handles->epochs.count; i++) {
        size_t slot = handles_seek(handles, epochs[i].first_id);
        uint32_t end_id = i + 1 < handles->epochs.count ? epochs[i + 1].first_id : UINT32_MAX;
        if (slot < handles->slots.count && handles->slots.items[slot].id < end_id) epochs[kept++] = epochs[i];
    }
    handles->epochs.count = kept;
}

size_t handles_add(HandleTable *handles, uint32_t id, uint32_t *generation, const char *name, void *items,
                   size_t item_size) {
    enum { SPARE_EPOCHS = 256 };
    size_t slot = handles->slots.count;
    if (handles_id_is_new(handles, id)) {
        id = handles->last_id = id ? id : handles->last_id + 1;
        if (handles_generation(handles, id) != *generation) begin_epoch(handles, id, *generation);
    } else {
        /* The id gets an epoch of its own, so that an old handle with the same id stays invalid. */
        if (handles->epochs.count > 2 * handles->slots.count + SPARE_EPOCHS) drop_unused_epochs(handles);
        if (id < handles->last_id) begin_epoch(handles, id + 1, handles_generation(handles, id + 1));
        begin_epoch(handles, id, ++*generation);
        slot = handles_seek(handles, id);
    }

    HandleEntry *slots = handles->slots.items;
    bool fills_gap = slot < handles->slots.count && slots[slot].generation == REMOVED;
    if (!fills_gap) {
        size_t later = handles->slots.count++ - slot;
        memmove(&slots[slot + 1], &slots[slot], later * sizeof *slots);
        memmove((char *)items + (slot + 1) * item_size, (char *)items + slot * item_size, later * item_size);
    }
    slots[slot] = (HandleEntry){id, *generation};
    handles->living++;
    if (name) table_put(&handles->names, (TableEntry){key_of_name(name), {id}});
    return slot;
}

void handles_remove(HandleTable *handles, size_t slot, const char *name) {
    handles->slots.items[slot].generation = REMOVED;
    handles->living--;
    if (name) table_remove(&handles->names, key_of_name(name));
}

size_t handles_seek(const HandleTable *handles, uint32_t id) {
    size_t first = 0, count = handles->slots.count;
    if (count == 0) return 0;
    for (; count > 1; count -= count / 2) first += handles->slots.items[first + count / 2 - 1].id < id ? count / 2 : 0;
    return first + (handles->slots.items[first].id < id);
}

HandleEntry handles_by_id(const HandleTable *handles, uint32_t id) {
    size_t slot = handles_find(handles, id);
    return slot == NO_SLOT ? (HandleEntry){0} : handles->slots.items[slot];
}

HandleEntry handles_by_name(const HandleTable *handles, const char *name) {
    return name ? handles_by_id(handles, (uint32_t)table_get(&handles->names, key_of_name(name)).number)
                : (HandleEntry){0};
}

HandleEntry handles_after(const HandleTable *handles, uint32_t id) {
    size_t slot = handles_find(handles, id);
    for (slot = slot == NO_SLOT ? handles_seek(handles, id) : slot; slot < handles->slots.count; slot++) {
        HandleEntry entry = handles->slots.items[slot];
        if (entry.id > id && entry.generation != REMOVED) return entry;
    }
    return (HandleEntry){0};
}

uint32_t handles_generation(const HandleTable *handles, uint32_t id) {
    size_t count = epochs_up_to(handles, id);
    return count ? handles->epochs.items[count - 1].generation : 0;
}

void handles_close_gaps(HandleTable *handles, void *items, size_t item_size) {
    size_t kept = 0;
    for (size_t slot = 0; slot < handles->slots.count; slot++) {
        if (handles->slots.items[slot].generation == REMOVED) continue;
        if (kept < slot) memcpy((char *)items + kept * item_size, (char *)items + slot * item_size, item_size);
        handles->slots.items[kept++] = handles->slots.items[slot];
    }
    handles->slots.count = kept;
}

void handles_free(HandleTable *handles) {
    free(handles->slots.items);
    free(handles->epochs.items);
    free(handles->names.entries);
    *handles = (HandleTable){0};
}
