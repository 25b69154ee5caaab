/* From input to velocity. */
#ifndef GAIT_MOVEMENT_DRIVE_H
#define GAIT_MOVEMENT_DRIVE_H

#include "movement/mover.h"

/* The way that a velocity covers while it goes from `before` to `after`. */
static inline double travel(const Mover *mover, double before, double after) {
    return mover->tuning->integration == GAIT_EULER ? after * mover->dt : (before + after) * (mover->dt / 2);
}

static inline Vec2 flat_travel(const Mover *mover, Vec2 before, Vec2 after) {
    return (Vec2){travel(mover, before.x, after.x), travel(mover, before.y, after.y)};
}

static inline double approach(double value, double target, double most) {
    return clamp(target, value - most, value + most);
}

/* The input that counts. Its part along up takes a share of max_input only in the modes that use it, so a walker who
 * holds "up" for a ladder is not slowed. */
static inline Vec3 input_of(const Mover *mover) {
    const PawnState *state = mover->state;
    bool is_level = state->mode == GAIT_WALKING || state->mode == GAIT_FALLING;
    Vec3 input = is_level ? with_z(flat(state->input), 0) : state->input;
    double most = mover->tuning->max_input, size2 = length2(input);
    return size2 > square(most) ? scale(input, most / sqrt(size2)) : input;
}

/* Brings the drive up to date and returns the way that it covers. `control` is a factor on acceleration and braking. */
Vec2 drive(Mover *mover, double top_speed, double control);

/* Slows the momentum by `deceleration`, and returns the way that it covers. */
Vec2 coast(Mover *mover, double deceleration);

/* Takes what the walls blocked out of the drive. */
void drive_keep(PawnState *state, Vec2 kept);

/* Walking to a goal. Aiming turns the pawn and sets its input; braking shortens its move so that it stops on the goal.
 */
void goal_aim(Mover *mover, const Plan *plan);
Vec2 goal_brake(Mover *mover, Vec2 before, double top_speed);
double goal_brake_rise(Mover *mover, double before); /* in flight */
void goal_check(Mover *mover);

#endif
