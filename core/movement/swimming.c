/* Swimming: floating at the surface, diving on input, and climbing out at a bank. */
#include "movement/drive.h"
#include "movement/floor.h"
#include "movement/modes.h"

/* Shares of the pawn's height under water. It starts to swim deeper than it stops, so that it does not flicker. */
#define STOPS_SWIMMING 0.5
#define STARTS_SWIMMING 0.6
#define FLOATS 0.75

#define SETTLING_RATE 5.0 /* 1/s: the speed toward the floating depth, for each cm away from it */
#define DRAG 5.0          /* 1/s: the share that water takes of a speed above swim_speed */
#define PUSHING 0.5       /* of full input, toward a bank */

/* The height of the foot's centre on the highest floor at `at` that is no higher than `high`, or else `low`. */
static double bank_height(Mover *mover, Vec2 at, double low, double high) {
    Suspects suspects =
        space_suspects(&mover->space, with_z(at, low), high - low, mover->space.radius, mover->tuning->cos_slope);
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        Rest rest;
        if (tag_can_step(facet.tag) && is_floor_facet(mover, facet) &&
            facet_drop(facet, at, mover->space.radius, &rest) && is_walkable(mover, rest.normal) && rest.z <= high)
            low = greater(low, rest.z);
    }
    return low;
}

/* A swimmer at the surface who pushes at a bank, no more than a step above its head, leaps just high enough. */
static void climb_out(Mover *mover) {
    PawnState *state = mover->state;
    const Contact *wall = &state->rare.wall;
    double lean = flat_length(flat(wall->normal));
    if (!(state->flags & PAWN_TOUCHING) || !tag_can_step(wall->tag) || lean < TIE || state->input.z < 0) return;
    Vec2 ahead = flat_scale(flat(wall->normal), -1 / lean);
    if (flat_dot(flat_turn(flat(state->input), state->heading), ahead) < PUSHING) return;
    Vec2 beyond = flat_along(flat(mover->at), ahead, 2 * state->radius);
    double top = bank_height(mover, beyond, mover->at.z, mover->at.z + state->height + mover->tuning->step_up);
    if (top == mover->at.z || !mover_fits(mover, with_z(beyond, top)) ||
        !mover_fits(mover, with_z(flat(mover->at), top)))
        return;
    double gravity = mover->gravity * mover->tuning->gravity_scale;
    start_falling(state);
    state->rise = sqrt(2 * greater(gravity, 0) * (top - mover->at.z + state->radius / 2)) + gravity * mover->dt / 2;
    state->jumps = 1;
    state->flags |= PAWN_LET_GO;
}

void swimming_begin_or_end(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    if (state->mode == GAIT_SWIMMING) {
        if (volumes->immersion < STOPS_SWIMMING) start_falling(state);
        else if (volumes->immersion < 1) climb_out(mover);
    } else if (volumes->immersion >= STARTS_SWIMMING && state->mode != GAIT_CLIMBING && !(state->flags & PAWN_LET_GO)) {
        take_hold(state, GAIT_SWIMMING);
    }
}

static double wanted_rise(const Mover *mover, double immersion) {
    const Tuning *tuning = mover->tuning;
    double input = mover->state->input.z, rate = lesser(SETTLING_RATE, 0.5 / mover->dt);
    double too_deep = (immersion - FLOATS) * mover->state->height;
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
    Vec2 driven = drive(mover, tuning->swim_speed, 1);
    Vec2 coasted = coast(mover, tuning->deceleration + DRAG * flat_length(state->momentum));
    return with_z(flat_add(driven, coasted), travel(mover, before, state->rise));
}
