#include "crowd/crowd.h"

#include "crowd/heap.h"
#include "crowd/slide_off.h"
#include "math/trig.h"
#include "movement/drive.h"
#include "movement/modes/modes.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_ROOM (2 * EPSILON - SLACK) /* cm before an obstacle's skin: the deepest that is still no contact */
#define CLEARANCE (SKIN - 3 * SLACK)     /* cm between two pawns under which their paths conflict */
#define SHORT_MOVE 0.6                   /* of the radius: a pawn that plans no longer a move is slow */

bool crowd_reserve(Crowd *crowd, size_t slots) {
    return ARRAY_RESERVE(&crowd->proxies, slots) && ARRAY_RESERVE(&crowd->cylinders, slots) &&
           ARRAY_RESERVE(&crowd->found, slots);
}

bool crowd_query_reserve(CrowdQuery *query, size_t pawns) {
    size_t most = pawns * MAX_NEIGHBOURS + 1;
    return ARRAY_RESERVE(&query->neighbours, query->neighbours.count + most) &&
           ARRAY_RESERVE(&query->displaced, query->displaced.count + most) &&
           ARRAY_RESERVE(&query->obstacles, MAX_NEIGHBOURS + 1);
}

void crowd_free(Crowd *crowd) {
    free(crowd->proxies.items);
    free(crowd->cylinders.items);
    free(crowd->found.items);
    grid_free(&crowd->grid);
}

void crowd_query_free(CrowdQuery *query) {
    free(query->neighbours.items);
    free(query->obstacles.items);
    free(query->nearest.items);
    free(query->displaced.items);
}

static uint8_t pressure_of(const PawnState *state) {
    return state->flags & PAWN_CROWDED ? (uint8_t)clamp(state->rare.pressure, 0, UINT8_MAX) : 0;
}

/* A pawn that is hung on others has them make way. If they cannot, it leaves them in peace after a while. */
static bool asks_for_room(const PawnState *state) {
    const double patience = 5; /* seconds */
    return state_is_hung(state) && state->rare.lying_time < patience;
}

/* How far across the pawn may go. A walker goes no further than it plans to, but in the air a steep face can turn a
 * fall into a move across. */
static double reach_of(const PawnState *state, const Tuning *tuning, double across, double rise, double dt) {
    const double most_deflection = 4;
    if (state->mode == GAIT_CUSTOM || state->flags & PAWN_CRUSHED) return 0;
    double reach = state->flags & PAWN_CROWDED ? greater(across, tuning->max_speed * dt) + SKIN : across;
    if (state->flags & PAWN_PROPPED)
        reach = greater(reach, SKIN); /* so that it lists the neighbours that it leans on */
    return state->mode == GAIT_WALKING ? reach
                                       : (reach + fabs(rise)) * clamp(1.5 / tuning->tan_slope, 1.5, most_deflection);
}

OUT_OF_LINE Cylinder cylinder_near(const Capsule *capsule, double reach) {
    Vec3 centre = scale(add(capsule->axis.from, capsule->axis.to), 0.5), half = sub(capsule->axis.to, centre);
    return cylinder_around(flat(centre), flat_length(flat(half)) + reach, centre.z - fabs(half.z) - reach,
                           centre.z + fabs(half.z) + reach);
}

