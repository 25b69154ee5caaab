/* `pawn.hidden`, `pawn.shared` and `pawn:share`. Only the program has players, so it adds these to the module's pawns.
 */
#include "players.h"

#include "lua/value.h"
#include "lua/world.h"

#include <string.h>

static gait_pawn check_served_pawn(lua_State *L) {
    gait_pawn pawn = gait_lua_check_pawn(L, 1);
    if (pawn_self(L)->world->core != players_world()) bind_raise(L, "players see only the pawns of server.world");
    return pawn;
}

static int get_hidden(lua_State *L) {
    lua_pushboolean(L, gait_host_is_hidden(players_host(L), check_served_pawn(L)));
    return 1;
}

static int set_hidden(lua_State *L) {
    bool hidden = arg_boolean(L, ASSIGNED, "hidden");
    return handle_finish(L, gait_host_set_hidden(players_host(L), check_served_pawn(L), hidden));
}

static int get_shared(lua_State *L) {
    size_t size = 0;
    const void *map = gait_host_shared(players_host(L), check_served_pawn(L), &size);
    if (!map) {
        lua_newtable(L);
        return 1;
    }
    char copy[2 * GAIT_MAX_SHARED]; /* a finalizer may share another value while the table is made */
    if (size > sizeof copy) bind_raise(L, "the shared values are too large to read");
    gait_lua_push_value(L, memcpy(copy, map, size), size);
    return 1;
}

static int share(lua_State *L) {
    size_t size;
    lua_settop(L, 3);
    check_served_pawn(L);
    const char *key = arg_name(L, 2, "the key"), *value = gait_lua_encode_value(L, 3, &size);
    return handle_finish(L, gait_host_share(players_host(L), check_served_pawn(L), key, value, size));
}

/* Takes the table of a pawn's members, in which a property is a light userdata: see bindings/lua/class.c. */
static int add_pawn_members(lua_State *L) {
    static const bind_property properties[] = {{"hidden", get_hidden, set_hidden},
                                               {"shared", get_shared, NULL, "share"}};
    luaL_checktype(L, 1, LUA_TTABLE);
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        lua_pushlightuserdata(L, (void *)&properties[i]);
        lua_setfield(L, 1, properties[i].name);
    }
    lua_pushcfunction(L, share);
    lua_setfield(L, 1, "share");
    return 0;
}

void open_pawn_members(lua_State *L) {
    lua_pushcfunction(L, add_pawn_members);
    lua_setfield(L, -2, "add_pawn_members");
}
