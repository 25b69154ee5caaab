/* This file finds where a ray or a moving capsule first touches one triangle or one capsule.
 *
 * A capsule that only grazes, by less than EPSILON, touches nothing, so it can slide along a floor that it stands on.
 */
#ifndef GAIT_COLLISION_SWEEP_H
#define GAIT_COLLISION_SWEEP_H

#include "collision/cast.h"

/* A cast, made ready for many triangles. */
typedef struct Probe {
    const Kernels *kernels; /* for a capsule */
    Cast cast;
    Vec3 heading; /* a unit vector, or zero */
    double distance;
    Transform frame; /* its Z runs along a ray, or along a capsule's axis */
    double height;   /* of that axis */
    bool upright;    /* the frame is not turned */
} Probe;

typedef struct SweepHit {
    double fraction;
    double depth; /* of an overlap at the start, or 0 */
    Vec3 point, normal;
} SweepHit;

void probe_of_ray(Probe *probe, const Cast *cast); /* which has a length */
void probe_of_capsule(Probe *probe, const Kernels *kernels, const Cast *cast);

/* The point of a triangle that is nearest to a capsule's axis at its start. */
Nearest probe_nearest(const Probe *probe, const Triangle *triangle);

/* Each is false if there is no touch up to the fraction `limit`. */
bool ray_touches(const Probe *probe, const Triangle *triangle, double limit, SweepHit *touch);
bool capsule_touches(const Probe *probe, const Triangle *triangle, double limit, SweepHit *touch);
bool cast_touches_capsule(const Cast *cast, const Capsule *capsule, double limit, SweepHit *touch);

#endif
