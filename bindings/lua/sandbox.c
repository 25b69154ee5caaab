#include "sandbox.h"

#include "outline.h"

#include <lualib.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { MAX_BYTES = 64 << 20, INSTRUCTIONS_PER_CHECK = 100, ANY = 255 };

static const double MAX_SECONDS = 0.25; /* of processor time, so that a busy machine refuses no good file */

static const struct {
    const char *name;
    int most_arguments;
} pure_functions[] = {
    {"abs", 1}, {"acos", 1},  {"asin", 1}, {"atan", 2}, {"ceil", 1},      {"cos", 1},   {"deg", 1},
    {"exp", 1}, {"floor", 1}, {"fmod", 2}, {"log", 2},  {"max", ANY},     {"min", ANY}, {"modf", 1},
    {"rad", 1}, {"sin", 1},   {"sqrt", 1}, {"tan", 1},  {"tointeger", 1}, {"type", 1},  {"ult", 2},
};

static const char *const constants[] = {"pi", "huge", "maxinteger", "mininteger"};

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    sandbox *box = context;
    size_t others = box->bytes - (block ? old_size : 0);
    if (size > MAX_BYTES - others) return NULL;
    void *moved = size ? realloc(block, size) : NULL;
    if (size == 0) free(block);
    if (moved || size == 0) box->bytes = others + size;
    return moved;
}

static sandbox *sandbox_of(lua_State *S) {
    void *box;
    lua_getallocf(S, &box);
    return box;
}

bool sandbox_open(sandbox *box) {
    *box = (sandbox){.line = 1};
    box->state = lua_newstate(allocate, box);
    return box->state != NULL;
}

void sandbox_close(sandbox *box) {
    if (box->state) lua_close(box->state);
    box->state = NULL;
}

static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void watch(lua_State *S, lua_Debug *event) {
    sandbox *box = sandbox_of(S);
    if (event->event == LUA_HOOKLINE) box->line = event->currentline;
    else if (processor_seconds() > box->deadline) {
        lua_pushfstring(S, ":%d: the file runs for too long; is there an endless loop?", box->line);
        lua_error(S);
    }
}

/* Lua would take math.sqrt(2,5) for math.sqrt(2), and math.sqrt("2,5") for whatever the locale says. */
static int call_checked(lua_State *S) {
    int count = lua_gettop(S);
    const char *name = lua_tostring(S, lua_upvalueindex(3));
    if (count > lua_tointeger(S, lua_upvalueindex(2)))
        bind_raise(S, "math.%s has too many arguments, or " DECIMAL_COMMA, name);
    for (int i = 1; i <= count; i++)
        if (lua_type(S, i) != LUA_TNUMBER) bind_raise(S, "math.%s takes numbers, not %s", name, bind_describe(S, i));
    return lua_tocfunction(S, lua_upvalueindex(1))(S);
}

static int read_unknown_math(lua_State *S) {
    bind_raise(S, "a tuning file has no math.%.64s", lua_type(S, 2) == LUA_TSTRING ? lua_tostring(S, 2) : "?");
}

static void set_index(lua_State *S) {
    lua_createtable(S, 0, 1);
    lua_insert(S, -2);
    lua_setfield(S, -2, "__index");
    lua_setmetatable(S, -2);
}

static void push_math(lua_State *S) {
    luaopen_math(S);
    int whole = lua_gettop(S);
    lua_newtable(S);
    for (size_t i = 0; i < COUNT_OF(pure_functions); i++) {
        lua_getfield(S, whole, pure_functions[i].name);
        lua_pushinteger(S, pure_functions[i].most_arguments);
        lua_pushstring(S, pure_functions[i].name);
        lua_pushcclosure(S, call_checked, 3);
        lua_setfield(S, -2, pure_functions[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        lua_getfield(S, whole, constants[i]);
        lua_setfield(S, -2, constants[i]);
    }
    lua_pushcfunction(S, read_unknown_math);
    set_index(S);
    lua_remove(S, whole);
}

/* A name that was never set is an error, or `steering = planar` would quietly set nothing. */
static int read_unknown_global(lua_State *S) {
    const char *name = lua_type(S, 2) == LUA_TSTRING ? lua_tostring(S, 2) : "?";
    if (strcasecmp(name, "true") == 0 || strcasecmp(name, "false") == 0)
        bind_raise(S, "'%s' is in the wrong case; write true or false", name);
    if (strcmp(name, "math") != 0)
        bind_raise(S, "unknown name '%.64s'; a tuning file sees only math and its own values, and text needs quotes",
                   name);
    lua_pushvalue(S, lua_upvalueindex(1));
    return 1;
}

void sandbox_run(lua_State *S) {
    size_t size;
    const char *source = lua_tolstring(S, -1, &size);
    lua_newtable(S);
    push_math(S);
    lua_pushcclosure(S, read_unknown_global, 1);
    set_index(S);
    if (luaL_loadbufferx(S, source, size, "=", "t") != LUA_OK) lua_error(S);
    lua_pushvalue(S, -2);
    lua_setupvalue(S, -2, 1);

    sandbox_of(S)->deadline = processor_seconds() + MAX_SECONDS;
    lua_sethook(S, watch, LUA_MASKLINE | LUA_MASKCOUNT, INSTRUCTIONS_PER_CHECK);
    lua_call(S, 0, LUA_MULTRET);
    lua_sethook(S, NULL, 0, 0);
}
