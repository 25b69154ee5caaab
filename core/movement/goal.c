/* Walking straight to a point. The world keeps the point on a pawn that is being followed. */
#include "math/trig.h"
#include "movement/drive.h"

#define ON_THE_SPOT 1e-3 /* cm */
#define PATIENCE 1.0     /* seconds without headway, after which a pawn gives up */

static Vec3 way_to_goal(const PawnState *state) {
    return sub(state_from_world(state, state->rare.goal.position), state->feet);
}

/* To the nearest place that is near enough. Only a flyer steers along up. */
static Vec3 way_left(const PawnState *state) {
    Vec3 way = way_to_goal(state);
    if (state->mode != GAIT_FLYING) way.z = 0;
    double distance = length(way), within = state->rare.goal.within;
    return distance > within ? scale(way, (distance - within) / distance) : (Vec3){0, 0, 0};
}

/* The speed from which the pawn can still stop in `room`, if it spends half a tick at that speed first. */
static double stopping_speed(const Mover *mover, double room) {
    double braking = mover->tuning->deceleration, lag = braking * mover->dt / 2;
    if (room <= 0) return 0;
    return braking > 0 ? sqrt(square(lag) + 2 * braking * room) - lag : 2 * room / mover->dt;
}

void goal_aim(Mover *mover, const Plan *plan) {
    PawnState *state = mover->state;
    Vec2 way = flat(way_to_goal(state));
    bool faces_it = fabs(flat_cross(state->heading, way)) <= EPSILON && flat_dot(state->heading, way) > 0;
    if (flat_length(way) > ON_THE_SPOT && !faces_it) state_face(state, angle_of(way));
    Vec3 left = way_left(state);
    double across = flat_length(flat(left)), distance = length(left);
    state->input = distance > ON_THE_SPOT ? (Vec3){lesser(across / distance, 1), 0, clamp(left.z / distance, -1, 1)}
                                          : (Vec3){0, 0, 0};
    mover->course.retreat = sub(state_from_world(state, state->rare.goal.velocity), plan->floor);
    mover->course.surface_velocity = plan->surface_velocity;
}

/* One axis of the way to the goal, which counts as positive. Speeds are in cm/s. */
typedef struct Approach {
    double left;          /* cm, once the goal and the floor have made this tick's moves */
    double retreat;       /* of the goal from the pawn's floor */
    double inherited;     /* that the pawn has beside its drive */
    double before, speed; /* of its drive, as the tick begins and ends */
} Approach;

/* Limits the speed, and tells whether the goal is reached in this tick or would be passed in the next. */
static bool brake(const Mover *mover, Approach *axis) {
    double dt = mover->dt, bias = axis->inherited - axis->retreat, closing = axis->before + bias;
    double safe = stopping_speed(mover, axis->left - (axis->retreat + closing / 2) * dt);
    axis->speed = lesser(axis->speed, greater(0, safe - bias));
    double ahead = travel(mover, axis->before, axis->speed) + (axis->inherited + greater(0, -axis->retreat)) * dt;
    return ahead >= axis->left || (safe < EPSILON && closing > -EPSILON);
}

/* Over this tick. It shrinks on a floor and in flight. */
static Vec2 mean_momentum(const Mover *mover) {
    const PawnState *state = mover->state;
    if (state->mode != GAIT_WALKING && state->mode != GAIT_FLYING) return state->momentum;
    return flat_scale(coasting_way(mover, mover->tuning->deceleration), 1 / mover->dt);
}

OUT_OF_LINE Vec2 goal_brake(Mover *mover, Vec2 before, double top_speed) {
    PawnState *state = mover->state;
    Vec2 left = flat(way_left(state)), inherited = flat_add(mover->course.surface_velocity, mean_momentum(mover)),
         ahead = state->heading;
    /* What is left of a sideways speed does not add to the top speed. */
    state->axis_speeds = flat_limit(state->axis_speeds, greater(flat_length(before), fabs(state->axis_speeds.x)));
    Approach axis = {flat_length(left), flat_dot(flat(mover->course.retreat), ahead), flat_dot(inherited, ahead),
                     flat_dot(before, ahead), state->axis_speeds.x};
    bool is_last = brake(mover, &axis);
    state->axis_speeds.x = axis.speed;
    state->kept_speeds = state->axis_speeds;
    state->drive = flat_turn(state->axis_speeds, ahead);
    if (!is_last) return flat_travel(mover, before, state->drive);
    return flat_limit(flat_along(left, inherited, -mover->dt), top_speed * mover->dt);
}

double goal_brake_rise(Mover *mover, double before) {
    PawnState *state = mover->state;
    double left = way_left(state).z, sign = left < 0 ? -1 : 1;
    Approach axis = {sign * left, sign * mover->course.retreat.z, 0, sign * before, sign * state->rise};
    bool is_last = brake(mover, &axis);
    state->rise = sign * axis.speed;
    if (!is_last) return travel(mover, before, state->rise);
    return sign * lesser(axis.left, mover->tuning->fly_speed * mover->dt);
}

static void arrive(Mover *mover, bool reached) {
    PawnState *state = mover->state;
    bool flies = state->mode == GAIT_FLYING;
    mover->report->events |= DID_ARRIVE | (reached ? DID_REACH : 0);
    state->velocity = sub(state->velocity, with_z(state->drive, flies ? state->rise : 0));
    if (flies) state->rise = 0;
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

static bool touches_its_quarry(const PawnState *state) {
    PrimitiveTag tag = state->rare.wall.tag;
    return state->flags & PAWN_TOUCHING && tag_is_obstacle(tag) && tag.owner == state->rare.goal.pawn_id;
}

OUT_OF_LINE void goal_check(Mover *mover) {
    PawnState *state = mover->state;
    Goal *goal = &state->rare.goal;
    bool in_the_air = state->mode == GAIT_FALLING && state->rise != 0;
    if (touches_its_quarry(state)) {
        arrive(mover, true);
    } else if (length(way_left(state)) <= ON_THE_SPOT && !in_the_air) {
        arrive(mover, fabs(way_to_goal(state).z) <= goal->within + state->height); /* not if it is on another storey */
    } else if (has_made_headway(mover)) {
        goal->mark = state_to_world(state, state->feet);
        goal->idle_ticks = 0;
    } else if (!in_the_air && ++goal->idle_ticks * mover->dt >= PATIENCE) {
        arrive(mover, false);
    }
}
