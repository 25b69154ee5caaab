/* This file hands chunks of memory round instead of freeing them, because the sizes of caches change from tick to tick.
 * Any thread may take and give. All zeros is an empty pool.
 *
 * Threads would queue at one pool's lock, so each has a small pool of its own in front of the one that they share. */
#ifndef GAIT_SUPPORT_POOL_H
#define GAIT_SUPPORT_POOL_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { POOL_SIZES = 128, POOL_ALIGNMENT = 64, POOL_STEP = 640 /* bytes from one small size to the next */ };

typedef struct Pool {
    struct Pool *shared;        /* or NULL, if this is the shared one */
    uint8_t counts[POOL_SIZES]; /* of the spare chunks in a thread's own pool */
    atomic_bool busy;
    void *spare[POOL_SIZES]; /* a list of chunks for each size */
    void *slabs;             /* a list of all that came from malloc */
    char *fresh;             /* the part of the newest slab that has not been handed out */
    size_t fresh_size;
    size_t used; /* bytes that have ever been handed out */
} Pool;

/* Rounds `size` up to that of the chunk. NULL when memory runs out. */
void *pool_take(Pool *pool, size_t *size);
void pool_give(Pool *pool, void *chunk, size_t size); /* NULL is allowed */
void pool_free(Pool *pool);

#endif
