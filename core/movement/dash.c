#include "movement/dash.h"

#include "movement/actions.h"
#include "movement/drive.h"
#include "movement/modes/modes.h"
#include "solver/walk.h"

/* The velocity of the moving floor that a pawn in the air still goes along with. */
static Vec3 inherited_velocity(const PawnState *state) {
    return state->mode == GAIT_FALLING ? state->rare.floor_velocity : (Vec3){0, 0, 0};
}

/* The pawn keeps only as much of the dash as its input asks for, so with no input it covers just the dash's length. */
static void end_dash(Mover *mover) {
    PawnState *state = mover->state;
    Vec2 wish = flat_turn(flat_limit(flat(input_of(mover)), 1), state->heading);
    double amount = flat_length(wish);
    double share = amount > EPSILON ? flat_dot(state->drive, wish) / square(amount) : 0;
    state_set_drive(state, flat_scale(wish, clamp(share, 0, top_speed_of(mover))));
    state->rise = inherited_velocity(state).z;
}

OUT_OF_LINE void dash_begin_or_end(Mover *mover) {
    PawnState *state = mover->state;
    uint16_t dashes = 0;
    for (int i = 0; i < mover->actions->count; i++) dashes |= (uint16_t)(mover->actions->items[i].has_velocity << i);
    dashes &= state->rare.actions.running;
    bool starts = mover->report->events & DID_ACT && mover->report->started_actions & dashes;
    if (!dashes || state->mode == GAIT_CUSTOM) {
        if (state->rare.dash == DASH_ON) end_dash(mover);
        state->rare.dash = DASH_NONE;
    } else if (starts || state->rare.dash == DASH_NONE) {
        state->rare.dash = DASH_ON;
        state->rare.is_mantling = false;
        /* A dash that begins in the air is level, however the floor that it left was rising. */
        if (state->mode == GAIT_FALLING) state->rare.floor_velocity.z = 0;
        state->momentum = flat(inherited_velocity(state));
        state->flags &= ~(PAWN_THROWN | PAWN_JUMPING);
    }
}

OUT_OF_LINE Vec3 dash_plan(Mover *mover) {
    PawnState *state = mover->state;
    const ActionState *own = &state->rare.actions;
    Vec3 velocity = {0, 0, 0};
    for (int i = 0; i < mover->actions->count; i++) {
        const Action *action = &mover->actions->items[i];
        if (!(own->running >> i & 1)) continue;
        /* A dash that ends within this tick goes only part of it, so that its length is the same at every tick rate. */
        double left = action->seconds > 0 ? time_left(action->seconds, own->ticks[i] - 1, mover->dt) : mover->dt;
        velocity = along(velocity, action->velocity, left > mover->dt - 1e-9 ? 1 : left / mover->dt);
    }
    if (state->mode == GAIT_CLIMBING || (state->mode == GAIT_WALKING && velocity.z > 0)) {
        if (state->mode == GAIT_CLIMBING) state->flags |= PAWN_LET_GO;
        start_falling(state);
        state->jumps = 1;
        state->rise = velocity.z; /* The velocity of its floor is added when the tick ends. */
    } else {
        state->rise = state->mode == GAIT_WALKING ? 0 : velocity.z + inherited_velocity(state).z;
    }
    state_set_drive(state, flat_turn(flat(velocity), state_facing(state)));
    mover->drives_steadily = false;
    return scale(with_z(flat_add(state->drive, state->momentum), state->rise), mover->dt);
}

/* Makes a level sub-step through the air, unless the pawn comes to a face or to ground that lifts it. It does not land
 * on an edge that it only brushes, since it would roll off again. */
static bool skim(Mover *mover, Vec3 step, Walls *walls) {
    Solver solver = solver_of(mover);
    GroundState ground = mover->state->ground;
    Walker walker = {mover->at, &ground};
    Slide flight;
    bool stands = solver_fall(&solver, &walker, step, &flight) == SUPPORT_STANDS;
    if (stands && (walker.on_face || flight.end.z > mover->at.z + SLACK)) return false;
    mover->at = flight.end;
    *walls = flight.walls;
    return true;
}

OUT_OF_LINE void dash_step(Mover *mover, Vec3 *step, Walls *walls) {
    PawnState *state = mover->state;
    if (state->mode == GAIT_WALKING) {
        Vec3 from = mover->at;
        walking_step(mover, step, walls);
        bool follows_face = state->mode == GAIT_WALKING && state->flags & PAWN_ON_FACE;
        if (follows_face || mover->at.z >= from.z - LEAST_MOVE) return;
        /* The round foot has begun to roll off an edge, so this sub-step is made again through the air. */
        mover->at = from;
        state->flags &= ~(PAWN_ON_FACE | PAWN_ON_STEP_EDGE);
        start_falling(state);
    }
    if (state->mode != GAIT_FALLING) flying_step(mover, step, walls);
    else if (fabs(step->z) > LEAST_MOVE || !skim(mover, *step, walls)) falling_step(mover, step, walls);
}
