/* The navigation mesh, its links and the pawns' routes, as lines for the viewer. Each list holds the two ends of one
 * line after another, as six numbers in whole centimetres. */
#include "lua/args.h"
#include "view.h"

#include <math.h>

/* These keep a reply to a few milliseconds of the tick's thread. */
enum { MOST_EDGES = 10000, MOST_LINKS = 400, MOST_LEGS = 4000 };

static void add_line(lua_State *L, size_t index, gait_vec from, gait_vec to) {
    const double numbers[] = {from.x, from.y, from.z, to.x, to.y, to.z};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        lua_pushinteger(L, llround(numbers[i]));
        lua_rawseti(L, -2, (lua_Integer)(COUNT_OF(numbers) * index + i) + 1);
    }
}

/* The tables are made first, since filling one runs no finalizer that could end the life of the drawing. */
static int draw_mesh(lua_State *L) {
    lua_settop(L, 1);
    lua_newtable(L);
    lua_newtable(L);
    gait_nav *nav = gait_lua_planner(L, 1);
    gait_nav_drawing drawing = {0};
    if (nav && gait_nav_draw(nav, MOST_EDGES, &drawing) != GAIT_OK) bind_raise(L, "%s", gait_nav_error(nav)->message);
    for (size_t i = 0; i < drawing.edge_count; i++) add_line(L, i, drawing.edges[2 * i], drawing.edges[2 * i + 1]);
    lua_insert(L, -2);
    for (size_t i = 0; i < drawing.link_count && i < MOST_LINKS; i++)
        add_line(L, i, drawing.links[2 * i].position, drawing.links[2 * i + 1].position);
    return 2;
}

static int draw_routes(lua_State *L) {
    lua_newtable(L);
    gait_world *world = gait_lua_check_world(L, 1);
    size_t legs = 0;
    for (gait_pawn pawn = {0}; legs < MOST_LEGS && (pawn = gait_world_next_routed_pawn(world, pawn)).id;) {
        gait_route_info route;
        if (gait_pawn_get_route(world, pawn, &route) != GAIT_OK) continue;
        for (size_t i = route.next > 0 ? route.next : 1; i < route.count && legs < MOST_LEGS; i++)
            add_line(L, legs++, route.waypoints[i - 1].position, route.waypoints[i].position);
    }
    return 1;
}

void open_view_paths(lua_State *L) {
    static const luaL_Reg functions[] = {{"view_mesh", draw_mesh}, {"view_routes", draw_routes}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
