#include "bench.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KILL_DEPTH 500 /* cm below the level */

static const char USAGE[] =
    "expected LEVEL SPAWNS [--pawns N] [--ticks N] [--threads N] [--collide] [--portable] [--idle] "
    "[--snapshots] [--trace FILE]";

void give_up(const char *why, const char *detail) {
    fprintf(stderr, "bench: %s%s\n", why, detail);
    exit(1);
}

void must(const Bench *bench, gait_status status) {
    if (status != GAIT_OK) give_up(gait_world_error(bench->world)->message, "");
}

void *allocated(size_t count, size_t size) {
    void *items = calloc(count, size);
    if (!items) give_up("out of memory", "");
    return items;
}

static double seconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double processor_seconds(void) { return seconds_of(CLOCK_PROCESS_CPUTIME_ID); }
double wall_seconds(void) { return seconds_of(CLOCK_MONOTONIC); }

static long count_from(const char *text) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > GAIT_MAX_PAWNS) give_up("not a count in range: ", text);
    return count;
}

static void read_options(Bench *bench, int argc, char **argv) {
    static const struct option OPTIONS[] = {
        {"pawns", 1, NULL, 'p'},   {"ticks", 1, NULL, 'n'},     {"threads", 1, NULL, 'j'},
        {"collide", 0, NULL, 'c'}, {"portable", 0, NULL, 'v'},  {"idle", 0, NULL, 'i'},
        {"trace", 1, NULL, 't'},   {"snapshots", 0, NULL, 's'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) {
        switch (option) {
        case 'p': bench->pawns = count_from(optarg); break;
        case 'n': bench->ticks = count_from(optarg); break;
        case 'j': bench->threads = count_from(optarg); break;
        case 'c': bench->collide = true; break;
        case 'v': bench->portable = true; break;
        case 'i': bench->idle = true; break;
        case 's': bench->snapshots = true; break;
        case 't': bench->trace = optarg; break;
        default: give_up(USAGE, "");
        }
    }
    if (argc - optind != 2) give_up(USAGE, "");
}

static void load_level(Bench *bench, const char *path) {
    gait_error error;
    double started = processor_seconds();
    gait_level *level = gait_level_load(path, NULL, &error);
    if (!level) give_up(error.message, "");
    bench->level = gait_shape_retain(level->parts[0].shape);
    gait_level_destroy(level);
    gait_world_def def = gait_world_defaults();
    def.threads = (int)bench->threads;
    def.portable = bench->portable;
    def.kill_z = gait_shape_describe(bench->level)->bounds.min.z - KILL_DEPTH;
    bench->world = gait_world_create(&def, &error);
    if (!bench->world) give_up(error.message, "");
    must(bench, gait_world_add_collider(bench->world, bench->level, NULL, NULL));
    bench->load_seconds = processor_seconds() - started;
}

static void read_spawns(Bench *bench, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) give_up("cannot open ", path);
    bench->spawns = allocated((size_t)bench->pawns, sizeof *bench->spawns);
    for (gait_vec *at = bench->spawns; at < bench->spawns + bench->pawns; at++)
        if (fscanf(file, "%lf %lf %lf", &at->x, &at->y, &at->z) != 3) give_up("too few spawn points in ", path);
    fclose(file);
}

Bench bench_open(int argc, char **argv) {
    Bench bench = {.pawns = 1000, .ticks = 600, .threads = 1};
    read_options(&bench, argc, argv);
    load_level(&bench, argv[optind]);
    read_spawns(&bench, argv[optind + 1]);
    return bench;
}

void bench_close(Bench *bench) {
    gait_world_destroy(bench->world);
    gait_shape_release(bench->level);
    free(bench->spawns);
}
