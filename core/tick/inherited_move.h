/* This file keeps inherited moves from taking one pawn into another.
 *
 * While it plans, a pawn that has jumped off a moving floor goes along with that floor, and a walker whose floor has
 * dropped steps down to it. Unlike a ride or a push, these are the pawn's own moves, yet they are made before it knows
 * its neighbours. One that ends in another pawn is taken back, and added to the planned move, which does avoid them. */
#ifndef GAIT_TICK_INHERITED_MOVE_H
#define GAIT_TICK_INHERITED_MOVE_H

#include "world/world.h"

/* The crowd's grid must be built. This builds it again whenever it has taken a move back, and is false when memory
 * runs out. */
bool check_inherited_moves(gait_world *world);

#endif
