/* This file keeps profiles, which are named sets of values that extend each other. A profile's tuning is worked out
 * when it changes, so that a tick only reads it. */
#ifndef GAIT_TUNING_PROFILES_H
#define GAIT_TUNING_PROFILES_H

#include "support/array.h"
#include "tuning/tuning.h"

/* The values that one layer sets. The others are 0. */
typedef struct Settings {
    uint64_t own; /* bit n for parameter n */
    double values[GAIT_PARAMETER_COUNT];
} Settings;

_Static_assert(GAIT_PARAMETER_COUNT <= 64, "Settings, gait_profile_info and snapshots have a bit for each parameter");

static inline bool settings_have(const Settings *settings, int parameter) { return settings->own >> parameter & 1; }

/* Applies all or none. */
gait_status settings_change(Settings *settings, const gait_setting *changes, size_t count, gait_error *error);
gait_status settings_of_factors(Settings *settings, const gait_factor *factors, size_t count, gait_error *error);
bool settings_equal(const Settings *a, const Settings *b);
void settings_lay_over(const Settings *settings, double values[GAIT_PARAMETER_COUNT]);

typedef struct Profile {
    Tuning tuning;                       /* in force for a pawn with nothing of its own */
    double values[GAIT_PARAMETER_COUNT]; /* with the inherited ones, before the heights are fitted */
    Settings settings;
    uint32_t parent; /* "default", which is the first, is its own */
    char name[GAIT_MAX_NAME + 1];
} Profile;

typedef struct Profiles {
    Profile *items; /* these three are an ARRAY */
    size_t count, room;
    double
        defaults[GAIT_PARAMETER_COUNT]; /* beneath "default". A restore brings those that its snapshot was made under */
} Profiles;

/* The new one extends "default". */
gait_status profiles_add(Profiles *profiles, const char *name, gait_error *error);
gait_status profiles_find(const Profiles *profiles, const char *name, uint32_t *index, gait_error *error);

/* Works out every profile's values. Fails on a ring. */
gait_status profiles_resolve(Profiles *profiles, gait_error *error);

/* Fills the empty `after`, which the caller frees whether this fails or not. */
gait_status profiles_change(const Profiles *before, const gait_profile_change *changes, size_t count, Profiles *after,
                            gait_error *error);

#endif
