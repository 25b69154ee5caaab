/* This file holds what one pawn lays over its profile: overrides, which replace values, and named modifiers, which
 * multiply them. Most pawns have neither, and share their profile's tuning. */
#ifndef GAIT_TUNING_MODIFIERS_H
#define GAIT_TUNING_MODIFIERS_H

#include "tuning/profiles.h"

#define FOR_GOOD UINT64_MAX

typedef struct Modifier {
    uint64_t end_tick; /* the world's tick at which it is gone, or FOR_GOOD */
    Settings factors;
    char name[GAIT_MAX_NAME + 1];
} Modifier;

/* The tuning of a pawn that has overrides or modifiers. */
typedef struct OwnTuning {
    Tuning tuning;
    double values[GAIT_PARAMETER_COUNT]; /* before they are brought into range */
    uint64_t next_end_tick;              /* the earliest of the modifiers */
    Settings overrides;
    ARRAY(Modifier) modifiers; /* in order of name */
} OwnTuning;

/* A modifier can be overdue, since the world's tick can be set. */
static inline uint64_t modifier_ticks_left(const Modifier *modifier, uint64_t tick) {
    return modifier->end_tick > tick ? modifier->end_tick - tick : 0;
}

/* Works out `tuning`, `values` and `next_end_tick` from the profile's values. */
void own_tuning_resolve(OwnTuning *own, const Profile *profile);

/* Returns the place where a modifier of this name is, or would go. */
size_t own_tuning_find(const OwnTuning *own, const char *name, bool *exists);

/* Adds a modifier that has only its name. It fails at the limit, or for want of memory. */
gait_status own_tuning_insert(OwnTuning *own, size_t place, const char *name, gait_error *error);
void own_tuning_remove(OwnTuning *own, size_t place);

/* In these two, NULL stands for no overrides and no modifiers. A copy needs room, and has to be resolved afterwards. */
bool own_tuning_equal(const OwnTuning *a, const OwnTuning *b);
void own_tuning_copy(OwnTuning *to, const OwnTuning *from);

void own_tuning_destroy(OwnTuning *own); /* NULL is allowed */

/* A pawn in the air keeps the speed and the grip of the surface that it left, so that a jump neither gains nor loses it
 * any speed. This copies those values from `on_surface`. */
void tuning_keep_surface(Tuning *tuning, const Tuning *on_surface);

#endif
