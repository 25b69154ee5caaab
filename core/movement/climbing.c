/* Ladders. One holds a pawn while their shapes overlap. Input toward it climbs, and input away from it descends. */
#include "movement/modes.h"

#define GRASPING 0.3 /* of full input: a walker takes hold of a ladder only if it pushes toward it this hard */

static bool is_above(const Volumes *volumes) { return volumes->to_ladder.z < -TIE; }

/* The way to the ladder. Over it or within it there is none, so the last one stands, or else the way that it faces. */
static Vec2 toward_ladder(const PawnState *state, const Volumes *volumes) {
    double distance = flat_length(flat(volumes->to_ladder));
    if (distance > SKIN && !is_above(volumes)) return flat_scale(flat(volumes->to_ladder), 1 / distance);
    return flat_is_zero(state->rare.toward_ladder) ? state->heading : state->rare.toward_ladder;
}

/* Toward the ladder, and along it. */
static Vec2 input_on_ladder(const PawnState *state, Vec2 toward) {
    return flat_unturn(flat_turn(flat_limit(flat(state->input), 1), state->heading), toward);
}

void climbing_begin_or_end(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    if (!volumes->on_ladder) {
        if (state->mode != GAIT_CLIMBING) return;
        start_falling(state);
        state->rare.toward_ladder = (Vec2){0, 0};
        return;
    }
    Vec2 toward = toward_ladder(state, volumes);
    bool reaches_out = input_on_ladder(state, toward).x >= GRASPING || state->input.z > 0;
    bool grasps = state->mode == GAIT_FALLING ? !(state->flags & PAWN_LET_GO) : reaches_out;
    if (state->mode != GAIT_CLIMBING && (!grasps || is_above(volumes))) return;
    take_hold(state, GAIT_CLIMBING);
    state->rare.toward_ladder = toward;
    state->momentum = (Vec2){0, 0};
}

Vec3 climbing_plan(Mover *mover, const Volumes *volumes) {
    PawnState *state = mover->state;
    double speed = mover->tuning->climb_speed;
    Vec2 toward = state->rare.toward_ladder, input = input_on_ladder(state, toward);
    /* It draws up to the ladder, but passes it only over the top. */
    double room = is_above(volumes) ? INFINITY : greater(0, flat_length(flat(volumes->to_ladder)) - state->radius / 2);
    double inward = lesser(greater(input.x, 0) * speed, room / mover->dt);
    state->rise = clamp(input.x + state->input.z, -1, 1) * speed;
    state_set_drive(state, flat_turn((Vec2){inward, input.y * speed}, toward));
    return scale(with_z(state->drive, state->rise), mover->dt);
}
