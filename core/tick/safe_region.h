/* This file spares a pawn the search for triggers. Its safe region is a box in which its feet can go anywhere without
 * taking it into a trigger or out of one. The region is found anew when the pawn leaves it, so it decides only how much
 * work is done. */
#ifndef GAIT_TICK_SAFE_REGION_H
#define GAIT_TICK_SAFE_REGION_H

#include "world/world.h"

/* Finds the region round the pawn, whose triggers must be up to date. At a trigger's border it has none. */
void safe_region_find(const Worker *worker, Pawn *pawn);

static inline bool safe_region_is_fresh(const Worker *worker, const Pawn *pawn) {
    return pawn->safe_region.stamp == worker->trigger_stamp || !worker->trigger_stamp;
}

/* Whether the pawn, with its feet at this place in the world, is surely in just the triggers that it is in now. */
static inline bool safe_region_holds(const Worker *worker, const Pawn *pawn, Vec3 feet) {
    if (!worker->trigger_stamp) return !pawn->occupancy.count;
    const FloatBounds *box = &pawn->safe_region.box;
    return safe_region_is_fresh(worker, pawn) && feet.x > box->min[0] && feet.x < box->max[0] && feet.y > box->min[1] &&
           feet.y < box->max[1] && feet.z > box->min[2] && feet.z < box->max[2];
}

#endif
