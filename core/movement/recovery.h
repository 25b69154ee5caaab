/* This file frees a pawn that overlaps a collider, and crushes one that cannot be freed. */
#ifndef GAIT_MOVEMENT_RECOVERY_H
#define GAIT_MOVEMENT_RECOVERY_H

#include "movement/mover.h"
#include "solver/depenetration.h"

/* Pushes the pawn clear, crossing nothing on the way. If there is no room nearby it stays, and this is false. */
static inline bool push_out(Mover *mover, Pushers *pushers) {
    Solver solver = solver_of(mover);
    return depenetrate(&solver, &mover->at, pushers);
}

/* Moves the pawn to a free place, further off if need be. `origin` is where its centre was before its capsule grew. A
 * pawn that was just placed can go anywhere. Any other goes only where it can get from `origin`, and is crushed if
 * there is no such place. */
void recover(Mover *mover, Vec3 origin);

/* Marks the pawn as crushed. The report blames the collider that overlaps it most deeply, or `body_id` if none does. */
void crush(Mover *mover, uint32_t body_id);

#endif
