#include "movement/actions.h"

static bool changes_footing(const Action *action) {
    const Settings *factors = &action->factors;
    return settings_have(factors, GAIT_STEP_UP) || settings_have(factors, GAIT_STEP_DOWN) ||
           settings_have(factors, GAIT_MAX_SLOPE);
}

OUT_OF_LINE void actions_advance(PawnState *state, const Actions *actions, double dt, Report *report) {
    ActionState *own = &state->rare.actions;
    uint16_t running = 0, started = 0, ended = 0;
    bool is_counting = false;
    for (int i = 0; i < actions->count; i++) {
        const Action *action = &actions->items[i];
        uint16_t bit = (uint16_t)(1U << i);
        uint32_t ticks = own->ticks[i];
        bool is_timed = action->seconds > 0, is_allowed = !(own->denied & bit), ran = own->running & bit;
        bool goes_on = ran && is_allowed && (is_timed ? time_left(action->seconds, ticks, dt) > 0 : own->held & bit);
        bool is_cooling = ticks > 0 && time_left(action->cooldown, ticks, dt) > 0;
        /* A new press starts a held action over, but does not cut a timed one short. */
        bool starts = own->pressed & bit && is_allowed && !is_cooling && !(goes_on && is_timed);
        if (starts) started |= bit;
        if (ran && (starts || !goes_on)) ended |= bit;
        if (starts || goes_on) running |= bit;
        if ((started | ended) & bit && changes_footing(action)) state_disturb(state);

        if (starts) own->ticks[i] = 1;
        else own->ticks[i] = is_cooling || (goes_on && is_timed) ? ticks + 1 : 0;
        is_counting |= own->ticks[i] > 0;
    }
    own->running = running;
    own->pressed = 0;
    set_flag(state, PAWN_ACTING, running || is_counting || state->rare.dash != DASH_NONE);
    if (!started && !ended) return;
    report->events |= DID_ACT;
    report->started_actions = started;
    report->ended_actions = ended;
}

OUT_OF_LINE const Tuning *actions_modify(const PawnState *state, const Actions *actions, const Tuning *tuning,
                                         Tuning *room) {
    bool is_modified = false;
    for (int i = 0; i < actions->count; i++) {
        const Settings *factors = &actions->items[i].factors;
        if (!(state->rare.actions.running >> i & 1) || !factors->own) continue;
        if (!is_modified && room != tuning) *room = *tuning;
        is_modified = true;
        for (int parameter = 0; parameter < GAIT_PARAMETER_COUNT; parameter++)
            if (settings_have(factors, parameter)) room->values[parameter] *= factors->values[parameter];
    }
    if (!is_modified) return tuning;
    double grip = room->grip < room->tan_slope ? room->grip : INFINITY; /* of a slippery surface */
    tuning_finish(room);
    room->grip = lesser(room->grip, grip);
    return room;
}

/* Like a jump, and unlike a script's launch, this comes after the floor has carried the pawn. So the floor's velocity
 * is added to it when the tick ends. */
static void launch(PawnState *state, Vec3 velocity) {
    state_stop(state);
    state_forget_stall(state);
    state->momentum = flat_turn(flat(velocity), state_facing(state));
    set_flag(state, PAWN_THROWN, !flat_is_zero(state->momentum));
    if (state->rare.dash == DASH_ON) state->rare.dash = DASH_BROKEN;
    if (state->mode == GAIT_WALKING && velocity.z <= 0) return;
    /* As after a jump in the air, it still goes across with the floor that it left. */
    if (state->mode == GAIT_FALLING) state->momentum = flat_add(state->momentum, flat(state->rare.floor_velocity));
    if (state->mode != GAIT_FLYING) {
        state->mode = GAIT_FALLING;
        state->jumps = state->jumps ? state->jumps : 1;
        state->flags = (state->flags | PAWN_LET_GO) & ~PAWN_JUMPING;
    }
    state->rise = velocity.z;
}

OUT_OF_LINE void actions_launch(Mover *mover) {
    const Report *report = mover->report;
    if (!(report->events & DID_ACT) || mover->state->mode == GAIT_CUSTOM) return;
    for (int i = 0; i < mover->actions->count; i++) {
        const Action *action = &mover->actions->items[i];
        if (report->started_actions >> i & 1 && action->has_launch) launch(mover->state, action->launch);
    }
}
