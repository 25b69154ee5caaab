/* The event loop. Before each sleep it gives Lua a turn, which says when it wants the next.
 *
 * libuv's timers count whole milliseconds from a cached time, so the wake-up is a timerfd on an absolute deadline.
 */
#include "native.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static struct {
    lua_State *state;
    uv_prepare_t before_sleep;
    uv_poll_t alarm;
    int alarm_descriptor, turn;
    double alarm_time;
    uv_async_t wake;
    pthread_mutex_t wake_lock;
    bool can_wake;
} loop = {.alarm_descriptor = -1, .wake_lock = PTHREAD_MUTEX_INITIALIZER};

lua_State *loop_state(void) { return loop.state; }

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int add_traceback(lua_State *L) {
    luaL_traceback(L, L, lua_pushfstring(L, "gait: internal error: %s", luaL_tolstring(L, 1, NULL)), 1);
    return 1;
}

bool loop_call(int arguments, int results) {
    lua_State *L = loop.state;
    int handler = lua_gettop(L) - arguments;
    lua_pushcfunction(L, add_traceback);
    lua_insert(L, handler);
    bool ok = lua_pcall(L, arguments, results, handler) == LUA_OK;
    lua_remove(L, handler);
    if (!ok) {
        output_report(lua_tostring(L, -1));
        lua_pop(L, 1);
    }
    return ok;
}

/* The alarm is never read: one that has rung keeps the loop from sleeping until it is set to a later time. */
static void set_alarm(double time) {
    if (time == loop.alarm_time) return;
    loop.alarm_time = time;
    time_t seconds = (time_t)time;
    struct itimerspec when = {.it_value = {seconds, (long)((time - (double)seconds) * 1e9)}};
    if (seconds == 0) when.it_value.tv_nsec = 1; /* all zeros would turn it off */
    timerfd_settime(loop.alarm_descriptor, TFD_TIMER_ABSTIME, &when, NULL);
}

static void on_alarm(uv_poll_t *alarm, int status, int events) { (void)alarm, (void)status, (void)events; }

static void take_turn(uv_prepare_t *handle) {
    const double retry = 0.001;
    lua_State *L = loop.state;
    lua_rawgeti(L, LUA_REGISTRYINDEX, loop.turn);
    if (!loop_call(0, 1)) {
        set_alarm(now() + retry);
        return;
    }
    if (lua_isnil(L, -1)) uv_stop(handle->loop);
    else set_alarm(lua_tonumber(L, -1));
    lua_pop(L, 1);
}

static int prepare_loop(lua_State *L) {
    uv_loop_t *events = uv_default_loop();
    if (events) loop.alarm_descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (loop.alarm_descriptor < 0) return push_failure(L, strerror(errno));
    loop.alarm_time = -1;
    uv_poll_init(events, &loop.alarm, loop.alarm_descriptor);
    uv_prepare_init(events, &loop.before_sleep);
    loop.can_wake = uv_async_init(events, &loop.wake, NULL) == 0;
    lua_pushboolean(L, true);
    return 1;
}

static int run(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    luaL_argcheck(L, loop.alarm_descriptor >= 0 && !loop.turn, 1, "the loop is running, or has not been prepared");
    lua_settop(L, 1);
    loop.turn = luaL_ref(L, LUA_REGISTRYINDEX);
    uv_poll_start(&loop.alarm, UV_READABLE, on_alarm);
    uv_prepare_start(&loop.before_sleep, take_turn);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    uv_prepare_stop(&loop.before_sleep);
    uv_poll_stop(&loop.alarm);
    luaL_unref(L, LUA_REGISTRYINDEX, loop.turn);
    loop.turn = 0;
    return 0;
}

void loop_wake(void) {
    pthread_mutex_lock(&loop.wake_lock);
    if (loop.can_wake) uv_async_send(&loop.wake);
    pthread_mutex_unlock(&loop.wake_lock);
}

static int push_now(lua_State *L) {
    lua_pushnumber(L, now());
    return 1;
}

static int time_of_day(lua_State *L) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    lua_pushinteger(L, time.tv_sec);
    lua_pushinteger(L, time.tv_nsec / 1000000);
    return 2;
}

static void close_handle(uv_handle_t *handle, void *context) {
    (void)context;
    if (!uv_is_closing(handle) && !signals_own(handle)) uv_close(handle, NULL);
}

void loop_close(void) {
    /* A callback that is cancelled here may open another handle. */
    const int max_rounds = 100;
    uv_loop_t *events = uv_default_loop();
    if (!events) return;
    pthread_mutex_lock(&loop.wake_lock);
    loop.can_wake = false;
    pthread_mutex_unlock(&loop.wake_lock);
    for (int round = 0; round < max_rounds; round++) {
        uv_walk(events, close_handle, NULL);
        if (!uv_run(events, UV_RUN_ONCE)) break;
    }
    if (loop.alarm_descriptor >= 0) close(loop.alarm_descriptor);
}

void open_loop(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"prepare_loop", prepare_loop}, {"run", run}, {"now", push_now}, {"time_of_day", time_of_day}, {NULL, NULL},
    };
    loop.state = L;
    luaL_setfuncs(L, functions, 0);
    open_notices(L);
    open_signals(L);
}
