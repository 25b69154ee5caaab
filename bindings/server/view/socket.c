/* A WebSocket as the transport of a console session: each message that comes in is one request, whatever line
 * ends it holds. */
#include "view.h"

#include <stdlib.h>
#include <string.h>

#define SOCKET "gait.view_socket"

enum { READ_AHEAD = 64 * 1024, SECONDS_TO_READ_LAST_REPLIES = 60 };

struct view_socket {
    struct lws *link; /* NULL once it has closed */
    buffer inbox;     /* whole messages, each after its size */
    buffer arriving;  /* the fragments so far of the next */
    bool skipping;    /* the rest of a message that was too long */
    STAILQ_HEAD(, view_message) outbox;
    size_t unsent;
    int reference; /* keeps the userdata while the socket is open or has work under way */
    int work;
    bool held_back, finishing, broken;
};

view_message view_message_start(view_kind kind) {
    static const char header[LWS_PRE];
    view_message message = {.kind = kind};
    view_message_put(&message, header, sizeof header);
    if (kind != VIEW_TEXT) view_message_put(&message, &(uint32_t){kind}, sizeof(uint32_t));
    return message;
}

void view_message_put(view_message *message, const void *bytes, size_t size) {
    if (size > 0 && !buffer_append(&message->content, bytes, size)) message->incomplete = true;
}

view_socket *view_socket_check(lua_State *L, int index) { return luaL_checkudata(L, index, SOCKET); }

size_t view_socket_unsent(const view_socket *socket) { return socket->unsent; }

/* Tells Lua that there is input, or room for output, or that the socket is closed. */
static void notify(view_socket *socket) {
    lua_State *L = loop_state();
    lua_rawgeti(L, LUA_REGISTRYINDEX, socket->reference);
    if (lua_getiuservalue(L, -1, 1) == LUA_TFUNCTION) loop_call(0, 0);
    else lua_pop(L, 1);
    lua_pop(L, 1);
    if (!socket->link && socket->work == 0) luaL_unref(L, LUA_REGISTRYINDEX, socket->reference);
}

view_socket *view_socket_open(lua_State *L, struct lws *link) {
    view_socket *socket = lua_newuserdatauv(L, sizeof *socket, 1);
    *socket = (view_socket){.link = link};
    STAILQ_INIT(&socket->outbox);
    luaL_setmetatable(L, SOCKET);
    lua_pushvalue(L, -1);
    socket->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    return socket;
}

static void drop_first(view_socket *socket) {
    view_message *message = STAILQ_FIRST(&socket->outbox);
    STAILQ_REMOVE_HEAD(&socket->outbox, queue);
    buffer_free(&message->content);
    free(message);
}

void view_socket_closed(view_socket *socket) {
    socket->link = NULL;
    socket->unsent = 0;
    while (!STAILQ_EMPTY(&socket->outbox)) drop_first(socket);
    buffer_free(&socket->inbox);
    buffer_free(&socket->arriving);
    notify(socket);
}

void view_socket_begin_work(view_socket *socket) { socket->work++; }

void view_socket_end_work(view_socket *socket) {
    socket->work--;
    notify(socket);
}

void view_socket_send(view_socket *socket, view_message *message) {
    bool wanted = socket->link && !socket->finishing;
    view_message *queued = wanted && !message->incomplete ? malloc(sizeof *queued) : NULL;
    if (queued) {
        *queued = *message;
        STAILQ_INSERT_TAIL(&socket->outbox, queued, queue);
        socket->unsent += queued->content.size - LWS_PRE;
    } else {
        buffer_free(&message->content);
        socket->broken |= wanted;
    }
    if (wanted) lws_callback_on_writable(socket->link);
}

/* Each fragment's header is written over the end of the one before. Returns the bytes sent, or -1. */
static long write_fragment(view_socket *socket) {
    view_message *message = STAILQ_FIRST(&socket->outbox);
    size_t left = message->content.size - LWS_PRE, size = left < VIEW_FRAGMENT ? left : VIEW_FRAGMENT;
    int type = message->kind == VIEW_TEXT ? LWS_WRITE_TEXT : LWS_WRITE_BINARY;
    unsigned char *bytes = (unsigned char *)buffer_bytes(&message->content) + LWS_PRE;
    if (lws_write(socket->link, bytes, size, lws_write_ws_flags(type, !message->begun, size == left)) < 0) return -1;
    message->begun = true;
    socket->unsent -= size;
    if (size == left) drop_first(socket);
    else buffer_take(&message->content, size);
    return (long)size;
}

