#include "tick/pawn_step.h"

#include <stdlib.h>

bool crowd_reserve(Crowd *crowd, size_t slots, bool with_updates) {
    return ARRAY_RESERVE(&crowd->proxies, slots) && ARRAY_RESERVE(&crowd->cylinders, slots) &&
           (!with_updates || ARRAY_RESERVE(&crowd->updates, slots));
}

void crowd_free(Crowd *crowd) {
    free(crowd->proxies.items);
    free(crowd->cylinders.items);
    free(crowd->updates.items);
    grid_free(&crowd->grid);
}

/* Of an unfenced neighbour at the second try: where it went, or a separating plane if it tries again too. False if it
 * needs none.
 */
static bool obstacle_after_conflict(const Mover *mover, const Proxy *own, const Proxy *other,
                                    const Neighbour *neighbour, Primitive *obstacle) {
    if (other->in_conflict) {
        double room =
            share_of_gap(neighbour->gap, -dot(own->moved, neighbour->away), dot(other->moved, neighbour->away));
        obstacle_of_plane(mover, neighbour->away, other->id, room, obstacle);
        return !is_zero(neighbour->away);
    }
    Capsule capsule = {segment_moved(other->capsule.axis, other->moved), other->capsule.radius};
    Neighbour now = neighbour_between(&own->capsule, &capsule, own->upright && other->upright);
    obstacle_of_pawn(mover, &capsule, other->id, now.gap, obstacle);
    return !is_zero(now.away);
}

static bool proxy_moves(const Proxy *proxy) {
    return proxy->velocity[0] != 0 || proxy->velocity[1] != 0 || proxy->velocity[2] != 0;
}

static void move_among(Worker *worker, size_t slot, NeighbourList nearby, SweptPath *swept) {
    const Crowd *crowd = &worker->world->crowd;
    const Proxy *own = &crowd->proxies.items[slot];
    Mover *mover = &worker->mover;
    Primitive *obstacle = worker->obstacles.items;
    for (size_t i = 0; i < nearby.count; i++) {
        const Neighbour *neighbour = &worker->neighbours.items[nearby.first + i];
        const Proxy *other = &crowd->proxies.items[neighbour->slot];
        /* What has set it back may be gone by now. */
        if (mover->state->flags & PAWN_THWARTED && neighbour->gap < own->capsule.radius / 2 && proxy_moves(other))
            state_forget_rut(mover->state);
        if (neighbour->kind == SEPARATED) {
            obstacle_of_plane(mover, with_z(neighbour->half_space, 0), other->id, neighbour->room, obstacle++);
        } else if (neighbour->kind == UNSEPARATED && own->in_conflict) {
            obstacle += obstacle_after_conflict(mover, own, other, neighbour, obstacle);
        } else if (!is_zero(neighbour->away)) {
            obstacle_of_pawn(mover, &other->capsule, other->id, neighbour->gap, obstacle++);
        }
    }
    mover->query.obstacles = worker->obstacles.items;
    mover->query.obstacle_count = (size_t)(obstacle - worker->obstacles.items);
    update_move(worker, &crowd->updates.items[slot], swept);
    if (nearby.count) note_lying(mover);
}

static void move_with_neighbours(Worker *worker, Pawn *pawn, NeighbourList nearby) {
    gait_world *world = worker->world;
    size_t slot = world_slot_of(world, pawn);
    PawnUpdate *update = &world->crowd.updates.items[slot];
    Proxy *own = &world->crowd.proxies.items[slot];
    worker_load(worker, pawn, &update->ground, &update->report);
    if (nearby.is_too_large) {
        update->plan.move = (Vec3){0, 0, update->plan.move.z};
        pawn->state.momentum = (Vec2){0, 0};
        state_set_drive(&pawn->state, (Vec2){0, 0});
    }
    if (nearby.hinders)
        separate_from_neighbours(worker, own, &worker->neighbours.items[nearby.first], nearby.count,
                                 &update->plan.move);
    if (!nearby.may_conflict) {
        move_among(worker, slot, nearby, &worker->swept);
        update_finish(worker, pawn, update, &worker->swept);
        return;
    }
    Conflict *conflict = &worker->conflicts.items[worker->conflicts.count++];
    conflict->slot = (uint32_t)slot;
    conflict->nearby = nearby;
    conflict->events = update->report.events;
    conflict->before = pawn->state;
    move_among(worker, slot, nearby, &conflict->swept);
    own->moved = sub(state_axis(&pawn->state).from, own->capsule.axis.from);
}

