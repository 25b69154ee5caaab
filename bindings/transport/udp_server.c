#include "udp_server.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COOKIE_PERIOD_MS = 16384, /* a cookie is good in its own period and the next */
    SWEEP_MS = 250,
    SOCKET_BUFFER = 4 << 20,
    MAX_WAITING_BYTES = 128 * 1024, /* that ENet holds of one client's packets */
    MAX_ROUNDS = 8,                 /* of up to 256 datagrams, in one call of udp_service */
    MAX_CONNECTS_PER_SWEEP = 256,   /* each costs a key exchange */
    MAX_CONNECTS_PER_SOURCE = 32,   /* in a sweep, so that one machine cannot use up the requests of all */
    SOURCES = 1024,                 /* that are counted apart, by their hash */
    MAX_DATAGRAMS_PER_SWEEP = 1024  /* from one client */
};

typedef enum stage { UNUSED, SHAKING_HANDS, LOGGING_IN, ASKED, OPEN, CLOSING } stage;

struct udp_client {
    channel channel;
    stage stage;
    enet_uint32 since; /* when it connected, or began to close */
    unsigned datagrams;
    uint8_t proof[NOISE_KEY]; /* the client's, and once that is checked the server's */
    void *owner;
};

struct udp_server {
    ENetHost *host;
    udp_callbacks callbacks;
    uint8_t cookie_key[crypto_shorthash_KEYBYTES];
    enet_uint32 last_sweep;
    unsigned connects, datagrams;
    uint8_t connects_by_source[SOURCES];
    udp_client clients[]; /* one for each of ENet's peers */
};

/* ENet gives its filter no context. */
static _Thread_local udp_server *serving;

static uint32_t make_cookie(const udp_server *server, const ENetAddress *address, uint32_t period) {
    const uint32_t input[] = {address->host, address->port, period};
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const uint8_t *)input, sizeof input, server->cookie_key);
    return get_u32(hash);
}

static bool has_room_for(const udp_server *server, const ENetAddress *address) {
    size_t waiting = 0, from_there = 0;
    for (size_t i = 0; i < server->host->peerCount; i++) {
        const ENetPeer *peer = &server->host->peers[i];
        if (peer->state == ENET_PEER_STATE_DISCONNECTED || server->clients[i].stage == OPEN) continue;
        waiting++;
        from_there += peer->address.host == address->host;
    }
    return waiting < MAX_WAITING && (from_there < MAX_WAITING_PER_ADDRESS || is_loopback_address(ntohl(address->host)));
}

/* ENet repeats its answer to a connect command many times, so it must not see one from a forged address. */
static bool may_connect(udp_server *server, const uint8_t *datagram, size_t size, const ENetAddress *from) {
    ENetProtocolConnect connect;
    if (size != sizeof(ENetProtocolHeader) + sizeof connect) return false;
    memcpy(&connect, datagram + sizeof(ENetProtocolHeader), sizeof connect);
    if ((connect.header.command & ENET_PROTOCOL_COMMAND_MASK) != ENET_PROTOCOL_COMMAND_CONNECT) return false;
    uint32_t cookie = ENET_NET_TO_HOST_32(connect.data), period = server->host->serviceTime / COOKIE_PERIOD_MS;
    if (cookie != make_cookie(server, from, period) && cookie != make_cookie(server, from, period - 1)) return false;
    ENetAddress source = {from->host, is_loopback_address(ntohl(from->host)) ? from->port : 0};
    uint8_t *from_source = &server->connects_by_source[make_cookie(server, &source, UINT32_MAX) % SOURCES];
    if (server->connects >= MAX_CONNECTS_PER_SWEEP || *from_source >= MAX_CONNECTS_PER_SOURCE) return false;
    ++*from_source;
    if (!has_room_for(server, from)) return false;
    server->connects++;
    return true;
}

