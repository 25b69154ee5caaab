/* This file is the falling mode, which covers jumps too. Gravity changes the vertical speed, input steers by
 * air_control, and a sub-step that ends on a floor lands the pawn. */
#include "movement/gravity.h"
#include "movement/impact.h"
#include "movement/modes/modes.h"
#include "solver/walk.h"

void start_falling(PawnState *state) {
    state->mode = GAIT_FALLING;
    state->air_ticks = 0;
}

void enter_supported_mode(PawnState *state, gait_mode mode) {
    if (mode != GAIT_CLIMBING) state->rare.toward_ladder = (Vec2){0, 0};
    /* A pawn that only stays where it is supported keeps the jumps that a script gave it there. */
    if (state->jumps > 0 || state->mode != mode) state->rare.extra_jumps = 0;
    state->rare.is_mantling = false;
    state->mode = (uint8_t)mode;
    state->jumps = 0;
    state->air_ticks = 0;
    state->rare.left_surface = 0;
    state->flags &= ~(PAWN_JUMPING | PAWN_LET_GO);
}

Vec3 falling_plan_with(Mover *mover, double fastest, double control) {
    PawnState *state = mover->state;
    Fall fall = fall_for_a_tick(mover, state->rise, fastest);
    state->rise = fall.rise;
    if (state->rise <= 0) state->flags &= ~(PAWN_JUMPING | PAWN_LET_GO);
    return with_z(drive(mover, control, mover->tuning->air_drag), fall.height);
}

Vec3 falling_plan(Mover *mover) {
    return falling_plan_with(mover, mover->tuning->max_fall_speed, mover->tuning->air_control);
}

static void report_landing(const Mover *mover) {
    const GroundState *ground = &mover->state->ground;
    Report *report = mover->report;
    report->events |= DID_LAND;
    report->landing = (Contact){unit(sub(mover->at, ground->support)), ground->support, ground->tag};
    double rise = mover->state->rise;
    /* A ceiling or a ledge may have changed the fall since it was planned. */
    if (rise == mover->trajectory.end_velocity.z)
        rise = velocity_at_contact(mover, &mover->trajectory, &report->landing).z;
    report->landing_speed = greater(report->landing_speed, -rise);
    report->landing_feet = raised(mover->at, -mover->state->radius);
}

void falling_step(Mover *mover, Vec3 *step, Walls *walls) {
    PawnState *state = mover->state;
    Solver solver = solver_of(mover);
    Slide flight;
    Walker walker = walker_of(mover);
    Support support = solver_fall(&solver, &walker, *step, &flight);
    mover_take_walker(mover, &walker);
    walls_copy(walls, &flight.walls);
    if (flight.is_held_down) {
        state->rise = lesser(state->rise, 0);
        step->z = lesser(step->z, 0);
    }
    if (support == SUPPORT_HOLDS) state->rise = greater(state->rise, 0);
    if (support != SUPPORT_STANDS) return;
    report_landing(mover);
    state->rise = step->z = 0;
    enter_supported_mode(state, GAIT_WALKING);
}