static bool make_room(Worker *worker, size_t pawns) {
    size_t most = pawns * MAX_NEIGHBOURS + 1;
    return ARRAY_RESERVE(&worker->neighbours, worker->neighbours.count + most) &&
           ARRAY_RESERVE(&worker->displaced, worker->displaced.count + most) &&
           ARRAY_RESERVE(&worker->obstacles, MAX_NEIGHBOURS + 1) &&
           ARRAY_RESERVE(&worker->conflicts, worker->conflicts.count + pawns);
}

void crowd_move(Worker *worker, const Batch *batch) {
    gait_world *world = worker->world;
    if (!make_room(worker, batch->count)) {
        worker->ran_out = true;
        return;
    }
    NeighbourList lists[LONGEST_SPAN];
    Batch rest;
    rest.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Pawn *pawn = batch->pawns[i];
        size_t slot = world_slot_of(world, pawn);
        if (world->crowd.proxies.items[slot].reach == 0) {
            update_end_standing(worker, pawn);
            continue;
        }
        NeighbourList *nearby = &lists[rest.count];
        *nearby = list_neighbours(worker, slot);
        nearby->hinders |= nearby->is_too_large || pawn->state.flags & (PAWN_CROWDED | PAWN_PROPPED);
        if (pawn->steady_walk.ticks) {
            if (!nearby->hinders && steady_walk_on(&pawn->state, &pawn->steady_walk)) continue;
            update_plan_in_crowd(worker, pawn, &world->crowd.updates.items[slot]);
        }
        prefetch(&world->crowd.updates.items[slot], offsetof(PawnUpdate, report.hit));
        rest.pawns[rest.count++] = pawn;
    }
    for (size_t i = 0; i < rest.count; i++) {
        Pawn *pawn = batch_take(&rest, i);
        if (lists[i].hinders ||
            !update_fast_in_crowd(worker, pawn, &world->crowd.updates.items[world_slot_of(world, pawn)]))
            move_with_neighbours(worker, pawn, lists[i]);
    }
}

static bool in_conflict(const Proxy *own, const Proxy *other) {
    Vec3 normal;
    return conflict_depth(&own->capsule, &other->capsule, own->upright && other->upright, sub(own->moved, other->moved),
                          &normal) > 0;
}

void crowd_find_conflicts(Worker *worker) {
    Proxy *proxies = worker->world->crowd.proxies.items;
    for (size_t i = 0; i < worker->conflicts.count; i++) {
        const Conflict *conflict = &worker->conflicts.items[i];
        const Neighbour *neighbours = &worker->neighbours.items[conflict->nearby.first];
        Proxy *own = &proxies[conflict->slot];
        for (size_t n = 0; n < conflict->nearby.count && !own->in_conflict && !is_zero(own->moved); n++) {
            const Proxy *other = &proxies[neighbours[n].slot];
            own->in_conflict = neighbours[n].kind == UNSEPARATED && !is_zero(other->moved) && in_conflict(own, other);
        }
    }
}

void crowd_resolve_conflicts(Worker *worker) {
    gait_world *world = worker->world;
    for (size_t i = 0; i < worker->conflicts.count; i++) {
        Conflict *conflict = &worker->conflicts.items[i];
        Pawn *pawn = &world->pawns.items[conflict->slot];
        PawnUpdate *update = &world->crowd.updates.items[conflict->slot];
        bool tries_again = world->crowd.proxies.items[conflict->slot].in_conflict;
        if (tries_again) {
            pawn->state = conflict->before;
            update->report.events = conflict->events;
        }
        worker_load(worker, pawn, &update->ground, &update->report);
        if (tries_again) move_among(worker, conflict->slot, conflict->nearby, &conflict->swept);
        update_finish(worker, pawn, update, &conflict->swept);
    }
}
