#include "tick/early_move.h"

#include "movement/modes/modes.h"
#include "movement/movement.h"
#include "movement/recovery.h"
#include "tick/pawn_step.h"

#include <string.h>

enum { MAX_TOWER = 64 }; /* pawns that stand on each other and are carried */

typedef struct Round {
    gait_world *world;
    Worker *worker;
    double longest; /* cm that any pawn has gone, which is how far out of date the grid may be */
} Round;

EarlyMove *early_move_join(gait_world *world, size_t slot) {
    EarlyMove *early = &world->early_moves.items[slot];
    if (early->has_joined) return early;
    early->has_joined = true;
    Pawn *pawn = &world->pawns.items[slot];
    PawnUpdate *update = &world->updates.items[slot];
    if (world->sleep_states.items[slot] != WAITING || pawn->steady_walk.ticks) pawn_plan(world->workers, pawn, update);
    update->is_eligible = update->was_idle = false;
    world->sleep_states.items[slot] = WAITING;
    world->keys.items[world->keys.count++] = slot;
    return early;
}

/* Whether the pawn stands on the other, or on a pawn that does. */
static bool is_carried_by(const gait_world *world, size_t slot, size_t other) {
    for (int i = 0; i < MAX_TOWER && world->early_moves.items[slot].carrier; i++) {
        slot = world->early_moves.items[slot].carrier - 1;
        if (slot == other) return true;
    }
    return false;
}

/* A pawn that comes down on a moving one is carried for this tick, and takes that way back in its own move. So it meets
 * the head where that really is, and neither is in the other's way. */
static void find_landing(gait_world *world, size_t slot) {
    const Pawn *pawn = &world->pawns.items[slot];
    const Proxy *proxies = world->crowd.proxies.items, *own = &proxies[slot];
    EarlyMove *early = &world->early_moves.items[slot];
    Vec3 move = state_to_world(&pawn->state, world->updates.items[slot].plan.move);
    Blockers near;
    find_blockers(&world->workers->crowd, own, &world->crowd.cylinders.items[slot], &near);
    for (size_t i = 0; i < near.count && !early->floor_id; i++) {
        size_t below = (size_t)near.slots[i];
        const Pawn *other = &world->pawns.items[below];
        if (other->tuning->standable == 0 || world->sleep_states.items[below] != WAITING) continue;
        Vec3 other_move = state_to_world(&other->state, world->updates.items[below].plan.move), normal;
        if (is_zero(other_move)) continue;
        /* It counts from a little above, where the head could already get in its way. */
        Vec3 way = along(sub(move, other_move), state_to_world(&pawn->state, (Vec3){0, 0, -1}), length(other_move));
        if (conflict_depth(&own->capsule, &proxies[below].capsule, false, way, &normal) <= 0) continue;
        if (state_from_world(&pawn->state, normal).z < pawn->tuning->cos_slope) continue;
        early->floor_id = other->id;
        early->is_landing = true;
    }
}

bool early_moves_begin(gait_world *world, const Pawn *only) {
    size_t slots = world_slot_count(world);
    if (!ARRAY_RESERVE(&world->early_moves, slots) || !ARRAY_RESERVE(&world->keys, slots)) return false;
    EarlyMove *moves = memset(world->early_moves.items, 0, slots * sizeof(EarlyMove));
    world->keys.count = 0;
    size_t moving_standables = 0;
    for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
        moving_standables += worker->moving_standables;
        for (size_t i = 0; i < worker->riders.count; i++)
            moves[worker->riders.items[i].slot].floor_id = worker->riders.items[i].floor_id;
    }
    for (size_t slot = 0; moving_standables && !only && slot < slots; slot++)
        if (world->sleep_states.items[slot] == WAITING && world->pawns.items[slot].state.mode == GAIT_FALLING)
            find_landing(world, slot);
    for (size_t slot = slots; slot-- > 0;) {
        if (!moves[slot].floor_id) continue;
        early_move_join(world, slot);
        const Pawn *floor = world_pawn(world, moves[slot].floor_id);
        if (only || !floor || floor->tuning->standable == 0 || !pawns_block(floor, &world->pawns.items[slot])) continue;
        size_t below = world_slot_of(world, floor);
        if (below == slot || is_carried_by(world, below, slot)) continue;
        EarlyMove *carrier = early_move_join(world, below);
        moves[slot].carrier = (uint32_t)below + 1;
        moves[slot].next_rider = carrier->first_rider;
        carrier->first_rider = (uint32_t)slot + 1;
    }
    return true;
}

