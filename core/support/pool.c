#include "support/pool.h"

#include "support/pages.h"
#include "support/thread_pool.h"

#include <stdbool.h>
#include <stdlib.h>

enum { SMALLEST_SLAB = 64 * 1024, MOST_EXCESS = 4 /* sizes */ };
enum { OWN_SIZES = 6, MOST_OWN = 8 }; /* a thread keeps so many chunks of each of the smallest sizes */

/* Sizes go up in even steps, and later by a half. */
static size_t next_size(size_t size) {
    return size + POOL_STEP * (size < 4 * (size_t)POOL_STEP ? 1 : size / POOL_STEP / 2);
}

static int size_class(size_t *size) {
    int number = 0;
    size_t rounded = POOL_STEP;
    for (; rounded < *size; number++) rounded = next_size(rounded);
    *size = rounded;
    return number;
}

static void lock(Pool *pool) {
    enum { SPINS_BEFORE_YIELDING = 1000 };
    for (int spins = 0; atomic_exchange_explicit(&pool->busy, true, memory_order_acquire); spins++)
        if (spins > SPINS_BEFORE_YIELDING) thread_yield();
}

static void unlock(Pool *pool) { atomic_store_explicit(&pool->busy, false, memory_order_release); }

static void push(void **list, void *chunk) {
    *(void **)chunk = *list;
    *list = chunk;
}

/* A slab is twice all that came before it, so that there are few. Pages that are never touched cost nothing. */
static void *carve(Pool *pool, size_t size) {
    if (size > pool->fresh_size) {
        size_t room = 2 * pool->used + size + SMALLEST_SLAB;
        char *slab = on_large_pages(aligned_alloc(POOL_ALIGNMENT, POOL_ALIGNMENT + room), room);
        if (!slab) return NULL;
        push(&pool->slabs, slab);
        pool->fresh = slab + POOL_ALIGNMENT;
        pool->fresh_size = room;
    }
    pool->fresh += size;
    pool->fresh_size -= size;
    pool->used += size;
    return pool->fresh - size;
}

/* A chunk that is too large serves before new memory is taken, or each size would keep as many as it ever needed at
 * once. */
void *pool_take(Pool *pool, size_t *size) {
    int number = size_class(size);
    size_t larger = *size;
    void *chunk = NULL;
    if (pool->shared && pool->counts[number]) {
        chunk = pool->spare[number];
        pool->spare[number] = *(void **)chunk;
        pool->counts[number]--;
        return chunk;
    }
    if (pool->shared) pool = pool->shared;
    lock(pool);
    for (int end = number + MOST_EXCESS; !chunk && number <= end && number < POOL_SIZES; number++) {
        chunk = pool->spare[number];
        if (!chunk) {
            larger = next_size(larger);
            continue;
        }
        pool->spare[number] = *(void **)chunk;
        *size = larger;
    }
    if (!chunk) chunk = carve(pool, *size);
    unlock(pool);
    return chunk;
}

void pool_give(Pool *pool, void *chunk, size_t size) {
    if (!chunk) return;
    int number = size_class(&size);
    if (pool->shared && number < OWN_SIZES && pool->counts[number] < MOST_OWN) {
        push(&pool->spare[number], chunk);
        pool->counts[number]++;
        return;
    }
    if (pool->shared) pool = pool->shared;
    lock(pool);
    push(&pool->spare[number], chunk);
    unlock(pool);
}

void pool_free(Pool *pool) {
    while (pool->slabs) {
        void *slab = pool->slabs;
        pool->slabs = *(void **)slab;
        free(slab);
    }
}
