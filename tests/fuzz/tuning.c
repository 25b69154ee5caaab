/* Any bytes give a tuning that a world accepts, or a message that names the file. */
#include "fuzz.h"
#include "lua/module.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

static const char check[] = "local gait, host, text = ...\n"
                            "local profiles, why = host.parse_tuning(text, 'tuning.lua')\n"
                            "if profiles then host.tune(gait.world(), profiles)\n"
                            "else assert(why:find('^tuning%.lua:'), why) end\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    if (luaL_loadstring(L, check) != LUA_OK) abort();
    luaL_requiref(L, "gait", luaopen_gait, 0);
    luaL_requiref(L, "gait.host", luaopen_gait_host, 0);
    lua_pushlstring(L, (const char *)data, size);
    if (lua_pcall(L, 3, 0, 0) != LUA_OK) {
        fprintf(stderr, "%s\n", lua_tostring(L, -1));
        abort();
    }
    lua_close(L);
    return 0;
}
