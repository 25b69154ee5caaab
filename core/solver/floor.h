/* This file finds the floor under a walker, and stands the walker on it. */
#ifndef GAIT_SOLVER_FLOOR_H
#define GAIT_SOLVER_FLOOR_H

#include "solver/solver.h"

/* A place where the foot rests on one walkable contact. */
typedef struct Floor {
    GroundHit hit;
    Primitive primitive;
} Floor;

/* What a walker would find at a place on the floor. */
typedef struct Place {
    Vec3 at;
    Floor floor; /* without its primitive, if that is the face that the walker stands on already */
    bool is_on_same_face;
    Penetration obstacle; /* if it is blocked */
} Place;

typedef enum Finding { NO_FLOOR, BLOCKED, FREE } Finding;

/* Whether the walker can step up or down to where its foot rests at `at`. */
bool is_within_a_step(const Solver *solver, const Walker *walker, Vec2 at, const GroundHit *hit);

/* Finds the highest floor at `at` on which the foot's centre rests between two heights, if the walker can step onto it.
 * Walls are not looked at. `last` is the face that the walker stood on, or NULL. */
bool find_floor_in_reach(const Solver *solver, const Walker *walker, Vec2 at, double low, double high,
                         const Triangle *last, Floor *floor);

/* Makes it the floor that steps are measured from. The second also puts the walker on it. */
void note_floor(Walker *walker, const Floor *floor);
void stand_on_floor(Walker *walker, Vec2 at, const Floor *floor);

/* Looks for a floor at `at`, and for what is more than `slack` inside the skin there. `rise` is the most that a slope
 * could have raised or lowered the walker from `z`. The face that it stands on is tried first, and then the highest
 * floor. */
Finding look_at_place(const Solver *solver, const Walker *walker, Vec2 at, double z, double rise, double slack,
                      Place *place);

/* The place must have been found FREE. */
void stand_at_place(Walker *walker, const Place *place);

/* Stands on a floor that is right under the walker's foot, if there is one. */
bool stand_here(const Solver *solver, Walker *walker, Vec3 at);

/* Stands on a contact that is no floor by itself, as in a wedge. */
void stand_on_contact(Walker *walker, const Contact *contact);

/* The height of the lower sphere's centre on the highest floor at `at` between two heights, or else `low`. */
double floor_height(const Solver *solver, Vec2 at, double low, double high);

#endif
