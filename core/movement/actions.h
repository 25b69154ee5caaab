/* This file starts and ends a pawn's actions, and applies their factors and launches. dash.h has their velocities.
 *
 * A pawn keeps only which actions run and for how long they have, and reads all else from the world's table in each
 * tick. So a new declaration is in force at once. */
#ifndef GAIT_MOVEMENT_ACTIONS_H
#define GAIT_MOVEMENT_ACTIONS_H

#include "movement/mover.h"
#include "tuning/profiles.h"

/* gait_action_def explains the members. A vector that is not in use is zero. */
typedef struct Action {
    Settings factors;
    Vec3 velocity, launch;
    double seconds, cooldown;
    bool has_velocity, has_launch;
    char name[GAIT_MAX_NAME + 1];
} Action;

typedef struct Actions {
    int count;
    Action items[GAIT_MAX_ACTIONS];
} Actions;

_Static_assert(GAIT_MAX_ACTIONS <= 16, "ActionState has a bit for each action");

static inline uint16_t actions_declared(const Actions *actions) { return (uint16_t)((1U << actions->count) - 1); }

/* The seconds of `duration` that are left after some ticks. A rounding error leaves none. */
static inline double time_left(double duration, uint32_t ticks, double dt) {
    double left = duration - ticks * dt;
    return left > 1e-9 ? left : 0;
}

/* Takes the actions of a pawn with PAWN_ACTING into the next tick. This comes first in the tick, since it decides the
 * pawn's tuning. */
void actions_advance(PawnState *state, const Actions *actions, double dt, Report *report);

/* Returns `tuning` times the factors of the running actions. If there are any, that is worked out in `room`, which may
 * be `tuning` itself. */
const Tuning *actions_modify(const PawnState *state, const Actions *actions, const Tuning *tuning, Tuning *room);

/* Makes the launches of the actions that have just started. */
void actions_launch(Mover *mover);

#endif
