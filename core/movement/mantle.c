/* This file gets a pawn onto a ledge from water or from the top of a ladder, where it has no floor to step up from. */
#include "movement/modes/modes.h"
#include "solver/walk.h"

#define PUSHING 0.5 /* the share of the input that must point at the ledge */

void mantle(Mover *mover, double reach) {
    PawnState *state = mover->state;
    const Contact *wall = &state->rare.wall;
    double lean = flat_length(flat(wall->normal));
    if (!(state->flags & PAWN_TOUCHING) || !tag_can_step(wall->tag) || lean < EPSILON || state->input.z < 0) return;
    Vec2 ahead = flat_scale(flat(wall->normal), -1 / lean);
    Vec2 input = flat_turn(flat(state->input), state->heading);
    if (flat_dot(input, ahead) <= PUSHING * flat_length(input)) return;
    Vec2 beyond = flat_along(flat(mover->at), ahead, 2 * state->radius);
    Solver solver = solver_of(mover);
    double top = floor_height(&solver, beyond, mover->at.z, mover->at.z + reach);
    if (top == mover->at.z || !mover_fits(mover, with_z(beyond, top)) ||
        !mover_fits(mover, with_z(flat(mover->at), top)))
        return;
    double gravity = mover->gravity * mover->tuning->gravity_scale;
    start_falling(state);
    state->rise = sqrt(2 * greater(gravity, 0) * (top - mover->at.z + state->radius / 2)) + gravity * mover->dt / 2;
    state->jumps = 1;
    state->flags |= PAWN_LET_GO;
}
