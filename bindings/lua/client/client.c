#include "client.h"

#include "../value.h"

#include <math.h>

static const bind_class client_class;

bind_client *client_self(lua_State *L) { return class_check(L, 1, &client_class); }

gait_client *client_core(lua_State *L) {
    bind_client *client = client_self(L);
    if (!client->connection) bind_raise(L, "the client has been closed");
    return gait_connection_client(client->connection);
}

static int state_of(const bind_client *client) {
    return client->connection ? gait_client_get_state(gait_connection_client(client->connection)) : GAIT_CLIENT_CLOSED;
}

static int get_reason(lua_State *L) {
    const bind_client *client = client_self(L);
    if (client->connection) return return_string(L, gait_connection_reason(client->connection));
    lua_getiuservalue(L, 1, CLIENT_REASON);
    return 1;
}

static int get_detail(lua_State *L) {
    const bind_client *client = client_self(L);
    if (!client->connection) lua_getiuservalue(L, 1, CLIENT_DETAIL);
    else if (state_of(client) == GAIT_CLIENT_CLOSED) lua_pushstring(L, gait_client_close_text(client_core(L)));
    else lua_pushnil(L);
    return 1;
}

/* Returns nil, a message and the reason, as io.open does with its code. */
static int return_end(lua_State *L) {
    lua_settop(L, 1);
    get_reason(L);
    get_detail(L);
    const char *reason = lua_tostring(L, 2), *detail = lua_tostring(L, 3);
    lua_pushnil(L);
    lua_pushfstring(L, "%s%s%s", reason, detail && *detail ? ": " : "", detail ? detail : "");
    lua_pushvalue(L, 2);
    return 3;
}

static int client_close(lua_State *L) {
    bind_client *client = client_self(L);
    if (!client->connection) return 0;
    if (state_of(client) == GAIT_CLIENT_CLOSED) get_reason(L);
    else lua_pushliteral(L, "quit");
    lua_setiuservalue(L, 1, CLIENT_REASON);
    get_detail(L);
    lua_setiuservalue(L, 1, CLIENT_DETAIL);
    gait_client_get_stats(client_core(L), &client->last_stats);
    client->player = gait_connection_player(client->connection);
    gait_connection_close(client->connection);
    client->connection = NULL;
    return 0;
}

static int client_update(lua_State *L) {
    bind_client *client = client_self(L);
    double seconds = lua_isnoneornil(L, 2) ? 0 : arg_number(L, 2, "seconds");
    if (seconds < 0 || seconds > GAIT_MAX_SECONDS) bind_raise(L, "seconds must be from 0 to 1e7, not %g", seconds);
    lua_settop(L, 1);
    double until = gait_connection_now() + seconds;
    while (client->connection) {
        gait_connection_receive(client->connection, until - gait_connection_now());
        client_dispatch(L);
        if (client->connection) gait_connection_send(client->connection);
        if (state_of(client) == GAIT_CLIENT_CLOSED) break;
        if (gait_connection_now() >= until) return return_boolean(L, true);
    }
    return return_end(L);
}

static int client_send(lua_State *L) {
    client_core(L);
    const char *name = arg_name(L, 2, "the message's name");
    lua_settop(L, 3);
    size_t size;
    const void *value = gait_lua_encode_value(L, 3, &size);
    gait_client *core = client_core(L);
    if (gait_client_get_state(core) == GAIT_CLIENT_CLOSED) return return_end(L);
    if (gait_client_send(core, name, value, size) != GAIT_OK) {
        lua_pushnil(L);
        lua_pushstring(L, gait_client_error(core));
        return 2;
    }
    gait_connection_send(client_self(L)->connection);
    return return_boolean(L, true);
}

static double arg_finite(lua_State *L, int index, const char *what) {
    double number = arg_number(L, index, what);
    if (!isfinite(number)) bind_raise(L, "%s must be finite", what);
    return number;
}

static int client_move(lua_State *L) {
    gait_client *core = client_core(L);
    double forward = arg_finite(L, 2, "forward"), right = lua_isnoneornil(L, 3) ? 0 : arg_finite(L, 3, "right");
    gait_client_move(core, forward, right, lua_isnoneornil(L, 4) ? 0 : arg_finite(L, 4, "up"));
    return 0;
}

static int client_jump(lua_State *L) {
    gait_client_jump(client_core(L));
    return 0;
}

static int client_stop_jump(lua_State *L) {
    gait_client_stop_jump(client_core(L));
    return 0;
}

static int client_crouch(lua_State *L) {
    gait_client *core = client_core(L);
    gait_client_crouch(core, lua_isnone(L, 2) || arg_boolean(L, 2, "on"));
    return 0;
}

static int client_steer(lua_State *L) {
    gait_vec way = arg_vec(L, 2, "the direction");
    if (!isfinite(way.x) || !isfinite(way.y) || !isfinite(way.z)) bind_raise(L, "the direction must be finite");
    gait_client_steer(client_core(L), way.x, way.y, way.z);
    return 0;
}

