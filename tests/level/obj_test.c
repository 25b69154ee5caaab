#include "fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CORNERS "v 0 0 0\nv 4 0 0\nv 4 2.5 0\nv 0 2.5 0\n"

static const char *obj(const char *text) { return write_text("level.obj", text); }

static void scale_and_up_axis(void **state) {
    (void)state;
    const char *path = obj("v 1 2 3\nv 1 2 4\nv 2 2 3\nf 1 2 3\n");
    gait_level_def def = gait_level_defaults();
    gait_bounds bounds = gait_shape_describe(load(path, &def)->parts[0].shape)->bounds;
    assert_vec(bounds.min, 100, 300, 200);
    def = (gait_level_def){.scale = 10, .up = GAIT_Z_UP};
    bounds = gait_shape_describe(load(path, &def)->parts[0].shape)->bounds;
    assert_vec(bounds.min, 10, -20, 30);

    gait_error error;
    def.scale = NAN;
    assert_null(gait_level_load(path, &def, &error));
    assert_int_equal(error.status, GAIT_INVALID);
}

static void every_way_of_writing_a_square_is_the_same_shape(void **state) {
    (void)state;
    static const char *const squares[] = {
        CORNERS "f 1 2 3 4",
        CORNERS "f -4 -3 -2 -1\n",
        CORNERS "vt 0 0\nvn 0 0 1\nf 1/1 2//1 3/1/1 4/-1/-1\nl 1 2\np 1\ns off\n",
        CORNERS "\xef\xbb\xbf"
                "f 1 2 3 4",
        CORNERS "f 1// 2// 3// 4//",
        CORNERS "f 1 2 3 4\n\x1a",
        "\xef\xbb\xbfv 0 0 0\r\nv 4 0 0\r\nv 4 2.5 0\r\nv 0 2.5 0\r\nf 1 2 3 4\r\n",
        "v 0 0 0\rv 4 0 0\rv 4 2.5 0\rv 0 2.5 0\rf 1 2 3 4\r",
        "\tv\t0  0\t0 \t\n\n  \nv 4 0 0 # note\nv 4 2.5 0#\nv 0 2.5 0\nf\t1 2 3 4  \n",
        "v 0 0 0 1\nv +4. .0 0 0.5 0.5 0.5\nv 0.4E+1 25e-1 0\nv 0 2.500000000000000000000001 0\nf 1 2 3 4\n",
        "# C:\\maps\\\nmtllib maps\\\n" CORNERS "l 1 \\\n 2\nf 1 \\\r\n 2\\ \n3 4\n",
    };
    uint64_t hash = body_of(obj(CORNERS "f 1 2 3\nf 1 3 4\n"))->hash;
    for (size_t i = 0; i < sizeof squares / sizeof *squares; i++)
        if (body_of(obj(squares[i]))->hash != hash) fail_msg("another shape from: %s", squares[i]);
    assert_int_equal(body_of(write_text("Château fort.OBJ", squares[0]))->hash, hash);
}

static void numbers_are_read_as_strtod_reads_them(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int i = 0; i < 2000; i++) {
        char number[40], text[200];
        snprintf(number, sizeof number, "%.*f", i % 20, (rand_r(&seed) - RAND_MAX / 2) / pow(7, 1 + i % 11));
        snprintf(text, sizeof text, "v %s 0 0\nv %s 1 0\nv %s 0 1\nf 1 2 3\n", number, number, number);
        if (body_of(obj(text))->bounds.min.x != strtod(number, NULL)) fail_msg("misread %s", number);
    }
}

