#include "world/turn.h"

#include <stdlib.h>

#define LEAST_ROOM (2 * TIE - SLACK) /* cm before a guest's skin: as far into it as a pawn can be and not touch */
#define CLEARANCE (SKIN - 3 * SLACK) /* cm between two pawns under which their paths clash */

enum { MAX_APPROACHES = 8 };

bool crowd_reserve(Crowd *crowd, size_t slots, bool with_turns) {
    return ARRAY_RESERVE(&crowd->members, slots) && ARRAY_RESERVE(&crowd->boxes, slots) &&
           (!with_turns || ARRAY_RESERVE(&crowd->turns, slots));
}

void crowd_free(Crowd *crowd) {
    free(crowd->members.items);
    free(crowd->boxes.items);
    free(crowd->turns.items);
    grid_free(&crowd->grid);
}

/* A walker goes no further across than it means to. In the air, a steep face turns a fall into a way across. */
static double reach_of(const PawnState *state, const Tuning *tuning, Vec3 move, double dt) {
    const double most_deflection = 4;
    double reach = flat_length(flat(move));
    if (state->flags & PAWN_CROWDED) reach = greater(reach, tuning->max_speed * dt) + SKIN;
    if (state->mode == GAIT_WALKING) return reach;
    return (reach + fabs(move.z)) * clamp(1.5 / tuning->tan_slope, 1.5, most_deflection);
}

void crowd_enlist(Crowd *crowd, size_t slot, const Pawn *pawn, const Tuning *tuning, Vec3 move, double dt) {
    const PawnState *state = &pawn->state;
    double reach = state->mode == GAIT_CUSTOM || state->flags & PAWN_CRUSHED ? 0 : reach_of(state, tuning, move, dt);
    crowd->members.items[slot] = (Member){.rod = pawn_rod(pawn),
                                          .reach = (float)reach,
                                          .id = pawn->id,
                                          .layer_bit = 1U << pawn->layer,
                                          .ignores = pawn->ignores,
                                          .upright = !(state->flags & PAWN_TILTED),
                                          .pressure = reach > 0 ? pressure_of(state) : 0,
                                          .hung = state_is_hung(state)};
    double steps = reach > 0 ? 1 + reach / (state->radius * STRIDE) : 0, across = state->radius + SKIN + reach;
    double upward =
        state->radius + SKIN + reach * (1 + tuning->tan_slope) + steps * greater(tuning->step_up, tuning->step_down);
    Bounds bounds = {sub(state->feet, (Vec3){across, across, upward - state->radius}),
                     add(state->feet, (Vec3){across, across, upward + state->height - state->radius})};
    crowd->boxes.items[slot] =
        pawn->collides ? float_bounds(frame_bounds_to_world(state_frame(state), bounds)) : NO_BOX;
}

Neighbour neighbour_between(const Rod *own, const Rod *other, bool both_upright) {
    Vec3 apart = sub(own->axis.from, other->axis.from);
    if (both_upright) {
        apart.z = greater(0, own->axis.from.z - other->axis.to.z) + lesser(0, own->axis.to.z - other->axis.from.z);
    } else {
        Segment link = shortest_link(other->axis, own->axis);
        apart = sub(link.to, link.from);
    }
    double distance = length(apart);
    return (Neighbour){scale(apart, distance > SLACK ? 1 / distance : 0), distance - (own->radius + other->radius), 0,
                       true};
}

Facet guest_of_pawn(const Mover *mover, Rod rod, uint32_t id, double gap) {
    Segment axis = {space_from_world(&mover->space, rod.axis.from), space_from_world(&mover->space, rod.axis.to)};
    return (Facet){{.rod = {axis, rod.radius + lesser(0, gap - SKIN - LEAST_ROOM)}}, {id, FACET_ROUND | FACET_PAWN}};
}

/* A triangle so large that it is a plane to the mover, `room` ahead of its skin. */
static Facet fence(const Mover *mover, const Member *own, const Neighbour *neighbour, uint32_t id, double room) {
    const Space *space = &mover->space;
    Vec3 normal = space_from_world(space, neighbour->away), u = perpendicular(normal), v = cross(normal, u);
    Vec3 centre = along(raised(mover->at, normal.z < 0 ? space->height : 0), normal,
                        -(space->radius + greater(room, LEAST_ROOM)));
    double size = 4 * (space->radius + space->height + own->reach + length(own->moved) + mover->tuning->step_up +
                       mover->tuning->step_down);
    Triangle triangle =
        triangle_facing_up(normal, along(centre, u, 2 * size), along(along(centre, u, -size), v, 2 * size),
                           along(along(centre, u, -size), v, -2 * size));
    return (Facet){{.triangle = triangle}, {id, FACET_PAWN}};
}

