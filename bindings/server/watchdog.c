/* Runs scripts within a budget of time and memory.
 *
 * A standing count hook would double Lua's run time. So a timer's signal sets one only when a budget is spent, on the
 * coroutine that is running, and from then on every instruction of the script raises, which no pcall can outlast.
 */
#include "native.h"

#include <errno.h>
#include <lualib.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NEVER UINT64_MAX
#define MILLISECOND 1000000ull
#define REPEAT (10 * MILLISECOND)      /* in case the script replaces the hook */
#define LATE_SIGNAL (50 * MILLISECOND) /* later than this, the process itself was stopped or starved */
#define GRACE (100 * MILLISECOND)      /* that the script then gets */
#define OWN_GRACE (1000 * MILLISECOND) /* that the program's own Lua gets, to reach a line of the script */

/* The empty chunk that the module runs between the ticks of a long step, so that a hook can fire. */
#define BETWEEN_STEPS "=step"

typedef struct guard {
    double budget;
    volatile uint64_t deadline, expired_at;
    volatile sig_atomic_t expired, excused;
    bool stopped, was_restricted; /* the fault of a stopped guard is in the registry, under its address */
    struct guard *outer;
} guard;

static struct {
    timer_t timer;
    volatile uint64_t rings_at;
    guard *volatile innermost;
    lua_State *volatile running;
} dog = {.rings_at = NEVER};

static void set_timer(uint64_t time) {
    dog.rings_at = time;
    struct itimerspec when = {.it_value = {(time_t)(time / 1000000000), (long)(time % 1000000000)}};
    timer_settime(dog.timer, TIMER_ABSTIME, &when, NULL);
}

static bool is_expired(void) { return dog.innermost && dog.innermost->expired; }

static bool is_own(const lua_Debug *frame) {
    return strncmp(frame->source, OWN_CHUNK_PREFIX, strlen(OWN_CHUNK_PREFIX)) == 0;
}

/* Pushes "file:line: " for the innermost line of a script on `thread`, or "" if there is none. */
static const char *push_place(lua_State *L, lua_State *thread) {
    const int max_depth = 50;
    lua_Debug frame;
    for (int level = 0; level < max_depth && lua_getstack(thread, level, &frame); level++) {
        lua_getinfo(thread, "Sl", &frame);
        if (frame.currentline > 0 && !is_own(&frame) && strcmp(frame.source, BETWEEN_STEPS) != 0)
            return lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
    }
    return lua_pushliteral(L, "");
}

/* Replaces the message on top of the stack with a gait.Fault. */
static void make_fault(lua_State *L, lua_State *thread, const char *exceeded) {
    lua_createtable(L, 0, 4);
    lua_insert(L, -2);
    lua_setfield(L, -2, "message");
    lua_pushstring(L, exceeded);
    lua_setfield(L, -2, "exceeded");
    if (!thread) return;
    push_place(L, thread);
    lua_setfield(L, -2, "place");
    luaL_traceback(L, thread, NULL, 0);
    lua_setfield(L, -2, "traceback");
}

static int stop_script(lua_State *L) {
    guard *current = dog.innermost;
    if (!current->stopped) {
        lua_pushfstring(L, "%sstopped after %d ms without finishing or waiting", push_place(L, L),
                        (int)(current->budget * 1000));
        make_fault(L, L, "time");
        lua_rawsetp(L, LUA_REGISTRYINDEX, current);
        current->stopped = true;
    }
    lua_rawgetp(L, LUA_REGISTRYINDEX, current);
    lua_getfield(L, -1, "message");
    return lua_error(L);
}

static void on_instruction(lua_State *L, lua_Debug *frame) {
    if (!is_expired()) {
        lua_sethook(L, NULL, 0, 0);
        return;
    }
    /* Stopping the program's own Lua halfway could leave its tables half changed. */
    lua_getinfo(L, "S", frame);
    if (!is_own(frame) || uv_hrtime() > dog.innermost->expired_at + OWN_GRACE) stop_script(L);
}

static void on_timer(int number) {
    (void)number;
    int saved = errno;
    guard *current = dog.innermost;
    uint64_t now = uv_hrtime(), due = dog.rings_at;
    dog.rings_at = NEVER;
    if (current && current->deadline != NEVER) {
        if (now >= current->deadline && !current->expired && !current->excused && now > due + LATE_SIGNAL) {
            current->excused = true;
            current->deadline = now + GRACE;
        }
        if (now >= current->deadline) {
            if (!current->expired) current->expired_at = now;
            current->expired = true;
            lua_sethook(dog.running, on_instruction, LUA_MASKCOUNT, 1); /* made to be called from a signal */
        }
        set_timer(current->expired ? now + REPEAT : current->deadline);
    }
    errno = saved;
}

/* The timer is left to ring for guards that are long gone, so that most calls cost no system call. */
static void watch_over(guard *current) {
    dog.innermost = current;
    if (current && current->deadline < dog.rings_at) {
        uint64_t now = uv_hrtime();
        set_timer(current->deadline > now ? current->deadline : now);
    }
}

static void switch_to(lua_State *thread) {
    dog.running = thread;
    if (is_expired()) lua_sethook(thread, on_instruction, LUA_MASKCOUNT, 1);
}

static void enter(guard *current, double budget) {
    bool limited = isfinite(budget);
    *current = (guard){.budget = budget, .outer = dog.innermost, .was_restricted = memory_restrict(limited)};
    current->deadline = limited ? uv_hrtime() + (uint64_t)(budget * 1e9) : NEVER;
    watch_over(current);
}

