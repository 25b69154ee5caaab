/* Runs scripts within a budget of time and memory.
 *
 * The budget is the processor time that Lua uses, so neither a busy machine nor one slow call into C spends it.
 * A standing count hook would double Lua's run time. So while a call lasts, a timer's signal sets a hook now and then
 * on the coroutine that is running. The hook fires at Lua's next instruction, takes a sample of the time used, and
 * removes itself. Once the budget is spent it stays, and every instruction raises, which no pcall can outlast.
 */
#include "native.h"

#include <errno.h>
#include <lualib.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define NEVER UINT64_MAX
#define MILLISECOND 1000000ull
#define REPEAT (10 * MILLISECOND)      /* in case the script replaces the hook */
#define OWN_GRACE (1000 * MILLISECOND) /* that the program's own Lua gets, to reach a line of the script */

enum {
    SAMPLES_PER_BUDGET = 20,
    /* A sample comes late only if Lua was in one call into C all that time. Such a call counts as a tenth of the
     * budget at most: one is forgiven, and an endless loop of them is still stopped. */
    SLOW_CALLS_PER_BUDGET = 10,
    /* Calls that sleep use no processor time, but they hold up the server too. They may take this many budgets in all,
     * of which no one call counts as more than one. */
    BUDGETS_ASLEEP = 10,
};

/* The empty chunk that the module runs between the ticks of a long step, so that a hook can fire. */
#define BETWEEN_STEPS "=step"

/* Times are in nanoseconds. */
typedef struct usage {
    uint64_t time, processor_time;
    long sleeps;
} usage;

typedef struct guard {
    uint64_t budget, used, asleep;
    volatile uint64_t next_sample; /* NEVER while there is no limit */
    usage last;                    /* all zeros until the first sample, so that a short call costs no system call */
    uint64_t expired_at;
    volatile sig_atomic_t expired;
    bool stopped, was_restricted; /* the fault of a stopped guard is in the registry, under its address */
    struct guard *outer;
} guard;

static struct {
    timer_t timer;
    volatile uint64_t rings_at;
    guard *volatile innermost;
    lua_State *volatile running;
    volatile sig_atomic_t wants_sample;
    struct {
        lua_State *thread;
        lua_Hook hook;
        int mask, count;
    } displaced; /* a script's own hook, such as a debugger's, which is put back after the sample */
} dog = {.rings_at = NEVER};

/* Lua leaves hooks off for good on a coroutine that an error from a hook has ended. Nothing could stop its `__close`
 * handlers, so such a coroutine is marked, and never closed. A new coroutine copies the main thread's mark. */
static bool *was_stopped(lua_State *thread) { return lua_getextraspace(thread); }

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
    if (L != loop_state()) *was_stopped(L) = true;
    if (!current->stopped) {
        uint64_t limit = current->budget * (current->used >= current->budget ? 1 : BUDGETS_ASLEEP);
        lua_pushfstring(L, "%sstopped after %d ms without finishing or waiting", push_place(L, L),
                        (int)(limit / MILLISECOND));
        make_fault(L, L, "time");
        lua_rawsetp(L, LUA_REGISTRYINDEX, current);
        current->stopped = true;
    }
    lua_rawgetp(L, LUA_REGISTRYINDEX, current);
    lua_getfield(L, -1, "message");
    return lua_error(L);
}

static uint64_t processor_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t at_most(uint64_t value, uint64_t limit) { return value < limit ? value : limit; }

/* Charges the time since the last sample to the call in hand, and to the calls that it is part of. */
static void take_sample(void) {
    struct rusage counts;
    getrusage(RUSAGE_THREAD, &counts);
    usage now = {uv_hrtime(), processor_time(), counts.ru_nvcsw};
    for (guard *each = dog.innermost; each; each = each->outer) {
        if (each->next_sample == NEVER || each->expired) continue;
        if (each->last.time) {
            uint64_t used = now.processor_time - each->last.processor_time, passed = now.time - each->last.time;
            each->used += at_most(used, each->budget / SLOW_CALLS_PER_BUDGET);
            /* Waiting for a turn on a busy machine is no sleep: the kernel counts it as an involuntary switch. */
            if (now.sleeps != each->last.sleeps && passed > used) each->asleep += at_most(passed - used, each->budget);
        }
        each->last = now;
        each->expired_at = now.time;
        each->expired = each->used >= each->budget || each->asleep >= BUDGETS_ASLEEP * each->budget;
    }
}

static void on_instruction(lua_State *L, lua_Debug *frame) {
    if (dog.wants_sample) {
        dog.wants_sample = false;
        take_sample();
    }
    if (!is_expired()) {
        bool had_own = L == dog.displaced.thread;
        lua_sethook(L, had_own ? dog.displaced.hook : NULL, had_own ? dog.displaced.mask : 0, dog.displaced.count);
        if (had_own) dog.displaced.thread = NULL;
        return;
    }
    /* Stopping the program's own Lua halfway could leave its tables half changed. */
    lua_getinfo(L, "S", frame);
    if (!is_own(frame) || uv_hrtime() > dog.innermost->expired_at + OWN_GRACE) stop_script(L);
}