/* Publishes the pawn where it is now, about to go by `move`. */
static void publish(Round *round, size_t slot, Vec3 move) {
    gait_world *world = round->world;
    const Pawn *pawn = &world->pawns.items[slot];
    pawn_set_proxy(world, pawn, pawn->tuning, move);
    round->longest = greater(round->longest, length(sub(pawn_position(pawn), world->updates.items[slot].start)));
}

/* Lists the pawn's neighbours as standing still. It leaves out its riders unless `meets_riders`, and the pawn in the
 * slot `passed`. Then it loads the worker's mover. */
static NeighbourList list_neighbours(Round *round, size_t slot, Vec3 move, bool meets_riders, size_t passed) {
    gait_world *world = round->world;
    CrowdQuery *query = &round->worker->crowd;
    publish(round, slot, move);
    world->crowd.proxies.items[slot].reach += (float)(length(move) + SKIN);
    Cylinder *cylinder = &world->crowd.cylinders.items[slot];
    float more = (float)(round->longest + length(move));
    *cylinder =
        (Cylinder){cylinder->x, cylinder->y, cylinder->radius + more, cylinder->low - more, cylinder->high + more};
    query->neighbours.count = 0;
    crowd_search(&world->crowd, query->kernels, slot, cylinder);
    NeighbourList list = crowd_list_neighbours(query, slot);
    size_t count = list.count;
    list.count = 0;
    for (size_t i = 0; i < count; i++) {
        Neighbour neighbour = query->neighbours.items[i];
        if (neighbour.slot == passed || (!meets_riders && is_carried_by(world, neighbour.slot, slot))) continue;
        neighbour.kind = STANDING;
        query->neighbours.items[list.count++] = neighbour;
    }
    PawnUpdate *update = &world->updates.items[slot];
    worker_load(round->worker, &world->pawns.items[slot], &update->ground, &update->report);
    return list;
}

static void put_feet(Round *round, size_t slot, Vec3 feet) {
    PawnState *state = &round->world->pawns.items[slot].state;
    ground_state_shift(&state->ground, sub(feet, state->feet));
    state->feet = feet;
    state_forget_stall(state);
    publish(round, slot, (Vec3){0, 0, 0});
}

/* Takes the riders of a pawn along by the `way` that it has just gone, as far as walls and other pawns let them. It is
 * false if that leaves one of them in the pawn. */
static bool carry_riders(Round *round, size_t carrier, Vec3 way, int depth) {
    gait_world *world = round->world;
    Worker *worker = round->worker;
    const Capsule below = world->crowd.proxies.items[carrier].capsule,
                  before = {segment_moved(below.axis, negate(way)), below.radius};
    bool has_room = true;
    if (is_zero(way) || depth == MAX_TOWER) return true;
    for (uint32_t next = world->early_moves.items[carrier].first_rider; next;
         next = world->early_moves.items[next - 1].next_rider) {
        size_t slot = next - 1;
        Pawn *pawn = &world->pawns.items[slot];
        if (pawn->state.flags & PAWN_CRUSHED) {
            has_room = false;
            continue;
        }
        Capsule own = pawn_capsule(pawn);
        double gap = neighbour_between(&own, &before, false).gap;
        Vec3 start = pawn_position(pawn), own_way = state_from_world(&pawn->state, way);
        NeighbourList list = list_neighbours(round, slot, own_way, false, carrier);

        /* The sweep works on a copy of the state, since the walls that it meets are not the pawn's own doing. */
        Mover *mover = &worker->mover;
        PawnState copy = pawn->state;
        mover->state = &copy;
        mover->report = &(Report){0};
        crowd_set_obstacles(&worker->crowd, mover, slot, list);
        if (movement_move_by(mover, own_way, true)) {
            obstacle_of_pawn(mover, &below, 0, gap, &worker->crowd.obstacles.items[mover->query.obstacle_count]);
            worker->crowd.obstacles.items[mover->query.obstacle_count++].tag.bits |= PRIMITIVE_CAN_STEP;
            has_room &= push_out(mover, &(Pushers){0});
            mover_store(mover, 0);
        }
        put_feet(round, slot, copy.feet);
        has_room &= carry_riders(round, slot, sub(pawn_position(pawn), start), depth + 1);
    }
    return has_room;
}

