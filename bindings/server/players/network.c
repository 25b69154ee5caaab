/* The two transports on the loop, and the logins that wait for Lua's answer. No script runs inside a transport's
 * callback: the program's own Lua answers a login there, and scripts hear of it after the next tick. */
#include "players.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* Serving ENet costs a pass over all its peers, so datagrams are left to gather for this long after each pass. */
enum { GATHER_MS = 2 };

static struct {
    udp_server *udp;
    uv_poll_t readable;
    uv_timer_t gathering;
    int on_login, on_request;
    char refusal[512];
    TAILQ_HEAD(, connection) logins;
} network = {.logins = TAILQ_HEAD_INITIALIZER(network.logins)};

static void answer_logins(void) {
    if (TAILQ_EMPTY(&network.logins) || !network.on_login) return;
    lua_rawgeti(loop_state(), LUA_REGISTRYINDEX, network.on_login);
    loop_call(0, 0);
}

static connection *queue_login(const char *text, size_t size) {
    connection *made = malloc(sizeof *made + size);
    if (!made) return NULL;
    *made = (connection){.login_size = size};
    memcpy(made->login, text, size);
    TAILQ_INSERT_TAIL(&network.logins, made, waiting);
    return made;
}

static void forget(connection *gone) {
    if (gone->seat) gone->seat->connection = NULL;
    else TAILQ_REMOVE(&network.logins, gone, waiting);
    free(gone);
}

void connection_close(connection *closed, const char *reason, const char *detail) {
    if (closed->udp) {
        udp_close(closed->udp, reason, detail);
    } else {
        if (reason) json_send_close(closed->web, reason, detail);
        websocket_close(closed->web, reason != NULL);
    }
    forget(closed);
}

static void on_end(void *owner, bool has_quit) {
    connection *ended = owner;
    if (ended->seat && has_quit) seat_fail(ended->seat, "quit", "");
    forget(ended);
}

static void *on_udp_login(udp_client *client, const char *text, size_t size, bool is_ticket) {
    connection *made = queue_login(text, size);
    if (made) made->udp = client, made->is_ticket = is_ticket;
    return made;
}

static void on_udp_packet(void *owner, const uint8_t *bytes, size_t size) {
    seat_receive(((connection *)owner)->seat, bytes, size, false);
}

/* A client need not wait for its welcome, so its login is answered before its next message is read. */
static void on_web_login(websocket *socket, const char *text, size_t size) {
    connection *made = queue_login(text, size);
    if (!made) {
        websocket_close(socket, false);
        return;
    }
    made->web = socket;
    websocket_set_owner(socket, made);
    answer_logins();
}

static void on_web_message(void *owner, const uint8_t *bytes, size_t size, bool is_text) {
    connection *from = owner;
    if (from->seat) seat_receive(from->seat, bytes, size, is_text);
}

static const char *on_web_request(const char *host, const char *origin, bool is_local) {
    lua_State *L = loop_state();
    lua_rawgeti(L, LUA_REGISTRYINDEX, network.on_request);
    lua_pushstring(L, host);
    lua_pushstring(L, origin);
    lua_pushboolean(L, is_local);
    if (!loop_call(3, 1)) return "the server has failed";
    bool is_refused = lua_isstring(L, -1);
    if (is_refused) snprintf(network.refusal, sizeof network.refusal, "%s\n", lua_tostring(L, -1));
    lua_pop(L, 1);
    return is_refused ? network.refusal : NULL;
}

static void on_readable(uv_poll_t *readable, int status, int events);