void crowd_set_proxy(Crowd *crowd, size_t slot, CrowdFilter filter, const PawnState *state, const Tuning *tuning,
                     Vec3 move, double dt) {
    Proxy *proxy = &crowd->proxies.items[slot];
    proxy->id = filter.id;
    proxy->layer_bit = filter.layer_bit;
    proxy->ignores = filter.ignores;
    double planned = flat_length(flat(move)), reach = reach_of(state, tuning, planned, move.z, dt);
    proxy->capsule = (Capsule){state_axis(state), state->radius};
    proxy->plan = reach > 0 ? flat(move) : (Vec2){0, 0};
    proxy->moved = (Vec3){0, 0, 0};
    proxy->reach = (float)reach;
    Vec3 velocity = state_to_world(state, state->velocity);
    proxy->velocity[0] = (float)velocity.x;
    proxy->velocity[1] = (float)velocity.y;
    proxy->velocity[2] = (float)velocity.z;
    Vec3 wish = state_to_world(state, with_z(flat_turn(flat(state->input), state->heading), 0));
    if (reach == 0 || state->mode == GAIT_CLIMBING) wish = (Vec3){0, 0, 0};
    proxy->wish[0] = (float)wish.x;
    proxy->wish[1] = (float)wish.y;
    proxy->wish[2] = (float)wish.z;
    proxy->push_order = proxy->pushes = 0;
    proxy->pressure = reach > 0 ? pressure_of(state) : 0;
    proxy->upright = !(state->flags & PAWN_TILTED);
    proxy->is_slow = planned <= SHORT_MOVE * state->radius;
    proxy->standable = tuning->standable != 0;
    proxy->hung = asks_for_room(state);
    proxy->in_heap = state->flags & PAWN_CROWDED && state->rare.spread_time > 0;
    proxy->is_blocked = proxy->in_conflict = false;

    /* The cylinder allows for a step up or down, and for the slope of the floor, in every sub-step. */
    double steps = reach > 0 ? 1 + reach / (state->radius * SUBSTEP_ACROSS) : 0, across = state->radius + SKIN + reach;
    double bend = state->radius * SUBSTEP_ACROSS * tuning->tan_slope; /* by which a floor may dip in any one sub-step */
    double upward = across + reach * tuning->tan_slope + steps * (greater(tuning->step_up, tuning->step_down) + bend);
    const Segment *axis = &proxy->capsule.axis;
    if (!filter.collides) crowd->cylinders.items[slot] = NO_CYLINDER;
    else if (!proxy->upright) crowd->cylinders.items[slot] = cylinder_near(&proxy->capsule, upward + reach);
    else
        crowd->cylinders.items[slot] =
            cylinder_around(flat(axis->from), across, axis->from.z - upward, axis->to.z + upward);
}

Neighbour neighbour_between(const Capsule *own, const Capsule *other, bool both_upright) {
    Vec3 apart = sub(own->axis.from, other->axis.from);
    if (both_upright) {
        apart.z = greater(0, own->axis.from.z - other->axis.to.z) + lesser(0, own->axis.to.z - other->axis.from.z);
    } else {
        Segment link = shortest_link(other->axis, own->axis);
        apart = sub(link.to, link.from);
    }
    double distance = length(apart);
    return (Neighbour){scale(apart, distance > SLACK ? 1 / distance : 0), distance - (own->radius + other->radius)};
}

/* Distance is convex along a line, so going by gap over closing speed never overshoots the first touch. */
double conflict_depth(const Capsule *own, const Capsule *other, bool both_upright, Vec3 way, Vec3 *normal) {
    enum { MAX_APPROACHES = 8 };
    Neighbour neighbour = neighbour_between(own, other, both_upright);
    double least_gap = lesser(CLEARANCE, neighbour.gap - EPSILON), share = 0;
    for (int i = 0;; i++) {
        double closing = -dot(neighbour.away, way), room = neighbour.gap - least_gap;
        double depth = closing * (1 - share) - greater(room, 0);
        *normal = neighbour.away;
        if (depth <= 0 || room < SLACK || i == MAX_APPROACHES) return greater(depth, 0);
        share += room / closing;
        Capsule moved = {segment_moved(own->axis, scale(way, share)), own->radius};
        neighbour = neighbour_between(&moved, other, both_upright);
    }
}

/* Each of two pawns gets the room that it asks for and half of what is left over, or else a share in proportion. */
static double share_of_gap(double gap, double own_approach, double other_approach) {
    double room = gap - SKIN, mine = greater(0, own_approach), both = mine + greater(0, other_approach);
    return lesser(room, greater(room - both, 0) / 2 + mine * clamp(room / (both + VANISHING), 0, 1));
}

