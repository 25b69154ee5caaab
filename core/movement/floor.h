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

/* A drop in two parts, of which the first is cheap. The second may give up on a rest that is no higher than `least`. */

static inline bool rests_on_face(FacetRef facet, Vec2 at, double radius, Rest *rest) {
    return !tag_is_round(facet.tag) && triangle_drop_on_face(&facet.form->triangle, at, radius, rest);
}

static inline bool rests_off_face(const Space *space, FacetRef facet, Vec2 at, double least, Rest *rest) {
    if (tag_is_round(facet.tag)) return space_drop(space, facet, at, rest);
    const Triangle *triangle = &facet.form->triangle;
    return (triangle->normal.z < LEAST_FACE_RISE || triangle_plane_rest(triangle, at, space->radius) > least + TIE) &&
           space->scene->kernels->drop_on_edges(triangle, at, space->radius, rest);
}

static inline void bring_forward(Suspects suspects, size_t from, size_t to) {
    int32_t suspect = suspects.items[from];
    suspects.items[from] = suspects.items[to];
    suspects.items[to] = suspect;
}

/* The most that a sub-step on a floor can rise or fall. */
static inline double floor_sway(const Mover *mover) {
    return mover->space.radius * greater(1, STRIDE * mover->tuning->tan_slope);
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