int view_socket_write(view_socket *socket) {
    if (socket->broken) return -1;
    if (STAILQ_EMPTY(&socket->outbox)) {
        if (socket->finishing) lws_close_reason(socket->link, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
        return socket->finishing ? -1 : 0;
    }
    long written = 0;
    do {
        long size = write_fragment(socket);
        if (size < 0) return -1;
        written += size;
    } while (!STAILQ_EMPTY(&socket->outbox) && written < VIEW_FRAGMENT && !lws_send_pipe_choked(socket->link));
    if (!STAILQ_EMPTY(&socket->outbox) || socket->finishing) lws_callback_on_writable(socket->link);
    notify(socket);
    return 0;
}

int view_socket_receive(view_socket *socket, const void *bytes, size_t size) {
    if (socket->finishing) return 0;
    buffer *inbox = &socket->inbox, *arriving = &socket->arriving;
    if (size > 0 && !socket->skipping && !buffer_append(arriving, bytes, size)) return -1;
    if (lws_is_final_fragment(socket->link)) {
        if (arriving->size > 0 && !(buffer_append(inbox, &arriving->size, sizeof arriving->size) &&
                                    buffer_append(inbox, buffer_bytes(arriving), arriving->size)))
            return -1;
        buffer_take(arriving, arriving->size);
        socket->skipping = false;
    }
    if (inbox->size + arriving->size >= READ_AHEAD) {
        socket->held_back = true;
        lws_rx_flow_control(socket->link, false);
    }
    notify(socket);
    return 0;
}

/* Pushes the results of a transport's `read_line`. As on a TCP connection, the line comes without its end. */
static int push_message(lua_State *L, const char *message, size_t size, size_t limit) {
    if (size > limit) {
        push_failure(L, "too long");
        lua_pushlstring(L, message, 1);
        return 3;
    }
    while (size > 0 && (message[size - 1] == '\n' || message[size - 1] == '\r')) size--;
    lua_pushlstring(L, message, size);
    return 1;
}

static int read_line(lua_State *L) {
    view_socket *socket = view_socket_check(L, 1);
    size_t limit = (size_t)luaL_checkinteger(L, 2);
    if (!socket->link || socket->finishing) return 0;
    int results = 0;
    if (socket->inbox.size > 0) {
        size_t size;
        memcpy(&size, buffer_bytes(&socket->inbox), sizeof size);
        results = push_message(L, buffer_bytes(&socket->inbox) + sizeof size, size, limit);
        buffer_take(&socket->inbox, sizeof size + size);
    } else if (socket->arriving.size > limit) {
        results = push_message(L, buffer_bytes(&socket->arriving), socket->arriving.size, limit);
        buffer_free(&socket->arriving);
        socket->skipping = true;
    } else if (socket->held_back) {
        socket->held_back = false;
        lws_rx_flow_control(socket->link, true);
    }
    return results;
}

static int send_text(lua_State *L) {
    view_socket *socket = view_socket_check(L, 1);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    view_message message = view_message_start(VIEW_TEXT);
    view_message_put(&message, text, size);
    view_socket_send(socket, &message);
    return 0;
}

static int close_after(lua_State *L) {
    view_socket *socket = view_socket_check(L, 1);
    int seconds = (int)luaL_optinteger(L, 2, 0);
    if (socket->link && !socket->finishing)
        lws_set_timeout(socket->link, seconds ? PENDING_TIMEOUT_USER_OK : NO_PENDING_TIMEOUT, seconds);
    return 0;
}

static int finish(lua_State *L) {
    view_socket *socket = view_socket_check(L, 1);
    if (!socket->link || socket->finishing) return 0;
    socket->finishing = true;
    lws_set_timeout(socket->link, PENDING_TIMEOUT_USER_OK, SECONDS_TO_READ_LAST_REPLIES);
    lws_callback_on_writable(socket->link);
    return 0;
}

static int on_change(lua_State *L) {
    view_socket_check(L, 1);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, 1);
    return 0;
}

static int unsent(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)view_socket_check(L, 1)->unsent);
    return 1;
}

static int working(lua_State *L) {
    lua_pushboolean(L, view_socket_check(L, 1)->work > 0);
    return 1;
}

static int closed(lua_State *L) {
    lua_pushboolean(L, !view_socket_check(L, 1)->link);
    return 1;
}

void open_view_socket(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"read_line", read_line}, {"send", send_text}, {"close_after", close_after},
        {"finish", finish},       {"unsent", unsent},  {"on_change", on_change},
        {"working", working},     {"closed", closed},  {NULL, NULL},
    };
    define_metatable(L, SOCKET, methods, NULL);
}
