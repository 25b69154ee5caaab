#include "movement/route.h"

#include "math/trig.h"

#include <stdlib.h>

#define AT_LINK 0.5      /* cm from a link's start at which the pawn is there */
#define STRAY_RADII 4    /* how far beside its route a pawn may be before it asks for another */
#define BACKING_PACE 0.3 /* the input with which a pawn backs over an edge, slowly enough to catch the ladder */

bool route_reserve(Route **route, size_t count) {
    if (*route && (*route)->room >= count) return true;
    Route *larger = realloc(*route, sizeof(Route) + count * (sizeof(gait_waypoint) + sizeof(double)));
    if (!larger) return false;
    if (!*route) *larger = (Route){0};
    larger->room = (uint32_t)count;
    larger->lengths = (double *)(larger->waypoints + count);
    route_measure(larger);
    *route = larger;
    return true;
}

void route_measure(Route *route) {
    double sum = 0;
    for (size_t i = route->count; i-- > 0;) {
        route->lengths[i] = sum;
        if (i > 0) sum += length(sub(route->waypoints[i].position, route->waypoints[i - 1].position));
    }
}

static Vec3 way_to(const PawnState *state, Vec3 point) { return sub(state_from_world(state, point), state->feet); }

/* From the last waypoint to the goal, in the pawn's frame. */
static Vec3 shortfall(const PawnState *state, const Route *route) {
    return state_from_world(state, sub(route->goal, route->waypoints[route->count - 1].position));
}

bool route_reaches_goal(const PawnState *state, const Route *route) {
    Vec3 way = shortfall(state, route);
    double within = state->rare.goal.within;
    return flat_length(flat(way)) <= within + 2 * state->radius && fabs(way.z) <= within + state->height;
}

/* A flyer has no use for links, except for those of a script. */
static bool is_link(const PawnState *state, const gait_waypoint *waypoint) {
    return waypoint->action == GAIT_ROUTE_SCRIPT || (waypoint->action != GAIT_ROUTE_WALK && state->mode != GAIT_FLYING);
}

Leg current_leg(const PawnState *state, const Route *route) {
    const Goal *goal = &state->rare.goal;
    Leg leg = {way_to(state, goal->position), goal->within, .stops = true, .is_last = true, .ends_at_goal = true};
    if (goal->stage == ROUTE_UNUSED) return leg;
    if (goal->stage == ROUTE_AWAITED || goal->stage == ROUTE_LINK_HELD) return (Leg){.stops = true};
    const gait_waypoint *next = &route->waypoints[goal->next];
    bool is_last = goal->next + 1U == route->count && !goal_is_on_link(goal);
    /* It heads for a pawn itself only if the route leads up to that one, since what lies between may be a chasm. */
    if (is_last && goal->pawn_id && goal->need != GAIT_NEED_NEW_GOAL && route_reaches_goal(state, route) &&
        flat_length(flat(shortfall(state, route))) <= STRAY_RADII * state->radius)
        return leg;
    return (Leg){.way = way_to(state, next->position),
                 .within = is_last ? greater(0, goal->within - flat_length(flat(shortfall(state, route)))) : 0,
                 .beyond = route->lengths[goal->next],
                 .stops = is_last || goal_is_on_link(goal) || is_link(state, next + 1),
                 .is_last = is_last};
}

bool route_steer_on_link(Mover *mover) {
    PawnState *state = mover->state;
    const Goal *goal = &state->rare.goal;
    const gait_waypoint *end = &mover->route->waypoints[goal->next];
    Vec3 to_start = way_to(state, end[-1].position), to_end = way_to(state, end->position);
    if (end->action == GAIT_ROUTE_JUMP && goal->stage == ROUTE_LINK_BEGUN) {
        /* It jumps in the last tick that begins within the run-up, so that it cannot run off the edge. */
        double run = flat_length(flat(to_start)) + flat_length(state->drive) * mover->dt;
        if (run >= end->run_up) state->flags |= PAWN_WANTS_JUMP;
    }
    /* A drop that goes straight down leads through a one-way floor. */
    if (end->action == GAIT_ROUTE_DROP && goal->stage == ROUTE_LINK_BEGUN &&
        flat_length(flat(sub(to_end, to_start))) < state->radius)
        state->flags |= PAWN_WANTS_DROP;
    if (end->action != GAIT_ROUTE_LADDER) return false;

    /* A pawn faces the ladder both ways, so it goes down backward. */
    Vec3 span = sub(to_end, to_start);
    bool descends = span.z < 0;
    if (!flat_is_zero(flat(span))) state_face(state, angle_of(flat(descends ? negate(span) : span)));
    if (!descends) state->input = (Vec3){1, 0, to_end.z > 0};
    else state->input = state->mode == GAIT_CLIMBING ? (Vec3){-1, 0, -1} : (Vec3){-BACKING_PACE, 0, 0};
    return true;
}

/* The pawn stands until it has a new route. */
static void lose_route(PawnState *state) {
    Goal *goal = &state->rare.goal;
    goal_start_stage(state, ROUTE_AWAITED);
    goal->next = 0;
    goal->failures++;
    goal_ask_for_route(goal, GAIT_NEED_OFF_ROUTE);
}

