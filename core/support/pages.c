#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "support/pages.h"

#include <stdint.h>
#ifndef GAIT_NO_THREADS
#include <sys/mman.h>
#include <unistd.h>
#endif

enum { LARGE_BLOCK = 4 << 20 };

/* The advice covers every page that the block touches, since realloc cannot move a mapping that has been split. */
void *on_large_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    if (!block || size < LARGE_BLOCK) return block;
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)block - before, before + size, MADV_HUGEPAGE);
#endif
    (void)size;
    return block;
}
