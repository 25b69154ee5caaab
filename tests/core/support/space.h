/* Vectors, frames and distances for the tests. They share no code with the core, so that its faults are not theirs. */
#ifndef GAIT_TESTS_SPACE_H
#define GAIT_TESTS_SPACE_H

#include <gait/base.h>
#include <math.h>

#define DEGREE (M_PI / 180)
#define LENGTH_OF(items) (sizeof(items) / sizeof *(items))

typedef gait_vec Vec;

/* fmin and fmax are calls, which the soak cannot afford. */
static inline double min_of(double a, double b) { return a < b ? a : b; }
static inline double max_of(double a, double b) { return a > b ? a : b; }

static inline Vec v_add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec v_sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec v_times(Vec a, double k) { return (Vec){k * a.x, k * a.y, k * a.z}; }
static inline Vec v_step(Vec from, Vec way, double k) { return v_add(from, v_times(way, k)); }
static inline Vec v_mix(Vec a, Vec b, double share) { return v_step(a, v_sub(b, a), share); }
static inline double v_dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double v_size(Vec a) { return sqrt(v_dot(a, a)); }
static inline double v_distance(Vec a, Vec b) { return v_size(v_sub(a, b)); }
static inline Vec v_unit(Vec a) { return v_size(a) > 0 ? v_times(a, 1 / v_size(a)) : a; }
static inline Vec v_across(Vec a, Vec up) { return v_step(a, up, -v_dot(a, up)); }
static inline Vec v_min(Vec a, Vec b) { return (Vec){min_of(a.x, b.x), min_of(a.y, b.y), min_of(a.z, b.z)}; }
static inline Vec v_max(Vec a, Vec b) { return (Vec){max_of(a.x, b.x), max_of(a.y, b.y), max_of(a.z, b.z)}; }
static inline Vec v_all(double k) { return (Vec){k, k, k}; }
static inline Vec v_cross(Vec a, Vec b) {
    return (Vec){a.y * b.z - b.y * a.z, a.z * b.x - b.z * a.x, a.x * b.y - b.x * a.y};
}

/* Not of unit length. */
static inline Vec triangle_normal(const Vec corner[3]) {
    return v_cross(v_sub(corner[1], corner[0]), v_sub(corner[2], corner[0]));
}

typedef struct Frame {
    Vec origin, axis[3];
} Frame;

Frame frame_of_pose(gait_pose pose);
gait_pose pose_of_frame(const Frame *frame);

static inline Vec direction_out_of(const Frame *frame, Vec v) {
    return v_step(v_step(v_times(frame->axis[0], v.x), frame->axis[1], v.y), frame->axis[2], v.z);
}

static inline Vec direction_into(const Frame *frame, Vec v) {
    return (Vec){v_dot(frame->axis[0], v), v_dot(frame->axis[1], v), v_dot(frame->axis[2], v)};
}

static inline Vec point_out_of(const Frame *frame, Vec p) { return v_add(frame->origin, direction_out_of(frame, p)); }
static inline Vec point_into(const Frame *frame, Vec p) { return direction_into(frame, v_sub(p, frame->origin)); }

/* The nearest points of a segment and of something else. */
typedef struct Pair {
    Vec on_segment, on_other;
    double distance;
} Pair;

Pair pair_of_segments(Vec from, Vec to, Vec other_from, Vec other_to);
Pair pair_with_triangle(Vec from, Vec to, const Vec corner[3]);
bool segment_crosses(Vec from, Vec to, const Vec corner[3]);

/* The twelve triangles of a box about the origin, anticlockwise from outside. */
void box_corners(Vec size, Vec corners[36]);

/* The least value of a convex function on 0..1, by golden sections. `where` may be NULL. */
double least_of_convex(double (*function)(double, const void *), const void *context, int sections, double *where);

#endif
