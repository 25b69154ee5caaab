/* `gait.native`: what the program's Lua half needs of the operating system. Each file adds its own functions to that
 * table, and scripts/gait/annotations/native.lua describes them. There is one loop and one Lua state to a process.
 */
#ifndef GAIT_SERVER_NATIVE_H
#define GAIT_SERVER_NATIVE_H

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <uv.h>

/* Each takes the table `gait.native` on top of the stack, and leaves it there. */
void open_connection(lua_State *L);
void open_crowd(lua_State *L);
void open_files(lua_State *L);
void open_http(lua_State *L);
void open_inputs(lua_State *L);
void open_journal(lua_State *L);
void open_json_read(lua_State *L);
void open_json_write(lua_State *L);
void open_levels(lua_State *L);
void open_listener(lua_State *L);
void open_loop(lua_State *L);
void open_luv(lua_State *L);
void open_memory(lua_State *L);
void open_nats(lua_State *L);
void open_notices(lua_State *L);
void open_output(lua_State *L);
void open_save_encode(lua_State *L);
void open_save_lock(lua_State *L);
void open_signals(lua_State *L);
void open_survey(lua_State *L);
void open_system(lua_State *L);
void open_systemd(lua_State *L);
void open_paths(lua_State *L);
void open_players(lua_State *L);
void open_recording(lua_State *L);
void open_region(lua_State *L);
void open_terminal(lua_State *L);
void open_text(lua_State *L);
void open_view(lua_State *L);
void open_watchdog(lua_State *L);

/* A state with the standard libraries, `gait`, `gait.host` and `gait.native`, and with `gait.root` in its registry:
 * the folder from which the program's own Lua files are loaded. */
lua_State *state_create(const char *root);
void state_destroy(lua_State *L);

/* Chunks of the program's own Lua have names that start with this. The watchdog lets them finish what they do. */
#define OWN_CHUNK_PREFIX "=gait."

/* The loop is uv_default_loop(), and its callbacks run on the main thread of the Lua state. */
lua_State *loop_state(void);

/* Calls the function under `arguments` from a callback of the loop. On an error it logs, and leaves no results. */
bool loop_call(int arguments, int results);

/* Makes the loop take a turn soon. Any thread may call it. */
void loop_wake(void);

/* Closes every handle that is still open, and waits for them. */
void loop_close(void);

/* Makes a write to a closed pipe, or past the limit on a file's size, fail instead of ending the process. */
void signals_survive_failed_writes(void);

/* Whether the handle is one of those that hold the server's signals, and so must stay open. */
bool signals_own(const uv_handle_t *handle);

/* Queues a script's error or warning for the log. Any thread may call it, and so may the collector. */
void notice_post(bool is_error, const char *text);

/* Sends the state's warnings to the log. */
void notice_warnings(lua_State *L);

/* Makes the timer that enforces budgets, which a forked process does not inherit. Raises if it cannot. */
void watchdog_make_timer(lua_State *L);

/* Takes over a client that waits at `listener`, and pushes its connection; or returns false. */
bool connection_accept(lua_State *L, uv_stream_t *listener);
void connection_abort_all(void);

/* Whether the other end is known to be closed, and not merely done with sending. */
bool peer_has_closed(const uv_tcp_t *connection);

/* Tells the players that the server has stopped, and closes their sockets. */
void players_close(void);

/* Closes the connection to NATS, if there is one. */
void zones_close(void);

/* Closes the viewer's sockets, if it was started. */
void view_close(void);

/* Writes to standard output or error, or queues what a reader is not ready for. */
void output_write(int descriptor, const char *text, size_t size);
void output_close(void);

/* Writes an error to the log without the help of Lua. */
void output_report(const char *message);

void *memory_allocate(void *context, void *block, size_t old_size, size_t size);

/* Says whether a script is running, to which the memory limit applies. Returns what was said before. */
bool memory_restrict(bool script);

/* After a script ran out: frees what it can, and leaves other scripts a little room if the memory is still held. */
void memory_recover(lua_State *L);

/* Registers the metatable of a kind of userdata. `destroy` is its __gc, or NULL. */
static inline void define_metatable(lua_State *L, const char *name, const luaL_Reg *methods, lua_CFunction destroy) {
    luaL_newmetatable(L, name);
    lua_newtable(L);
    luaL_setfuncs(L, methods, 0);
    lua_setfield(L, -2, "__index");
    if (destroy) {
        lua_pushcfunction(L, destroy);
        lua_setfield(L, -2, "__gc");
    }
    lua_pop(L, 1);
}

/* Returns `nil, message`, as a Lua function does when the outside world fails. */
static inline int push_failure(lua_State *L, const char *message) {
    luaL_pushfail(L);
    lua_pushstring(L, message);
    return 2;
}

#endif
