#include "support/table.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

TableKey key_of_name(const char *name) { return (TableKey){XXH3_64bits(name, strlen(name)), name}; }

/* The entry that has the key, or else the unused one in which it would go. */
static TableEntry *place_of(const Table *table, TableKey key) {
    for (size_t at = key.hash;; at++) {
        TableEntry *entry = &table->entries[at & (table->room - 1)];
        if (!entry->number) return entry;
        if (entry->key.hash == key.hash && (!key.name || strcmp(entry->key.name, key.name) == 0)) return entry;
    }
}

bool table_reserve(Table *table, size_t count) {
    if (2 * count <= table->room) return true;
    Table grown = {.room = 16};
    while (grown.room < 2 * count) grown.room *= 2;
    grown.entries = calloc(grown.room, sizeof(TableEntry));
    if (!grown.entries) return false;
    for (size_t i = 0; i < table->room; i++)
        if (table->entries[i].number) table_put(&grown, table->entries[i]);
    free(table->entries);
    *table = grown;
    return true;
}

void table_put(Table *table, TableEntry entry) {
    *place_of(table, entry.key) = entry;
    table->count++;
}

TableEntry table_get(const Table *table, TableKey key) {
    return table->count ? *place_of(table, key) : (TableEntry){0};
}

/* Later entries move back into the gap, so that no search ends at it too early. */
void table_remove(Table *table, TableKey key) {
    size_t mask = table->room - 1, gap = (size_t)(place_of(table, key) - table->entries);
    for (size_t at = (gap + 1) & mask; table->entries[at].number; at = (at + 1) & mask) {
        if (((at - table->entries[at].key.hash) & mask) < ((at - gap) & mask)) continue;
        table->entries[gap] = table->entries[at];
        gap = at;
    }
    table->entries[gap] = (TableEntry){0};
    table->count--;
}
