/* The Lua module `empty`: what a call from Lua into C costs when it does nothing, as a yardstick. */
#include <lauxlib.h>

static int nothing(lua_State *L) {
    (void)L;
    return 0;
}

static int new_object(lua_State *L) {
    lua_newuserdatauv(L, sizeof(void *), 0);
    luaL_setmetatable(L, "empty");
    return 1;
}

__attribute__((visibility("default"))) int luaopen_empty(lua_State *L);

/* Returns a function that makes an object with the method `nothing`. */
int luaopen_empty(lua_State *L) {
    static const luaL_Reg methods[] = {{"nothing", nothing}, {NULL, NULL}};
    luaL_newmetatable(L, "empty");
    luaL_newlib(L, methods);
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, new_object);
    return 1;
}
