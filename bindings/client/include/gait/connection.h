/* A gait_client together with a UDP connection and a clock: all that a native game needs to join a server. It is in
 * libgait-client. A frame goes like this:
 *
 *   gait_client_move, ...          the input, on gait_connection_client
 *   gait_connection_update         with 0, so that it never blocks
 *   gait_client_next_event         until there is none
 *   gait_client_own_pawn, ...      to draw
 *
 * It starts no thread and makes no callback. After an outage it takes up the same player again by itself. */
#ifndef GAIT_CONNECTION_H
#define GAIT_CONNECTION_H

#include <gait/client.h>

typedef struct gait_connection gait_connection;

/* Starts to connect to "HOST:PORT", and blocks only to look the host up. `name`, `ticket`, `def` and `error` may be
 * NULL. With a ticket the name is not used. Returns NULL if an argument is malformed. */
GAIT_API gait_connection *gait_connection_open(const char *address, const char *name, const char *ticket,
                                               const gait_client_def *def, gait_error *error);

/* Ends the connection and frees it, with its client. It waits up to half a second for the server to hear of it. */
GAIT_API void gait_connection_close(gait_connection *connection); /* NULL is allowed */

/* Leave its packets, its updates and its closing to the connection. */
GAIT_API gait_client *gait_connection_client(gait_connection *connection);

/* Serves the connection for so long, and takes the ticks that fall due. Returns the gait_client_state. */
GAIT_API int32_t gait_connection_update(gait_connection *connection, double seconds);

/* The two halves of an update, for a caller that answers GAIT_CLIENT_NEED_SHAPE between them, or that wants a message
 * sent at once. The first waits up to `seconds` for a packet, and returns early so that no tick is late. */
GAIT_API void gait_connection_receive(gait_connection *connection, double seconds);
GAIT_API void gait_connection_send(gait_connection *connection);

/* The id that the server's scripts know the player by, or 0 until it has been let in. */
GAIT_API uint32_t gait_connection_player(const gait_connection *connection);

/* Why it ended, as one word such as "kicked", or NULL while it has not. gait_client_close_text has the sentence. */
GAIT_API const char *gait_connection_reason(const gait_connection *connection);

/* Seconds on the clock that the connection goes by. */
GAIT_API double gait_connection_now(void);

#endif
