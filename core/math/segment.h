/* This file measures distances between line segments, which are the axes of capsules. */
#ifndef GAIT_MATH_SEGMENT_H
#define GAIT_MATH_SEGMENT_H

#include "math/vec.h"

typedef struct Segment {
    Vec3 from, to;
} Segment;

/* The shortest link from a point of `a` to a point of `b`. Either may have no length. */
static inline Segment shortest_link(Segment a, Segment b) {
    Vec3 u = sub(a.to, a.from), v = sub(b.to, b.from), apart = sub(b.from, a.from), normal = cross(u, v);
    double uu = length2(u), vv = length2(v), nn = length2(normal);
    double s = nn > 0 ? clamp(dot(cross(apart, v), normal) / nn, 0, 1) : 0;
    double t = vv > 0 ? clamp(dot(sub(scale(u, s), apart), v) / vv, 0, 1) : 0;
    s = uu > 0 ? clamp(dot(along(apart, v, t), u) / uu, 0, 1) : 0;
    return (Segment){along(a.from, u, s), along(b.from, v, t)};
}

static inline double segment_distance(Segment a, Segment b) {
    Segment link = shortest_link(a, b);
    return length(sub(link.to, link.from));
}

static inline Segment segment_moved(Segment a, Vec3 by) { return (Segment){add(a.from, by), add(a.to, by)}; }
static inline Bounds capsule_bounds(Segment axis, double radius) {
    return bounds_grown(bounds_between(axis.from, axis.to), radius);
}

#endif
