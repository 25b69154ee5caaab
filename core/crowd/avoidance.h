/* This file steers pawns with a goal round each other. It only chooses their input: crowd.h keeps them apart.
 *
 * A pawn tries a fan of velocities, and takes the one that best trades headway against the time until it would hit a
 * neighbour. That alone jams at doors, so pawns also have an order: the one with less way left has priority. A pawn
 * backs out of the way of one with priority, and borrows that priority meanwhile, so that those behind it make room in
 * turn. The winner of a meeting gets nearer to its goal and the loser does not, so the two never change their minds.
 *
 * Every pawn publishes an agent before any decides, so the order of work makes no difference. */
#ifndef GAIT_CROWD_AVOIDANCE_H
#define GAIT_CROWD_AVOIDANCE_H

#include "crowd/crowd.h"

#define AVOIDANCE_RATE 20.0 /* decisions a second, or fewer to fit the ticks; a pawn keeps to each until the next */

/* Pawns go in the order of these members, the lowest first. */
typedef struct Rank {
    double priority;
    uint32_t hops; /* of a borrowed priority, from its owner. They are limited, so it dies out once nobody needs it */
    uint32_t id;
} Rank;

/* What pawns know of each other when they decide. Its vectors are in the world's frame. */
typedef struct Agent {
    Vec3 centre, velocity, goal;
    Vec3 push; /* the direction in which it wants to go, or zero */
    double radius, half_height;
    double speed; /* at which it wants to go */
    Rank rank;
    CrowdFilter filter;
    bool has_goal;
    bool is_barred; /* by pawns that stand, so there is no use in queueing behind it */
    bool decides;   /* it has a goal, and is free to leave its way */
} Agent;

/* Its arrays are indexed by the pawns' slots. */
typedef struct Avoidance {
    ARRAY(Agent) agents;
    ARRAY(Cylinder) cylinders; /* two pawns see each other if theirs meet */
    Grid grid;
} Avoidance;

bool avoidance_reserve(Avoidance *avoidance, size_t slots); /* false when memory runs out */
void avoidance_free(Avoidance *avoidance);

/* The grid has to be built again after this. `route` may be NULL. */
void avoidance_publish(Avoidance *avoidance, size_t slot, CrowdFilter filter, const PawnState *state,
                       const Tuning *tuning, const struct Route *route, double dt);

/* Sets the detour and the hindrance in the goal of a pawn whose agent `decides`. */
void avoidance_decide(const Avoidance *avoidance, size_t slot, Mover *mover);

#endif
