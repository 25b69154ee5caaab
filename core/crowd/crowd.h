/* This file keeps pawns out of each other. It finds each pawn's neighbours, and turns them into obstacles for the
 * solver, in such a way that the result does not depend on the order of work.
 *
 * Two slow pawns side by side each keep to their own side of a separating plane, which shares out the gap between
 * them. Against any other neighbour, a pawn first moves as if that one stood still. Two whose new paths then conflict
 * move again, this time with a separating plane. */
#ifndef GAIT_CROWD_CROWD_H
#define GAIT_CROWD_CROWD_H

#include "crowd/proxy.h"
#include "movement/mover.h"

enum { FEW_FOUND = 7 };

/* The slots of the pawns whose cylinders meet one pawn's, its own among them. One may be there twice. */
typedef struct Found {
    uint32_t count; /* If it is over FEW_FOUND, the search has to be made again with room for more. */
    int32_t slots[FEW_FOUND];
} Found;

/* Its arrays are indexed by the pawns' slots. */
typedef struct Crowd {
    ARRAY(Proxy) proxies;
    ARRAY(Cylinder) cylinders; /* that each pawn stays within in this tick; NO_CYLINDER for one that blocks nobody */
    Grid grid;                 /* of the cylinders */
    ARRAY(Found) found;        /* valid for a pawn once crowd_search has run for it on this grid */
} Crowd;

typedef enum NeighbourKind {
    STANDING,   /* it does not move in this tick */
    SEPARATED,  /* the two keep to their sides of a separating plane */
    UNSEPARATED /* the two may come into conflict */
} NeighbourKind;

/* Another pawn, as one pawn sees it before either moves. */
typedef struct Neighbour {
    Vec3 away; /* from it, along the shortest link; zero if the axes meet */
    double gap;
    Vec2 plane_normal; /* of the separating plane */
    double room;       /* cm before that plane */
    uint32_t slot;
    uint8_t kind; /* NeighbourKind */
    bool hinders; /* unless the planned move surely keeps clear of it */
} Neighbour;

/* Where a pawn is in a heap: see heap.h. */
typedef enum HeapPlace { HEAP_OUTSIDE, HEAP_EDGE, HEAP_DEEP } HeapPlace;

/* One pawn's part of CrowdQuery.neighbours, in order of id. */
typedef struct NeighbourList {
    size_t first;
    uint32_t count;
    bool hinders, may_conflict;
    uint8_t heap_place; /* HeapPlace */
} NeighbourList;

/* One thread's view of the crowd, with its working memory. */
typedef struct CrowdQuery {
    const Crowd *crowd;
    const Kernels *kernels;
    ARRAY(Neighbour) neighbours;
    ARRAY(Primitive) obstacles;
    ARRAY(uint64_t) nearest;   /* sort keys, when there are more than MAX_NEIGHBOURS to choose from */
    ARRAY(uint32_t) displaced; /* slots of the pawns that have to make way in the next tick */
    bool ran_out;              /* of memory, at any time in this tick */
} CrowdQuery;

/* What decides which pawns block each other. */
typedef struct CrowdFilter {
    uint32_t id, layer_bit, ignores;
    bool collides;
} CrowdFilter;

/* Each is false when memory runs out. The second makes room to list the neighbours of so many more pawns. */
bool crowd_reserve(Crowd *crowd, size_t slots);
bool crowd_query_reserve(CrowdQuery *query, size_t pawns);

void crowd_free(Crowd *crowd);
void crowd_query_free(CrowdQuery *query);

/* Publishes the proxy of a pawn that plans to go by `move`. The grid has to be built again after that. */
void crowd_set_proxy(Crowd *crowd, size_t slot, CrowdFilter filter, const PawnState *state, const Tuning *tuning,
                     Vec3 move, double dt);

/* Makes a published proxy that of a pawn that stays where it is, whatever its neighbours do. */
static inline void crowd_hold_still(Crowd *crowd, size_t slot) {
    Proxy *proxy = &crowd->proxies.items[slot];
    proxy->reach = proxy->wish[0] = proxy->wish[1] = proxy->wish[2] = 0;
    proxy->pressure = 0;
}

/* An upright cylinder that holds all that is within `reach` of the capsule's axis. */
Cylinder cylinder_near(const Capsule *capsule, double reach);

/* Finds the pawns that block `own` and may come into the cylinder in this tick. */
void find_blockers(CrowdQuery *query, const Proxy *own, const Cylinder *cylinder, Blockers *blockers);

/* Gives only `away` and `gap`. */
Neighbour neighbour_between(const Capsule *own, const Capsule *other, bool both_upright);

/* How much too near `own` comes to `other` on a straight way, measured along `normal`, which is that of their first
 * contact. It is 0 if they keep clear, or go no deeper than they are. */
double conflict_depth(const Capsule *own, const Capsule *other, bool both_upright, Vec3 way, Vec3 *normal);

/* Makes an obstacle of another pawn. If the two overlap, it is shrunk so that the mover just cannot go deeper. */
void obstacle_of_pawn(const Mover *mover, const Capsule *capsule, uint32_t id, double gap, Primitive *obstacle);

/* Makes an obstacle of a separating plane that is `room` ahead of the mover's skin. */
void obstacle_of_plane(const Mover *mover, Vec3 away, uint32_t id, double room, Primitive *obstacle);

/* A pawn's move in the crowd takes these in order. */

/* Searches the grid for a pawn with this cylinder. It reads no proxy, so that it can go through a large crowd in the
 * grid's order. */
void crowd_search(Crowd *crowd, const Kernels *kernels, size_t slot, const Cylinder *cylinder);

NeighbourList crowd_list_neighbours(CrowdQuery *query, size_t slot);

/* Adds to the move whatever undoes an overlap, takes the pawn off another's head or past one that it meets. */
void crowd_depenetrate(CrowdQuery *query, Mover *mover, size_t slot, NeighbourList list, Vec3 *move);

/* Gives the mover its neighbours as obstacles. */
void crowd_set_obstacles(CrowdQuery *query, Mover *mover, size_t slot, NeighbourList list);

/* After the move, takes the footing from a walker that is wedged against a pawn that moves. It would otherwise fall and
 * land again with each of that pawn's steps. `start` is where its feet were before the move. */
void crowd_check_footing(const CrowdQuery *query, Mover *mover, NeighbourList list, Vec3 start);

/* After that, notes whether other pawns hold the mover up. */
void crowd_note_lying(Mover *mover);

/* Once every pawn has set its proxy's `moved`, tells whether this one's move came too near a neighbour's. */
bool crowd_has_conflict(const CrowdQuery *query, size_t slot, NeighbourList list);

#endif
