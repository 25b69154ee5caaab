#include "args.h"

#include "class.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MESSAGE = 2048, MAX_LABEL = 96, MAX_LISTED = 24 };

void bind_raise(lua_State *L, const char *format, ...) {
    char message[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    luaL_error(L, "%s", message);
    __builtin_unreachable();
}

void bind_raise_type(lua_State *L, int index, const char *what, const char *expected) {
    if (lua_isnoneornil(L, index)) bind_raise(L, "%s is missing; it must be %s", what, expected);
    bind_raise(L, "%s must be %s, not %s", what, expected, bind_describe(L, index));
}

void bind_raise_unknown(lua_State *L, const char *kind, const char *name, const char *const *known, size_t count) {
    const char *nearest = gait_nearest_name(name, known, count);
    if (nearest) bind_raise(L, "no %s '%.255s'; did you mean '%s'?", kind, name, nearest);
    if (count > MAX_LISTED) bind_raise(L, "no %s '%.255s'", kind, name);

    char list[MAX_MESSAGE / 2] = "";
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s'%s'", i == 0 ? "" : i + 1 < count ? ", " : " or ", known[i]);
    }
    bind_raise(L, "no %s '%.255s'; expected %s", kind, name, list);
}

int bind_report(lua_State *L, const gait_error *error) {
    if (error->status != GAIT_BAD_DATA) bind_raise(L, "%s", error->message);
    luaL_pushfail(L);
    lua_pushstring(L, error->message);
    return 2;
}

const char *bind_describe(lua_State *L, int index) {
    const bind_class *class = class_of(L, index);
    if (class) return class->description;
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN: return "a boolean";
    case LUA_TNUMBER: return "a number";
    case LUA_TSTRING: return "a string";
    case LUA_TTABLE: return "a table";
    case LUA_TFUNCTION: return "a function";
    case LUA_TTHREAD: return "a coroutine";
    case LUA_TUSERDATA:
    case LUA_TLIGHTUSERDATA: return "a userdata";
    default: return "nil";
    }
}

void *bind_scratch(lua_State *L, size_t count, size_t size) {
    if (count > SIZE_MAX / size) bind_raise(L, "not enough memory");
    return lua_newuserdatauv(L, count * size, 0);
}

void bind_add_pressure(lua_State *L, size_t bytes) {
    enum { KILOBYTE = 1024, MAX_STEP = 1 << 20, MIN_KILOBYTES_TO_COLLECT = 2048 };
    static const char KILOBYTES_SINCE_COLLECTION; /* its address is a key in the registry */
    size_t step = bytes / KILOBYTE < MAX_STEP ? bytes / KILOBYTE : MAX_STEP;
    if (step == 0 || lua_gc(L, LUA_GCISRUNNING) != 1) return;
    lua_gc(L, LUA_GCSTEP, (int)step);

    /* In the generational mode a step frees only young objects, and old ones wait until Lua's own heap has doubled,
     * which memory outside it never brings about. So once as much as that heap has been added, all is collected. Lua
     * tells its mode only when the mode is set, and a return to the generational mode is a full collection. */
    lua_rawgetp(L, LUA_REGISTRYINDEX, &KILOBYTES_SINCE_COLLECTION);
    lua_Integer kilobytes = lua_tointeger(L, -1) + (lua_Integer)step;
    bool is_due = kilobytes >= MIN_KILOBYTES_TO_COLLECT && kilobytes >= lua_gc(L, LUA_GCCOUNT);
    lua_pop(L, 1);
    lua_pushinteger(L, is_due ? 0 : kilobytes);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &KILOBYTES_SINCE_COLLECTION);
    if (is_due && lua_gc(L, LUA_GCINC, 0, 0, 0) == LUA_GCGEN) lua_gc(L, LUA_GCGEN, 0, 0);
}

lua_Integer arg_integer(lua_State *L, int index, const char *what, lua_Integer min, lua_Integer max) {
    double number = arg_number(L, index, what);
    int whole;
    lua_Integer integer = lua_tointegerx(L, index, &whole);
    if (!whole || integer < min || integer > max)
        bind_raise(L, "%s must be a whole number from %lld to %lld, not %.14g", what, min, max, number);
    return integer;
}

bool arg_boolean(lua_State *L, int index, const char *what) {
    if (!lua_isboolean(L, index)) bind_raise_type(L, index, what, "true or false");
    return lua_toboolean(L, index);
}

