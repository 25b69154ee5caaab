#include "tuning/profiles.h"

#include "support/error.h"

#include <math.h>
#include <string.h>

gait_status settings_change(Settings *settings, const gait_setting *changes, size_t count, gait_error *error) {
    for (size_t i = 0; i < count; i++) TRY(gait_setting_check(changes[i], error));
    for (const gait_setting *change = changes; count-- > 0; change++) {
        uint64_t bit = (uint64_t)1 << change->parameter;
        settings->own = change->inherit ? settings->own & ~bit : settings->own | bit;
        settings->values[change->parameter] = change->inherit ? 0 : change->value;
    }
    return GAIT_OK;
}

gait_status settings_of_factors(Settings *settings, const gait_factor *factors, size_t count, gait_error *error) {
    *settings = (Settings){0};
    for (const gait_factor *factor = factors; count-- > 0; factor++) {
        TRY(factor_check(*factor, error));
        if (settings_have(settings, (int)factor->parameter))
            return FAIL(error, GAIT_INVALID, "%s is given two factors",
                        gait_parameter_describe(factor->parameter)->name);
        settings->own |= (uint64_t)1 << factor->parameter;
        settings->values[factor->parameter] = factor->factor;
    }
    return GAIT_OK;
}

void settings_lay_over(const Settings *settings, double values[GAIT_PARAMETER_COUNT]) {
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (settings_have(settings, i)) values[i] = settings->values[i];
}

bool settings_equal(const Settings *a, const Settings *b) {
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (settings_have(a, i) && (a->values[i] != b->values[i] || signbit(a->values[i]) != signbit(b->values[i])))
            return false;
    return a->own == b->own;
}

static size_t index_of(const Profiles *profiles, const char *name) {
    size_t index = 0;
    while (index < profiles->count && strcmp(profiles->items[index].name, name) != 0) index++;
    return index;
}

gait_status profiles_add(Profiles *profiles, const char *name, gait_error *error) {
    TRY(check_name(error, "profile", name));
    if (index_of(profiles, name) < profiles->count) return GAIT_OK;
    if (profiles->count == GAIT_MAX_PROFILES)
        return FAIL(error, GAIT_INVALID, "no room for the profile '%s': a world has at most %d", name,
                    GAIT_MAX_PROFILES);
    if (!ARRAY_PUSH(profiles, (Profile){.parent = 0})) return FAIL_NO_MEMORY(error);
    memcpy(profiles->items[profiles->count - 1].name, name, strlen(name) + 1);
    return GAIT_OK;
}

gait_status profiles_find(const Profiles *profiles, const char *name, uint32_t *index, gait_error *error) {
    TRY(check_name(error, "profile", name));
    *index = (uint32_t)index_of(profiles, name);
    if (*index < profiles->count) return GAIT_OK;
    const char *names[GAIT_MAX_PROFILES];
    for (size_t i = 0; i < profiles->count; i++) names[i] = profiles->items[i].name;
    return fail_unknown(error, "profile", name, names, profiles->count);
}

static void inherit(Profile *profile, const double *values) {
    memcpy(profile->values, values, sizeof profile->values);
    settings_lay_over(&profile->settings, profile->values);
    memcpy(profile->tuning.values, profile->values, sizeof profile->values);
    tuning_finish(&profile->tuning);
}

gait_status profiles_resolve(Profiles *profiles, gait_error *error) {
    Profile *all = profiles->items;
    bool resolved[GAIT_MAX_PROFILES] = {true};
    uint32_t line[GAIT_MAX_PROFILES];
    inherit(&all[0], profiles->defaults);
    for (uint32_t i = 1; i < profiles->count; i++) {
        size_t depth = 0;
        for (uint32_t at = i; !resolved[at]; at = all[at].parent) {
            if (depth == profiles->count)
                return FAIL(error, GAIT_INVALID,
                            "profiles extend each other in a ring: '%s' extends '%s', which leads back to it",
                            all[at].name, all[all[at].parent].name);
            line[depth++] = at;
        }
        while (depth-- > 0) {
            inherit(&all[line[depth]], all[all[line[depth]].parent].values);
            resolved[line[depth]] = true;
        }
    }
    return GAIT_OK;
}

gait_status profiles_change(const Profiles *before, const gait_profile_change *changes, size_t count, Profiles *after,
                            gait_error *error) {
    if (!ARRAY_RESERVE(after, before->count)) return FAIL_NO_MEMORY(error);
    memcpy(after->defaults, before->defaults, sizeof after->defaults);
    for (size_t i = 0; i < before->count; i++) after->items[after->count++] = before->items[i];
    for (size_t i = 0; i < count; i++) TRY(profiles_add(after, changes[i].profile, error));
    for (const gait_profile_change *change = changes; count-- > 0; change++) {
        Profile *profile = &after->items[index_of(after, change->profile)];
        if (change->extends && profile == after->items)
            return FAIL(error, GAIT_INVALID,
                        "'default' cannot extend '%s': all profiles start from it, so that would be a ring",
                        change->extends);
        if (change->extends) TRY(profiles_find(after, change->extends, &profile->parent, error));
        TRY(settings_change(&profile->settings, change->settings, change->setting_count, error));
    }
    return profiles_resolve(after, error);
}
