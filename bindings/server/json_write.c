/* Lua values to JSON text, on one line. */
#include "buffer.h"
#include "json.h"
#include "lua/module.h"
#include "native.h"
#include "text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE = 1, DESCRIBE = 2 };                /* arguments of encode */
enum { OUTPUT = 1, VEC, OBJECT, VERBATIM, END }; /* and its upvalues */

enum { FEW_KEYS = 16 }; /* that are sorted on the C stack */

typedef struct writer {
    lua_State *L;
    buffer *out;
    int depth;
} writer;

static void add(writer *to, const char *text, size_t size) {
    if (to->out->size + size > JSON_MAX_BYTES) luaL_error(to->L, "it is longer than %d MB", JSON_MAX_BYTES >> 20);
    if (!buffer_append(to->out, text, size)) luaL_error(to->L, "not enough memory");
}

static void add_text(writer *to, const char *text) { add(to, text, strlen(text)); }

/* Bytes that are not UTF-8 become the replacement character. */
static void add_string(writer *to, int index) {
    size_t size, plain = 0;
    const char *text = lua_tolstring(to->L, index, &size);
    add_text(to, "\"");
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = text_decode(text + at, size - at, &character);
        bool quoted = character == '"' || character == '\\' || character == '\n';
        if (length > 0 && !quoted && !text_is_control(character)) {
            at += length;
            continue;
        }
        char escape[16];
        if (quoted) snprintf(escape, sizeof escape, "\\%c", character == '\n' ? 'n' : (char)character);
        else snprintf(escape, sizeof escape, "\\u%04x", length > 0 ? (unsigned)character : 0xfffd);
        add(to, text + plain, at - plain);
        add_text(to, escape);
        plain = at += length > 0 ? length : 1;
    }
    add(to, text + plain, size - plain);
    add_text(to, "\"");
}

static void add_number(writer *to, int index) {
    char text[JSON_NUMBER_SIZE];
    char *end = lua_isinteger(to->L, index) ? json_format_integer(text, lua_tointeger(to->L, index))
                                            : json_format_number(text, lua_tonumber(to->L, index));
    add(to, text, (size_t)(end - text));
}

static void add_top(writer *to);

static void add_vec(writer *to, int table) {
    static const char *const axes[] = {"x", "y", "z"};
    for (int i = 0; i < 3; i++) {
        add_text(to, i == 0 ? "[" : ",");
        lua_pushstring(to->L, axes[i]);
        lua_rawget(to->L, table);
        add_top(to);
    }
    add_text(to, "]");
}

static bool is_sequence(lua_State *L, int table) {
    lua_Unsigned length = lua_rawlen(L, table), count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++) {
        if (lua_isinteger(L, -2) && (lua_Unsigned)lua_tointeger(L, -2) - 1 < length) continue;
        lua_pop(L, 2);
        return false;
    }
    return count == length;
}

static void add_array(writer *to, int table) {
    add_text(to, "[");
    for (lua_Unsigned i = 1, length = lua_rawlen(to->L, table); i <= length; i++) {
        if (i > 1) add_text(to, ",");
        lua_rawgeti(to->L, table, (lua_Integer)i);
        add_top(to);
    }
    add_text(to, "]");
}

/* A table's key. Its text is a Lua string that the table keeps, or NULL for a number. */
typedef struct key {
    const char *text;
    size_t size;
    bool is_integer;
    lua_Integer integer;
    lua_Number number;
} key;

static key read_key(lua_State *L, int index) {
    key read = {.is_integer = lua_isinteger(L, index)};
    if (lua_type(L, index) == LUA_TSTRING) read.text = lua_tolstring(L, index, &read.size);
    else if (lua_type(L, index) == LUA_TNUMBER) read.number = lua_tonumber(L, index);
    else luaL_error(L, "it has a %s for a key", luaL_typename(L, index));
    if (read.is_integer) read.integer = lua_tointeger(L, index);
    return read;
}

/* Numbers come first, by value, and then strings, by their bytes. */
static int compare_keys(const void *first, const void *second) {
    const key *a = first, *b = second;
    if (a->text && b->text) {
        int order = memcmp(a->text, b->text, a->size < b->size ? a->size : b->size);
        return order ? order : (a->size > b->size) - (a->size < b->size);
    }
    if (a->text || b->text) return a->text ? 1 : -1;
    if (a->number != b->number) return a->number > b->number ? 1 : -1;
    return (a->integer > b->integer) - (a->integer < b->integer);
}

