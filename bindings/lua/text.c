#include "text.h"

#include "class.h"
#include "level/encoding.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Pushes the converted bytes and returns 0, or pushes nothing and returns errno. */
static int push_converted(lua_State *L, const char *from, const char *to, const char *bytes, size_t size) {
    bind_guard *guard = guard_new(L, free);
    guard->resource = encoding_convert(from, to, bytes, size, &size);
    int failure = guard->resource ? 0 : errno;
    if (!failure) lua_pushlstring(L, guard->resource, size);
    guard_release(guard);
    lua_remove(L, failure ? -1 : -2);
    return failure;
}

const char *text_push_decoded(lua_State *L, const char *bytes, size_t size) {
    Encoding encoding = encoding_of(bytes, size);
    bytes += encoding.mark_size;
    size -= encoding.mark_size;
    /* UTF-8 is not checked, since a Lua string may hold any bytes. */
    if (encoding.unit_size == 1) {
        lua_pushlstring(L, bytes, size);
        return NULL;
    }
    int failure = push_converted(L, encoding.name, "UTF-8", bytes, size);
    return failure ? lua_pushfstring(L, "the file is %s that %s", encoding.name, encoding_fault(failure)) : NULL;
}

int bind_encode_like(lua_State *L) {
    size_t original_size, size;
    const char *original = arg_string(L, 1, "the original", &original_size),
               *text = arg_string(L, 2, "the text", &size);
    Encoding encoding = encoding_of(original, original_size);
    lua_pushlstring(L, original, encoding.mark_size);
    if (encoding.unit_size == 1) lua_pushvalue(L, 2);
    else if (push_converted(L, "UTF-8", encoding.name, text, size) != 0) return 0;
    lua_concat(L, 2);
    return 1;
}

static void close_file(void *file) { (void)fclose(file); }

int text_push_file(lua_State *L, const char *path, size_t limit) {
    bind_guard *guard = guard_new(L, close_file);
    FILE *file = guard->resource = fopen(path, "rb");
    int failure = file ? 0 : errno;
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    while (file && !failure && !feof(file) && luaL_bufflen(&buffer) < limit) {
        size_t left = limit - luaL_bufflen(&buffer), wanted = left < BUFSIZ ? left : BUFSIZ;
        size_t got = fread(luaL_prepbuffsize(&buffer, wanted), 1, wanted, file);
        luaL_addsize(&buffer, got);
        if (ferror(file)) failure = errno;
    }
    luaL_pushresult(&buffer);
    guard_release(guard);
    lua_replace(L, -2);
    if (failure) lua_pop(L, 1);
    return failure;
}
