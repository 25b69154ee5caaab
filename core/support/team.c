#include "support/team.h"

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

typedef struct TeamMember {
    _Alignas(CACHE_LINE) atomic_size_t next;
    size_t end;
    Team *team;
    pthread_t thread;
} TeamMember;

struct Team {
    int size, active;
    TeamJob *job; /* NULL tells the threads to end */
    void *context;
    atomic_uint jobs_begun, parts_done;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TeamMember members[];
};

static void await(Team *team, atomic_uint *counter, unsigned value) {
    for (int i = 0; i < MAX_YIELDS; i++) {
        if (atomic_load(counter) == value) return;
        sched_yield();
    }
    pthread_mutex_lock(&team->lock);
    while (atomic_load(counter) != value) pthread_cond_wait(&team->changed, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void advance(Team *team, atomic_uint *counter) {
    pthread_mutex_lock(&team->lock);
    atomic_fetch_add(counter, 1);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument) {
    TeamMember *member = argument;
    Team *team = member->team;
    for (unsigned job = 1;; job++) {
        await(team, &team->jobs_begun, job);
        if (!team->job) return NULL;
        team->job(team->context, (int)(member - team->members));
        advance(team, &team->parts_done);
    }
}

Team *team_create(int size) {
    size_t bytes = sizeof(Team) + (size_t)size * sizeof(TeamMember);
    Team *team = aligned_alloc(CACHE_LINE, bytes);
    if (!team) return NULL;
    memset(team, 0, bytes);
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->changed, NULL);
    /* The host's signals are not for our threads, which inherit this mask. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (team->size = 1; team->size < size; team->size++) {
        TeamMember *member = &team->members[team->size];
        member->team = team;
        if (pthread_create(&member->thread, NULL, serve, member) != 0) break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (team->size == size) return team;
    team_destroy(team);
    return NULL;
}

void team_destroy(Team *team) {
    if (!team) return;
    team->job = NULL;
    advance(team, &team->jobs_begun);
    for (int i = 1; i < team->size; i++) pthread_join(team->members[i].thread, NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
    free(team);
}

void team_run(Team *team, bool alone, size_t work, TeamJob *job, void *context) {
    team->active = alone ? 1 : team->size;
    for (int i = 0; i < team->active; i++) {
        atomic_store_explicit(&team->members[i].next, work * (size_t)i / (size_t)team->active, memory_order_relaxed);
        team->members[i].end = work * (size_t)(i + 1) / (size_t)team->active;
    }
    if (team->active == 1) {
        job(context, 0);
        return;
    }
    team->job = job;
    team->context = context;
    atomic_store(&team->parts_done, 0);
    advance(team, &team->jobs_begun);
    job(context, 0);
    await(team, &team->parts_done, (unsigned)team->size - 1);
}

bool team_claim(Team *team, int member, Span *span) {
    for (int i = 0; i < team->active; i++) {
        TeamMember *owner = &team->members[(member + i) % team->active];
        size_t first = atomic_fetch_add_explicit(&owner->next, LONGEST_SPAN, memory_order_relaxed);
        if (first >= owner->end) continue;
        *span = (Span){first, first + LONGEST_SPAN < owner->end ? first + LONGEST_SPAN : owner->end};
        return true;
    }
    return false;
}
