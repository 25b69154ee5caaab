#include "movement/glide.h"

#define REACH_SPARE 0.001 /* cm that is kept in hand for rounding, of the slack */

enum { MAX_CRUISE_STEPS = 1000 };

static double reach_of(const Mover *mover) { return mover->space.radius - SLACK + REACH_SPARE; }

static bool glide_on_face(Mover *mover, Vec2 step, int count, Cruise *cruise) {
    PawnState *state = mover->state;
    Vec2 next = flat_add(flat(mover->at), step);
    Vec3 sloped = with_z(step, flat_dot(state->footing.gradient, step));
    Rest rest;
    if (!triangle_drop_on_face(&state->footing.face, next, mover->space.radius, &rest)) return false;
    if (is_leap(mover, 2 * greater(fabs(rest.z - mover->at.z), fabs(sloped.z)))) return false;
    double spare = space_runway(&mover->space, with_z(next, rest.z), sloped, reach_of(mover)) - (count - 1);
    if (!(spare >= 0) || !walk_on_face(state, flat(mover->at), step, count)) return false;
    mover->at = raised(state->feet, state->radius);
    if (cruise && mover->drives_steadily)
        *cruise = (Cruise){step, (uint16_t)count, (uint16_t)(lesser(spare, MAX_CRUISE_STEPS) / count)};
    return true;
}

static bool glide_in_air(Mover *mover, Vec3 step, int count) {
    Vec3 first = add(mover->at, step), last = first;
    while (--count > 0) last = add(last, step);
    if (!space_is_clear(&mover->space, first, last, reach_of(mover))) return false;
    mover->at = last;
    mover->state->feet = raised(last, -mover->state->radius);
    return true;
}

bool glide(Mover *mover, Vec3 move, Cruise *cruise) {
    const PawnState *state = mover->state;
    if (state->flags & (PAWN_TOUCHING | PAWN_STALLED | PAWN_THWARTED) || mover->space.guest_count ||
        mover->ladder_count || length2(move) < square(LEAST_MOVE))
        return false;
    Vec3 step;
    int count = mover_divide(mover, move, &step);
    if (count > 1 && mover->trail) return false;
    if (state->mode != GAIT_WALKING) return glide_in_air(mover, step, count);
    return state->flags & PAWN_ON_FACE && glide_on_face(mover, flat(step), count, cruise);
}
