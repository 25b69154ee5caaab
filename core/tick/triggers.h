/* This file tracks which triggers a pawn is in. It follows the pawn's whole path through a tick, so that no speed takes
 * a pawn through a trigger unnoticed. A pawn does not notice triggers on the layers that it ignores. */
#ifndef GAIT_TICK_TRIGGERS_H
#define GAIT_TICK_TRIGGERS_H

#include "world/world.h"

/* Raises `enter` and `exit` for the way from `start`, by the bends of `swept`, to where the pawn is. Returns the
 * jump pad that is to launch it, or NULL. */
const Collider *pass_triggers(Worker *worker, Pawn *pawn, Vec3 start, const SweptPath *swept);

#endif
