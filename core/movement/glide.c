/* Most moves meet nothing: a fall through open air, or a walk on the face that the pawn already stands on. These are
 * made here, to the very bits that the whole solver would give, so whether a move comes this way changes nothing. */
#include "movement/modes.h"

static inline bool glide_on_face(Mover *mover, Vec2 step, int count) {
    Footing *footing = &mover->state->footing;
    Space *space = &mover->space;
    Vec3 at = mover->at;
    Rest rest;
    do {
        Vec2 next = flat_add(flat(at), step);
        if (!triangle_drop_on_face(&footing->face, next, space->radius, &rest) || is_leap(mover, rest.z - at.z))
            return false;
        at = with_z(next, rest.z);
        if (!space_is_clear(space, at, &footing->face.normal)) return false;
    } while (--count > 0);
    footing->floor = footing->support = rest.point;
    mover->at = at;
    return true;
}

static inline bool glide_in_air(Mover *mover, Vec3 step, int count) {
    static const Vec3 NO_FLOOR;
    Vec3 at = mover->at;
    do {
        at = add(at, step);
        if (!space_is_clear(&mover->space, at, &NO_FLOOR)) return false;
    } while (--count > 0);
    mover->at = at;
    return true;
}

bool glide(Mover *mover, Vec3 move) {
    const PawnState *state = mover->state;
    if (state->flags & (PAWN_TOUCHING | PAWN_STALLED) || mover->space.guest_count || length2(move) < square(LEAST_MOVE))
        return false;
    Vec3 step;
    int count = mover_divide(mover, move, &step);
    if (count > 1 && mover->trail) return false;
    bool glides = state->mode == GAIT_WALKING ? state->flags & PAWN_ON_FACE && glide_on_face(mover, flat(step), count)
                                              : glide_in_air(mover, step, count);
    if (glides) mover->state->feet = raised(mover->at, -state->radius);
    return glides;
}
