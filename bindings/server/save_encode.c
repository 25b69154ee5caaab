/* Turns a graph of Lua values into the body of a saved game. saves/format.lua describes the format and reads it.
 *
 * This half is C because it runs between two ticks of a live game. It visits the objects breadth first, from a queue,
 * so no depth of nesting can overflow a stack.
 */
#include "buffer.h"
#include "native.h"

#include <endian.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define OUTPUT "gait.save_output"

enum { TAG_END, TAG_FALSE, TAG_TRUE, TAG_INTEGER, TAG_FLOAT, TAG_STRING, TAG_TABLE, TAG_LABELLED, TAG_REFERENCE };

enum { MAX_LEFT_OUT = 1000 }; /* that are listed */

/* The arguments and the working tables, by their places on the stack. */
enum {
    ROOT = 1,
    DESCRIBE,
    HEADER,
    LIMIT,
    BOX,
    NUMBERS,  /* of the objects that have been written */
    LABELS,   /* by object, for those that have been described; false for one that is left out */
    CONTENTS, /* by object: the table of fields that stands for a userdata */
    QUEUE,    /* the objects, by number */
    PARENTS,  /* by number: the number of the object in which each was first found */
    KEYS,     /* and the key under which it was found */
    LEFT_OUT,
    FIELDS, /* of the object in hand */
    KEY,
    VALUE
};

typedef struct encoder {
    lua_State *L;
    buffer *output;
    size_t limit;
    lua_Integer count;   /* of the objects that have a number */
    lua_Integer current; /* the object whose fields are being written */
    lua_Integer left_out;
} encoder;

static void put(encoder *to, const void *bytes, size_t size) {
    if (size > to->limit - to->output->size) luaL_error(to->L, "it is larger than %d MB", (int)(to->limit >> 20));
    if (!buffer_append(to->output, bytes, size)) luaL_error(to->L, "not enough memory");
}

/* Writes a tag, and then the low `size` bytes of `number`. */
static void put_tagged(encoder *to, uint8_t tag, uint64_t number, size_t size) {
    uint8_t bytes[1 + sizeof number] = {tag};
    number = htole64(number);
    memcpy(bytes + 1, &number, sizeof number);
    put(to, bytes, 1 + size);
}

static void put_text(encoder *to, uint8_t tag, int index) {
    size_t size;
    const char *text = lua_tolstring(to->L, index, &size);
    put_tagged(to, tag, size, sizeof(uint32_t));
    put(to, text, size);
}

static void set_by_object(lua_State *L, int table, int object, int value) {
    value = lua_absindex(L, value);
    lua_pushvalue(L, object);
    lua_pushvalue(L, value);
    lua_rawset(L, table);
}

/* Asks `describe` about anything but plain data, once for each object. */
static bool can_save(lua_State *L, int index) {
    int type = lua_type(L, index);
    if (type == LUA_TBOOLEAN || type == LUA_TNUMBER || type == LUA_TSTRING) return true;
    if (type == LUA_TFUNCTION || type == LUA_TTHREAD) return false;
    if (type == LUA_TTABLE && !lua_getmetatable(L, index)) return true;
    lua_settop(L, VALUE);

    lua_pushvalue(L, index);
    if (lua_rawget(L, LABELS) == LUA_TNIL) {
        lua_pushvalue(L, DESCRIBE);
        lua_pushvalue(L, index);
        lua_call(L, 1, 2);
        if (lua_istable(L, -1)) set_by_object(L, CONTENTS, index, -1);
        lua_pop(L, 1);
        if (lua_type(L, -1) != LUA_TSTRING) lua_pushboolean(L, false);
        set_by_object(L, LABELS, index, -1);
    }
    bool saved = lua_toboolean(L, -1);
    lua_settop(L, VALUE);
    return saved;
}

static void put_object(encoder *to, int index) {
    lua_State *L = to->L;
    lua_pushvalue(L, index);
    if (lua_rawget(L, NUMBERS) != LUA_TNIL) {
        put_tagged(to, TAG_REFERENCE, (uint64_t)lua_tointeger(L, -1), sizeof(uint32_t));
        lua_pop(L, 1);
        return;
    }
    lua_pushinteger(L, ++to->count);
    set_by_object(L, NUMBERS, index, -1);
    lua_pushvalue(L, index);
    lua_rawseti(L, QUEUE, to->count);
    lua_pushinteger(L, to->current);
    lua_rawseti(L, PARENTS, to->count);
    lua_pushvalue(L, KEY);
    lua_rawseti(L, KEYS, to->count);

    lua_pushvalue(L, index);
    if (lua_rawget(L, LABELS) == LUA_TSTRING && lua_rawlen(L, -1) > 0) put_text(to, TAG_LABELLED, -1);
    else put_tagged(to, TAG_TABLE, 0, 0);
    lua_settop(L, VALUE);
}

