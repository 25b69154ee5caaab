/* This file decides which triangles of one-way colliders are solid for a pawn's next sub-step: those that it is above.
 * The capsule's query hides all the others, so the solver meets only ordinary floors. */
#ifndef GAIT_MOVEMENT_ONE_WAY_H
#define GAIT_MOVEMENT_ONE_WAY_H

#include <stdbool.h>

struct Mover;

/* Chooses for where the mover is now. With `may_step`, a floor that a walker could step onto is solid too. */
void one_way_choose_floors(struct Mover *mover, bool may_step);

/* Lets a walker fall through the one-way floor that it stands on. On any other floor this does nothing. */
void one_way_drop(struct Mover *mover);

#endif
