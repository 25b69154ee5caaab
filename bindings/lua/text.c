#include "text.h"

#include "class.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_BITS = 10, FIRST_PAIRED = 0x10000, BOM = 0xFEFF };

static bool starts_with(const char *bytes, size_t size, const char *prefix, size_t length) {
    return size >= length && memcmp(bytes, prefix, length) == 0;
}

static uint32_t unit_at(const char *bytes, size_t at, bool big_endian) {
    return (uint32_t)(uint8_t)bytes[at + !big_endian] << 8 | (uint8_t)bytes[at + big_endian];
}

static bool is_surrogate(uint32_t unit, uint32_t kind) { return unit >> SURROGATE_BITS == kind >> SURROGATE_BITS; }

static void add_utf8(luaL_Buffer *buffer, uint32_t point) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    int tail = (point >= 0x80) + (point >= 0x800) + (point >= FIRST_PAIRED);
    luaL_addchar(buffer, (char)(leads[tail] | point >> 6 * tail));
    while (tail-- > 0) luaL_addchar(buffer, (char)(0x80 | (point >> 6 * tail & 0x3F)));
}

static const char *push_from_utf16(lua_State *L, const char *bytes, size_t size, bool big_endian) {
    if (size % 2) return "the file is UTF-16 that is cut short";
    int top = lua_gettop(L);
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    const char *fault = NULL;
    for (size_t at = 0; at < size && !fault; at += 2) {
        uint32_t point = unit_at(bytes, at, big_endian), next = at + 2 < size ? unit_at(bytes, at + 2, big_endian) : 0;
        if (is_surrogate(point, HIGH_SURROGATE) && is_surrogate(next, LOW_SURROGATE)) {
            point = FIRST_PAIRED + ((point - HIGH_SURROGATE) << SURROGATE_BITS) + (next - LOW_SURROGATE);
            at += 2;
        }
        if (point == 0) fault = "the file is not text: it holds zero bytes";
        if (is_surrogate(point, HIGH_SURROGATE) || is_surrogate(point, LOW_SURROGATE))
            fault = "the file is UTF-16 that is damaged";
        if (point != BOM || at > 0) add_utf8(&buffer, point);
    }
    luaL_pushresult(&buffer);
    if (fault) lua_settop(L, top);
    return fault;
}

const char *text_push_decoded(lua_State *L, const char *bytes, size_t size) {
    if (starts_with(bytes, size, "\xFF\xFE\0\0", 4) || starts_with(bytes, size, "\0\0\xFE\xFF", 4))
        return "the file is UTF-32; save it as UTF-8";
    /* Without a mark, UTF-16 shows in the zero half of the first character, which in Lua source is ASCII. */
    if (size >= 2 && (unit_at(bytes, 0, true) == BOM || bytes[0] == 0)) return push_from_utf16(L, bytes, size, true);
    if (size >= 2 && (unit_at(bytes, 0, false) == BOM || bytes[1] == 0)) return push_from_utf16(L, bytes, size, false);
    size_t mark = 0;
    while (starts_with(bytes + mark, size - mark, "\xEF\xBB\xBF", 3)) mark += 3;
    lua_pushlstring(L, bytes + mark, size - mark);
    return NULL;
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
