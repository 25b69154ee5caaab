#include "support/thread_pool.h"

#include "support/prefetch.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {

    MAX_YIELDS = 400 /* before a waiting thread sleeps: long enough to span the gaps within a tick */
};

typedef struct PoolThread {
    _Alignas(CACHE_LINE) atomic_size_t next;
    size_t end;
    ThreadPool *pool;
    pthread_t thread;
} PoolThread;

struct ThreadPool {
    int size, active;
    ThreadJob *job; /* NULL tells the threads to end */
    void *context;
    atomic_uint jobs_begun, parts_done;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    PoolThread threads[];
};

static void await(ThreadPool *pool, atomic_uint *counter, unsigned value) {
    for (int i = 0; i < MAX_YIELDS; i++) {
        if (atomic_load(counter) == value) return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(counter) != value) pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void advance(ThreadPool *pool, atomic_uint *counter) {
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(counter, 1);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void *serve(void *argument) {
    PoolThread *thread = argument;
    ThreadPool *pool = thread->pool;
    for (unsigned job = 1;; job++) {
        await(pool, &pool->jobs_begun, job);
        if (!pool->job) return NULL;
        pool->job(pool->context, (int)(thread - pool->threads));
        advance(pool, &pool->parts_done);
    }
}

ThreadPool *thread_pool_create(int size) {
    size_t bytes = sizeof(ThreadPool) + (size_t)size * sizeof(PoolThread);
    ThreadPool *pool = aligned_alloc(CACHE_LINE, bytes);
    if (!pool) return NULL;
    memset(pool, 0, bytes);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    /* The host's signals are not for our threads, which inherit this mask. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pool->size = 1; pool->size < size; pool->size++) {
        PoolThread *thread = &pool->threads[pool->size];
        thread->pool = pool;
        if (pthread_create(&thread->thread, NULL, serve, thread) != 0) break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (pool->size == size) return pool;
    thread_pool_destroy(pool);
    return NULL;
}

void thread_pool_destroy(ThreadPool *pool) {
    if (!pool) return;
    pool->job = NULL;
    advance(pool, &pool->jobs_begun);
    for (int i = 1; i < pool->size; i++) pthread_join(pool->threads[i].thread, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void thread_pool_run(ThreadPool *pool, bool alone, size_t work, ThreadJob *job, void *context) {
    pool->active = alone ? 1 : pool->size;
    for (int i = 0; i < pool->active; i++) {
        atomic_store_explicit(&pool->threads[i].next, work * (size_t)i / (size_t)pool->active, memory_order_relaxed);
        pool->threads[i].end = work * (size_t)(i + 1) / (size_t)pool->active;
    }
    if (pool->active == 1) {
        job(context, 0);
        return;
    }
    pool->job = job;
    pool->context = context;
    atomic_store(&pool->parts_done, 0);
    advance(pool, &pool->jobs_begun);
    job(context, 0);
    await(pool, &pool->parts_done, (unsigned)pool->size - 1);
}

bool thread_pool_claim(ThreadPool *pool, int thread, Span *span) {
    for (int i = 0; i < pool->active; i++) {
        PoolThread *owner = &pool->threads[(thread + i) % pool->active];
        size_t first = atomic_fetch_add_explicit(&owner->next, LONGEST_SPAN, memory_order_relaxed);
        if (first >= owner->end) continue;
        *span = (Span){first, first + LONGEST_SPAN < owner->end ? first + LONGEST_SPAN : owner->end};
        return true;
    }
    return false;
}

void thread_yield(void) { sched_yield(); }
