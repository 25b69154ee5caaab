/* The players' WebSockets, on libwebsockets and the program's loop. This carries whole messages, and queues at most
 * what its owner allows by looking at websocket_unsent.
 */
#ifndef GAIT_SERVER_PLAYERS_WEBSOCKET_H
#define GAIT_SERVER_PLAYERS_WEBSOCKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct websocket websocket;

/* `on_request` returns why an upgrade is refused, or NULL. `on_login` gets the first message, and must either set the
 * `owner` for the others or close the socket. */
typedef struct websocket_callbacks {
    const char *(*on_request)(const char *host, const char *origin, bool is_local);
    void (*on_login)(websocket *socket, const char *text, size_t size);
    void (*on_message)(void *owner, const uint8_t *bytes, size_t size, bool is_text);
    void (*on_end)(void *owner, bool has_quit);
} websocket_callbacks;

/* Speaks TLS if it is given the paths of a certificate and its key. Returns why it cannot start, or NULL. */
const char *websocket_start(size_t max_players, const char *certificate, const char *key,
                            websocket_callbacks callbacks);
void websocket_stop(void);

/* Takes over a client's descriptor. Returns false, having closed it, if too many are waiting to log in. */
bool websocket_adopt(int descriptor);

void websocket_set_owner(websocket *socket, void *owner);

bool websocket_send(websocket *socket, const void *bytes, size_t size, bool is_text);
size_t websocket_unsent(const websocket *socket);

/* Closes once what is queued has been sent, or at once. The owner hears no more of it. */
void websocket_close(websocket *socket, bool after_sending);

#endif
