/* Walking straight to a point. The world keeps the point on a pawn that is being followed. */
#include "math/trig.h"
#include "movement/drive.h"

#define ON_THE_SPOT 1e-3 /* cm */
#define PATIENCE 1.0     /* seconds without headway, after which a pawn gives up */

static Vec3 way_to_goal(const PawnState *state) {
    return sub(state_from_world(state, state->rare.goal.position), state->feet);
}
static double way_left(const PawnState *state, Vec3 way) {
    return greater(0, flat_length(flat(way)) - state->rare.goal.within);
}

/* From where the conveyor will have taken the pawn by the end of the tick. */
static Vec3 way_to_walk(const Mover *mover) {
    return along(way_to_goal(mover->state), with_z(mover->belt, 0), -mover->dt);
}

/* The speed from which the pawn can still stop in `room`, if it spends half a tick at that speed first. */
static double stopping_speed(const Mover *mover, double room) {
    double braking = mover->tuning->deceleration, lag = braking * mover->dt / 2;
    if (room <= 0) return 0;
    return braking > 0 ? sqrt(square(lag) + 2 * braking * room) - lag : 2 * room / mover->dt;
}

void goal_aim(Mover *mover, Vec2 belt) {
    PawnState *state = mover->state;
    mover->belt = belt;
    Vec3 way = way_to_walk(mover);
    double distance = flat_length(flat(way));
    bool is_there = way_left(state, way) <= ON_THE_SPOT;
    bool faces_it = fabs(flat_cross(state->heading, flat(way))) <= TIE && flat_dot(state->heading, flat(way)) > 0;
    if (distance > ON_THE_SPOT && !faces_it) state_face(state, angle_of(flat(way)));
    state->input = (Vec3){is_there ? 0 : 1, 0, 0};
    if (state->mode != GAIT_FLYING || mover->tuning->fly_speed == 0) return;
    double climb = fabs(way.z) / greater(greater(distance, fabs(way.z)), ON_THE_SPOT);
    double gentle = stopping_speed(mover, fabs(way.z) - fabs(state->rise) * mover->dt / 2) / mover->tuning->fly_speed;
    state->input.z = copysign(lesser(climb, gentle), way.z);
}

OUT_OF_LINE Vec2 goal_brake(Mover *mover, Vec2 before) {
    PawnState *state = mover->state;
    double left = way_left(state, way_to_walk(mover)), closing = flat_dot(before, state->heading);
    double against = greater(0, -flat_dot(mover->belt, state->heading));
    /* What is left of a sideways speed does not add to the top speed. */
    Vec2 speeds = flat_limit(state->axis_speeds, greater(flat_length(before), fabs(state->axis_speeds.x)));
    speeds.x = lesser(speeds.x, against + stopping_speed(mover, left - closing * mover->dt / 2));
    state->axis_speeds = state->kept_speeds = speeds;
    state->drive = flat_turn(speeds, state->heading);
    Vec2 way = flat_travel(mover, before, state->drive);
    double ahead = flat_dot(way, state->heading);
    bool is_last = ahead > left || (speeds.x == 0 && closing > 0);
    return is_last ? flat_along(way, state->heading, lesser(left, closing * mover->dt + fabs(ahead)) - ahead) : way;
}

static void arrive(Mover *mover, bool reached) {
    PawnState *state = mover->state;
    mover->report->deeds |= DID_ARRIVE | (reached ? DID_REACH : 0);
    state->velocity = sub(state->velocity, with_z(state->drive, 0));
    state->input = (Vec3){0, 0, 0};
    state_set_drive(state, (Vec2){0, 0});
    state_drop_goal(state);
}

/* Headway is measured against where the goal is now, so a pawn that follows a faster one does not give up. */
static bool has_made_headway(const Mover *mover) {
    const PawnState *state = mover->state;
    const Goal *goal = &state->rare.goal;
    const Tuning *tuning = mover->tuning;
    double within_patience = lesser(tuning->max_speed, tuning->acceleration * PATIENCE / 2) * PATIENCE;
    double enough = lesser(state->radius / 4, within_patience / 10);
    Vec3 was = state_from_world(state, sub(goal->position, goal->mark)), is = way_to_goal(state);
    if (state->mode == GAIT_FLYING) return length(was) - length(is) > enough;
    bool climbs = state->mode == GAIT_CLIMBING && fabs(was.z - is.z) > enough;
    return climbs || flat_length(flat(was)) - flat_length(flat(is)) > enough;
}

OUT_OF_LINE void goal_check(Mover *mover) {
    PawnState *state = mover->state;
    Goal *goal = &state->rare.goal;
    double above = fabs(way_to_goal(state).z) - goal->within;
    bool in_the_air = state->mode == GAIT_FALLING && state->rise != 0;
    bool is_there = way_left(state, way_to_goal(state)) <= ON_THE_SPOT && !in_the_air &&
                    (state->mode != GAIT_FLYING || above <= SKIN);
    if (is_there) {
        arrive(mover, above <= state->height); /* not if the goal is on another storey */
    } else if (has_made_headway(mover)) {
        goal->mark = state_to_world(state, state->feet);
        goal->idle_ticks = 0;
    } else if (!in_the_air && ++goal->idle_ticks * mover->dt >= PATIENCE) {
        arrive(mover, false);
    }
}
