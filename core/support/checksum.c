#include "support/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_of(const void *bytes, size_t size, uint64_t seed) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) return checksum_avx2(bytes, size, seed);
#endif
    return XXH3_64bits_withSeed(bytes, size, seed);
}
