/* This file builds the kernels for x86-64 with AVX2. No other file is compiled with AVX2, so the program still runs
 * without it. */
#define GAIT_AVX2_LANES
#include "collision/lanes.h"

#include <immintrin.h>

static inline Quad quad_lesser(Quad a, Quad b) { return _mm256_min_pd(a, b); }
static inline Quad quad_greater(Quad a, Quad b) { return _mm256_max_pd(a, b); }
static inline Quad quad_sqrt(Quad a) { return _mm256_sqrt_pd(a); }
static inline unsigned quad_at_most(Quad a, Quad b) {
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ));
}

static inline Lanes lanes_choose(LaneIds mask, Lanes a, Lanes b) { return _mm256_blendv_ps(b, a, (Lanes)mask); }
static inline Lanes lanes_madd(Lanes a, Lanes b, Lanes c) { return _mm256_fmadd_ps(a, b, c); }
static inline Lanes lanes_min(Lanes a, Lanes b) { return _mm256_min_ps(a, b); }
static inline Lanes lanes_max(Lanes a, Lanes b) { return _mm256_max_ps(a, b); }
static inline Lanes lanes_sqrt(Lanes a) { return _mm256_sqrt_ps(a); }
static inline unsigned lanes_negative(LaneIds ids) { return (unsigned)_mm256_movemask_ps((__m256)ids); }

static inline unsigned lanes_at_most(Lanes a, Lanes b) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

/* For each set of bits, the numbers of its lanes, a nibble each from the lowest. */
#define WITH_LANE(bits, lane, later) ((bits) >> (lane)&1 ? (later) << 4 | (lane) : (later))
#define UPPER_LANES(b) WITH_LANE(b, 4U, WITH_LANE(b, 5U, WITH_LANE(b, 6U, WITH_LANE(b, 7U, 0U))))
#define ORDER(b) WITH_LANE(b, 0U, WITH_LANE(b, 1U, WITH_LANE(b, 2U, WITH_LANE(b, 3U, UPPER_LANES(b)))))
#define ORDERS_4(b) ORDER(b), ORDER((b) + 1), ORDER((b) + 2), ORDER((b) + 3)
#define ORDERS_16(b) ORDERS_4(b), ORDERS_4((b) + 4), ORDERS_4((b) + 8), ORDERS_4((b) + 12)
#define ORDERS_64(b) ORDERS_16(b), ORDERS_16((b) + 16), ORDERS_16((b) + 32), ORDERS_16((b) + 48)
static const uint32_t LANE_ORDERS[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};

static inline size_t lanes_append(int32_t *list, LaneIds ids, unsigned bits) {
    __m256i order =
        _mm256_srlv_epi32(_mm256_set1_epi32((int)LANE_ORDERS[bits]), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    _mm256_storeu_si256((__m256i *)list, _mm256_permutevar8x32_epi32((__m256i)ids, order));
    return (size_t)__builtin_popcount(bits);
}

/* Four fields of one row in the lower half, and of the row four later in the upper. */
static inline __m256 two_rows(const double *const *rows, int first_field, __m256d less) {
    return _mm256_set_m128(_mm256_cvtpd_ps(_mm256_loadu_pd(rows[4] + first_field) - less),
                           _mm256_cvtpd_ps(_mm256_loadu_pd(rows[0] + first_field) - less));
}

static inline void lanes_gather(const double *const *rows, const double *less, Lanes *out) {
    for (int k = 0; k < 12; k += 4) {
        __m256d offset = _mm256_loadu_pd(less + k);
        __m256 a = two_rows(rows, k, offset), b = two_rows(rows + 1, k, offset);
        __m256 c = two_rows(rows + 2, k, offset), d = two_rows(rows + 3, k, offset);
        __m256 ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
        __m256 cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
        out[k] = _mm256_shuffle_ps(ab_low, cd_low, _MM_SHUFFLE(1, 0, 1, 0));
        out[k + 1] = _mm256_shuffle_ps(ab_low, cd_low, _MM_SHUFFLE(3, 2, 3, 2));
        out[k + 2] = _mm256_shuffle_ps(ab_high, cd_high, _MM_SHUFFLE(1, 0, 1, 0));
        out[k + 3] = _mm256_shuffle_ps(ab_high, cd_high, _MM_SHUFFLE(3, 2, 3, 2));
    }
}

/* A row starts with the normal, which the first corner follows. The fourth lane of each product is left out. */
static inline __m128 four_sides(const double *const *rows, __m256d point) {
    __m256d terms[4];
    for (int i = 0; i < 4; i++) terms[i] = _mm256_loadu_pd(rows[i]) * (point - _mm256_loadu_pd(rows[i] + 3));
    __m256d ab = _mm256_unpacklo_pd(terms[0], terms[1]), cd = _mm256_unpacklo_pd(terms[2], terms[3]);
    __m256d y =
        _mm256_permute2f128_pd(_mm256_unpackhi_pd(terms[0], terms[1]), _mm256_unpackhi_pd(terms[2], terms[3]), 0x20);
    return _mm256_cvtpd_ps(_mm256_permute2f128_pd(ab, cd, 0x20) + y + _mm256_permute2f128_pd(ab, cd, 0x31));
}

static inline Lanes lanes_sides(const double *const *rows, const Vec3 *point) {
    __m256d wide = {point->x, point->y, point->z, 0};
    return _mm256_set_m128(four_sides(rows + 4, wide), four_sides(rows, wide));
}

#include "collision/kernels_body.h"

const Kernels AVX2_KERNELS = KERNELS_NAMED("avx2");
