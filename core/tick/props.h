/* This file joins core/props to the world. It lists the props, lets the pawns push them, shows them the pawns as
 * obstacles, and then hands those that have moved to the pawns as moving colliders. */
#ifndef GAIT_TICK_PROPS_H
#define GAIT_TICK_PROPS_H

#include "world/world.h"

/* The other colliders have advanced, and no pawn has. If `only` is given, no other pawn pushes. It is false when memory
 * runs out. */
bool move_props(gait_world *world, Pawn *only);

#endif