/* Returns 1 for a datagram that ENet is not to read. */
static int filter(ENetHost *host, ENetEvent *event) {
    (void)event;
    uint8_t *datagram = host->receivedData;
    size_t size = host->receivedDataLength;
    const ENetAddress *from = &host->receivedAddress;
    serving->datagrams++;
    if (size < sizeof(ENetProtocolHeader)) return 1;
    if (size == COOKIE_DATAGRAM && memcmp(datagram, COOKIE_MARK, COOKIE_VERSION_AT) == 0) {
        if (datagram[COOKIE_IS_REPLY_AT]) return 1;
        datagram[COOKIE_VERSION_AT] = TRANSPORT_VERSION;
        datagram[COOKIE_IS_REPLY_AT] = 1;
        put_u32(datagram + COOKIE_AT, make_cookie(serving, from, host->serviceTime / COOKIE_PERIOD_MS));
        enet_socket_send(host->socket, from, &(ENetBuffer){.data = datagram, .dataLength = size}, 1);
        return 1;
    }
    unsigned header = (unsigned)datagram[0] << 8 | datagram[1], id = header & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (id == ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return !(header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) || !may_connect(serving, datagram, size, from);
    if (id >= host->peerCount || host->peers[id].address.host != from->host ||
        host->peers[id].address.port != from->port)
        return 1;
    return ++serving->clients[id].datagrams > MAX_DATAGRAMS_PER_SWEEP;
}

udp_server *udp_listen(const char *number, uint16_t port, size_t max_players, udp_callbacks callbacks) {
    ENetAddress address = {.port = port};
    errno = EAFNOSUPPORT;
    if (sodium_init() < 0 || enet_initialize() != 0 || enet_address_set_host_ip(&address, number) != 0) return NULL;
    size_t peers = max_players + MAX_WAITING;
    udp_server *server = calloc(1, sizeof *server + peers * sizeof(udp_client));
    if (server) server->host = enet_host_create(&address, peers, CHANNEL_COUNT, 0, 0);
    if (!server || !server->host) {
        free(server);
        return NULL;
    }
    server->callbacks = callbacks;
    randombytes_buf(server->cookie_key, sizeof server->cookie_key);
    server->host->intercept = filter;
    server->host->maximumPacketSize = MAX_RECORD + NOISE_KEY;
    server->host->maximumWaitingData = MAX_WAITING_BYTES;
    enet_socket_set_option(server->host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER);
    enet_socket_set_option(server->host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER);
    return server;
}

void udp_destroy(udp_server *server) {
    if (!server) return;
    enet_host_destroy(server->host);
    free(server);
}

uint16_t udp_port(const udp_server *server) { return server->host->address.port; }

int udp_socket(const udp_server *server) { return server->host->socket; }

static void drop(const udp_server *server, udp_client *client, bool has_quit) {
    void *owner = client->owner;
    udp_close(client, NULL, NULL);
    if (owner) server->callbacks.on_end(owner, has_quit);
}

static bool shake_hands(udp_client *client, const ENetPacket *first) {
    uint8_t second[NOISE_SECOND];
    client->stage = LOGGING_IN;
    return first->dataLength == NOISE_FIRST && noise_answer(&client->channel.keys, first->data, second) &&
           channel_send_plain(&client->channel, second, sizeof second);
}

static bool take_login(const udp_server *server, udp_client *client, record login) {
    bool is_ticket = login.kind == RECORD_TICKET;
    size_t skipped = is_ticket ? NOISE_KEY : 0;
    if ((!is_ticket && login.kind != RECORD_NAME) || login.size < skipped || login.size > MAX_TICKET) return false;
    memcpy(client->proof, login.bytes, skipped);
    client->stage = ASKED;
    client->owner =
        server->callbacks.on_login(client, (const char *)login.bytes + skipped, login.size - skipped, is_ticket);
    return client->owner != NULL;
}

static void take_packet(const udp_server *server, udp_client *client, ENetPacket *packet, bool reliable) {
    if (client->stage == UNUSED || client->stage == CLOSING || (!reliable && client->stage != OPEN)) return;
    record content;
    if (client->stage == SHAKING_HANDS) {
        if (!shake_hands(client, packet)) drop(server, client, false);
    } else if (!channel_receive(&client->channel, packet, reliable, &content)) {
        if (reliable) drop(server, client, false);
    } else if (client->stage == LOGGING_IN) {
        if (!take_login(server, client, content)) drop(server, client, false);
    } else if (client->stage == OPEN && content.kind == RECORD_PACKET) {
        server->callbacks.on_packet(client->owner, content.bytes, content.size);
    } else {
        drop(server, client, content.kind == RECORD_CLOSE);
    }
}

/* Starts the limits on rates afresh, and drops those who take too long to come in or to go. */
static void sweep(udp_server *server) {
    server->last_sweep = server->host->serviceTime;
    server->connects = 0;
    memset(server->connects_by_source, 0, sizeof server->connects_by_source);
    for (size_t i = 0; i < server->host->peerCount; i++) {
        udp_client *client = &server->clients[i];
        ENetPeer *peer = &server->host->peers[i];
        client->datagrams = 0;
        if (peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) enet_peer_timeout(peer, 0, SILENCE_MS, SILENCE_MS);
        if (client->stage != UNUSED && client->stage != OPEN && server->last_sweep - client->since > SILENCE_MS)
            drop(server, client, false);
    }
}

static void take_event(udp_server *server, const ENetEvent *news) {
    udp_client *client = &server->clients[news->peer - server->host->peers];
    if (news->type == ENET_EVENT_TYPE_CONNECT) {
        *client = (udp_client){.stage = SHAKING_HANDS, .since = server->host->serviceTime};
        channel_start(&client->channel, news->peer);
    } else if (news->type == ENET_EVENT_TYPE_RECEIVE) {
        take_packet(server, client, news->packet, news->channelID == RELIABLE_CHANNEL);
        enet_packet_destroy(news->packet);
    } else if (client->stage != UNUSED) {
        drop(server, client, false);
    }
}

/* Each call of enet_host_service goes through all peers, so it is called for a batch and not for each event. It must be
 * given an event all the same, or it discards a new peer's first packet, which then takes half a second to come again.
 */
void udp_service(udp_server *server) {
    enum { BATCH = 256 };
    for (int round = 0; round < MAX_ROUNDS; round++) {
        serving = server;
        server->datagrams = 0;
        ENetEvent news;
        int status = enet_host_service(server->host, &news, 0);
        bool stopped_early =
            status < 0 || server->datagrams >= BATCH || (status > 0 && news.type != ENET_EVENT_TYPE_RECEIVE);
        if (status > 0) take_event(server, &news);
        while (enet_host_check_events(server->host, &news) > 0) take_event(server, &news);
        if (!stopped_early) break;
    }
    if (server->host->serviceTime - server->last_sweep >= SWEEP_MS) sweep(server);
}

void udp_flush(udp_server *server) { enet_host_flush(server->host); }

bool udp_check_proof(udp_client *client, const uint8_t signature[NOISE_KEY]) {
    uint8_t expected[NOISE_KEY];
    noise_proof(&client->channel.keys, signature, false, expected);
    if (crypto_verify_32(expected, client->proof) != 0) return false;
    noise_proof(&client->channel.keys, signature, true, client->proof);
    return true;
}

bool udp_welcome(udp_client *client, uint32_t player, double grace, const char *resume_ticket) {
    uint8_t welcome[WELCOME_TICKET_AT + MAX_TICKET];
    size_t size = strnlen(resume_ticket, MAX_TICKET);
    memcpy(welcome, client->proof, NOISE_KEY);
    put_u32(welcome + WELCOME_PLAYER_AT, player);
    put_u32(welcome + WELCOME_GRACE_AT, (uint32_t)(grace * 1000));
    memcpy(welcome + WELCOME_TICKET_AT, resume_ticket, size);
    client->stage = OPEN;
    return channel_send(&client->channel, (record){RECORD_WELCOME, welcome, WELCOME_TICKET_AT + size, true});
}

bool udp_send(udp_client *client, const void *bytes, size_t size, bool reliable) {
    return channel_send(&client->channel, (record){RECORD_PACKET, bytes, size, reliable});
}

size_t udp_unsent(const udp_client *client) { return client->channel.unsent; }

void udp_close(udp_client *client, const char *reason, const char *detail) {
    ENetPeer *peer = client->channel.peer;
    client->owner = NULL;
    if (reason) {
        char text[MAX_REASON + 1 + MAX_DETAIL + 1];
        snprintf(text, sizeof text, "%.*s %.*s", MAX_REASON, reason, MAX_DETAIL, detail);
        client->stage = CLOSING; /* the client hangs up once it has read this */
        client->since = peer->host->serviceTime;
        if (channel_send(&client->channel, (record){RECORD_CLOSE, (const uint8_t *)text, strlen(text), true})) return;
    }
    enet_peer_disconnect_now(peer, 0);
    sodium_memzero(client, sizeof *client);
}
