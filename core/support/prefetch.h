/* This file asks for memory a little before it is needed, since a large crowd does not fit in the processor's cache. */
#ifndef GAIT_SUPPORT_PREFETCH_H
#define GAIT_SUPPORT_PREFETCH_H

#include <stddef.h>

enum { CACHE_LINE = 64 };

static inline void prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE) {
        __builtin_prefetch((const char *)start + offset);
        __asm__ volatile(""); /* or gcc takes the loop for one that does nothing */
    }
}

#endif
