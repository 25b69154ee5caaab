/* Who is near a pawn, and what each of them is to its move. */
#include "tick/pawn_step.h"

#define LEAST_ROOM                                                                                                     \
    (2 * EPSILON - SLACK)            /* cm before an obstacle's skin: as far into it as a pawn can be and not touch */
#define CLEARANCE (SKIN - 3 * SLACK) /* cm between two pawns under which their paths clash */
#define SHORT_MOVE 0.6               /* of the radius */

/* A walker goes no further across than it means to. In the air, a steep face turns a fall into a way across. */
static double reach_of(const PawnState *state, const Tuning *tuning, double across, double rise, double dt) {
    const double most_deflection = 4;
    if (state->mode == GAIT_CUSTOM || state->flags & PAWN_CRUSHED) return 0;
    double reach = state->flags & PAWN_CROWDED ? greater(across, tuning->max_speed * dt) + SKIN : across;
    if (state->flags & PAWN_PROPPED) reach = greater(reach, SKIN); /* so that it is told of the others */
    return state->mode == GAIT_WALKING ? reach
                                       : (reach + fabs(rise)) * clamp(1.5 / tuning->tan_slope, 1.5, most_deflection);
}

OUT_OF_LINE Cylinder cylinder_near(const Capsule *capsule, double reach) {
    Vec3 centre = scale(add(capsule->axis.from, capsule->axis.to), 0.5), half = sub(capsule->axis.to, centre);
    return cylinder_around(flat(centre), flat_length(flat(half)) + reach, centre.z - fabs(half.z) - reach,
                           centre.z + fabs(half.z) + reach);
}

