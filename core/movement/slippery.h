/* This file lets a walker slide down a slope that is too steep for its surface. A surface says so with a factor under 1
 * on max_slope. The pawn stays on its feet, and the tangent of that lesser slope acts as the coefficient of friction.
 */
#ifndef GAIT_MOVEMENT_SLIPPERY_H
#define GAIT_MOVEMENT_SLIPPERY_H

#include "movement/mover.h"

static inline bool floor_is_too_slippery(const Mover *mover) {
    double grip = mover->tuning->grip;
    return grip < mover->tuning->tan_slope && flat_length2(mover->state->ground.gradient) > square(grip + EPSILON);
}

/* Adds this tick's pull down the slope to the momentum, and returns the way across that the pull alone makes. */
Vec2 slip_downhill(Mover *mover);

#endif
