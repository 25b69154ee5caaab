/* libwebsockets on the program's own loop. It listens on nothing: it is handed the clients that listener.c accepts,
 * and asks Lua what to answer to each request.
 */
#include "view.h"

#include <string.h>

enum {
    MAX_DESCRIPTORS = 256,
    MAX_REQUEST_HEAD = 32 * 1024, /* a browser sends the cookies of every other program on this host */
    MAX_RESPONSE_HEAD = 2048,
    SECONDS_TO_READ = 60,
    SWITCHING_PROTOCOLS = 101,
};

static struct {
    struct lws_context *context;
    struct lws_vhost *vhost;
    int on_request, on_socket;
} host;

typedef struct request {
    struct lws *link;
    const char *upgrade; /* the protocol that it asks for, or NULL */
    bool answered;
} request;

static void set_header_field(lua_State *L, struct lws *link, enum lws_token_indexes header, const char *field) {
    int size = lws_hdr_total_length(link, header);
    if (size <= 0) return;
    luaL_Buffer text;
    int copied = lws_hdr_copy(link, luaL_buffinitsize(L, &text, (size_t)size + 2), size + 2, header);
    luaL_pushresultsize(&text, copied > 0 ? (size_t)copied : 0);
    lua_setfield(L, -2, field);
}

static bool write_head(lua_State *L, struct lws *link, unsigned status, int headers, size_t body_size) {
    unsigned char head[LWS_PRE + MAX_RESPONSE_HEAD], *start = head + LWS_PRE, *at = start, *end = head + sizeof head;
    if (lws_add_http_header_status(link, status, &at, end)) return false;
    if (lws_add_http_header_content_length(link, body_size, &at, end)) return false;
    for (lua_pushnil(L); lua_next(L, headers); lua_pop(L, 1)) {
        const unsigned char *name = (const void *)lua_pushfstring(L, "%s:", lua_tostring(L, -2));
        const char *value = lua_tostring(L, -2);
        if (lws_add_http_header_by_name(link, name, (const void *)value, (int)strlen(value), &at, end)) return false;
        lua_pop(L, 1);
    }
    return lws_finalize_write_http_header(link, start, &at, end) == 0;
}

/* libwebsockets keeps what the socket does not take at once. */
static bool write_body(struct lws *link, const char *body, size_t size) {
    view_message message = view_message_start(VIEW_TEXT);
    view_message_put(&message, body, size);
    bool ok = !message.incomplete && lws_write(link, (unsigned char *)buffer_bytes(&message.content) + LWS_PRE, size,
                                               LWS_WRITE_HTTP_FINAL) >= 0;
    buffer_free(&message.content);
    return ok;
}

static int ask_lua(lua_State *L) {
    request *asked = lua_touserdata(L, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, host.on_request);
    lua_newtable(L);
    set_header_field(L, asked->link, WSI_TOKEN_GET_URI, "path");
    set_header_field(L, asked->link, WSI_TOKEN_HOST, "host");
    set_header_field(L, asked->link, WSI_TOKEN_ORIGIN, "origin");
    lua_pushstring(L, asked->upgrade);
    lua_setfield(L, -2, "upgrade");
    lua_call(L, 1, 3);

    unsigned status = (unsigned)luaL_checkinteger(L, 2);
    if (status == SWITCHING_PROTOCOLS) return 0;
    size_t size;
    const char *body = luaL_checklstring(L, 4, &size);
    asked->answered = true;
    if (write_head(L, asked->link, status, 3, size)) write_body(asked->link, body, size);
    lws_set_timeout(asked->link, PENDING_TIMEOUT_HTTP_CONTENT, SECONDS_TO_READ);
    return 0;
}

static bool call_lua(lua_CFunction function, void *argument) {
    lua_pushcfunction(loop_state(), function);
    lua_pushlightuserdata(loop_state(), argument);
    return loop_call(1, 0);
}

static int answer_request(struct lws *link) {
    request asked = {link};
    bool is_get = lws_hdr_total_length(link, WSI_TOKEN_GET_URI) > 0;
    return !call_lua(ask_lua, &asked) || !is_get || lws_http_transaction_completed(link) ? -1 : 0;
}

static int confirm_upgrade(struct lws *link, const char *protocol) {
    request asked = {link, protocol};
    return !call_lua(ask_lua, &asked) || asked.answered ? -1 : 0;
}

static int welcome_socket(lua_State *L) {
    struct lws *link = lua_touserdata(L, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, host.on_socket);
    *(view_socket **)lws_wsi_user(link) = view_socket_open(L, link);
    lua_call(L, 1, 0);
    return 0;
}

static int on_event(struct lws *link, enum lws_callback_reasons reason, void *user, void *bytes, size_t size) {
    view_socket **socket = user;
    switch (reason) {
    case LWS_CALLBACK_HTTP: return answer_request(link);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return confirm_upgrade(link, bytes);
    case LWS_CALLBACK_ESTABLISHED: return call_lua(welcome_socket, link) ? 0 : -1;
    case LWS_CALLBACK_RECEIVE: return *socket ? view_socket_receive(*socket, bytes, size) : -1;
    case LWS_CALLBACK_SERVER_WRITEABLE: return *socket ? view_socket_write(*socket) : -1;
    case LWS_CALLBACK_CLOSED:
        if (socket && *socket) view_socket_closed(*socket);
        return 0;
    default: return 0;
    }
}

static int start(lua_State *L) {
    static const struct lws_protocols protocols[] = {
        {"gait", on_event, sizeof(view_socket *), .tx_packet_size = VIEW_FRAGMENT + LWS_PRE},
        {NULL},
    };
    static void *loops[1];
    luaL_argcheck(L, !host.context, 1, "the viewer has been started");
    lua_settop(L, 2);
    host.on_socket = luaL_ref(L, LUA_REGISTRYINDEX);
    host.on_request = luaL_ref(L, LUA_REGISTRYINDEX);
    loops[0] = uv_default_loop();
    struct lws_context_creation_info options = {
        .options =
            LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = loops,
        .pcontext = &host.context,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .fd_limit_per_thread = MAX_DESCRIPTORS,
        .max_http_header_data = MAX_REQUEST_HEAD,
        .uid = -1,
        .gid = -1,
    };
    lws_set_log_level(0, NULL);
    host.context = lws_create_context(&options);
    if (host.context) host.vhost = lws_create_vhost(host.context, &options);
    lua_pushboolean(L, host.vhost != NULL);
    return 1;
}

/* libwebsockets closes the descriptor if it has no room for it. */
static int adopt(lua_State *L) {
    luaL_argcheck(L, host.vhost, 1, "the viewer has not been started");
    lua_pushboolean(L, lws_adopt_socket_vhost(host.vhost, (int)luaL_checkinteger(L, 1)) != NULL);
    return 1;
}

/* On a loop that is not its own, libwebsockets ends in two calls, and its handles close between them. */
void view_close(void) {
    const int closing_turns = 4;
    if (!host.context) return;
    host.vhost = NULL;
    lws_context_destroy(host.context);
    for (int turn = 0; turn < closing_turns; turn++) uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    if (host.context) lws_context_destroy(host.context);
}

void open_view(lua_State *L) {
    static const luaL_Reg functions[] = {{"view_start", start}, {"view_adopt", adopt}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    open_view_driver(L);
    open_view_feed(L);
    open_view_paths(L);
    open_view_shape(L);
    open_view_socket(L);
}
