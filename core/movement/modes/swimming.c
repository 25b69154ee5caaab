/* This file is the swimming mode. A swimmer floats at the surface, dives on input, and climbs out at a bank. */
#include "movement/drive.h"
#include "movement/modes/modes.h"

/* Shares of the pawn's standing height under water. It starts to swim deeper than it stops, so that it does not
 * flicker. */
#define STOPS_SWIMMING 0.5
#define STARTS_SWIMMING 0.6
#define FLOATS 0.75

#define SETTLING_RATE 5.0 /* 1/s: the speed toward the floating depth, for each cm away from it */
#define DRAG 5.0          /* 1/s: the share that water takes of a speed above swim_speed */

void swimming_begin_or_end(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    if (state->mode == GAIT_SWIMMING) {
        if (volumes->immersion < STOPS_SWIMMING) start_falling(state);
        else if (volumes->immersion < 1) mantle(mover, mover->tuning->height + mover->tuning->step_up);
    } else if (volumes->immersion >= STARTS_SWIMMING && state->mode != GAIT_CLIMBING && !(state->flags & PAWN_LET_GO)) {
        enter_supported_mode(state, GAIT_SWIMMING);
    }
}

static double wanted_rise(const Mover *mover, double immersion) {
    const Tuning *tuning = mover->tuning;
    double input = input_of(mover).z, rate = lesser(SETTLING_RATE, 0.5 / mover->dt);
    double too_deep = (immersion - FLOATS) * tuning->height;
    double to_surface = immersion >= 1 ? INFINITY : fabs(too_deep) < SKIN ? 0 : too_deep * rate;
    if (input != 0) return lesser(input * tuning->swim_speed, to_surface);
    return clamp(to_surface, -greater(tuning->swim_speed, tuning->float_speed), tuning->float_speed);
}

Vec3 swimming_plan(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double before = state->rise, excess = greater(0, fabs(before) - tuning->swim_speed);
    state->rise =
        approach(before, wanted_rise(mover, volumes->immersion), (tuning->acceleration + DRAG * excess) * mover->dt);
    Vec2 driven = drive(mover, 1, tuning->deceleration + DRAG * flat_length(state->momentum));
    return with_z(driven, travel(mover, before, state->rise));
}