static void faults_are_refused_by_line(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"v 1,5 2,5 0\n", ":1: '1,5' has a decimal comma"},
        {"v 1, 2, 3\n", ":1: '1,' has a comma"},
        {"\r\n\r\nv 1 2\r\n", ":3: a vertex needs three numbers"},
        {"v nan 0 0\n", ":1: 'nan' is not a finite number"},
        {"v 0 0 1.#INF00\n", ":1: '1.#INF00' is not a finite number"},
        {"v 1e999 0 0\n", ":1: the vertex (inf, 0, 0)"},
        {"v 1e 0 0\n", ":1: '1e' is not"},
        {"v 1 2 3v 4 5 6\n", ":1: '3v' is not"},
        {"V 1 2 3\n", ":1: 'V' does not start"},
        {"v1.5 2 3\n", ":1: 'v1.5' does not start"},
        {CORNERS "f 1 2 5\n", ":5: '5' names a vertex out of range: 4 come before"},
        {CORNERS "f 1 2 -5\n", ":5: '-5' names a vertex out of range"},
        {CORNERS "f 1 2 18446744073709551619\n", "out of range"},
        {CORNERS "f 0 1 2\n", ":5: '0' names no vertex"},
        {CORNERS "f 1 2 3.0\n", ":5: '3.0' is not the number of a vertex"},
        {CORNERS "f 1 \\\n2\n", ":6: a face needs three corners"},
        {CORNERS "f 1 2 3 \\\n", ":5: '\\' is not the number"},
        {CORNERS "f 1/1/1 2/2/2 3/3", ":5: the file is truncated"},
        {CORNERS "surf 0 1 0 1 1 2 3 4\n", ":5: 'surf' is a curved surface"},
        {CORNERS "\x1b[2J\xff\n", ":5: '?[2Jÿ' does not start"},
        {CORNERS, ":4: the file ends with no faces"},
        {CORNERS "f 1 2 2\n", "no triangles with an area"},
        {"", "empty"},
        {"Kaydara FBX Binary", "an FBX file"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) assert_refused(obj(faults[i][0]), NULL, faults[i][1]);
    assert_refused(write_bytes("wide.obj", "\xff\xfev\0 ", 5), NULL, "UTF-16LE that is cut short");
    assert_refused(write_bytes("wide.obj", "\0v\xd8\0\0 ", 6), NULL, "UTF-16BE that is damaged");
    assert_refused(write_bytes("wide.obj", "\xff\xfe\0\0v\0\0\0", 8), NULL, ":1: a vertex needs three numbers");
    assert_refused(write_bytes("wide.obj", "\xff\xfe", 2), NULL, "empty");
}

static void what_is_not_a_file_is_refused(void **state) {
    (void)state;
    assert_refused("missing.obj", NULL, "No such file");
    assert_refused(".", NULL, "folder");
    assert_int_equal(mkfifo("pipe.obj", 0600), 0);
    assert_refused("pipe.obj", NULL, "not a regular file");
}

static const char *obj_repeating(const char *start, const char *repeated, size_t times, const char *end) {
    FILE *file = fopen("level.obj", "w");
    fputs(start, file);
    for (size_t i = 0; i < times; i++) fputs(repeated, file);
    fputs(end, file);
    assert_int_equal(fclose(file), 0);
    return "level.obj";
}

static void limits(void **state) {
    (void)state;
    assert_refused(obj_repeating(CORNERS "f", " 1", GAIT_LEVEL_MAX_CORNERS + 1, "\n"), NULL, ":5: too many corners");
    assert_refused(obj_repeating("\n#", "0123456789", GAIT_LEVEL_MAX_LINE / 9, "\n"), NULL, ":2: the line is too long");
    assert_int_equal(truncate(obj(CORNERS), GAIT_LEVEL_MAX_BYTES + 1L), 0);
    assert_refused("level.obj", NULL, "too large");
}

/* The padding moves every byte of a statement onto the edge of the reader's window in turn. */
static void statements_and_line_numbers_survive_a_long_file(void **state) {
    (void)state;
    const char *face = "f 1 \\ \r\n2 3\r\n";
    for (int padding = 0; padding < (int)strlen(face); padding++) {
        char start[100];
        snprintf(start, sizeof start, "%*s" CORNERS, padding, "");
        assert_refused(obj_repeating(start, face, 30000, "f 9 9 9"), NULL, ":60005: '9' names a vertex");
    }
}

