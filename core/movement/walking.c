#include "movement/drive.h"
#include "movement/ground.h"
#include "movement/modes.h"

Vec3 walking_plan(Mover *mover) {
    const Tuning *tuning = mover->tuning;
    Vec2 driven = drive(mover, mover->state->flags & PAWN_CROUCHED ? tuning->crouch_speed : tuning->max_speed, 1);
    return with_z(flat_add(driven, coast(mover, tuning->deceleration)), 0);
}

void walking_step(Mover *mover, Vec3 *step, Walls *walls) {
    if (!ground_step(mover, flat(*step), walls)) start_falling(mover->state);
}
