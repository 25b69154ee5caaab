/* One sub-step on the ground. */
#ifndef GAIT_SOLVER_GROUND_H
#define GAIT_SOLVER_GROUND_H

#include "solver/air.h"

/* Moves across by `want`, or by as much of it as walls allow. Returns whether the pawn still stands. */
bool ground_step(Mover *mover, Vec2 want, Walls *walls);

/* A step of no length: whether the pawn can stand where it is. */
static inline bool ground_holds(Mover *mover) {
    Walls none;
    return ground_step(mover, (Vec2){0, 0}, &none);
}

/* Whether the flight that has brought the pawn here ends in a landing. */
bool ground_agrees(Mover *mover, const Flight *flight);

#endif
