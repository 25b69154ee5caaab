/* Threads that do one job at a time together with the caller, and share out a range of work. */
#ifndef GAIT_SUPPORT_TEAM_H
#define GAIT_SUPPORT_TEAM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Team Team;
typedef void TeamJob(void *context, int member);

/* Member 0 is the caller. NULL if memory or threads cannot be had. */
Team *team_create(int size);
void team_destroy(Team *team); /* NULL is allowed */

/* Runs the job on every member, or on the caller `alone`, and returns when all are done. */
void team_run(Team *team, bool alone, size_t work, TeamJob *job, void *context);

enum { LONGEST_SPAN = 64 };

typedef struct Span {
    size_t first, end;
} Span;

/* The next piece of the job's `work`; false when none is left. A member gets the same part of it every time, which
 * keeps that in its core's cache, and then helps the others with theirs. */
bool team_claim(Team *team, int member, Span *span);

#endif
