/* This file declares the modes of movement: walking, falling, flying, swimming and climbing. A mode's plan function
 * updates the velocity and returns the displacement that the pawn wants in this tick. Its step function then makes one
 * sub-step of that with the solver. The rules that switch between modes are declared here too. */
#ifndef GAIT_MOVEMENT_MODES_MODES_H
#define GAIT_MOVEMENT_MODES_MODES_H

#include "movement/mover.h"
#include "solver/slide.h"

Vec3 walking_plan(Mover *mover);
Vec3 falling_plan(Mover *mover);
Vec3 flying_plan(Mover *mover);
Vec3 swimming_plan(Mover *mover, const Volumes *volumes);
Vec3 climbing_plan(Mover *mover, const Volumes *volumes);

/* The same as falling_plan, with other values for max_fall_speed and air_control. */
Vec3 falling_plan_with(Mover *mover, double fastest, double control);

/* Each of these may change the mode, and may change `step->z` for the sub-steps that follow. */
void walking_step(Mover *mover, Vec3 *step, Walls *walls);
void falling_step(Mover *mover, Vec3 *step, Walls *walls);
void flying_step(Mover *mover, Vec3 *step, Walls *walls); /* swimmers and climbers take these too */

/* Looks for a walker's floor again, and starts a fall if nothing carries it. */
void check_ground(Mover *mover);

/* Each of these enters or leaves its mode, according to the water and the ladder in `volumes`. */
void swimming_begin_or_end(Mover *mover, const Volumes *volumes);
void climbing_begin_or_end(Mover *mover, const Volumes *volumes);

/* Puts into `volumes` the nearest of the mover's ladders that the pawn touches. */
void find_ladder(const Mover *mover, Volumes *volumes);

/* Grips a ladder if the pawn can. It runs after every sub-step of a pawn that is not climbing, so that no move is fast
 * enough to pass one. `walked` tells whether the sub-step began on a floor. */
bool grip_ladder(Mover *mover, bool walked);

/* If the pawn pushes at a ledge that is at most `reach` above its feet, it leaps just high enough. */
void mantle(Mover *mover, double reach);

/* The same for a falling pawn that presses on `wall`, by mantle_height. */
void mantle_from_air(Mover *mover, const Contact *wall);

/* Makes a jump that was asked for, or cuts one short. */
void jump_if_asked(Mover *mover, const Volumes *volumes);

/* These read and set how many jumps the pawn can still make before its next floor. */
int jumps_left(const PawnState *state, const Tuning *tuning, double dt);
void set_jumps_left(PawnState *state, const Tuning *tuning, int count);

/* Starts a fall, and with it the coyote time. */
void start_falling(PawnState *state);

/* Enters a mode in which a floor, a ladder or water supports the pawn, which gives it its jumps back. */
void enter_supported_mode(PawnState *state, gait_mode mode);

/* Gives the capsule the size that tuning and crouching call for. It stands up only where there is room. */
void fit_capsule(Mover *mover);

#endif
