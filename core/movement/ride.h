/* This file lets moving colliders carry, turn, push and crush a pawn. That happens before the pawn's own move, so that
 * the solver only ever sees colliders that stand still. */
#ifndef GAIT_MOVEMENT_RIDE_H
#define GAIT_MOVEMENT_RIDE_H

#include "movement/mover.h"

/* Takes the pawn through the tick beside the moving bodies, and sets the plan's `floor`. Returns the part of its own
 * move that it has already made, so as to keep pace with a floor that it has left. */
Vec3 ride(Mover *mover, const Ground *ground, Plan *plan);

/* Call this after the move. A pawn that has changed floors keeps its velocity in the world, and the difference between
 * the two floors' velocities becomes momentum. */
void change_floors(Mover *mover, const Plan *plan, const Ground *before, const Ground *after);

/* After a ride, which leaves the pawn free of all colliders, most walkers are still right on the face that they stood
 * on. If this one is, it is stored there and needs no search for a floor. */
bool stay_on_face(Mover *mover, const Ground *ground);

#endif
