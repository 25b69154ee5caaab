/* The server's side of a page's predicting client: a host with one player, whose packets go over the page's socket.
 * It is apart from the host of `--players`, so scripts never hear of it, and it may steer a pawn that a player has. */
#include "view.h"

#include "lua/module.h"

#include <gait/host.h>

#define DRIVER "gait.view_driver"

enum { MAX_BACKLOG = 1 << 20 }; /* bytes that wait in the socket, past which packets are left out as if lost */

typedef struct driver {
    gait_host *host; /* NULL once it is closed */
    gait_player *player;
} driver;

static double now(void) { return (double)uv_hrtime() * 1e-9; }

static void send_packet(void *socket, const void *packet, size_t size) {
    if (view_socket_unsent(socket) > MAX_BACKLOG) return;
    view_message message = view_message_start(VIEW_PACKET);
    view_message_put(&message, packet, size);
    view_socket_send(socket, &message);
}

static driver *check_driver(lua_State *L) {
    driver *self = luaL_checkudata(L, 1, DRIVER);
    luaL_argcheck(L, self->host, 1, "it has been closed");
    return self;
}

static int receive(lua_State *L) {
    size_t size;
    const char *packet = luaL_checklstring(L, 2, &size);
    gait_player_receive(check_driver(L)->player, packet, size, now());
    return 0;
}

static int steer(lua_State *L) {
    driver *self = check_driver(L);
    gait_pawn pawn = lua_isnoneornil(L, 2) ? (gait_pawn){0} : gait_lua_check_pawn(L, 2);
    if (gait_player_set_pawn(self->player, pawn) != GAIT_OK)
        gait_player_close(self->player, GAIT_CLOSE_NO_MEMORY, NULL);
    gait_host_apply_commands(self->host);
    return 0;
}

static int send_due(lua_State *L) {
    driver *self = check_driver(L);
    gait_host_set_timescale(self->host, luaL_checknumber(L, 2));
    for (gait_host_event unused; gait_host_next_event(self->host, &unused);) continue;
    gait_host_send(self->host, now());
    return 0;
}

static int destroy(lua_State *L) {
    driver *self = luaL_checkudata(L, 1, DRIVER);
    gait_host_destroy(self->host);
    self->host = NULL;
    return 0;
}

static int hang_up(lua_State *L) {
    gait_player_close(check_driver(L)->player, GAIT_CLOSE_QUIT, NULL);
    return 0;
}

static int create(lua_State *L) {
    gait_world *world = gait_lua_check_world(L, 1);
    view_socket *socket = view_socket_check(L, 2);
    driver *self = lua_newuserdatauv(L, sizeof *self, 1);
    *self = (driver){0};
    luaL_setmetatable(L, DRIVER);
    lua_pushvalue(L, 2);
    lua_setiuservalue(L, -2, 1); /* The host points to the socket. */

    gait_host_def def = gait_host_defaults();
    def.send = send_packet;
    gait_error error;
    self->host = gait_host_create(world, &def, &error);
    if (self->host) self->player = gait_player_create(self->host, socket, now());
    return self->player ? 1 : luaL_error(L, "not enough memory");
}

void open_view_driver(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"receive", receive}, {"steer", steer},     {"send", send_due},
        {"hang_up", hang_up}, {"destroy", destroy}, {NULL, NULL},
    };
    define_metatable(L, DRIVER, methods, destroy);
    lua_pushcfunction(L, create);
    lua_setfield(L, -2, "view_driver");
}
