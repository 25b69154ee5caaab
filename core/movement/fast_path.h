/* Most moves meet nothing: a fall through open air, or a walk on the face that the pawn already stands on. These are
 * made here, to the very bits that the whole solver would give, so whether a move comes this way changes nothing. */
#ifndef GAIT_MOVEMENT_FAST_PATH_H
#define GAIT_MOVEMENT_FAST_PATH_H

#include "movement/mover.h"

/* A walk that is known to meet nothing for some ticks to come. It holds only while nothing else changes the pawn, its
 * tuning or its surroundings, and is no part of its state. */
typedef struct SteadyWalk {
    Vec2 step;
    uint16_t steps; /* to a tick */
    uint16_t ticks; /* that are left */
} SteadyWalk;

/* Makes the whole move if it surely meets nothing, or else none of it. `steady_walk` may be NULL. */
bool fast_path_move(Mover *mover, Vec3 move, SteadyWalk *steady_walk);

/* Takes `count` steps on the pawn's face from `at`, unless one leaves it. */
static inline bool walk_on_face(PawnState *state, Vec2 at, Vec2 step, int count) {
    GroundHit hit;
    do {
        at = flat_add(at, step);
        if (!triangle_drop_on_face(&state->ground.face, at, state->radius + SKIN, &hit)) return false;
    } while (--count > 0);
    state->ground.floor = state->ground.support = hit.point;
    state->feet = with_z(at, hit.z - state->radius);
    return true;
}

/* A whole tick of a steady walk that has any left. False, with the pawn as it was, where its face ends. */
static inline bool steady_walk_on(PawnState *state, SteadyWalk *steady_walk) {
    bool goes_on = walk_on_face(state, flat(state->feet), steady_walk->step, steady_walk->steps);
    steady_walk->ticks = goes_on ? (uint16_t)(steady_walk->ticks - 1) : 0;
    return goes_on;
}

#endif
