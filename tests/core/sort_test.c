/* The core's sort of keys, against the C library's. */
#include "support/array.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void sorts_as_qsort_does(void **state) {
    (void)state;
    enum { MOST = 6000 };
    static const uint64_t MASKS[] = {UINT64_MAX, 0, 1, 0xfff, 0x8000000000000003, 0xff000000ff00};
    static uint64_t keys[MOST], expected[MOST];
    uint64_t random = 1;
    for (size_t mask = 0; mask < sizeof MASKS / sizeof *MASKS; mask++)
        for (size_t count = 0; count < MOST; count += 1 + count / 8) {
            for (size_t i = 0; i < count; i++) {
                random = random * 6364136223846793005U + 1442695040888963407U;
                keys[i] = expected[i] = (random ^ random >> 32) & MASKS[mask];
            }
            sort_keys(keys, count);
            qsort(expected, count, sizeof *expected, by_value);
            assert_memory_equal(keys, expected, sizeof keys);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorts_as_qsort_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