/* If two pawns plan to pass each other, the plane is square to the line between them where they come nearest, so that
 * it hinders neither. */
static void place_separating_plane(const Proxy *own, const Proxy *other, Neighbour *neighbour) {
    Vec2 apart = flat(sub(own->capsule.axis.from, other->capsule.axis.from)), way = flat_sub(own->plan, other->plan);
    Vec2 nearest = flat_along(apart, way, clamp(-flat_dot(apart, way) / (flat_length2(way) + VANISHING), 0, 1));
    double radii = own->capsule.radius + other->capsule.radius, distance = flat_length(nearest);
    Vec2 normal =
        CHOOSE(Vec2, distance >= radii + SKIN, flat_scale(nearest, 1 / (distance + VANISHING)), flat(neighbour->away));
    double approach = -flat_dot(own->plan, normal);
    neighbour->plane_normal = normal;
    neighbour->room = share_of_gap(flat_dot(apart, normal) - radii, approach, flat_dot(other->plan, normal));
    neighbour->hinders = (greater(approach, 0) > neighbour->room) | (other->pressure != 0) | other->hung;
}

static void measure_neighbour(const Proxy *own, const Proxy *other, Neighbour *neighbour) {
    bool upright = own->upright && other->upright;
    *neighbour = neighbour_between(&own->capsule, &other->capsule, upright);
    bool side_by_side = upright && neighbour->away.z == 0 && !is_zero(neighbour->away);
    bool stands = other->reach == 0, is_separated = side_by_side & own->is_slow & other->is_slow;
    neighbour->kind = stands ? STANDING : is_separated ? SEPARATED : UNSEPARATED;
    neighbour->hinders = true;
    if (side_by_side && neighbour->kind != UNSEPARATED) place_separating_plane(own, other, neighbour);
}

/* A search among more than MAX_NEIGHBOURS pawns. It gathers keys that sort by distance and then by slot. */
typedef struct NearestSearch {
    CrowdQuery *query;
    const Proxy *own;
    size_t overlapping;
} NearestSearch;

static bool note_if_blocker(int32_t slot, void *context) {
    NearestSearch *search = context;
    const Proxy *own = search->own, *other = &search->query->crowd->proxies.items[slot];
    if (other == own || !proxies_block(own, other)) return true;
    double gap = neighbour_between(&own->capsule, &other->capsule, own->upright && other->upright).gap;
    uint64_t rank = (uint64_t)clamp(gap / SLACK, 0, UINT32_MAX);
    search->query->ran_out |= !ARRAY_PUSH(&search->query->nearest, rank << 32 | (uint32_t)slot);
    search->overlapping += gap < 0;
    return search->overlapping <= MAX_NEIGHBOURS;
}

/* Pawns that pass through this one, however many, must not take the places of those that block it. */
OUT_OF_LINE static void find_nearest_blockers(CrowdQuery *query, const Proxy *own, const Cylinder *cylinder,
                                              Blockers *blockers) {
    NearestSearch search = {query, own, 0};
    query->nearest.count = 0;
    grid_visit(&query->crowd->grid, query->kernels, cylinder, note_if_blocker, &search);
    sort_keys(query->nearest.items, query->nearest.count);
    blockers->is_heap = search.overlapping > MAX_NEIGHBOURS;
    blockers->count = query->nearest.count < MAX_NEIGHBOURS ? query->nearest.count : MAX_NEIGHBOURS;
    for (size_t i = 0; i < blockers->count; i++) blockers->slots[i] = (int32_t)(uint32_t)query->nearest.items[i];
}

