/* The solver moves an upright capsule through the scene. This file holds its types and tolerances, and
 * docs/architecture.md explains its method. It knows slopes and steps, and nothing of jumps, input or other rules of
 * movement.
 *
 * A position is the centre of the capsule's lower sphere, in a frame whose up is +Z. */
#ifndef GAIT_SOLVER_SOLVER_H
#define GAIT_SOLVER_SOLVER_H

#include "collision/capsule_query.h"
#include "tuning/tuning.h"

/* The gap, in cm, that a capsule keeps from all that it touches. The query's radius includes it. */
#define SKIN 0.05

/* A move is free if it ends less than this far, in cm, inside the skin. So the floor that a capsule rests on, and the
 * wall that it slides along, do not count as in its way. */
#define SLACK 0.01

/* A move shorter than this, in cm, is not made, so that rest is exact. */
#define LEAST_MOVE 1e-4

/* The longest sub-steps across and along up, as shares of the radius. Neither is long enough to cross a triangle. */
#define SUBSTEP_ACROSS (1.0 / 3)
#define SUBSTEP_UP 0.5

/* A contact whose normal rises less than this is upright, and carries nothing even in a wedge. */
#define LEAST_SUPPORT 1e-4

typedef struct Solver {
    CapsuleQuery *query;
    const Tuning *tuning;
    double radius, height; /* of the capsule with its skin, and of its axis */
} Solver;

typedef struct Contact {
    Vec3 normal, point;
    PrimitiveTag tag;
} Contact;

/* What a walker stands on. */
typedef struct GroundState {
    Triangle face;
    Vec3 floor;       /* where the last true floor was touched; steps are measured from there */
    Vec2 gradient;    /* of that floor */
    Vec3 support;     /* where it is carried: on the floor, or on a step's edge */
    PrimitiveTag tag; /* of the support */
} GroundState;

/* For a capsule that has been moved by other means than a step. */
static inline void ground_state_shift(GroundState *ground, Vec3 by) {
    ground->floor = add(ground->floor, by);
    ground->support = add(ground->support, by);
}

/* A capsule on the ground. */
typedef struct Walker {
    Vec3 at;
    GroundState *ground;
    bool on_face;      /* `ground->face` is the walkable triangle that it stands on */
    bool on_step_edge; /* a steep contact carries it on its way up or down a step */
} Walker;

static inline bool is_walkable(const Solver *solver, Vec3 normal) { return normal.z >= solver->tuning->cos_slope; }

static inline bool solver_penetration(const Solver *solver, Vec3 at, Penetration *penetration) {
    return query_deepest(solver->query, at, solver->height, solver->radius - SLACK, penetration);
}

static inline bool solver_fits(const Solver *solver, Vec3 at) {
    Penetration penetration;
    return !solver_penetration(solver, at, &penetration);
}

/* How much of the way up to `point` the slope of the walker's floor explains. */
static inline double slope_rise_to(const Walker *walker, Vec3 point) {
    return flat_dot(walker->ground->gradient, flat(sub(point, walker->ground->floor)));
}

/* The highest that a contact at `point` may be for the walker to step onto it. */
static inline double step_limit(const Solver *solver, const Walker *walker, Vec3 point) {
    const GroundState *ground = walker->ground;
    double rise = greater(0, slope_rise_to(walker, point));
    /* On the edge of a face, the slope under the foot may be gentler than the face's. */
    Vec3 normal = sub(walker->at, ground->floor);
    if (rise > 0 && !walker->on_face && !walker->on_step_edge && normal.z > 0)
        rise = clamp(flat_dot(flat(normal), flat(sub(ground->floor, point))) / normal.z, 0, rise);
    return greater(ground->floor.z + rise + solver->tuning->step_up, ground->support.z) + SLACK;
}

#endif
