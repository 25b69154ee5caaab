/* Constraints, and the nearest move that obeys them. */
#ifndef GAIT_SOLVER_SLIDE_H
#define GAIT_SOLVER_SLIDE_H

#include "movement/mover.h"

/* A move obeys it when dot(contact.normal, move) >= least. */
typedef struct Barrier {
    Contact contact;
    double least;
} Barrier;

/* The same across the ground: flat_dot(away, move) >= least. */
typedef struct Wall {
    Vec2 away;
    double least;
    Contact contact;
} Wall;

/* What a sub-step pressed on. A floor or a ceiling is among them with no `away`. */
typedef struct Walls {
    int count;
    bool dead_stop; /* they leave no way across at all */
    Wall items[MAX_PLANES];
} Walls;

static inline void walls_clear(Walls *walls) {
    walls->count = 0;
    walls->dead_stop = false;
}

/* A plane that keeps the capsule off the primitive that it touched at `to`, and that standing still obeys. */
Barrier barrier_of(Mover *mover, const Penetration *touch, Vec3 to);

/* The point nearest to `want` on the line of the newest wall that obeys the others, as far as that can be. */
Vec2 slide_on_newest_wall(const Walls *walls, Vec2 want);

/* What is left of a velocity when the part that goes into the walls is taken out. */
Vec2 walls_clip(const Walls *walls, Vec2 velocity);

/* The move nearest to `want` on the newest barrier that obeys the others; false if there is none. Nearness is measured
 * so that floors, ceilings and walkable creases push along up, and walls and steep creases across. */
bool slide_on_newest_barrier(const Tuning *tuning, const Barrier *barriers, int count, Vec3 want, Vec3 *move);

#endif
