/* This file turns input into horizontal velocity. That velocity has two parts, because they follow different rules: the
 * drive, which input speeds up and brakes, and the momentum, which comes from launches and moving floors and fades by
 * friction. */
#ifndef GAIT_MOVEMENT_DRIVE_H
#define GAIT_MOVEMENT_DRIVE_H

#include "movement/mover.h"

/* Returns the distance covered in one tick by a speed that changes from `before` to `after`. */
static inline double travel(const Mover *mover, double before, double after) {
    return mover->tuning->integration == GAIT_EULER ? after * mover->dt : (before + after) * (mover->dt / 2);
}

static inline Vec2 flat_travel(const Mover *mover, Vec2 before, Vec2 after) {
    return (Vec2){travel(mover, before.x, after.x), travel(mover, before.y, after.y)};
}

static inline double approach(double value, double target, double most) {
    return clamp(target, value - most, value + most);
}

/* Returns the input, limited to max_input. Its vertical part counts only in the modes that use it, so a walker who
 * holds "up" for a ladder is not slowed. */
static inline Vec3 input_of(const Mover *mover) {
    const PawnState *state = mover->state;
    bool is_level = state->mode == GAIT_WALKING || state->mode == GAIT_FALLING;
    Vec3 input = is_level ? with_z(flat(state->input), 0) : state->input;
    double most = mover->tuning->max_input, size2 = length2(input);
    return size2 > square(most) ? scale(input, most / sqrt(size2)) : input;
}

/* The speed that an input of length 1 gives in the pawn's present mode. */
static inline double top_speed_of(const Mover *mover) {
    const Tuning *tuning = mover->tuning;
    switch (mover->state->mode) {
    case GAIT_FLYING: return tuning->fly_speed;
    case GAIT_SWIMMING: return tuning->swim_speed;
    case GAIT_CLIMBING: return tuning->climb_speed;
    default: return mover->state->flags & PAWN_CREEPING ? tuning->crouch_speed : tuning->max_speed;
    }
}

/* Updates the drive and the momentum, and returns the displacement that they give together in this tick. `control` is a
 * factor on the drive's acceleration and braking, and `friction`, in cm/s², slows the momentum. */
Vec2 drive(Mover *mover, double control, double friction);

static inline Vec2 slowed(Vec2 momentum, double loss) { return flat_sub(momentum, flat_limit(momentum, loss)); }

/* Returns the displacement that the momentum would give in this tick under `friction`. */
static inline Vec2 coasting_way(const Mover *mover, double friction) {
    Vec2 before = mover->state->momentum;
    double loss = friction * mover->dt, speed = flat_length(before);
    Vec2 way = flat_travel(mover, before, slowed(before, loss));
    /* A slide that ends within the tick lasts only part of it, or it would be longer at a low tick rate. */
    return speed < loss ? flat_scale(way, speed / loss) : way;
}

/* Reduces the drive to `kept`, as when a wall has blocked the rest. `axis_speeds` stays as it is, so under axial
 * steering a pawn that slides past the end of a wall is at full speed at once. */
void drive_keep(PawnState *state, Vec2 kept);

#endif