static void on_gathered(uv_timer_t *timer) {
    (void)timer;
    uv_poll_start(&network.readable, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *readable, int status, int events) {
    (void)status, (void)events;
    udp_service(network.udp);
    answer_logins();
    uv_poll_stop(readable);
    uv_timer_start(&network.gathering, on_gathered, GATHER_MS, 0);
}

void network_flush(void) {
    if (network.udp) udp_flush(network.udp);
}

static int receive(lua_State *L) {
    (void)L;
    if (network.udp) udp_service(network.udp);
    return 0;
}

static int flush(lua_State *L) {
    (void)L;
    network_flush();
    return 0;
}

static int listen_udp(lua_State *L) {
    const char *number = luaL_checkstring(L, 1);
    uint16_t port = (uint16_t)luaL_checkinteger(L, 2);
    lua_Integer max_players = luaL_checkinteger(L, 3);
    luaL_argcheck(L, max_players > 0 && max_players <= UDP_MAX_PLAYERS, 3, "is out of range");
    udp_destroy(network.udp);
    network.udp = udp_listen(number, port, (size_t)max_players, (udp_callbacks){on_udp_login, on_udp_packet, on_end});
    if (!network.udp) return push_failure(L, uv_strerror(-errno));
    lua_pushinteger(L, udp_port(network.udp));
    return 1;
}

static int start(lua_State *L) {
    size_t max_players = (size_t)luaL_checkinteger(L, 1);
    const char *certificate = luaL_optstring(L, 2, NULL), *key = luaL_optstring(L, 3, NULL);
    luaL_argcheck(L, network.udp && !network.on_login, 1, "nothing listens, or it has been started");
    const char *why = websocket_start(max_players, certificate, key,
                                      (websocket_callbacks){on_web_request, on_web_login, on_web_message, on_end});
    if (why) return push_failure(L, why);
    lua_settop(L, 5);
    network.on_login = luaL_ref(L, LUA_REGISTRYINDEX);
    network.on_request = luaL_ref(L, LUA_REGISTRYINDEX);
    uv_timer_init(uv_default_loop(), &network.gathering);
    uv_poll_init(uv_default_loop(), &network.readable, udp_socket(network.udp));
    uv_poll_start(&network.readable, UV_READABLE, on_readable);
    lua_pushboolean(L, true);
    return 1;
}

static int adopt(lua_State *L) {
    lua_pushboolean(L, websocket_adopt((int)luaL_checkinteger(L, 1)));
    return 1;
}

/* These act on the login that has waited longest. */

static connection *first_login(lua_State *L) {
    if (TAILQ_EMPTY(&network.logins)) luaL_error(L, "no login is waiting");
    return TAILQ_FIRST(&network.logins);
}

static int peek_login(lua_State *L) {
    const connection *first = TAILQ_FIRST(&network.logins);
    if (!first) return 0;
    lua_pushstring(L, first->web ? "json" : first->is_ticket ? "ticket" : "name");
    lua_pushlstring(L, first->login, first->login_size);
    return 2;
}

static int check_proof(lua_State *L) {
    size_t size;
    const char *signature = luaL_checklstring(L, 1, &size);
    connection *first = first_login(L);
    lua_pushboolean(L, size == NOISE_KEY && first->udp && udp_check_proof(first->udp, (const uint8_t *)signature));
    return 1;
}

static int refuse_login(lua_State *L) {
    connection_close(first_login(L), luaL_checkstring(L, 1), luaL_checkstring(L, 2));
    return 0;
}

connection *connection_take_login(lua_State *L, double grace, lua_Integer player, const char *resume_ticket) {
    connection *first = first_login(L);
    TAILQ_REMOVE(&network.logins, first, waiting);
    if (first->udp) udp_welcome(first->udp, (uint32_t)player, grace, resume_ticket);
    else json_send_welcome(first->web, player, grace, resume_ticket);
    return first;
}

void players_close(void) {
    if (network.on_login) {
        uv_timer_stop(&network.gathering);
        uv_close((uv_handle_t *)&network.readable, NULL);
        network.on_login = 0;
    }
    while (!TAILQ_EMPTY(&network.logins)) connection_close(TAILQ_FIRST(&network.logins), NULL, NULL);
    seats_close();
    network_flush();
    websocket_stop();
    udp_destroy(network.udp);
    network.udp = NULL;
}

void open_players(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"players_listen", listen_udp}, {"players_start", start},       {"players_adopt", adopt},
        {"players_receive", receive},   {"players_flush", flush},       {"peek_login", peek_login},
        {"check_proof", check_proof},   {"refuse_login", refuse_login}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
    lua_pushinteger(L, UDP_MAX_PLAYERS);
    lua_setfield(L, -2, "most_players");
    open_pawn_members(L);
    open_seats(L);
    open_secrets(L);
}
