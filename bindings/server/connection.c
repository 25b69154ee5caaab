/* One client's socket. Lua pulls lines when it is ready for them, so a client that floods waits in the kernel. */
#include "lines.h"
#include "native.h"

#include <fcntl.h>
#include <sys/queue.h>

#define CONNECTION "gait.connection"

enum { READ_AHEAD = 64 * 1024, KEEPALIVE_SECONDS = 30 };

typedef struct connection {
    uv_tcp_t socket;
    uv_write_t write;
    line_reader reader;
    buffer queued, sending;
    int reference; /* keeps the userdata until the socket is closed */
    bool reading, finishing, unflushed;
    LIST_ENTRY(connection) among_all, among_unflushed;
} connection;

static LIST_HEAD(, connection) all, unflushed;

static uv_stream_t *stream_of(connection *client) { return (uv_stream_t *)&client->socket; }
static bool is_closed(connection *client) { return uv_is_closing((uv_handle_t *)&client->socket); }

/* Tells Lua that there is input or that the connection is closed, or only that there is room for output. */
static void notify(connection *client, bool only_sent) {
    lua_State *L = loop_state();
    lua_rawgeti(L, LUA_REGISTRYINDEX, client->reference);
    bool is_heard = lua_getiuservalue(L, -1, 1) == LUA_TFUNCTION;
    lua_pushboolean(L, only_sent);
    if (is_heard) loop_call(1, 0);
    else lua_pop(L, 2);
    lua_pop(L, 1);
}

static void on_closed(uv_handle_t *handle) {
    connection *client = handle->data;
    buffer_free(&client->reader.input);
    buffer_free(&client->queued);
    buffer_free(&client->sending);
    notify(client, false);
    luaL_unref(loop_state(), LUA_REGISTRYINDEX, client->reference);
}

static void abort_connection(connection *client) {
    if (is_closed(client)) return;
    LIST_REMOVE(client, among_all);
    if (client->unflushed) LIST_REMOVE(client, among_unflushed);
    uv_close((uv_handle_t *)&client->socket, on_closed);
}

static void flush_soon(connection *client) {
    if (client->unflushed || is_closed(client)) return;
    client->unflushed = true;
    LIST_INSERT_HEAD(&unflushed, client, among_unflushed);
}

static void lend_block(uv_handle_t *handle, size_t suggested, uv_buf_t *block) {
    (void)handle, (void)suggested;
    static char shared[READ_AHEAD];
    *block = uv_buf_init(shared, sizeof shared);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *block) {
    connection *client = stream->data;
    if (size == UV_EOF) {
        client->reader.ended = true;
        if (client->finishing) flush_soon(client);
    } else if (size < 0 || (!client->finishing && !buffer_append(&client->reader.input, block->base, (size_t)size))) {
        abort_connection(client);
        return;
    }
    if (client->finishing ? size == READ_AHEAD : client->reader.input.size >= READ_AHEAD) {
        uv_read_stop(stream);
        client->reading = false;
        if (client->finishing) flush_soon(client);
    }
    if (size != 0) notify(client, false);
}

static void keep_reading(connection *client) {
    if (client->reading || client->reader.ended) return;
    client->reading = true;
    if (uv_read_start(stream_of(client), lend_block, on_read) != 0) abort_connection(client);
}

static void on_written(uv_write_t *write, int status) {
    connection *client = write->handle->data;
    buffer_free(&client->sending);
    if (status < 0) abort_connection(client);
    else flush_soon(client);
}

/* Closing with input unread would reset the connection, and the client could lose its last replies. So the socket
 * says that it has no more, and drops what comes until the client closes too. */
static void say_goodbye(connection *client) {
    uv_os_fd_t descriptor;
    if (client->reader.ended || uv_fileno((uv_handle_t *)&client->socket, &descriptor) != 0) {
        abort_connection(client);
        return;
    }
    shutdown(descriptor, SHUT_WR);
    keep_reading(client);
}

static int send_queued(connection *client) {
    uv_buf_t block = uv_buf_init(buffer_bytes(&client->queued), (unsigned)client->queued.size);
    int sent = uv_try_write(stream_of(client), &block, 1);
    if (sent < 0 && sent != UV_EAGAIN) return sent;
    if (sent > 0) buffer_take(&client->queued, (size_t)sent);
    if (client->queued.size == 0) return 0;
    client->sending = client->queued;
    client->queued = (buffer){0};
    block = uv_buf_init(buffer_bytes(&client->sending), (unsigned)client->sending.size);
    return uv_write(&client->write, stream_of(client), &block, 1, on_written);
}

