/* The tick: colliders move, pawns take their turns on all threads, and the events are gathered. */
#include "world/turn.h"

/* With fewer pawns at work, to wake the other threads takes longer than to do without them. */
enum { FEW_PAWNS = 256, LARGE_CROWD = 20000 };

OUT_OF_LINE static bool is_stirred(const gait_world *world, size_t slot) {
    Bounds bounds = surroundings_of(world->crowd.members.items[slot].rod);
    return box_tree_meets(&world->scene.moving, bounds) || box_tree_meets(&world->moving_triggers, bounds);
}

/* What a sleeper tells the crowd stands until it wakes. Its cache would not: things may come near and stop. */
OUT_OF_LINE static void fall_asleep(gait_world *world, size_t slot) {
    Pawn *pawn = &world->pawns.items[slot];
    crowd_enlist(&world->crowd, slot, pawn, pawn->tuning, (Vec3){0, 0, 0}, world->dt);
    vicinity_forget(&pawn->vicinity);
    world->alertness.items[slot] = ASLEEP;
}

static bool has_turn(gait_world *world, size_t slot) {
    const uint8_t *alertness = &world->alertness.items[slot];
    if (*alertness == AWAKE) return true;
    if (*alertness == DROWSY) fall_asleep(world, slot);
    return *alertness == ASLEEP && world->moving.count && is_stirred(world, slot);
}

static void begin_turns(void *context, int member) {
    gait_world *world = context;
    Worker *worker = &world->workers[member];
    for (Span span; team_claim(world->team, member, &span);) {
        Batch alone, in_crowd;
        alone.count = in_crowd.count = 0;
        for (size_t slot = span.first; slot < span.end; slot++) {
            if (!has_turn(world, slot)) continue;
            Pawn *pawn = &world->pawns.items[slot];
            if (world->colliding_pawns > 1) world->crowd.cylinders.items[slot] = NO_CYLINDER;
            batch_add(pawn_is_in_crowd(world, pawn) ? &in_crowd : &alone, pawn);
        }
        worker->busy_pawns += alone.count + in_crowd.count;
        if (alone.count) turns_take_alone(worker, &alone);
        for (size_t i = 0; i < in_crowd.count; i++) turn_begin_in_crowd(worker, in_crowd.pawns[i]);
    }
}

/* A crowd that outgrows the processor's cache is taken in order of place, so that each pawn finds its neighbours there.
 */
static bool goes_by_place(const gait_world *world) { return world->crowd.grid.count > LARGE_CROWD; }

static void move_crowd(void *context, int member) {
    gait_world *world = context;
    const Crowd *crowd = &world->crowd;
    bool by_place = goes_by_place(world);
    for (Span span; team_claim(world->team, member, &span);) {
        Batch waiting;
        waiting.count = 0;
        for (size_t place = span.first; place < span.end; place++) {
            size_t slot = by_place ? (size_t)crowd->grid.sorted.index[place] : place;
            if (world->alertness.items[slot] != WAITING) continue;
            world->alertness.items[slot] = AWAKE;
            if (by_place) {
                prefetch(&crowd->members.items[slot], sizeof(Member));
                prefetch(&crowd->cylinders.items[slot], sizeof(Cylinder));
            }
            batch_add(&waiting, &world->pawns.items[slot]);
        }
        crowd_move(&world->workers[member], &waiting);
    }
}

static void find_clashes(void *context, int member) { crowd_find_clashes(&((gait_world *)context)->workers[member]); }
static void settle_clashes(void *context, int member) {
    crowd_settle_clashes(&((gait_world *)context)->workers[member]);
}

static void tell_jostled(gait_world *world, const Worker *worker) {
    for (size_t i = 0; i < worker->jostled.count; i++) {
        Pawn *pawn = &world->pawns.items[worker->jostled.items[i]];
        pawn->state.flags |= PAWN_CROWDED;
        pawn_wake(world, pawn);
    }
}

/* False when memory runs out. */
static bool take_turns(gait_world *world) {
    size_t slots = world_slot_count(world), waiting = 0;
    const Worker *workers = world->workers, *end = workers + world->def.threads;
    team_run(world->team, world->busy_pawns < FEW_PAWNS && slots < 16 * (size_t)FEW_PAWNS, slots, begin_turns, world);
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
    team_run(world->team, alone, goes_by_place(world) ? world->crowd.grid.count : slots, move_crowd, world);
    team_run(world->team, alone, 0, find_clashes, world);
    team_run(world->team, alone, 0, settle_clashes, world);
    for (const Worker *worker = workers; worker < end; worker++) tell_jostled(world, worker);
    return true;
}

/* A follower aims at where the other will be when the tick ends, and gives up on one that has been removed. */
static void aim_followers(gait_world *world) {
    world->has_followers = false;
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        Pawn *pawn = &world->pawns.items[slot];
        if (world->alertness.items[slot] != AWAKE || !(pawn->state.flags & PAWN_HAS_GOAL) ||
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

static void raise_partings(gait_world *world) {
    for (size_t i = 0; i < world->partings.count; i++) {
        Parting parting = world->partings.items[i];
        gait_pawn pawn = {parting.pawn_id, roster_generation(&world->pawn_roster, parting.pawn_id)};
        raise_event(world->workers, pawn, GAIT_EVENT_EXIT)->collider =
            (gait_collider){parting.collider_id, roster_generation(&world->collider_roster, parting.collider_id)};
    }
    world->partings.count = 0;
}

static bool ready_workers(gait_world *world) {
    for (Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
        worker->events.count = worker->neighbours.count = worker->encounters.count = worker->jostled.count = 0;
        worker->drifters.count = worker->pushed.count = worker->busy_pawns = worker->waiting_pawns = 0;
        worker->world_is_plain = !world->moving.count && !world->surface_count && !world->volume_count;
        worker->ran_out = worker->scratch.ran_out = false;
        worker->allows_cruising = worker->world_is_plain && !world->trigger_count;
        if (!ARRAY_RESERVE(&worker->events, 1)) return false;
    }
    return crowd_reserve(&world->crowd, world_slot_count(world), world->colliding_pawns > 1);
}

gait_status gait_world_step(gait_world *world) {
    world_tell_changes(world);
    bool whole = ready_workers(world) && colliders_advance(world);
    if (whole) {
        raise_partings(world);
        if (world->has_followers) aim_followers(world);
        whole = take_turns(world);
        colliders_end_tick(world);
    }
    whole &= gather_events(world);
    for (int i = 0; i < world->def.threads; i++) whole &= !world->workers[i].ran_out;
    if (world->busy_pawns) world->pawn_index_is_fresh = false;
    world->tick++;
    NOTE(world, step, world);
    return whole ? GAIT_OK : FAIL_NO_MEMORY(&world->error);
}
