/* Pawns against pawns, with a result that does not depend on the order of work.
 *
 * Each pawn first moves against the others as they stood. Any two whose new paths then clash move again, each on its
 * own side of a fence that shares out the gap between them. */
#ifndef GAIT_WORLD_CROWD_H
#define GAIT_WORLD_CROWD_H

#include "collision/grid.h"
#include "world/pawn.h"

/* The most that one pawn minds. With more around it, as in a heap on one spot, it only spreads out. */
enum { MAX_NEIGHBOURS = 255 };

/* What other pawns may know of one in a tick, in the world's frame. */
typedef struct Member {
    Rod rod;    /* before its own move */
    Vec3 moved; /* at its first try */
    float reach; /* cm that it may go across */
    uint32_t id, layer_bit, ignores;
    bool upright;
    bool hung;    /* on other pawns, and it cannot slide off */
    bool clashes; /* with another at its first try */
} Member;

typedef struct Turn Turn;

/* Its arrays go by the pawns' slots. */
typedef struct Crowd {
    ARRAY(Member) members;
    ARRAY(FloatBounds) boxes; /* that each stays within; NO_BOX for one that blocks nobody */
    ARRAY(Turn) turns;
    Grid grid;
} Crowd;

#endif
