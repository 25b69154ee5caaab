#include "movement/goal.h"

#include "math/trig.h"
#include "movement/braking.h"
#include "movement/drive.h"
#include "movement/route.h"

#define ON_THE_SPOT 1e-3    /* cm */
#define PATIENCE 1.0        /* seconds without headway, after which a pawn gives up or asks for another route */
#define WALL_PATIENCE 0.25  /* seconds for which it presses on a wall just short of the end of its route */
#define ROOM_PATIENCE 2.0   /* seconds for which it looks for room among those at the end of a route, or round a pawn */
#define QUEUE_PATIENCE 60.0 /* seconds for which it waits for other pawns that are on their way */

enum { MAX_FAILURES = 4 }; /* routes in a row that bring a pawn no nearer */

void goal_aim(Mover *mover, const Plan *plan) {
    PawnState *state = mover->state;
    const Goal *goal = &state->rare.goal;
    Leg leg = current_leg(state, mover->route);
    Vec3 left = leg_way_left(state, &leg), velocity = leg.ends_at_goal ? goal->velocity : (Vec3){0, 0, 0};
    mover->course = (Course){.left = left,
                             .retreat = sub(state_from_world(state, velocity), plan->floor),
                             .surface_velocity = plan->surface_velocity,
                             .stops = leg.stops};
    if (goal_is_on_link(goal) && route_steer_on_link(mover)) {
        mover->course.is_indirect = true;
        return;
    }

    Vec2 way = flat(leg.way);
    bool faces_it = fabs(flat_cross(state->heading, way)) <= EPSILON && flat_dot(state->heading, way) > 0;
    if (flat_length(way) > ON_THE_SPOT && !faces_it) state_face(state, angle_of(way));
    double across = flat_length(flat(left)), distance = length(left);
    state->input = distance > ON_THE_SPOT ? (Vec3){lesser(across / distance, 1), 0, clamp(left.z / distance, -1, 1)}
                                          : (Vec3){0, 0, 0};
    if (goal->avoids && !goal_is_on_link(goal)) {
        state->input = with_z(flat_limit(flat_unturn(goal->detour, state->heading), 1), 0);
        mover->course.is_indirect = true;
    } else if (distance <= ON_THE_SPOT && goal->stage != ROUTE_UNUSED) {
        mover->course.is_indirect = true; /* It waits, and lets its floor carry it. */
    }
}

static void arrive(Mover *mover, gait_arrive_reason reason) {
    PawnState *state = mover->state;
    bool flies = state->mode == GAIT_FLYING;
    mover->report->events |= DID_ARRIVE;
    mover->report->reason = (uint8_t)reason;
    state->velocity = sub(state->velocity, with_z(state->drive, flies ? state->rise : 0));
    if (flies) state->rise = 0;
    state->input = (Vec3){0, 0, 0};
    state_set_drive(state, (Vec2){0, 0});
    state_drop_goal(state);
}

/* Headway is measured against where the leg ends now, so a pawn that follows a faster one does not give up. */
static bool has_made_headway(const Mover *mover, const Leg *leg) {
    const PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double within_patience = lesser(tuning->max_speed, tuning->acceleration * PATIENCE / 2) * PATIENCE;
    double enough = lesser(state->radius / 4, within_patience / 10);
    /* On a route it is the length left that counts, or a pawn could go to and fro between new routes for ever. */
    const Goal *goal = &state->rare.goal;
    bool chases = leg->ends_at_goal && !is_zero(goal->velocity);
    if (goal->stage == ROUTE_WALKING && state->mode != GAIT_FLYING && state->mode != GAIT_CLIMBING && !chases)
        return goal->mark_left == 0 || goal->mark_left - leg_length_left(leg) > enough;
    Vec3 is = leg->way, was = add(is, sub(state->feet, state_from_world(state, goal->mark)));
    if (state->mode == GAIT_FLYING) return length(was) - length(is) > enough;
    bool climbs = state->mode == GAIT_CLIMBING && fabs(was.z - is.z) > enough;
    return climbs || flat_length(flat(was)) - flat_length(flat(is)) > enough;
}

static bool touches_its_quarry(const PawnState *state) {
    PrimitiveTag tag = state->rare.wall.tag;
    return state->flags & PAWN_TOUCHING && tag_is_obstacle(tag) && tag.owner == state->rare.goal.pawn_id;
}

/* The mesh is only near the truth, so a route may end a little closer to a wall than the pawn can come. */
static bool is_stopped_just_short(const Mover *mover, const Leg *leg) {
    const PawnState *state = mover->state;
    return !leg->ends_at_goal && state->flags & PAWN_TOUCHING && !tag_is_obstacle(state->rare.wall.tag) &&
           state->rare.goal.idle_ticks * mover->dt >= WALL_PATIENCE &&
           length(leg_way_left(state, leg)) <= state->radius / 2;
}

