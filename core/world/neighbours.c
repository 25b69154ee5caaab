/* Who is near a pawn, and what each of them is to its move. */
#include "world/turn.h"

#define LEAST_ROOM (2 * TIE - SLACK) /* cm before a guest's skin: as far into it as a pawn can be and not touch */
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

OUT_OF_LINE static Cylinder tilted_cylinder(const Rod *rod, double reach) {
    Vec3 centre = scale(add(rod->axis.from, rod->axis.to), 0.5), half = sub(rod->axis.to, centre);
    return cylinder_around(flat(centre), flat_length(flat(half)) + reach, centre.z - fabs(half.z) - reach,
                           centre.z + fabs(half.z) + reach);
}

void crowd_enlist(Crowd *crowd, size_t slot, const Pawn *pawn, const Tuning *tuning, Vec3 move, double dt) {
    const PawnState *state = &pawn->state;
    Member *member = &crowd->members.items[slot];
    double planned = flat_length(flat(move)), reach = reach_of(state, tuning, planned, move.z, dt);
    member->rod = pawn_rod(pawn);
    member->plan = reach > 0 ? flat(move) : (Vec2){0, 0};
    member->moved = (Vec3){0, 0, 0};
    member->reach = (float)reach;
    Vec3 velocity = state_to_world(state, state->velocity);
    member->velocity[0] = (float)velocity.x;
    member->velocity[1] = (float)velocity.y;
    member->velocity[2] = (float)velocity.z;
    member->id = pawn->id;
    member->layer_bit = 1U << pawn->layer;
    member->ignores = pawn->ignores;
    member->pressure = reach > 0 ? pressure_of(state) : 0;
    member->upright = !(state->flags & PAWN_TILTED);
    member->is_slow = planned <= SHORT_MOVE * state->radius;
    member->hung = asks_for_room(state);
    member->clashes = false;
    double steps = reach > 0 ? 1 + reach / (state->radius * STRIDE) : 0, across = state->radius + SKIN + reach;
    double bend = state->radius * STRIDE * tuning->tan_slope; /* by which a floor may dip in any one sub-step */
    double upward = across + reach * tuning->tan_slope + steps * (greater(tuning->step_up, tuning->step_down) + bend);
    const Segment *axis = &member->rod.axis;
    if (!pawn->collides) crowd->cylinders.items[slot] = NO_CYLINDER;
    else if (!member->upright) crowd->cylinders.items[slot] = tilted_cylinder(&member->rod, upward + reach);
    else
        crowd->cylinders.items[slot] =
            cylinder_around(flat(axis->from), across, axis->from.z - upward, axis->to.z + upward);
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
    return (Neighbour){scale(apart, distance > SLACK ? 1 / distance : 0), distance - (own->radius + other->radius)};
}

/* Each gets the room that it asks for and half of what is left over, or else a share in proportion. */
double share_of_gap(double gap, double own_approach, double other_approach) {
    double room = gap - SKIN, mine = greater(0, own_approach), both = mine + greater(0, other_approach);
    return lesser(room, greater(room - both, 0) / 2 + mine * clamp(room / (both + VANISHING), 0, 1));
}

/* The fence between two that mean to pass each other is square to their link at the nearest, so that neither feels it.
 */
static void place_fence(const Member *own, const Member *other, Neighbour *neighbour) {
    Vec2 apart = flat(sub(own->rod.axis.from, other->rod.axis.from)), way = flat_sub(own->plan, other->plan);
    Vec2 nearest = flat_along(apart, way, clamp(-flat_dot(apart, way) / (flat_length2(way) + VANISHING), 0, 1));
    double radii = own->rod.radius + other->rod.radius, distance = flat_length(nearest);
    Vec2 fence = distance >= radii + SKIN ? flat_scale(nearest, 1 / distance) : flat(neighbour->away);
    double approach = -flat_dot(own->plan, fence);
    neighbour->fence = fence;
    neighbour->room = share_of_gap(flat_dot(apart, fence) - radii, approach, flat_dot(other->plan, fence));
    neighbour->hinders = greater(approach, 0) > neighbour->room || other->pressure || other->hung;
}

static void take_measure(const Member *own, const Member *other, Neighbour *neighbour) {
    bool upright = own->upright && other->upright;
    *neighbour = neighbour_between(&own->rod, &other->rod, upright);
    bool side_by_side = upright && neighbour->away.z == 0 && !is_zero(neighbour->away);
    bool stands = other->reach == 0, is_fenced = side_by_side && own->is_slow && other->is_slow;
    neighbour->kind = stands ? STANDING : is_fenced ? FENCED : UNFENCED;
    neighbour->hinders = true;
    if (side_by_side && neighbour->kind != UNFENCED) place_fence(own, other, neighbour);
}

/* Returns how many are left. */
static size_t sort_and_sift(const Member *members, const Member *own, int32_t *found, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t slot = found[i];
        const Member *other = &members[slot];
        double across2 =
            own->upright && other->upright ? flat_length2(flat(sub(own->rod.axis.from, other->rod.axis.from))) : 0;
        double furthest = (own->rod.radius + other->rod.radius) + 2 * SKIN + ((double)own->reach + other->reach);
        bool blocks = members_block(own, other);
        found[kept] = slot;
        kept += (other != own) & blocks & (across2 <= square(furthest));
    }
    for (size_t i = 1; i < kept; i++)
        for (size_t at = i; at > 0 && found[at - 1] > found[at]; at--) {
            int32_t later = found[at - 1];
            found[at - 1] = found[at];
            found[at] = later;
        }
    return kept;
}

Company list_neighbours(Worker *worker, size_t slot) {
    const gait_world *world = worker->world;
    const Member *members = world->crowd.members.items, *own = &members[slot];
    int32_t found[MAX_NEIGHBOURS + 1 + LANES];
    size_t count = grid_search(&world->crowd.grid, world->scene.kernels, &world->crowd.cylinders.items[slot], found,
                               MAX_NEIGHBOURS + 1);
    Company company = {.first = worker->neighbours.count, .is_too_large = count > MAX_NEIGHBOURS};
    if (count <= 1) return company;
    count = sort_and_sift(members, own, found, company.is_too_large ? MAX_NEIGHBOURS : count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && found[i] == found[i - 1]) continue;
        Neighbour *neighbour = &worker->neighbours.items[company.first + company.count++];
        take_measure(own, &members[found[i]], neighbour);
        neighbour->slot = (uint32_t)found[i];
        company.hinders |= neighbour->hinders;
        company.may_clash |= neighbour->kind == UNFENCED;
    }
    worker->neighbours.count += company.count;
    return company;
}

void guest_of_pawn(const Mover *mover, const Rod *rod, uint32_t id, double gap, Facet *guest) {
    Segment axis = {space_from_world(&mover->space, rod->axis.from), space_from_world(&mover->space, rod->axis.to)};
    guest->form.rod = (Rod){axis, rod->radius + lesser(0, gap - SKIN - LEAST_ROOM)};
    guest->tag = (FacetTag){id, FACET_ROUND | FACET_PAWN};
}

void guest_of_fence(const Mover *mover, Vec3 away, uint32_t id, double room, Facet *guest) {
    const Space *space = &mover->space;
    Vec3 normal = space_from_world(space, away), nearest = raised(mover->at, normal.z < 0 ? space->height : 0);
    guest->form.fence = (Fence){normal, along(nearest, normal, -(space->radius + greater(room, LEAST_ROOM)))};
    guest->tag = (FacetTag){id, FACET_PAWN};
}
