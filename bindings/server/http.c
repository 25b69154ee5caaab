/* A small read-only HTTP server for health checks and metrics: libmicrohttpd, on the program's own loop.
 *
 * It listens on nothing. It is handed the clients that listener.c accepts, and asks Lua for each answer. A connection
 * carries one request and has a few seconds in all, so slow or silent clients cannot keep a health check out.
 */
#include "native.h"

#include <microhttpd.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_CLIENTS = 128,
    CLIENT_MEMORY = 16 * 1024, /* which bounds a request's head */
    CLIENT_MILLISECONDS = 5000,
};

static struct {
    struct MHD_Daemon *daemon;
    uv_poll_t events;
    uv_timer_t timer;
    int answer;
    struct client {
        int socket;
        uint64_t deadline;
    } clients[MAX_CLIENTS]; /* the oldest first */
    int count;
} http;

static void forget_client(int index) {
    http.count--;
    memmove(&http.clients[index], &http.clients[index + 1], (size_t)(http.count - index) * sizeof *http.clients);
}

/* libmicrohttpd sees the socket end, and closes it. Its own timeout would start again with every byte. */
static void dismiss_oldest(void) {
    shutdown(http.clients[0].socket, SHUT_RDWR);
    forget_client(0);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **own,
                          enum MHD_ConnectionNotificationCode change) {
    (void)context, (void)own;
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        if (http.count == MAX_CLIENTS) dismiss_oldest();
        http.clients[http.count++] = (struct client){socket, uv_now(http.timer.loop) + CLIENT_MILLISECONDS};
        return;
    }
    for (int i = 0; i < http.count; i++)
        if (http.clients[i].socket == socket) forget_client(i);
}

typedef struct request {
    struct MHD_Connection *connection;
    const char *method, *path;
    enum MHD_Result result;
} request;

static int ask_lua(lua_State *L) {
    request *asked = lua_touserdata(L, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, http.answer);
    lua_pushstring(L, asked->method);
    lua_pushstring(L, asked->path);
    lua_pushstring(L, MHD_lookup_connection_value(asked->connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST));
    lua_call(L, 3, 3);
    unsigned status = (unsigned)luaL_checkinteger(L, 2);
    size_t size;
    const char *body = luaL_checklstring(L, 3, &size), *type = luaL_optstring(L, 4, "text/plain; charset=utf-8");

    struct MHD_Response *response = MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY);
    if (!response) return 0;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    asked->result = MHD_queue_response(asked->connection, status, response);
    MHD_destroy_response(response);
    return 0;
}

/* This is first called once the head has come. An answer given then means that no body is read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, // NOLINT(readability-non-const-parameter): the library's type
                                  void **own) {
    (void)context, (void)version, (void)upload, (void)upload_size, (void)own;
    request asked = {connection, method, path, MHD_NO};
    lua_pushcfunction(loop_state(), ask_lua);
    lua_pushlightuserdata(loop_state(), &asked);
    loop_call(1, 0);
    return asked.result;
}

static void serve_clients(uv_timer_t *timer) {
    uint64_t now = uv_now(timer->loop);
    while (http.count > 0 && http.clients[0].deadline <= now) dismiss_oldest();
    MHD_run(http.daemon);

    /* The library has no timeouts of its own here, so it names one only when it has work left. */
    MHD_UNSIGNED_LONG_LONG wait;
    if (MHD_get_timeout(http.daemon, &wait) == MHD_YES) uv_timer_start(timer, serve_clients, wait + 1, 0);
    else if (http.count > 0) uv_timer_start(timer, serve_clients, http.clients[0].deadline - now, 0);
}

static void on_events(uv_poll_t *events, int status, int kinds) {
    (void)events, (void)status, (void)kinds;
    serve_clients(&http.timer);
}

static int stop(lua_State *L) {
    (void)L;
    if (http.daemon) MHD_stop_daemon(http.daemon);
    http.daemon = NULL;
    return 0;
}

static int start(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    luaL_argcheck(L, !http.daemon, 1, "the HTTP server has been started");
    lua_settop(L, 1);
    http.answer = luaL_ref(L, LUA_REGISTRYINDEX);

    /* The server stops when the Lua state closes, which is after the loop has closed its handles. */
    lua_newuserdatauv(L, 0, 0);
    lua_newtable(L);
    lua_pushcfunction(L, stop);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    luaL_ref(L, LUA_REGISTRYINDEX);

    /* The library's limit leaves room for clients that have been dismissed and are not closed yet. */
    http.daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, on_request, NULL,
                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)2 * MAX_CLIENTS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                         (size_t)CLIENT_MEMORY, MHD_OPTION_NOTIFY_CONNECTION, on_connection, NULL, MHD_OPTION_END);
    if (!http.daemon) return push_failure(L, "libmicrohttpd did not start");
    uv_timer_init(uv_default_loop(), &http.timer);
    uv_poll_init(uv_default_loop(), &http.events, MHD_get_daemon_info(http.daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&http.events, UV_READABLE, on_events);
    lua_pushboolean(L, true);
    return 1;
}

/* libmicrohttpd closes the socket if it cannot take it. */
static int adopt(lua_State *L) {
    int socket = (int)luaL_checkinteger(L, 1);
    luaL_argcheck(L, http.daemon, 1, "the HTTP server has not been started");
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (getpeername(socket, (struct sockaddr *)&peer, &size) != 0) close(socket);
    else MHD_add_connection(http.daemon, socket, (struct sockaddr *)&peer, size);
    serve_clients(&http.timer);
    return 0;
}

void open_http(lua_State *L) {
    static const luaL_Reg functions[] = {{"http_start", start}, {"http_adopt", adopt}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
