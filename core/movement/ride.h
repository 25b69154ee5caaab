/* What moving colliders do to a pawn, before its own move: they carry it, turn it, push it and crush it. */
#ifndef GAIT_MOVEMENT_RIDE_H
#define GAIT_MOVEMENT_RIDE_H

#include "movement/mover.h"

/* Takes the pawn through the tick beside the moving bodies, and sets the plan's `floor`. Returns the part of its own
 * move that it has already made, so as to keep pace with a floor that it has left. */
Vec3 ride(Mover *mover, const Ground *ground, Plan *plan);

/* After the move: a pawn that has changed floors keeps its velocity in the world, as momentum. */
void change_floors(Mover *mover, const Plan *plan, const Ground *before, const Ground *after);

#endif