void crowd_set_proxy(Crowd *crowd, size_t slot, const Pawn *pawn, const Tuning *tuning, Vec3 move, double dt) {
    const PawnState *state = &pawn->state;
    Proxy *proxy = &crowd->proxies.items[slot];
    double planned = flat_length(flat(move)), reach = reach_of(state, tuning, planned, move.z, dt);
    proxy->capsule = pawn_capsule(pawn);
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
    proxy->id = pawn->id;
    proxy->push_order = proxy->pushes = 0;
    proxy->layer_bit = 1U << pawn->layer;
    proxy->ignores = pawn->ignores;
    proxy->pressure = reach > 0 ? pressure_of(state) : 0;
    proxy->upright = !(state->flags & PAWN_TILTED);
    proxy->is_slow = planned <= SHORT_MOVE * state->radius;
    proxy->hung = asks_for_room(state);
    proxy->is_blocked = proxy->in_conflict = false;
    double steps = reach > 0 ? 1 + reach / (state->radius * SUBSTEP_ACROSS) : 0, across = state->radius + SKIN + reach;
    double bend = state->radius * SUBSTEP_ACROSS * tuning->tan_slope; /* by which a floor may dip in any one sub-step */
    double upward = across + reach * tuning->tan_slope + steps * (greater(tuning->step_up, tuning->step_down) + bend);
    const Segment *axis = &proxy->capsule.axis;
    if (!pawn->collides) crowd->cylinders.items[slot] = NO_CYLINDER;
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

/* Each gets the room that it asks for and half of what is left over, or else a share in proportion. */
double share_of_gap(double gap, double own_approach, double other_approach) {
    double room = gap - SKIN, mine = greater(0, own_approach), both = mine + greater(0, other_approach);
    return lesser(room, greater(room - both, 0) / 2 + mine * clamp(room / (both + VANISHING), 0, 1));
}

/* The separating plane between two that mean to pass each other is square to their link at the nearest, so that neither
 * feels it.
 */
static void place_separating_plane(const Proxy *own, const Proxy *other, Neighbour *neighbour) {
    Vec2 apart = flat(sub(own->capsule.axis.from, other->capsule.axis.from)), way = flat_sub(own->plan, other->plan);
    Vec2 nearest = flat_along(apart, way, clamp(-flat_dot(apart, way) / (flat_length2(way) + VANISHING), 0, 1));
    double radii = own->capsule.radius + other->capsule.radius, distance = flat_length(nearest);
    Vec2 half_space = distance >= radii + SKIN ? flat_scale(nearest, 1 / distance) : flat(neighbour->away);
    double approach = -flat_dot(own->plan, half_space);
    neighbour->half_space = half_space;
    neighbour->room = share_of_gap(flat_dot(apart, half_space) - radii, approach, flat_dot(other->plan, half_space));
    neighbour->hinders = greater(approach, 0) > neighbour->room || other->pressure || other->hung;
}

static void take_measure(const Proxy *own, const Proxy *other, Neighbour *neighbour) {
    bool upright = own->upright && other->upright;
    *neighbour = neighbour_between(&own->capsule, &other->capsule, upright);
    bool side_by_side = upright && neighbour->away.z == 0 && !is_zero(neighbour->away);
    bool stands = other->reach == 0, is_separated = side_by_side && own->is_slow && other->is_slow;
    neighbour->kind = stands ? STANDING : is_separated ? SEPARATED : UNSEPARATED;
    neighbour->hinders = true;
    if (side_by_side && neighbour->kind != UNSEPARATED) place_separating_plane(own, other, neighbour);
}

/* A search among more pawns than one can mind. It gathers keys that sort by distance and then by slot. */
typedef struct NearestSearch {
    Worker *worker;
    const Proxy *proxies, *own;
    size_t overlapping;
} NearestSearch;

static bool note_if_blocker(int32_t slot, void *context) {
    NearestSearch *nearest = context;
    const Proxy *own = nearest->own, *other = &nearest->proxies[slot];
    if (other == own || !proxies_block(own, other)) return true;
    double gap = neighbour_between(&own->capsule, &other->capsule, own->upright && other->upright).gap;
    uint64_t rank = (uint64_t)clamp(gap / SLACK, 0, UINT32_MAX);
    nearest->worker->ran_out |= !ARRAY_PUSH(&nearest->worker->nearest, rank << 32 | (uint32_t)slot);
    nearest->overlapping += gap < 0;
    return nearest->overlapping <= MAX_NEIGHBOURS;
}

/* Pawns that pass through this one, however many, must not take the places of those that block it. */
OUT_OF_LINE static void find_nearest_blockers(Worker *worker, const Proxy *own, const Cylinder *cylinder,
                                              Blockers *blockers) {
    const gait_world *world = worker->world;
    NearestSearch nearest = {worker, world->crowd.proxies.items, own, 0};
    worker->nearest.count = 0;
    grid_visit(&world->crowd.grid, world->scene.kernels, cylinder, note_if_blocker, &nearest);
    sort_keys(worker->nearest.items, worker->nearest.count);
    blockers->is_heap = nearest.overlapping > MAX_NEIGHBOURS;
    blockers->count = worker->nearest.count < MAX_NEIGHBOURS ? worker->nearest.count : MAX_NEIGHBOURS;
    for (size_t i = 0; i < blockers->count; i++) blockers->slots[i] = (int32_t)(uint32_t)worker->nearest.items[i];
}

void find_blockers(Worker *worker, const Proxy *own, const Cylinder *cylinder, Blockers *blockers) {
    const gait_world *world = worker->world;
    const Proxy *proxies = world->crowd.proxies.items;
    int32_t *slots = blockers->slots;
    blockers->is_heap = false;
    blockers->count = grid_search(&world->crowd.grid, world->scene.kernels, cylinder, slots, MAX_NEIGHBOURS + 1);
    if (blockers->count > MAX_NEIGHBOURS) find_nearest_blockers(worker, own, cylinder, blockers);
    /* An insertion sort, which also drops those that do not block and those that the grid gave twice. */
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

static bool may_meet(const Proxy *own, const Proxy *other) {
    if (!own->upright || !other->upright) return true;
    double furthest = (own->capsule.radius + other->capsule.radius) + 2 * SKIN + ((double)own->reach + other->reach);
    return flat_length2(flat(sub(own->capsule.axis.from, other->capsule.axis.from))) <= square(furthest);
}

NeighbourList list_neighbours(Worker *worker, size_t slot) {
    const Crowd *crowd = &worker->world->crowd;
    const Proxy *proxies = crowd->proxies.items, *own = &proxies[slot];
    Blockers blockers;
    find_blockers(worker, own, &crowd->cylinders.items[slot], &blockers);
    NeighbourList nearby = {.first = worker->neighbours.count, .is_too_large = blockers.is_heap};
    for (size_t i = 0; i < blockers.count; i++) {
        const Proxy *other = &proxies[blockers.slots[i]];
        if (!may_meet(own, other)) continue;
        Neighbour *neighbour = &worker->neighbours.items[nearby.first + nearby.count++];
        take_measure(own, other, neighbour);
        neighbour->slot = (uint32_t)blockers.slots[i];
        nearby.hinders |= neighbour->hinders;
        nearby.may_conflict |= neighbour->kind == UNSEPARATED;
    }
    worker->neighbours.count += nearby.count;
    return nearby;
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
