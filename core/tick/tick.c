/* This file takes a tick. Read gait_world_step first: it shows the whole of one, from top to bottom. */
#include "tick/early_move.h"
#include "tick/events.h"
#include "tick/inherited_move.h"
#include "tick/nearby.h"
#include "tick/pawn_step.h"
#include "tick/props.h"
#include "tick/push.h"
#include "tick/shove.h"
#include "tick/sleep.h"
#include "tick/steering.h"

enum { FEW_PAWNS = 256 }; /* with fewer pawns at work, waking the other threads takes longer than doing without them */

static void step_or_plan_job(void *context, int thread) {
    gait_world *world = context;
    Worker *worker = &world->workers[thread];
    for (Span span; thread_pool_claim(world->thread_pool, thread, &span);) {
        Batch busy;
        busy.count = 0;
        for (size_t slot = span.first; slot < span.end; slot++)
            if (needs_step(worker, slot)) batch_add(&busy, &world->pawns.items[slot]);
        worker->busy_pawns += busy.count;
        if (busy.count) pawns_step_or_plan(worker, &busy);
    }
}

/* This goes in the grid's order, so that even in a large crowd each search finds its cells in the processor's cache. */
ALL_INLINE static void search_job(void *context, int thread) {
    gait_world *world = context;
    const Cylinders *sorted = &world->crowd.grid.sorted;
    for (Span span; thread_pool_claim(world->thread_pool, thread, &span);)
        for (size_t at = span.first; at < span.end; at++) {
            size_t slot = (size_t)sorted->index[at];
            if (world->sleep_states.items[slot] != WAITING) continue;
            Cylinder cylinder = {sorted->x[at], sorted->y[at], sorted->radius[at], sorted->low[at], sorted->high[at]};
            crowd_search(&world->crowd, world->scene.kernels, slot, &cylinder);
        }
}

static void move_job(void *context, int thread) {
    gait_world *world = context;
    for (Span span; thread_pool_claim(world->thread_pool, thread, &span);) {
        Batch waiting;
        waiting.count = 0;
        for (size_t slot = span.first; slot < span.end; slot++) {
            if (world->sleep_states.items[slot] != WAITING) continue;
            world->sleep_states.items[slot] = AWAKE;
            batch_add(&waiting, &world->pawns.items[slot]);
        }
        if (waiting.count) pawns_move_in_crowd(&world->workers[thread], &waiting);
    }
}

static void find_conflicts_job(void *context, int thread) {
    pawns_find_conflicts(&((gait_world *)context)->workers[thread]);
}

static void resolve_conflicts_job(void *context, int thread) {
    pawns_resolve_conflicts(&((gait_world *)context)->workers[thread]);
}

static void wake_displaced(gait_world *world) {
    for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++)
        for (size_t i = 0; i < worker->crowd.displaced.count; i++) {
            Pawn *pawn = &world->pawns.items[worker->crowd.displaced.items[i]];
            pawn->state.flags |= PAWN_CROWDED;
            pawn_wake(world, pawn);
        }
}

/* Empties the workers' lists, and reserves what every tick needs. It is false when memory runs out. */
static bool reset_workers(gait_world *world) {
    for (Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
        worker->events.count = worker->conflicts.count = worker->inherited_moves.count = worker->pushed.count = 0;
        worker->crowd.neighbours.count = worker->crowd.displaced.count = 0;
        worker->pushers.count = worker->riders.count = worker->moving_standables = 0;
        worker->busy_pawns = worker->waiting_pawns = 0;
        worker->ran_out = worker->scratch.ran_out = worker->crowd.ran_out = false;
        if (!ARRAY_RESERVE(&worker->events, 1)) return false;
    }
    size_t slots = world_slot_count(world);
    return crowd_reserve(&world->crowd, slots) && (world->colliding_pawns < 2 || ARRAY_RESERVE(&world->updates, slots));
}

/* Takes the colliders to the end of the tick, the props last. It is false when memory runs out. */
static bool move_colliders(gait_world *world, Pawn *only_pawn) {
    if (!colliders_advance(world) || (world->prop_count && !move_props(world, only_pawn))) return false;
    nearby_begin_tick(world);
    if (only_pawn) return true;
    Scene *scene = &world->scene;
    box_tree_flatten(&scene->solids, scene->kernels);
    box_tree_flatten(&scene->triggers, scene->kernels);
    box_tree_flatten(&scene->moving, scene->kernels);
    return true;
}

/* Pawns that are shoved, that carry others or that ride move before the rest. It is false when memory runs out. */
static bool shove_and_carry(gait_world *world, const Pawn *only_pawn) {
    size_t count = 0;
    for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++)
        count += worker->pushers.count + worker->riders.count + worker->moving_standables;
    if (count == 0) return true;
    if (!early_moves_begin(world, only_pawn)) return false;
    if (!only_pawn) plan_shoves(world);
    return early_moves_make(world, only_pawn);
}

