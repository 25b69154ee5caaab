/* This file shortens the move of a pawn with a goal, so that it stops at the end of its course and not past it. */
#ifndef GAIT_MOVEMENT_BRAKING_H
#define GAIT_MOVEMENT_BRAKING_H

#include "movement/mover.h"

/* The speed from which the pawn can still stop in `room`, if it spends half a tick at that speed first. */
static inline double stopping_speed(const Mover *mover, double room) {
    double braking = mover->tuning->deceleration, lag = braking * mover->dt / 2;
    if (room <= 0) return 0;
    return braking > 0 ? sqrt(square(lag) + 2 * braking * room) - lag : 2 * room / mover->dt;
}

/* Each takes the speed as the tick began, and returns the way that the drive covers. The second is for flight. */
Vec2 goal_brake(Mover *mover, Vec2 before, double top_speed);
double goal_brake_rise(Mover *mover, double before);

#endif