/* It is measured along the route, so that a goal behind a wall does not count as near. */
static bool is_near_enough_early(const Mover *mover, const Leg *leg) {
    const Goal *goal = &mover->state->rare.goal;
    if (leg->is_last || leg->beyond > goal->within || goal->stage != ROUTE_WALKING) return false;
    Vec3 end = mover->route->waypoints[mover->route->count - 1].position;
    return length(leg->way) + leg->beyond + length(sub(goal->position, end)) <= goal->within;
}

/* Counts the time without headway. Time in a queue counts apart, since a queue moves in the end. */
static void lose_patience(Mover *mover, const Leg *leg) {
    PawnState *state = mover->state;
    Goal *goal = &state->rare.goal;
    bool has_headway = has_made_headway(mover, leg);
    if (has_headway || goal->hindrance == HINDRANCE_YIELDING) {
        goal->mark = state_to_world(state, state->feet);
        goal->mark_left = goal_has_route(goal) ? leg_length_left(leg) : 0;
    }
    if (has_headway) {
        goal->idle_ticks = 0;
        goal->queued_ticks -= goal->queued_ticks > 0;
    } else if (goal->hindrance >= HINDRANCE_QUEUE) {
        if (++goal->queued_ticks * mover->dt >= QUEUE_PATIENCE) arrive(mover, GAIT_REASON_CROWDED);
    } else if (state->mode != GAIT_FALLING || state->rise == 0) {
        goal->idle_ticks++;
    }
    /* A planner knows nothing of pawns, so a new route would not get it past those that stand round its goal. */
    bool is_routed = goal->stage != ROUTE_UNUSED;
    bool seeks_room = (is_routed || goal->pawn_id) && leg->is_last && goal->hindrance != HINDRANCE_NONE;
    if (goal->idle_ticks * mover->dt < (seeks_room ? ROOM_PATIENCE : PATIENCE)) return;
    if (!is_routed || seeks_room || ++goal->failures >= MAX_FAILURES) {
        arrive(mover, goal->hindrance == HINDRANCE_NONE ? GAIT_REASON_BLOCKED : GAIT_REASON_CROWDED);
        return;
    }
    goal->idle_ticks = 0;
    if (goal_is_on_link(goal)) goal->stage = ROUTE_WALKING;
    goal_ask_for_route(goal, GAIT_NEED_BLOCKED);
}

OUT_OF_LINE void goal_check(Mover *mover) {
    PawnState *state = mover->state;
    Goal *goal = &state->rare.goal;
    /* A detour that the level blocks is dropped at once, since the straight way may be free. */
    bool is_held = flat_is_zero(flat(state->velocity)) && !flat_is_zero(goal->detour);
    if (is_held && goal->hindrance != HINDRANCE_YIELDING && !tag_is_obstacle(state->rare.wall.tag))
        goal->avoids = false;
    if (goal_has_route(goal)) route_advance(mover);
    if (goal->need != GAIT_NEED_NONE && goal->waited_ticks < UINT32_MAX) goal->waited_ticks++;
    if (touches_its_quarry(state)) {
        arrive(mover, GAIT_REASON_NONE);
        return;
    }
    if (goal->refusal != GAIT_REASON_NONE || goal->failures >= MAX_FAILURES) {
        arrive(mover, goal->refusal ? (gait_arrive_reason)goal->refusal : GAIT_REASON_BLOCKED);
        return;
    }
    if (goal->stage == ROUTE_AWAITED || goal->stage == ROUTE_LINK_HELD) return;

    /* The end of a route that is out of date is not the goal. */
    bool is_out_of_date = goal->need == GAIT_NEED_NEW_GOAL || goal->need == GAIT_NEED_GOAL_MOVED;
    bool in_the_air = state->mode == GAIT_FALLING && state->rise != 0;
    Leg leg = current_leg(state, mover->route);
    bool is_at_end = leg.is_last && !in_the_air &&
                     (length(leg_way_left(state, &leg)) <= ON_THE_SPOT || is_stopped_just_short(mover, &leg));
    bool is_on_its_storey = fabs(leg.way.z) <= goal->within + state->height;
    if (is_at_end && goal->stage == ROUTE_UNUSED) {
        arrive(mover, is_on_its_storey ? GAIT_REASON_NONE : GAIT_REASON_BLOCKED);
    } else if (is_at_end && is_on_its_storey && (leg.ends_at_goal || !is_out_of_date)) {
        arrive(mover, route_reaches_goal(state, mover->route) ? GAIT_REASON_NONE : GAIT_REASON_NO_PATH);
    } else if (!is_out_of_date && !in_the_air && is_near_enough_early(mover, &leg)) {
        arrive(mover, GAIT_REASON_NONE);
    } else if (!is_out_of_date) {
        lose_patience(mover, &leg);
    }
}
