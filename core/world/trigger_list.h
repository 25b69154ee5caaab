/* This file lists all the triggers in one array, for a pawn that is in a large share of them. The scene's tree rules
 * out few for such a pawn, and it would spend its tick waiting for the memory of each body and shape. The list changes
 * no result, and is made anew only while a pawn asks for it. */
#ifndef GAIT_WORLD_TRIGGER_LIST_H
#define GAIT_WORLD_TRIGGER_LIST_H

#include "collision/body.h"
#include "support/array.h"

#include <gait/world.h>

typedef struct ListedTrigger {
    uint32_t id, layer_bit;
    Bounds inner; /* wholly inside it. It may be empty, and is for one that moves */
    Bounds outer; /* as in the tree, or all of space for one that moves */
} ListedTrigger;

typedef struct TriggerList {
    ARRAY(ListedTrigger) all; /* in order of id */
    uint64_t edits;           /* the world's count when it was made */
    bool is_fresh;            /* in this tick */
} TriggerList;

/* Whether the list is quicker than the tree for a pawn that is in `held` of `count` triggers. */
static inline bool trigger_list_pays(size_t held, size_t count) {
    enum { FEWEST = 16, LISTED_FOR_ONE = 32 }; /* reading so many entries costs as much as one trigger of the tree */
    return held >= FEWEST && held * LISTED_FOR_ONE >= count;
}

/* Brings the list up to date as a tick begins, if a pawn asked for it in the last. Without memory it stays stale. */
void trigger_list_refresh(gait_world *world);

#endif
