#include "support/array.h"

#include "support/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE_ARRAY = 1 << 20 }; /* bytes */

bool array_grow(void *items_address, size_t *room, size_t wanted, size_t item_size) {
    /* A large array grows by little, so that a large crowd does not take up to twice the memory that it needs. */
    size_t new_room = *room + (*room * item_size < LARGE_ARRAY ? *room : *room / 8);
    if (new_room < wanted) new_room = wanted;
    if (new_room > SIZE_MAX / item_size) return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = on_large_pages(realloc(items, new_room * item_size), new_room * item_size);
    if (!items) return false;
    memcpy(items_address, &items, sizeof items);
    *room = new_room;
    return true;
}

static void sort_by_insertion(uint64_t *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

/* A radix sort in place, from the highest bit in which the keys differ. Its time is linear, and it recurses at most
 * once for each digit. */
void sort_keys(uint64_t *keys, size_t count) { /* NOLINT(misc-no-recursion) */
    enum { FEW = 48, DIGIT_BITS = 6, DIGITS = 1 << DIGIT_BITS };
    if (count <= FEW) {
        sort_by_insertion(keys, count);
        return;
    }
    uint64_t differing = 0;
    bool in_order = true;
    for (size_t i = 1; i < count; i++) {
        differing |= keys[i] ^ keys[0];
        in_order &= keys[i - 1] <= keys[i];
    }
    if (in_order) return;
    int bits = 64 - __builtin_clzll(differing), shift = bits > DIGIT_BITS ? bits - DIGIT_BITS : 0;

    size_t next[DIGITS], end[DIGITS] = {0}, total = 0;
    for (size_t i = 0; i < count; i++) end[keys[i] >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        next[digit] = total;
        end[digit] = total += end[digit];
    }
    for (size_t digit = 0, first = 0; digit < DIGITS; first = end[digit++]) {
        while (next[digit] < end[digit]) {
            uint64_t key = keys[next[digit]];
            size_t home = next[key >> shift & (DIGITS - 1)]++;
            if (home >= end[digit]) keys[next[digit]] = keys[home];
            keys[home] = key;
        }
        sort_keys(keys + first, end[digit] - first);
    }
}
