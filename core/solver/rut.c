#include "solver/rut.h"

enum { MOST_SETBACKS = 2 }; /* from which it will not fall again where it fell before */

#define SAME_WISH 0.995 /* a cosine, so that a hand on a mouse does not count as new input */

/* Where its input points, or zero if more than input moves it. */
static Vec2 wish_of(const PawnState *state) {
    bool is_on_its_own = (state->mode == GAIT_WALKING || state->mode == GAIT_FALLING) &&
                         !(state->flags & (PAWN_JUMPING | PAWN_RIDING)) && flat_is_zero(state->momentum);
    Vec2 wish = flat_turn(flat(state->input), state->heading);
    double length = flat_length(wish);
    return flat_scale(wish, is_on_its_own && length > EPSILON ? 1 / length : 0);
}

/* By plainly more than a right angle, which any room's corner has. */
static bool turns_about(const Rut *rut, Vec2 move) {
    const double least_cosine = 0.1;
    return flat_dot(move, rut->last_move) < -least_cosine * flat_length(move) * flat_length(rut->last_move);
}

static bool falls_short_again(const Mover *mover) {
    const Rut *rut = &mover->state->rut;
    return rut->has_fallen && flat_dot(flat(mover->at), rut->wish) < rut->brink + NEARBY * mover->query.radius;
}

void rut_review(Mover *mover) {
    PawnState *state = mover->state;
    const Rut *rut = &state->rut;
    double extent = rut->has_fallen ? 2 * state->radius + mover->tuning->step_up : state->radius / 2;
    if (flat_dot(wish_of(state), rut->wish) < SAME_WISH || length2(sub(mover->at, rut->mark)) > square(extent))
        state_forget_rut(state);
}

void rut_note(Mover *mover, Vec3 start, bool lost_floor) {
    PawnState *state = mover->state;
    Rut *rut = &state->rut;
    Vec2 move = flat(sub(mover->at, start));
    bool moved = flat_length2(move) >= square(LEAST_MOVE);
    if (!(state->flags & PAWN_THWARTED)) {
        if (!lost_floor && (!moved || is_forward(move, flat_turn(flat(state->input), state->heading)))) return;
        Vec2 wish = wish_of(state);
        if (flat_is_zero(wish)) return;
        *rut = (Rut){.mark = mover->at, .wish = wish};
        state->flags |= PAWN_THWARTED;
    }
    if (moved) {
        if (turns_about(rut, move) && rut->setbacks < MOST_SETBACKS) rut->setbacks++;
        rut->last_move = move;
    }
    if (!lost_floor) return;
    if (falls_short_again(mover)) rut->setbacks = MOST_SETBACKS;
    else rut->brink = flat_dot(flat(mover->at), rut->wish);
    rut->has_fallen = true;
}

bool rut_forbids(const Mover *mover, Vec3 start, bool lost_floor) {
    const Rut *rut = &mover->state->rut;
    Vec2 move = flat(sub(mover->at, start));
    if (!is_in_rut(mover->state)) return false;
    if (lost_floor && rut->setbacks == MOST_SETBACKS && falls_short_again(mover)) return true;
    return turns_about(rut, move) && !is_forward(move, wish_of(mover->state));
}