/* Turns what the grid found into the nearest blockers, in order. */
static void choose_blockers(CrowdQuery *query, const Proxy *own, const Cylinder *cylinder, Blockers *blockers) {
    const Proxy *proxies = query->crowd->proxies.items;
    int32_t *slots = blockers->slots;
    blockers->is_heap = false;
    if (blockers->count > MAX_NEIGHBOURS) find_nearest_blockers(query, own, cylinder, blockers);
    /* This insertion sort also drops the pawns that do not block, and those that the grid gave twice. */
    size_t kept = 0;
    for (size_t i = 0; i < blockers->count; i++) {
        int32_t slot = slots[i];
        if (&proxies[slot] == own || !proxies_block(own, &proxies[slot])) continue;
        size_t place = kept;
        while (place > 0 && slots[place - 1] > slot) place--;
        if (place > 0 && slots[place - 1] == slot) continue;
        for (size_t at = kept++; at > place; at--) slots[at] = slots[at - 1];
        slots[place] = slot;
    }
    blockers->count = kept;
}

void find_blockers(CrowdQuery *query, const Proxy *own, const Cylinder *cylinder, Blockers *blockers) {
    blockers->count = grid_search(&query->crowd->grid, query->kernels, cylinder, blockers->slots, MAX_NEIGHBOURS + 1);
    choose_blockers(query, own, cylinder, blockers);
}

static bool may_meet(const Proxy *own, const Proxy *other) {
    if (!own->upright || !other->upright) return true;
    double furthest = (own->capsule.radius + other->capsule.radius) + 2 * SKIN + ((double)own->reach + other->reach);
    return flat_length2(flat(sub(own->capsule.axis.from, other->capsule.axis.from))) <= square(furthest);
}

void crowd_search(Crowd *crowd, const Kernels *kernels, size_t slot, const Cylinder *cylinder) {
    Found *found = &crowd->found.items[slot];
    int32_t slots[FEW_FOUND + 1 + LANES];
    found->count = (uint32_t)grid_search(&crowd->grid, kernels, cylinder, slots, FEW_FOUND + 1);
    memcpy(found->slots, slots, sizeof found->slots);
}

NeighbourList crowd_list_neighbours(CrowdQuery *query, size_t slot) {
    const Crowd *crowd = query->crowd;
    const Proxy *proxies = crowd->proxies.items, *own = &proxies[slot];
    const Found *found = &crowd->found.items[slot];
    NeighbourList list = {.first = query->neighbours.count};
    if (found->count == 1 && !own->in_heap && found->slots[0] == (int32_t)slot) return list; /* it found only itself */

    const Cylinder *cylinder = &crowd->cylinders.items[slot];
    Blockers blockers;
    blockers.count = found->count;
    memcpy(blockers.slots, found->slots, sizeof found->slots);
    if (found->count > FEW_FOUND)
        blockers.count = grid_search(&crowd->grid, query->kernels, cylinder, blockers.slots, MAX_NEIGHBOURS + 1);
    if (own->in_heap || blockers.count > HEAP_OVERLAPS) list.heap_place = heap_find_place(query, own, &blockers);
    choose_blockers(query, own, cylinder, &blockers);
    if (blockers.is_heap) list.heap_place = HEAP_DEEP;
    list.hinders = list.heap_place != HEAP_OUTSIDE;
    for (size_t i = 0; i < blockers.count; i++) {
        const Proxy *other = &proxies[blockers.slots[i]];
        if (!may_meet(own, other)) continue;
        Neighbour *neighbour = &query->neighbours.items[list.first + list.count++];
        measure_neighbour(own, other, neighbour);
        neighbour->slot = (uint32_t)blockers.slots[i];
        list.hinders |= neighbour->hinders;
        list.may_conflict |= neighbour->kind == UNSEPARATED;
    }
    query->neighbours.count += list.count;
    return list;
}

/* Depenetration. Pawns that overlap shove themselves apart, two that meet head on step aside, and one that lies on
 * another slides off. Each is part of the pawn's own move, so none can take it through a wall or deeper into anybody.
 *
 * In a cluster, the pawns that are free would wall in those that are not. So an overlap that lasts builds up pressure,
 * as does lying on a packed crowd. Pressure falls by one from each pawn to the next, and a pawn makes way for a
 * neighbour that has more. */

