/* This file relates the way that a pawn faces to the way that it goes. It turns a direction in the world into input,
 * and turns the pawn toward that direction, or toward its goal, at turn_rate. */
#ifndef GAIT_MOVEMENT_FACING_H
#define GAIT_MOVEMENT_FACING_H

#include "movement/mover.h"

/* The input that takes a steered pawn in its direction, given the way that it faces now. */
Vec3 steered_input(const PawnState *state);

/* Turns a steered pawn if it has face_movement, and renews its input. */
void follow_steer(Mover *mover);

/* A pawn with a goal heads for it at once, so that it keeps to its route. This takes its yaw back to what turn_rate
 * allows from `yaw_before`, and leaves its heading. */
void limit_turn_to_goal(Mover *mover, double yaw_before);

#endif
