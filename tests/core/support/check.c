#include "support/check.h"

#include <string.h>

static long running_seed = -1;

void check_holds(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" does not hold \"%s\"\n", text, part);
    _fail(file, line);
}

void check_within(const char *what, double got, double least, double most, const char *file, int line) {
    if (got >= least && got <= most) return;
    print_error("%s is %.17g, not in %.17g .. %.17g\n", what, got, least, most);
    _fail(file, line);
}

void check_near(const char *what, double got, double wanted, double tolerance, const char *file, int line) {
    check_within(what, got, wanted - tolerance, wanted + tolerance, file, line);
}

void check_vec(const char *what, Vec got, Vec wanted, double tolerance, const char *file, int line) {
    if (v_distance(got, wanted) <= tolerance) return;
    print_error("%s is (%.12g, %.12g, %.12g), not (%.12g, %.12g, %.12g)\n", what, got.x, got.y, got.z, wanted.x,
                wanted.y, wanted.z);
    _fail(file, line);
}

static long from_environment(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

void for_each_seed(int count, void (*property)(Random *random)) {
    long only = from_environment("GAIT_SEED", -1);
    long end = only < 0 ? count * from_environment("GAIT_SEEDS", 1) : only + 1;
    for (running_seed = only < 0 ? 0 : only; running_seed < end; running_seed++)
        property(&(Random){(uint64_t)running_seed << 32});
    running_seed = -1;
}

int name_failed_seed(__attribute__((unused)) void **state) {
    if (running_seed >= 0) print_error("GAIT_SEED=%ld runs this case alone\n", running_seed);
    running_seed = -1;
    return 0;
}
