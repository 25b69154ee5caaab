/* This file lets pawns sleep through the ticks that would leave them as they are. A change to a pawn or to the
 * colliders near it wakes it at once. Only moving colliders have to be looked for in each tick. */
#ifndef GAIT_TICK_SLEEP_H
#define GAIT_TICK_SLEEP_H

#include "world/world.h"

/* Tells the workers whether a moving collider may be near any sleeper. The colliders must have advanced. */
void sleep_begin_tick(gait_world *world);

/* Puts the pawn to sleep if it is drowsy, and returns whether a moving collider is near it. */
bool sleeper_needs_step(Worker *worker, size_t slot);

/* A tick calls this once for every slot. */
static inline bool needs_step(Worker *worker, size_t slot) {
    uint8_t state = worker->world->sleep_states.items[slot];
    if (state == AWAKE) return true;
    return (state == DROWSY || (state == ASLEEP && worker->checks_sleepers)) && sleeper_needs_step(worker, slot);
}

#endif
