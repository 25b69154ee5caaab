/* This file passes on the push of a moving collider from pawn to pawn, before anybody makes its own move.
 *
 * It goes through the pawns twice. On the way out, each gives way to those that the push reached before it, as far as
 * the colliders let it. One that cannot is blocked. On the way back, each gives way to those that are blocked. A pawn
 * that is left with no room goes back to where the tick found it, and is crushed if a collider has come there. The
 * push is then made again without it. */
#ifndef GAIT_TICK_PUSH_H
#define GAIT_TICK_PUSH_H

#include "world/world.h"

/* Every pawn in the crowd must have planned, and the grid must be built. This builds it again if a pawn gives way, and
 * is false when memory runs out. */
bool pass_on_pushes(gait_world *world);

#endif