#define HEAD_ON 0.85           /* the cosine of the widest angle at which a pawn walks straight at another */
#define LEAST_INCLINATION 1e-3 /* a sine; more than floats round a direction by */
#define BARRING 0.3       /* the cosine between a sidestep and a wall's inward normal, above which the wall bars it */
#define SETTLING_TIME 0.3 /* seconds */
#define MOST_MEETING_RISE 0.7 /* of the way between two pawns, above which one is on top of the other */
#define LEAST_RISE 0.05       /* of the way from one pawn to another that lies on it */
#define HOVER 0.25            /* of the radius: a pawn this near another still lies on it */
#define SIDESTEP 60.0         /* degrees, at most */
#define FREE_FALL_TIME 0.1    /* seconds after which a pawn that nothing holds up is coming down */
#define PRESSURE_RATE 60.0    /* a second, while a pawn overlaps another or is hung on others */

enum { LEAST_PRESSURE = 12, MOST_PRESSURE = 48 }; /* two pawns alone have parted before they reach the least */

static Vec2 way_apart(Vec3 away, uint32_t own_id, uint32_t other_id) {
    const double least_lean = 1e-3;
    Vec2 way =
        flat_length2(flat(away)) > square(least_lean) ? flat(away) : flat_sub(spot_of(own_id), spot_of(other_id));
    return flat_scale(way, 1 / greater(flat_length(way), EPSILON));
}

typedef struct Separation {
    Vec2 shove, downhill, sidestep;
    double widest; /* the radius of the widest that it lies on, or 0 */
    bool crowded, overlapping;
    int pressure; /* the highest of its neighbours */
} Separation;

/* The next two return whether the neighbour has to move too. */

static bool add_pressure(const Mover *mover, const Proxy *own, const Proxy *other, const Neighbour *neighbour,
                         Separation *separation) {
    double room = clamp(mover->tuning->max_speed * mover->dt, HOVER * mover->state->radius, mover->state->radius);
    /* A pawn that has made way is just that far off, and rounding must not decide whether it is done. */
    if (neighbour->gap > room - EPSILON || greater(own->pressure, other->pressure) <= LEAST_PRESSURE) return false;
    if (other->pressure <= own->pressure) return other->pressure < own->pressure;
    /* The pawn steps aside as well, or the pressure would only make a longer and longer queue. */
    Vec2 way = way_apart(query_from_world(&mover->query, neighbour->away), own->id, other->id);
    way = flat_turn(way, direction_of(SIDESTEP * spot_of(own->id).x));
    separation->shove = flat_along(separation->shove, way, room - greater(neighbour->gap, 0));
    separation->crowded = true;
    if (other->pressure > separation->pressure) separation->pressure = other->pressure;
    return false;
}

static bool add_contact(const Mover *mover, const Proxy *own, const Proxy *other, const Neighbour *neighbour,
                        Separation *separation) {
    const PawnState *state = mover->state;
    Vec3 away = query_from_world(&mover->query, neighbour->away);
    bool overlaps = neighbour->gap < 0, is_close = neighbour->gap < HOVER * state->radius;
    bool lies_on = is_close && away.z > LEAST_RISE && state->mode == GAIT_FALLING && state->rare.lying_time > 0;
    bool lies_under = is_close && away.z < -LEAST_RISE && other->hung;
    if (!overlaps && !lies_on && !lies_under) return false;
    Vec2 way = way_apart(away, own->id, other->id);
    double share = own->pressure > LEAST_PRESSURE ? 1 : 0.5; /* by now the other may well be unable to move */
    if (overlaps) separation->shove = flat_along(separation->shove, way, SKIN - neighbour->gap * share);
    if (lies_on || lies_under) separation->downhill = flat_add(separation->downhill, way);
    separation->crowded = true;
    if (lies_on) separation->widest = greater(separation->widest, other->capsule.radius);
    separation->overlapping |= overlaps;
    return overlaps || (lies_on && own->hung);
}

static bool turns_back(Vec3 normal, Vec2 step, Vec2 back) {
    return flat_dot(step, flat(normal)) < -BARRING && flat_dot(back, flat(normal)) > 0;
}

