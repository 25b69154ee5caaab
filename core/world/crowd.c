#include "world/turn.h"

#include <stdlib.h>

bool crowd_reserve(Crowd *crowd, size_t slots, bool with_turns) {
    return ARRAY_RESERVE(&crowd->members, slots) && ARRAY_RESERVE(&crowd->cylinders, slots) &&
           (!with_turns || ARRAY_RESERVE(&crowd->turns, slots));
}

void crowd_free(Crowd *crowd) {
    free(crowd->members.items);
    free(crowd->cylinders.items);
    free(crowd->turns.items);
    grid_free(&crowd->grid);
}

/* Of an unfenced neighbour at the second try: where it went, or a fence if it tries again too. False if it needs none.
 */
static bool guest_after_clash(const Mover *mover, const Member *own, const Member *other, const Neighbour *neighbour,
                              Facet *guest) {
    if (other->clashes) {
        double room =
            share_of_gap(neighbour->gap, -dot(own->moved, neighbour->away), dot(other->moved, neighbour->away));
        guest_of_fence(mover, neighbour->away, other->id, room, guest);
        return !is_zero(neighbour->away);
    }
    Rod rod = {segment_moved(other->rod.axis, other->moved), other->rod.radius};
    Neighbour now = neighbour_between(&own->rod, &rod, own->upright && other->upright);
    guest_of_pawn(mover, &rod, other->id, now.gap, guest);
    return !is_zero(now.away);
}

static bool member_moves(const Member *member) {
    return member->velocity[0] != 0 || member->velocity[1] != 0 || member->velocity[2] != 0;
}

static void move_among(Worker *worker, size_t slot, Company company, Trail *trail) {
    const Crowd *crowd = &worker->world->crowd;
    const Member *own = &crowd->members.items[slot];
    Mover *mover = &worker->mover;
    Facet *guest = worker->guests.items;
    for (size_t i = 0; i < company.count; i++) {
        const Neighbour *neighbour = &worker->neighbours.items[company.first + i];
        const Member *other = &crowd->members.items[neighbour->slot];
        /* What has set it back may be gone by now. */
        if (mover->state->flags & PAWN_THWARTED && neighbour->gap < own->rod.radius / 2 && member_moves(other))
            state_forget_rut(mover->state);
        if (neighbour->kind == FENCED) {
            guest_of_fence(mover, with_z(neighbour->fence, 0), other->id, neighbour->room, guest++);
        } else if (neighbour->kind == UNFENCED && own->clashes) {
            guest += guest_after_clash(mover, own, other, neighbour, guest);
        } else if (!is_zero(neighbour->away)) {
            guest_of_pawn(mover, &other->rod, other->id, neighbour->gap, guest++);
        }
    }
    mover->space.guests = worker->guests.items;
    mover->space.guest_count = (size_t)(guest - worker->guests.items);
    turn_move(worker, &crowd->turns.items[slot], trail);
    if (company.count) note_lying(mover);
}

static void move_in_company(Worker *worker, Pawn *pawn, Company company) {
    gait_world *world = worker->world;
    size_t slot = world_slot_of(world, pawn);
    Turn *turn = &world->crowd.turns.items[slot];
    Member *own = &world->crowd.members.items[slot];
    worker_take_up(worker, pawn, &turn->ground, &turn->report);
    if (company.is_too_large) {
        turn->plan.move = (Vec3){0, 0, turn->plan.move.z};
        pawn->state.momentum = (Vec2){0, 0};
        state_set_drive(&pawn->state, (Vec2){0, 0});
    }
    if (company.hinders) jostle(worker, own, &worker->neighbours.items[company.first], company.count, &turn->plan.move);
    if (!company.may_clash) {
        move_among(worker, slot, company, &worker->trail);
        turn_finish(worker, pawn, turn, &worker->trail);
        return;
    }
    Encounter *encounter = &worker->encounters.items[worker->encounters.count++];
    encounter->slot = (uint32_t)slot;
    encounter->company = company;
    encounter->deeds = turn->report.deeds;
    encounter->before = pawn->state;
    move_among(worker, slot, company, &encounter->trail);
    own->moved = sub(state_axis(&pawn->state).from, own->rod.axis.from);
}

