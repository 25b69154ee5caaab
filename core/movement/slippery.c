#include "movement/slippery.h"

#include "movement/drive.h"

Vec2 slip_downhill(Mover *mover) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double slope = flat_length(state->ground.gradient);
    Vec2 downhill = flat_scale(state->ground.gradient, -1 / slope);
    /* This is the level part of g (sin a - grip cos a), written with the slope's tangent. */
    double pull = mover->gravity * tuning->gravity_scale * (slope - tuning->grip) / (1 + square(slope));
    double gain = lesser(pull * mover->dt, greater(0, tuning->max_fall_speed - flat_dot(state->momentum, downhill)));
    state->momentum = flat_along(state->momentum, downhill, gain);
    mover->drives_steadily = false;
    return flat_scale(downhill, travel(mover, 0, gain));
}