/* The keys are sorted, since Lua's own order differs from one run to the next. */
static void add_object(writer *to, int table) {
    lua_State *L = to->L;
    size_t capacity = 0, count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) capacity++;
    key few[FEW_KEYS], *keys = capacity <= FEW_KEYS ? few : lua_newuserdatauv(L, capacity * sizeof *keys, 0);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        if (count < capacity) keys[count++] = read_key(L, -2);
    qsort(keys, count, sizeof *keys, compare_keys);

    add_text(to, "{");
    for (const key *each = keys; each < keys + count; each++) {
        if (each > keys) add_text(to, ",");
        if (each->text) {
            lua_pushlstring(L, each->text, each->size);
            add_string(to, -1);
        } else {
            if (each->is_integer) lua_pushinteger(L, each->integer);
            else lua_pushnumber(L, each->number);
            add_text(to, "\"");
            add_number(to, -1);
            add_text(to, "\"");
        }
        add_text(to, ":");
        lua_rawget(L, table);
        add_top(to);
    }
    add_text(to, "}");
}

/* The upvalue that is the table's metatable, or END. */
static int kind_of(lua_State *L, int table) {
    if (!lua_getmetatable(L, table)) return END;
    int kind = VEC;
    while (kind < END && !lua_rawequal(L, -1, lua_upvalueindex(kind))) kind++;
    lua_pop(L, 1);
    return kind;
}

static void add_table(writer *to, int table) {
    lua_State *L = to->L;
    if (++to->depth > JSON_MAX_DEPTH) luaL_error(L, "it holds itself, or is nested more than %d deep", JSON_MAX_DEPTH);
    luaL_checkstack(L, 8, NULL);
    int kind = kind_of(L, table);
    if (kind == VERBATIM && lua_rawgeti(L, table, 1) == LUA_TSTRING) add(to, lua_tostring(L, -1), lua_rawlen(L, -1));
    else if (kind == VEC) add_vec(to, table);
    else if (kind != OBJECT && is_sequence(L, table)) add_array(to, table);
    else add_object(to, table);
    to->depth--;
}

/* Writes the value on top of the stack, and pops it. */
static void add_top(writer *to) {
    lua_State *L = to->L;
    int index = lua_gettop(L);
    if (lua_isfunction(L, index) || lua_isthread(L, index) || lua_type(L, index) == LUA_TUSERDATA) {
        lua_pushvalue(L, DESCRIBE);
        lua_insert(L, index);
        lua_call(L, 1, 1);
    }
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN: add_text(to, lua_toboolean(L, index) ? "true" : "false"); break;
    case LUA_TNUMBER: add_number(to, index); break;
    case LUA_TSTRING: add_string(to, index); break;
    case LUA_TTABLE: add_table(to, index); break;
    default: add_text(to, "null");
    }
    lua_settop(L, index - 1);
}

/* The text grows in an upvalue, where an error does not lose it. */
static int encode(lua_State *L) {
    luaL_checktype(L, DESCRIBE, LUA_TFUNCTION);
    writer to = {.L = L, .out = lua_touserdata(L, lua_upvalueindex(OUTPUT))};
    buffer_take(to.out, to.out->size);
    lua_pushvalue(L, VALUE);
    add_top(&to);
    lua_pushlstring(L, buffer_bytes(to.out), to.out->size);
    buffer_take(to.out, to.out->size);
    return 1;
}

static int free_output(lua_State *L) {
    buffer_free(lua_touserdata(L, 1));
    return 0;
}

void open_json_write(lua_State *L) {
    *(buffer *)lua_newuserdatauv(L, sizeof(buffer), 0) = (buffer){0};
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, free_output);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    gait_lua_push_vec(L, (gait_vec){0});
    lua_getmetatable(L, -1);
    lua_remove(L, -2);
    luaL_newmetatable(L, JSON_OBJECT_MARK);
    luaL_newmetatable(L, JSON_VERBATIM_MARK);
    lua_pushcclosure(L, encode, END - 1);
    lua_setfield(L, -2, "json_encode");
    luaL_getmetatable(L, JSON_VERBATIM_MARK);
    lua_setfield(L, -2, "json_verbatim");
}
