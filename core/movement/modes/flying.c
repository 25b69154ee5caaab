/* This file is the flying mode, which has no gravity and follows vertical input too. Swimmers and climbers share its
 * sub-step. */
#include "movement/braking.h"
#include "movement/drive.h"
#include "movement/modes/modes.h"
#include "solver/guess.h"

Vec3 flying_plan(Mover *mover) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double before = state->rise, target = input_of(mover).z * tuning->fly_speed;
    bool slows = target * before >= 0 && fabs(target) < fabs(before);
    double change = (slows && target == 0 ? tuning->deceleration
                                          : greater(tuning->acceleration, slows ? tuning->deceleration : 0)) *
                    mover->dt;
    state->rise = approach(before, target, change);
    Vec2 driven = drive(mover, 1, tuning->deceleration);
    double risen = state->flags & PAWN_HAS_GOAL ? goal_brake_rise(mover, before) : travel(mover, before, state->rise);
    return with_z(driven, risen);
}

void flying_step(Mover *mover, Vec3 *step, Walls *walls) {
    PawnState *state = mover->state;
    Solver solver = solver_of(mover);
    Slide flight;
    slide_in_air(&solver, mover->at, *step, &flight);
    mover->at = flight.end;
    *walls = flight.walls;
    if (flight.is_held_down) state->rise = lesser(state->rise, 0);
    if (flight.is_held_up) state->rise = greater(state->rise, 0);
    if (state->mode == GAIT_CLIMBING && flight.stands && step->z < 0) { /* the foot of the ladder */
        start_falling(state);
        falling_step(mover, step, walls);
    }
}