/* How far up the pawn's riders must go to be on its head again, if it has stood up or grown into them. */
static Vec3 growth_under_riders(const gait_world *world, size_t carrier) {
    const EarlyMove *moves = world->early_moves.items;
    const PawnState *below = &world->pawns.items[carrier].state;
    const Vec3 up = {0, 0, 1}, head = raised(below->feet, below->height - below->radius);
    double lift = 0;
    for (uint32_t next = moves[carrier].first_rider; next; next = moves[next - 1].next_rider) {
        const Pawn *pawn = &world->pawns.items[next - 1];
        Capsule rider = pawn_capsule(pawn);
        Vec3 apart = sub(state_from_world(below, rider.axis.from), head);
        double across = flat_length(flat(apart)), touching = below->radius + rider.radius;
        double on_top = sqrt(greater(0, square(touching) - square(across)));
        /* One that leans on its side or its foot, as in a wedge, is not on its head. */
        bool is_upright = same(state_to_world(&pawn->state, up), state_to_world(below, up));
        bool is_over_floor = on_top > touching * pawn->tuning->cos_slope && apart.z > 2 * below->radius - below->height;
        if (!moves[next - 1].is_landing && is_upright && is_over_floor && apart.z < on_top - SKIN)
            lift = greater(lift, sqrt(square(touching + SKIN) - square(across)) - apart.z);
    }
    return state_to_world(below, scale(up, lift));
}

/* Notes where the riders of a pawn are, or puts them back there. */
static void mark_riders(Round *round, size_t carrier, bool puts_back, int depth) {
    EarlyMove *moves = round->world->early_moves.items;
    for (uint32_t next = moves[carrier].first_rider; next && depth < MAX_TOWER; next = moves[next - 1].next_rider) {
        if (puts_back) put_feet(round, next - 1, moves[next - 1].mark);
        else moves[next - 1].mark = round->world->pawns.items[next - 1].state.feet;
        mark_riders(round, next - 1, puts_back, depth + 1);
    }
}

static void try_move(Round *round, size_t slot, bool meets_riders) {
    Worker *worker = round->worker;
    Mover *mover = &worker->mover;
    Plan *plan = &round->world->updates.items[slot].plan;
    NeighbourList list = list_neighbours(round, slot, plan->move, meets_riders, NO_SLOT);
    /* One that is being shoved back does not step aside, as it would for a pawn that it meets head on. */
    float *wish = round->world->crowd.proxies.items[slot].wish;
    if (!flat_is_zero(round->world->early_moves.items[slot].shove)) wish[0] = wish[1] = wish[2] = 0;
    crowd_depenetrate(&worker->crowd, mover, slot, list, &plan->move);
    if (state_stands_on_pawn(mover->state) && !(mover->state->flags & PAWN_CRUSHED)) {
        /* Its floor may have shrunk, gone or moved from under it. */
        crowd_set_obstacles(&worker->crowd, mover, slot, list);
        check_ground(mover);
        mover_store(mover, SLACK);
    }
    pawn_move_among_neighbours(worker, slot, list, &worker->swept);
    publish(round, slot, (Vec3){0, 0, 0});
}

