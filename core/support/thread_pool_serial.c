/* This file stands in for thread_pool.c in a build without threads. The caller does all the work, to the same bits. */
#include "support/thread_pool.h"

#include <stdlib.h>

struct ThreadPool {
    size_t next, end; /* of the work that is left */
};

ThreadPool *thread_pool_create(int size) {
    (void)size;
    return calloc(1, sizeof(ThreadPool));
}

void thread_pool_destroy(ThreadPool *pool) { free(pool); }

void thread_pool_run(ThreadPool *pool, bool alone, size_t work, ThreadJob *job, void *context) {
    (void)alone;
    *pool = (ThreadPool){0, work};
    job(context, 0);
}

bool thread_pool_claim(ThreadPool *pool, int thread, Span *span) {
    (void)thread;
    *span = (Span){pool->next, pool->end - pool->next > LONGEST_SPAN ? pool->next + LONGEST_SPAN : pool->end};
    pool->next = span->end;
    return span->first < span->end;
}

void thread_yield(void) {}
