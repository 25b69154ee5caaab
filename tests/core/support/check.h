/* cmocka, and the checks that it lacks. */
#ifndef GAIT_TESTS_CHECK_H
#define GAIT_TESTS_CHECK_H

#include "support/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_ok(call) assert_int_equal(call, GAIT_OK)
#define assert_near(got, wanted, tolerance) check_near(#got, got, wanted, tolerance, __FILE__, __LINE__)
#define assert_at_most(got, most) check_within(#got, got, -INFINITY, most, __FILE__, __LINE__)
#define assert_at_least(got, least) check_within(#got, got, least, INFINITY, __FILE__, __LINE__)
#define assert_vec(got, tolerance, ...) check_vec(#got, got, (Vec){__VA_ARGS__}, tolerance, __FILE__, __LINE__)
#define assert_holds(text, part) check_holds(text, part, __FILE__, __LINE__)

void check_holds(const char *text, const char *part, const char *file, int line);
void check_within(const char *what, double got, double least, double most, const char *file, int line);
void check_near(const char *what, double got, double wanted, double tolerance, const char *file, int line);
void check_vec(const char *what, Vec got, Vec wanted, double tolerance, const char *file, int line);

/* Runs a property on the seeds from 0 to `count`. A failure names its seed: GAIT_SEED=N in the environment runs that
 * one alone, and GAIT_SEEDS=N runs N times as many. */
void for_each_seed(int count, void (*property)(Random *random));

/* A teardown that names the seed at which a property failed. */
int name_failed_seed(void **state);

#define PROPERTY(name, count)                                                                                          \
    static void name##_once(Random *random);                                                                           \
    TEST(name) { for_each_seed(count, name##_once); }                                                                  \
    static void name##_once(Random *random)
#define property_test(name) cmocka_unit_test_teardown(name, name_failed_seed)

#endif
