#include "support/array.h"

#include "support/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool array_grow(void *items_address, size_t *room, size_t wanted, size_t item_size) {
    size_t new_room = wanted > 2 * *room ? wanted : 2 * *room;
    if (new_room > SIZE_MAX / item_size) return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = on_large_pages(realloc(items, new_room * item_size), new_room * item_size);
    if (!items) return false;
    memcpy(items_address, &items, sizeof items);
    *room = new_room;
    return true;
}

/* Shell's sort, with gaps of 1, 4, 13 and so on. */
void sort_keys(uint64_t *keys, size_t count) {
    size_t gap = 1;
    while (gap < count / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (size_t i = gap; i < count; i++) {
            uint64_t key = keys[i];
            size_t at = i;
            for (; at >= gap && keys[at - gap] > key; at -= gap) keys[at] = keys[at - gap];
            keys[at] = key;
        }
}
