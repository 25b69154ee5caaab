/* What is kept of a player from one connection to the next, and the players' part in a tick. */
#include "players.h"

#include "lua/args.h"
#include "lua/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SEAT "gait.seat"

/* The host holds a message until the tick in which it was sent, so a player leaves this long after its end. */
#define LAST_WORDS_SECONDS 0.25

/* A message from a client of JSON. The host keeps the others'. */
typedef struct posted {
    TAILQ_ENTRY(posted) queue;
    seat *from;
    char name[GAIT_MAX_NAME + 1];
    size_t size;
    char value[];
} posted;

static struct {
    gait_world *world;
    gait_host *host;
    double next_json_snapshot;
    TAILQ_HEAD(, seat) all;
    TAILQ_HEAD(, posted) messages;
    size_t faults;                             /* seats that have one */
    uint64_t bytes_in, bytes_out, messages_in; /* of all players so far */
} seats = {.all = TAILQ_HEAD_INITIALIZER(seats.all), .messages = TAILQ_HEAD_INITIALIZER(seats.messages)};

void seat_count_output(size_t size) { seats.bytes_out += size; }

/* The last packets before a close are not sent again by the host, so the transport must see to that. */
static void send_packet(void *user, const void *packet, size_t size) {
    const seat *to = user;
    const connection *line = to->connection;
    if (!line) return;
    seat_count_output(size);
    if (line->udp) udp_send(line->udp, packet, size, to->is_closing);
    else if (to->is_closing || websocket_unsent(line->web) < MAX_PACKET_BACKLOG)
        websocket_send(line->web, packet, size, false);
}

gait_world *players_world(void) { return seats.world; }

gait_host *players_host(lua_State *L) {
    if (seats.host) return seats.host;
    gait_host_def def = gait_host_defaults();
    def.send = send_packet;
    gait_error error = {.message = "no world is served"};
    if (seats.world) seats.host = gait_host_create(seats.world, &def, &error);
    if (!seats.host) bind_raise(L, "%s", error.message);
    return seats.host;
}

void seat_fail(seat *failed, const char *reason, const char *detail) {
    if (failed->fault) return;
    failed->fault_reason = reason;
    failed->fault = detail;
    failed->leaves_at = players_now() + (failed->is_json ? 0 : LAST_WORDS_SECONDS);
    seats.faults++;
}

void seat_receive(seat *from, const uint8_t *bytes, size_t size, bool is_text) {
    if (from->fault) return;
    seats.bytes_in += size;
    from->last_heard = players_now();
    if (is_text != from->is_json) seat_fail(from, "protocol", "a message is not of the format that the login chose");
    else if (is_text) json_client_receive(from, (const char *)bytes, size);
    else gait_player_receive(from->core, bytes, size, from->last_heard);
}

void seat_post_message(seat *from, const char *name, const void *value, size_t size) {
    posted *message = from->json.unread < MAX_MESSAGE_BACKLOG ? malloc(sizeof *message + size) : NULL;
    if (!message) {
        seat_fail(from, "flood", "too many messages are waiting");
        return;
    }
    *message = (posted){.from = from, .size = size};
    snprintf(message->name, sizeof message->name, "%s", name);
    memcpy(message->value, value, size);
    from->json.unread += sizeof *message + size;
    TAILQ_INSERT_TAIL(&seats.messages, message, queue);
}

static void drop_message(posted *message) {
    message->from->json.unread -= sizeof *message + message->size;
    TAILQ_REMOVE(&seats.messages, message, queue);
    free(message);
}

static void clear_fault(seat *self) {
    seats.faults -= self->fault != NULL;
    self->fault = NULL;
}

static void hang_up(seat *self, const char *reason, const char *detail) {
    if (!self->connection) return;
    gait_close_reason code = GAIT_CLOSE_REASON_COUNT - 1;
    while (code > GAIT_CLOSE_NONE && strcmp(gait_close_reason_name(code), reason) != 0) code--;
    self->is_closing = true;
    if (!self->is_json && code != GAIT_CLOSE_NONE) gait_player_close(self->core, code, detail);
    self->is_closing = false;
    connection_close(self->connection, reason, detail);
}

static void vacate(seat *self, const char *reason, const char *detail) {
    hang_up(self, reason, detail);
    for (posted *message = TAILQ_FIRST(&seats.messages), *next; self->json.unread > 0; message = next) {
        next = TAILQ_NEXT(message, queue);
        if (message->from == self) drop_message(message);
    }
    clear_fault(self);
    gait_player_destroy(self->core);
    self->core = NULL;
    TAILQ_REMOVE(&seats.all, self, all);
}

void seats_close(void) {
    while (!TAILQ_EMPTY(&seats.all)) vacate(TAILQ_FIRST(&seats.all), "shutdown", "the server has stopped");
    gait_host_destroy(seats.host);
    seats.host = NULL;
    seats.world = NULL;
}

static seat *check_seat(lua_State *L) {
    seat *self = luaL_checkudata(L, 1, SEAT);
    luaL_argcheck(L, self->core, 1, "the player has left");
    return self;
}

