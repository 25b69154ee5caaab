/* This file readies the pawns that have a goal for a tick: it tells them where the pawns that they follow are, and lets
 * them decide how to avoid each other. */
#ifndef GAIT_TICK_STEERING_H
#define GAIT_TICK_STEERING_H

#include "world/world.h"

/* It steers `only` that pawn, or all if that is NULL. It is false when memory runs out. */
bool steer_pawns(gait_world *world, Pawn *only);

#endif
