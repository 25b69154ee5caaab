/* This file casts rays and capsules against one shape, exactly. The public queries and the triggers are built on it.
 * Everything here is in the world's frame. */
#ifndef GAIT_COLLISION_CAST_H
#define GAIT_COLLISION_CAST_H

#include "collision/body.h"
#include "collision/kernels.h"

/* A capsule that moves by `way`. With no radius and no length it is a ray. */
typedef struct Cast {
    Segment axis;
    double radius;
    Vec3 way;
} Cast;

typedef struct CastHit {
    double fraction;
    Vec3 point, normal, face_normal;
    bool started_inside;
} CastHit;

/* Finds the first touch no later than `hit->fraction`, which the caller sets, and leaves `hit` alone if there is none.
 * A cast that starts in a solid, or cutting a triangle, hits at 0. */
bool cast_against(const Kernels *kernels, const Cast *cast, const gait_shape *shape, const Transform *transform,
                  CastHit *hit);

/* The same for a shape whose own frame is the world's, and for a bare capsule. */
bool cast_against_placed(const Kernels *kernels, const Cast *cast, const gait_shape *shape, CastHit *hit);
bool cast_against_capsule(const Cast *cast, const Capsule *capsule, CastHit *hit);

/* What a ray passes through on its whole way. */
typedef struct Crossings {
    int count;   /* of places, so that triangles which coincide count once */
    int winding; /* the triangles that it meets from behind, less those that it meets from the front */
} Crossings;

/* The ray is in the frame of the shape, which must be made of triangles. */
Crossings count_crossings(const Kernels *kernels, Vec3 from, Vec3 way, const gait_shape *shape);

/* The shortest link from `axis` to the shape, if it is shorter than `reach`. It has no length where the axis cuts the
 * shape or lies inside it. */
bool link_to_shape(const Kernels *kernels, Segment axis, double reach, const gait_shape *shape,
                   const Transform *transform, Segment *link);

#endif
