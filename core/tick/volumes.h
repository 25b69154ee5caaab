/* This file finds the water and the ladders around a pawn, so that movement need know nothing of colliders. A pawn does
 * not notice volumes on the layers that it ignores. */
#ifndef GAIT_TICK_VOLUMES_H
#define GAIT_TICK_VOLUMES_H

#include "world/world.h"

/* The share of the pawn's standing height that is under water. */
double immersion_of(const Mover *mover);

/* Gives the worker's mover the ladders within `reach` of its capsule. */
void list_ladders(Worker *worker, double reach);

#endif
