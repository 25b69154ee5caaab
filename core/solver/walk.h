/* This file keeps a capsule on the ground as it moves: on floors, in wedges, and up and down steps. It also
 * lands one that falls. */
#ifndef GAIT_SOLVER_WALK_H
#define GAIT_SOLVER_WALK_H

#include "solver/floor.h"
#include "solver/slide.h"

/* Moves one sub-step across by `want`, or by as much of it as walls allow. Returns whether the walker still stands. A
 * step of no length tells whether it can stand where it is. */
bool solver_walk(const Solver *solver, Walker *walker, Vec2 want, Walls *walls);

typedef enum Support {
    SUPPORT_NONE,
    SUPPORT_HOLDS, /* what is under it stops a fall, but is never a floor */
    SUPPORT_STANDS
} Support;

/* Moves one sub-step through the air, and tells what is under the capsule then. If it can stand there, it has landed,
 * and the walker is on that ground. */
Support solver_fall(const Solver *solver, Walker *walker, Vec3 want, Slide *flight);

#endif
