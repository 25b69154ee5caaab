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

/* Brings the drive and the momentum up to date, and returns the way that they cover together. `control` is a factor on
 * the drive's acceleration and braking, and `friction`, in cm/s², slows the momentum. */
Vec2 drive(Mover *mover, double control, double friction);

static inline Vec2 slowed(Vec2 momentum, double loss) { return flat_sub(momentum, flat_limit(momentum, loss)); }

/* The way that the momentum would cover in this tick under `friction`. */
static inline Vec2 coasting_way(const Mover *mover, double friction) {
    Vec2 before = mover->state->momentum;
    double loss = friction * mover->dt, speed = flat_length(before);
    Vec2 way = flat_travel(mover, before, slowed(before, loss));
    /* A slide that ends within the tick lasts only part of it, or it would be longer at a low tick rate. */
    return speed < loss ? flat_scale(way, speed / loss) : way;
}

/* Takes what the walls blocked out of the drive. */
void drive_keep(PawnState *state, Vec2 kept);

#endif
