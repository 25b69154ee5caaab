/* Level files in a scratch folder, which is the working directory while the tests run. */
#ifndef GAIT_TESTS_LEVEL_FIXTURE_H
#define GAIT_TESTS_LEVEL_FIXTURE_H

#include <gait/level.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

int enter_scratch(void **state);
int leave_scratch(void **state);

/* Each returns the path. write_json turns single quotes into double ones. */
const char *write_bytes(const char *path, const void *bytes, size_t size);
const char *write_text(const char *path, const char *text);
__attribute__((format(printf, 2, 3))) const char *write_json(const char *path, const char *format, ...);

/* Fails the test if the file is refused. The level lives until the next call. NULL for `def` is scale 1 and Z up. */
const gait_level *load(const char *path, const gait_level_def *def);
const gait_shape_info *body_of(const char *path);

/* The message must start with the path and hold `words`. */
void assert_refused(const char *path, const gait_level_def *def, const char *words);

#define assert_near(value, wanted) assert_within(value, wanted, 1e-6, __FILE__, __LINE__)
#define assert_vec(vec, wanted_x, wanted_y, wanted_z)                                                                  \
    (assert_near((vec).x, wanted_x), assert_near((vec).y, wanted_y), assert_near((vec).z, wanted_z))
void assert_within(double value, double wanted, double tolerance, const char *file, int line);

#endif