static int finish(lua_State *L, gait_status status) {
    if (status != GAIT_OK) bind_raise(L, "%s", gait_world_error(seats.world)->message);
    return 0;
}

static int new_seat(lua_State *L) {
    lua_Integer id = luaL_checkinteger(L, 1);
    gait_host *host = players_host(L);
    seat *self = lua_newuserdatauv(L, sizeof *self, 0);
    *self = (seat){.id = id, .last_heard = players_now()};
    luaL_setmetatable(L, SEAT);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, self); /* C points to it until it is closed */
    self->core = gait_player_create(host, self, self->last_heard);
    if (!self->core) bind_raise(L, "not enough memory");
    TAILQ_INSERT_TAIL(&seats.all, self, all);
    return 1;
}

static int take_login(lua_State *L) {
    seat *self = check_seat(L);
    const char *resume_ticket = luaL_checkstring(L, 2);
    double grace = luaL_checknumber(L, 3);
    bool is_json = lua_toboolean(L, 4), is_new_client = lua_toboolean(L, 5);
    connection *line = connection_take_login(L, grace, self->id, resume_ticket);
    self->last_heard = players_now();
    if (is_new_client) {
        hang_up(self, "replaced", "the same player has logged in somewhere else");
        gait_player_restart(self->core, self->last_heard);
    } else if (self->connection) {
        connection_close(self->connection, "replaced", "the same player has connected again");
    }
    line->seat = self;
    self->connection = line;
    self->is_json = is_json;
    return 0;
}

static int close_seat(lua_State *L) {
    seat *self = check_seat(L);
    vacate(self, luaL_checkstring(L, 2), luaL_checkstring(L, 3));
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, self);
    return 0;
}

static int send_message(lua_State *L) {
    seat *self = check_seat(L);
    size_t size;
    const char *name = luaL_checkstring(L, 2), *value = luaL_checklstring(L, 3, &size);
    if (self->is_json) json_client_send_message(self, name, value, size);
    else if (!gait_player_describe(self->core).is_closed) gait_player_send(self->core, name, value, size);
    return 0;
}

static int encode_message(lua_State *L) {
    arg_name(L, 1, "a message's name");
    gait_lua_encode_value(L, 2, &(size_t){0});
    return 1;
}

static int set_pawn(lua_State *L) {
    gait_pawn pawn = lua_isnoneornil(L, 2) ? (gait_pawn){0} : gait_lua_check_pawn(L, 2);
    return finish(L, gait_player_set_pawn(check_seat(L)->core, pawn));
}

static int mute(lua_State *L) {
    seat *self = check_seat(L);
    self->is_muted = lua_toboolean(L, 2);
    gait_player_hold(self->core, self->is_muted);
    return 0;
}

static int set_view_distance(lua_State *L) {
    double distance = arg_number(L, 2, "view_distance");
    return finish(L, gait_player_set_view_distance(check_seat(L)->core, distance));
}

/* One field at a time, since a script may read the buttons of every player in every tick. */
static int get(lua_State *L) {
    static const char *const names[] = {"buttons", "pitch",     "rtt",     "loss",      "view_distance", "connected",
                                        "silence", "transport", "in_view", "is_ending", "states_sent",   NULL};
    enum { BUTTONS, PITCH, RTT, LOSS, VIEW_DISTANCE, CONNECTED, SILENCE, TRANSPORT, IN_VIEW, IS_ENDING, STATES_SENT };
    const seat *self = check_seat(L);
    gait_player_info info = gait_player_describe(self->core);
    switch (luaL_checkoption(L, 2, NULL, names)) {
    case BUTTONS: lua_pushinteger(L, info.buttons); break;
    case PITCH: lua_pushnumber(L, info.pitch); break;
    case RTT: lua_pushnumber(L, info.rtt); break;
    case LOSS: lua_pushnumber(L, info.loss); break;
    case VIEW_DISTANCE: lua_pushnumber(L, info.view_distance); break;
    case CONNECTED: lua_pushboolean(L, self->connection != NULL); break;
    case SILENCE: lua_pushnumber(L, players_now() - self->last_heard); break;
    case IS_ENDING: lua_pushboolean(L, self->fault || info.is_closed); break;
    case STATES_SENT: lua_pushinteger(L, (lua_Integer)info.states_sent); break;
    case IN_VIEW: lua_pushinteger(L, (lua_Integer)info.pawns_in_view); break;
    default:
        lua_pushstring(L, !self->connection       ? NULL
                          : self->is_json         ? "json"
                          : self->connection->web ? "websocket"
                                                  : "udp");
    }
    return 1;
}

static int latest_view(lua_State *L) {
    gait_player_info info = gait_player_describe(check_seat(L)->core);
    if (info.pawns_tick <= 0) return 0;
    lua_pushnumber(L, info.pawns_tick);
    lua_pushnumber(L, info.colliders_tick);
    return 2;
}

