/* The tick: colliders move, pawns take their turns on all threads, and the events are gathered. */
#include "tick/pawn_step.h"

/* With fewer pawns at work, to wake the other threads takes longer than to do without them. */
enum { FEW_PAWNS = 256, LARGE_CROWD = 20000 };

OUT_OF_LINE static bool is_stirred(const gait_world *world, size_t slot) {
    Bounds bounds = surroundings_of(world->crowd.proxies.items[slot].capsule);
    return box_tree_meets(&world->scene.moving, bounds) || box_tree_meets(&world->moving_triggers, bounds);
}

/* What a sleeper tells the crowd stands until it wakes. Its cache would not: things may come near and stop. */
OUT_OF_LINE static void fall_asleep(gait_world *world, size_t slot) {
    Pawn *pawn = &world->pawns.items[slot];
    crowd_set_proxy(&world->crowd, slot, pawn, pawn->tuning, (Vec3){0, 0, 0}, world->dt);
    cache_invalidate(&pawn->cache);
    world->sleep_states.items[slot] = ASLEEP;
}

static bool needs_update(gait_world *world, size_t slot) {
    const uint8_t *sleep_states = &world->sleep_states.items[slot];
    if (*sleep_states == AWAKE) return true;
    if (*sleep_states == DROWSY) fall_asleep(world, slot);
    return *sleep_states == ASLEEP && world->moving.count && is_stirred(world, slot);
}

static void begin_updates(void *context, int thread) {
    gait_world *world = context;
    Worker *worker = &world->workers[thread];
    for (Span span; thread_pool_claim(world->thread_pool, thread, &span);) {
        Batch alone, in_crowd;
        alone.count = in_crowd.count = 0;
        for (size_t slot = span.first; slot < span.end; slot++) {
            if (!needs_update(world, slot)) continue;
            Pawn *pawn = &world->pawns.items[slot];
            if (world->colliding_pawns > 1) world->crowd.cylinders.items[slot] = NO_CYLINDER;
            batch_add(pawn_is_in_crowd(world, pawn) ? &in_crowd : &alone, pawn);
        }
        worker->busy_pawns += alone.count + in_crowd.count;
        if (alone.count) update_alone(worker, &alone);
        for (size_t i = 0; i < in_crowd.count; i++) update_begin_in_crowd(worker, in_crowd.pawns[i]);
    }
}

/* A crowd that outgrows the processor's cache is taken in order of place, so that each pawn finds its neighbours there.
 */
static bool goes_by_place(const gait_world *world) { return world->crowd.grid.count > LARGE_CROWD; }

static void move_crowd(void *context, int thread) {
    gait_world *world = context;
    const Crowd *crowd = &world->crowd;
    bool by_place = goes_by_place(world);
    for (Span span; thread_pool_claim(world->thread_pool, thread, &span);) {
        Batch waiting;
        waiting.count = 0;
        for (size_t place = span.first; place < span.end; place++) {
            size_t slot = by_place ? (size_t)crowd->grid.sorted.index[place] : place;
            if (world->sleep_states.items[slot] != WAITING) continue;
            world->sleep_states.items[slot] = AWAKE;
            if (by_place) {
                prefetch(&crowd->proxies.items[slot], sizeof(Proxy));
                prefetch(&crowd->cylinders.items[slot], sizeof(Cylinder));
            }
            batch_add(&waiting, &world->pawns.items[slot]);
        }
        crowd_move(&world->workers[thread], &waiting);
    }
}

static void find_conflicts(void *context, int thread) {
    crowd_find_conflicts(&((gait_world *)context)->workers[thread]);
}
static void resolve_conflicts(void *context, int thread) {
    crowd_resolve_conflicts(&((gait_world *)context)->workers[thread]);
}

static void wake_displaced(gait_world *world, const Worker *worker) {
    for (size_t i = 0; i < worker->displaced.count; i++) {
        Pawn *pawn = &world->pawns.items[worker->displaced.items[i]];
        pawn->state.flags |= PAWN_CROWDED;
        pawn_wake(world, pawn);
    }
}

