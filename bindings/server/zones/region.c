/* Finds the pawns that have left a zone's region. It is C because it looks at every pawn in every tick. */
#include "lua/module.h"
#include "native.h"

static gait_vec check_corner(lua_State *L, int first) {
    return (gait_vec){luaL_checknumber(L, first), luaL_checknumber(L, first + 1), luaL_checknumber(L, first + 2)};
}

static int pawns_outside(lua_State *L) {
    gait_world *world = gait_lua_check_world(L, 1);
    gait_vec min = check_corner(L, 2), max = check_corner(L, 5), at;
    lua_newtable(L);
    lua_Integer count = 0;
    for (gait_pawn pawn = {0}; (pawn = gait_world_next_pawn(world, pawn)).id;) {
        if (gait_pawn_get_position(world, pawn, &at) != GAIT_OK) continue;
        if (at.x >= min.x && at.x <= max.x && at.y >= min.y && at.y <= max.y && at.z >= min.z && at.z <= max.z)
            continue;
        gait_lua_push_pawn(L, 1, pawn);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

void open_region(lua_State *L) {
    lua_pushcfunction(L, pawns_outside);
    lua_setfield(L, -2, "pawns_outside");
}
