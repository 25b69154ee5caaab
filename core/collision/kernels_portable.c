/* This file builds the kernels that run on any processor, and chooses the fastest set for the present one. */
#include "collision/lanes.h"

static inline Lanes lanes_min(Lanes a, Lanes b) {
    for (int lane = 0; lane < LANES; lane++) a[lane] = a[lane] < b[lane] ? a[lane] : b[lane];
    return a;
}

static inline Lanes lanes_max(Lanes a, Lanes b) { return -lanes_min(-a, -b); }

static inline Lanes lanes_sqrt(Lanes a) {
    for (int lane = 0; lane < LANES; lane++) a[lane] = sqrtf(a[lane]);
    return a;
}

static inline unsigned lanes_at_most(Lanes a, Lanes b) {
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++) bits |= (unsigned)(a[lane] <= b[lane]) << lane;
    return bits;
}

static inline unsigned lanes_negative(LaneIds ids) {
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++) bits |= (unsigned)(ids[lane] < 0) << lane;
    return bits;
}

#include "collision/kernels_body.h"

const Kernels PORTABLE_KERNELS = KERNELS_NAMED("portable");

const Kernels *best_kernels(void) {
#if defined(__x86_64__)
    extern const Kernels AVX2_KERNELS;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &AVX2_KERNELS;
#elif defined(__aarch64__)
    extern const Kernels NEON_KERNELS;
    return &NEON_KERNELS; /* every AArch64 processor has it */
#endif
    return &PORTABLE_KERNELS;
}
