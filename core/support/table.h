/* This file provides a hash table from a name, or from a number, to a number or a pointer. All zeros is an empty table.
 */
#ifndef GAIT_SUPPORT_TABLE_H
#define GAIT_SUPPORT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The name is borrowed. Without one, the hash is the whole key. */
typedef struct TableKey {
    uint64_t hash;
    const char *name;
} TableKey;

typedef struct TableEntry {
    TableKey key;
    union {
        uintptr_t number; /* 0 in an unused entry */
        void *pointer;
    };
} TableEntry;

typedef struct Table {
    TableEntry *entries;
    size_t count, room;
} Table;

TableKey key_of_name(const char *name);

/* Makes room for `count` entries in all. False when memory runs out. */
bool table_reserve(Table *table, size_t count);

/* There must be room for it, and its key must be new. */
void table_put(Table *table, TableEntry entry);

/* All zeros if there is none. */
TableEntry table_get(const Table *table, TableKey key);
void table_remove(Table *table, TableKey key);

#endif
