#include "movement/quake.h"

#include "movement/slippery.h"

#define LEAST_SPEED 2.54 /* cm/s, which is one of Quake's units: friction stops a slower pawn */

static Vec2 after_friction(const Mover *mover, Vec2 velocity, bool has_input) {
    const Tuning *tuning = mover->tuning;
    double speed = flat_length(velocity), loss = greater(speed, tuning->stop_speed) * tuning->friction * mover->dt;
    if (loss >= speed || (speed < LEAST_SPEED && loss > 0 && !has_input)) return (Vec2){0, 0};
    return flat_scale(velocity, (speed - loss) / speed);
}

OUT_OF_LINE Vec2 quake_drive(Mover *mover, Vec2 wish, double top_speed, double control) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double amount = flat_length(wish);
    Vec2 drive = state->drive;
    if (state->mode == GAIT_WALKING) {
        /* Quake has one velocity, so on a floor that grips, momentum becomes drive. */
        if (!floor_is_too_slippery(mover)) {
            drive = flat_add(drive, state->momentum);
            state->momentum = (Vec2){0, 0};
        }
        drive = after_friction(mover, drive, amount > 0);
    } else {
        state->momentum = flat_sub(state->momentum, flat_limit(state->momentum, tuning->air_drag * mover->dt));
    }
    if (amount > EPSILON) {
        Vec2 direction = flat_scale(wish, 1 / amount);
        double missing = top_speed * amount - flat_dot(flat_add(drive, state->momentum), direction);
        drive = flat_along(drive, direction, clamp(missing, 0, tuning->acceleration * control * amount * mover->dt));
    }
    /* The two parts are kept in line, or a wall or air_drag that takes the one away would let the other loose. */
    if (state->mode == GAIT_FALLING && !flat_is_zero(state->momentum)) {
        Vec2 velocity = flat_add(drive, state->momentum);
        double share = clamp(flat_dot(state->momentum, velocity) / (flat_length2(velocity) + VANISHING), 0, 1);
        state->momentum = flat_scale(velocity, share);
        drive = flat_sub(velocity, state->momentum);
    }
    state_set_drive(state, drive);
    if (flat_is_zero(state->momentum)) state->flags &= ~PAWN_THROWN;
    mover->drives_steadily = false;
    /* Quake moves across by the new velocity, whatever `integration` says. */
    return flat_scale(flat_add(drive, state->momentum), mover->dt);
}
