/* This file moves a pawn while an action gives it its velocity. Input and gravity have no say then. A dash follows the
 * floor, slopes and stairs up included, but where the floor ends it goes on level, so it crosses a gap. */
#ifndef GAIT_MOVEMENT_DASH_H
#define GAIT_MOVEMENT_DASH_H

#include "movement/mover.h"
#include "solver/slide.h"

/* Sets the pawn's DashStage from the actions that are running. */
void dash_begin_or_end(Mover *mover);

/* These take the place of the mode's plan and sub-step while the stage is DASH_ON. */
Vec3 dash_plan(Mover *mover);
void dash_step(Mover *mover, Vec3 *step, Walls *walls);

#endif