static void put_value(encoder *to, int index) {
    lua_State *L = to->L;
    int type = lua_type(L, index);
    if (type == LUA_TBOOLEAN) {
        put_tagged(to, lua_toboolean(L, index) ? TAG_TRUE : TAG_FALSE, 0, 0);
    } else if (lua_isinteger(L, index)) {
        put_tagged(to, TAG_INTEGER, (uint64_t)lua_tointeger(L, index), sizeof(uint64_t));
    } else if (type == LUA_TNUMBER) {
        double number = lua_tonumber(L, index);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        put_tagged(to, TAG_FLOAT, bits, sizeof bits);
    } else if (type == LUA_TSTRING) {
        put_text(to, TAG_STRING, index);
    } else {
        put_object(to, index);
    }
}

static void leave_out(encoder *to, int culprit) {
    lua_State *L = to->L;
    if (to->left_out >= MAX_LEFT_OUT) return;
    lua_createtable(L, 0, 3);
    lua_pushinteger(L, to->current);
    lua_setfield(L, -2, "parent");
    lua_pushvalue(L, KEY);
    lua_setfield(L, -2, "key");
    lua_pushvalue(L, culprit);
    lua_setfield(L, -2, "value");
    lua_rawseti(L, LEFT_OUT, ++to->left_out);
}

static void put_fields(encoder *to) {
    lua_State *L = to->L;
    lua_settop(L, LEFT_OUT);
    if (lua_rawgeti(L, QUEUE, to->current) == LUA_TTABLE || lua_rawget(L, CONTENTS) == LUA_TTABLE) {
        for (lua_pushnil(L); lua_next(L, FIELDS); lua_settop(L, KEY)) {
            if (!can_save(L, KEY)) {
                leave_out(to, KEY);
            } else if (!can_save(L, VALUE)) {
                leave_out(to, VALUE);
            } else {
                put_value(to, KEY);
                put_value(to, VALUE);
            }
        }
    }
    put_tagged(to, TAG_END, 0, 0);
}

static int close_output(lua_State *L) {
    buffer_free(luaL_checkudata(L, 1, OUTPUT));
    return 0;
}

static int encode_save(lua_State *L) {
    luaL_checktype(L, ROOT, LUA_TTABLE);
    luaL_checktype(L, DESCRIBE, LUA_TFUNCTION);
    luaL_checktype(L, HEADER, LUA_TSTRING);
    lua_Integer limit = luaL_checkinteger(L, LIMIT);
    luaL_argcheck(L, limit >= 0 && limit <= UINT32_MAX, LIMIT, "sizes in a save have 32 bits");
    lua_settop(L, LIMIT);
    luaL_checkstack(L, VALUE + LUA_MINSTACK, NULL);

    /* The box frees the bytes even if an error unwinds past this function. */
    encoder to = {L, lua_newuserdatauv(L, sizeof(buffer), 0), (size_t)limit, .count = 1};
    *to.output = (buffer){0};
    luaL_setmetatable(L, OUTPUT);
    lua_toclose(L, BOX);
    for (int table = NUMBERS; table <= LEFT_OUT; table++) lua_newtable(L);
    lua_pushvalue(L, ROOT);
    lua_rawseti(L, QUEUE, 1);
    lua_pushinteger(L, 1);
    set_by_object(L, NUMBERS, ROOT, -1);

    put(&to, lua_tostring(L, HEADER), lua_rawlen(L, HEADER));
    for (to.current = 1; to.current <= to.count; to.current++) put_fields(&to);
    uint64_t checksum = htole64(XXH3_64bits(buffer_bytes(to.output), to.output->size));
    put(&to, &checksum, sizeof checksum);

    lua_pushlstring(L, buffer_bytes(to.output), to.output->size);
    static const char *const names[] = {"objects", "parents", "keys", "left_out"};
    lua_createtable(L, 0, 5);
    for (int table = QUEUE; table <= LEFT_OUT; table++) {
        lua_pushvalue(L, table);
        lua_setfield(L, -2, names[table - QUEUE]);
    }
    lua_pushvalue(L, NUMBERS);
    lua_setfield(L, -2, "numbers");
    return 2;
}

static int checksum(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    lua_Integer count = luaL_checkinteger(L, 2);
    luaL_argcheck(L, count >= 0 && (size_t)count <= size, 2, "out of range");
    lua_pushinteger(L, (lua_Integer)XXH3_64bits(bytes, (size_t)count));
    return 1;
}

void open_save_encode(lua_State *L) {
    static const luaL_Reg functions[] = {{"encode_save", encode_save}, {"checksum", checksum}, {NULL, NULL}};
    luaL_newmetatable(L, OUTPUT);
    lua_pushcfunction(L, close_output);
    lua_setfield(L, -2, "__close");
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
