/* This file builds the kernels for AArch64, where eight lanes take two registers. */
#include "collision/lanes.h"

#include <arm_neon.h>

typedef union Halves {
    Lanes lanes;
    LaneIds ids;
    float32x4_t floats[2];
    int32x4_t integers[2];
} Halves;

static inline Lanes lanes_min(Lanes a, Lanes b) {
    Halves x = {a}, y = {b};
    return (Halves){.floats = {vminq_f32(x.floats[0], y.floats[0]), vminq_f32(x.floats[1], y.floats[1])}}.lanes;
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
    Halves x = {a}, y = {b};
    return (Halves){.floats = {vmaxq_f32(x.floats[0], y.floats[0]), vmaxq_f32(x.floats[1], y.floats[1])}}.lanes;
}

static inline Lanes lanes_sqrt(Lanes a) {
    Halves x = {a};
    return (Halves){.floats = {vsqrtq_f32(x.floats[0]), vsqrtq_f32(x.floats[1])}}.lanes;
}

static inline unsigned bits_of(uint32x4_t low, uint32x4_t high) {
    return vaddvq_u32((low & (uint32x4_t){1, 2, 4, 8}) | (high & (uint32x4_t){16, 32, 64, 128}));
}

static inline unsigned lanes_at_most(Lanes a, Lanes b) {
    Halves x = {a}, y = {b};
    return bits_of(vcleq_f32(x.floats[0], y.floats[0]), vcleq_f32(x.floats[1], y.floats[1]));
}

static inline unsigned lanes_negative(LaneIds ids) {
    Halves x = {.ids = ids};
    return bits_of(vcltzq_s32(x.integers[0]), vcltzq_s32(x.integers[1]));
}

#include "collision/kernels_body.h"

const Kernels NEON_KERNELS = KERNELS_NAMED("neon");
