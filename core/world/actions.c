/* This file has the calls that declare actions, and those that press one or deny it to a pawn. */
#include "movement/command.h"
#include "world/world.h"

#include <string.h>

gait_status check_action(gait_error *error, const Action *action) {
    TRY(check_vector(error, "velocity", action->velocity, GAIT_MAX_VELOCITY));
    TRY(check_vector(error, "launch", action->launch, GAIT_MAX_VELOCITY));
    TRY(check_number(error, "seconds", action->seconds, 0, GAIT_MAX_ACTION_SECONDS));
    TRY(check_number(error, "cooldown", action->cooldown, 0, GAIT_MAX_ACTION_SECONDS));
    if (!action->has_velocity || !action->has_launch) return GAIT_OK;
    return FAIL(error, GAIT_INVALID, "an action has a velocity or a launch, not both: the one would undo the other");
}

static bool actions_equal(const Action *a, const Action *b) {
    return settings_equal(&a->factors, &b->factors) && same(a->velocity, b->velocity) && same(a->launch, b->launch) &&
           a->seconds == b->seconds && a->cooldown == b->cooldown && a->has_velocity == b->has_velocity &&
           a->has_launch == b->has_launch;
}

gait_status gait_world_set_action(gait_world *world, const gait_action_def *def) {
    const Vec3 none = {0, 0, 0};
    Action action = {.velocity = def->has_velocity ? def->velocity : none,
                     .launch = def->has_launch ? def->launch : none,
                     .seconds = def->seconds,
                     .cooldown = def->cooldown,
                     .has_velocity = def->has_velocity,
                     .has_launch = def->has_launch};
    TRY(check_name(&world->error, "the action's name", def->name));
    TRY(settings_of_factors(&action.factors, def->factors, def->factor_count, &world->error));
    TRY(check_action(&world->error, &action));
    memcpy(action.name, def->name, strlen(def->name) + 1);

    Actions *actions = &world->actions;
    int index = gait_world_find_action(world, def->name);
    if (index >= 0 && actions_equal(&action, &actions->items[index])) return GAIT_OK;
    if (index < 0 && actions->count == GAIT_MAX_ACTIONS)
        return FAIL(&world->error, GAIT_INVALID, "a world has at most %d actions", GAIT_MAX_ACTIONS);
    NOTE(world, action, def);
    if (index < 0) index = actions->count++;
    actions->items[index] = action;
    /* Its factors may change what counts as a floor for the pawns that run it. */
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        PawnState *state = &world->pawns.items[slot].state;
        if (world->sleep_states.items[slot] != GONE && state->rare.actions.running >> index & 1) state_disturb(state);
    }
    return GAIT_OK;
}

gait_status actions_find(const Actions *actions, const char *name, int *index, gait_error *error) {
    const char *names[GAIT_MAX_ACTIONS];
    TRY(check_name(error, "the action's name", name));
    for (*index = 0; *index < actions->count; ++*index) {
        names[*index] = actions->items[*index].name;
        if (strcmp(names[*index], name) == 0) return GAIT_OK;
    }
    return fail_unknown(error, "action", name, names, (size_t)actions->count);
}

int gait_world_find_action(const gait_world *world, const char *name) {
    int index;
    return actions_find(&world->actions, name, &index, NULL) == GAIT_OK ? index : -1;
}

const char *gait_world_action_name(const gait_world *world, int index) {
    return index >= 0 && index < world->actions.count ? world->actions.items[index].name : NULL;
}

gait_status gait_world_get_action(gait_world *world, const char *name, gait_action_def *def,
                                  gait_factor room[GAIT_PARAMETER_COUNT]) {
    int index;
    TRY(actions_find(&world->actions, name, &index, &world->error));
    const Action *action = &world->actions.items[index];
    size_t count = 0;
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (settings_have(&action->factors, i))
            room[count++] = (gait_factor){(gait_parameter)i, action->factors.values[i]};
    *def = (gait_action_def){.name = action->name,
                             .factors = room,
                             .factor_count = count,
                             .velocity = action->velocity,
                             .launch = action->launch,
                             .has_velocity = action->has_velocity,
                             .has_launch = action->has_launch,
                             .seconds = action->seconds,
                             .cooldown = action->cooldown};
    return GAIT_OK;
}

static uint16_t with_bit(uint16_t set, int index, bool on) {
    return (uint16_t)(on ? set | 1U << index : set & ~(1U << index));
}

gait_status gait_pawn_act(gait_world *world, gait_pawn handle, const char *name, bool on) {
    Pawn *pawn;
    int index;
    TRY(pawn_find(world, handle, &pawn));
    TRY(actions_find(&world->actions, name, &index, &world->error));
    uint16_t held = with_bit(pawn->state.rare.actions.held, index, on);
    if (!command_actions(&pawn->state, held, with_bit(0, index, on))) return GAIT_OK;
    pawn_wake(world, pawn);
    NOTE(world, switch, CHANGE_ACT, handle.id, name, on);
    return GAIT_OK;
}

gait_status gait_pawn_deny(gait_world *world, gait_pawn handle, const char *name, bool denied) {
    Pawn *pawn;
    int index;
    TRY(pawn_find(world, handle, &pawn));
    TRY(actions_find(&world->actions, name, &index, &world->error));
    ActionState *own = &pawn->state.rare.actions;
    if ((own->denied >> index & 1) == denied) return GAIT_OK;
    own->denied = with_bit(own->denied, index, denied);
    pawn_wake(world, pawn);
    NOTE(world, switch, CHANGE_DENY, handle.id, name, denied);
    return GAIT_OK;
}

gait_status gait_pawn_get_action(gait_world *world, gait_pawn handle, const char *name, gait_action_status *status) {
    Pawn *pawn;
    int index;
    TRY(pawn_find(world, handle, &pawn));
    TRY(actions_find(&world->actions, name, &index, &world->error));
    const Action *action = &world->actions.items[index];
    const ActionState *own = &pawn->state.rare.actions;
    uint32_t ticks = own->ticks[index];
    bool running = own->running >> index & 1;
    *status = (gait_action_status){.held = own->held >> index & 1,
                                   .running = running,
                                   .denied = own->denied >> index & 1,
                                   .seconds_left = running ? time_left(action->seconds, ticks, world->dt) : 0,
                                   .cooldown_left = ticks > 0 ? time_left(action->cooldown, ticks, world->dt) : 0};
    return GAIT_OK;
}
