/* This file guesses a slide without gathering contacts. Most moves meet one or two walls at most. So the caller tests
 * the place where the move would end, adds what it finds there, and tests where the slide along all of that would end.
 *
 * The end is kept on one plane: a walker's floor, or the height that a fall goes to. Each wall leaves half of that
 * plane free, so the slide is found in two dimensions. */
#ifndef GAIT_SOLVER_GUESS_H
#define GAIT_SOLVER_GUESS_H

#include "solver/half_planes.h"
#include "solver/slide.h"

enum { MAX_GUESSES = 4 }; /* places that are tested, and so the most walls that may be added */

typedef struct Guess {
    Vec2 want, move;
    double slack; /* cm by which the end of `move` may be inside the skin */
    Vec3 from;
    int count, given; /* of the half-planes. The first are given by obstacles, and the rest by walls that were met. */
    HalfPlane half_planes[MAX_PLANES];
    const Primitive *obstacles[MAX_PLANES - MAX_GUESSES];
    Plane walls[MAX_GUESSES];
} Guess;

/* Starts from the query's upright half-spaces, and returns whether one of them is in the way. */
bool guess_begin(Guess *guess, const Solver *solver, Vec3 from, Vec2 want);

/* Adds what the capsule penetrates when it has gone by `way`, where the plane of the end has the normal `up`. Returns
 * the new wall, or NULL if a guess cannot deal with it. There is room for MAX_GUESSES calls. */
Plane *guess_add_wall(Guess *guess, const Solver *solver, const Penetration *obstacle, Vec3 way, Vec3 up);

/* Sets `move` and `slack`. It is false if only the full slide can tell the move. */
bool guess_slide(Guess *guess);

/* Lists the walls that `move` ends on. */
void guess_list_walls(const Guess *guess, Walls *walls);

/* A sub-step by SLIDE_AIR. If the move itself or a guess ends at a free place, that is taken. */
void slide_in_air(const Solver *solver, Vec3 from, Vec3 want, Slide *result);

#endif