const char *arg_string(lua_State *L, int index, const char *what, size_t *size) {
    if (lua_type(L, index) != LUA_TSTRING) bind_raise_type(L, index, what, "a string");
    return lua_tolstring(L, index, size);
}

const char *arg_text(lua_State *L, int index, const char *what) {
    size_t size;
    const char *text = arg_string(L, index, what, &size);
    if (strlen(text) != size) bind_raise(L, "%s must not hold a zero byte", what);
    return text;
}

const char *arg_name(lua_State *L, int index, const char *what) {
    const char *name = arg_text(L, index, what);
    if (!*name) bind_raise(L, "%s must not be empty", what);
    if (strlen(name) > GAIT_MAX_NAME) bind_raise(L, "%s must be at most %d bytes long", what, GAIT_MAX_NAME);
    return name;
}

void arg_table(lua_State *L, int index, const char *what) {
    if (!lua_istable(L, index)) bind_raise_type(L, index, what, "a table");
}

void arg_function(lua_State *L, int index, const char *what) {
    if (!lua_isfunction(L, index)) bind_raise_type(L, index, what, "a function");
}

/* `n` is the vector's place in the list `what`, or 0. The label is only spelt out once something is wrong. */
static _Noreturn void raise_vec(lua_State *L, const char *what, size_t n, const char *axis, const char *fault,
                                const char *detail) {
    char label[MAX_LABEL];
    snprintf(label, sizeof label, n ? "%s[%zu]" : "%s", what, n);
    bind_raise(L, "%s%s%s %s%s", label, *axis ? "." : "", axis, fault, detail);
}

static gait_vec read_vec(lua_State *L, int index, const char *what, size_t n) {
    static const char *const axes[] = {"x", "y", "z"};
    if (lua_isnoneornil(L, index)) raise_vec(L, what, n, "", "is missing; it must be a vector { x, y, z }", "");
    if (!lua_istable(L, index))
        raise_vec(L, what, n, "", "must be a vector { x, y, z }, not ", bind_describe(L, index));
    index = lua_absindex(L, index);
    size_t length = lua_rawlen(L, index);
    if (length > 3) raise_vec(L, what, n, "", "must have three numbers, and has more", "");

    double parts[3];
    for (int i = 0; i < 3; i++) {
        int type = length > 0 ? lua_rawgeti(L, index, i + 1) : lua_getfield(L, index, axes[i]);
        if (type == LUA_TNIL) raise_vec(L, what, n, axes[i], "is missing; a vector has three numbers", "");
        if (type != LUA_TNUMBER) raise_vec(L, what, n, axes[i], "must be a number, not ", bind_describe(L, -1));
        parts[i] = lua_tonumber(L, -1);
        if (!isfinite(parts[i]))
            raise_vec(L, what, n, axes[i], "must be a finite number, not ", isnan(parts[i]) ? "NaN" : "infinity");
        lua_pop(L, 1);
    }
    return (gait_vec){parts[0], parts[1], parts[2]};
}

gait_vec arg_vec(lua_State *L, int index, const char *what) { return read_vec(L, index, what, 0); }

gait_vec gait_lua_check_vec(lua_State *L, int index) { return read_vec(L, index, "the vector", 0); }

gait_vec arg_vec_at(lua_State *L, int list, size_t n, const char *what) {
    lua_geti(L, list, (lua_Integer)n);
    gait_vec vec = read_vec(L, -1, what, n);
    lua_pop(L, 1);
    return vec;
}

int arg_choice(lua_State *L, int index, const char *what, const char *const *choices) {
    const char *name = arg_text(L, index, what);
    int count = 0;
    for (; choices[count]; count++)
        if (strcmp(name, choices[count]) == 0) return count;
    bind_raise_unknown(L, what, name, choices, (size_t)count);
}

size_t arg_list(lua_State *L, int index, const char *what, size_t max) {
    if (!lua_istable(L, index)) bind_raise_type(L, index, what, "a list");
    index = lua_absindex(L, index);
    lua_Unsigned length = (lua_Unsigned)luaL_len(L, index);
    if (length > max) bind_raise(L, "%s must have at most %zu entries", what, max);
    if (length == 0) {
        lua_pushnil(L);
        if (lua_next(L, index)) bind_raise(L, "%s must be a list counted from 1, not a table with other keys", what);
    }
    return length;
}

