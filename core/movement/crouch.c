/* This file resizes a pawn's capsule when it crouches, stands up or gets new tuning. */
#include "movement/modes/modes.h"

/* The top of the capsule rises from where it is, so the whole way up is tested. */
static bool has_headroom(Mover *mover) {
    const CapsuleQuery *query = &mover->query;
    double growth = greater(0, mover->tuning->height - mover->state->height);
    Penetration penetration;
    return !query_deepest(&mover->query, raised(mover->at, query->height), growth, query->radius - SLACK, &penetration);
}

void fit_capsule(Mover *mover) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    if (state->flags & PAWN_WANTS_CROUCH) state->flags |= PAWN_CROUCHED;
    else if (state->flags & PAWN_CROUCHED && has_headroom(mover)) state->flags &= ~PAWN_CROUCHED;
    /* Crouching in the air does not slow a jump, and a jump does not speed up a pawn that crouches. */
    if (state->mode == GAIT_WALKING || !(state->flags & PAWN_CROUCHED))
        set_flag(state, PAWN_CREEPING, state->flags & PAWN_CROUCHED);
    double height = state->flags & PAWN_CROUCHED ? tuning->crouch_height : tuning->height;
    if (height == state->height && tuning->radius == state->radius) return;
    state->height = height;
    state->radius = tuning->radius;
    state_disturb(state);
    cache_invalidate(mover->query.cache);
    mover_load(mover);
}
