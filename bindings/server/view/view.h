/* The viewer's side of the program. host.c speaks HTTP, socket.c carries a console session over a WebSocket,
 * and feed.c and shape.c write the binary messages that bindings/web/src/wire/messages.ts reads.
 * driver.c serves the client that predicts a played pawn.
 * What is allowed, and when a frame is sent, is decided in scripts/gait/server/view.
 */
#ifndef GAIT_SERVER_VIEW_H
#define GAIT_SERVER_VIEW_H

#include "buffer.h"
#include "native.h"

#include <libwebsockets.h>
#include <sys/queue.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The viewer's messages are little-endian structs. Configure with -DGAIT_VIEW=OFF."
#endif

#define VIEW_RECORD struct __attribute__((packed))

enum { VIEW_FRAGMENT = 256 * 1024 }; /* bytes that are written to a socket in one turn of the loop */

/* A binary message's first four bytes. */
typedef enum view_kind { VIEW_TEXT, VIEW_FRAME, VIEW_TRACE, VIEW_SHAPE, VIEW_PACKET } view_kind;

typedef struct view_message {
    buffer content; /* after the LWS_PRE bytes that libwebsockets wants for its header */
    view_kind kind;
    bool begun;      /* a fragment has been sent */
    bool incomplete; /* memory ran out while it was written */
    STAILQ_ENTRY(view_message) queue;
} view_message;

typedef struct view_socket view_socket;

view_message view_message_start(view_kind kind);
void view_message_put(view_message *message, const void *bytes, size_t size);

view_socket *view_socket_check(lua_State *L, int index);
size_t view_socket_unsent(const view_socket *socket);

/* Takes the message over. An incomplete one closes the socket, since the page would miss a change for good. */
void view_socket_send(view_socket *socket, view_message *message);

/* Around work in another thread whose result is for this socket, which is kept meanwhile even if it closes. */
void view_socket_begin_work(view_socket *socket);
void view_socket_end_work(view_socket *socket);

/* For the host. `view_socket_open` pushes the socket; a result of -1 asks libwebsockets to close it. */
view_socket *view_socket_open(lua_State *L, struct lws *link);
int view_socket_receive(view_socket *socket, const void *bytes, size_t size);
int view_socket_write(view_socket *socket);
void view_socket_closed(view_socket *socket);

void open_view_driver(lua_State *L);
void open_view_feed(lua_State *L);
void open_view_paths(lua_State *L);
void open_view_shape(lua_State *L);
void open_view_socket(lua_State *L);

#endif
