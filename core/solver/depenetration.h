/* This file gets a capsule out of what it overlaps. */
#ifndef GAIT_SOLVER_DEPENETRATION_H
#define GAIT_SOLVER_DEPENETRATION_H

#include "solver/solver.h"

/* What a capsule was pushed by: the last of them, the flattest that lifted it, and the first that is no floor. An owner
 * of 0 is none. */
typedef struct Pushers {
    Contact last, lifter, wall;
} Pushers;

/* Pushes the capsule clear, crossing nothing on the way. If there is no room nearby it stays, and this is false. */
bool depenetrate(const Solver *solver, Vec3 *at, Pushers *pushers);

/* The same, and false too if the capsule is inside a solid. */
bool depenetrate_outside_solids(const Solver *solver, Vec3 *at, Pushers *pushers);

/* Searches further off for the nearest free place, and is false if there is none. Unless it may go `anywhere`, the
 * capsule's centre must be able to get there in a straight line from `origin`. */
bool find_free_place(const Solver *solver, Vec3 *at, Vec3 origin, bool anywhere);

#endif
