/* One pawn's tick, in two halves. Between them the world tells it of the other pawns. */
#ifndef GAIT_MOVEMENT_MOVEMENT_H
#define GAIT_MOVEMENT_MOVEMENT_H

#include "movement/fast_path.h"

/* Brings the pawn up to date with all that has changed or moved around it. */
void movement_catch_up(Mover *mover, const Ground *ground, bool movers_near, Plan *plan);

/* Settles its mode and its velocity, and adds to the plan's move. */
void movement_plan(Mover *mover, Volumes *volumes, Plan *plan);

/* The plan of a crushed pawn, which stays where it is. */
void movement_hold_crushed(PawnState *state, Plan *plan);

/* Whether the pawn is just walking or falling on. Away from moving colliders, surfaces and volumes, it then has nothing
 * to catch up with or settle, and its plan is this move alone. */
bool movement_is_fast_path_eligible(const PawnState *state, const Tuning *tuning);
Vec3 movement_plan_fast_path(Mover *mover);

/* Makes a routine move if it surely meets nothing, or else does nothing. */
bool movement_try_fast_path(Mover *mover, Vec3 move, SteadyWalk *steady_walk);

/* Makes the move, as far as the space and its obstacles allow. */
void movement_move(Mover *mover, const Plan *plan);

/* A move between ticks, which stops at the first hit or slides along it. True if it hit something. */
bool movement_move_by(Mover *mover, Vec3 delta, bool slides);

/* Whether a tick would leave the pawn as it is, as long as nothing near it changes. */
bool movement_is_idle(const PawnState *state);

#endif