/* Lua's functions for hooks are made to be called from a signal handler. */
static void set_hook(lua_State *thread) {
    lua_Hook hook = lua_gethook(thread);
    if (hook && hook != on_instruction) {
        dog.displaced.thread = thread;
        dog.displaced.hook = hook;
        dog.displaced.mask = lua_gethookmask(thread);
        dog.displaced.count = lua_gethookcount(thread);
    }
    lua_sethook(thread, on_instruction, LUA_MASKCOUNT, 1);
}

static void on_timer(int number) {
    (void)number;
    int saved = errno;
    guard *current = dog.innermost;
    dog.rings_at = NEVER;
    if (current && current->next_sample != NEVER) {
        uint64_t now = uv_hrtime();
        if (now >= current->next_sample) {
            current->next_sample = now + (current->expired ? REPEAT : current->budget / SAMPLES_PER_BUDGET);
            dog.wants_sample = true;
            set_hook(dog.running);
        }
        set_timer(current->next_sample);
    }
    errno = saved;
}

/* The timer is left to ring for guards that are long gone, so that most calls cost no system call. */
static void watch_over(guard *current) {
    dog.innermost = current;
    if (current && current->next_sample < dog.rings_at) {
        uint64_t now = uv_hrtime();
        set_timer(current->next_sample > now ? current->next_sample : now);
    }
}

static void switch_to(lua_State *thread) {
    dog.running = thread;
    if (dog.wants_sample || is_expired()) set_hook(thread);
}

static void enter(guard *current, double seconds) {
    bool limited = isfinite(seconds);
    *current = (guard){.next_sample = NEVER, .outer = dog.innermost, .was_restricted = memory_restrict(limited)};
    if (limited) {
        current->budget = (uint64_t)llround(seconds * 1e9);
        current->next_sample = uv_hrtime() + current->budget / SAMPLES_PER_BUDGET;
    }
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
    uint64_t next_sample = current ? current->next_sample : NEVER;
    if (current) current->next_sample = NEVER;
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    if (current) {
        current->last = (usage){0};
        current->next_sample = next_sample;
    }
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

static int resume(lua_State *L) {
    luaL_argexpected(L, lua_isthread(L, 1), 1, "coroutine");
    return run_thread(L, lua_tothread(L, 1));
}

static bool can_close(lua_State *thread) { return !*was_stopped(thread) || lua_status(thread) <= LUA_YIELD; }

static int close_thread(lua_State *L) {
    luaL_argexpected(L, lua_isthread(L, 1), 1, "coroutine");
    if (can_close(lua_tothread(L, 1))) return run_thread(L, lua_tothread(L, 1));
    lua_pushboolean(L, false);
    lua_pushliteral(L, "the coroutine was stopped for using up its budget");
    return 2;
}

/* What `coroutine.wrap` returns. It differs from Lua's own only in that it does not close a stopped coroutine. */
static int resume_wrapped(lua_State *L) {
    lua_State *thread = lua_tothread(L, lua_upvalueindex(2));
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_insert(L, 1);
    int results = run_thread(L, thread);
    if (lua_toboolean(L, 1)) return results - 1;

    int status = lua_status(thread);
    if (status > LUA_YIELD && can_close(thread)) {
        /* Resuming moved the error here and left a copy there, which the `__close` handlers get and may replace. */
        switch_to(thread);
        status = lua_resetthread(thread);
        switch_to(L);
        lua_xmove(thread, L, 1);
    }
    if (status != LUA_ERRMEM && lua_type(L, -1) == LUA_TSTRING) {
        luaL_where(L, 1);
        lua_insert(L, -2);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

/* Its upvalue is Lua's own `coroutine.resume`. */
static int wrap(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_State *thread = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, thread, 1);
    lua_pushcclosure(L, resume_wrapped, 2);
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

/* The replacement gets Lua's own function called `original` as its upvalue. */
static void replace(lua_State *L, const char *library, const char *name, lua_CFunction replacement,
                    const char *original) {
    lua_getglobal(L, library);
    lua_getfield(L, -1, original);
    lua_pushcclosure(L, replacement, 1);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

static int push_processor_time(lua_State *L) {
    lua_pushnumber(L, (double)processor_time() * 1e-9);
    return 1;
}

void watchdog_make_timer(lua_State *L) {
    struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    if (sigaction(SIGRTMIN, &action, NULL) != 0 || timer_create(CLOCK_MONOTONIC, &event, &dog.timer) != 0)
        luaL_error(L, "cannot make the watchdog's timer: %s", strerror(errno));
    dog.rings_at = NEVER;
}

void open_watchdog(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"call", call_guarded},
        {"resume", resume_guarded},
        {"unmetered", call_unmetered},
        {"check_budget", check_budget},
        {"processor_time", push_processor_time},
        {NULL, NULL},
    };
    watchdog_make_timer(L);
    dog.running = L;
    *was_stopped(L) = false;

    luaL_setfuncs(L, functions, 0);
    replace(L, LUA_COLIBNAME, "wrap", wrap, "resume");
    replace(L, LUA_COLIBNAME, "resume", resume, "resume");
    replace(L, LUA_COLIBNAME, "close", close_thread, "close");
    replace(L, LUA_GNAME, "xpcall", call_with_handler, "xpcall");
}