/* Whether a wall or a third pawn would deflect a sidestep toward `back`. */
static bool step_is_turned_back(const CrowdQuery *query, const Mover *mover, NeighbourList list, Vec2 step, Vec2 back) {
    const PawnState *state = mover->state;
    for (size_t i = 0; i < list.count; i++) {
        const Neighbour *third = &query->neighbours.items[list.first + i];
        if (third->gap < HOVER * state->radius && turns_back(query_from_world(&mover->query, third->away), step, back))
            return true;
    }
    return turns_back(state->rare.wall.normal, step, back) || turns_back(state->rare.other_wall_normal, step, back);
}

/* Two that walk straight at each other would stop for good, so each steps aside: the way that they are already
 * inclined to pass, or else to its right. Both work that out from the same numbers, and so choose opposite sides. */
static void add_sidestep(const CrowdQuery *query, const Mover *mover, NeighbourList list, const Proxy *own,
                         const Neighbour *neighbour, Separation *separation) {
    const Proxy *other = &query->crowd->proxies.items[neighbour->slot];
    Vec3 away = query_from_world(&mover->query, neighbour->away);
    if (neighbour->gap >= HOVER * mover->state->radius || fabs(away.z) > MOST_MEETING_RISE) return;
    Vec3 own_wish = {own->wish[0], own->wish[1], own->wish[2]};
    Vec3 other_wish = {other->wish[0], other->wish[1], other->wish[2]};
    if (lesser(-dot(own_wish, neighbour->away) - HEAD_ON * length(own_wish),
               dot(other_wish, neighbour->away) - HEAD_ON * length(other_wish)) <= 0)
        return;
    Vec2 right = {away.y, -away.x};
    double inclination = flat_dot(right, flat(query_from_world(&mover->query, sub(unit(own_wish), unit(other_wish)))));
    double side = inclination < -LEAST_INCLINATION ? -1 : 1;
    /* A step against its own slide would be undone as soon as it no longer counts as head on, and so it would shake. */
    if (side * flat_dot(right, flat(query_from_world(&mover->query, unit(own_wish)))) < -LEAST_INCLINATION) return;
    if (step_is_turned_back(query, mover, list, flat_scale(right, side), flat(away))) return; /* and so would this */
    separation->sidestep = flat_along(separation->sidestep, right, side);
    separation->crowded = true;
}

OUT_OF_LINE static void get_off_others(CrowdQuery *query, Mover *mover, const Proxy *own, double widest, Vec2 downhill,
                                       Vec3 *move) {
    PawnState *state = mover->state;
    /* The way off a wider pawn is longer, so time on it counts for less. */
    double share = lesser(1, 2 * state->radius / (state->radius + widest));
    Cylinder cylinder = cylinder_near(&own->capsule, SLIDE_OFF_REACH * own->capsule.radius);
    Blockers near;
    find_blockers(query, own, &cylinder, &near);
    state->rare.lying_time += share * slide_off(mover, query->crowd->proxies.items, &near, downhill, move) * mover->dt;
}

