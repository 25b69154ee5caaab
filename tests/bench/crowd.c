/* The crowd workload of docs/performance.md, through the C API. With --idle, the pawns settle and then get no input. */
#include "bench.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TICKS_PER_TURN = 60, SETTLING_TICKS = 300, SNAPSHOTS = 20 };
enum { ON_FLOOR = 1, PUT_BACK = 2 }; /* a trace's flags */

typedef struct Walker {
    gait_pawn pawn;
    uint32_t state;
    bool put_back;
} Walker;

static Walker *spawn_walkers(const Bench *bench) {
    gait_setting collide = {GAIT_COLLIDE_PAWNS, bench->collide};
    must(bench, gait_world_tune(bench->world, &(gait_profile_change){"default", NULL, &collide, 1}, 1));
    Walker *walkers = allocated((size_t)bench->pawns, sizeof *walkers);
    for (long i = 0; i < bench->pawns; i++) {
        gait_pawn_def def = gait_pawn_defaults();
        def.position = bench->spawns[i];
        walkers[i].state = (uint32_t)i + 1;
        must(bench, gait_world_spawn(bench->world, &def, &walkers[i].pawn));
        must(bench, gait_pawn_move(bench->world, walkers[i].pawn, !bench->idle, 0, 0));
    }
    return walkers;
}

static void steer(const Bench *bench, Walker *walkers, long tick) {
    long first = (TICKS_PER_TURN - tick % TICKS_PER_TURN) % TICKS_PER_TURN;
    for (long i = first; i < bench->pawns; i += tick == 0 ? 1 : TICKS_PER_TURN) {
        must(bench, gait_pawn_set_yaw(bench->world, walkers[i].pawn, draw(&walkers[i].state) % 360));
        if (draw(&walkers[i].state) % 8 == 0) must(bench, gait_pawn_jump(bench->world, walkers[i].pawn));
    }
}

static void step(const Bench *bench, Walker *walkers) {
    must(bench, gait_world_step(bench->world));
    size_t count;
    const gait_event *events = gait_world_events(bench->world, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type != GAIT_EVENT_OUT_OF_WORLD) continue;
        must(bench, gait_pawn_teleport(bench->world, events[i].pawn, bench->spawns[events[i].pawn.id - 1]));
        walkers[events[i].pawn.id - 1].put_back = true;
    }
}

static void write_tick(const Bench *bench, Walker *walkers, FILE *trace) {
    for (Walker *walker = walkers; walker < walkers + bench->pawns; walker++) {
        gait_pawn_info info;
        must(bench, gait_pawn_get(bench->world, walker->pawn, &info));
        double flags = ON_FLOOR * (info.mode == GAIT_WALKING) + PUT_BACK * walker->put_back;
        double record[] = {info.position.x, info.position.y, info.position.z, flags};
        if (fwrite(record, sizeof record, 1, trace) != 1) give_up("cannot write ", bench->trace);
        walker->put_back = false;
    }
}

static void time_ticks(const Bench *bench, Walker *walkers) {
    FILE *trace = bench->trace ? fopen(bench->trace, "wb") : NULL;
    if (bench->trace && !trace) give_up("cannot write ", bench->trace);
    double processor = processor_seconds(), wall = wall_seconds();
    for (long tick = 0; tick < bench->ticks; tick++) {
        if (!bench->idle) steer(bench, walkers, tick);
        step(bench, walkers);
        if (trace) write_tick(bench, walkers, trace);
    }
    double to_ns = 1e9 / (double)bench->pawns / (double)bench->ticks;
    printf("ns_per_pawn_tick=%.2f wall_ns_per_pawn_tick=%.2f ", (processor_seconds() - processor) * to_ns,
           (wall_seconds() - wall) * to_ns);
    if (trace && fclose(trace) != 0) give_up("cannot write ", bench->trace);
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_size);
    return values[count / 2];
}

/* Each restore takes back a tick, as a rewind does. The medians count. */
static void time_snapshots(const Bench *bench) {
    double taking[SNAPSHOTS], restoring[SNAPSHOTS], to_ns = 1e9 / (double)bench->pawns;
    size_t size = 0;
    for (int i = 0; i < SNAPSHOTS; i++) {
        const void *bytes;
        double started = processor_seconds();
        must(bench, gait_world_snapshot(bench->world, &bytes, &size));
        taking[i] = processor_seconds() - started;
        must(bench, gait_world_step(bench->world));
        started = processor_seconds();
        must(bench, gait_world_restore(bench->world, bytes, size));
        restoring[i] = processor_seconds() - started;
    }
    printf("snapshot_ns_per_pawn=%.1f restore_ns_per_pawn=%.1f snapshot_bytes_per_pawn=%.0f ",
           median(taking, SNAPSHOTS) * to_ns, median(restoring, SNAPSHOTS) * to_ns,
           (double)size / (double)bench->pawns);
}

int main(int argc, char **argv) {
    Bench bench = bench_open(argc, argv);
    Walker *walkers = spawn_walkers(&bench);
    for (int tick = 0; bench.idle && tick < SETTLING_TICKS; tick++) step(&bench, walkers);
    time_ticks(&bench, walkers);
    gait_world_info info = gait_world_describe(bench.world);
    printf("load_ms=%.1f bytes_per_pawn=%.0f hash=%016" PRIx64 " vector_path=%s ", bench.load_seconds * 1e3,
           (double)info.pawn_bytes / (double)bench.pawns, gait_world_hash(bench.world), info.vector_path);
    if (bench.snapshots) time_snapshots(&bench);
    putchar('\n');
    free(walkers);
    bench_close(&bench);
    return 0;
}