/* Writes one face in a plane chosen by `turn`, starting at corner `start`, and checks its area by the shoelace rule. */
static size_t cut_polygon(double (*points)[2], size_t count, size_t start, int turn) {
    FILE *file = fopen("level.obj", "w");
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        const double *p = points[i], *q = points[(i + 1) % count];
        double v[3] = {0};
        v[turn % 3] = p[turn / 3 % 2];
        v[(turn + 1) % 3] = p[1 - turn / 3 % 2];
        fprintf(file, "v %.17g %.17g %.17g\n", v[0], v[1], v[2]);
        area += (p[0] * q[1] - p[1] * q[0]) / 2;
    }
    fputs("f", file);
    for (size_t i = 0; i < count; i++) fprintf(file, " %zu", (start + i) % count + 1);
    assert_int_equal(fclose(file), 0);
    const gait_shape_info *shape = body_of("level.obj");
    if (fabs(shape->area - fabs(area)) > 1e-9 * fabs(area))
        fail_msg("%zu corners from %zu, turn %d: area %.12g, not %.12g", count, start, turn, shape->area, fabs(area));
    return shape->triangle_count;
}

static void concave_polygons_keep_their_area(void **state) {
    (void)state;
    double dart[][2] = {{0, 0}, {4, 2}, {0, 4}, {1, 2}};
    double straight[][2] = {{0, 0}, {1, 0}, {2, 0}, {2, 2}, {0, 2}};
    double holed[][2] = {{0, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 0}, {3, 3}, {3, 6}, {6, 6}, {6, 3}, {3, 3}};
    double sloppy[][2] = {{0, 0}, {4, 0}, {4, 0}, {4, 2}, {7, 2}, {4, 2}, {2, 2}, {2, 2}, {2, 4}, {0, 4}, {0, 0}};
    for (size_t start = 0; start < 11; start++)
        for (int turn = 0; turn < 6; turn++) {
            assert_int_equal(cut_polygon(dart, 4, start, turn), 2);
            assert_int_equal(cut_polygon(straight, 5, start, turn), 3);
            assert_int_equal(cut_polygon(holed, 10, start, turn), 8);
            cut_polygon(sloppy, 11, start, turn);
        }
}

static void random_stars_and_skylines_keep_their_area(void **state) {
    (void)state;
    enum { MOST = 20000 };
    static double points[MOST][2];
    unsigned seed = 7;
    for (int round = 0; round < 400; round++) {
        size_t count = round == 0 ? MOST : 6 + 2 * (size_t)(rand_r(&seed) % 30);
        for (size_t i = 0; i < count; i++) {
            double radius = 1 + rand_r(&seed) % 100, angle = 2 * M_PI * (double)i / (double)count;
            points[i][0] = radius * cos(angle);
            points[i][1] = radius * sin(angle);
        }
        cut_polygon(points, count, (size_t)round, round);

        /* On a grid, many corners are in line and some are doubled. */
        for (size_t i = 0; i < count; i++) {
            size_t column = i / 2;
            points[i][0] = (double)column;
            points[i][1] = i == 0 || i == count - 1 ? 0 : i % 2 ? 1 + rand_r(&seed) % 3 : points[i - 1][1];
        }
        cut_polygon(points, count, (size_t)round, round);
    }
}

static void count_progress(const gait_level_progress *progress, void *context) {
    int *counts = context;
    assert_int_equal(counts[1], 0);
    assert_true(progress->fraction >= 0 && progress->fraction <= 1);
    counts[progress->stage ? 0 : 1]++;
}

static void a_long_load_reports_progress_and_its_end(void **state) {
    (void)state;
    int counts[2] = {0};
    gait_level_def def = {.scale = 1, .progress = count_progress, .context = counts};
    load(obj_repeating(CORNERS, "f 1 1 1\n", 500000, "f 1 2 3\n"), &def);
    assert_true(counts[0] > 0);
    assert_int_equal(counts[1], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scale_and_up_axis),
        cmocka_unit_test(every_way_of_writing_a_square_is_the_same_shape),
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(faults_are_refused_by_line),
        cmocka_unit_test(what_is_not_a_file_is_refused),
        cmocka_unit_test(limits),
        cmocka_unit_test(statements_and_line_numbers_survive_a_long_file),
        cmocka_unit_test(concave_polygons_keep_their_area),
        cmocka_unit_test(random_stars_and_skylines_keep_their_area),
        cmocka_unit_test(a_long_load_reports_progress_and_its_end),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
