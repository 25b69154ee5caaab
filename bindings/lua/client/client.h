/* `gait.client`: a player's connection to a server. client.c has the object and its input, scene.c gives what there is
 * to draw, and events.c calls the script's handlers and keeps the cache of shapes. */
#ifndef GAIT_LUA_CLIENT_H
#define GAIT_LUA_CLIENT_H

#include "../class.h"

#include <gait/connection.h>

typedef struct bind_client {
    const bind_class *class;
    gait_connection *connection; /* NULL once the script has closed it */
    double pitch;
    uint32_t buttons, player;
    gait_client_stats last_stats; /* at the close */
} bind_client;

/* Its user values. The last two are set at the close. */
enum { CLIENT_MESSAGE_HANDLERS = 1, CLIENT_EVENT_HANDLERS, CLIENT_CACHE, CLIENT_REASON, CLIENT_DETAIL };

/* These take the client at index 1. The second raises an error if the script has closed it. */
bind_client *client_self(lua_State *L);
gait_client *client_core(lua_State *L);

/* Hands out the events that are waiting. A handler may close the client, or raise an error. */
void client_dispatch(lua_State *L);

extern const luaL_Reg client_scene_methods[], client_event_methods[];
extern const bind_property client_scene_properties[];

#endif
