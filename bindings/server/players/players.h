/* The players' side of the program. What is done for each packet or snapshot is here in C. Who is let in, and what
 * scripts are told, is decided in scripts/gait/server/players.
 *
 *   network.c      the two transports on the loop, and the logins that wait for Lua's answer
 *   seat.c         what is kept of a player from one connection to the next, and its part in a tick
 *   json_client.c  the plain JSON that a client without a binding speaks
 *   json_value.c   between JSON and the plain data of messages
 *   websocket.c    libwebsockets
 *   pawn_members.c `pawn.hidden` and `pawn:share`
 *   secrets.c      signatures and random text, for tickets
 */
#ifndef GAIT_SERVER_PLAYERS_H
#define GAIT_SERVER_PLAYERS_H

#include "buffer.h"
#include "native.h"
#include "udp_server.h"
#include "websocket.h"

#include <gait/host.h>
#include <sys/queue.h>

enum {
    MAX_PACKET_BACKLOG = 64 * 1024, /* bytes that wait to be sent, past which packets and snapshots are left out */
    MAX_MESSAGE_BACKLOG = 4 << 20   /* and past which a client of JSON is closed */
};

typedef struct seat seat;

typedef struct connection {
    udp_client *udp; /* one of these two is set */
    websocket *web;
    seat *seat; /* NULL while its login waits */
    TAILQ_ENTRY(connection) waiting;
    size_t login_size;
    bool is_ticket;
    char login[]; /* over UDP a name or an unsigned ticket, and over a WebSocket the first message */
} connection;

/* What a client of JSON has sent lately. */
typedef struct json_client {
    bool holds_jump;
    uint32_t held_actions;
    double messages, bytes, counted_at; /* which drain away at the rates that are allowed */
    size_t unread;                      /* bytes of its messages that Lua has not taken */
} json_client;

struct seat {
    lua_Integer id;
    gait_player *core;      /* NULL once the player has left */
    connection *connection; /* NULL while it is away */
    double last_heard, leaves_at;
    bool is_json, is_closing;
    bool is_muted;                    /* It is sent nothing but its close. */
    const char *fault_reason, *fault; /* why it must leave, which Lua has yet to be told */
    json_client json;
    TAILQ_ENTRY(seat) all;
};

static inline double players_now(void) { return (double)uv_hrtime() * 1e-9; }

/* network.c. `connection_close` frees it; with no reason, the client is told nothing and may try to resume. */
void connection_close(connection *closed, const char *reason, const char *detail);
connection *connection_take_login(lua_State *L, double grace, lua_Integer player, const char *resume_ticket);
void network_flush(void);

/* seat.c. The host is made when it is first needed, and `players_world` is the served world. */
gait_host *players_host(lua_State *L);
gait_world *players_world(void);
void seat_receive(seat *from, const uint8_t *bytes, size_t size, bool is_text);
void seat_fail(seat *failed, const char *reason, const char *detail);
void seat_post_message(seat *from, const char *name, const void *value, size_t size);
void seat_count_output(size_t size);
void seats_close(void);

/* json_client.c */
void json_client_receive(seat *from, const char *text, size_t size);
void json_client_send_message(seat *to, const char *name, const void *value, size_t size);
void json_client_send_snapshot(seat *to, const gait_host *host);
void json_send_welcome(websocket *to, lua_Integer player, double grace, const char *resume_ticket);
void json_send_close(websocket *to, const char *reason, const char *detail);

/* Each adds its functions to `gait.native`. */
void open_pawn_members(lua_State *L);
void open_seats(lua_State *L);
void open_secrets(lua_State *L);

#endif
