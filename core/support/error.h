/* This file fills in a gait_error and checks arguments, so that all calls report bad input in the same words. */
#ifndef GAIT_SUPPORT_ERROR_H
#define GAIT_SUPPORT_ERROR_H

#include <gait/base.h>

/* `error` may be NULL. */
__attribute__((cold, format(printf, 3, 4))) void error_set(gait_error *error, gait_status status, const char *format,
                                                           ...);

/* Sets the error and is its status, for `return FAIL(...)`. */
#define FAIL(error, status, ...) (error_set(error, status, __VA_ARGS__), (status))
#define FAIL_NO_MEMORY(error) FAIL(error, GAIT_NO_MEMORY, "out of memory")

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        gait_status tried = (call);                                                                                    \
        if (tried != GAIT_OK) return tried;                                                                            \
    } while (0)

/* These refuse NaN too. `what` names the value in the message. */
gait_status check_number(gait_error *error, const char *what, double value, double min, double max);
gait_status check_vector(gait_error *error, const char *what, gait_vec value, double limit);
gait_status check_name(gait_error *error, const char *what, const char *name);

/* "no WHAT 'NAME'; did you mean ...?" */
gait_status fail_unknown(gait_error *error, const char *what, const char *name, const char *const *known, size_t count);

#endif
