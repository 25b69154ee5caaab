/* This file finds where a ray or a moving capsule first hits one triangle or one capsule. It serves the casts in
 * cast.h. A pawn's move does not come here: the solver has solver_sweep, which works on planes.
 *
 * A capsule that only grazes, by less than EPSILON, hits nothing, so it can slide along a floor that it stands on. */
#ifndef GAIT_COLLISION_SWEEP_H
#define GAIT_COLLISION_SWEEP_H

#include "collision/cast.h"

/* This holds what is computed once for a cast, so that it can be tested against many triangles. */
typedef struct Sweep {
    const Kernels *kernels; /* for a capsule */
    Cast cast;
    Vec3 heading; /* a unit vector, or zero */
    double distance;
    Transform frame; /* its Z runs along a ray, or along a capsule's axis */
    double height;   /* of that axis */
    bool upright;    /* the frame is not turned */
} Sweep;

typedef struct SweepHit {
    double fraction;
    double depth; /* of an overlap at the start, or 0 */
    Vec3 point, normal;
} SweepHit;

void sweep_init_ray(Sweep *sweep, const Cast *cast); /* The ray must have a length. */
void sweep_init_capsule(Sweep *sweep, const Kernels *kernels, const Cast *cast);

/* The point of a triangle that is nearest to a capsule's axis at its start. */
Nearest sweep_nearest(const Sweep *sweep, const Triangle *triangle);

/* Each of these returns false if there is no hit up to the fraction `limit`. */
bool sweep_ray_triangle(const Sweep *sweep, const Triangle *triangle, double limit, SweepHit *hit);
bool sweep_capsule_triangle(const Sweep *sweep, const Triangle *triangle, double limit, SweepHit *hit);
bool sweep_against_capsule(const Cast *cast, const Capsule *capsule, double limit, SweepHit *hit);

#endif
