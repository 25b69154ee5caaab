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
void open_inputs(lua_State *L);
void open_journal(lua_State *L);
void open_json_read(lua_State *L);
void open_json_write(lua_State *L);
void open_listener(lua_State *L);
void open_loop(lua_State *L);
void open_luv(lua_State *L);
void open_memory(lua_State *L);
void open_output(lua_State *L);
void open_survey(lua_State *L);
void open_system(lua_State *L);
void open_paths(lua_State *L);
void open_recording(lua_State *L);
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

/* Closes every handle that is still open, and waits for them. */
void loop_close(void);

/* Takes over a client that waits at `listener`, and pushes its connection; or returns false. */
bool connection_accept(lua_State *L, uv_stream_t *listener);
void connection_abort_all(void);

/* Pushes the results of a transport's `read_line`, and returns their number. */
struct line_reader;
int push_next_line(lua_State *L, struct line_reader *reader, size_t limit, bool *incomplete);

/* Closes the viewer's sockets, if it was started. */
void view_close(void);

/* Writes to standard output or error, or queues what a reader is not ready for. */
void output_write(int descriptor, const char *text, size_t size);
void output_close(void);

void *memory_allocate(void *context, void *block, size_t old_size, size_t size);

/* Says whether a script is running, to which the memory limit applies. Returns what was said before. */
bool memory_restrict(bool script);

/* After a script ran out: frees what it can, and leaves other scripts a little room if the memory is still held. */
void memory_recover(lua_State *L);

/* Returns `nil, message`, as a Lua function does when the outside world fails. */
static inline int push_failure(lua_State *L, const char *message) {
    luaL_pushfail(L);
    lua_pushstring(L, message);
    return 2;
}

#endif
