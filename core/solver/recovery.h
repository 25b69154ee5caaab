/* Getting a pawn out of what it overlaps. */
#ifndef GAIT_SOLVER_RECOVERY_H
#define GAIT_SOLVER_RECOVERY_H

#include "movement/mover.h"

/* What a pawn was pushed by: the last of them, the flattest that lifted it, and the first that is no floor. An owner of
 * 0 is none. */
typedef struct Pushers {
    Contact last, lifter, wall;
} Pushers;

/* Pushes the pawn clear, crossing nothing on the way. If there is no room nearby it stays, and this is false. */
bool push_out(Mover *mover, Pushers *pushers);

/* Finds it a free place, if need be further off. `origin` is where its centre was before it grew. A pawn that was just
 * placed can go anywhere; any other goes only where it can get from `origin`, and is crushed if there is no such place.
 */
void recover(Mover *mover, Vec3 origin);

void crush(Mover *mover, uint32_t body_id);

#endif
