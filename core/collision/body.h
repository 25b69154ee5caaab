/* This file places a shape in the world as a body. A body remembers how it moves in the present tick, so that a capsule
 * can meet it at any time within that tick. */
#ifndef GAIT_COLLISION_BODY_H
#define GAIT_COLLISION_BODY_H

#include "collision/shape.h"
#include "math/segment.h"

typedef struct Body {
    gait_shape *shape;
    Transform transform; /* at the end of the tick */
    bool unmoved;        /* the transform is the identity, so the shape's triangles need no copying */
    bool can_step, one_way;
    bool moving;            /* in this tick: from `start`, by `shift` and by `turn` about its origin */
    uint32_t id, layer_bit; /* a disabled body is on no layer */
    uint32_t leaf;          /* in a tree of the scene */
    Transform start;
    Vec3 shift, turn;
} Body;

void body_place(Body *body, const gait_pose *pose);

/* Returns the body's transform at `time`, which runs from 0 to 1 over the tick. */
Transform body_transform_at(const Body *body, double time);

/* Follows a point that is fixed to the body. It is at `point` at `from_time`, and this returns where it is at
 * `to_time`. */
Vec3 body_carry(const Body *body, Vec3 point, double from_time, double to_time);

/* Returns the velocity, in cm a tick, of the point of the body that is at `point`. */
Vec3 body_point_velocity(const Body *body, Vec3 point);

/* Returns a box around all that the body covers in this tick. */
Bounds body_bounds(const Body *body);

/* The axis of a capsule that has been carried through `transform`. */
static inline Segment capsule_axis(const gait_shape *shape, const Transform *transform) {
    Vec3 half = rotate(&transform->rotation, shape->info.half_axis);
    return (Segment){sub(transform->origin, half), add(transform->origin, half)};
}

#endif
