/* The signals that stop the server, and those that must not.
 *
 * A script may listen for any signal through luv. libuv replaces a signal's action when its first handle for that
 * signal starts, and resets it when the last one stops. So the server holds a handle of its own for each signal that
 * it relies on, for as long as the process lives, and a script's handles come and go without effect on it.
 */
#include "native.h"

#include <signal.h>

/* Nanoseconds after which a second stop signal kills. Tools such as `timeout` send two at once and mean one. */
#define PATIENCE 1000000000ull

static const int HELD[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
enum { HELD_COUNT = sizeof HELD / sizeof *HELD };

static struct {
    uv_signal_t handles[HELD_COUNT];
    void (*tell_libuv)(int);
    volatile sig_atomic_t stopped_by;
    volatile uint64_t stopped_at;
} signals;

static void do_nothing(int number) { (void)number; }

/* A handler that does nothing is reset by exec, whereas every child process would inherit SIG_IGN. */
void signals_survive_failed_writes(void) {
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

bool signals_own(const uv_handle_t *handle) { return handle->data == &signals; }

static void note_stop(int number) {
    if (signals.stopped_by) return;
    signals.stopped_at = uv_hrtime();
    signals.stopped_by = number;
}

/* This is a real handler, and no callback of the loop, so that a second signal kills even if the loop hangs. */
static void on_stop_signal(int number) {
    if (signals.stopped_by && uv_hrtime() - signals.stopped_at > PATIENCE) {
        signal(number, SIG_DFL);
        raise(number);
    }
    note_stop(number);
    signals.tell_libuv(number);
}

static void find_hangup_listener(uv_handle_t *handle, void *found) {
    bool is_listening = handle->type == UV_SIGNAL && uv_is_active(handle) && !signals_own(handle);
    if (is_listening && ((uv_signal_t *)handle)->signum == SIGHUP) *(bool *)found = true;
}

/* Many servers take SIGHUP as an order to read their settings again, so a script that listens for it keeps it. */
static void on_signal(uv_signal_t *handle, int number) {
    if (number != SIGHUP) return;
    bool is_taken = false;
    uv_walk(handle->loop, find_hangup_listener, &is_taken);
    if (!is_taken) note_stop(number);
}

static int trap_signals(lua_State *L) {
    if (signals.tell_libuv) return luaL_error(L, "the signals have been trapped already");
    for (int i = 0; i < HELD_COUNT; i++) {
        struct sigaction action;
        sigaction(HELD[i], NULL, &action);
        if (HELD[i] == SIGHUP && action.sa_handler == SIG_IGN) continue; /* as under nohup */

        uv_signal_t *handle = &signals.handles[i];
        int status = uv_signal_init(uv_default_loop(), handle);
        handle->data = &signals;
        if (status == 0) status = uv_signal_start(handle, on_signal, HELD[i]);
        if (status != 0) return luaL_error(L, "cannot handle signals: %s", uv_strerror(status));
        uv_unref((uv_handle_t *)handle);
        if (HELD[i] != SIGINT && HELD[i] != SIGTERM) continue;

        sigaction(HELD[i], NULL, &action);
        signals.tell_libuv = action.sa_handler;
        action.sa_handler = on_stop_signal;
        sigaction(HELD[i], &action, NULL);
    }
    return 0;
}

static int interrupted(lua_State *L) {
    if (signals.stopped_by) lua_pushinteger(L, signals.stopped_by);
    else lua_pushnil(L);
    return 1;
}

void open_signals(lua_State *L) {
    static const luaL_Reg functions[] = {{"trap_signals", trap_signals}, {"interrupted", interrupted}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
