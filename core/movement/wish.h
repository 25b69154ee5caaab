/* This file tells how fast a pawn is trying to go. That, and not the speed that a wall has left it, is what it pushes
 * props and other pawns with. */
#ifndef GAIT_MOVEMENT_WISH_H
#define GAIT_MOVEMENT_WISH_H

#include "movement/drive.h"

/* The velocity across, in the pawn's frame, that its input would reach with nothing in the way, or that of the dash
 * which it has planned for this tick. */
static inline Vec2 wished_velocity(PawnState *state, const Tuning *tuning) {
    if (state->rare.dash == DASH_ON) return state->drive;
    Mover mover;
    mover.state = state;
    mover.tuning = tuning;
    Vec2 input = flat(input_of(&mover));
    if (tuning->steering != GAIT_AXIAL) input = flat_limit(input, 1);
    return flat_turn(flat_scale(input, top_speed_of(&mover)), state->heading);
}

#endif
