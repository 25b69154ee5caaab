/* Runs the fair on both paths with 1, 2 and 7 threads, and prints the version of the rules and one hash for all of its
 * ticks and events. It fails if any two runs differ, or if the fair has stopped showing a mode or an event.
 * With --brief, for a slow build, it takes every other one of those six runs.
 */
#include "fair.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With fewer pawns, a tick would do without its threads. */
enum { PAWNS = 800, TICKS = 100, CALLS_A_TICK = 24, TICKS_A_HASH = 10 };

static uint64_t mixed(uint64_t hash, uint64_t value) { return (hash ^ value ^ hash >> 32) * 0x9E3779B97F4A7C15U; }

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

typedef struct Outcome {
    uint64_t hash;
    uint32_t modes, events; /* a bit for each that was seen */
} Outcome;

static void take_events(Fair *fair, Outcome *outcome) {
    size_t count;
    const gait_event *events = gait_world_events(fair->world, &count);
    for (const gait_event *event = events; event < events + count; event++) {
        const uint64_t values[] = {event->type, event->pawn.id, event->collider.id, bits_of(event->speed),
                                   bits_of(event->hit.normal.x)};
        for (size_t i = 0; i < sizeof values / sizeof *values; i++) outcome->hash = mixed(outcome->hash, values[i]);
        outcome->events |= 1U << event->type;
        if (event->type == GAIT_EVENT_MODE) outcome->modes |= 1U << event->to;
        if (event->type == GAIT_EVENT_OUT_OF_WORLD) gait_pawn_teleport(fair->world, event->pawn, (gait_vec){0, 0, 300});
    }
}

static Outcome run(int threads, bool portable) {
    gait_world_def def = gait_world_defaults();
    def.threads = threads;
    def.portable = portable;
    Fair fair = {gait_world_create(&def, NULL), 1};
    if (!fair.world) exit(EXIT_FAILURE);
    fair_build(&fair, PAWNS);
    Outcome outcome = {0};
    for (int tick = 1; tick <= TICKS; tick++) {
        for (int i = 0; i < CALLS_A_TICK; i++) fair_call(&fair);
        if (gait_world_step(fair.world) != GAIT_OK) exit(EXIT_FAILURE);
        take_events(&fair, &outcome);
        if (tick % TICKS_A_HASH == 0) outcome.hash = mixed(outcome.hash, gait_world_hash(fair.world));
    }
    fprintf(stderr, "%-8s %d threads: %016" PRIx64 "\n", gait_world_describe(fair.world).vector_path, threads,
            outcome.hash);
    gait_world_destroy(fair.world);
    return outcome;
}

static bool is_rich(const Outcome *outcome) {
    for (int mode = 0; mode < GAIT_MODE_COUNT; mode++)
        if (!(outcome->modes >> mode & 1)) fprintf(stderr, "no pawn was ever %s\n", gait_mode_name((gait_mode)mode));
    for (int type = 0; type < GAIT_EVENT_TYPE_COUNT; type++)
        if (!(outcome->events >> type & 1)) fprintf(stderr, "no event '%s'\n", gait_event_name((gait_event_type)type));
    return outcome->modes == (1U << GAIT_MODE_COUNT) - 1 && outcome->events == (1U << GAIT_EVENT_TYPE_COUNT) - 1;
}

int main(int count, char **words) {
    static const int THREADS[] = {1, 2, 7};
    Outcome first = run(1, false);
    bool alike = true;
    int stride = count > 1 && strcmp(words[1], "--brief") == 0 ? 2 : 1;
    for (int i = stride; i < 6; i += stride) alike &= run(THREADS[i % 3], i >= 3).hash == first.hash;
    if (!alike) fputs("the runs differ\n", stderr);
    if (!alike || !is_rich(&first)) return EXIT_FAILURE;
    printf("rules=%" PRIu32 " hash=%016" PRIx64 "\n", gait_rules_version(), first.hash);
    return EXIT_SUCCESS;
}
