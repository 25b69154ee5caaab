/* The layers that give a pawn its values, and the calls that change them. */
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

void pawn_resolve_tuning(Pawn *pawn, const Profiles *profiles) {
    const Profile *profile = &profiles->items[pawn->profile];
    OwnTuning *own = pawn->own;
    pawn->tuning = own ? &own->tuning : &profile->tuning;
    if (own) {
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
    pawn->collides = pawn->tuning->collide_pawns != 0;
}

OUT_OF_LINE const Tuning *pawn_tuning_on(const Pawn *pawn, const Profiles *profiles, const Collider *floor,
                                         Tuning *room) {
    if (!floor || floor->properties.surface_count == 0) return pawn->tuning;
    memcpy(room->values, pawn->own ? pawn->own->values : profiles->items[pawn->profile].values, sizeof room->values);
    for (uint32_t i = 0; i < floor->properties.surface_count; i++)
        room->values[floor->surface[i].parameter] *= floor->surface[i].factor;
    tuning_finish(room);
    return room;
}

/* A pawn has to look round again only if what counts as a floor or an obstacle has changed. */
static void resolve_and_disturb(Pawn *pawn, const Profiles *profiles) {
    const Tuning *tuning = pawn->tuning;
    double step_up = tuning->step_up, step_down = tuning->step_down, max_slope = tuning->max_slope,
           collide_pawns = tuning->collide_pawns;
    pawn_resolve_tuning(pawn, profiles);
    tuning = pawn->tuning;
    if (step_up != tuning->step_up || step_down != tuning->step_down || max_slope != tuning->max_slope ||
        collide_pawns != tuning->collide_pawns)
        state_disturb(&pawn->state);
}

static void retune(gait_world *world, Pawn *pawn) {
    world->colliding_pawns -= pawn->collides;
    resolve_and_disturb(pawn, &world->profiles);
    world->colliding_pawns += pawn->collides;
    pawn_wake(world, pawn);
}

static void drop_modifier(OwnTuning *own, size_t place) {
    free(own->modifiers.items[place].name);
    own->modifiers.count--;
    memmove(&own->modifiers.items[place], &own->modifiers.items[place + 1],
            (own->modifiers.count - place) * sizeof(Modifier));
}

void pawn_expire_modifiers(Pawn *pawn, const Profiles *profiles, uint64_t tick) {
    for (size_t i = pawn->own->modifiers.count; i-- > 0;)
        if (pawn->own->modifiers.items[i].end_tick <= tick) drop_modifier(pawn->own, i);
    resolve_and_disturb(pawn, profiles);
}

/* An empty one gives the same values as none. */
static gait_status need_own_tuning(gait_world *world, Pawn *pawn) {
    if (pawn->own) return GAIT_OK;
    pawn->own = calloc(1, sizeof *pawn->own);
    if (!pawn->own) return FAIL_NO_MEMORY(&world->error);
    pawn_resolve_tuning(pawn, &world->profiles);
    return GAIT_OK;
}

gait_status gait_world_tune(gait_world *world, const gait_profile_change *changes, size_t count) {
    Profiles before = world->profiles, after = {0};
    gait_status status = profiles_change(&before, changes, count, &after, &world->error);
    if (status != GAIT_OK) {
        free(after.items);
        return status;
    }
    world->profiles = after;
    for (size_t slot = 0; slot < world_slot_count(world); slot++)
        if (world->sleep_states.items[slot] != GONE) retune(world, &world->pawns.items[slot]);
    NOTE(world, profiles, changes, count);
    free(before.items);
    return GAIT_OK;
}

size_t gait_world_profile_count(const gait_world *world) { return world->profiles.count; }

const char *gait_world_profile_name(const gait_world *world, size_t index) {
    return index < world->profiles.count ? world->profiles.items[index].name : NULL;
}

gait_status gait_world_get_profile(gait_world *world, const char *name, gait_profile_info *info) {
    uint32_t index;
    TRY(profiles_find(&world->profiles, name, &index, &world->error));
    const Profile *profile = &world->profiles.items[index];
    *info = (gait_profile_info){profile->name, index ? world->profiles.items[profile->parent].name : NULL,
                                profile->values, profile->settings.own};
    return GAIT_OK;
}

gait_status gait_pawn_set_profile(gait_world *world, gait_pawn handle, const char *profile) {
    Pawn *pawn;
    uint32_t index;
    TRY(pawn_find(world, handle, &pawn));
    TRY(profiles_find(&world->profiles, profile, &index, &world->error));
    if (index == pawn->profile) return GAIT_OK;
    pawn->profile = (uint16_t)index;
    retune(world, pawn);
    NOTE(world, name, CHANGE_PROFILE, handle.id, profile);
    return GAIT_OK;
}

static bool same_settings(const Settings *a, const Settings *b) {
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (settings_have(a, i) && (a->values[i] != b->values[i] || signbit(a->values[i]) != signbit(b->values[i])))
            return false;
    return a->own == b->own;
}

gait_status gait_pawn_tune(gait_world *world, gait_pawn handle, const gait_setting *settings, size_t count) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(need_own_tuning(world, pawn));
    Settings before = pawn->own->overrides;
    TRY(settings_change(&pawn->own->overrides, settings, count, &world->error));
    if (same_settings(&before, &pawn->own->overrides)) return GAIT_OK;
    retune(world, pawn);
    NOTE(world, overrides, handle.id, settings, count);
    return GAIT_OK;
}

