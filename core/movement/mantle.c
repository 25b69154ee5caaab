/* This file gets a pawn onto a ledge where it has no floor to step up from: from water, from the top of a ladder, or
 * from the air. The pawn leaps just high enough, and its input takes it over the edge. */
#include "movement/gravity.h"
#include "movement/impact.h"
#include "movement/modes/modes.h"
#include "solver/walk.h"

#define PUSHING 0.5 /* the share of the input that must point at the ledge */

/* How far above the feet the top of the wall is. It is 0 unless the input points at the wall, the top is a floor within
 * `reach`, and there is room to get there. */
static double ledge_height(Mover *mover, const Contact *wall, double reach) {
    const PawnState *state = mover->state;
    double lean = flat_length(flat(wall->normal));
    if (!tag_can_step(wall->tag) || lean < EPSILON || state->input.z < 0) return 0;
    Vec2 ahead = flat_scale(flat(wall->normal), -1 / lean);
    Vec2 input = flat_turn(flat(state->input), state->heading);
    if (flat_dot(input, ahead) <= PUSHING * flat_length(input)) return 0;
    Vec2 beyond = flat_along(flat(mover->at), ahead, 2 * state->radius);
    Solver solver = solver_of(mover);
    double top = floor_height(&solver, beyond, mover->at.z, mover->at.z + reach);
    bool has_room =
        top != mover->at.z && mover_fits(mover, with_z(beyond, top)) && mover_fits(mover, with_z(flat(mover->at), top));
    return has_room ? top - mover->at.z : 0;
}

static double leap_speed(const Mover *mover, double height) {
    double gravity = mover->gravity * mover->tuning->gravity_scale;
    return rise_to_reach(mover, height + mover->state->radius / 2) + gravity * mover->dt / 2;
}

void mantle(Mover *mover, double reach) {
    PawnState *state = mover->state;
    double height = state->flags & PAWN_TOUCHING ? ledge_height(mover, &state->rare.wall, reach) : 0;
    if (height == 0) return;
    start_falling(state);
    state->rise = leap_speed(mover, height);
    state->jumps = 1;
    state->flags |= PAWN_LET_GO;
}

void mantle_from_air(Mover *mover, const Contact *wall) {
    PawnState *state = mover->state;
    if (state->rare.is_mantling && state->rise > 0) return;
    double height = ledge_height(mover, wall, mover->tuning->mantle_height);
    if (height <= 0) return;
    double ledge_rise = contact_velocity(mover, wall).z;
    if (state->rise - ledge_rise >= rise_to_reach(mover, height)) return; /* It gets there anyway. */
    state->rise = ledge_rise + leap_speed(mover, height);
    state->flags &= ~PAWN_JUMPING; /* so that letting go of the jump does not cut it short */
    state->rare.is_mantling = true;
    mover->report->events |= DID_MANTLE;
}