/* Adds them to the worker's list, in order of slot. False if there were too many. */
static bool list_neighbours(Worker *worker, size_t slot) {
    const Crowd *crowd = &worker->world->crowd;
    const Member *members = crowd->members.items, *own = &members[slot];
    uint32_t found[MAX_NEIGHBOURS + 1];
    size_t count = grid_search(&crowd->grid, &crowd->boxes.items[slot], found, MAX_NEIGHBOURS + 1);
    Neighbour *first = worker->neighbours.items + worker->neighbours.count, *end = first;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const Member *other = &members[found[i]];
        if (other == own || other->layer_bit & own->ignores || own->layer_bit & other->ignores) continue;
        bool upright = own->upright && other->upright;
        double across2 = upright ? flat_length2(flat(sub(own->rod.axis.from, other->rod.axis.from))) : 0;
        double touching = own->rod.radius + other->rod.radius + 2 * SKIN + own->reach;
        if (across2 > square(touching + other->reach)) continue;
        Neighbour neighbour = neighbour_between(&own->rod, &other->rod, upright), *at = end++;
        neighbour.slot = found[i];
        neighbour.is_near = across2 <= square(touching);
        for (; at > first && at[-1].slot > neighbour.slot; at--) at[0] = at[-1];
        *at = neighbour;
    }
    worker->neighbours.count += (size_t)(end - first);
    return count <= MAX_NEIGHBOURS;
}

static void move_among(Worker *worker, const Turn *turn, size_t guest_count, Trail *trail) {
    Mover *mover = &worker->mover;
    mover->space.guests = worker->guests.items;
    mover->space.guest_count = guest_count;
    turn_move(worker, turn, trail);
    if (guest_count) note_lying(mover->state, mover->dt);
}

static bool make_room(Worker *worker, size_t pawns) {
    size_t most = pawns * (MAX_NEIGHBOURS + 1);
    return ARRAY_RESERVE(&worker->neighbours, worker->neighbours.count + most) &&
           ARRAY_RESERVE(&worker->jostled, worker->jostled.count + most) &&
           ARRAY_RESERVE(&worker->guests, MAX_NEIGHBOURS + 1) &&
           ARRAY_RESERVE(&worker->encounters, worker->encounters.count + pawns);
}

/* Its neighbours are in the worker's list. */
static void move_with_neighbours(Worker *worker, Pawn *pawn, size_t first, size_t count) {
    gait_world *world = worker->world;
    size_t slot = world_slot_of(world, pawn);
    Turn *turn = &world->crowd.turns.items[slot];
    Member *members = world->crowd.members.items, *own = &members[slot];
    Mover *mover = worker_take_up(worker, pawn, &turn->ground, &turn->report);
    size_t guest_count = 0;
    bool may_clash = false;
    for (size_t i = first; i < first + count; i++) {
        const Neighbour *neighbour = &worker->neighbours.items[i];
        const Member *other = &members[neighbour->slot];
        may_clash |= other->reach > 0;
        if (neighbour->is_near && !is_zero(neighbour->away))
            worker->guests.items[guest_count++] = guest_of_pawn(mover, other->rod, other->id, neighbour->gap);
    }
    if (count || pawn->state.flags & PAWN_CROWDED)
        jostle(worker, own, count ? &worker->neighbours.items[first] : NULL, count, &turn->plan.move);
    Trail *trail = &worker->trail;
    if (may_clash) {
        Encounter *encounter = &worker->encounters.items[worker->encounters.count++];
        encounter->slot = (uint32_t)slot;
        encounter->first_neighbour = first;
        encounter->neighbour_count = (uint32_t)count;
        encounter->deeds = turn->report.deeds;
        encounter->before = pawn->state;
        trail = &encounter->trail;
    }
    move_among(worker, turn, guest_count, trail);
    own->moved = sub(state_axis(&pawn->state).from, own->rod.axis.from);
    if (!may_clash) turn_finish(worker, pawn, turn, trail);
}

/* All look for their neighbours before any moves. A pawn that has none is in nobody's list, so none asks how it moved.
 */
