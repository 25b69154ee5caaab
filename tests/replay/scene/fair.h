/* A fairground that has every kind of shape, collider and mode, and random calls of every kind to make in it. It uses
 * the public API alone, and gives the same calls with any compiler and C library. */
#ifndef GAIT_TESTS_FAIR_H
#define GAIT_TESTS_FAIR_H

#include <gait/gait.h>

typedef struct Fair {
    gait_world *world;
    uint64_t random;
    uint32_t fixtures; /* colliders that are never removed */
} Fair;

/* From 0 to `count` - 1. */
uint32_t fair_draw(Fair *fair, uint32_t count);

/* Exits if any of it fails. */
void fair_build(Fair *fair, int pawns);

/* Makes one call, which may be one that fails. */
void fair_call(Fair *fair);

/* Gives a pawn or a prop the state of another, by the calls that a saved game makes. */
void fair_copy_state(Fair *fair);

/* Lets a snapshot that is taken now be restored after its colliders have been removed. */
void fair_keep_shapes(Fair *fair);

#endif
