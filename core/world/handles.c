#include "world/handles.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

gait_status handles_prepare(HandleTable *handles, const char *what, size_t limit, const char *name, gait_error *error) {
    if (name) TRY(check_name(error, "name", name));
    if (name && handles_by_name(handles, name).id)
        return FAIL(error, GAIT_INVALID, "the name '%s' is already in use by a %s", name, what);
    if (handles->living >= limit) return FAIL(error, GAIT_INVALID, "a world holds at most %zu %ss", limit, what);
    if (handles->last_id == UINT32_MAX - 1) return FAIL(error, GAIT_INVALID, "the world has used up its %s ids", what);
    bool has_room = ARRAY_RESERVE(&handles->slots, handles->slots.count + 1) &&
                    ARRAY_RESERVE(&handles->epochs, handles->epochs.count + 1) &&
                    (!name || table_reserve(&handles->names, handles->names.count + 1));
    return has_room ? GAIT_OK : FAIL_NO_MEMORY(error);
}

HandleEntry handles_add(HandleTable *handles, uint32_t generation, const char *name) {
    HandleEntry entry = {++handles->last_id, generation};
    if (handles_generation(handles, entry.id) != generation)
        handles->epochs.items[handles->epochs.count++] = (Epoch){entry.id, generation};
    handles->slots.items[handles->slots.count++] = entry;
    handles->living++;
    if (name) table_put(&handles->names, (TableEntry){key_of_name(name), {entry.id}});
    return entry;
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
    size_t low = 0, high = handles->epochs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (handles->epochs.items[middle].first_id <= id) low = middle + 1;
        else high = middle;
    }
    return low ? handles->epochs.items[low - 1].generation : 0;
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