void crowd_depenetrate(CrowdQuery *query, Mover *mover, size_t slot, NeighbourList list, Vec3 *move) {
    const Proxy *proxies = query->crowd->proxies.items, *own = &proxies[slot];
    PawnState *state = mover->state;
    if (list.heap_place == HEAP_DEEP) { /* Its input could keep it in the heap for ever, so it only spreads out. */
        *move = (Vec3){0, 0, move->z};
        state->momentum = (Vec2){0, 0};
        state_set_drive(state, (Vec2){0, 0});
    }
    bool was_crowded = state->flags & PAWN_CROWDED;
    Separation separation = {.crowded = list.heap_place != HEAP_OUTSIDE, .overlapping = list.heap_place == HEAP_DEEP};
    for (size_t i = 0; i < list.count; i++) {
        const Neighbour *neighbour = &query->neighbours.items[list.first + i];
        if (neighbour->gap >= state->radius) continue;
        const Proxy *other = &proxies[neighbour->slot];
        add_sidestep(query, mover, list, own, neighbour, &separation);
        bool is_pressed = add_pressure(mover, own, other, neighbour, &separation);
        if (add_contact(mover, own, other, neighbour, &separation) || is_pressed)
            query->displaced.items[query->displaced.count++] = neighbour->slot;
    }
    set_flag(state, PAWN_CROWDED, separation.crowded);
    /* Only a pawn that was crowded already has a proxy whose reach allows for a longer move. */
    if (!was_crowded) return;

    double longest = mover->tuning->max_speed * mover->dt, planned = flat_length(flat(*move));
    /* One that is coming down, however close behind another, needs no room from the rest. */
    bool is_coming_down = state->rise < -mover->gravity * mover->tuning->gravity_scale * FREE_FALL_TIME;
    bool is_stuck = separation.overlapping || (asks_for_room(state) && !is_coming_down);
    double built_up = is_stuck && longest > 0 ? state->rare.pressure + PRESSURE_RATE * mover->dt : 0;
    state->rare.pressure = clamp(greater(built_up, separation.pressure - 1), 0, MOST_PRESSURE);
    if (separation.widest == 0) state->rare.lying_time = 0;
    Vec2 spread = heap_spread(mover, own->id, list.heap_place);
    if (!separation.crowded) return;

    double rate = SIDESTEP_RATE * state->radius,
           pace = top_speed_of(mover) * lesser(1, flat_length(flat(input_of(mover))));
    Vec2 across = flat_add(flat(*move), flat_limit(separation.shove, longest));
    if (list.heap_place != HEAP_OUTSIDE) across = flat_add(across, spread);
    across = at_least_along(across, separation.sidestep, lesser(rate, pace) * mover->dt);
    if (separation.widest == 0) across = at_least_along(across, separation.downhill, lesser(rate * mover->dt, longest));
    *move = with_z(across, move->z);
    if (separation.widest > 0) get_off_others(query, mover, own, separation.widest, separation.downhill, move);
    *move = with_z(flat_limit(flat(*move), greater(longest, planned)), move->z);
}

void obstacle_of_pawn(const Mover *mover, const Capsule *capsule, uint32_t id, double gap, Primitive *obstacle) {
    Segment axis = {query_from_world(&mover->query, capsule->axis.from),
                    query_from_world(&mover->query, capsule->axis.to)};
    obstacle->geometry.capsule = (Capsule){axis, capsule->radius + lesser(0, gap - SKIN - LEAST_ROOM)};
    obstacle->tag = (PrimitiveTag){id, PRIMITIVE_ROUND | PRIMITIVE_OBSTACLE};
}

void obstacle_of_plane(const Mover *mover, Vec3 away, uint32_t id, double room, Primitive *obstacle) {
    const CapsuleQuery *query = &mover->query;
    Vec3 normal = query_from_world(query, away), nearest = raised(mover->at, normal.z < 0 ? query->height : 0);
    obstacle->geometry.half_space =
        (HalfSpace){normal, along(nearest, normal, -(query->radius + greater(room, LEAST_ROOM)))};
    obstacle->tag = (PrimitiveTag){id, PRIMITIVE_OBSTACLE};
}

/* At the second try, an UNSEPARATED neighbour is an obstacle where it went, or a separating plane if it tries again
 * too. This is false if the two lie on one axis, and so need no obstacle. */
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

void crowd_set_obstacles(CrowdQuery *query, Mover *mover, size_t slot, NeighbourList list) {
    const Proxy *proxies = query->crowd->proxies.items, *own = &proxies[slot];
    Primitive *obstacle = query->obstacles.items;
    for (size_t i = 0; i < list.count; i++) {
        const Neighbour *neighbour = &query->neighbours.items[list.first + i];
        const Proxy *other = &proxies[neighbour->slot];
        Primitive *made = obstacle;
        if (neighbour->kind == SEPARATED) {
            obstacle_of_plane(mover, with_z(neighbour->plane_normal, 0), other->id, neighbour->room, obstacle++);
        } else if (neighbour->kind == UNSEPARATED && own->in_conflict) {
            obstacle += obstacle_after_conflict(mover, own, other, neighbour, obstacle);
        } else if (!is_zero(neighbour->away)) {
            obstacle_of_pawn(mover, &other->capsule, other->id, neighbour->gap, obstacle++);
        }
        if (other->standable && made < obstacle && tag_is_round(made->tag)) made->tag.bits |= PRIMITIVE_CAN_STEP;
    }
    mover->query.obstacles = query->obstacles.items;
    mover->query.obstacle_count = (size_t)(obstacle - query->obstacles.items);
}

