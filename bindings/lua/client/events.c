#include "client.h"

#include "../value.h"
#include "../world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_PATH = 4096, MAX_CACHED_SHAPE = 1 << 30 };

/* Adds the function at index 3 to the handlers of the name at index 2. */
static int add_handler(lua_State *L, int handlers) {
    arg_function(L, 3, "the handler");
    lua_getiuservalue(L, 1, handlers);
    luaL_getsubtable(L, -1, lua_tostring(L, 2));
    lua_pushvalue(L, 3);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    return 0;
}

static int client_on(lua_State *L) {
    client_self(L);
    arg_name(L, 2, "the message's name");
    return add_handler(L, CLIENT_MESSAGE_HANDLERS);
}

static int client_on_event(lua_State *L) {
    client_self(L);
    const char *names[GAIT_EVENT_TYPE_COUNT + 1];
    bind_event_names(names);
    arg_choice(L, 2, "event", names);
    return add_handler(L, CLIENT_EVENT_HANDLERS);
}

const luaL_Reg client_event_methods[] = {{"on", client_on}, {"on_event", client_on_event}, {NULL, NULL}};

static void push_pawn_event(lua_State *L, const gait_client_event *event) {
    lua_newtable(L);
    put_string(L, "type", gait_event_name((gait_event_type)event->pawn_event));
    put_integer(L, "tick", (lua_Integer)event->tick);
    if (event->collider_id) put_integer(L, "collider_id", event->collider_id);
    if (event->pawn_id) put_integer(L, "pawn_id", event->pawn_id);
    if (event->pawn_event == GAIT_EVENT_LAND || event->pawn_event == GAIT_EVENT_HIT) {
        put_number(L, "speed", event->speed);
        put_vec(L, "point", event->point);
        put_vec(L, "normal", event->normal);
    } else if (event->pawn_event == GAIT_EVENT_ACTION || event->pawn_event == GAIT_EVENT_ACTION_END) {
        put_string(L, "action", event->bytes);
    } else if (event->pawn_event == GAIT_EVENT_MODE) {
        put_string(L, "from", gait_mode_name((gait_mode)event->from));
        put_string(L, "to", gait_mode_name((gait_mode)event->to));
    }
}

static void call_handlers(lua_State *L, const gait_client_event *event) {
    bool is_message = event->type == GAIT_CLIENT_MESSAGE;
    lua_getiuservalue(L, 1, is_message ? CLIENT_MESSAGE_HANDLERS : CLIENT_EVENT_HANDLERS);
    if (lua_getfield(L, -1, event->name) == LUA_TNIL) return;
    int handlers = lua_gettop(L);
    if (is_message) gait_lua_push_value(L, event->bytes, event->size);
    else push_pawn_event(L, event);
    for (lua_Integer n = 1, count = (lua_Integer)lua_rawlen(L, handlers); n <= count; n++) {
        lua_rawgeti(L, handlers, n);
        lua_pushvalue(L, handlers + 1);
        lua_call(L, 1, 0);
    }
}

/* The client checks a shape against its hash, so a file that is missing, half written or damaged only costs a
 * download. That is why no failure here is reported. */
static void use_cache(gait_client *client, const char *folder, const gait_client_event *event) {
    char path[MAX_PATH];
    if (snprintf(path, sizeof path, "%s/%016" PRIx64 ".shape", folder, event->shape_hash) >= MAX_PATH) return;
    bool stores = event->type == GAIT_CLIENT_GOT_SHAPE;
    if (stores) mkdir(folder, 0777);
    FILE *file = fopen(path, stores ? "wb" : "rb");
    if (!file) return;
    struct stat about;
    if (stores) {
        fwrite(event->bytes, 1, event->size, file);
    } else if (fstat(fileno(file), &about) == 0 && about.st_size > 0 && about.st_size <= MAX_CACHED_SHAPE) {
        void *bytes = malloc((size_t)about.st_size);
        if (bytes) gait_client_add_shape(client, bytes, fread(bytes, 1, (size_t)about.st_size, file));
        free(bytes);
    }
    fclose(file);
}

void client_dispatch(lua_State *L) {
    const bind_client *client = client_self(L);
    int top = lua_gettop(L);
    gait_client_event event;
    while (client->connection && gait_client_next_event(client_core(L), &event)) {
        if (event.type == GAIT_CLIENT_MESSAGE || event.type == GAIT_CLIENT_PAWN_EVENT) call_handlers(L, &event);
        else if (lua_getiuservalue(L, 1, CLIENT_CACHE) == LUA_TSTRING)
            use_cache(client_core(L), lua_tostring(L, -1), &event);
        lua_settop(L, top);
    }
}
