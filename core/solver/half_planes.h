/* This file projects a move across onto half-planes. On one plane of floor every wall is a half-plane, and the
 * projection costs a fraction of that in slide.h. */
#ifndef GAIT_SOLVER_HALF_PLANES_H
#define GAIT_SOLVER_HALF_PLANES_H

#include "collision/triangle.h"

#define PARALLEL 1e-7 /* a sine below which two directions are one */

/* A move keeps to it when flat_dot(normal, move) >= min_dot. The normal has a length of 1. */
typedef struct HalfPlane {
    Vec2 normal;
    double min_dot;
} HalfPlane;

/* Finds the move nearest to `want` that keeps to all the half-planes, and returns false if there is none. They are
 * taken one at a time: if the best move so far crosses the next one, the new best lies on that one's line. */
static inline bool project_flat(const HalfPlane *planes, int count, Vec2 want, Vec2 *move) {
    *move = want;
    for (const HalfPlane *plane = planes; plane < planes + count; plane++) {
        if (flat_dot(plane->normal, *move) >= plane->min_dot - EPSILON) continue;
        Vec2 point = flat_scale(plane->normal, plane->min_dot), way = {-plane->normal.y, plane->normal.x};
        double low = -INFINITY, high = INFINITY;
        for (const HalfPlane *other = planes; other < plane; other++) {
            double rate = flat_dot(other->normal, way), depth = other->min_dot - flat_dot(other->normal, point);
            if (rate > PARALLEL) low = greater(low, depth / rate);
            else if (rate < -PARALLEL) high = lesser(high, depth / rate);
            else if (depth > EPSILON) return false;
        }
        if (low > high + EPSILON) return false;
        *move = flat_along(point, way, clamp(flat_dot(want, way), low, high));
    }
    return true;
}

#endif
