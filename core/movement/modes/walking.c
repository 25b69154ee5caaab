#include "movement/drive.h"
#include "movement/modes/modes.h"
#include "solver/ground.h"

Vec3 walking_plan(Mover *mover) { return with_z(drive(mover, 1, mover->tuning->deceleration), 0); }

void walking_step(Mover *mover, Vec3 *step, Walls *walls) {
    if (!ground_step(mover, flat(*step), walls)) start_falling(mover->state);
}