size_t arg_names(lua_State *L, int index, const char *what, const char **names, size_t max) {
    index = lua_absindex(L, index);
    size_t count = arg_list(L, index, what, max);
    luaL_checkstack(L, (int)count + LUA_MINSTACK, what);
    for (size_t i = 0; i < count; i++) {
        char label[MAX_LABEL];
        snprintf(label, sizeof label, "%s[%zu]", what, i + 1);
        lua_geti(L, index, (lua_Integer)i + 1);
        names[i] = arg_name(L, -1, label);
    }
    return count;
}

void arg_options(lua_State *L, int index, const char *const *known) {
    if (lua_isnoneornil(L, index)) {
        if (lua_gettop(L) < index) lua_settop(L, index);
        lua_newtable(L);
        lua_replace(L, index);
        return;
    }
    if (!lua_istable(L, index)) bind_raise_type(L, index, "the options", "a table");
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) bind_raise(L, "each option needs its name, as in { %s = ... }", known[0]);
        arg_choice(L, -2, "option", known);
    }
}

bool field_push(lua_State *L, int table, const char *name) {
    if (lua_getfield(L, table, name) != LUA_TNIL) return true;
    lua_pop(L, 1);
    return false;
}

static double pop_number(lua_State *L, const char *what) {
    double number = arg_number(L, -1, what);
    lua_pop(L, 1);
    return number;
}

static gait_vec pop_vec(lua_State *L, const char *what) {
    gait_vec vec = arg_vec(L, -1, what);
    lua_pop(L, 1);
    return vec;
}

double field_number(lua_State *L, int table, const char *name) {
    lua_getfield(L, table, name);
    return pop_number(L, name);
}

double field_number_or(lua_State *L, int table, const char *name, double fallback) {
    return field_push(L, table, name) ? pop_number(L, name) : fallback;
}

bool field_boolean_or(lua_State *L, int table, const char *name, bool fallback) {
    if (!field_push(L, table, name)) return fallback;
    bool value = arg_boolean(L, -1, name);
    lua_pop(L, 1);
    return value;
}

gait_vec field_vec(lua_State *L, int table, const char *name) {
    lua_getfield(L, table, name);
    return pop_vec(L, name);
}

gait_vec field_vec_or(lua_State *L, int table, const char *name, gait_vec fallback) {
    return field_push(L, table, name) ? pop_vec(L, name) : fallback;
}

gait_pose field_pose_or(lua_State *L, int table, gait_pose fallback) {
    gait_pose pose;
    pose.position = field_vec_or(L, table, "position", fallback.position);
    pose.yaw = field_number_or(L, table, "yaw", fallback.yaw);
    pose.pitch = field_number_or(L, table, "pitch", fallback.pitch);
    pose.roll = field_number_or(L, table, "roll", fallback.roll);
    return pose;
}

const char *field_name_or(lua_State *L, int table, const char *name, const char *fallback) {
    return lua_getfield(L, table, name) == LUA_TNIL ? fallback : arg_name(L, -1, name);
}

void put_number(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void put_integer(lua_State *L, const char *name, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

void put_boolean(lua_State *L, const char *name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

void put_string(lua_State *L, const char *name, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, name);
}

void put_vec(lua_State *L, const char *name, gait_vec value) {
    gait_lua_push_vec(L, value);
    lua_setfield(L, -2, name);
}

void bind_push_bounds(lua_State *L, gait_bounds bounds) {
    lua_createtable(L, 0, 2);
    put_vec(L, "min", bounds.min);
    put_vec(L, "max", bounds.max);
}

void bind_push_names(lua_State *L, const char *const *names) {
    lua_newtable(L);
    for (int i = 0; names[i]; i++) {
        lua_pushstring(L, names[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

size_t bind_push_sorted_keys(lua_State *L, int table) {
    table = lua_absindex(L, table);
    lua_newtable(L);
    int anchors = lua_gettop(L);
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) continue;
        arg_name(L, -2, "a name");
        lua_pushvalue(L, -2);
        lua_rawseti(L, anchors, (lua_Integer)++count);
    }

    const char **names = (const char **)bind_scratch(L, count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, anchors, (lua_Integer)i + 1);
        names[i] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    names[count] = NULL;
    qsort((void *)names, count, sizeof *names, compare_names);
    bind_push_names(L, names);
    lua_replace(L, anchors);
    lua_pop(L, 1);
    return count;
}
