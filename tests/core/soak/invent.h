/* Makes up trials from seeds: invent_world.c the solids, and invent_pawns.c what pawns do among them. */
#ifndef GAIT_SOAK_INVENT_H
#define GAIT_SOAK_INVENT_H

#include "soak/model.h"

/* What a trial may have beyond default pawns that walk and jump in a still world. */
#define FEATURES(X)                                                                                                    \
    X(TUNINGS, "tunings")                                                                                              \
    X(SIZES, "sizes")                                                                                                  \
    X(SPEEDS, "speeds")                                                                                                \
    X(EDITS, "edits")                                                                                                  \
    X(MOVERS, "movers")                                                                                                \
    X(CROWDS, "crowds")                                                                                                \
    X(MODES, "modes")                                                                                                  \
    X(UPS, "ups")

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

typedef struct Draft {
    Trial *trial;
    Random random;
    bool has[FEATURE_COUNT];
    Frame frame;
    double unit;         /* cm: the radius of a usual pawn */
    double half;         /* of the arena's width */
    double top;          /* pawns start between the floor and this */
    const Figure *level; /* NULL, or the one solid */
} Draft;

/* `features` has a bit for each that is allowed. With a level, the trial's first solid
 * stands for it and has no points. */
Setting invent_trial(Trial *trial, uint64_t seed, unsigned features, const Figure *level);

void invent_pawns(Draft *draft);

static inline void act(Draft *draft, int tick, Verb verb, int target, Vec vector, double fourth) {
    trial_act(draft->trial, (Action){tick, verb, target, {vector.x, vector.y, vector.z, fourth}});
}

/* A tick between these many seconds after another. */
static inline int tick_after(Draft *draft, int tick, double least, double most) {
    return tick + (int)ceil(of_any_size(&draft->random, least, most) * draft->trial->rate);
}

#endif
