/* Declaring actions, pressing them and denying them. */
#include "tuning.h"
#include "world.h"

#include <stdio.h>

static int push_declaration(lua_State *L, const bind_world *world, const char *name) {
    gait_action_def def;
    gait_factor factors[GAIT_PARAMETER_COUNT];
    if (gait_world_get_action(world_core(L, world), name, &def, factors) != GAIT_OK) return return_string(L, NULL);
    lua_newtable(L);
    if (def.has_velocity) put_vec(L, "velocity", def.velocity);
    if (def.has_launch) put_vec(L, "launch", def.launch);
    if (def.seconds > 0) put_number(L, "seconds", def.seconds);
    if (def.cooldown > 0) put_number(L, "cooldown", def.cooldown);
    if (def.factor_count == 0) return 1;
    lua_newtable(L);
    for (size_t i = 0; i < def.factor_count; i++)
        put_number(L, gait_parameter_describe(factors[i].parameter)->name, factors[i].factor);
    lua_setfield(L, -2, "modify");
    return 1;
}

static int world_action(lua_State *L) {
    static const char *const options[] = {"modify", "velocity", "launch", "seconds", "cooldown", NULL};
    const bind_world *world = world_self(L);
    gait_factor factors[GAIT_PARAMETER_COUNT];
    gait_action_def def = {.name = arg_name(L, 2, "the action's name"), .factors = factors};
    arg_options(L, 3, options);
    if (field_push(L, 3, "modify")) def.factor_count = arg_factors(L, -1, "modify", factors);
    def.has_velocity = field_push(L, 3, "velocity");
    if (def.has_velocity) def.velocity = arg_vec(L, -1, "velocity");
    def.has_launch = field_push(L, 3, "launch");
    if (def.has_launch) def.launch = arg_vec(L, -1, "launch");
    def.seconds = field_number_or(L, 3, "seconds", 0);
    def.cooldown = field_number_or(L, 3, "cooldown", 0);
    world_check_status(L, world, gait_world_set_action(world_core(L, world), &def));
    return 0;
}

static int world_actions(lua_State *L) {
    const bind_world *world = world_self(L);
    lua_newtable(L);
    for (int index = 0; gait_world_action_name(world_core(L, world), index); index++) {
        char name[GAIT_MAX_NAME + 1];
        snprintf(name, sizeof name, "%s", gait_world_action_name(world_core(L, world), index));
        push_declaration(L, world, name);
        if (lua_istable(L, -1)) put_string(L, "name", name);
        lua_rawseti(L, -2, index + 1);
    }
    return 1;
}

static int pawn_act(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *name = arg_name(L, 2, "the action's name");
    bool on = lua_isnoneornil(L, 3) || arg_boolean(L, 3, "whether to act");
    return handle_finish(L, gait_pawn_act(PAWN(self), name, on));
}

static int pawn_deny(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *name = arg_name(L, 2, "the action's name");
    bool denied = lua_isnoneornil(L, 3) || arg_boolean(L, 3, "whether to deny");
    return handle_finish(L, gait_pawn_deny(PAWN(self), name, denied));
}

static int pawn_action(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *name = arg_name(L, 2, "the action's name");
    gait_action_status status;
    handle_finish(L, gait_pawn_get_action(PAWN(self), name, &status));
    lua_createtable(L, 0, 5);
    put_boolean(L, "held", status.held);
    put_boolean(L, "running", status.running);
    put_boolean(L, "denied", status.denied);
    put_number(L, "seconds_left", status.seconds_left);
    put_number(L, "cooldown_left", status.cooldown_left);
    return 1;
}

const luaL_Reg bind_world_action_methods[] = {{"action", world_action}, {"actions", world_actions}, {NULL, NULL}};
const luaL_Reg bind_pawn_action_methods[] = {
    {"act", pawn_act}, {"deny", pawn_deny}, {"action", pawn_action}, {NULL, NULL}};
