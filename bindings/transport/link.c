#include "link.h"

#include "channel.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CONNECT_SECONDS 10.0
#define COOKIE_RETRY_SECONDS 0.2
#define CONNECT_RETRY_SECONDS 1.0 /* at least. A busy server ignores a request, and ENet would wait ever longer */
#define SILENT_SECONDS 3.0        /* ENet pings twice a second, so after this long the connection is taken to be lost */
#define CLOSE_SECONDS 0.5
#define SERVICE_SECONDS 0.01 /* ENet sends again what was lost only when it is called */

enum { MAX_UNSENT = 1 << 20, MAX_WAITING_BYTES = 8 << 20, MAX_HOST = 256 };

typedef enum stage { ASKING_FOR_COOKIE, CONNECTING, SHAKING_HANDS, LOGGING_IN, OPEN, CLOSED } stage;

struct gait_link {
    channel channel;
    ENetHost *host;
    ENetAddress server;
    ENetPacket *received; /* which the last event points into */
    stage stage;
    double deadline, next_request, last_heard, grace;
    bool was_open, has_ticket;
    uint8_t echo[COOKIE_AT - COOKIE_ECHO_AT];
    uint8_t signature[NOISE_KEY];
    uint8_t login[NOISE_KEY + MAX_TICKET]; /* room for the proof, and then the name or the unsigned ticket */
    size_t login_size;                     /* without that room */
    char reason[MAX_REASON + 1], detail[MAX_DETAIL + 1];
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void wait_for_input(const gait_link *link, double seconds) {
    struct timespec time = {.tv_nsec = (long)(fmin(seconds, SERVICE_SECONDS) * 1e9)};
    ppoll(&(struct pollfd){link->host->socket, POLLIN}, 1, &time, NULL);
}

static bool take_ticket(gait_link *link, const char *ticket, size_t size) {
    while (size > 0 && isspace((unsigned char)ticket[size - 1])) size--;
    link->login_size = ticket_split(ticket, size, link->signature);
    memcpy(link->login + NOISE_KEY, ticket, link->login_size);
    link->has_ticket = true;
    return link->login_size > 0;
}

static void start_connecting(gait_link *link) {
    enet_peer_reset(&link->host->peers[0]);
    randombytes_buf(link->echo, sizeof link->echo);
    link->stage = ASKING_FOR_COOKIE;
    link->next_request = 0;
}

static gait_link_event_type end(gait_link *link, const char *reason, const char *detail) {
    snprintf(link->reason, sizeof link->reason, "%.*s", MAX_REASON, reason);
    snprintf(link->detail, sizeof link->detail, "%.*s", MAX_DETAIL, detail);
    enet_host_flush(link->host); /* acknowledges the server's last word */
    enet_peer_disconnect_now(&link->host->peers[0], 0);
    link->stage = CLOSED;
    return GAIT_LINK_CLOSED;
}

static gait_link_event_type interrupt(gait_link *link) {
    bool was_open = link->stage == OPEN;
    start_connecting(link);
    if (!was_open) return GAIT_LINK_NOTHING;
    link->deadline = now() + link->grace;
    return GAIT_LINK_INTERRUPTED;
}

static const char *find_server(const char *address, ENetAddress *server) {
    const char *colon = strrchr(address, ':');
    char *rest = NULL, host[MAX_HOST];
    long port = colon ? strtol(colon + 1, &rest, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *rest || colon - address >= MAX_HOST) return "is no address; write HOST:PORT";
    snprintf(host, sizeof host, "%.*s", (int)(colon - address), address);
    server->port = (enet_uint16)port;
    return enet_address_set_host(server, *host ? host : "127.0.0.1") == 0 ? NULL : "is no host with an IPv4 address";
}

static gait_link *refuse(gait_link *link, gait_error *error, const char *subject, const char *fault) {
    if (error) {
        error->status = GAIT_INVALID;
        snprintf(error->message, sizeof error->message, "%.300s %s", subject, fault);
    }
    gait_link_close(link);
    return NULL;
}

gait_link *gait_link_open(const char *address, const char *name, const char *ticket, gait_error *error) {
    gait_link *link = sodium_init() >= 0 && enet_initialize() == 0 ? calloc(1, sizeof *link) : NULL;
    if (!link) return refuse(link, error, "a connection", "cannot be made: there is not enough memory");
    const char *fault = find_server(address, &link->server);
    if (fault) return refuse(link, error, address, fault);
    if (ticket) {
        if (!take_ticket(link, ticket, strlen(ticket))) return refuse(link, error, "the ticket", "is malformed");
    } else if (name) {
        link->login_size = strlen(name);
        if (link->login_size > GAIT_MAX_NAME) return refuse(link, error, "the name", "is longer than 255 bytes");
        memcpy(link->login + NOISE_KEY, name, link->login_size);
    }

    /* A connected socket hears nobody else, and learns at once when nothing listens at the port. */
    link->host = enet_host_create(NULL, 1, CHANNEL_COUNT, 0, 0);
    if (!link->host || enet_socket_connect(link->host->socket, &link->server) != 0)
        return refuse(link, error, "cannot open a socket:", strerror(errno));
    link->host->maximumPacketSize = MAX_RECORD + NOISE_KEY;
    link->host->maximumWaitingData = MAX_WAITING_BYTES;
    link->deadline = now() + CONNECT_SECONDS;
    start_connecting(link);
    return link;
}

static gait_link_event_type ask_for_cookie(gait_link *link) {
    uint8_t request[COOKIE_DATAGRAM] = COOKIE_MARK, reply[ENET_PROTOCOL_MAXIMUM_MTU];
    request[COOKIE_VERSION_AT] = TRANSPORT_VERSION;
    memcpy(request + COOKIE_ECHO_AT, link->echo, sizeof link->echo);
    ssize_t size;
    while ((size = recv(link->host->socket, reply, sizeof reply, 0)) >= 0) {
        if (size != COOKIE_DATAGRAM || memcmp(reply + COOKIE_ECHO_AT, link->echo, sizeof link->echo) != 0) continue;
        if (reply[COOKIE_VERSION_AT] != TRANSPORT_VERSION)
            return end(link, "version", "the server is of another version of gait");
        if (enet_host_connect(link->host, &link->server, CHANNEL_COUNT, get_u32(reply + COOKIE_AT))) {
            enet_peer_timeout(&link->host->peers[0], 0, SILENCE_MS, SILENCE_MS);
            link->stage = CONNECTING;
            link->next_request = now() + CONNECT_RETRY_SECONDS * (1 + link->echo[0] / 256.0);
        }
        return GAIT_LINK_NOTHING;
    }
    if (errno == ECONNREFUSED && !link->was_open) return end(link, "unreachable", "nothing listens at that address");
    if (now() >= link->next_request) {
        send(link->host->socket, request, sizeof request, 0);
        link->next_request = now() + COOKIE_RETRY_SECONDS;
    }
    return GAIT_LINK_NOTHING;
}

static bool log_in(gait_link *link, const ENetPacket *answer) {
    if (answer->dataLength != NOISE_SECOND || !noise_finish(&link->channel.keys, answer->data)) return false;
    link->stage = LOGGING_IN;
    if (!link->has_ticket)
        return channel_send(&link->channel, (record){RECORD_NAME, link->login + NOISE_KEY, link->login_size, true});
    noise_proof(&link->channel.keys, link->signature, false, link->login);
    return channel_send(&link->channel, (record){RECORD_TICKET, link->login, NOISE_KEY + link->login_size, true});
}

static gait_link_event_type take_welcome(gait_link *link, record welcome, gait_link_event *event) {
    uint8_t proof[NOISE_KEY];
    noise_proof(&link->channel.keys, link->signature, true, proof);
    if (welcome.size < WELCOME_TICKET_AT) return end(link, "protocol", "the server's welcome is malformed");
    if (link->has_ticket && crypto_verify_32(proof, welcome.bytes) != 0)
        return end(link, "ticket", "the server does not have the key of this ticket");
    if (!take_ticket(link, (const char *)welcome.bytes + WELCOME_TICKET_AT, welcome.size - WELCOME_TICKET_AT))
        return end(link, "protocol", "the server's welcome is malformed");
    event->player = get_u32(welcome.bytes + WELCOME_PLAYER_AT);
    link->grace = get_u32(welcome.bytes + WELCOME_GRACE_AT) / 1000.0;
    link->stage = OPEN;
    link->was_open = true;
    return GAIT_LINK_OPENED;
}

static gait_link_event_type take_close(gait_link *link, record last) {
    char text[MAX_REASON + 1 + MAX_DETAIL + 1];
    snprintf(text, sizeof text, "%.*s", (int)last.size, (const char *)last.bytes);
    char *detail = strchrnul(text, ' ');
    if (*detail) *detail++ = '\0';
    return end(link, text, detail);
}

static gait_link_event_type take_packet(gait_link *link, bool reliable, gait_link_event *event) {
    if (!reliable && link->stage != OPEN) return GAIT_LINK_NOTHING;
    if (link->stage == SHAKING_HANDS) return log_in(link, link->received) ? GAIT_LINK_NOTHING : interrupt(link);
    record content;
    if (!channel_receive(&link->channel, link->received, reliable, &content))
        return reliable ? interrupt(link) : GAIT_LINK_NOTHING;
    if (content.kind == RECORD_CLOSE) return take_close(link, content);
    if (content.kind == RECORD_WELCOME && link->stage == LOGGING_IN) return take_welcome(link, content, event);
    if (content.kind != RECORD_PACKET || link->stage != OPEN)
        return end(link, "protocol", "the server sent something out of turn");
    *event = (gait_link_event){.bytes = content.bytes, .size = content.size, .reliable = reliable};
    return GAIT_LINK_PACKET;
}

/* Goes through what has arrived until there is something to tell. */
static gait_link_event_type advance(gait_link *link, gait_link_event *event) {
    gait_link_event_type type = link->stage == ASKING_FOR_COOKIE ? ask_for_cookie(link) : GAIT_LINK_NOTHING;
    ENetEvent news;
    while (!type && link->stage != ASKING_FOR_COOKIE && enet_host_service(link->host, &news, 0) > 0) {
        if (news.type == ENET_EVENT_TYPE_CONNECT) {
            uint8_t first[NOISE_FIRST];
            channel_start(&link->channel, news.peer);
            noise_begin(&link->channel.keys, first);
            link->stage = SHAKING_HANDS;
            if (!channel_send_plain(&link->channel, first, sizeof first)) type = interrupt(link);
        } else if (news.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(link->received);
            link->received = news.packet;
            type = take_packet(link, news.channelID == RELIABLE_CHANNEL, event);
        } else {
            type = interrupt(link);
        }
    }
    if (link->host->totalReceivedPackets > 0) link->last_heard = now();
    link->host->totalReceivedPackets = 0;
    if (type) return type;
    if (link->stage == OPEN) return now() - link->last_heard > SILENT_SECONDS ? interrupt(link) : GAIT_LINK_NOTHING;
    if (link->stage == CONNECTING && now() > link->next_request) start_connecting(link);
    if (now() < link->deadline) return GAIT_LINK_NOTHING;
    if (link->was_open) return end(link, "timeout", "the connection to the server was lost");
    return end(link, "unreachable", "the server does not answer");
}

gait_link_event gait_link_poll(gait_link *link, double seconds) {
    gait_link_event event = {0};
    double until = now() + seconds;
    while (link->stage != CLOSED) {
        gait_link_event_type type = advance(link, &event);
        event.type = type;
        double left = until - now();
        if (type == GAIT_LINK_CLOSED) break;
        if (type || !(left > 0)) return event;
        wait_for_input(link, left);
    }
    return (gait_link_event){GAIT_LINK_CLOSED, .reason = link->reason, .detail = link->detail};
}

bool gait_link_send(gait_link *link, const void *bytes, size_t size, bool reliable) {
    if (link->stage != OPEN || size > MAX_RECORD || link->channel.unsent > MAX_UNSENT) return false;
    return channel_send(&link->channel, (record){RECORD_PACKET, bytes, size, reliable});
}

void gait_link_flush(gait_link *link) { enet_host_flush(link->host); }

int gait_link_socket(const gait_link *link) { return link->host->socket; }

void gait_link_close(gait_link *link) {
    if (!link) return;
    if (link->stage == OPEN && channel_send(&link->channel, (record){RECORD_CLOSE, .reliable = true})) {
        double until = now() + CLOSE_SECONDS;
        while (link->stage == OPEN && link->channel.unsent > 0 && now() < until) gait_link_poll(link, 0.001);
    }
    enet_packet_destroy(link->received);
    if (link->host) {
        /* On a disconnect ENet discards what it has yet to hand on, so a server that is behind would miss the quit. */
        if (link->stage != OPEN || link->channel.unsent == 0) enet_peer_disconnect_now(&link->host->peers[0], 0);
        enet_host_destroy(link->host);
    }
    sodium_memzero(link, sizeof *link);
    free(link);
}
