/* Puts luv on the server's own loop. It is found at run time, so gait builds and runs without it. */
#include "native.h"

#include <dlfcn.h>

typedef int (*luv_caller)(lua_State *L, int arguments, int results, int flags);

static int runner = LUA_NOREF;

/* luv's own caller would exit the process at an error, and knows no budget. */
static int run_callback(lua_State *L, int arguments, int results, int flags) {
    (void)flags;
    int below = lua_gettop(L) - arguments - 1;
    lua_rawgeti(L, LUA_REGISTRYINDEX, runner);
    lua_insert(L, below + 1);
    int status = lua_pcall(L, arguments + 1, results, 0);
    if (status == LUA_OK) return lua_gettop(L) - below;
    lua_pop(L, 1);
    return -status;
}

static int load_luv(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    void *library = dlopen(path, RTLD_NOW);
    if (!library) return push_failure(L, dlerror());
    void (*set_loop)(lua_State *, uv_loop_t *) = dlsym(library, "luv_set_loop");
    void (*set_callback)(lua_State *, luv_caller) = dlsym(library, "luv_set_callback");
    lua_CFunction open = dlsym(library, "luaopen_luv");
    if (!set_loop || !set_callback || !open) return push_failure(L, "this luv is too old to share a loop");

    lua_settop(L, 2);
    runner = luaL_ref(L, LUA_REGISTRYINDEX);
    /* luv calls back on the thread that it is given here, so that must not be a coroutine. */
    lua_State *main_thread = loop_state();
    luaL_argcheck(L, lua_checkstack(main_thread, LUA_MINSTACK), 1, "no room on the stack");
    set_loop(main_thread, uv_default_loop());
    set_callback(main_thread, run_callback);
    lua_pushcfunction(L, open);
    lua_call(L, 0, 1);
    return 1;
}

void open_luv(lua_State *L) {
    lua_pushcfunction(L, load_luv);
    lua_setfield(L, -2, "load_luv");
}
