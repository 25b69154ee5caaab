/* Seeded random numbers. Each draw stands in a statement of its own, or the compiler would choose their order. */
#ifndef GAIT_TESTS_RANDOM_H
#define GAIT_TESTS_RANDOM_H

#include "support/space.h"

typedef struct Random {
    uint64_t state;
} Random;

/* SplitMix64 */
static inline uint64_t random_bits(Random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

static inline size_t below(Random *random, size_t count) { return count ? random_bits(random) % count : 0; }
static inline bool one_in(Random *random, size_t count) { return below(random, count) == 0; }

static inline double between(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

/* Every order of magnitude is as likely as any other. */
static inline double of_any_size(Random *random, double low, double high) {
    return low * exp(between(random, 0, log(high / low)));
}

static inline Vec in_box(Random *random, Vec low, Vec high) {
    double x = between(random, low.x, high.x);
    double y = between(random, low.y, high.y);
    return (Vec){x, y, between(random, low.z, high.z)};
}

static inline Vec in_cube(Random *random, double half) { return in_box(random, v_all(-half), v_all(half)); }

/* Whole numbers from -most to most, among which parallel and touching things are common. */
static inline Vec on_grid(Random *random, int most) {
    Vec v = in_cube(random, most + 0.49);
    return (Vec){round(v.x), round(v.y), round(v.z)};
}

static inline Vec any_direction(Random *random) {
    Vec v;
    do v = in_cube(random, 1);
    while (v_size(v) > 1 || v_size(v) < 0.01);
    return v_unit(v);
}

static inline gait_pose any_pose(Random *random, Vec position) {
    Vec angles = in_cube(random, 180);
    return (gait_pose){position, angles.x, angles.y / 2, angles.z};
}

#endif
