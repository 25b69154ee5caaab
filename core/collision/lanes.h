/* Eight floats, or eight ids, under C's own operators: an extension of gcc and clang that works on any processor. */
#ifndef GAIT_COLLISION_LANES_H
#define GAIT_COLLISION_LANES_H

#include "collision/kernels.h"

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), may_alias));
typedef int32_t LaneIds __attribute__((vector_size(LANES * sizeof(int32_t)), may_alias));

static inline size_t append_lane_by_lane(int32_t *list, LaneIds ids, unsigned bits) {
    size_t count = 0;
    for (; bits; bits &= bits - 1) list[count++] = ids[__builtin_ctz(bits)];
    return count;
}

static inline void gather_lane_by_lane(const double *const *rows, const double *less, Lanes *out) {
    for (int k = 0; k < 12; k++) {
        Lanes field = {0};
        for (int lane = 0; lane < LANES; lane++) field[lane] = (float)(rows[lane][k] - less[k]);
        out[k] = field;
    }
}

#endif
