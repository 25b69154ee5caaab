#include "support/error.h"

#include "math/vec.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(gait_error *error, gait_status status, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

gait_status check_number(gait_error *error, const char *what, double value, double min, double max) {
    if (value >= min && value <= max) return GAIT_OK;
    if (isnan(value)) return FAIL(error, GAIT_INVALID, "%s is NaN", what);
    return FAIL(error, GAIT_INVALID, "%s is %.10g, out of the range %.10g to %.10g", what, value, min, max);
}

gait_status check_vector(gait_error *error, const char *what, gait_vec value, double limit) {
    if (within_limit(value, limit)) return GAIT_OK;
    if (isnan(value.x) || isnan(value.y) || isnan(value.z)) return FAIL(error, GAIT_INVALID, "%s holds a NaN", what);
    return FAIL(error, GAIT_INVALID, "%s is (%g, %g, %g), out of the range -%g to %g", what, value.x, value.y, value.z,
                limit, limit);
}

gait_status check_name(gait_error *error, const char *what, const char *name) {
    if (!name || !name[0]) return FAIL(error, GAIT_INVALID, "%s is empty", what);
    if (strlen(name) > GAIT_MAX_NAME) return FAIL(error, GAIT_INVALID, "%s is over %d bytes long", what, GAIT_MAX_NAME);
    return GAIT_OK;
}

gait_status fail_unknown(gait_error *error, const char *what, const char *name, const char *const *known,
                         size_t count) {
    const char *nearest = gait_nearest_name(name, known, count);
    if (!nearest) return FAIL(error, GAIT_NOT_FOUND, "no %s '%.255s'", what, name);
    return FAIL(error, GAIT_NOT_FOUND, "no %s '%.255s'; did you mean '%s'?", what, name, nearest);
}
