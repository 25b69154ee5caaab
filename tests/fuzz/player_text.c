/* Any bytes are read as a JSON client's message, as a value on its way to one, and as a ticket: see player_text.lua. */
#include "fuzz.h"
#include "lua/value.h"
#include "players/json_value.h"
#include "players/players.h"

#include <stdio.h>
#include <stdlib.h>

/* Whatever a script sends must reach a JSON client as JSON. */
static void check_as_value(lua_State *L, const uint8_t *data, size_t size) {
    if (gait_value_check(data, size, NULL) != GAIT_OK) return;
    gait_lua_push_value(L, data, size);
    lua_pop(L, 1);
    json_text text = {0};
    json_put_value(&text, data, size);
    json_error_t error;
    json_t *json = json_loadb(buffer_bytes(&text.content), text.content.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!json && json_error_code(&error) != json_error_null_byte_in_key) abort(); /* which only jansson refuses */
    json_decref(json);
    buffer_free(&text.content);
}

static int receive(lua_State *L) {
    seat *from = lua_touserdata(L, 1);
    size_t size;
    const char *text = lua_tolstring(L, 2, &size);
    from->is_json = true;
    seat_receive(from, (const uint8_t *)text, size, true);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static lua_State *L;
    int status = LUA_OK;
    if (!L) {
        L = state_create(LUA_FILES);
        if (!L) abort();
        status = luaL_dofile(L, DRIVER);
    }
    if (status == LUA_OK) {
        check_as_value(L, data, size);
        lua_pushvalue(L, -1);
        lua_pushlstring(L, (const char *)data, size);
        lua_pushcfunction(L, receive);
        status = lua_pcall(L, 2, 0, 0);
    }
    if (status == LUA_OK) return 0;
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}