/* False when memory runs out. */
static bool update_pawns(gait_world *world) {
    size_t slots = world_slot_count(world), waiting = 0;
    const Worker *workers = world->workers, *end = workers + world->def.threads;
    thread_pool_run(world->thread_pool, world->busy_pawns < FEW_PAWNS && slots < 16 * (size_t)FEW_PAWNS, slots,
                    begin_updates, world);
    world->busy_pawns = 0;
    for (const Worker *worker = workers; worker < end; worker++) {
        world->busy_pawns += worker->busy_pawns;
        waiting += worker->waiting_pawns;
    }
    if (waiting == 0) return true;
    bool has_grid = crowd_pass_on_pushes(world) && crowd_line_up(world), alone = waiting < 2 * (size_t)FEW_PAWNS;
    if (!has_grid) {
        world_wake_all(world);
        return false;
    }
    thread_pool_run(world->thread_pool, alone, goes_by_place(world) ? world->crowd.grid.count : slots, move_crowd,
                    world);
    thread_pool_run(world->thread_pool, alone, 0, find_conflicts, world);
    thread_pool_run(world->thread_pool, alone, 0, resolve_conflicts, world);
    for (const Worker *worker = workers; worker < end; worker++) wake_displaced(world, worker);
    return true;
}

/* A follower aims at where the other will be when the tick ends, and gives up on one that has been removed. */
static void aim_followers(gait_world *world) {
    world->has_followers = false;
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        Pawn *pawn = &world->pawns.items[slot];
        if (world->sleep_states.items[slot] != AWAKE || !(pawn->state.flags & PAWN_HAS_GOAL) ||
            !pawn->state.rare.goal.pawn_id)
            continue;
        Goal *goal = &pawn->state.rare.goal;
        const Pawn *leader = world_pawn(world, goal->pawn_id);
        if (leader) {
            goal->velocity = state_to_world(&leader->state, leader->state.velocity);
            goal->position = along(pawn_position(leader), goal->velocity, world->dt);
            if (pawns_block(pawn, leader))
                goal->within = greater(goal->within, pawn->state.radius + leader->state.radius + 2 * SKIN);
            world->has_followers = true;
        } else {
            state_drop_goal(&pawn->state);
            pawn->state.input = (Vec3){0, 0, 0};
            raise_event(world->workers, pawn_handle(pawn), GAIT_EVENT_ARRIVE);
        }
    }
}

static void raise_pending_exits(gait_world *world) {
    for (size_t i = 0; i < world->pending_exits.count; i++) {
        PendingExit pending = world->pending_exits.items[i];
        gait_pawn pawn = {pending.pawn_id, handles_generation(&world->pawn_handles, pending.pawn_id)};
        raise_event(world->workers, pawn, GAIT_EVENT_EXIT)->collider =
            (gait_collider){pending.collider_id, handles_generation(&world->collider_handles, pending.collider_id)};
    }
    world->pending_exits.count = 0;
}

static bool ready_workers(gait_world *world) {
    for (Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
        worker->events.count = worker->neighbours.count = worker->conflicts.count = worker->displaced.count = 0;
        worker->inherited_moves.count = worker->pushed.count = worker->busy_pawns = worker->waiting_pawns = 0;
        worker->world_is_plain = !world->moving.count && !world->surface_count && !world->volume_count;
        worker->ran_out = worker->scratch.ran_out = false;
        worker->allows_steady_walk = worker->world_is_plain && !world->trigger_count;
        if (!ARRAY_RESERVE(&worker->events, 1)) return false;
    }
    return crowd_reserve(&world->crowd, world_slot_count(world), world->colliding_pawns > 1);
}

gait_status gait_world_step(gait_world *world) {
    world_tell_changes(world);
    bool whole = ready_workers(world) && colliders_advance(world);
    if (whole) {
        raise_pending_exits(world);
        if (world->has_followers) aim_followers(world);
        whole = update_pawns(world);
        colliders_end_tick(world);
    }
    whole &= gather_events(world);
    for (int i = 0; i < world->def.threads; i++) whole &= !world->workers[i].ran_out;
    if (world->busy_pawns) world->pawn_index_is_fresh = false;
    world->tick++;
    NOTE(world, step, world);
    return whole ? GAIT_OK : FAIL_NO_MEMORY(&world->error);
}
