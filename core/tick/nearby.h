/* This file tells whether a volume, a surface or a moving solid is near a pawn. Most pawns have none near, and can
 * skip the searches for them, however many the world has.
 *
 * The answer covers the box of the pawn's triangle cache, and is kept with that cache until the box or the scene
 * changes. It may name a kind that the pawn cannot reach, and so it decides only how much work is done. */
#ifndef GAIT_TICK_NEARBY_H
#define GAIT_TICK_NEARBY_H

#include "world/world.h"

enum {
    NEAR_VOLUME = 1,
    NEAR_SPECIAL_SOLID = 2, /* one that moves or has a surface */
    NEAR_TRIGGER = 4,       /* only in a tick without safe regions: see safe_region.h */
    NEAR_ALL = 7
};

/* Tells the workers what the world has in this tick, and whether safe regions serve. The colliders must have advanced.
 */
void nearby_begin_tick(gait_world *world);

/* Searches the scene, and keeps the answer. */
unsigned nearby_search(const Worker *worker, Pawn *pawn);

/* The kinds in the cache's box, if they are known, and otherwise all that the world has. A refill forgets them. */
static inline unsigned nearby_as_known(const Worker *worker, const Pawn *pawn) {
    uint64_t differences = pawn->cache.note ^ worker->scene_stamp;
    return differences <= NEAR_ALL ? (unsigned)differences : worker->kinds_in_world;
}

/* The kinds in the cache's box. */
static inline unsigned nearby_cache(const Worker *worker, Pawn *pawn) {
    if (!worker->kinds_in_world) return 0;
    uint64_t differences = pawn->cache.note ^ worker->scene_stamp;
    return differences <= NEAR_ALL ? (unsigned)differences : nearby_search(worker, pawn);
}

/* The kinds near the pawn as it stands. */
static inline unsigned nearby_pawn(const Worker *worker, Pawn *pawn) {
    const PawnState *state = &pawn->state;
    if (!worker->kinds_in_world) return 0;
    return cache_covers(&pawn->cache, raised(state->feet, state->radius), state->height - 2 * state->radius, 0)
               ? nearby_cache(worker, pawn)
               : worker->kinds_in_world;
}

#endif