static bool has_footing(const PawnState *state) { return state->mode != GAIT_FALLING && state->mode != GAIT_CLIMBING; }

/* A pawn comes down a thick ladder inside it. It has to back out, since walking forward there would take it up again.
 */
static bool is_inside_ladder(const PawnState *state, const gait_waypoint *end, Vec3 way) {
    Vec3 span = state_from_world(state, sub(end->position, end[-1].position));
    return end->action == GAIT_ROUTE_LADDER && span.z < 0 &&
           flat_dot(flat(way), flat(span)) > state->radius * flat_length(flat(span));
}

static void advance_on_link(Mover *mover) {
    PawnState *state = mover->state;
    Goal *goal = &state->rare.goal;
    const gait_waypoint *end = &mover->route->waypoints[goal->next];
    Vec3 way = way_to(state, end->position);
    bool is_level = fabs(way.z) <= state->height / 2, is_near = flat_length(flat(way)) <= state->radius;
    if (goal->stage == ROUTE_LINK_HELD) {
        if (is_level && is_near) goal_start_stage(state, ROUTE_WALKING);
    } else if (!has_footing(state)) {
        goal->stage = ROUTE_LINK_IN_AIR;
    } else if (is_level && is_inside_ladder(state, end, way)) {
        return;
    } else if (is_level && (is_near || goal->stage == ROUTE_LINK_IN_AIR)) {
        goal_start_stage(state, ROUTE_WALKING);
    } else if (goal->stage == ROUTE_LINK_IN_AIR && (way.z > 0 || end->action == GAIT_ROUTE_JUMP)) {
        lose_route(state); /* One that is still too high may yet go on down. */
    }
}

/* A corner is passed when the pawn is about to step over it, or has come round it a little wide. */
static bool has_passed_corner(const Mover *mover, const gait_waypoint *corner, Vec3 way) {
    const PawnState *state = mover->state;
    double distance = flat_length(flat(way)), step = flat_length(state->drive) * mover->dt;
    if (fabs(way.z) > state->height) return false;
    if (distance <= greater(step / 2, state->radius / (state->rare.goal.avoids ? 1 : 8))) return true;
    if (distance > STRAY_RADII * state->radius + step || state->rare.goal.next == 0) return false;
    Vec2 in = flat(state_from_world(state, sub(corner->position, corner[-1].position)));
    Vec2 out = flat(state_from_world(state, sub(corner[1].position, corner->position)));
    return flat_dot(flat(way), in) <= 0 && flat_dot(flat(way), out) <= 0;
}

static bool has_strayed(const Mover *mover, const Leg *leg) {
    const PawnState *state = mover->state;
    const Goal *goal = &state->rare.goal;
    const gait_waypoint *next = &mover->route->waypoints[goal->next];
    if (goal->next == 0 || next->action != GAIT_ROUTE_WALK || state->mode != GAIT_WALKING) return false;
    Vec2 from = flat(way_to(state, next[-1].position)), span = flat_sub(flat(leg->way), from);
    double share = clamp(-flat_dot(from, span) / (flat_length2(span) + VANISHING), 0, 1);
    double aside = flat_length(flat_along(from, span, share));
    /* The floor between two corners may rise and fall, but no more steeply than the pawn can walk. */
    double steepest = flat_length(flat(leg->way)) * greater(1, mover->tuning->tan_slope) + state->height;
    if (!leg->ends_at_goal && fabs(leg->way.z) > steepest) return true;
    bool meets_wall = state->flags & PAWN_TOUCHING && !tag_is_obstacle(state->rare.wall.tag);
    return aside > state->radius * (meets_wall ? 1 : STRAY_RADII);
}

void route_advance(Mover *mover) {
    PawnState *state = mover->state;
    Goal *goal = &state->rare.goal;
    const Route *route = mover->route;
    if (goal_is_on_link(goal)) advance_on_link(mover);
    if (goal->stage != ROUTE_WALKING) return;

    Leg leg = current_leg(state, route);
    while (!leg.stops && has_passed_corner(mover, &route->waypoints[goal->next], leg.way)) {
        goal->next++;
        leg = current_leg(state, route);
    }
    bool is_at_link = leg.stops && !leg.is_last && flat_length(flat(leg.way)) <= AT_LINK &&
                      fabs(leg.way.z) <= state->height && has_footing(state);
    if (is_at_link) {
        /* Every link starts from rest, so that it goes as it did when the planner tried it. */
        bool is_scripted = route->waypoints[++goal->next].action == GAIT_ROUTE_SCRIPT;
        goal_start_stage(state, is_scripted ? ROUTE_LINK_HELD : ROUTE_LINK_BEGUN);
        state_set_drive(state, (Vec2){0, 0});
        if (is_scripted) mover->report->events |= DID_COME_TO_LINK;
        return;
    }

    /* The further off a goal is, the more it may move before that matters. */
    double leeway = greater(2 * state->radius, (length(leg.way) + leg.beyond) / 5);
    if (length2(sub(goal->position, route->goal)) > square(leeway)) goal_ask_for_route(goal, GAIT_NEED_GOAL_MOVED);
    if (has_strayed(mover, &leg)) goal_ask_for_route(goal, GAIT_NEED_OFF_ROUTE);
}