static bool make_room(Worker *worker, size_t pawns) {
    size_t most = pawns * MAX_NEIGHBOURS + 1;
    return ARRAY_RESERVE(&worker->neighbours, worker->neighbours.count + most) &&
           ARRAY_RESERVE(&worker->jostled, worker->jostled.count + most) &&
           ARRAY_RESERVE(&worker->guests, MAX_NEIGHBOURS + 1) &&
           ARRAY_RESERVE(&worker->encounters, worker->encounters.count + pawns);
}

void crowd_move(Worker *worker, const Batch *batch) {
    gait_world *world = worker->world;
    if (!make_room(worker, batch->count)) {
        worker->ran_out = true;
        return;
    }
    Company companies[LONGEST_SPAN];
    Batch rest;
    rest.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Pawn *pawn = batch->pawns[i];
        size_t slot = world_slot_of(world, pawn);
        if (world->crowd.members.items[slot].reach == 0) {
            turn_end_standing(worker, pawn);
            continue;
        }
        Company *company = &companies[rest.count];
        *company = list_neighbours(worker, slot);
        company->hinders |= company->is_too_large || pawn->state.flags & (PAWN_CROWDED | PAWN_PROPPED);
        if (pawn->cruise.ticks) {
            if (!company->hinders && cruise_on(&pawn->state, &pawn->cruise)) continue;
            turn_plan_in_crowd(worker, pawn, &world->crowd.turns.items[slot]);
        }
        prefetch(&world->crowd.turns.items[slot], offsetof(Turn, report.hit));
        rest.pawns[rest.count++] = pawn;
    }
    for (size_t i = 0; i < rest.count; i++) {
        Pawn *pawn = batch_take(&rest, i);
        if (companies[i].hinders ||
            !turn_glide_in_crowd(worker, pawn, &world->crowd.turns.items[world_slot_of(world, pawn)]))
            move_in_company(worker, pawn, companies[i]);
    }
}

static bool clashes(const Member *own, const Member *other) {
    Vec3 normal;
    return depth_of_clash(&own->rod, &other->rod, own->upright && other->upright, sub(own->moved, other->moved),
                          &normal) > 0;
}

void crowd_find_clashes(Worker *worker) {
    Member *members = worker->world->crowd.members.items;
    for (size_t i = 0; i < worker->encounters.count; i++) {
        const Encounter *encounter = &worker->encounters.items[i];
        const Neighbour *neighbours = &worker->neighbours.items[encounter->company.first];
        Member *own = &members[encounter->slot];
        for (size_t n = 0; n < encounter->company.count && !own->clashes && !is_zero(own->moved); n++) {
            const Member *other = &members[neighbours[n].slot];
            own->clashes = neighbours[n].kind == UNFENCED && !is_zero(other->moved) && clashes(own, other);
        }
    }
}

void crowd_settle_clashes(Worker *worker) {
    gait_world *world = worker->world;
    for (size_t i = 0; i < worker->encounters.count; i++) {
        Encounter *encounter = &worker->encounters.items[i];
        Pawn *pawn = &world->pawns.items[encounter->slot];
        Turn *turn = &world->crowd.turns.items[encounter->slot];
        bool tries_again = world->crowd.members.items[encounter->slot].clashes;
        if (tries_again) {
            pawn->state = encounter->before;
            turn->report.deeds = encounter->deeds;
        }
        worker_take_up(worker, pawn, &turn->ground, &turn->report);
        if (tries_again) move_among(worker, encounter->slot, encounter->company, &encounter->trail);
        turn_finish(worker, pawn, turn, &encounter->trail);
    }
}
