/* A player's connection to a server, over UDP. It logs in, encrypts, and takes its player up again after an outage.
 *
 * It carries packets and knows nothing of what they hold. It starts no thread, and one thread at a time may use a
 * link. docs/transport.md describes what it sends.
 */
#ifndef GAIT_TRANSPORT_LINK_H
#define GAIT_TRANSPORT_LINK_H

#include <gait/base.h>

typedef struct gait_link gait_link;

typedef enum gait_link_event_type {
    GAIT_LINK_NOTHING,
    GAIT_LINK_OPENED,      /* the server has let the player in. It comes again after each INTERRUPTED that ends well */
    GAIT_LINK_PACKET,      /* from the server */
    GAIT_LINK_INTERRUPTED, /* the connection has dropped, and the link is making another. Packets in flight are lost */
    GAIT_LINK_CLOSED       /* for good; every later call returns this too */
} gait_link_event_type;

/* Its pointers are good until the next call of gait_link_poll or gait_link_close. */
typedef struct gait_link_event {
    gait_link_event_type type;
    uint32_t player; /* OPENED: the player's id */
    const void *bytes;
    size_t size;
    bool reliable;
    const char *reason; /* CLOSED: one word, such as "kicked" or "timeout" */
    const char *detail; /* CLOSED: a sentence for the player */
} gait_link_event;

/* Starts to connect to "HOST:PORT", and blocks only to look the host up. With a ticket the name is not used, and both
 * may be NULL. Returns NULL, and fills `error` unless that is NULL, if the address, name or ticket is malformed. */
gait_link *gait_link_open(const char *address, const char *name, const char *ticket, gait_error *error);

/* Sends what is queued, and returns the next event. It waits up to `seconds` for one, and 0 never blocks. */
gait_link_event gait_link_poll(gait_link *link, double seconds);

/* Queues a packet for the next poll or flush. Reliable packets arrive once and in order. Others may be lost or
 * reordered, but never come twice. Returns false if the link is not open, the packet is too large, or too much waits.
 */
bool gait_link_send(gait_link *link, const void *bytes, size_t size, bool reliable);
void gait_link_flush(gait_link *link);

/* The socket, for a program that waits on many links. It stays the same. Poll each link ten times a second at least. */
int gait_link_socket(const gait_link *link);

/* Tells the server, waits up to half a second for it to have heard all that was reliable, and frees the link. */
void gait_link_close(gait_link *link);

#endif
