/* Pawns against pawns, with a result that does not depend on the order of work.
 *
 * Two slow pawns side by side each keep to their own side of a separating plane, which shares out the gap between them.
 * Against any other, a pawn first moves as that one stood. Two whose new paths then clash move again, with a separating
 * plane after all.
 */
#ifndef GAIT_CROWD_CROWD_H
#define GAIT_CROWD_CROWD_H

#include "collision/grid.h"
#include "world/pawn.h"

/* The most that one pawn minds, which are the nearest. One that overlaps more, in a heap on one spot, only spreads out.
 */
enum { MAX_NEIGHBOURS = 255 };

/* What other pawns may know of one in a tick, in the world's frame. */
typedef struct Proxy {
    Capsule capsule;   /* before its own move */
    Vec2 plan;         /* its move across, if it is upright */
    Vec3 moved;        /* at its first try, if it has an unfenced neighbour */
    float reach;       /* cm that it may go across */
    float velocity[3]; /* in the last tick, in the world's frame */
    float wish[3];     /* its input across, in the world's frame */
    uint32_t id, layer_bit, ignores;
    uint32_t push_order; /* its place, counted from 1, among those that a push has reached in this tick, or 0 */
    uint8_t pressure;
    uint8_t pushes; /* that have reached it in this tick */
    bool upright, is_slow;
    bool hung;        /* on other pawns, and it cannot slide off */
    bool is_blocked;  /* it has been pushed as far as it can go */
    bool in_conflict; /* with another at its first try */
} Proxy;

typedef struct PawnUpdate PawnUpdate;

/* Its arrays go by the pawns' slots. */
typedef struct Crowd {
    ARRAY(Proxy) proxies;
    ARRAY(Cylinder) cylinders; /* that each stays within; NO_CYLINDER for one that blocks nobody */
    ARRAY(PawnUpdate) updates;
    Grid grid;
} Crowd;

typedef enum NeighbourKind { STANDING, SEPARATED, UNSEPARATED } NeighbourKind;

/* Another pawn, as the tick begins. */
typedef struct Neighbour {
    Vec3 away; /* from it, along the shortest link; zero if the axes meet */
    double gap;
    Vec2 half_space; /* its normal */
    double room;     /* before the separating plane */
    uint32_t slot;
    uint8_t kind;
    bool hinders; /* unless the planned move surely keeps clear of it */
} Neighbour;

/* A pawn's neighbours in its worker's list, in order of id. */
typedef struct NeighbourList {
    size_t first;
    uint32_t count;
    bool hinders, may_conflict, is_too_large;
} NeighbourList;

/* A pawn whose move may clash with a neighbour's, and what it takes to make that move again. */
typedef struct Conflict {
    uint32_t slot;
    uint32_t events;
    NeighbourList nearby;
    SweptPath swept;
    PawnState before;
} Conflict;

/* A pawn whose plan has a drift. */
typedef struct InheritedMove {
    uint32_t slot;
    bool goes_back;
} InheritedMove;

typedef struct Worker Worker;

static inline bool proxies_block(const Proxy *a, const Proxy *b) {
    return !((a->layer_bit & b->ignores) | (b->layer_bit & a->ignores));
}

bool crowd_reserve(Crowd *crowd, size_t slots, bool with_updates);
void crowd_free(Crowd *crowd);

/* Tells the others of a pawn that means to move by `move`. */
void crowd_set_proxy(Crowd *crowd, size_t slot, const Pawn *pawn, const Tuning *tuning, Vec3 move, double dt);

/* The three rounds. Each reads what the one before wrote for all pawns. */
void crowd_move(Worker *worker, const Batch *batch);
void crowd_find_conflicts(Worker *worker);
void crowd_resolve_conflicts(Worker *worker);

/* push.c */

/* Passes on the pushes of moving colliders from pawn to pawn. False when memory runs out. */
bool crowd_pass_on_pushes(gait_world *world);

/* drift.c */

/* Builds the grid, with no pawn drifted into another. False when memory runs out. */
bool crowd_line_up(gait_world *world);

/* neighbours.c */

/* An upright cylinder that holds all that is within `reach` of the capsule's axis. */
Cylinder cylinder_near(const Capsule *capsule, double reach);

/* The slots of other pawns, in order. */
typedef struct Blockers {
    size_t count;
    bool is_heap; /* it overlaps more than it can mind */
    int32_t slots[MAX_NEIGHBOURS + 1 + LANES];
} Blockers;

/* Finds the pawns that block `own` and may come into the cylinder in this tick. */
void find_blockers(Worker *worker, const Proxy *own, const Cylinder *cylinder, Blockers *blockers);

/* How much too near `own` comes to `other` on a straight way, measured along `normal`, which is that of their first
 * touch. It is 0 if they keep clear, or go no deeper than they are. */
double conflict_depth(const Capsule *own, const Capsule *other, bool both_upright, Vec3 way, Vec3 *normal);

NeighbourList list_neighbours(Worker *worker, size_t slot); /* there must be room in its list */
double share_of_gap(double gap, double own_approach, double other_approach);
Neighbour neighbour_between(const Capsule *own, const Capsule *other, bool both_upright);

/* Another pawn as an obstacle to the mover. If the two overlap, it is made just so small that they go no deeper. */
void obstacle_of_pawn(const Mover *mover, const Capsule *capsule, uint32_t id, double gap, Primitive *obstacle);

/* A separating plane that is `room` ahead of the mover's skin. */
void obstacle_of_plane(const Mover *mover, Vec3 away, uint32_t id, double room, Primitive *obstacle);

/* separation.c */

static inline uint8_t pressure_of(const PawnState *state) {
    return state->flags & PAWN_CROWDED ? (uint8_t)clamp(state->rare.pressure, 0, UINT8_MAX) : 0;
}

/* A pawn that is hung on others has them make way. If they cannot, it leaves them in peace after a while. */
static inline bool asks_for_room(const PawnState *state) {
    const double patience = 5; /* seconds */
    return state_is_hung(state) && state->rare.lying_time < patience;
}

/* Adds to the move whatever undoes an overlap, sheds the pawn from another's head or takes it past one that it meets.
 */
void separate_from_neighbours(Worker *worker, const Proxy *own, const Neighbour *neighbours, size_t count, Vec3 *move);

/* slide_off.c */

#define SIDESTEP_RATE 6.0 /* radii a second at which a pawn gets off another, or out of its way */

/* Changes the move of a pawn that lies on others so that it slides off. `downhill` is the sum of the ways down from
 * them. Returns the share of this tick that counts as time spent hung on them. */
double slide_off(Worker *worker, const Proxy *own, Vec2 downhill, Vec3 *move);

/* Whatever its input, the pawn goes at least `least` along `way`. */
Vec2 at_least_along(Vec2 move, Vec2 way, double least);

/* After a move among other pawns: notes whether they hold it up. */
void note_lying(Mover *mover);

#endif
