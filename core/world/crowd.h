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
    Rod rod;     /* before its own move */
    Vec3 moved;  /* at its first try */
    float reach; /* cm that it may go across */
    uint32_t id, layer_bit, ignores;
    uint8_t pressure;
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

/* Another pawn, as the tick begins. */
typedef struct Neighbour {
    Vec3 away; /* from it, along the shortest link; zero if the axes meet */
    double gap;
    uint32_t slot;
    bool is_near; /* enough to be touched even if it stands still */
} Neighbour;

/* A pawn whose move may clash with a neighbour's, and what it takes to make that move again. */
typedef struct Encounter {
    uint32_t slot;
    uint32_t neighbour_count;
    size_t first_neighbour;
    uint32_t deeds;
    Trail trail;
    PawnState before;
} Encounter;

typedef struct Worker Worker;

bool crowd_reserve(Crowd *crowd, size_t slots, bool with_turns);
void crowd_free(Crowd *crowd);

/* Tells the others of a pawn that means to move by `move`. */
void crowd_enlist(Crowd *crowd, size_t slot, const Pawn *pawn, const Tuning *tuning, Vec3 move, double dt);

/* The three rounds. Each reads what the one before wrote for all pawns. */
void crowd_move(Worker *worker, const Batch *batch);
void crowd_find_clashes(Worker *worker);
void crowd_settle_clashes(Worker *worker);

Neighbour neighbour_between(const Rod *own, const Rod *other, bool both_upright);

/* Another pawn as an obstacle to the mover. If the two overlap, it is made just so small that they go no deeper. */
Facet guest_of_pawn(const Mover *mover, Rod rod, uint32_t id, double gap);

static inline uint8_t pressure_of(const PawnState *state) {
    return state->flags & PAWN_CROWDED ? (uint8_t)clamp(state->rare.pressure, 0, UINT8_MAX) : 0;
}

/* Adds to the move whatever undoes an overlap or sheds the pawn from another's head. */
void jostle(Worker *worker, const Member *own, const Neighbour *neighbours, size_t count, Vec3 *move);

/* After a move among other pawns: notes whether they hold it up. */
void note_lying(PawnState *state, double dt);

#endif
