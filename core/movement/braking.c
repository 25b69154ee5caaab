#include "movement/braking.h"

#include "movement/drive.h"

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

/* Over this tick. It shrinks on a floor, in flight and under air_drag. */
static Vec2 mean_momentum(const Mover *mover) {
    const PawnState *state = mover->state;
    double drag = state->mode == GAIT_FALLING ? mover->tuning->air_drag : 0;
    if (drag > 0) return flat_scale(coasting_way(mover, drag), 1 / mover->dt);
    if (state->mode != GAIT_WALKING && state->mode != GAIT_FLYING) return state->momentum;
    return flat_scale(coasting_way(mover, mover->tuning->deceleration), 1 / mover->dt);
}

OUT_OF_LINE Vec2 goal_brake(Mover *mover, Vec2 before, double top_speed) {
    PawnState *state = mover->state;
    Vec2 left = flat(mover->course.left), inherited = flat_add(mover->course.surface_velocity, mean_momentum(mover)),
         ahead = state->heading;
    /* What is left of a sideways speed does not add to the top speed. */
    state->axis_speeds = flat_limit(state->axis_speeds, greater(flat_length(before), fabs(state->axis_speeds.x)));
    Approach axis = {flat_length(left), flat_dot(flat(mover->course.retreat), ahead), flat_dot(inherited, ahead),
                     flat_dot(before, ahead), state->axis_speeds.x};
    /* A pawn passes a corner at speed, but it steps on it, or a long step would take it wide of its route. */
    bool is_last = mover->course.stops ? brake(mover, &axis) : travel(mover, axis.before, axis.speed) >= axis.left;
    state->axis_speeds.x = axis.speed;
    state->kept_speeds = state->axis_speeds;
    state->drive = flat_turn(state->axis_speeds, ahead);
    if (!is_last) return flat_travel(mover, before, state->drive);
    return flat_limit(flat_along(left, inherited, -mover->dt), top_speed * mover->dt);
}

double goal_brake_rise(Mover *mover, double before) {
    PawnState *state = mover->state;
    double left = mover->course.left.z, sign = left < 0 ? -1 : 1;
    Approach axis = {sign * left, sign * mover->course.retreat.z, 0, sign * before, sign * state->rise};
    bool is_last = brake(mover, &axis);
    state->rise = sign * axis.speed;
    if (!is_last) return travel(mover, before, state->rise);
    return sign * lesser(axis.left, mover->tuning->fly_speed * mover->dt);
}
