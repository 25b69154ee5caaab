/* gait.vec: a table of x, y and z, with operators and methods. */
#ifndef GAIT_LUA_VEC_H
#define GAIT_LUA_VEC_H

#include "args.h"

int bind_new_vec(lua_State *L);
bool bind_is_vec(lua_State *L, int index);

/* As class_push_members. */
void bind_push_vec_members(lua_State *L);

#endif
