/* This file spares a pawn the search for triggers. Its safe region is a box in which its feet can go anywhere without
 * taking it into a trigger or out of one. The region is found anew when the pawn leaves it, so it decides only how much
 * work is done.
 *
 * A change to a trigger ends all regions, and a pawn's own ends with a change of its size, its up, the layers that it
 * ignores or its whole state. While triggers move or change there are none, and nearby.h tells who is near one. */
#ifndef GAIT_TICK_SAFE_REGION_H
#define GAIT_TICK_SAFE_REGION_H

#include "world/world.h"

/* Finds the region round the pawn, whose triggers must be up to date. It has none within the bounds of a trigger,
 * unless it is in a box or a hull that is no jump pad. */
void safe_region_find(const Worker *worker, Pawn *pawn);

/* Whether no change to the triggers has ended its region, or no region is needed. */
static inline bool safe_region_is_fresh(const Worker *worker, const Pawn *pawn) {
    return pawn->safe_region.stamp == worker->trigger_stamp || !worker->trigger_stamp;
}

/* Whether the pawn, with its feet anywhere in this part of the world, is surely in just the triggers that it is in now.
 * In a tick without regions, that holds only if no trigger is near either. */
static inline bool safe_region_holds(const Worker *worker, const Pawn *pawn, Bounds feet) {
    if (!worker->trigger_stamp) return !pawn->occupancy.count;
    const FloatBounds *box = &pawn->safe_region.box;
    return safe_region_is_fresh(worker, pawn) && feet.min.x > box->min[0] && feet.max.x < box->max[0] &&
           feet.min.y > box->min[1] && feet.max.y < box->max[1] && feet.min.z > box->min[2] && feet.max.z < box->max[2];
}

static inline bool safe_region_holds_point(const Worker *worker, const Pawn *pawn, Vec3 feet) {
    return safe_region_holds(worker, pawn, (Bounds){feet, feet});
}

#endif
