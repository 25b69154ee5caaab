/* The server's end of the links of link.h. It has no loop of its own: its owner calls it when the socket is readable.
 *
 * A stranger's datagram is answered with at most as many bytes, and nothing is kept of it. ENet sees a client only once
 * it has returned a cookie, and the owner only once it has shaken hands and asked to log in.
 */
#ifndef GAIT_TRANSPORT_UDP_SERVER_H
#define GAIT_TRANSPORT_UDP_SERVER_H

#include "channel.h"

enum {
    MAX_WAITING = 256, /* connections that have not logged in, or are being closed */
    MAX_WAITING_PER_ADDRESS = 64,
    UDP_MAX_PLAYERS = ENET_PROTOCOL_MAXIMUM_PEER_ID - MAX_WAITING
};

/* A proxy or a load test on this machine speaks for many, so loopback has no limit of its own. */
static inline bool is_loopback_address(uint32_t address) { return address >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET; }

typedef struct udp_server udp_server;
typedef struct udp_client udp_client;

/* `on_login` gives a name, or a ticket without its signature. It returns the `owner` for the other two, or NULL to turn
 * the client away. Its answer, udp_welcome or udp_close, may come later. `on_end` says whether the player chose to go.
 */
typedef struct udp_callbacks {
    void *(*on_login)(udp_client *client, const char *text, size_t size, bool is_ticket);
    void (*on_packet)(void *owner, const uint8_t *bytes, size_t size);
    void (*on_end)(void *owner, bool has_quit);
} udp_callbacks;

/* `number` is an IPv4 address. Returns NULL and sets errno on failure. */
udp_server *udp_listen(const char *number, uint16_t port, size_t max_players, udp_callbacks callbacks);
void udp_destroy(udp_server *server);

uint16_t udp_port(const udp_server *server);
int udp_socket(const udp_server *server);

/* Receives and sends. It must also be called several times a second, for what was lost and for timeouts. */
void udp_service(udp_server *server);
void udp_flush(udp_server *server);

/* Whether the client has shown that it holds the ticket with this signature. */
bool udp_check_proof(udp_client *client, const uint8_t signature[NOISE_KEY]);

bool udp_welcome(udp_client *client, uint32_t player, double grace, const char *resume_ticket);
bool udp_send(udp_client *client, const void *bytes, size_t size, bool reliable);
size_t udp_unsent(const udp_client *client);

/* The owner hears no more of the client. With no reason it is dropped without a word, and so will try to resume. */
void udp_close(udp_client *client, const char *reason, const char *detail);

#endif
