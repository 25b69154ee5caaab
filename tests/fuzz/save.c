/* Any bytes are refused as a saved game, or give a game that can be saved and opened again: see save.lua. */
#include "fuzz.h"
#include "native.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static lua_State *L;
    int status = LUA_OK;
    if (!L) {
        L = state_create(LUA_FILES);
        if (!L) abort();
        status = luaL_dofile(L, DRIVER);
    }
    if (status == LUA_OK) {
        lua_pushvalue(L, -1);
        lua_pushlstring(L, (const char *)data, size);
        status = lua_pcall(L, 1, 0, 0);
    }
    if (status == LUA_OK) return 0;
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}
