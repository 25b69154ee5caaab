#include "movement/modes.h"

/* The top of the capsule rises from where it is, so the whole way up is tested. */
static bool has_headroom(Mover *mover) {
    const Space *space = &mover->space;
    double growth = greater(0, mover->tuning->height - mover->state->height);
    Touch touch;
    return !space_deepest(&mover->space, raised(mover->at, space->height), growth, space->radius - SLACK, &touch);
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
    vicinity_forget(mover->space.vicinity);
    mover_load(mover);
}
