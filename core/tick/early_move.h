/* This file moves some pawns of the crowd early, one at a time, because another pawn has to know where they end up:
 * those that are shoved go before the pawn that shoves them, and a standable pawn goes before its riders.
 *
 * An early move is the pawn's own move of this tick, with all other pawns as obstacles where they are just then. So it
 * keeps every promise that such a move does. For the rounds that follow, the pawn stands still at its new place. */
#ifndef GAIT_TICK_EARLY_MOVE_H
#define GAIT_TICK_EARLY_MOVE_H

#include "world/world.h"

/* Gives a plan to a pawn that was asleep or on a steady walk, and returns its entry in `world->early_moves`. */
EarlyMove *early_move_join(gait_world *world, size_t slot);

/* Notes which pawn each rider stands on. If `only` is given, no other pawn will move. The crowd's grid is up to date.
 * This and the next are false when memory runs out. */
bool early_moves_begin(gait_world *world, const Pawn *only);

/* Moves the pawns that have joined, the furthest from a pusher first, and builds the grid again. */
bool early_moves_make(gait_world *world, const Pawn *only);

#endif
