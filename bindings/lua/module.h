/* The Lua module `gait`, for a program that links it in (the CMake target gait_lua) instead of loading gait.so.
 *
 * Whatever allocates in Lua can run a finalizer, which can change or even collect a world. So a pointer from here is
 * good only until the next such call, unless the program itself keeps the world alive.
 */
#ifndef GAIT_LUA_MODULE_H
#define GAIT_LUA_MODULE_H

#include <gait/gait.h>
#include <gait/nav.h>
#include <lua.h>

GAIT_API int luaopen_gait(lua_State *L);

/* `gait.host`: what a program that hosts scripts needs, and a script does not. */
GAIT_API int luaopen_gait_host(lua_State *L);

/* `gait.client`: a player's connection to a server. Lua's `require` finds it in gait.so by this name. */
GAIT_API int luaopen_gait_client(lua_State *L);

/* Each raises an error unless the value at `index` is such a thing, and is still there. */
gait_world *gait_lua_check_world(lua_State *L, int index);
gait_pawn gait_lua_check_pawn(lua_State *L, int index);
gait_collider gait_lua_check_collider(lua_State *L, int index);
const gait_checkpoint *gait_lua_check_checkpoint(lua_State *L, int index);
gait_vec gait_lua_check_vec(lua_State *L, int index);

/* The planner of the world at `index`, or NULL if it has needed none. */
gait_nav *gait_lua_planner(lua_State *L, int index);

/* `world` is the stack index of a world. An id of 0 pushes nil. */
void gait_lua_push_pawn(lua_State *L, int world, gait_pawn pawn);
void gait_lua_push_collider(lua_State *L, int world, gait_collider collider);
void gait_lua_push_vec(lua_State *L, gait_vec vec);

/* Pushes a world that was made in C. Lua owns it from here on. */
void gait_lua_adopt_world(lua_State *L, gait_world *core);

/* Call it after removing, restoring or rolling back from C, so that handles are kept and let go as they should be. */
void gait_lua_sync_handles(lua_State *L, int world);

#endif
