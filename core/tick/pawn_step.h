/* One pawn's part in a tick, and the working memory of a thread that takes such parts. A turn writes only to its own
 * pawn and worker. */
#ifndef GAIT_TICK_PAWN_STEP_H
#define GAIT_TICK_PAWN_STEP_H

#include "world/world.h"

struct PawnUpdate {
    Plan plan;
    Ground ground;
    Vec3 start;   /* of its feet, in the world's frame */
    Vec3 carried; /* how far colliders and pushes have moved it, in the world's frame; not set if it is routine */
    uint8_t first_mode, caught_up_mode; /* gait_mode */
    bool was_idle, is_eligible, drives_steadily;
    Report report;
};

struct Worker {
    _Alignas(CACHE_LINE) gait_world *world;
    Mover mover;
    QueryScratch scratch; /* its `ran_out` stands for all of the worker's arrays */
    Tuning surface_tuning;
    PawnUpdate update;
    SweptPath swept;
    ARRAY(gait_event) events;
    ARRAY(uint64_t) triggers;
    ARRAY(Primitive) obstacles;
    ARRAY(const Body *) ladders;
    ARRAY(Neighbour) neighbours;
    ARRAY(Conflict) conflicts;
    ARRAY(InheritedMove) inherited_moves;
    ARRAY(uint64_t) nearest;   /* sort keys of more neighbours than a pawn can mind */
    ARRAY(uint32_t) pushed;    /* slots of pawns that a collider has pushed */
    ARRAY(uint32_t) displaced; /* slots of pawns that are to look round in the next tick */
    size_t busy_pawns, waiting_pawns;
    bool allows_steady_walk; /* the world is plain, and has no triggers */
    bool world_is_plain;     /* no collider moves, has a surface or is a volume */
    bool ran_out;            /* at any time in this tick */
};

void worker_begin(Worker *worker, gait_world *world);
void worker_free(Worker *worker);

/* Points the worker's mover at the pawn, with no obstacles and no swept path. */
Mover *worker_load(Worker *worker, Pawn *pawn, const Ground *ground, Report *report);

/* The whole turns of pawns that mind no others. */
void update_alone(Worker *worker, const Batch *batch);

/* Tells the crowd of the pawn, and leaves it WAITING. It has a plan, unless it is on a steady walk. */
void update_begin_in_crowd(Worker *worker, Pawn *pawn);
void update_plan_in_crowd(Worker *worker, Pawn *pawn, PawnUpdate *update); /* which ends a steady walk */

/* The rest of the turn of a pawn in the crowd that goes nowhere. */
void update_end_standing(Worker *worker, Pawn *pawn);

/* For a pawn that nobody hinders: the rest of its turn, if its move meets nothing else either. */
bool update_fast_in_crowd(Worker *worker, Pawn *pawn, PawnUpdate *update);

/* The pawn's own move. It notes the way in `swept` if there are triggers. */
void update_move(Worker *worker, const PawnUpdate *update, SweptPath *swept);
void update_finish(Worker *worker, Pawn *pawn, const PawnUpdate *update, const SweptPath *swept);

/* events.c */

/* A new event that is all zeros but for these. It is good until the next one is raised. */
gait_event *raise_event(Worker *worker, gait_pawn pawn, gait_event_type type);
void raise_movement_events(Worker *worker, Pawn *pawn, const PawnUpdate *update);
void raise_closing_events(Worker *worker, Pawn *pawn, const PawnUpdate *update);

/* Gathers all workers' events into the world's, in order of pawn id. False when memory runs out. */
bool gather_events(gait_world *world);

/* floors.c */

/* As world_floor_of, with the moving colliders where they are when `time`, 0 to 1, of the tick has passed. */
const Collider *world_floor_at(const gait_world *world, const Pawn *pawn, double time);

/* volumes.c */

/* The share of the pawn's standing height that is under water. */
double immersion_of(const Mover *mover);

/* Tells the worker's mover of the ladders within `reach` of its capsule. */
void list_ladders(Worker *worker, double reach);

/* triggers.c */

/* Raises `enter` and `exit` for the way from `start` by the swept path's bends to where the pawn is. */
void pass_triggers(Worker *worker, Pawn *pawn, Vec3 start, const SweptPath *swept);

#endif
