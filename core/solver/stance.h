/* How a walker would stand at a spot one sub-step away. */
#ifndef GAIT_SOLVER_STANCE_H
#define GAIT_SOLVER_STANCE_H

#include "solver/floor.h"

typedef enum Verdict {
    STANDS,
    UNSUPPORTED, /* it fits there, with nothing to carry it */
    BLOCKED,     /* by `obstacle` */
    SLIPS        /* off its perch, which is too high above the floor to step down from */
} Verdict;

typedef struct Stance {
    Vec3 at;
    bool has_floor, has_new_floor; /* a new floor is in `floor`; the old one is ground.face, at `floor.rest` */
    Foothold floor;
    bool carried; /* by `support`, which is the floor or a step */
    Contact support;
    bool perched;
    bool sank;   /* it was blocked on its way down to the floor, by a face that it might have perched on */
    bool bumped; /* into something on its way up a step, which is therefore a wall */
    Penetration obstacle;
} Stance;

/* With `may_perch`, a pawn over a steep face that is no step, with a floor near below, goes on level or lower. */
Verdict stance_find(Mover *mover, Vec2 at, bool may_perch, Stance *stance);

void stance_take(Mover *mover, const Stance *stance);

/* Stands on a contact that is no floor by itself, as between steep faces. */
void stand_wedged(Mover *mover, const Contact *support);

#endif