void crowd_move(Worker *worker, const Batch *batch) {
    gait_world *world = worker->world;
    Batch alone, in_company;
    size_t firsts[LONGEST_SPAN + 1];
    alone.count = in_company.count = 0;
    bool has_room = make_room(worker, batch->count);
    worker->ran_out |= !has_room;
    for (size_t i = 0; has_room && i < batch->count; i++) {
        Pawn *pawn = batch->pawns[i];
        size_t slot = world_slot_of(world, pawn), first = worker->neighbours.count;
        bool minds_all = list_neighbours(worker, slot);
        bool is_alone = minds_all && worker->neighbours.count == first && !(pawn->state.flags & PAWN_CROWDED);
        bool cruises = pawn->cruise.ticks != 0;
        if (cruises && is_alone && cruise_on(&pawn->state, &pawn->cruise)) continue;
        Turn *turn = &world->crowd.turns.items[slot];
        if (cruises) turn_plan_in_crowd(worker, pawn, turn);
        if (!minds_all) turn->plan.move = (Vec3){0, 0, turn->plan.move.z};
        firsts[in_company.count] = first;
        batch_add_if(&alone, pawn, is_alone);
        batch_add_if(&in_company, pawn, !is_alone);
    }
    firsts[in_company.count] = worker->neighbours.count;
    for (size_t i = 0; i < alone.count; i++) {
        Pawn *pawn = batch_take(&alone, i);
        turn_move_alone(worker, pawn, &world->crowd.turns.items[world_slot_of(world, pawn)]);
    }
    for (size_t i = 0; i < in_company.count; i++)
        move_with_neighbours(worker, batch_take(&in_company, i), firsts[i], firsts[i + 1] - firsts[i]);
}

/* Distance is convex along a line, so going by gap over closing speed never overshoots the first touch. */
static bool clashes(const Member *own, const Member *other, Neighbour neighbour) {
    Vec3 way = sub(own->moved, other->moved);
    double least_gap = lesser(CLEARANCE, neighbour.gap - TIE), share = 0;
    for (int i = 0; i < MAX_APPROACHES; i++) {
        double closing = -dot(neighbour.away, way), room = neighbour.gap - least_gap;
        if (closing * (1 - share) <= greater(room, 0)) return false;
        if (room < SLACK) return true;
        share += room / closing;
        Rod moved = {segment_moved(own->rod.axis, scale(way, share)), own->rod.radius};
        neighbour = neighbour_between(&moved, &other->rod, own->upright && other->upright);
    }
    return true;
}

void crowd_find_clashes(Worker *worker) {
    Member *members = worker->world->crowd.members.items;
    for (size_t i = 0; i < worker->encounters.count; i++) {
        const Encounter *encounter = &worker->encounters.items[i];
        const Neighbour *neighbours = &worker->neighbours.items[encounter->first_neighbour];
        Member *own = &members[encounter->slot];
        for (size_t n = 0; n < encounter->neighbour_count && !own->clashes && !is_zero(own->moved); n++) {
            const Member *other = &members[neighbours[n].slot];
            own->clashes = !is_zero(other->moved) && clashes(own, other, neighbours[n]);
        }
    }
}

/* Each gets the room that it took at its first try and half of what is left over, or else a share in proportion. */
static double share_of_gap(const Member *own, const Member *other, const Neighbour *neighbour) {
    double room = neighbour->gap - SKIN;
    if (room <= 0) return room;
    double mine = greater(0, -dot(own->moved, neighbour->away)),
           theirs = greater(0, dot(other->moved, neighbour->away));
    return mine + theirs <= room ? mine + (room - mine - theirs) / 2 : room * mine / (mine + theirs);
}

static void move_again(Worker *worker, Pawn *pawn, Turn *turn, Encounter *encounter) {
    const Member *members = worker->world->crowd.members.items, *own = &members[encounter->slot];
    pawn->state = encounter->before;
    turn->report.deeds = encounter->deeds;
    Mover *mover = worker_take_up(worker, pawn, &turn->ground, &turn->report);
    size_t guest_count = 0;
    for (size_t i = 0; i < encounter->neighbour_count; i++) {
        Neighbour neighbour = worker->neighbours.items[encounter->first_neighbour + i];
        const Member *other = &members[neighbour.slot];
        Rod rod = {segment_moved(other->rod.axis, other->moved), other->rod.radius};
        if (!other->clashes) neighbour = neighbour_between(&own->rod, &rod, own->upright && other->upright);
        if (is_zero(neighbour.away)) continue;
        worker->guests.items[guest_count++] =
            other->clashes ? fence(mover, own, &neighbour, other->id, share_of_gap(own, other, &neighbour))
                           : guest_of_pawn(mover, rod, other->id, neighbour.gap);
    }
    move_among(worker, turn, guest_count, &encounter->trail);
}

void crowd_settle_clashes(Worker *worker) {
    gait_world *world = worker->world;
    for (size_t i = 0; i < worker->encounters.count; i++) {
        Encounter *encounter = &worker->encounters.items[i];
        Pawn *pawn = &world->pawns.items[encounter->slot];
        Turn *turn = &world->crowd.turns.items[encounter->slot];
        if (world->crowd.members.items[encounter->slot].clashes) move_again(worker, pawn, turn, encounter);
        else worker_take_up(worker, pawn, &turn->ground, &turn->report);
        turn_finish(worker, pawn, turn, &encounter->trail);
    }
}
