/* This file is the steering of Quake III, after PM_Friction and PM_Accelerate. Input adds speed only until the part of
 * the velocity along it is the top speed. So a pawn in the air that keeps its input askew gains speed without limit,
 * which is the strafe jump. */
#ifndef GAIT_MOVEMENT_QUAKE_H
#define GAIT_MOVEMENT_QUAKE_H

#include "movement/mover.h"

/* It applies on foot and in the air, but not on the way to a goal, where a pawn has to brake on the spot. */
static inline bool steers_as_in_quake(const Mover *mover) {
    const PawnState *state = mover->state;
    return mover->tuning->steering == GAIT_QUAKE && (state->mode == GAIT_WALKING || state->mode == GAIT_FALLING) &&
           !(state->flags & PAWN_HAS_GOAL);
}

/* Updates the drive and the momentum, and returns this tick's displacement. `wish` is the input in the pawn's frame, of
 * a length up to 1, and `control` is a factor on the acceleration. */
Vec2 quake_drive(Mover *mover, Vec2 wish, double top_speed, double control);

#endif
