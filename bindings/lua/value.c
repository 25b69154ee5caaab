#include "value.h"

#include "class.h"
#include "module.h"

#include <gait/net.h>

typedef struct encoder {
    lua_State *L;
    size_t size;
    char bytes[GAIT_MAX_MESSAGE];
} encoder;

static void put(encoder *to, gait_value_item item) {
    if (!gait_value_write(to->bytes, sizeof to->bytes, &to->size, &item))
        bind_raise(to->L, "the value takes more than %d bytes", GAIT_MAX_MESSAGE);
}

static void encode(encoder *to, int index, int depth);

static void encode_table(encoder *to, int table, int depth) {
    lua_State *L = to->L;
    if (depth == GAIT_MAX_VALUE_DEPTH)
        bind_raise(L, "the value holds itself, or is nested more than %d deep", GAIT_MAX_VALUE_DEPTH);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_Unsigned length = lua_rawlen(L, table);
    uint32_t count = 0;
    bool is_sequence = true;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++) {
        if (lua_istable(L, -2) || lua_isuserdata(L, -2))
            bind_raise(L, "a key must be a string, a number or a boolean, not %s", bind_describe(L, lua_gettop(L) - 1));
        is_sequence = is_sequence && lua_isinteger(L, -2) && (lua_Unsigned)lua_tointeger(L, -2) - 1 < length;
    }
    is_sequence = is_sequence && count == length;
    put(to, (gait_value_item){.type = is_sequence ? GAIT_VALUE_ARRAY : GAIT_VALUE_MAP, .count = count});
    if (is_sequence) {
        for (lua_Integer i = 1; i <= count; i++) {
            lua_rawgeti(L, table, i);
            encode(to, lua_gettop(L), depth + 1);
            lua_pop(L, 1);
        }
        return;
    }
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        encode(to, lua_gettop(L) - 1, depth + 1);
        encode(to, lua_gettop(L), depth + 1);
    }
}

static void encode(encoder *to, int index, int depth) {
    lua_State *L = to->L;
    int type = lua_type(L, index);
    bool is_json_null = type == LUA_TLIGHTUSERDATA && !lua_touserdata(L, index);
    if (type == LUA_TTABLE) {
        encode_table(to, index, depth);
    } else if (type == LUA_TSTRING) {
        size_t size = lua_rawlen(L, index);
        uint32_t count = size > GAIT_MAX_MESSAGE ? GAIT_MAX_MESSAGE + 1 : (uint32_t)size;
        put(to, (gait_value_item){.type = GAIT_VALUE_STRING, .count = count, .string = lua_tostring(L, index)});
    } else if (lua_isinteger(L, index)) {
        put(to, (gait_value_item){.type = GAIT_VALUE_INTEGER, .integer = lua_tointeger(L, index)});
    } else if (type == LUA_TNUMBER) {
        put(to, (gait_value_item){.type = GAIT_VALUE_NUMBER, .number = lua_tonumber(L, index)});
    } else if (type == LUA_TBOOLEAN) {
        put(to, (gait_value_item){.type = GAIT_VALUE_BOOLEAN, .integer = lua_toboolean(L, index)});
    } else if (type == LUA_TNIL || type == LUA_TNONE || is_json_null) {
        put(to, (gait_value_item){.type = GAIT_VALUE_NIL});
    } else {
        bind_raise(L, "only plain data can be sent, not %s", bind_describe(L, index));
    }
}

const char *gait_lua_encode_value(lua_State *L, int index, size_t *size) {
    encoder to;
    to.L = L;
    to.size = 0;
    encode(&to, lua_absindex(L, index), 0);
    *size = to.size;
    return lua_pushlstring(L, to.bytes, to.size);
}

/* Reads the three pairs of a map if they are a vector's. */
static bool read_vec(const void *bytes, size_t size, size_t *offset, gait_vec *vec) {
    double axes[3] = {0};
    unsigned found = 0;
    size_t at = *offset;
    for (int i = 0; i < 3; i++) {
        gait_value_item key, value;
        if (!gait_value_read(bytes, size, &at, &key) || key.type != GAIT_VALUE_STRING || key.count != 1) return false;
        if (!gait_value_read(bytes, size, &at, &value) || value.type != GAIT_VALUE_NUMBER) return false;
        if (*key.string < 'x' || *key.string > 'z') return false;
        axes[*key.string - 'x'] = value.number;
        found |= 1U << (*key.string - 'x');
    }
    if (found != 7) return false;
    *vec = (gait_vec){axes[0], axes[1], axes[2]};
    *offset = at;
    return true;
}

static void push_next(lua_State *L, const void *bytes, size_t size, size_t *offset) {
    gait_value_item item;
    gait_vec vec;
    if (!gait_value_read(bytes, size, offset, &item)) item = (gait_value_item){.type = GAIT_VALUE_NIL};
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    switch (item.type) {
    case GAIT_VALUE_BOOLEAN: lua_pushboolean(L, item.integer != 0); break;
    case GAIT_VALUE_INTEGER: lua_pushinteger(L, item.integer); break;
    case GAIT_VALUE_NUMBER: lua_pushnumber(L, item.number); break;
    case GAIT_VALUE_STRING: lua_pushlstring(L, item.string, item.count); break;
    case GAIT_VALUE_ARRAY:
        lua_createtable(L, (int)item.count, 0);
        for (lua_Integer i = 1; i <= item.count; i++) {
            push_next(L, bytes, size, offset);
            lua_rawseti(L, -2, i);
        }
        break;
    case GAIT_VALUE_MAP:
        if (item.count == 3 && read_vec(bytes, size, offset, &vec)) {
            gait_lua_push_vec(L, vec);
            break;
        }
        lua_newtable(L);
        for (uint32_t i = 0; i < item.count; i++) {
            push_next(L, bytes, size, offset);
            push_next(L, bytes, size, offset);
            lua_rawset(L, -3);
        }
        break;
    default: lua_pushnil(L);
    }
}

void gait_lua_push_value(lua_State *L, const void *bytes, size_t size) { push_next(L, bytes, size, &(size_t){0}); }