/* Gathers the events and counts the tick, which is taken even if memory has run out. */
static gait_status end_tick(gait_world *world, bool had_memory) {
    colliders_end_tick(world);
    had_memory &= gather_events(world);
    for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++)
        had_memory &= !worker->ran_out && !worker->crowd.ran_out;
    world->tick++;
    return had_memory ? GAIT_OK : FAIL_NO_MEMORY(&world->error);
}

gait_status gait_world_step(gait_world *world) {
    ThreadPool *threads = world->thread_pool;
    size_t slots = world_slot_count(world), waiting = 0;

    /* 1. Pawns learn of the colliders that have come or gone, and moving colliders and props go to the end of the tick.
     */
    if (world->past.frames) past_begin_tick(world);
    world_tell_changes(world);
    bool has_memory = reset_workers(world) && move_colliders(world, NULL);
    if (has_memory) raise_pending_exits(world);

    /* 2. Pawns with a goal choose their way round each other. Then every pawn that is awake plans its move. One that
     * has pawn collision off takes its whole step at once. */
    if (has_memory && world->has_goals) has_memory = steer_pawns(world, NULL);
    if (has_memory) {
        sleep_begin_tick(world);
        bool one_thread = world->busy_pawns < FEW_PAWNS && slots < 16 * (size_t)FEW_PAWNS;
        thread_pool_run(threads, one_thread, slots, step_or_plan_job, world);
        world->busy_pawns = 0;
        for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
            world->busy_pawns += worker->busy_pawns;
            waiting += worker->waiting_pawns;
        }
    }

    /* 3. The others make up the crowd. A grid is built to find neighbours by, and pushes pass from pawn to pawn. Those
     * that are shoved, and those that stand on each other, move at once. */
    if (waiting) {
        has_memory = world_build_grid(world) && pass_on_pushes(world) && check_inherited_moves(world) &&
                     shove_and_carry(world, NULL);
        if (!has_memory) world_wake_all(world);
    }

    /* 4. Each of them searches the grid, and then moves among its neighbours. Two whose moves conflict move again. */
    if (waiting && has_memory) {
        bool one_thread = waiting < 2 * (size_t)FEW_PAWNS;
        thread_pool_run(threads, one_thread, world->crowd.grid.count, search_job, world);
        thread_pool_run(threads, one_thread, slots, move_job, world);
        thread_pool_run(threads, one_thread, 0, find_conflicts_job, world);
        thread_pool_run(threads, one_thread, 0, resolve_conflicts_job, world);
        wake_displaced(world);
    }

    /* 5. The events of all threads are merged in order of pawn id. */
    if (world->busy_pawns) world->pawn_index_is_fresh = false;
    if (world->past.frames) past_end_tick(world);
    gait_status status = end_tick(world, has_memory);
    NOTE(world, step, world);
    return status;
}

/* Takes the rounds of the crowd for one pawn. No conflict can arise, since all its neighbours stand still. */
static bool step_among_standing_pawns(gait_world *world, Pawn *pawn) {
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        const Pawn *other = &world->pawns.items[slot];
        uint8_t sleep_state = world->sleep_states.items[slot];
        if (other == pawn || sleep_state == GONE || sleep_state == ASLEEP) continue;
        pawn_set_proxy(world, other, other->tuning, (Vec3){0, 0, 0});
        crowd_hold_still(&world->crowd, slot);
    }
    pawn_plan_in_crowd(world->workers, pawn);
    if (!world_build_grid(world) || !check_inherited_moves(world) || !shove_and_carry(world, pawn)) return false;
    if (world->workers->riders.count) return true;
    size_t slot = world_slot_of(world, pawn);
    crowd_search(&world->crowd, world->scene.kernels, slot, &world->crowd.cylinders.items[slot]);
    pawns_move_in_crowd(world->workers, &(Batch){1, {pawn}});
    return true;
}

gait_status gait_world_step_pawn(gait_world *world, gait_pawn handle) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    past_forget(&world->past);
    world_tell_changes(world);
    bool has_memory = reset_workers(world) && move_colliders(world, pawn);
    if (has_memory) {
        for (size_t i = 0; i < world->moving.count; i++) {
            const Collider *collider = world->moving.items[i];
            if (collider->body.moving) world_refresh_pawns_near(world, collider, body_bounds(&collider->body));
        }
        raise_pending_exits(world);
        has_memory = steer_pawns(world, pawn);
        pawn_wake(world, pawn);
        if (pawn_is_in_crowd(world, pawn)) has_memory &= step_among_standing_pawns(world, pawn);
        else pawn_step(world->workers, pawn);
        /* The pawn stays awake, because one that falls asleep gives up its cache. */
        pawn_wake(world, pawn);
        pawn_reindex(world, pawn);
    }
    gait_status status = end_tick(world, has_memory);
    NOTE(world, bare, CHANGE_STEP_PAWN, handle.id);
    return status;
}