/* Where a modifier of this name is, or would go. */
static size_t place_of_modifier(const OwnTuning *own, const char *name, bool *exists) {
    size_t place = 0;
    while (place < own->modifiers.count && strcmp(own->modifiers.items[place].name, name) < 0) place++;
    *exists = place < own->modifiers.count && strcmp(own->modifiers.items[place].name, name) == 0;
    return place;
}

static gait_status insert_modifier(gait_world *world, OwnTuning *own, size_t place, const char *name) {
    if (own->modifiers.count == GAIT_MAX_MODIFIERS)
        return FAIL(&world->error, GAIT_INVALID, "a pawn has at most %d modifiers", GAIT_MAX_MODIFIERS);
    char *copy = ARRAY_RESERVE(&own->modifiers, own->modifiers.count + 1) ? strdup(name) : NULL;
    if (!copy) return FAIL_NO_MEMORY(&world->error);
    memmove(&own->modifiers.items[place + 1], &own->modifiers.items[place],
            (own->modifiers.count++ - place) * sizeof(Modifier));
    own->modifiers.items[place].name = copy;
    return GAIT_OK;
}

gait_status gait_pawn_modify(gait_world *world, gait_pawn handle, const char *name, const gait_factor *factors,
                             size_t count, double seconds) {
    Pawn *pawn;
    Settings settings;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_name(&world->error, "the modifier's name", name));
    TRY(settings_of_factors(&settings, factors, count, &world->error));
    if (seconds != INFINITY) TRY(check_number(&world->error, "seconds", seconds, 0, GAIT_MAX_SECONDS));
    TRY(need_own_tuning(world, pawn));
    bool exists;
    size_t place = place_of_modifier(pawn->own, name, &exists);
    if (!exists) TRY(insert_modifier(world, pawn->own, place, name));
    Modifier *modifier = &pawn->own->modifiers.items[place];
    uint64_t end_tick = seconds == INFINITY ? FOR_GOOD : world->tick + world_ticks_in(world, seconds);
    if (exists && end_tick == modifier->end_tick && same_settings(&settings, &modifier->factors)) return GAIT_OK;
    NOTE(world, modifier, handle.id, name, factors, count, seconds);
    modifier->factors = settings;
    modifier->end_tick = end_tick;
    if (modifier->end_tick == world->tick) drop_modifier(pawn->own, place);
    retune(world, pawn);
    return GAIT_OK;
}

gait_status gait_pawn_unmodify(gait_world *world, gait_pawn handle, const char *name) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_name(&world->error, "the modifier's name", name));
    bool exists = false;
    size_t place = pawn->own ? place_of_modifier(pawn->own, name, &exists) : 0;
    if (!exists) return GAIT_OK;
    NOTE(world, name, CHANGE_UNMODIFY, handle.id, name);
    drop_modifier(pawn->own, place);
    retune(world, pawn);
    return GAIT_OK;
}
