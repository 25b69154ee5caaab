/* This file lets a pawn with push_pawns shove those in its way, and those in theirs. The whole chain goes at the
 * pusher's speed times its share of their mass. Momentum is shared in the same way, and stays with those that get it,
 * which is how a knock-back passes through a crowd.
 *
 * It only changes plans. The shoved pawns then make them early, so walls and other pawns stop them as they stop any
 * move, and the pusher follows as far as they have left room. */
#ifndef GAIT_TICK_SHOVE_H
#define GAIT_TICK_SHOVE_H

#include "world/world.h"

/* It comes after early_moves_begin. */
void plan_shoves(gait_world *world);

#endif
