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

/* The registry's key of the function that is told of each change: see scripts/gait/server/players/changes.lua. */
static const char ON_CHANGE;

static int get_hidden(lua_State *L) {
    lua_pushboolean(L, gait_host_is_hidden(players_host(L), check_served_pawn(L)));
    return 1;
}

static int set_hidden(lua_State *L) {
    bool hidden = arg_boolean(L, ASSIGNED, "hidden");
    if (hidden == gait_host_is_hidden(players_host(L), check_served_pawn(L))) return 0;
    handle_finish(L, gait_host_set_hidden(players_host(L), check_served_pawn(L), hidden));
    lua_rawgetp(L, LUA_REGISTRYINDEX, &ON_CHANGE);
    lua_pushvalue(L, 1);
    lua_call(L, 1, 0);
    return 0;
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
    gait_host *host = players_host(L);
    gait_pawn pawn = check_served_pawn(L);
    char old[GAIT_MAX_SHARED];
    size_t old_size, new_size;
    const void *map = gait_host_shared(host, pawn, &old_size);
    if (map) memcpy(old, map, old_size);
    handle_finish(L, gait_host_share(host, pawn, key, value, size));
    map = gait_host_shared(host, pawn, &new_size);
    if (new_size == old_size && (!map || memcmp(old, map, new_size) == 0)) return 0;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &ON_CHANGE);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    gait_lua_push_value(L, old, old_size);
    gait_lua_push_value(L, value, size);
    lua_pushinteger(L, (lua_Integer)old_size + (lua_Integer)size);
    lua_call(L, 5, 0);
    return 0;
}

/* Takes the table of a pawn's members, in which a property is a light userdata: see bindings/lua/class.c. */
static int add_pawn_members(lua_State *L) {
    static const bind_property properties[] = {{"hidden", get_hidden, set_hidden},
                                               {"shared", get_shared, NULL, "share"}};
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_settop(L, 2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &ON_CHANGE);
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
