/* Most moves meet nothing: a fall through open air, or a walk on the face that the pawn already stands on. These are
 * made here, to the very bits that the whole solver would give, so whether a move comes this way changes nothing. */
#ifndef GAIT_MOVEMENT_GLIDE_H
#define GAIT_MOVEMENT_GLIDE_H

#include "movement/mover.h"

/* A walk that is known to meet nothing for some ticks to come. It holds only while nothing else changes the pawn, its
 * tuning or its surroundings, and is no part of its state. */
typedef struct Cruise {
    Vec2 step;
    uint16_t steps; /* to a tick */
    uint16_t ticks; /* that are left */
} Cruise;

/* Makes the whole move if it surely meets nothing, or else none of it. `cruise` may be NULL. */
bool glide(Mover *mover, Vec3 move, Cruise *cruise);

/* Takes `count` steps on the pawn's face from `at`, unless one leaves it. */
static inline bool walk_on_face(PawnState *state, Vec2 at, Vec2 step, int count) {
    Rest rest;
    do {
        at = flat_add(at, step);
        if (!triangle_drop_on_face(&state->footing.face, at, state->radius + SKIN, &rest)) return false;
    } while (--count > 0);
    state->footing.floor = state->footing.support = rest.point;
    state->feet = with_z(at, rest.z - state->radius);
    return true;
}

/* A whole tick of a cruise that has any left. False, with the pawn as it was, where its face ends. */
static inline bool cruise_on(PawnState *state, Cruise *cruise) {
    bool goes_on = walk_on_face(state, flat(state->feet), cruise->step, cruise->steps);
    cruise->ticks = goes_on ? (uint16_t)(cruise->ticks - 1) : 0;
    return goes_on;
}

#endif
