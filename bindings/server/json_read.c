/* JSON text to Lua values. */
#include "json.h"
#include "native.h"

#include <ctype.h>
#include <jansson.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { REGION_SIZE = 1 << 20, MOST_KEPT = 8 << 20 };

/* Counts before parsing, since a tree takes a hundred times the memory of the shortest text for it. */
static const char *find_excess(lua_State *L, const char *text, size_t size) {
    int depth = 0, values = 0;
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        char byte = text[i];
        if (byte == '"') in_string = !in_string;
        else if (in_string) i += byte == '\\';
        else if (byte == '[' || byte == '{') depth++, values++;
        else if (byte == ']' || byte == '}') depth--;
        else values += byte == ',';
        if (depth > JSON_MAX_DEPTH) return lua_pushfstring(L, "nested more than %d deep", JSON_MAX_DEPTH);
        if (values > JSON_MAX_VALUES) return lua_pushfstring(L, "more than %d values", JSON_MAX_VALUES);
    }
    return NULL;
}

static void push_value(lua_State *L, json_t *value);

static void push_array(lua_State *L, json_t *array) {
    size_t count = json_array_size(array);
    lua_createtable(L, (int)count, 0);
    luaL_setmetatable(L, JSON_ARRAY_MARK);
    for (size_t i = 0; i < count; i++) {
        push_value(L, json_array_get(array, i));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_object(lua_State *L, json_t *object) {
    lua_createtable(L, 0, (int)json_object_size(object));
    luaL_setmetatable(L, JSON_OBJECT_MARK);
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        push_value(L, json_object_iter_value(member));
        lua_setfield(L, -2, json_object_iter_key(member));
    }
}

static void push_value(lua_State *L, json_t *value) {
    luaL_checkstack(L, 3, NULL);
    switch (json_typeof(value)) {
    case JSON_OBJECT: push_object(L, value); break;
    case JSON_ARRAY: push_array(L, value); break;
    case JSON_STRING: lua_pushlstring(L, json_string_value(value), json_string_length(value)); break;
    case JSON_INTEGER: lua_pushinteger(L, json_integer_value(value)); break;
    case JSON_REAL: lua_pushnumber(L, json_real_value(value)); break;
    case JSON_TRUE:
    case JSON_FALSE: lua_pushboolean(L, json_is_true(value)); break;
    case JSON_NULL: lua_pushlightuserdata(L, NULL); break;
    }
}

static int convert(lua_State *L) {
    push_value(L, lua_touserdata(L, 1));
    return 1;
}

/* jansson makes several small blocks for each value, which all die together. They come from one region, as far as it
 * reaches. */
static struct {
    alignas(max_align_t) char bytes[REGION_SIZE];
    size_t used, spilled;
    int trees; /* more than one if a finalizer decodes JSON while a tree is being converted */
} region;

/* jansson has one allocator for the whole process, and levels are read with it on other threads. */
static _Thread_local bool parsing;

static void *take_block(size_t size) {
    if (!parsing) return malloc(size);
    size_t rounded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > REGION_SIZE || rounded > REGION_SIZE - region.used) {
        region.spilled += size;
        return malloc(size);
    }
    region.used += rounded;
    return region.bytes + region.used - rounded;
}

static void give_back(void *block) {
    if ((uintptr_t)block - (uintptr_t)region.bytes >= REGION_SIZE) free(block);
}

static bool is_huge_integer(const char *token, size_t size) {
    static const char largest[] = "9223372036854775807", smallest[] = "-9223372036854775808";
    const char *limit = token[0] == '-' ? smallest : largest;
    for (size_t i = token[0] == '-'; i < size; i++)
        if (!isdigit((unsigned char)token[i])) return false;
    return size > strlen(limit) || (size == strlen(limit) && memcmp(token, limit, size) > 0);
}

/* jansson refuses an integer that does not fit in 64 bits, and JavaScript writes doubles up to 1e21 as integers. This
 * pushes the text with each of those made a float, or a string of its digits. All other numbers stay as they are. */
static const char *push_without_huge_integers(lua_State *L, const char *text, size_t *size, bool as_strings) {
    luaL_Buffer copy;
    luaL_buffinit(L, &copy);
    bool in_string = false;
    for (size_t at = 0, length; at < *size; at += length) {
        length = in_string ? 0 : strspn(text + at, "+-.0123456789Ee");
        bool is_huge = length > 0 && is_huge_integer(text + at, length);
        if (length == 0) length = in_string && text[at] == '\\' && at + 1 < *size ? 2 : 1;
        if (text[at] == '"') in_string = !in_string;
        if (is_huge && as_strings) luaL_addchar(&copy, '"');
        luaL_addlstring(&copy, text + at, length);
        if (is_huge) luaL_addstring(&copy, as_strings ? "\"" : ".0");
    }
    luaL_pushresult(&copy);
    return lua_tolstring(L, -1, size);
}

static json_t *parse(const char *text, size_t size, json_error_t *error) {
    if (region.trees == 0) region.used = region.spilled = 0;
    parsing = true;
    json_t *value = json_loadb(text, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, error);
    parsing = false;
    return value;
}

static int decode(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size), *excess = find_excess(L, text, size);
    if (excess) return push_failure(L, excess);
    json_error_t error;
    json_t *value = parse(text, size, &error);
    if (!value && json_error_code(&error) == json_error_numeric_overflow) {
        text = push_without_huge_integers(L, text, &size, lua_toboolean(L, 2));
        value = parse(text, size, &error);
    }
    if (!value) return push_failure(L, lua_pushfstring(L, "%s, at byte %d", error.text, error.position));

    lua_pushcfunction(L, convert);
    lua_pushlightuserdata(L, value);
    region.trees++;
    int status = lua_pcall(L, 1, 1, 0);
    region.trees--;
    json_decref(value);
    if (region.spilled > MOST_KEPT) malloc_trim(0);
    return status == LUA_OK ? 1 : lua_error(L);
}

void open_json_read(lua_State *L) {
    json_set_alloc_funcs(take_block, give_back);
    lua_pushcfunction(L, decode);
    lua_setfield(L, -2, "json_decode");
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "json_null");
    luaL_newmetatable(L, JSON_ARRAY_MARK);
    lua_setfield(L, -2, "json_array");
    luaL_newmetatable(L, JSON_OBJECT_MARK);
    lua_setfield(L, -2, "json_object");
}
