/* The yardstick of steer.lua: a Lua module that makes objects with one C method, which does nothing. */
#include <lauxlib.h>

static int nothing(lua_State *L) {
    (void)L;
    return 0;
}

static int make(lua_State *L) {
    lua_newuserdatauv(L, 1, 0);
    luaL_setmetatable(L, "empty");
    return 1;
}

__attribute__((visibility("default"))) int luaopen_empty_method(lua_State *L);

int luaopen_empty_method(lua_State *L) {
    luaL_newmetatable(L, "empty");
    luaL_newlib(L, ((luaL_Reg[]){{"nothing", nothing}, {NULL, NULL}}));
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, make);
    return 1;
}
