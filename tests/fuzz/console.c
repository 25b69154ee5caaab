/* Any bytes, cut into packets and then into lines, get well-formed replies from a real session: see console.lua. */
#include "fuzz.h"
#include "lines.h"
#include "native.h"

#include <stdio.h>
#include <stdlib.h>

enum { LINE_LIMIT = 1000 }; /* low, so that lines that are too long are found */

static void call_or_abort(lua_State *L, int arguments, int results) {
    if (lua_pcall(L, arguments, results, 0) == LUA_OK) return;
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}

/* Has the function of console.lua on its stack. */
static lua_State *start(void) {
    lua_State *L = state_create(LUA_FILES);
    if (!L || luaL_loadfile(L, DRIVER) != LUA_OK) abort();
    call_or_abort(L, 0, 1);
    return L;
}

static void append_lines(lua_State *L, line_reader *reader) {
    const char *line;
    size_t size;
    for (line_status status; (status = line_read(reader, LINE_LIMIT, &line, &size)) != LINE_INCOMPLETE;) {
        if (status == LINE_END) return;
        if (status != LINE_READY) continue;
        if (size > LINE_LIMIT) abort();
        lua_pushlstring(L, line, size);
        lua_rawseti(L, -2, luaL_len(L, -2) + 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static lua_State *L;
    if (!L) L = start();
    lua_pushvalue(L, -1);
    lua_newtable(L);
    line_reader reader = {0};
    for (size_t at = 0, packet; at < size; at += packet) {
        packet = 1 + data[at] % (size - at);
        if (!buffer_append(&reader.input, data + at, packet)) abort();
        reader.ended = at + packet == size;
        append_lines(L, &reader);
    }
    buffer_free(&reader.input);
    call_or_abort(L, 1, 0);
    return 0;
}
