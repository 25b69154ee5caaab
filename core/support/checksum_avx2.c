/* xxHash takes the vectors that its file is compiled for, and this one is compiled for AVX2. */
#include "support/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_avx2(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}
