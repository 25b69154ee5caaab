/* Parameters and their values in Lua, and tuning files. */
#ifndef GAIT_LUA_TUNING_H
#define GAIT_LUA_TUNING_H

#include "args.h"

/* Reads `key = value` without raising, so that the caller can say where it stood. */
bool bind_read_setting(lua_State *L, int key, int value, gait_setting *setting, gait_error *error);

/* Reads a table of factors by name, into the order of the parameters. */
size_t arg_factors(lua_State *L, int index, const char *what, gait_factor factors[GAIT_PARAMETER_COUNT]);

void bind_push_inherit(lua_State *L);
void bind_push_parameters(lua_State *L);

/* Functions of gait.host. */
int bind_tune_profiles(lua_State *L);
int bind_describe_profile(lua_State *L);
int bind_read_tuning(lua_State *L);
int bind_parse_tuning(lua_State *L);

#endif
