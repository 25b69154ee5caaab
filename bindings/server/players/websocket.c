#include "websocket.h"

#include "buffer.h"
#include "native.h"
#include "udp_server.h"

#include <libwebsockets.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    MAX_REQUEST_HEAD = 32 * 1024, /* a browser sends the cookies of every other program on this host */
    MAX_LOGIN = MAX_TICKET + 256,
    MAX_MESSAGE = 128 * 1024,
    MAX_HEADER = 300,
    FRAGMENT = 64 * 1024,
    SEND_BUFFER = 128 * 1024, /* what waits in the kernel is hidden from websocket_unsent, and grows stale */
    SECONDS_TO_LOG_IN = 5,
    SECONDS_TO_CLOSE = 2,
    HANDSHAKE_PERIOD_MS = 250,
    HANDSHAKES_PER_PERIOD = 50,
    HANDSHAKES_PER_ADDRESS = 12, /* in a period, so that one machine cannot use them all up */
    FORBIDDEN = 403,
};

typedef struct message {
    STAILQ_ENTRY(message) queue;
    size_t size, sent;
    bool is_text;
    unsigned char bytes[]; /* after the LWS_PRE that libwebsockets wants for its header */
} message;

struct websocket {
    struct lws *link;
    void *owner;
    buffer arriving;
    STAILQ_HEAD(, message) outbox;
    size_t unsent;
    bool is_closing, has_quit;
};

/* A connection that has not logged in. Its place is free again when it does, or when its time is up. */
typedef struct newcomer {
    struct lws *link;
    in_addr_t address;
    uint64_t deadline;
} newcomer;

static struct {
    struct lws_context *context;
    struct lws_vhost *vhost;
    websocket_callbacks callbacks;
    newcomer newcomers[MAX_WAITING];
    bool has_tls;
    uint64_t handshakes_since, handshakes;
    in_addr_t greeted[HANDSHAKES_PER_PERIOD]; /* who those were with */
} host;

