/* This file has the moves that a falling pawn makes on a wall: the slide and the wall jump. It also finds the wall for
 * a mantle. They feel for the wall afresh, because the contact of the last move comes and goes at a high tick rate, and
 * is absent when air_control is 0. */
#ifndef GAIT_MOVEMENT_WALLS_H
#define GAIT_MOVEMENT_WALLS_H

#include "movement/mover.h"

/* Takes the place of falling_plan for a pawn that has any wall move. */
Vec3 falling_plan_by_walls(Mover *mover);

/* Gives a falling pawn the velocity of a wall jump, and returns true, if it has that move and a wall is near. */
bool jump_off_wall(Mover *mover);

#endif
