/* This file provides arrays that grow and never shrink, so that a steady tick allocates nothing. All zeros is an empty
 * array. */
#ifndef GAIT_SUPPORT_ARRAY_H
#define GAIT_SUPPORT_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                          \
        size_t count, room;                                                                                            \
    }

/* Both are false, and leave the array as it was, when memory runs out. */
#define ARRAY_RESERVE(array, wanted)                                                                                   \
    ((wanted) <= (array)->room ||                                                                                      \
     array_grow(&(array)->items, &(array)->room, (wanted), sizeof *(array)->items)) /* NOLINT(bugprone-sizeof-*) */
#define ARRAY_PUSH(array, ...)                                                                                         \
    (ARRAY_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define COUNT_OF(items) (sizeof(items) / sizeof *(items))

bool array_grow(void *items_address, size_t *room, size_t wanted, size_t item_size);

/* Sorts in place without allocating, as qsort may. It takes linear time. */
void sort_keys(uint64_t *keys, size_t count);

#endif
