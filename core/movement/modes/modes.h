/* The ways to move. Each plans the way that a pawn goes in a tick, and takes one sub-step of it. */
#ifndef GAIT_MOVEMENT_MODES_MODES_H
#define GAIT_MOVEMENT_MODES_MODES_H

#include "movement/mover.h"
#include "solver/slide.h"

Vec3 walking_plan(Mover *mover);
Vec3 falling_plan(Mover *mover);
Vec3 flying_plan(Mover *mover);
Vec3 swimming_plan(Mover *mover, const Volumes *volumes);
Vec3 climbing_plan(Mover *mover, const Volumes *volumes);

/* Each may change the mode, and what the sub-steps after it are to do along up. */
void walking_step(Mover *mover, Vec3 *step, Walls *walls);
void falling_step(Mover *mover, Vec3 *step, Walls *walls);
void flying_step(Mover *mover, Vec3 *step, Walls *walls); /* swimmers and climbers take these too */

/* Has a walker look at what is under it again, and start to fall if that does not carry it. */
void check_ground(Mover *mover);

/* Each starts or ends its mode as the volumes have it. */
void swimming_begin_or_end(Mover *mover, const Volumes *volumes);
void climbing_begin_or_end(Mover *mover, const Volumes *volumes);

/* Puts into `volumes` the nearest of the mover's ladders that the pawn touches. */
void find_ladder(const Mover *mover, Volumes *volumes);

/* After a sub-step of a pawn that is not climbing: takes hold of a ladder if it can, so that no move is fast enough to
 * pass one. `walked` tells whether the sub-step began on a floor. */
bool grip_ladder(Mover *mover, bool walked);

/* If the pawn pushes at a ledge that is at most `reach` above its feet, it leaps just high enough. */
void mantle(Mover *mover, double reach);

/* Makes a jump that was asked for, or cuts one short. */
void jump_if_asked(Mover *mover, const Volumes *volumes);

/* Into a fall that coyote time applies to. */
void start_falling(PawnState *state);

/* Onto something that gives the pawn its jumps back. */
void take_hold(PawnState *state, gait_mode mode);

/* Gives the capsule the size that tuning and crouching call for. It stands up only where there is room. */
void fit_capsule(Mover *mover);

#endif
