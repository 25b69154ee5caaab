/* This file places a shape in the world as a body. A body remembers how it moves in the present tick, so that a capsule
 * can meet it at any time within that tick. */
#ifndef GAIT_COLLISION_BODY_H
#define GAIT_COLLISION_BODY_H

#include "collision/shape.h"
#include "math/segment.h"

typedef struct Body {
    gait_shape *shape;
    Transform transform; /* at the end of the tick */
    bool unmoved;        /* the transform is none, so the shape's triangles can be used where they lie */
    bool can_step;
    bool moving; /* in this tick: from `start`, by `shift` and by `turn` about its origin */
    uint32_t id, layer_bit;
    uint32_t leaf; /* in a tree of the scene */
    Transform start;
    Vec3 shift, turn;
} Body;

void body_place(Body *body, const gait_pose *pose);

/* Where it is when `time`, 0 to 1, of the tick has passed. */
Transform body_transform_at(const Body *body, double time);

/* Where the point of the body that was at `point` at one time is at another. */
Vec3 body_carry(const Body *body, Vec3 point, double from_time, double to_time);

/* How far the point of the body at `point` would go in a tick, at its present pace and heading. */
Vec3 body_pace_at(const Body *body, Vec3 point);

/* Around all that it covers in this tick. */
Bounds body_bounds(const Body *body);

/* The axis of a capsule that has been carried through `transform`. */
static inline Segment capsule_axis(const gait_shape *shape, const Transform *transform) {
    Vec3 half = rotate(&transform->rotation, shape->info.half_axis);
    return (Segment){sub(transform->origin, half), add(transform->origin, half)};
}

#endif