/* A script that was stopped has failed, whatever it made of the error. Pushes its fault and returns true if so. */
static bool leave(lua_State *L, guard *current) {
    watch_over(current->outer);
    switch_to(L);
    memory_restrict(current->was_restricted);
    if (!current->stopped) return false;
    lua_rawgetp(L, LUA_REGISTRYINDEX, current);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, current);
    return true;
}

static int describe_error(lua_State *L) {
    lua_State *thread = lua_tothread(L, 2);
    if (lua_isstring(L, 1) || luaL_getmetafield(L, 1, "__tostring") != LUA_TNIL) luaL_tolstring(L, 1, NULL);
    else lua_pushfstring(L, "an error was raised with a %s value", luaL_typename(L, 1));
    make_fault(L, thread ? thread : L, NULL);
    return 1;
}

/* Turns what a failed call left on top of the stack into a fault, unless it is one. */
static int finish_fault(lua_State *L, lua_State *thread, int status) {
    if (status != LUA_ERRMEM && lua_istable(L, -1)) return 1;
    bool restricted = memory_restrict(false);
    if (status == LUA_ERRMEM) memory_recover(L);
    make_fault(L, thread, status == LUA_ERRMEM ? "memory" : NULL);
    memory_restrict(restricted);
    return 1;
}

static int call_guarded(lua_State *L) {
    double budget = luaL_checknumber(L, 1);
    luaL_checkany(L, 2);
    lua_pushcfunction(L, describe_error);
    lua_replace(L, 1);

    guard current;
    enter(&current, budget);
    switch_to(L);
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1);
    if (!lua_checkstack(L, LUA_MINSTACK)) lua_settop(L, 1);
    if (leave(L, &current)) return 1;
    if (status != LUA_OK) return finish_fault(L, NULL, status);
    lua_pushnil(L);
    lua_replace(L, 1);
    return lua_gettop(L);
}

static int resume_guarded(lua_State *L) {
    double budget = luaL_checknumber(L, 1);
    luaL_checktype(L, 2, LUA_TTHREAD);
    lua_State *thread = lua_tothread(L, 2);
    int count = lua_gettop(L) - 2;
    luaL_argcheck(L, lua_checkstack(thread, count), 2, "too many arguments");
    lua_xmove(L, thread, count);

    guard current;
    enter(&current, budget);
    switch_to(thread);
    int status = lua_resume(thread, L, count, &count);
    bool failed = status != LUA_OK && status != LUA_YIELD;
    switch_to(L);
    if (failed) lua_xmove(thread, L, 1);
    if (failed && status != LUA_ERRMEM && !current.stopped) {
        lua_pushcfunction(L, describe_error);
        lua_insert(L, -2);
        lua_pushvalue(L, 2);
        if (lua_pcall(L, 2, 1, 0) != LUA_OK) lua_pushnil(L);
    }
    if (leave(L, &current)) return 1;
    if (failed) return finish_fault(L, thread, status);
    luaL_checkstack(L, count + 1, "too many results");
    lua_pushnil(L);
    lua_xmove(thread, L, count);
    return count + 1;
}

static int call_unmetered(lua_State *L) {
    luaL_checkany(L, 1);
    guard *current = dog.innermost;
    bool metered = current && current->deadline != NEVER;
    uint64_t began = uv_hrtime(), deadline = metered ? current->deadline : NEVER;
    if (metered) current->deadline = NEVER;
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    if (metered) current->deadline = deadline + (uv_hrtime() - began);
    watch_over(current);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int check_budget(lua_State *L) { return is_expired() ? stop_script(L) : 0; }

/* Calls the first upvalue, one of Lua's own functions that run `thread`. */
static int run_thread(lua_State *L, lua_State *thread) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    switch_to(thread);
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    switch_to(L);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int run_first_argument(lua_State *L) {
    luaL_argexpected(L, lua_isthread(L, 1), 1, "coroutine");
    return run_thread(L, lua_tothread(L, 1));
}

static int run_wrapped(lua_State *L) { return run_thread(L, lua_tothread(L, lua_upvalueindex(2))); }

static int wrap(lua_State *L) {
    lua_tocfunction(L, lua_upvalueindex(1))(L);
    lua_getupvalue(L, -1, 1);
    lua_pushcclosure(L, run_wrapped, 2);
    return 1;
}

/* Hooks are off while an error from a hook is handled, so a script's message handler is not given that one. */
static int handle_message(lua_State *L) {
    if (is_expired()) return 1;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 1);
    return 1;
}

static int call_with_handler(lua_State *L) {
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, handle_message, 1);
    lua_replace(L, 2);
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static void replace(lua_State *L, const char *library, const char *name, lua_CFunction replacement) {
    lua_getglobal(L, library);
    lua_getfield(L, -1, name);
    lua_pushcclosure(L, replacement, 1);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

void open_watchdog(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"call", call_guarded},
        {"resume", resume_guarded},
        {"unmetered", call_unmetered},
        {"check_budget", check_budget},
        {NULL, NULL},
    };
    struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    if (sigaction(SIGRTMIN, &action, NULL) != 0 || timer_create(CLOCK_MONOTONIC, &event, &dog.timer) != 0)
        luaL_error(L, "cannot make the watchdog's timer: %s", strerror(errno));
    dog.running = L;

    luaL_setfuncs(L, functions, 0);
    replace(L, LUA_COLIBNAME, "resume", run_first_argument);
    replace(L, LUA_COLIBNAME, "close", run_first_argument);
    replace(L, LUA_COLIBNAME, "wrap", wrap);
    replace(L, LUA_GNAME, "xpcall", call_with_handler);
}
