/* Finding the floor under a walker, and telling a step from a wall. */
#ifndef GAIT_SOLVER_FLOOR_H
#define GAIT_SOLVER_FLOOR_H

#include "movement/mover.h"

/* A place where the foot can rest, and what on. */
typedef struct Foothold {
    GroundHit rest;
    Primitive primitive;
} Foothold;

/* Whether the primitive can be a floor all over, and not only along an edge. */
static inline bool is_floor_primitive(const Mover *mover, PrimitiveRef primitive) {
    return tag_is_round(primitive.tag) || is_walkable(mover, primitive.geometry->triangle.normal);
}

/* A drop in two parts, of which the first is cheap. The second may give up on a rest that is no higher than `least`. */

static inline bool rests_on_face(PrimitiveRef primitive, Vec2 at, double radius, GroundHit *rest) {
    return !tag_is_round(primitive.tag) && triangle_drop_on_face(&primitive.geometry->triangle, at, radius, rest);
}

static inline bool rests_off_face(const CapsuleQuery *query, PrimitiveRef primitive, Vec2 at, double least,
                                  GroundHit *rest) {
    if (tag_is_round(primitive.tag)) return query_drop(query, primitive, at, rest);
    const Triangle *triangle = &primitive.geometry->triangle;
    return (triangle->normal.z < LEAST_FACE_RISE ||
            triangle_plane_rest(triangle, at, query->radius) > least + EPSILON) &&
           query->scene->kernels->drop_on_edges(triangle, at, query->radius, rest);
}

static inline void bring_forward(Candidates candidates, size_t from, size_t to) {
    int32_t candidate = candidates.items[from];
    candidates.items[from] = candidates.items[to];
    candidates.items[to] = candidate;
}

/* The most that a sub-step on a floor can rise or fall. */
static inline double floor_sway(const Mover *mover) {
    return mover->query.radius * greater(1, SUBSTEP_ACROSS * mover->tuning->tan_slope);
}

/* The highest that a contact at `point` may be, for the pawn to step onto it. */
double floor_step_limit(const Mover *mover, Vec3 point);

/* Whether a rest at `at` is within step_up and step_down of the present floor. */
bool floor_is_in_reach(const Mover *mover, const GroundHit *rest, Vec2 at);

/* The highest floor in reach at `at`. */
bool floor_search(Mover *mover, Vec2 at, Foothold *floor);

/* Whether the pawn, going on over this steep contact, would come to stand on a floor within step_up. */
bool is_step(Mover *mover, const Foothold *contact, Vec2 at);

#endif
