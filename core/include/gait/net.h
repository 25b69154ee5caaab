/* What the two sides of a networked game share: gait/host.h is the server's side, and gait/client.h the player's.
 *
 * Neither has sockets, a clock or encryption. They trade packets, which the caller carries over any transport that
 * keeps each packet whole and knows who sent it. Packets may be lost, repeated or reordered. Every `now` is in seconds,
 * from a clock of the caller's that never goes back. */
#ifndef GAIT_NET_H
#define GAIT_NET_H

#include <gait/value.h>

#define GAIT_MAX_PACKET 1150    /* bytes, which leaves a transport 50 of the 1200 that any path carries */
#define GAIT_MAX_MESSAGE 65536  /* bytes in a message's value */
#define GAIT_MAX_SHARED 4096    /* bytes in all the shared keys and values of one pawn */
#define GAIT_MAX_IN_VIEW 512    /* pawns that one player is sent; the nearest are chosen */
#define GAIT_MAX_CLOSE_TEXT 255 /* bytes */

/* Why a connection ended. Packets hold these numbers. */
typedef enum gait_close_reason {
    GAIT_CLOSE_NONE,
    GAIT_CLOSE_QUIT,     /* the client chose to */
    GAIT_CLOSE_KICKED,   /* the server chose to */
    GAIT_CLOSE_TIMEOUT,  /* the other side fell silent */
    GAIT_CLOSE_RULES,    /* the two sides have other rules of movement, or another protocol */
    GAIT_CLOSE_PROTOCOL, /* a packet made no sense */
    GAIT_CLOSE_FLOOD,    /* the client went past the limits on rates */
    GAIT_CLOSE_SLOW,     /* the client did not take what was sent to it */
    GAIT_CLOSE_REPLACED, /* by a second login */
    GAIT_CLOSE_SHUTDOWN, /* of the server */
    GAIT_CLOSE_REFUSED,  /* the server did not let it in */
    GAIT_CLOSE_FULL,     /* the server has no room for another player */
    GAIT_CLOSE_NO_MEMORY,
    GAIT_CLOSE_MOVED, /* to another server. The client plays on until its transport calls gait_client_restart */
    GAIT_CLOSE_REASON_COUNT
} gait_close_reason;

/* "quit", "kicked" and so on; NULL for none, and past the last reason. */
GAIT_API const char *gait_close_reason_name(gait_close_reason reason);

#endif
