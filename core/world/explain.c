/* This file tells a pawn's value of a parameter, and where that value comes from. */
#include "world/world.h"

const Tuning *world_tuning_of(const gait_world *world, const Pawn *pawn, Tuning *room) {
    const Tuning *tuning = pawn_tuning_on(pawn, &world->profiles, world_floor_of(world, pawn), room);
    return pawn->state.flags & PAWN_ACTING ? actions_modify(&pawn->state, &world->actions, tuning, room) : tuning;
}

static double value_in_force(const gait_world *world, const Pawn *pawn, gait_parameter parameter) {
    Tuning room;
    return world_tuning_of(world, pawn, &room)->values[parameter];
}

gait_status gait_pawn_get_value(gait_world *world, gait_pawn handle, gait_parameter parameter, double *value) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(parameter_check(parameter, &world->error));
    *value = value_in_force(world, pawn, parameter);
    return GAIT_OK;
}

typedef struct Explanation {
    gait_parameter parameter;
    void (*visit)(const gait_source *source, void *context);
    void *context;
    double value;
} Explanation;

static void tell(Explanation *explanation, gait_source source) {
    explanation->value = source.value;
    explanation->visit(&source, explanation->context);
}

static void explain_profiles(Explanation *explanation, const Profiles *profiles, uint32_t index) {
    uint32_t line[GAIT_MAX_PROFILES];
    size_t depth = 0;
    for (line[depth++] = index; index != 0; line[depth++] = index) index = profiles->items[index].parent;
    while (depth-- > 0) {
        const Profile *profile = &profiles->items[line[depth]];
        if (settings_have(&profile->settings, (int)explanation->parameter))
            tell(explanation,
                 (gait_source){GAIT_FROM_PROFILE, profile->name, .value = profile->values[explanation->parameter]});
    }
}

static void explain_own(Explanation *explanation, const gait_world *world, const OwnTuning *own) {
    int parameter = (int)explanation->parameter;
    if (settings_have(&own->overrides, parameter))
        tell(explanation, (gait_source){GAIT_FROM_OVERRIDE, .value = own->overrides.values[parameter]});
    for (size_t i = 0; i < own->modifiers.count; i++) {
        const Modifier *modifier = &own->modifiers.items[i];
        double factor = modifier->factors.values[parameter];
        double seconds =
            modifier->end_tick == FOR_GOOD ? INFINITY : (double)modifier_ticks_left(modifier, world->tick) * world->dt;
        if (settings_have(&modifier->factors, parameter))
            tell(explanation,
                 (gait_source){GAIT_FROM_MODIFIER, modifier->name, factor, seconds, explanation->value * factor});
    }
}

gait_status gait_pawn_explain(gait_world *world, gait_pawn handle, gait_parameter parameter,
                              void (*visit)(const gait_source *source, void *context), void *context) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(parameter_check(parameter, &world->error));
    Explanation explanation = {parameter, visit, context, 0};
    tell(&explanation, (gait_source){GAIT_FROM_DEFAULT, .value = world->profiles.defaults[parameter]});
    explain_profiles(&explanation, &world->profiles, pawn->profile);
    if (pawn->own) explain_own(&explanation, world, pawn->own);
    const Collider *floor = world_floor_of(world, pawn);
    for (uint32_t i = 0; floor && i < floor->properties.surface_count; i++) {
        double factor = floor->surface[i].factor;
        if (floor->surface[i].parameter == parameter)
            tell(&explanation,
                 (gait_source){GAIT_FROM_SURFACE, floor->name, factor, .value = explanation.value * factor});
    }
    for (int i = 0; i < world->actions.count; i++) {
        const Action *action = &world->actions.items[i];
        double factor = action->factors.values[parameter];
        if (pawn->state.rare.actions.running >> i & 1 && settings_have(&action->factors, (int)parameter))
            tell(&explanation,
                 (gait_source){GAIT_FROM_ACTION, action->name, factor, .value = explanation.value * factor});
    }
    double value = value_in_force(world, pawn, parameter);
    if (value != explanation.value) tell(&explanation, (gait_source){GAIT_FROM_LIMIT, .value = value});
    return GAIT_OK;
}
