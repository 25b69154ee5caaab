/* Finding the floor under a walker, and telling a step from a wall. */
#ifndef GAIT_MOVEMENT_FLOOR_H
#define GAIT_MOVEMENT_FLOOR_H

#include "movement/mover.h"

/* A place where the foot can rest, and what on. */
typedef struct Foothold {
    Rest rest;
    Facet facet;
} Foothold;

/* Whether the facet can be a floor all over, and not only along an edge. */
static inline bool is_floor_facet(const Mover *mover, FacetRef facet) {
    return tag_is_round(facet.tag) || is_walkable(mover, facet.form->triangle.normal);
}

/* The highest that a contact at `point` may be, for the pawn to step onto it. */
double floor_step_limit(const Mover *mover, Vec3 point);

/* Whether a rest at `at` is within step_up and step_down of the present floor. */
bool floor_is_in_reach(const Mover *mover, const Rest *rest, Vec2 at);

/* The highest floor in reach at `at`. */
bool floor_search(Mover *mover, Vec2 at, Foothold *floor);

/* Whether the pawn, going on over this steep contact, would come to stand on a floor within step_up. */
bool is_step(Mover *mover, const Foothold *contact, Vec2 at);

#endif
