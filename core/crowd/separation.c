/* Pawns that overlap shove themselves apart, two that meet head on step aside, and one that lies on another slides off.
 * Each is part of the pawn's own move, so none can take it through a wall or deeper into anybody.
 *
 * In a heap, those who are free would wall in those who are not. So an overlap that lasts builds up pressure, as does
 * lying on a packed crowd. It falls by one from each pawn to the next, and a pawn makes way for a neighbour that has
 * more. */
#include "math/trig.h"
#include "movement/drive.h"
#include "tick/pawn_step.h"

#define GOLDEN_ANGLE 137.50776405003785 /* degrees */
#define SILVER_SHARE 0.41421356237309515
#define HEAD_ON 0.85           /* the cosine of the widest angle at which a pawn walks straight at another */
#define LEAST_INCLINATION 1e-3 /* a sine; more than floats round a direction by */
#define MOST_MEETING_RISE 0.7  /* of the way between two pawns, above which one is on top of the other */
#define LEAST_RISE 0.05        /* of the way from one pawn to another that lies on it */
#define HOVER 0.25             /* of the radius: a pawn this near another still lies on it */
#define SIDESTEP 60.0          /* degrees, at most */
#define PRESSURE_RATE 60.0     /* a second, while a pawn overlaps another or is hung on others */

enum { LEAST_PRESSURE = 12, MOST_PRESSURE = 48 }; /* two pawns alone have parted before they reach the least */

/* A point in the unit disc for each id, spread evenly, so that a heap opens into a disc rather than a ring. */
static Vec2 seat_of(uint32_t id) {
    double share = id * SILVER_SHARE;
    return flat_scale(direction_of(id * GOLDEN_ANGLE), sqrt(share - floor(share)));
}

static Vec2 way_apart(Vec3 away, uint32_t own_id, uint32_t other_id) {
    const double least_lean = 1e-3;
    Vec2 way =
        flat_length2(flat(away)) > square(least_lean) ? flat(away) : flat_sub(seat_of(own_id), seat_of(other_id));
    return flat_scale(way, 1 / greater(flat_length(way), EPSILON));
}

typedef struct Separation {
    Vec2 shove, downhill, sidestep;
    double widest; /* the radius of the widest that it lies on, or 0 */
    bool crowded, overlapping;
    int pressure; /* the most around it */
} Separation;

/* Each tells whether the neighbour has to move too. */

static bool weigh_pressure(const Mover *mover, const Proxy *own, const Proxy *other, const Neighbour *neighbour,
                           Separation *separation) {
    double room = clamp(mover->tuning->max_speed * mover->dt, HOVER * mover->state->radius, mover->state->radius);
    if (neighbour->gap >= room || greater(own->pressure, other->pressure) <= LEAST_PRESSURE) return false;
    if (other->pressure <= own->pressure) return other->pressure < own->pressure;
    /* It steps aside as well, or the pressure would only make a longer and longer file. */
    Vec2 way = way_apart(query_from_world(&mover->query, neighbour->away), own->id, other->id);
    way = flat_turn(way, direction_of(SIDESTEP * seat_of(own->id).x));
    separation->shove = flat_along(separation->shove, way, room - greater(neighbour->gap, 0));
    separation->crowded = true;
    if (other->pressure > separation->pressure) separation->pressure = other->pressure;
    return false;
}

static bool weigh_contact(const Mover *mover, const Proxy *own, const Proxy *other, const Neighbour *neighbour,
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

/* Two that walk straight at each other would stop for good, so each steps aside: the way that they are already
 * inclined to pass, or else to its right. Both work that out from the same numbers, and so choose opposite sides. */
static void weigh_meeting(const Mover *mover, const Proxy *own, const Proxy *other, const Neighbour *neighbour,
                          Separation *separation) {
    Vec3 away = query_from_world(&mover->query, neighbour->away);
    if (neighbour->gap >= HOVER * mover->state->radius || fabs(away.z) > MOST_MEETING_RISE) return;
    Vec3 own_wish = {own->wish[0], own->wish[1], own->wish[2]};
    Vec3 other_wish = {other->wish[0], other->wish[1], other->wish[2]};
    if (-dot(own_wish, neighbour->away) <= HEAD_ON * length(own_wish)) return;
    if (dot(other_wish, neighbour->away) <= HEAD_ON * length(other_wish)) return;
    Vec2 right = {away.y, -away.x};
    double inclination = flat_dot(right, flat(query_from_world(&mover->query, sub(unit(own_wish), unit(other_wish)))));
    separation->sidestep = flat_along(separation->sidestep, right, inclination < -LEAST_INCLINATION ? -1 : 1);
    separation->crowded = true;
}

void separate_from_neighbours(Worker *worker, const Proxy *own, const Neighbour *neighbours, size_t count, Vec3 *move) {
    const Mover *mover = &worker->mover;
    PawnState *state = mover->state;
    bool was_crowded = state->flags & PAWN_CROWDED;
    Separation separation = {0};
    for (size_t i = 0; i < count; i++) {
        const Neighbour *neighbour = &neighbours[i];
        if (neighbour->gap >= state->radius) continue;
        const Proxy *other = &worker->world->crowd.proxies.items[neighbour->slot];
        weigh_meeting(mover, own, other, neighbour, &separation);
        bool is_pressed = weigh_pressure(mover, own, other, neighbour, &separation);
        if (weigh_contact(mover, own, other, neighbour, &separation) || is_pressed)
            worker->displaced.items[worker->displaced.count++] = neighbour->slot;
    }
    set_flag(state, PAWN_CROWDED, separation.crowded);
    if (!was_crowded) return; /* or it might go further than it has told the others */
    double longest = mover->tuning->max_speed * mover->dt, planned = flat_length(flat(*move));
    bool is_stuck = separation.overlapping || asks_for_room(state);
    double built_up = is_stuck && longest > 0 ? state->rare.pressure + PRESSURE_RATE * mover->dt : 0;
    state->rare.pressure = clamp(greater(built_up, separation.pressure - 1), 0, MOST_PRESSURE);
    if (separation.widest == 0) state->rare.lying_time = 0;
    if (!separation.crowded) return;
    double rate = SIDESTEP_RATE * state->radius,
           pace = top_speed_of(mover) * lesser(1, flat_length(flat(input_of(mover))));
    Vec2 across = flat_add(flat(*move), flat_limit(separation.shove, longest));
    across = at_least_along(across, separation.sidestep, lesser(rate, pace) * mover->dt);
    if (separation.widest == 0) across = at_least_along(across, separation.downhill, lesser(rate * mover->dt, longest));
    *move = with_z(across, move->z);
    if (separation.widest > 0) {
        /* The way off a wider pawn is longer, so time on it counts for less. */
        double share = lesser(1, 2 * state->radius / (state->radius + separation.widest));
        state->rare.lying_time += share * slide_off(worker, own, separation.downhill, move) * mover->dt;
    }
    *move = with_z(flat_limit(flat(*move), greater(longest, planned)), move->z);
}

void note_lying(Mover *mover) {
    PawnState *state = mover->state;
    if (state->flags & PAWN_CROWDED && state->rare.lying_time > 0)
        mover->report->events &= ~DID_HIT; /* as it wriggles */
    if (state->mode != GAIT_FALLING || state->rise != 0 || !(state->flags & PAWN_TOUCHING)) return;
    state->rare.lying_time = greater(state->rare.lying_time, mover->dt);
    state->flags |= PAWN_CROWDED;
}
