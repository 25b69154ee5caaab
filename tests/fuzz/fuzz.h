#ifndef GAIT_TESTS_FUZZ_H
#define GAIT_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Aborts on a fault, and otherwise returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
