/* This file decides when a pawn jumps. It counts jumps, coyote time and the jump buffer, and cuts a jump short. */
#include "movement/modes/modes.h"
#include "movement/walls.h"

/* Whether a number of ticks fits in a time that may be a whole number of them. */
static bool lasts(double seconds, uint32_t ticks, double dt) { return ticks * dt <= seconds + 1e-9; }

static bool can_jump(const Mover *mover, const Volumes *volumes) {
    const PawnState *state = mover->state;
    if (state->mode == GAIT_FLYING || state->mode == GAIT_CUSTOM) return false;
    if (state->mode == GAIT_SWIMMING && volumes->immersion >= 1) return false;
    return (state_is_hung(state) ? 0 : state->jumps) < mover->tuning->max_jumps + state->rare.extra_jumps;
}

static void jump(Mover *mover) {
    PawnState *state = mover->state;
    bool is_held = state->mode == GAIT_SWIMMING || state->mode == GAIT_CLIMBING;
    state->flags = (state->flags | PAWN_JUMPING | (is_held ? PAWN_LET_GO : 0)) & ~PAWN_WANTS_JUMP;
    state->mode = GAIT_FALLING;
    state->rise = mover->tuning->jump_speed;
    state->jumps++;
    state->rare.lying_time = 0; /* so that other pawns give one jump, and no more until they hold it fast again */
    mover->report->events |= DID_JUMP;
}

/* A wall jump spends no jump, so it comes before one in the air, but after the first, which coyote time may allow. */
static bool try_jump(Mover *mover, const Volumes *volumes) {
    const PawnState *state = mover->state;
    if (state_is_dashing(state)) return false;
    bool has_jump = can_jump(mover, volumes);
    if (!(has_jump && state->jumps == 0) && jump_off_wall(mover)) return true;
    if (has_jump) jump(mover);
    return has_jump;
}

/* A pawn that has just been placed has yet to find the floor that it was put on. */
static bool jump_waits(Mover *mover) {
    return mover->report->events & WAS_PLACED ||
           lasts(mover->tuning->jump_buffer, ++mover->state->jump_ticks, mover->dt);
}

void jump_if_asked(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    if (state->mode == GAIT_FALLING && state->jumps == 0 &&
        !lasts(mover->tuning->coyote_time, ++state->air_ticks, mover->dt))
        state->jumps = 1;
    if (state->flags & PAWN_WANTS_JUMP) {
        if (!try_jump(mover, volumes) && jump_waits(mover)) return; /* A request to cut the jump waits with it. */
        state->flags &= ~PAWN_WANTS_JUMP;
        state->jump_ticks = 0;
    }
    if (!(state->flags & PAWN_WANTS_CUT)) return;
    if (state->flags & PAWN_JUMPING && state->rise > 0) state->rise *= mover->tuning->jump_cut;
    state->flags &= ~(PAWN_WANTS_CUT | PAWN_JUMPING);
}

int jumps_left(const PawnState *state, const Tuning *tuning, double dt) {
    bool is_too_late = state->mode == GAIT_FALLING && !lasts(tuning->coyote_time, state->air_ticks + 1, dt);
    int spent = state_is_hung(state) ? 0 : state->jumps > 0 ? state->jumps : is_too_late;
    return (int)greater(0, tuning->max_jumps + state->rare.extra_jumps - spent);
}

void set_jumps_left(PawnState *state, const Tuning *tuning, int count) {
    /* In the air the first jump counts as spent, so that the end of coyote time takes none of these. */
    state->jumps = state->mode == GAIT_FALLING;
    state->rare.extra_jumps = (int16_t)(count + state->jumps - (int)tuning->max_jumps);
}
