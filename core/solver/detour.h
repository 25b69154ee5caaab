/* The last resort of a walker that is halted: a search for any way on. */
#ifndef GAIT_SOLVER_DETOUR_H
#define GAIT_SOLVER_DETOUR_H

#include "solver/wedge.h"

/* Each ends in WALKED, FELL or HALTED, and moves the pawn unless it is halted. */

/* Follows the best of the creases between the things that the pawn touches. With `on_floors`, one of the two
 * must be a floor. */
Outcome try_creases(Mover *mover, Vec2 want, bool on_floors);

/* Contacts tell nothing of a step to one side. This tries ever wider turns, each as long as a slide that way. */
Outcome try_turns(Mover *mover, Vec2 want);

#endif
