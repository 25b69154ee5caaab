/* Puts luv on the server's own loop. It is found at run time, so gait builds and runs without it. */
#include "native.h"

#include <dlfcn.h>
#include <lualib.h>

typedef int (*luv_caller)(lua_State *L, int arguments, int results, int flags);

enum { MAX_THREAD_RESULTS = 9 }; /* luv's LUV_THREAD_MAXNUM_ARG */

static struct {
    void (*set_loop)(lua_State *, uv_loop_t *);
    void (*set_callback)(lua_State *, luv_caller);
    void (*set_thread)(lua_State *, luv_caller);
    void (*set_thread_states)(lua_State *(*acquire)(void), void (*release)(lua_State *));
    lua_CFunction open;
} luv;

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

static int add_traceback(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

/* luv would abort the process over a result that it cannot hand to the main thread. */
static int call_and_check_results(lua_State *L) {
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    int count = lua_gettop(L);
    if (count > MAX_THREAD_RESULTS) return luaL_error(L, "luv's work may return at most %d values", MAX_THREAD_RESULTS);
    for (int i = 1; i <= count; i++)
        if (lua_istable(L, i) || lua_isfunction(L, i) || lua_isthread(L, i) || lua_islightuserdata(L, i))
            return luaL_error(L, "luv's work cannot return a %s", luaL_typename(L, i));
    return count;
}

/* Runs a thread's function, or a callback of the thread's own loop. Only work for the pool asks for all results. */
static int run_in_thread(lua_State *L, int arguments, int results, int flags) {
    (void)flags;
    int handler = lua_gettop(L) - arguments;
    if (results == LUA_MULTRET) {
        lua_pushcfunction(L, call_and_check_results);
        lua_insert(L, handler);
        arguments++;
    }
    lua_pushcfunction(L, add_traceback);
    lua_insert(L, handler);
    int status = lua_pcall(L, arguments, results, handler);
    lua_remove(L, handler);
    if (status == LUA_OK) return lua_gettop(L) - handler + 1;
    notice_post(true, lua_tostring(L, -1));
    lua_pop(L, 1);
    return -status;
}

/* Each of luv's threads has a Lua state of its own, whose errors and warnings go to the server's log. */
static lua_State *make_thread_state(void) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    notice_warnings(L);
    luv.set_callback(L, run_in_thread);
    luv.set_thread(L, run_in_thread);
    luaL_requiref(L, "luv", luv.open, false);
    lua_pop(L, 1);
    return L;
}

static int load_luv(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    void *library = dlopen(path, RTLD_NOW);
    if (!library) return push_failure(L, dlerror());
    luv.set_loop = dlsym(library, "luv_set_loop");
    luv.set_callback = dlsym(library, "luv_set_callback");
    luv.set_thread = dlsym(library, "luv_set_thread");
    luv.set_thread_states = dlsym(library, "luv_set_thread_cb");
    luv.open = dlsym(library, "luaopen_luv");
    if (!luv.set_loop || !luv.set_callback || !luv.set_thread || !luv.set_thread_states || !luv.open)
        return push_failure(L, "this luv is too old to share a loop");

    lua_settop(L, 2);
    runner = luaL_ref(L, LUA_REGISTRYINDEX);
    /* luv calls back on the thread that it is given here, so that must not be a coroutine. */
    lua_State *main_thread = loop_state();
    luaL_argcheck(L, lua_checkstack(main_thread, LUA_MINSTACK), 1, "no room on the stack");
    luv.set_loop(main_thread, uv_default_loop());
    luv.set_callback(main_thread, run_callback);
    lua_pushcfunction(L, luv.open);
    lua_call(L, 0, 1);
    luv.set_thread_states(make_thread_state, lua_close);
    return 1;
}

void open_luv(lua_State *L) {
    lua_pushcfunction(L, load_luv);
    lua_setfield(L, -2, "load_luv");
}
