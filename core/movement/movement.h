/* This file applies the rules of movement to one pawn for one tick. The caller runs movement_catch_up and movement_plan
 * to learn where the pawn wants to go, and then movement_move to take it there. Planning and moving are separate so
 * that the crowd can turn the plans of neighbours into obstacles in between. */
#ifndef GAIT_MOVEMENT_MOVEMENT_H
#define GAIT_MOVEMENT_MOVEMENT_H

#include "movement/fast_path.h"

/* Lets moving colliders carry and push the pawn, resizes its capsule, and frees it from any overlap. If anything near
 * it has changed, a walker also checks that it still has a floor. */
void movement_catch_up(Mover *mover, const Ground *ground, bool near_moving_collider, Plan *plan);

/* Chooses the pawn's mode, makes any jump, updates its velocity, and adds the resulting displacement to
 * `plan->move`. */
void movement_plan(Mover *mover, Volumes *volumes, Plan *plan);

/* Stops a crushed pawn and empties its plan, so that it stays where it is. */
void movement_hold_crushed(PawnState *state, Plan *plan);

/* Returns whether the pawn simply goes on walking or falling. In a world with no moving colliders, surfaces or volumes,
 * such a pawn can skip movement_catch_up and movement_plan: movement_plan_fast_path returns its whole move. */
bool movement_is_fast_path_eligible(const PawnState *state, const Tuning *tuning);
Vec3 movement_plan_fast_path(Mover *mover);

/* Makes the move and returns true if it surely meets nothing. Otherwise it leaves the pawn as it is. */
bool movement_try_fast_path(Mover *mover, Vec3 move, SteadyWalk *steady_walk);

/* Makes the planned move, as far as the colliders and the query's obstacles (other pawns) allow. It is in move.c. */
void movement_move(Mover *mover, const Plan *plan);

/* Moves the pawn between ticks. It stops at the first hit or slides along it, and returns whether it hit anything. It
 * is in modes/custom.c. */
bool movement_move_by(Mover *mover, Vec3 delta, bool slides);

/* Whether a tick would leave the pawn as it is, as long as nothing near it changes. */
bool movement_is_idle(const PawnState *state);

#endif
