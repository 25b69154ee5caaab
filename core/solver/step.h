/* This file takes a walker up and down steps. It moves the capsule straight up, across and straight down, where a slide
 * could only go along what is in the way. */
#ifndef GAIT_SOLVER_STEP_H
#define GAIT_SOLVER_STEP_H

#include "solver/slide.h"

typedef enum Outcome { STANDS, FALLS, IS_REFUSED } Outcome;

/* cm below a capsule at which a floor or a wedge still carries it. */
static inline double probe_depth(const Solver *solver) { return lesser(5 * SKIN, solver->radius / 8); }

/* Stands where a slide downward has ended. */
void stand_after(const Solver *solver, Walker *walker, const Slide *descent);

/* Lets the walker down from `end`, where its move across has brought it. It is changed only if it stands. If the
 * move is refused, `normal` is that of what it came down on. */
Outcome snap_to_ground(const Solver *solver, Walker *walker, Vec3 end, Vec2 want, bool has_stepped, Vec3 *normal);

/* The one alternative to a slide along a wall is to go up, across and down. It wins if it ends nearer to the goal
 * than that slide, which ended at `blocked` and pressed on `walls`. */
bool step_up(const Solver *solver, Walker *walker, Vec2 want, Vec3 blocked, Walls *walls);

/* Whether the obstacle itself is where a foot would be over the highest step. That spares the probes for one. */
bool is_high_wall(const Solver *solver, const Walker *walker, const Penetration *obstacle);

/* Whether the capsule can go straight up or down by `rise`, which one test of a taller capsule tells. */
bool column_is_free(const Solver *solver, Vec3 at, double rise);

#endif
