/* This file makes the moves that meet nothing, without the cost of the solver. Most moves are such: a fall through open
 * air, or a walk on the triangle that the pawn already stands on. The result has the same bits as the solver's. */
#ifndef GAIT_MOVEMENT_FAST_PATH_H
#define GAIT_MOVEMENT_FAST_PATH_H

#include "movement/mover.h"

/* A steady walk repeats the same sub-steps over ground that is known to be clear for some ticks. It is valid only while
 * nothing else changes the pawn, its tuning or its surroundings. It is a cache, and is never saved. */
typedef struct SteadyWalk {
    Vec2 step;
    uint16_t steps; /* sub-steps in each tick */
    uint16_t ticks; /* ticks that are left, or 0 if there is no steady walk */
} SteadyWalk;

/* Makes the whole move if it surely meets nothing, or else none of it. `steady_walk` may be NULL. */
bool fast_path_move(Mover *mover, Vec3 move, SteadyWalk *steady_walk);

/* Takes `count` sub-steps from `at` on the triangle that the pawn stands on. If one would leave the triangle, it
 * changes nothing and returns false. */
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

/* Takes one tick of a steady walk, which must have ticks left. Where the triangle ends, it ends the steady walk, leaves
 * the pawn as it was and returns false. */
static inline bool steady_walk_on(PawnState *state, SteadyWalk *steady_walk) {
    bool goes_on = walk_on_face(state, flat(state->feet), steady_walk->step, steady_walk->steps);
    steady_walk->ticks = goes_on ? (uint16_t)(steady_walk->ticks - 1) : 0;
    return goes_on;
}

#endif
