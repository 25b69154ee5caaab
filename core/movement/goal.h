/* This file walks a pawn to its goal, straight or along a route. It gives the pawn its input before each move, and
 * afterwards decides whether it has arrived or should give up. The world keeps the goal on a pawn that is followed. */
#ifndef GAIT_MOVEMENT_GOAL_H
#define GAIT_MOVEMENT_GOAL_H

#include "movement/mover.h"

/* Turns the pawn, and sets its input and the mover's course. */
void goal_aim(Mover *mover, const Plan *plan);

void goal_check(Mover *mover);

#endif