/* A rider that leaves its pawn keeps that one's velocity, as it would a moving collider's. */
static void leave_carrier(gait_world *world, size_t slot, Vec3 velocity) {
    PawnState *state = &world->pawns.items[slot].state;
    bool is_on_pawn = state_stands_on_pawn(state), has_landed = world->updates.items[slot].report.events & DID_LAND;
    if (is_on_pawn && !has_landed) return;
    state->momentum = flat_add(state->momentum, flat(velocity));
    if (state->mode == GAIT_FALLING) state->rise += velocity.z;
}

static void move_with_riders(Round *round, size_t slot, int depth) {
    gait_world *world = round->world;
    Worker *worker = round->worker;
    Pawn *pawn = &world->pawns.items[slot];
    PawnUpdate *update = &world->updates.items[slot];
    EarlyMove *early = &world->early_moves.items[slot];
    early->has_moved = true;
    if (!crowd_query_reserve(&worker->crowd, 2)) {
        worker->ran_out = true;
        return;
    }

    /* Colliders, or a script, may have moved it already. What its own carrier has done, its riders have had too. */
    Vec3 ridden = state_from_world(&pawn->state, sub(pawn_position(pawn), early->planned_at));
    carry_riders(round, slot, sub(early->planned_at, update->start), 0);
    carry_riders(round, slot, growth_under_riders(world, slot), 0);

    /* It first moves as if its riders were not there. If they then find no room, they are in its way after all. */
    Plan own_plan = update->plan, plan = own_plan;
    plan.surface_velocity = flat_add(plan.surface_velocity, early->shove);
    if (early->is_landing) {
        plan.move = sub(plan.move, ridden);
        plan.inherited = add(plan.inherited, ridden);
    } else {
        plan.floor = along(plan.floor, ridden, 1 / world->dt);
    }
    update->plan = plan;
    const PawnState before = pawn->state;
    const Report report = update->report;
    Vec3 start = pawn_position(pawn);
    mark_riders(round, slot, false, 0);
    try_move(round, slot, false);
    if (!carry_riders(round, slot, sub(pawn_position(pawn), start), 0)) {
        mark_riders(round, slot, true, 0);
        pawn->state = before;
        update->plan = plan;
        update->report = report;
        try_move(round, slot, true);
    }
    publish(round, slot, (Vec3){0, 0, 0});

    /* A shove gives no momentum, even over an edge. */
    update->plan = own_plan;
    if (early->carrier && !early->is_landing) leave_carrier(world, slot, scale(ridden, 1 / world->dt));
    worker_load(worker, pawn, &update->ground, &update->report);
    pawn_finish(worker, pawn, update, &worker->swept);
    crowd_hold_still(&world->crowd, slot);
    for (uint32_t next = early->first_rider; next && depth < MAX_TOWER;
         next = world->early_moves.items[next - 1].next_rider)
        move_with_riders(round, next - 1, depth + 1);
}

bool early_moves_make(gait_world *world, const Pawn *only) {
    Round round = {world, world->workers, 0};
    EarlyMove *moves = world->early_moves.items;
    uint64_t *keys = world->keys.items;
    if (world->keys.count == 0) return true;
    for (size_t i = 0; i < world->keys.count; i++) {
        moves[keys[i]].planned_at = pawn_position(&world->pawns.items[keys[i]]);
        keys[i] |= (uint64_t)(UINT32_MAX - moves[keys[i]].depth) << 32;
    }
    sort_keys(keys, world->keys.count);
    for (size_t i = 0; i < world->keys.count; i++) {
        while (!moves[(uint32_t)keys[i]].has_moved) {
            size_t slot = (uint32_t)keys[i];
            for (int k = 0; k < MAX_TOWER && moves[slot].carrier && !moves[moves[slot].carrier - 1].has_moved; k++)
                slot = moves[slot].carrier - 1;
            move_with_riders(&round, slot, 0);
        }
    }
    round.worker->crowd.neighbours.count = 0;
    return only || world_build_grid(world);
}
