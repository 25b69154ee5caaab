/* What the drivers share: their command line, the level, the spawn points, clocks and the workload's random numbers. */
#ifndef GAIT_BENCH_H
#define GAIT_BENCH_H

#include <gait/gait.h>
#include <gait/level.h>

typedef struct Bench {
    const char *trace; /* NULL, or where every position is written */
    long pawns, ticks, threads;
    bool collide, portable, idle, snapshots;
    gait_world *world; /* with the level in it */
    gait_shape *level;
    gait_vec *spawns; /* one for each pawn */
    double load_seconds;
} Bench;

/* Like every function here, it ends the program if it fails. */
Bench bench_open(int argc, char **argv);
void bench_close(Bench *bench);

_Noreturn void give_up(const char *why, const char *detail);
void must(const Bench *bench, gait_status status);
void *allocated(size_t count, size_t size);

double processor_seconds(void);
double wall_seconds(void);

static inline uint32_t draw(uint32_t *state) {
    *state = *state * 1664525U + 1013904223U;
    return *state >> 16;
}

#endif
