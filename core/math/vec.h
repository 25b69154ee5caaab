/* This file provides vectors and boxes. It uses only + - * / and sqrt, which give the same bits on every processor. */
#ifndef GAIT_MATH_VEC_H
#define GAIT_MATH_VEC_H

#include <gait/base.h>
#include <math.h>

typedef gait_vec Vec3;
typedef gait_bounds Bounds;

typedef struct Vec2 {
    double x, y;
} Vec2;

#if defined(__x86_64__) && !defined(__clang__) && !defined(__AVX__)
/* The same as below. gcc turns those into branches, which geometry makes unpredictable. */
static inline double lesser(double a, double b) {
    __asm__("minsd %1, %0" : "+x"(a) : "xm"(b));
    return a;
}

static inline double greater(double a, double b) {
    __asm__("maxsd %1, %0" : "+x"(a) : "xm"(b));
    return a;
}
#elif defined(__aarch64__) && defined(__clang__)
/* The same as below. Once clang sees a constant 0 it uses fmin and fmax, which can give a zero of the other sign. */
static inline double opaque(double value) {
    __asm__("" : "+w"(value));
    return value;
}
static inline double lesser(double a, double b) { return opaque(a) < opaque(b) ? a : b; }
static inline double greater(double a, double b) { return opaque(a) > opaque(b) ? a : b; }
#elif defined(__wasm__)
/* clang 14 would use f64.min and f64.max, which can give the other zero, unless the comparison is hidden from it. */
static inline bool opaque(int condition) {
    __asm__("" : "+r"(condition));
    return condition;
}
static inline double lesser(double a, double b) { return opaque(a < b) ? a : b; }
static inline double greater(double a, double b) { return opaque(a > b) ? a : b; }
#else
static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }
#endif

/* `condition ? a : b` without a branch, for a condition that geometry makes unpredictable. It evaluates both. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define CHOOSE(type, condition, a, b) (((type[]){(b), (a)})[(bool)(condition)])

static inline double clamp(double value, double low, double high) { return lesser(greater(value, low), high); }
static inline double square(double value) { return value * value; }

static inline Vec3 add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 scale(Vec3 a, double k) { return (Vec3){a.x * k, a.y * k, a.z * k}; }
static inline Vec3 negate(Vec3 a) { return (Vec3){-a.x, -a.y, -a.z}; }
static inline Vec3 along(Vec3 from, Vec3 way, double k) { return add(from, scale(way, k)); }
static inline Vec3 raised(Vec3 a, double by) { return (Vec3){a.x, a.y, a.z + by}; }
static inline double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double length2(Vec3 a) { return dot(a, a); }
static inline double length(Vec3 a) { return sqrt(dot(a, a)); }
static inline Vec3 unit(Vec3 a) { return scale(a, 1 / length(a)); }
static inline bool same(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
static inline bool is_zero(Vec3 a) { return a.x == 0 && a.y == 0 && a.z == 0; }

static inline Vec3 cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline Vec3 least_of(Vec3 a, Vec3 b) { return (Vec3){lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)}; }
static inline Vec3 most_of(Vec3 a, Vec3 b) { return (Vec3){greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)}; }

/* False for NaN too. */
static inline bool within_limit(Vec3 a, double limit) {
    return fabs(a.x) <= limit && fabs(a.y) <= limit && fabs(a.z) <= limit;
}

/* A unit vector at right angles to the unit vector `a`. */
static inline Vec3 perpendicular(Vec3 a) { return unit(fabs(a.z) < 0.5 ? (Vec3){-a.y, a.x, 0} : (Vec3){a.z, 0, -a.x}); }

static inline Vec2 flat(Vec3 a) { return (Vec2){a.x, a.y}; }
static inline Vec3 with_z(Vec2 a, double z) { return (Vec3){a.x, a.y, z}; }
static inline Vec2 flat_add(Vec2 a, Vec2 b) { return (Vec2){a.x + b.x, a.y + b.y}; }
static inline Vec2 flat_sub(Vec2 a, Vec2 b) { return (Vec2){a.x - b.x, a.y - b.y}; }
static inline Vec2 flat_scale(Vec2 a, double k) { return (Vec2){a.x * k, a.y * k}; }
static inline Vec2 flat_along(Vec2 from, Vec2 way, double k) { return flat_add(from, flat_scale(way, k)); }
static inline double flat_dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
static inline double flat_cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
static inline double flat_length2(Vec2 a) { return flat_dot(a, a); }
static inline double flat_length(Vec2 a) { return sqrt(flat_dot(a, a)); }
static inline bool flat_is_zero(Vec2 a) { return a.x == 0 && a.y == 0; }

/* Turns by the angle whose cosine and sine are `by`, or back by it. */
static inline Vec2 flat_turn(Vec2 a, Vec2 by) { return (Vec2){a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x}; }
static inline Vec2 flat_unturn(Vec2 a, Vec2 by) { return (Vec2){flat_dot(a, by), flat_cross(by, a)}; }

static inline Vec2 flat_limit(Vec2 a, double most) {
    double size2 = flat_length2(a);
    return size2 > most * most ? flat_scale(a, most / sqrt(size2)) : a;
}

#define NO_BOUNDS ((Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}) /* holds no point */

static inline Bounds bounds_between(Vec3 a, Vec3 b) { return (Bounds){least_of(a, b), most_of(a, b)}; }
static inline Bounds bounds_with(Bounds a, Vec3 p) { return (Bounds){least_of(a.min, p), most_of(a.max, p)}; }
static inline Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){least_of(a.min, b.min), most_of(a.max, b.max)};
}
static inline Bounds bounds_around(Vec3 centre, Vec3 half) { return (Bounds){sub(centre, half), add(centre, half)}; }
static inline Vec3 bounds_centre(Bounds a) { return scale(add(a.min, a.max), 0.5); }
static inline Vec3 bounds_half(Bounds a) { return scale(sub(a.max, a.min), 0.5); }

static inline Bounds bounds_grown(Bounds a, double by) {
    return (Bounds){sub(a.min, (Vec3){by, by, by}), add(a.max, (Vec3){by, by, by})};
}

static inline bool bounds_meet(const Bounds *a, const Bounds *b) {
    return a->min.x <= b->max.x && b->min.x <= a->max.x && a->min.y <= b->max.y && b->min.y <= a->max.y &&
           a->min.z <= b->max.z && b->min.z <= a->max.z;
}

static inline bool bounds_hold(const Bounds *outer, const Bounds *inner) {
    return outer->min.x <= inner->min.x && inner->max.x <= outer->max.x && outer->min.y <= inner->min.y &&
           inner->max.y <= outer->max.y && outer->min.z <= inner->min.z && inner->max.z <= outer->max.z;
}

#endif
