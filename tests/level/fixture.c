#include "fixture.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch[] = "/tmp/gait-level-XXXXXX";
static gait_level *loaded;
static const gait_level_def plain = {.scale = 1, .up = GAIT_Z_UP};

int enter_scratch(void **state) {
    (void)state;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int leave_scratch(void **state) {
    (void)state;
    gait_level_destroy(loaded);
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *write_text(const char *path, const char *text) { return write_bytes(path, text, strlen(text)); }

const char *write_json(const char *path, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    write_text(path, text);
    free(text);
    return path;
}

const gait_level *load(const char *path, const gait_level_def *def) {
    gait_error error;
    gait_level_destroy(loaded);
    loaded = gait_level_load(path, def ? def : &plain, &error);
    if (loaded) return loaded;
    fail_msg("%s", error.message);
    abort();
}

const gait_shape_info *body_of(const char *path) { return gait_shape_describe(load(path, NULL)->parts[0].shape); }

void assert_refused(const char *path, const gait_level_def *def, const char *words) {
    gait_error error = {0};
    if (gait_level_load(path, def ? def : &plain, &error)) fail_msg("%s loaded, but should say: %s", path, words);
    assert_int_equal(error.status, GAIT_BAD_DATA);
    if (strncmp(error.message, path, strlen(path)) != 0 || !strstr(error.message + strlen(path), words))
        fail_msg("wanted \"%s\" in: %s", words, error.message);
}

void assert_within(double value, double wanted, double tolerance, const char *file, int line) {
    if (fabs(value - wanted) <= tolerance) return;
    print_error("%.12g is not within %g of %.12g\n", value, tolerance, wanted);
    _fail(file, line);
}
