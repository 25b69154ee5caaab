#include "tuning/modifiers.h"

#include "math/vec.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>

void own_tuning_resolve(OwnTuning *own, const Profile *profile) {
    const double largest = 1e100; /* so that no product of factors overflows */
    memcpy(own->values, profile->values, sizeof own->values);
    settings_lay_over(&own->overrides, own->values);
    own->next_end_tick = FOR_GOOD;
    for (size_t m = 0; m < own->modifiers.count; m++) {
        const Modifier *modifier = &own->modifiers.items[m];
        if (modifier->end_tick < own->next_end_tick) own->next_end_tick = modifier->end_tick;
        for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
            if (settings_have(&modifier->factors, i))
                own->values[i] = lesser(own->values[i] * modifier->factors.values[i], largest);
    }
    memcpy(own->tuning.values, own->values, sizeof own->values);
    tuning_finish(&own->tuning);
}

size_t own_tuning_find(const OwnTuning *own, const char *name, bool *exists) {
    size_t place = 0;
    while (place < own->modifiers.count && strcmp(own->modifiers.items[place].name, name) < 0) place++;
    *exists = place < own->modifiers.count && strcmp(own->modifiers.items[place].name, name) == 0;
    return place;
}

gait_status own_tuning_insert(OwnTuning *own, size_t place, const char *name, gait_error *error) {
    if (own->modifiers.count == GAIT_MAX_MODIFIERS)
        return FAIL(error, GAIT_INVALID, "a pawn has at most %d modifiers", GAIT_MAX_MODIFIERS);
    Modifier fresh = {0};
    memcpy(fresh.name, name, strlen(name) + 1);
    if (!ARRAY_RESERVE(&own->modifiers, own->modifiers.count + 1)) return FAIL_NO_MEMORY(error);
    memmove(&own->modifiers.items[place + 1], &own->modifiers.items[place],
            (own->modifiers.count++ - place) * sizeof(Modifier));
    own->modifiers.items[place] = fresh;
    return GAIT_OK;
}

void own_tuning_remove(OwnTuning *own, size_t place) {
    own->modifiers.count--;
    memmove(&own->modifiers.items[place], &own->modifiers.items[place + 1],
            (own->modifiers.count - place) * sizeof(Modifier));
}

static const OwnTuning NO_TUNING;

bool own_tuning_equal(const OwnTuning *a, const OwnTuning *b) {
    if (!a) a = &NO_TUNING;
    if (!b) b = &NO_TUNING;
    if (a->modifiers.count != b->modifiers.count || !settings_equal(&a->overrides, &b->overrides)) return false;
    for (size_t i = 0; i < a->modifiers.count; i++) {
        const Modifier *first = &a->modifiers.items[i], *second = &b->modifiers.items[i];
        if (first->end_tick != second->end_tick || strcmp(first->name, second->name) != 0 ||
            !settings_equal(&first->factors, &second->factors))
            return false;
    }
    return true;
}

void own_tuning_copy(OwnTuning *to, const OwnTuning *from) {
    if (!from) from = &NO_TUNING;
    to->overrides = from->overrides;
    to->modifiers.count = from->modifiers.count;
    for (size_t i = 0; i < from->modifiers.count; i++) to->modifiers.items[i] = from->modifiers.items[i];
}

void own_tuning_destroy(OwnTuning *own) {
    if (!own) return;
    free(own->modifiers.items);
    free(own);
}

void tuning_keep_surface(Tuning *tuning, const Tuning *on_surface) {
    tuning->max_speed = on_surface->max_speed;
    tuning->crouch_speed = on_surface->crouch_speed;
    tuning->max_input = on_surface->max_input;
    tuning->acceleration = on_surface->acceleration;
    tuning->deceleration = on_surface->deceleration;
    tuning->initial_speed = on_surface->initial_speed;
}
