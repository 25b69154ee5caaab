/* This file takes one pawn through a tick, in three stages: plan, move and finish. It looks up what the world holds
 * around the pawn, and leaves the rules to movement/ and crowd/.
 *
 * A pawn that has pawn collision off takes all three at once, in pawn_step. Pawns in the crowd take the same stages in
 * rounds, because each needs the plans of its neighbours. A step writes only to its own pawn, its own slot and its
 * worker, so any thread may take it. */
#ifndef GAIT_TICK_PAWN_STEP_H
#define GAIT_TICK_PAWN_STEP_H

#include "world/world.h"

/* Pawns go through a stage in batches, so that their memory can be prefetched and branches stay predictable. */
typedef struct Batch {
    size_t count;
    Pawn *pawns[LONGEST_SPAN];
} Batch;

static inline void batch_add(Batch *batch, Pawn *pawn) { batch->pawns[batch->count++] = pawn; }

/* This has no branch, so there must be room for the pawn either way. */
static inline void batch_add_if(Batch *batch, Pawn *pawn, bool condition) {
    batch->pawns[batch->count] = pawn;
    batch->count += condition;
}

/* Returns the pawn at `place`, and prefetches the next one's cache. */
static inline Pawn *batch_take(const Batch *batch, size_t place) {
    if (place + 1 < batch->count) cache_prefetch(&batch->pawns[place + 1]->cache);
    return batch->pawns[place];
}

/* Points the worker's mover at the pawn, with no obstacles and no swept path. */
Mover *worker_load(Worker *worker, Pawn *pawn, const Ground *ground, Report *report);

/* Takes the whole step of a pawn that is not in the crowd. */
void pawn_step(Worker *worker, Pawn *pawn);

/* Plans for the pawns that are in the crowd, and takes the whole step of the others. */
void pawns_step_or_plan(Worker *worker, const Batch *batch);

/* Takes the first stage of a pawn in the crowd, and ends any steady walk. */
void pawn_plan(Worker *worker, Pawn *pawn, PawnUpdate *update);

/* The rounds of the crowd follow. Each reads what the one before wrote for all pawns. */

/* Plans, publishes the pawn's proxy and leaves it WAITING. A pawn on a steady walk needs no plan. */
void pawn_plan_in_crowd(Worker *worker, Pawn *pawn);

/* Moves each pawn among its neighbours, and finishes those whose moves cannot conflict with another's. The pawns
 * are at least one, in order, from one span of slots, and have searched the grid. */
void pawns_move_in_crowd(Worker *worker, const Batch *batch);

/* The last two stages alone, for tick/early_move.h. The worker has loaded the pawn. */
void pawn_move_among_neighbours(Worker *worker, size_t slot, NeighbourList neighbours, SweptPath *swept);
void pawn_finish(Worker *worker, Pawn *pawn, const PawnUpdate *update, const SweptPath *swept);

/* These take the pawns that the worker has left unfinished. Those in conflict move again, and then all finish. */
void pawns_find_conflicts(Worker *worker);
void pawns_resolve_conflicts(Worker *worker);

#endif
