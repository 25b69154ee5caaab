/* One sub-step off the ground. */
#ifndef GAIT_SOLVER_AIR_H
#define GAIT_SOLVER_AIR_H

#include "solver/slide.h"

typedef struct Flight {
    Vec3 end;
    bool held, pressed; /* it was pushed up, or down */
    bool stands;        /* it is held by `support`, which may be stood on */
    bool on_slope;      /* it is held by a collider that would be a floor, could it be stood on */
    Contact support;
} Flight;

/* cm below a pawn with no floor at which a wedge still carries it. */
static inline double feeler_of(const Mover *mover) { return lesser(5 * SKIN, mover->query.radius / 8); }

/* Works out where the move would end, and leaves the pawn where it is. False if it finds no answer. */
bool air_try(Mover *mover, Vec3 want, Walls *walls, Flight *flight);

/* Makes the move, or else its part along up, or else a share of either, or else none. */
Flight air_step(Mover *mover, Vec3 want, Walls *walls);

#endif
