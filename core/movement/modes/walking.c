/* This file is the walking mode. Input drives the pawn horizontally, and solver/walk.c keeps it on the ground. */
#include "movement/drive.h"
#include "movement/modes/modes.h"
#include "movement/slippery.h"
#include "solver/walk.h"

Vec3 walking_plan(Mover *mover) {
    if (!floor_is_too_slippery(mover)) return with_z(drive(mover, 1, mover->tuning->deceleration), 0);
    Vec2 way = drive(mover, 1, 0);
    return with_z(flat_add(way, slip_downhill(mover)), 0);
}

void walking_step(Mover *mover, Vec3 *step, Walls *walls) {
    Solver solver = solver_of(mover);
    Walker walker = walker_of(mover);
    bool stands = solver_walk(&solver, &walker, flat(*step), walls);
    mover_take_walker(mover, &walker);
    if (!stands) start_falling(mover->state);
}

void check_ground(Mover *mover) {
    Walls none;
    walking_step(mover, &(Vec3){0, 0, 0}, &none);
}
