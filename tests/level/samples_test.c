/* Other people's levels and exporters' samples, against the figures that other readers gave for them. */
#include "fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SKIPPED = 77, FIGURES = 8 };

/* The figures that the samples' notes declare inexact, and by what share. */
static double slack(const char *file, const char *figure) {
    static const struct {
        const char *file, *figure;
        double share;
    } inexact[] = {{"zdm2.glb", "triangles", 0.02}, {"nav_test.obj", "area", 0.001}};
    for (size_t i = 0; i < sizeof inexact / sizeof *inexact; i++)
        if (strcmp(file, inexact[i].file) == 0 && strcmp(figure, inexact[i].figure) == 0) return inexact[i].share;
    return 0;
}

static void check_sample(const char *path, const char *file, const double wanted[FIGURES]) {
    static const char *const names[] = {"triangles", "min_x", "min_y", "min_z", "max_x", "max_y", "max_z", "area"};
    const gait_shape_info *shape = body_of(path);
    gait_vec min = shape->bounds.min, max = shape->bounds.max;
    double found[] = {(double)shape->triangle_count, min.x, -max.y, min.z, max.x, -min.y, max.z, shape->area};
    double size = fmax(max.x - min.x, fmax(max.y - min.y, max.z - min.z));
    for (int i = 0; i < FIGURES; i++) {
        double tolerance = i == 0 ? 0 : 1e-5 * (i == FIGURES - 1 ? wanted[i] : size);
        if (fabs(found[i] - wanted[i]) > fmax(tolerance, slack(file, names[i]) * wanted[i]))
            fail_msg("%s: %s is %.9g, not %.9g", file, names[i], found[i], wanted[i]);
    }
}

static void check_table(void **state) {
    const char *table_path = *state;
    char path[1200], row[1000];
    FILE *table = fopen(table_path, "r");
    assert_non_null(table);
    assert_non_null(fgets(row, sizeof row, table));
    int count = 0;
    for (; fgets(row, sizeof row, table); count++) {
        char *rest = row;
        const char *file = strsep(&rest, "\t");
        double wanted[FIGURES];
        for (int i = 0; i < FIGURES; i++) wanted[i] = strtod(strsep(&rest, "\t"), NULL);
        const char *refusal = strsep(&rest, "\r\n");
        snprintf(path, sizeof path, "%.*s/%s", (int)strcspn(table_path, "/"), table_path, file);
        if (*refusal) assert_refused(path, NULL, refusal);
        else check_sample(path, file, wanted);
    }
    fclose(table);
    assert_true(count > 0);
}

int main(void) {
    const char *files = getenv("GAIT_TEST_FILES");
    if (!files || !*files) {
        puts("skipped: GAIT_TEST_FILES is not set");
        return SKIPPED;
    }
    if (chdir(files) != 0) {
        perror(files);
        return 1;
    }
    const struct CMUnitTest tests[] = {{"formats", check_table, .initial_state = "formats/expected.tsv"},
                                       {"compressed", check_table, .initial_state = "formats/compressed.tsv"},
                                       {"levels", check_table, .initial_state = "levels/expected.tsv"}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
