/* What both ends of a UDP connection share: the layout of its packets, and their encryption over an ENet peer. */
#ifndef GAIT_TRANSPORT_CHANNEL_H
#define GAIT_TRANSPORT_CHANNEL_H

#include "noise.h"

#include <enet/enet.h>

enum {
    TRANSPORT_VERSION = 1,
    MAX_TICKET = 4096, /* bytes */
    MAX_REASON = 31,   /* bytes in the word that says why a connection was closed */
    MAX_DETAIL = 1024, /* and in the sentence that follows it */
    MAX_RECORD = 8192, /* bytes in anything that is sent in one piece */
    SILENCE_MS = 5000  /* after which a connection counts as dropped */
};

/* Before ENet hears of a client, the client asks for a cookie that shows that it can receive at its address. The
 * request and the reply are the same datagram, except for these fields. ENet would read the mark as compressed. */
#define COOKIE_MARK "\xff\xffgait"
enum { COOKIE_VERSION_AT = 6, COOKIE_IS_REPLY_AT = 7, COOKIE_ECHO_AT = 8, COOKIE_AT = 16, COOKIE_DATAGRAM = 20 };

/* The first byte of each reliable record. An unreliable one is always a packet, and has no such byte. */
typedef enum record_kind {
    RECORD_PACKET,
    RECORD_NAME,    /* the name, which may be empty */
    RECORD_TICKET,  /* the client's proof, and the ticket without its signature */
    RECORD_WELCOME, /* the server's proof, the player's id, the grace period in ms, and a ticket to resume with */
    RECORD_CLOSE    /* a reason, a space and the detail */
} record_kind;

enum { WELCOME_PLAYER_AT = NOISE_KEY, WELCOME_GRACE_AT = NOISE_KEY + 4, WELCOME_TICKET_AT = NOISE_KEY + 8 };
enum { RELIABLE_CHANNEL, UNRELIABLE_CHANNEL, CHANNEL_COUNT };

typedef struct channel {
    ENetPeer *peer;
    noise keys;
    uint64_t reliable_sent, reliable_received;
    uint32_t unreliable_sent, newest_unreliable;
    uint64_t seen; /* bit n says that the number `newest_unreliable - n` has come */
    size_t unsent; /* bytes that ENet still holds, so the channel must outlive its peer's queues */
} channel;

typedef struct record {
    record_kind kind;
    const uint8_t *bytes;
    size_t size;
    bool reliable;
} record;

/* Call it once ENet has connected the peer. */
void channel_start(channel *self, ENetPeer *peer);

/* For the two messages of the handshake. */
bool channel_send_plain(channel *self, const void *bytes, size_t size);

bool channel_send(channel *self, record content);

/* Decrypts the packet in place. Returns false if it is forged, damaged or a repeat. */
bool channel_receive(channel *self, ENetPacket *packet, bool reliable, record *content);

/* Decodes a ticket's last part, which is its signature. Returns the size of what stands before that dot, or 0. */
size_t ticket_split(const char *ticket, size_t size, uint8_t signature[NOISE_KEY]);

static inline void put_u32(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 4; i++) at[i] = (uint8_t)(value >> 8 * i);
}

static inline uint32_t get_u32(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

#endif
