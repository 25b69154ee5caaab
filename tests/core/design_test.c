/* Walks through what level designers build. Each must end where it should, and break no promise on the way. */
#include "soak/designs.h"
#include "soak/run.h"
#include "support/check.h"

#define SPEED 584.0 /* cm/s, from the first tick on */
#define CLOSE 0.5   /* cm */
#define SETTLE 0.5  /* seconds before the walk begins */

typedef struct Walk {
    const char *name;
    Design design;
    Vec start;
    double yaw, seconds;
    Vec end, give; /* it ends within CLOSE and `give` of `end`, along each axis */
    double turn;   /* degrees/s */
} Walk;

/* On a slope of 1 in 2 the feet are 4.01 cm above the surface, and under one the head must be 4.01 cm below. */
static const Walk WALKS[] = {
    {"up spiral stairs", SPIRAL_STAIRS, {0, -200, 0}, 0, 3, {118, 152, 504}, {12, 12, 18}, 167.3},
    {"down spiral stairs", SPIRAL_STAIRS, {0, 200, 560}, 0, 3, {118, -152, 0}, {12, 12, 0}, -167.3},
    {"up open risers", OPEN_RISERS, {-400, 0, 0}, 0, 1, {184, 0, 216}},
    {"up open risers aslant", OPEN_RISERS, {-400, -500, 0}, 60, 2, {184, 511.5, 216}},
    {"down open risers", OPEN_RISERS, {100, 0, 216}, 180, 1, {-484, 0, 0}},
    {"up a ramp into a wall", RAMP_INTO_WALL, {-400, 0, 0}, 0, 2, {166, 0, 187}},
    {"up a ramp and along a wall", RAMP_INTO_WALL, {-400, -400, 0}, 30, 2, {166, 184, 187}},
    {"up a ramp into a ceiling", RAMP_INTO_CEILING, {-400, 0, 0}, 0, 2, {39.9, 0, 124}},
    {"up a ramp and along a ceiling", RAMP_INTO_CEILING, {-400, -400, 0}, 30, 2, {39.9, 184, 124}},
    {"over a ridge", RIDGE, {-400, 0, 0}, 0, 1.5, {476, 0, 0}},
    {"along a ridge", RIDGE, {0, -600, 190}, 90, 2, {0, 568, 190}},
    {"along a steep valley", VALLEY, {0, -600, 40}, 90, 2, {0, 568, 34}},
    {"along a steep valley, leaning on its side", VALLEY, {0, -600, 40}, 30, 2, {0, -16, 34}, {0, 2, 0}},
    {"between two pillars", PILLARS, {-400, 0, 0}, 0, 1.5, {476, 0, 0}},
    {"into a gap between pillars that is too narrow", PILLARS, {-400, 150, 0}, 0, 2, {-24, 166, 0}, {2, 1, 0}},
    {"round a pillar", PILLARS, {-400, -430, 0}, 0, 1.5, {440, -484, 0}, {36, 2, 0}},
    {"along the wall of a round room", ROUND_ROOM, {0, 250, 0}, 0, 4, {366, 0, 0}, {1, 1, 0}},
    {"under an overhang", OVERHANG, {-500, 0, 0}, 0, 1.5, {-60.1, 0, 0}},
    {"along an overhang", OVERHANG, {-500, -400, 0}, 30, 2, {-60.1, 184, 0}},
    {"over a beam", BEAM, {-400, 0, 200}, 0, 1.5, {476, 0, 200}},
    {"over a beam, off its middle", BEAM, {-400, 20, 200}, 0, 1.5, {476, 20, 200}},
    {"across a grate", GRATE, {-400, 0, 200}, 0, 1.5, {476, 0, 200}},
    {"aslant over a grate", GRATE, {-400, -300, 200}, 30, 1.5, {358.6, 138, 200}},
    {"between the bars of a grate", GRATE, {7.5, -600, 200}, 90, 2, {7.5, 568, 199.4}},
    {"through a door", DOOR_FRAMES, {-400, 0, 0}, 0, 1.5, {476, 0, 0}},
    {"through a door, clipping its jamb", DOOR_FRAMES, {-400, 22, 0}, 0, 1.5, {460, 3, 0}, {16, 3, 0}},
    {"into a door that is too low", DOOR_FRAMES, {-400, 300, 0}, 0, 1.5, {-35, 300, 0}, {4, 0, 0}},
    {"over rubble", RUBBLE, {-400, 0, 0}, 0, 2, {700, 0, 0}, {68, 100, 0}},
    {"aslant over rubble", RUBBLE, {-400, -300, 0}, 40, 2, {450, 410, 0}, {100, 100, 0}},
    {"along the edge of a ledge", LEDGE, {20, -600, 200}, 90, 2, {20, 568, 193.5}},
    {"off a ledge", LEDGE, {-200, 0, 200}, 0, 1, {384, 0, 0}},
    {"along the foot of a ledge", LEDGE, {200, -600, 0}, 120, 2, {34, 411.5, 0}},
};

