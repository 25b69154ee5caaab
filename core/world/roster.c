#include "world/roster.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

gait_status roster_prepare(Roster *roster, const char *what, size_t limit, const char *name, gait_error *error) {
    if (name) TRY(check_name(error, "name", name));
    if (name && roster_by_name(roster, name).id)
        return FAIL(error, GAIT_INVALID, "the name '%s' is already in use by a %s", name, what);
    if (roster->living >= limit) return FAIL(error, GAIT_INVALID, "a world holds at most %zu %ss", limit, what);
    if (roster->last_id == UINT32_MAX - 1) return FAIL(error, GAIT_INVALID, "the world has used up its %s ids", what);
    bool has_room = ARRAY_RESERVE(&roster->slots, roster->slots.count + 1) &&
                    ARRAY_RESERVE(&roster->epochs, roster->epochs.count + 1) &&
                    (!name || table_reserve(&roster->names, roster->names.count + 1));
    return has_room ? GAIT_OK : FAIL_NO_MEMORY(error);
}

Enrolment roster_enrol(Roster *roster, uint32_t generation, const char *name) {
    Enrolment enrolment = {++roster->last_id, generation};
    if (roster_generation(roster, enrolment.id) != generation)
        roster->epochs.items[roster->epochs.count++] = (Epoch){enrolment.id, generation};
    roster->slots.items[roster->slots.count++] = enrolment;
    roster->living++;
    if (name) table_put(&roster->names, (TableEntry){key_of_name(name), {enrolment.id}});
    return enrolment;
}

void roster_remove(Roster *roster, size_t slot, const char *name) {
    roster->slots.items[slot].generation = REMOVED;
    roster->living--;
    if (name) table_remove(&roster->names, key_of_name(name));
}

size_t roster_seek(const Roster *roster, uint32_t id) {
    size_t first = 0, count = roster->slots.count;
    if (count == 0) return 0;
    for (; count > 1; count -= count / 2) first += roster->slots.items[first + count / 2 - 1].id < id ? count / 2 : 0;
    return first + (roster->slots.items[first].id < id);
}

Enrolment roster_by_id(const Roster *roster, uint32_t id) {
    size_t slot = roster_find(roster, id);
    return slot == NO_SLOT ? (Enrolment){0} : roster->slots.items[slot];
}

Enrolment roster_by_name(const Roster *roster, const char *name) {
    return name ? roster_by_id(roster, (uint32_t)table_get(&roster->names, key_of_name(name)).number) : (Enrolment){0};
}

Enrolment roster_after(const Roster *roster, uint32_t id) {
    size_t slot = roster_find(roster, id);
    for (slot = slot == NO_SLOT ? roster_seek(roster, id) : slot; slot < roster->slots.count; slot++) {
        Enrolment enrolment = roster->slots.items[slot];
        if (enrolment.id > id && enrolment.generation != REMOVED) return enrolment;
    }
    return (Enrolment){0};
}

uint32_t roster_generation(const Roster *roster, uint32_t id) {
    size_t low = 0, high = roster->epochs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (roster->epochs.items[middle].first_id <= id) low = middle + 1;
        else high = middle;
    }
    return low ? roster->epochs.items[low - 1].generation : 0;
}

void roster_close_gaps(Roster *roster, void *items, size_t item_size) {
    size_t kept = 0;
    for (size_t slot = 0; slot < roster->slots.count; slot++) {
        if (roster->slots.items[slot].generation == REMOVED) continue;
        if (kept < slot) memcpy((char *)items + kept * item_size, (char *)items + slot * item_size, item_size);
        roster->slots.items[kept++] = roster->slots.items[slot];
    }
    roster->slots.count = kept;
}

void roster_free(Roster *roster) {
    free(roster->slots.items);
    free(roster->epochs.items);
    free(roster->names.entries);
    *roster = (Roster){0};
}
