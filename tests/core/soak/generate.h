/* The generator makes a trial from a seed, so that any trial can be run again from its number. generate_world.c makes
 * the solids, and generate_pawns.c what the pawns do among them. */
#ifndef GAIT_SOAK_GENERATE_H
#define GAIT_SOAK_GENERATE_H

#include "soak/model.h"

enum { USUAL_PAWNS = 24 };

/* What a trial may have beyond default pawns that walk and jump in a still world. */
#define FEATURES(X)                                                                                                    \
    X(TUNINGS, "tunings")                                                                                              \
    X(SIZES, "sizes")                                                                                                  \
    X(SPEEDS, "speeds")                                                                                                \
    X(EDITS, "edits")                                                                                                  \
    X(MOVERS, "movers")                                                                                                \
    X(CROWDS, "crowds")                                                                                                \
    X(MODES, "modes")                                                                                                  \
    X(UPS, "ups")                                                                                                      \
    X(PROPS, "props")                                                                                                  \
    X(PUSHERS, "pushers")                                                                                              \
    X(MOVES, "moves")

#define FEATURE_ITSELF(feature, name) feature,
typedef enum Feature { FEATURES(FEATURE_ITSELF) FEATURE_COUNT } Feature;

/* A trial in the making. Sizes are drawn in a frame of its own, with Z up and the floor at 0. */
#define WORLDS(X)                                                                                                      \
    X(CLUTTER, "clutter")                                                                                              \
    X(SOUP, "soup")                                                                                                    \
    X(STAIRS, "stairs")                                                                                                \
    X(TERRAIN, "terrain")                                                                                              \
    X(MAZE, "maze")                                                                                                    \
    X(ROOM, "room")                                                                                                    \
    X(DESIGN, "design")                                                                                                \
    X(LEVEL, "level")

typedef enum WorldKind { WORLDS(FEATURE_ITSELF) WORLD_COUNT } WorldKind;

/* What a trial was made of. */
typedef struct Setting {
    WorldKind world;
    unsigned features; /* a bit for each */
} Setting;

typedef struct Generator {
    Trial *trial;
    Random random;
    bool has[FEATURE_COUNT];
    Frame frame;
    int pawn_count;
    double unit;           /* cm: the radius of a usual pawn */
    double half;           /* of the arena's width */
    double top;            /* pawns start between the floor and this */
    const Geometry *level; /* NULL, or the one solid */
} Generator;

/* `features` has a bit for each that is allowed. With a level, the trial's first solid
 * stands for it and has no points. */
Setting generate_trial(Trial *trial, uint64_t seed, unsigned features, const Geometry *level, int pawn_count);

void generate_pawns(Generator *generator);
void generate_moves(Generator *generator);

static inline void act(Generator *generator, int tick, Verb verb, int target, Vec vector, double fourth) {
    trial_act(generator->trial, (Action){tick, verb, target, {vector.x, vector.y, vector.z, fourth}});
}

/* A tick between these many seconds after another. */
static inline int tick_after(Generator *generator, int tick, double least, double most) {
    return tick + (int)ceil(of_any_size(&generator->random, least, most) * generator->trial->rate);
}

#endif