static void act(Trial *trial, int tick, Verb verb, Vec v) {
    trial_act(trial, (Action){tick, verb, 0, {v.x, v.y, v.z}});
}

static void plan(Trial *trial, const Walk *walk, double rate, gait_pose pose) {
    Frame frame = frame_of_pose(pose);
    int first = (int)(SETTLE * rate), ticks = (int)round(walk->seconds * rate);
    *trial =
        (Trial){rate, first + ticks + 1, .ground_slope = -1, .centre = pose.position, .range = 1e4, .solid_count = 1};
    trial->solids[0] = (Solid){GAIT_MESH, .pose = pose};
    append_box(&trial->solids[0], (gait_pose){{0, 0, -50}}, (Vec){4000, 4000, 100});
    append_design(&trial->solids[0], walk->design);
    act(trial, 0, ADD, v_all(0));
    act(trial, 0, SPAWN, point_out_of(&frame, v_add(walk->start, (Vec){0, 0, 1})));
    act(trial, 0, TUNE, (Vec){GAIT_INITIAL_SPEED, SPEED});
    act(trial, first, MOVE, (Vec){1, 0, 0});
    for (int i = 0; i < (walk->turn != 0 ? ticks : 1); i++)
        act(trial, first + i, FACE, (Vec){pose.yaw + walk->yaw + walk->turn * (i + 0.5) / rate});
}

static bool goes_well(const Walk *walk, double rate, gait_pose pose) {
    Trial trial;
    plan(&trial, walk, rate, pose);
    Vec *path = resized(NULL, (size_t)trial.ticks, sizeof *path);
    Verdict verdict = trial_run(&trial, &(RunOptions){.path = path});
    Frame frame = frame_of_pose(pose);
    Vec end = point_into(&frame, path[trial.ticks - 1]), off = v_sub(end, walk->end);
    Vec beyond = v_sub(v_max(off, v_times(off, -1)), walk->give);
    const char *fault = max_of(max_of(beyond.x, beyond.y), beyond.z) > CLOSE ? "it ended in the wrong place" : NULL;
    for (int i = 0; i < PROPERTY_COUNT; i++)
        if (verdict.faults[i].count) fault = verdict.faults[i].message;
    if (fault) {
        print_error("at %g Hz and yaw %g, ending at (%.2f, %.2f, %.2f): %s\n", rate, pose.yaw, end.x, end.y, end.z,
                    fault);
        if (getenv("GAIT_TRACE")) trial_run(&trial, &(RunOptions){.trace = stdout});
    }
    free(path);
    trial_free(&trial);
    return !fault;
}

static void take_walk(void **state) {
    const double rates[] = {10, 30, 60, 240};
    const gait_pose places[] = {{{0, 0, 0}}, {{1.3e6, -1.4e6, 2e5}, 37}};
    for (size_t i = 0; i < LENGTH_OF(rates); i++)
        for (size_t k = 0; k < LENGTH_OF(places); k++) assert_true(goes_well(*state, rates[i], places[k]));
}

/* An argument picks walks by name, with * for any text. GAIT_TRACE=1 prints every tick of one that fails. */
int main(int argc, char **argv) {
    struct CMUnitTest tests[LENGTH_OF(WALKS)];
    for (size_t i = 0; i < LENGTH_OF(WALKS); i++)
        tests[i] = (struct CMUnitTest){WALKS[i].name, take_walk, .initial_state = (void *)&WALKS[i]};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
