/* Walking where no plain floor and walls give an answer: in wedges, along creases and off edges. */
#ifndef GAIT_MOVEMENT_WEDGE_H
#define GAIT_MOVEMENT_WEDGE_H

#include "movement/slide.h"

#define HEAD_ON 0.02    /* the share of a move that is too little to slide by, if it is less than SLACK too */
#define CREEP_SINE 0.05 /* of the least angle between two walls that is a corner, and not a seam */
#define CREEP (SLACK / CREEP_SINE) /* cm; a shorter move can end within the slack of such a wall */

typedef enum Outcome { WALKED, FELL, HALTED, NO_FLOOR, NO_ANSWER } Outcome;

/* A deflected move must end nearer its goal than it began, or the pawn would shake. */
static inline bool gains(Vec2 move, Vec2 want) {
    double least2 = clamp(square(HEAD_ON) * flat_length2(want), square(LEAST_MOVE), square(SLACK));
    return flat_length2(move) >= least2 && 2 * flat_dot(move, want) > flat_length2(move);
}

/* Each of these ends in WALKED, FELL or HALTED, and moves the pawn unless it is halted. */

/* Whether a pawn with no floor is held up where it is. One that is jammed is. */
Outcome stand_in_wedge(Mover *mover);

/* With no floor, or no answer, a wedge may carry the pawn. `free_spot` is where it fits at its own height, or NULL. */
Outcome walk_in_wedge(Mover *mover, Vec2 want, const Vec3 *free_spot, Walls *walls);

/* The last resort of a pawn that is halted, but not plainly cornered. */
Outcome feel_for_way(Mover *mover, Vec2 want);

#endif
