/* This file applies gravity to a pawn in the air. fall_gravity and apex_gravity make its strength depend on the
 * vertical speed, which gives a jump its shape. */
#ifndef GAIT_MOVEMENT_GRAVITY_H
#define GAIT_MOVEMENT_GRAVITY_H

#include "movement/drive.h"

/* The vertical part of one tick in the air. */
typedef struct Fall {
    double rise;   /* cm/s, as the tick ends */
    double height; /* cm gained */
} Fall;

Fall fall_under_varying_gravity(const Mover *mover, double rise, double fastest);

/* Works out one tick from the vertical speed `rise`. The pawn falls no faster than `fastest`. */
static inline Fall fall_for_a_tick(const Mover *mover, double rise, double fastest) {
    const Tuning *tuning = mover->tuning;
    /* A wall slide has so low a limit that the moment at which it is reached matters. */
    if (tuning->has_varying_gravity || fastest < tuning->max_fall_speed)
        return fall_under_varying_gravity(mover, rise, fastest);
    double after = greater(rise - mover->gravity * tuning->gravity_scale * mover->dt, -fastest);
    return (Fall){after, travel(mover, greater(rise, -fastest), after)};
}

/* An upward speed that takes the pawn at least `height` cm higher. */
double rise_to_reach(const Mover *mover, double height);

#endif
