/* This file has the calls that change profiles, overrides and modifiers, and keeps each pawn's tuning up to date. */
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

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

void pawn_expire_modifiers(Pawn *pawn, const Profiles *profiles, uint64_t tick) {
    for (size_t i = pawn->own->modifiers.count; i-- > 0;)
        if (pawn->own->modifiers.items[i].end_tick <= tick) own_tuning_remove(pawn->own, i);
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

gait_status gait_pawn_tune(gait_world *world, gait_pawn handle, const gait_setting *settings, size_t count) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(need_own_tuning(world, pawn));
    Settings before = pawn->own->overrides;
    TRY(settings_change(&pawn->own->overrides, settings, count, &world->error));
    if (settings_equal(&before, &pawn->own->overrides)) return GAIT_OK;
    retune(world, pawn);
    NOTE(world, overrides, handle.id, settings, count);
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
    size_t place = own_tuning_find(pawn->own, name, &exists);
    if (!exists) TRY(own_tuning_insert(pawn->own, place, name, &world->error));
    Modifier *modifier = &pawn->own->modifiers.items[place];
    uint64_t end_tick = seconds == INFINITY ? FOR_GOOD : world->tick + world_ticks_in(world, seconds);
    if (exists && end_tick == modifier->end_tick && settings_equal(&settings, &modifier->factors)) return GAIT_OK;
    NOTE(world, modifier, handle.id, name, factors, count, seconds);
    modifier->factors = settings;
    modifier->end_tick = end_tick;
    if (modifier->end_tick == world->tick) own_tuning_remove(pawn->own, place);
    retune(world, pawn);
    return GAIT_OK;
}

gait_status gait_pawn_unmodify(gait_world *world, gait_pawn handle, const char *name) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_name(&world->error, "the modifier's name", name));
    bool exists = false;
    size_t place = pawn->own ? own_tuning_find(pawn->own, name, &exists) : 0;
    if (!exists) return GAIT_OK;
    NOTE(world, name, CHANGE_UNMODIFY, handle.id, name);
    own_tuning_remove(pawn->own, place);
    retune(world, pawn);
    return GAIT_OK;
}
