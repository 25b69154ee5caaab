/* A move is solved against walls that stand still, and they take all of the velocity that goes into them. A wall that
 * is drawing away, as another pawn or a moving collider may be, should take only what outruns it. */
#ifndef GAIT_MOVEMENT_PURSUIT_H
#define GAIT_MOVEMENT_PURSUIT_H

#include "movement/mover.h"

/* A pawn as its own move begins. */
typedef struct StartState {
    Vec3 feet;
    Vec2 drive, momentum;
    Vec2 inherited; /* in the air, the velocity of the floor that it left */
} StartState;

/* After a move that ends against a wall: gives back as much of the blocked velocity as the wall is drawing away. `wall`
 * is the wall's velocity in the world's frame. */
void keep_pace_with_wall(PawnState *state, const Plan *plan, const StartState *start, Vec3 wall);

#endif
