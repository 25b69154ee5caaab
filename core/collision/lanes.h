/* This file defines vectors of eight floats, eight ids or four doubles, so that a kernel is written only once. They use
 * an extension of gcc and clang that works on any processor. */
#ifndef GAIT_COLLISION_LANES_H
#define GAIT_COLLISION_LANES_H

#include "collision/kernels.h"

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), may_alias));
typedef int32_t LaneIds __attribute__((vector_size(LANES * sizeof(int32_t)), may_alias));

typedef float LooseLanes __attribute__((vector_size(sizeof(Lanes)), may_alias, aligned(sizeof(float))));
typedef double Quad __attribute__((vector_size(4 * sizeof(double))));
typedef int64_t QuadBits __attribute__((vector_size(4 * sizeof(int64_t))));

/* kernels_avx2.c defines its own versions of the following functions. */
#ifndef GAIT_AVX2_LANES
static inline Quad quad_lesser(Quad a, Quad b) {
    return (Quad){lesser(a[0], b[0]), lesser(a[1], b[1]), lesser(a[2], b[2]), lesser(a[3], b[3])};
}
static inline Quad quad_greater(Quad a, Quad b) {
    return (Quad){greater(a[0], b[0]), greater(a[1], b[1]), greater(a[2], b[2]), greater(a[3], b[3])};
}
static inline Quad quad_sqrt(Quad a) { return (Quad){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])}; }

static inline unsigned quad_at_most(Quad a, Quad b) {
    return (unsigned)((a[0] <= b[0]) | (a[1] <= b[1]) << 1 | (a[2] <= b[2]) << 2 | (a[3] <= b[3]) << 3);
}

static inline Lanes lanes_choose(LaneIds mask, Lanes a, Lanes b) {
    return (Lanes)((mask & (LaneIds)a) | (~mask & (LaneIds)b));
}
static inline Lanes lanes_madd(Lanes a, Lanes b, Lanes c) { return a * b + c; }

static inline Lanes lanes_sides(const double *const *rows, const Vec3 *point) {
    Lanes sides = {0};
    for (int lane = 0; lane < LANES; lane++) {
        const Triangle *triangle = (const Triangle *)rows[lane];
        sides[lane] = (float)dot(triangle->normal, sub(*point, triangle->corner[0]));
    }
    return sides;
}

static inline size_t lanes_append(int32_t *list, LaneIds ids, unsigned bits) {
    size_t count = 0;
    for (; bits; bits &= bits - 1) list[count++] = ids[__builtin_ctz(bits)];
    return count;
}

static inline void lanes_gather(const double *const *rows, const double *less, Lanes *out) {
    for (int k = 0; k < 12; k++) {
        Lanes field = {0};
        for (int lane = 0; lane < LANES; lane++) field[lane] = (float)(rows[lane][k] - less[k]);
        out[k] = field;
    }
}
#endif

#endif
