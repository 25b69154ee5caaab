#include "movement/fast_path.h"

#define ROUNDING_MARGIN 0.001 /* cm added to the reach, so that rounding cannot hide a contact */

enum { MAX_STEADY_STEPS = 1000 };

static double reach_of(const Mover *mover) { return mover->query.radius - SLACK + ROUNDING_MARGIN; }

static bool move_on_face(Mover *mover, Vec2 step, int count, SteadyWalk *steady_walk) {
    PawnState *state = mover->state;
    Vec2 next = flat_add(flat(mover->at), step);
    Vec3 sloped = with_z(step, flat_dot(state->ground.gradient, step));
    GroundHit hit;
    if (!triangle_drop_on_face(&state->ground.face, next, mover->query.radius, &hit)) return false;
    double spare = query_clearance(&mover->query, with_z(next, hit.z), sloped, reach_of(mover)) - (count - 1);
    if (!(spare >= 0) || !walk_on_face(state, flat(mover->at), step, count)) return false;
    mover->at = raised(state->feet, state->radius);
    if (steady_walk && mover->drives_steadily)
        *steady_walk = (SteadyWalk){step, (uint16_t)count, (uint16_t)(lesser(spare, MAX_STEADY_STEPS) / count)};
    return true;
}

static bool move_in_air(Mover *mover, Vec3 step, int count) {
    Vec3 first = add(mover->at, step), last = first;
    while (--count > 0) last = add(last, step);
    if (!query_is_clear(&mover->query, first, last, reach_of(mover))) return false;
    mover->at = last;
    mover->state->feet = raised(last, -mover->state->radius);
    return true;
}

bool fast_path_move(Mover *mover, Vec3 move, SteadyWalk *steady_walk) {
    const PawnState *state = mover->state;
    if (state->flags & (PAWN_TOUCHING | PAWN_STALLED) || mover->query.obstacle_count || mover->ladder_count ||
        length2(move) < square(LEAST_MOVE))
        return false;
    Vec3 step;
    int count = split_into_substeps(mover, move, &step);
    if (count > 1 && mover->swept) return false;
    if (state->mode != GAIT_WALKING) return move_in_air(mover, step, count);
    return state->flags & PAWN_ON_FACE && move_on_face(mover, flat(step), count, steady_walk);
}
