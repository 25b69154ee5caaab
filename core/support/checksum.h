/* This file takes the XXH3 of large blocks, such as snapshots. It uses the widest vectors that the processor has, and
 * all of them give the same value. */
#ifndef GAIT_SUPPORT_CHECKSUM_H
#define GAIT_SUPPORT_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint64_t checksum_of(const void *bytes, size_t size, uint64_t seed);

/* Only on x86-64, and only for checksum_of. */
uint64_t checksum_avx2(const void *bytes, size_t size, uint64_t seed);

#endif
