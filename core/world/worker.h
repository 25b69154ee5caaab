/* This file holds the working memory of a tick: a Worker for each thread, and a PawnUpdate for each pawn that is under
 * way. The world keeps them from tick to tick, so that a steady tick allocates nothing. None of it is state. */
#ifndef GAIT_WORLD_WORKER_H
#define GAIT_WORLD_WORKER_H

#include "crowd/crowd.h"

#include <gait/world.h>

/* What one pawn's step hands on from its plan to its move, and from its move to its events. */
typedef struct PawnUpdate {
    Plan plan;
    Ground ground;
    Vec3 start;   /* of its feet, in the world's frame */
    Vec3 carried; /* how far colliders and pushes have moved it, in the world's frame; not set if `is_eligible` */
    uint8_t first_mode, caught_up_mode; /* gait_mode: as the tick began, and after the moving colliders had acted */
    bool was_idle;
    bool is_eligible; /* for the fast path */
    bool drives_steadily;
    Report report;
} PawnUpdate;

/* A pawn whose move may conflict with a neighbour's, with all that it takes to make that move again. */
typedef struct Conflict {
    uint32_t slot;
    uint32_t events;
    NeighbourList neighbours;
    SweptPath swept;
    PawnState before;
} Conflict;

/* A pawn whose plan has an inherited move: see tick/inherited_move.h. */
typedef struct InheritedMove {
    uint32_t slot;
    bool goes_back;
} InheritedMove;

/* A pawn that stood on another as the tick began. */
typedef struct Rider {
    uint32_t slot, floor_id;
} Rider;

/* A pawn as it was before it gave way to a push: see tick/push.h. */
typedef struct BeforePush {
    uint32_t slot;
    Vec3 carried;
    PawnState state;
} BeforePush;

/* What tick/early_move.h knows of a pawn. Its links to other pawns are slots counted from 1, with 0 for none. */
typedef struct EarlyMove {
    Vec2 shove;      /* the velocity that pushers add to its plan */
    Vec3 planned_at; /* where it was before any early move, in the world's frame */
    Vec3 mark;       /* its feet, before its carrier's move */
    uint32_t floor_id;
    uint32_t carrier, first_rider, next_rider;
    uint32_t pusher; /* the last whose chain it is in */
    uint32_t depth;  /* how many pawns are behind it in a chain */
    bool is_landing; /* it is no rider yet, but is about to come down on its carrier */
    bool pushes, has_joined, has_moved;
} EarlyMove;

typedef struct Worker {
    _Alignas(CACHE_LINE) gait_world *world;
    Mover mover;
    QueryScratch scratch;
    Pool pool; /* in front of the world's */
    CrowdQuery crowd;
    Tuning surface_tuning; /* room for the mover's tuning, when a surface or an action changes it */
    PawnUpdate update;     /* of a pawn that is not in the crowd */
    SweptPath swept;
    ARRAY(gait_event) events;
    ARRAY(uint64_t) triggers;
    ARRAY(const Body *) ladders;
    ARRAY(Conflict) conflicts;
    ARRAY(InheritedMove) inherited_moves;
    ARRAY(uint32_t) pushed;  /* slots of the pawns that a collider has pushed */
    ARRAY(uint32_t) pushers; /* slots of the pawns that push or were knocked, and are going somewhere */
    ARRAY(Rider) riders;
    size_t busy_pawns, waiting_pawns, moving_standables;
    uint64_t trigger_stamp;  /* of the safe regions, or 0 if none serve in this tick: see tick/safe_region.h */
    unsigned kinds_in_world; /* This and the next two are for tick/nearby.h. */
    uint64_t scene_stamp;
    Bounds moving_bounds;
    /* This box lasts from tick to tick. Together, those of all workers hold every pawn that is ASLEEP. */
    Bounds sleeper_bounds;
    bool checks_sleepers; /* a moving collider meets one of those boxes: see tick/sleep.h */
    bool wants_trigger_list;
    bool ran_out; /* of memory, at any time in this tick */
} Worker;

#endif