static in_addr_t peer_address(int descriptor) {
    struct sockaddr_in address = {0};
    getpeername(descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return ntohl(address.sin_addr.s_addr);
}

static void forget_newcomer(const struct lws *link) {
    for (size_t i = 0; i < MAX_WAITING; i++)
        if (host.newcomers[i].link == link) host.newcomers[i] = (newcomer){0};
}

static int refuse(struct lws *link, const char *why) {
    unsigned char text[LWS_PRE + 1024], *start = text + LWS_PRE, *at = start, *end = text + sizeof text;
    if (lws_add_http_common_headers(link, FORBIDDEN, "text/plain", strlen(why), &at, end) ||
        lws_finalize_write_http_header(link, start, &at, end))
        return -1;
    lws_write(link, memcpy(start, why, strlen(why)), strlen(why), LWS_WRITE_HTTP_FINAL);
    return -1;
}

static int check_request(struct lws *link, const char *upgrade) {
    char name[MAX_HEADER] = "", origin[MAX_HEADER] = "";
    if (strcasecmp(upgrade, "websocket") != 0) return refuse(link, "the only upgrade is to a WebSocket");
    if (lws_hdr_copy(link, name, sizeof name, WSI_TOKEN_HOST) < 0 ||
        lws_hdr_copy(link, origin, sizeof origin, WSI_TOKEN_ORIGIN) < 0)
        return refuse(link, "the Host or the Origin is too long");
    const char *why =
        host.callbacks.on_request(name, origin, is_loopback_address(peer_address(lws_get_socket_fd(link))));
    return why ? refuse(link, why) : 0;
}

static int receive(websocket *socket, const void *bytes, size_t size) {
    if (socket->is_closing) return 0;
    buffer *arriving = &socket->arriving;
    if (arriving->size + size > (socket->owner ? MAX_MESSAGE : MAX_LOGIN)) {
        lws_close_reason(socket->link, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, NULL, 0);
        return -1;
    }
    if (size > 0 && !buffer_append(arriving, bytes, size)) return -1;
    if (!lws_is_final_fragment(socket->link)) return 0;
    if (arriving->size == 0) return -1;

    if (socket->owner) {
        host.callbacks.on_message(socket->owner, (const uint8_t *)buffer_bytes(arriving), arriving->size,
                                  !lws_frame_is_binary(socket->link));
    } else {
        lws_set_timeout(socket->link, NO_PENDING_TIMEOUT, 0);
        host.callbacks.on_login(socket, buffer_bytes(arriving), arriving->size);
        if (socket->owner) forget_newcomer(socket->link);
    }
    buffer_take(arriving, arriving->size);
    return 0;
}

static void drop_first(websocket *socket) {
    message *first = STAILQ_FIRST(&socket->outbox);
    STAILQ_REMOVE_HEAD(&socket->outbox, queue);
    free(first);
}

/* Each fragment's header is written over the end of the one before. */
static int write_queued(websocket *socket) {
    if (STAILQ_EMPTY(&socket->outbox) && socket->is_closing) {
        lws_close_reason(socket->link, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
        return -1;
    }
    for (size_t written = 0; !STAILQ_EMPTY(&socket->outbox) && written < FRAGMENT;) {
        if (written > 0 && lws_send_pipe_choked(socket->link)) break;
        message *first = STAILQ_FIRST(&socket->outbox);
        size_t left = first->size - first->sent, size = left < FRAGMENT ? left : FRAGMENT;
        int type = lws_write_ws_flags(first->is_text ? LWS_WRITE_TEXT : LWS_WRITE_BINARY, !first->sent, size == left);
        if (lws_write(socket->link, first->bytes + LWS_PRE + first->sent, size, type) < 0) return -1;
        first->sent += size;
        socket->unsent -= size;
        written += size;
        if (size == left) drop_first(socket);
    }
    if (!STAILQ_EMPTY(&socket->outbox) || socket->is_closing) lws_callback_on_writable(socket->link);
    return 0;
}

static int on_event(struct lws *link, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    websocket *socket = user;
    const uint8_t *bytes = in;
    switch (reason) {
    case LWS_CALLBACK_HTTP: return refuse(link, "this port is for players, who connect by WebSocket or ENet");
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return check_request(link, in);
    case LWS_CALLBACK_ESTABLISHED:
        *socket = (websocket){.link = link};
        STAILQ_INIT(&socket->outbox);
        lws_set_timeout(link, PENDING_TIMEOUT_USER_OK, SECONDS_TO_LOG_IN);
        return 0;
    case LWS_CALLBACK_RECEIVE: return receive(socket, in, size);
    case LWS_CALLBACK_SERVER_WRITEABLE: return write_queued(socket);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: {
        int status = size >= 2 ? bytes[0] << 8 | bytes[1] : LWS_CLOSE_STATUS_NORMAL;
        socket->has_quit = status == LWS_CLOSE_STATUS_NORMAL || status == LWS_CLOSE_STATUS_GOINGAWAY;
        return 0;
    }
    case LWS_CALLBACK_CLOSED:
        if (!socket) return 0;
        if (socket->owner) host.callbacks.on_end(socket->owner, socket->has_quit);
        while (!STAILQ_EMPTY(&socket->outbox)) drop_first(socket);
        buffer_free(&socket->arriving);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY: forget_newcomer(link); return 0;
    default: return 0;
    }
}

const char *websocket_start(size_t max_players, const char *certificate, const char *key,
                            websocket_callbacks callbacks) {
    static const struct lws_protocols protocols[] = {
        {"gait", on_event, sizeof(websocket), .tx_packet_size = FRAGMENT + LWS_PRE},
        {NULL},
    };
    static void *loops[1];
    loops[0] = uv_default_loop();
    host.callbacks = callbacks;
    host.has_tls = certificate != NULL;
    struct lws_context_creation_info options = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (certificate ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &host.context,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .fd_limit_per_thread = (unsigned)(max_players + 2 * (size_t)MAX_WAITING),
        .max_http_header_data = MAX_REQUEST_HEAD,
        .timeout_secs = SECONDS_TO_LOG_IN,
        .timeout_secs_ah_idle = SECONDS_TO_LOG_IN,
        .ssl_cert_filepath = certificate,
        .ssl_private_key_filepath = key,
        .alpn = "http/1.1",
        .uid = -1,
        .gid = -1,
    };
    lws_set_log_level(0, NULL);
    host.context = lws_create_context(&options);
    if (!host.context) return "libwebsockets cannot run on libuv; is libwebsockets-evlib-uv installed?";
    host.vhost = lws_create_vhost(host.context, &options);
    if (host.vhost) return NULL;
    return certificate ? "--tls-cert and --tls-key must be a certificate and its private key, in PEM"
                       : "libwebsockets cannot start";
}

/* On a loop that is not its own, libwebsockets ends in two calls, and its handles close between them. */
void websocket_stop(void) {
    const int turns = 4;
    if (!host.context) return;
    for (int turn = 0; turn < turns; turn++) uv_run(uv_default_loop(), UV_RUN_NOWAIT); /* sends the last words */
    host.vhost = NULL;
    lws_context_destroy(host.context);
    for (int turn = 0; turn < turns; turn++) uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    if (host.context) lws_context_destroy(host.context);
}

/* A TLS handshake takes a millisecond or so of the tick's own thread. */
static bool may_shake_hands(in_addr_t address, uint64_t now) {
    if (!host.has_tls) return true;
    if (now - host.handshakes_since >= HANDSHAKE_PERIOD_MS) {
        host.handshakes_since = now;
        host.handshakes = 0;
    }
    if (host.handshakes == HANDSHAKES_PER_PERIOD) return false;
    size_t from_there = 0;
    for (size_t i = 0; i < host.handshakes; i++) from_there += host.greeted[i] == address;
    if (from_there >= HANDSHAKES_PER_ADDRESS && !is_loopback_address(address)) return false;
    host.greeted[host.handshakes++] = address;
    return true;
}

bool websocket_adopt(int descriptor) {
    in_addr_t address = peer_address(descriptor);
    uint64_t now = uv_now(uv_default_loop());
    newcomer *place = NULL;
    size_t from_there = 0;
    for (newcomer *other = host.newcomers; other < host.newcomers + MAX_WAITING; other++) {
        if (!other->link) place = other;
        else if (other->deadline < now) lws_set_timeout(other->link, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
        else from_there += other->address == address;
    }
    bool has_room = place && (from_there < MAX_WAITING_PER_ADDRESS || is_loopback_address(address));
    if (!host.vhost || !has_room || !may_shake_hands(address, now)) {
        close(descriptor);
        return false;
    }
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER}, sizeof(int));
    struct lws *link = lws_adopt_socket_vhost(host.vhost, descriptor);
    *place = (newcomer){link, address, now + SECONDS_TO_LOG_IN * UINT64_C(1000)};
    return link != NULL;
}

void websocket_set_owner(websocket *socket, void *owner) { socket->owner = owner; }

bool websocket_send(websocket *socket, const void *bytes, size_t size, bool is_text) {
    message *queued = malloc(sizeof *queued + LWS_PRE + size);
    if (!queued) return false;
    *queued = (message){.size = size, .is_text = is_text};
    memcpy(queued->bytes + LWS_PRE, bytes, size);
    STAILQ_INSERT_TAIL(&socket->outbox, queued, queue);
    socket->unsent += size;
    lws_callback_on_writable(socket->link);
    return true;
}

size_t websocket_unsent(const websocket *socket) { return socket->unsent; }

void websocket_close(websocket *socket, bool after_sending) {
    socket->owner = NULL;
    socket->is_closing = true;
    lws_set_timeout(socket->link, PENDING_TIMEOUT_USER_OK, after_sending ? SECONDS_TO_CLOSE : LWS_TO_KILL_ASYNC);
    if (after_sending) lws_callback_on_writable(socket->link);
}