static void flush(connection *client) {
    if (client->sending.size > 0) return;
    if (client->queued.size > 0 && send_queued(client) != 0) abort_connection(client);
    else if (client->sending.size > 0) return;
    else if (client->finishing) say_goodbye(client);
    else notify(client, true);
}

static int flush_all(lua_State *L) {
    (void)L;
    while (!LIST_EMPTY(&unflushed)) {
        connection *client = LIST_FIRST(&unflushed);
        LIST_REMOVE(client, among_unflushed);
        client->unflushed = false;
        flush(client);
    }
    return 0;
}

static connection *check_connection(lua_State *L) { return luaL_checkudata(L, 1, CONNECTION); }

static int on_change(lua_State *L) {
    check_connection(L);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, 1);
    return 0;
}

static int read_line(lua_State *L) {
    static const char *const reasons[] = {
        [LINE_TOO_LONG] = "too long", [LINE_HTTP] = "http", [LINE_UTF16] = "utf-16", [LINE_END] = "end"};
    connection *client = check_connection(L);
    size_t limit = (size_t)luaL_checkinteger(L, 2), size = 0;
    if (is_closed(client) || client->finishing) return 0;
    const char *line = NULL;
    line_status status = line_read(&client->reader, limit, &line, &size);
    if (status == LINE_READY) {
        lua_pushlstring(L, line, size);
        return 1;
    }
    if (status == LINE_INCOMPLETE) keep_reading(client);
    push_failure(L, reasons[status]);
    lua_pushlstring(L, line, status == LINE_TOO_LONG);
    return 3;
}

static int send_text(lua_State *L) {
    connection *client = check_connection(L);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    if (is_closed(client) || client->finishing) return 0;
    if (buffer_append(&client->queued, text, size)) flush_soon(client);
    else abort_connection(client);
    return 0;
}

static int unsent(lua_State *L) {
    connection *client = check_connection(L);
    lua_pushinteger(L, (lua_Integer)client->queued.size + (lua_Integer)client->sending.size);
    return 1;
}

static int finish(lua_State *L) {
    connection *client = check_connection(L);
    client->finishing = true;
    flush_soon(client);
    return 0;
}

static int abort_now(lua_State *L) {
    abort_connection(check_connection(L));
    return 0;
}

/* Closes the connection but not its socket, and returns a descriptor for another owner. */
static int detach(lua_State *L) {
    connection *client = check_connection(L);
    uv_os_fd_t own;
    int copy = uv_fileno((uv_handle_t *)&client->socket, &own) == 0 ? fcntl(own, F_DUPFD_CLOEXEC, 0) : -1;
    abort_connection(client);
    lua_pushinteger(L, copy);
    return copy >= 0;
}

static int closed(lua_State *L) {
    lua_pushboolean(L, is_closed(check_connection(L)));
    return 1;
}

/* A socket that is neither read nor written gets no event when its client goes. */
static int probe(lua_State *L) {
    connection *client = check_connection(L);
    bool is_read = client->reading && !client->reader.ended;
    if (!is_closed(client) && !is_read && peer_has_closed(&client->socket)) abort_connection(client);
    return 0;
}

bool connection_accept(lua_State *L, uv_stream_t *listener) {
    connection *client = lua_newuserdatauv(L, sizeof *client, 1);
    *client = (connection){.socket.data = client};
    luaL_setmetatable(L, CONNECTION);
    lua_pushvalue(L, -1);
    client->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    uv_tcp_init(listener->loop, &client->socket);
    LIST_INSERT_HEAD(&all, client, among_all);
    if (uv_accept(listener, stream_of(client)) != 0) {
        abort_connection(client);
        lua_pop(L, 1);
        return false;
    }
    uv_tcp_nodelay(&client->socket, true);
    uv_tcp_keepalive(&client->socket, true, KEEPALIVE_SECONDS);
    keep_reading(client);
    return true;
}

void connection_abort_all(void) {
    while (!LIST_EMPTY(&all)) abort_connection(LIST_FIRST(&all));
}

void open_connection(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"on_change", on_change}, {"read_line", read_line}, {"send", send_text}, {"unsent", unsent}, {"finish", finish},
        {"abort", abort_now},     {"closed", closed},       {"probe", probe},    {"detach", detach}, {NULL, NULL},
    };
    define_metatable(L, CONNECTION, methods, NULL);
    lua_pushcfunction(L, flush_all);
    lua_setfield(L, -2, "flush_connections");
}
