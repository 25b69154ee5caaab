/* This file runs one job at a time on several threads, the caller among them, and shares out a range of work between
 * them. The threads live as long as the pool, because a tick is too short to start any. */
#ifndef GAIT_SUPPORT_THREAD_POOL_H
#define GAIT_SUPPORT_THREAD_POOL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ThreadPool ThreadPool;
typedef void ThreadJob(void *context, int thread);

/* Thread 0 is the caller. It gives NULL if memory or threads cannot be had. */
ThreadPool *thread_pool_create(int size);
void thread_pool_destroy(ThreadPool *pool); /* NULL is allowed */

/* Runs the job on every thread, or on the caller `alone`, and returns when all are done. */
void thread_pool_run(ThreadPool *pool, bool alone, size_t work, ThreadJob *job, void *context);

/* Lets another thread run, while this one waits for it. */
void thread_yield(void);

enum { LONGEST_SPAN = 64 };

typedef struct Span {
    size_t first, end;
} Span;

/* The next piece of the job's `work`; false when none is left. A thread gets the same part of it every time, which
 * keeps that in its core's cache, and then helps the others with theirs. */
bool thread_pool_claim(ThreadPool *pool, int thread, Span *span);

#endif
