/* The text of replies and logs. Users' text is made safe: it can neither end its line nor steer a terminal. */
#include "text.h"
#include "json.h"
#include "level/encoding.h"
#include "native.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

size_t text_decode(const char *text, size_t size, uint32_t *character) {
    static Utf8Reader utf8; /* only the loop's thread writes text */
    return utf8_read(&utf8, text, size, character);
}

/* Escapes are spelled as in a Lua string. */
static void add_printable(luaL_Buffer *out, const char *text, size_t size) {
    size_t plain = 0;
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = text_decode(text + at, size - at, &character);
        if (length > 0 && (!text_is_control(character) || character == '\t')) {
            at += length;
            continue;
        }
        char escape[16];
        if (character == '\n' || character == '\r') snprintf(escape, sizeof escape, character == '\n' ? "\\n" : "\\r");
        else snprintf(escape, sizeof escape, length > 1 ? "\\u{%x}" : "\\x%02x", (unsigned)character);
        luaL_addlstring(out, text + plain, at - plain);
        luaL_addstring(out, escape);
        plain = at += length > 0 ? length : 1;
    }
    luaL_addlstring(out, text + plain, size - plain);
}

static int printable(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    add_printable(&out, text, size);
    luaL_pushresult(&out);
    return 1;
}

static int prefix_lines(lua_State *L) {
    size_t size;
    const char *prefix = luaL_checkstring(L, 1), *text = luaL_checklstring(L, 2, &size), *end = text + size;
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    do {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        luaL_addstring(&out, prefix);
        add_printable(&out, text, (size_t)((line_end ? line_end : end) - text));
        luaL_addchar(&out, '\n');
        text = line_end ? line_end + 1 : end;
    } while (text < end);
    luaL_pushresult(&out);
    return 1;
}

/* Every watched pawn has seven of these in each tick, and printf would take most of the line's time. */
static int hundredths(lua_State *L) {
    const double largest = 1e13;
    int count = lua_gettop(L);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (int i = 1; i <= count; i++) {
        double number = luaL_checknumber(L, i);
        char text[JSON_NUMBER_SIZE], *end;
        if (fabs(number) < largest) end = json_format_number(text, round(number * 100) / 100 + 0.0);
        else end = text + snprintf(text, sizeof text, "%g", number);
        if (end[-2] == '.' && end[-1] == '0') end -= 2;
        if (i > 1) luaL_addchar(&out, ' ');
        luaL_addlstring(&out, text, (size_t)(end - text));
    }
    luaL_pushresult(&out);
    return 1;
}

void open_text(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"printable", printable}, {"prefix_lines", prefix_lines}, {"hundredths", hundredths}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