static bool proxy_moves(const Proxy *proxy) {
    const double least_speed = 0.1; /* cm/s */
    return length2((Vec3){proxy->velocity[0], proxy->velocity[1], proxy->velocity[2]}) > square(least_speed);
}

/* Whether the level alone would keep the walker where it is. */
static bool stands_without_pawns(Mover *mover) {
    PawnState before = *mover->state;
    Vec3 at = mover->at;
    size_t obstacle_count = mover->query.obstacle_count;
    mover->query.obstacle_count = 0;
    check_ground(mover);
    bool stands = mover->state->mode == GAIT_WALKING && mover->at.z > at.z - SKIN;
    mover->query.obstacle_count = obstacle_count;
    mover->at = at;
    *mover->state = before;
    return stands;
}

void crowd_check_footing(const CrowdQuery *query, Mover *mover, NeighbourList list, Vec3 start) {
    PawnState *state = mover->state;
    if (!(state->flags & PAWN_PROPPED)) return;
    bool has_risen = state->feet.z > start.z + EPSILON, has_landed = mover->report->events & DID_LAND;
    if (has_risen && !has_landed) return;
    bool prop_moves = false;
    for (size_t i = 0; i < list.count; i++) {
        const Neighbour *neighbour = &query->neighbours.items[list.first + i];
        prop_moves |=
            neighbour->gap < HOVER * state->radius && proxy_moves(&query->crowd->proxies.items[neighbour->slot]);
    }
    /* Pawns that jostle stop for a tick now and then, so it lands only once they have kept still for a while. */
    double *wait = &state->rare.settling_time;
    *wait = prop_moves ? SETTLING_TIME : greater(0, *wait - mover->dt);
    if (!prop_moves && !(*wait > 0 && has_landed)) return;
    if (stands_without_pawns(mover)) {
        *wait = 0;
        return;
    }
    start_falling(state);
    state->flags &= ~PAWN_PROPPED;
    if (has_landed) state->jumps = 1;
    if (has_risen) { /* Only ground may lift a pawn. */
        state->feet = start;
        mover_load(mover);
    }
    mover->report->events &= ~DID_LAND;
}

void crowd_note_lying(Mover *mover) {
    PawnState *state = mover->state;
    if (state->flags & PAWN_CROWDED && state->rare.lying_time > 0)
        mover->report->events &= ~DID_HIT; /* its wriggling makes many small hits */
    if (state->mode != GAIT_FALLING || state->rise != 0 || !(state->flags & PAWN_TOUCHING)) return;
    state->rare.lying_time = greater(state->rare.lying_time, mover->dt);
    state->flags |= PAWN_CROWDED;
}

bool crowd_has_conflict(const CrowdQuery *query, size_t slot, NeighbourList list) {
    const Proxy *proxies = query->crowd->proxies.items, *own = &proxies[slot];
    if (is_zero(own->moved)) return false;
    for (size_t i = 0; i < list.count; i++) {
        const Neighbour *neighbour = &query->neighbours.items[list.first + i];
        const Proxy *other = &proxies[neighbour->slot];
        if (neighbour->kind != UNSEPARATED || is_zero(other->moved)) continue;
        Vec3 way = sub(own->moved, other->moved), normal;
        if (conflict_depth(&own->capsule, &other->capsule, own->upright && other->upright, way, &normal) > 0)
            return true;
    }
    return false;
}