static int client_drop(lua_State *L) {
    gait_client_drop(client_core(L));
    return 0;
}

static int client_act(lua_State *L) {
    const char *name = arg_name(L, 2, "the action's name");
    bool on = lua_isnoneornil(L, 3) || arg_boolean(L, 3, "on");
    gait_client *core = client_core(L);
    if (gait_client_act(core, name, on) != GAIT_OK) bind_raise(L, "%s", gait_client_error(core));
    return 0;
}

static int get_yaw(lua_State *L) { return return_number(L, gait_client_get_yaw(client_core(L))); }
static int get_pitch(lua_State *L) { return return_number(L, client_self(L)->pitch); }
static int get_buttons(lua_State *L) { return return_count(L, client_self(L)->buttons); }

static int set_yaw(lua_State *L) {
    gait_client_set_yaw(client_core(L), arg_finite(L, ASSIGNED, "yaw"));
    return 0;
}

static int set_pitch(lua_State *L) {
    double pitch = arg_finite(L, ASSIGNED, "pitch");
    gait_client_set_pitch(client_core(L), pitch);
    client_self(L)->pitch = pitch;
    return 0;
}

static int set_buttons(lua_State *L) {
    uint32_t buttons = (uint32_t)arg_integer(L, ASSIGNED, "buttons", 0, UINT32_MAX);
    gait_client_set_buttons(client_core(L), buttons);
    client_self(L)->buttons = buttons;
    return 0;
}

static int get_state(lua_State *L) {
    static const char *const names[] = {"connecting", "loading", "playing", "closed"};
    return return_string(L, names[state_of(client_self(L))]);
}

static int get_id(lua_State *L) {
    const bind_client *client = client_self(L);
    uint32_t id = client->connection ? gait_connection_player(client->connection) : client->player;
    return id ? return_count(L, id) : return_string(L, NULL);
}

static const luaL_Reg methods[] = {{"update", client_update},
                                   {"send", client_send},
                                   {"move", client_move},
                                   {"jump", client_jump},
                                   {"stop_jump", client_stop_jump},
                                   {"crouch", client_crouch},
                                   {"steer", client_steer},
                                   {"drop", client_drop},
                                   {"act", client_act},
                                   {"close", client_close},
                                   {NULL, NULL}};

static const bind_property properties[] = {{"yaw", get_yaw, set_yaw},
                                           {"pitch", get_pitch, set_pitch},
                                           {"buttons", get_buttons, set_buttons},
                                           {"id", get_id},
                                           {"state", get_state},
                                           {"reason", get_reason},
                                           {"detail", get_detail},
                                           {NULL}};

static const luaL_Reg metamethods[] = {{"__gc", client_close}, {"__close", client_close}, {NULL, NULL}};

static const bind_class client_class = {"client",
                                        "a client",
                                        sizeof(bind_client),
                                        CLIENT_DETAIL,
                                        {methods, client_scene_methods, client_event_methods},
                                        {properties, client_scene_properties},
                                        metamethods};

static const char *field_text(lua_State *L, const char *name) {
    return field_push(L, 2, name) ? arg_text(L, -1, name) : NULL;
}

static int connect(lua_State *L) {
    static const char *const options[] = {"name", "ticket", "cache", "predict", "smoothing", "wait", NULL};
    const char *address = arg_text(L, 1, "the address");
    lua_settop(L, 2);
    arg_options(L, 2, options);
    const char *name = field_text(L, "name"), *ticket = field_text(L, "ticket"), *cache = field_text(L, "cache");
    gait_client_def def = {.smoothing = field_number_or(L, 2, "smoothing", 0),
                           .no_prediction = !field_boolean_or(L, 2, "predict", true)};
    bool waits = field_boolean_or(L, 2, "wait", true);

    bind_client *client = class_new(L, &client_class);
    lua_insert(L, 1);
    for (int value = CLIENT_MESSAGE_HANDLERS; value <= CLIENT_EVENT_HANDLERS; value++) {
        lua_newtable(L);
        lua_setiuservalue(L, 1, value);
    }
    lua_pushstring(L, cache);
    lua_setiuservalue(L, 1, CLIENT_CACHE);

    gait_error error;
    client->connection = gait_connection_open(address, name, ticket, &def, &error);
    if (!client->connection) {
        lua_pushnil(L);
        lua_pushstring(L, error.message);
        return 2;
    }
    /* Events wait for the first update, by when the script has had the chance to give its handlers. */
    while (waits && state_of(client) == GAIT_CLIENT_CONNECTING) {
        gait_connection_send(client->connection);
        gait_connection_receive(client->connection, 1);
    }
    lua_settop(L, 1);
    if (state_of(client) != GAIT_CLIENT_CLOSED) return 1;
    client_close(L);
    return return_end(L);
}

int luaopen_gait_client(lua_State *L) {
    static const luaL_Reg functions[] = {{"connect", connect}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