static int push_event(lua_State *L, const char *type, const seat *of, const char *first, const char *second) {
    lua_pushstring(L, type);
    lua_pushinteger(L, of->id);
    lua_pushstring(L, first);
    lua_pushstring(L, second);
    return 4;
}

static int push_message(lua_State *L, const seat *from, const char *name, const void *value, size_t size) {
    seats.messages_in++;
    lua_pushliteral(L, "message");
    lua_pushinteger(L, from->id);
    lua_pushstring(L, name);
    gait_lua_push_value(L, value, size);
    return 4;
}

/* A player's messages come before its end, so that none is lost when it sends one and quits. */
static int next_event(lua_State *L) {
    gait_host_event event;
    if (seats.host && gait_host_next_event(seats.host, &event)) {
        if (event.type == GAIT_HOST_READY) return push_event(L, "ready", event.user, NULL, NULL);
        if (event.type == GAIT_HOST_CLOSED)
            return push_event(L, "closed", event.user, gait_close_reason_name(event.reason),
                              event.text ? event.text : "");
        push_message(L, event.user, event.name, event.value, event.value_size);
        lua_pushnumber(L, event.pawns_tick);
        lua_pushnumber(L, event.colliders_tick);
        return 6;
    }
    posted *message = TAILQ_FIRST(&seats.messages);
    if (message) {
        push_message(L, message->from, message->name, message->value, message->size);
        drop_message(message);
        return 4;
    }
    for (seat *self = TAILQ_FIRST(&seats.all); self && seats.faults > 0; self = TAILQ_NEXT(self, all)) {
        if (!self->fault || players_now() < self->leaves_at) continue;
        if (strcmp(self->fault_reason, "quit") == 0 && !gait_player_describe(self->core).is_closed) {
            gait_player_quit(self->core); /* The host raises the close, after the messages that it still holds. */
            continue;
        }
        push_event(L, "closed", self, self->fault_reason, self->fault);
        clear_fault(self);
        return 4;
    }
    return 0;
}

static int find_silent(lua_State *L) {
    double since = players_now() - luaL_checknumber(L, 1);
    seat *self;
    TAILQ_FOREACH(self, &seats.all, all) {
        if (self->last_heard < since) seat_fail(self, "timeout", "the server has heard nothing for too long");
    }
    return 0;
}

static int apply_commands(lua_State *L) {
    gait_host_apply_commands(players_host(L));
    return 0;
}

static int send_snapshots(lua_State *L) {
    double now = players_now(), period = 1 / gait_host_defaults().snapshot_rate;
    gait_host_send(players_host(L), now);
    if (now >= seats.next_json_snapshot) {
        seats.next_json_snapshot = fmax(seats.next_json_snapshot + period, now + period / 2);
        seat *self;
        TAILQ_FOREACH(self, &seats.all, all) {
            if (self->is_json && self->connection && !self->is_muted) json_client_send_snapshot(self, seats.host);
        }
    }
    network_flush();
    return 0;
}

static int set_timescale(lua_State *L) {
    gait_host_set_timescale(players_host(L), luaL_checknumber(L, 1));
    return 0;
}

static int serve_world(lua_State *L) {
    seats.world = gait_lua_check_world(L, 1);
    return 0;
}

static int list_pawns(lua_State *L) {
    gait_vec min = {luaL_checknumber(L, 1), luaL_checknumber(L, 2), luaL_checknumber(L, 3)};
    gait_vec max = {luaL_checknumber(L, 4), luaL_checknumber(L, 5), luaL_checknumber(L, 6)};
    size_t size;
    const char *list = gait_host_list_pawns(players_host(L), min, max, &size);
    lua_pushlstring(L, list, size);
    return 1;
}

static int set_remote_pawns(lua_State *L) {
    size_t size;
    const char *list = luaL_checklstring(L, 2, &size);
    if (gait_host_set_remote_pawns(players_host(L), (uint32_t)luaL_checkinteger(L, 1), list, size) != GAIT_OK)
        return push_failure(L, gait_world_error(seats.world)->message);
    lua_pushboolean(L, true);
    return 1;
}

static int totals(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)seats.bytes_in);
    lua_pushinteger(L, (lua_Integer)seats.bytes_out);
    lua_pushinteger(L, (lua_Integer)seats.messages_in);
    return 3;
}

void open_seats(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"take_login", take_login},
        {"close", close_seat},
        {"send", send_message},
        {"get", get},
        {"latest_view", latest_view},
        {"mute", mute},
        {"set_pawn", set_pawn},
        {"set_view_distance", set_view_distance},
        {NULL, NULL},
    };
    static const luaL_Reg functions[] = {
        {"new_seat", new_seat},
        {"encode_message", encode_message},
        {"players_serve_world", serve_world},
        {"players_apply_commands", apply_commands},
        {"players_next_event", next_event},
        {"players_find_silent", find_silent},
        {"players_send", send_snapshots},
        {"players_set_timescale", set_timescale},
        {"players_list_pawns", list_pawns},
        {"players_set_remote_pawns", set_remote_pawns},
        {"players_totals", totals},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
    define_metatable(L, SEAT, methods, NULL);
}
