/* This file measures a box against the bodies of the scene and against capsules: where it first touches one on a
 * straight way, and how deep it is in one. Triangles and boxes are tested on their separating axes, and capsules by the
 * plane at their nearest point.
 *
 * A box keeps no gap, so a crate rests exactly on its floor and fits a shaft of its own width. What it only grazes, by
 * up to SLACK, is not in its way, which is why the seams of a floor are not felt. Nor is a disabled body, and a one-way
 * body is only a floor that the box comes down on. */
#ifndef GAIT_PROPS_BOX_SWEEP_H
#define GAIT_PROPS_BOX_SWEEP_H

#include "solver/solver.h"

#define PROP_COS_SLOPE 0.7071 /* of the steepest floor, which is 45 degrees */

typedef struct Box {
    Transform transform;
    Vec3 half;
} Box;

static inline Box box_of(const Body *body) { return (Box){body->transform, scale(body->shape->info.size, 0.5)}; }

static inline Bounds box_bounds(const Box *box) {
    return transform_bounds(&box->transform, (Bounds){negate(box->half), box->half});
}

/* A plane between the box and something else. */
typedef struct BoxGap {
    Vec3 normal; /* toward the box */
    double gap;  /* negative by the depth of an overlap */
} BoxGap;

typedef struct BoxHit {
    double fraction;  /* of the way */
    Vec3 normal;      /* toward the box; zero if nothing is hit */
    const Body *body; /* or NULL for a bare capsule */
} BoxHit;

#define NO_BOX_HIT ((BoxHit){1, {0, 0, 0}, NULL})

typedef struct BoxSweep {
    const Kernels *kernels;
    QueryScratch *scratch;
    Box box;
    Vec3 way;
    bool leaves_overlaps; /* it passes freely through what it starts in. Otherwise it just cannot go deeper */
} BoxSweep;

/* Each replaces `hit` if it finds an earlier one. The flatter surface wins a tie, and then the lower id, so the order
 * of the calls makes no difference. */
void box_sweep_body(const BoxSweep *sweep, const Body *body, const Transform *transform, BoxHit *hit);
void box_sweep_capsule(const BoxSweep *sweep, const Capsule *capsule, BoxHit *hit);

/* The shortest way out of the part of the body that the box is deepest in. The gap is 0 if there is no overlap. */
BoxGap box_overlap(const BoxSweep *sweep, const Body *body, const Transform *transform);

BoxGap box_capsule_gap(const Box *box, const Capsule *capsule);

#endif
