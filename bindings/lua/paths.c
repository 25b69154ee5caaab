/* Paths, places to stand, scripts' links and areas, and sending a pawn along a route. */
#include "world.h"

#include <math.h>
#include <string.h>

enum { PLANNER_BYTES = 1024 * 1024 }; /* about what the mesh of a small level takes */

static const char *const ACTIONS[GAIT_ROUTE_ACTION_COUNT] = {"walk", "drop", "jump", "ladder", "link"};

/* Like world_core, it is asked for after the arguments have been read. */
static gait_nav *world_nav(lua_State *L, bind_world *world) {
    if (!world->nav) bind_add_pressure(L, PLANNER_BYTES);
    gait_world *core = world_core(L, world);
    if (!world->nav) world->nav = gait_nav_create(core);
    if (!world->nav) bind_raise(L, "out of memory");
    return world->nav;
}

static void check_status(lua_State *L, const bind_world *world, gait_status status) {
    if (status != GAIT_OK) bind_raise(L, "%s", gait_nav_error(world->nav)->message);
}

/* Routes can also come into a world by a restore or from a saved game. */
static bool needs_planner(lua_State *L, const bind_world *world) {
    return world->nav || gait_world_next_routed_pawn(world_core(L, world), (gait_pawn){0}).id;
}

void paths_before_tick(lua_State *L, bind_world *world) {
    if (!needs_planner(L, world)) return;
    gait_nav *nav = world_nav(L, world);
    gait_nav_set_background(nav, world->plans_in_background);
    check_status(L, world, gait_nav_update(nav));
}

void paths_after_restore(lua_State *L, bind_world *world) {
    world->draws = 0;
    if (needs_planner(L, world)) check_status(L, world, gait_nav_restored(world_nav(L, world)));
}

void paths_put_link(lua_State *L, const bind_world *world, const gait_event *event) {
    char name[GAIT_MAX_NAME + 1] = "";
    const char *known = world->nav ? gait_nav_link_name(world->nav, event->link) : NULL;
    if (known) memcpy(name, known, strlen(known) + 1);
    gait_route_info route;
    if (gait_pawn_get_route(world_core(L, world), event->pawn, &route) == GAIT_OK && route.next < route.count)
        put_vec(L, "destination", route.waypoints[route.next].position);
    put_string(L, "link", known ? name : NULL);
}

/* Reads the options `profile` and `pawn`. */
static gait_walker field_walker(lua_State *L, int options, const bind_world *world) {
    gait_walker walker = {field_name_or(L, options, "profile", NULL)};
    if (!field_push(L, options, "pawn")) return walker;
    const bind_handle *pawn = class_test(L, -1, &bind_pawn_class);
    if (!pawn) bind_raise_type(L, -1, "pawn", "a pawn");
    if (walker.profile) bind_raise(L, "give a profile or a pawn, not both");
    handle_check_living(L, lua_gettop(L), world);
    walker.pawn = handle_pawn(pawn);
    return walker;
}

/* Pushes a list of the corners, whose `actions` lists how each is reached. */
static int push_waypoints(lua_State *L, const gait_waypoint *waypoints, size_t count) {
    // Making a Lua object can run a finalizer that ends the life of the waypoints, so they are copied first.
    gait_waypoint copy[GAIT_MAX_WAYPOINTS];
    if (count) memcpy(copy, waypoints, count * sizeof *copy);
    lua_createtable(L, (int)count, 0);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        gait_lua_push_vec(L, copy[i].position);
        lua_rawseti(L, -3, (lua_Integer)i + 1);
        lua_pushstring(L, ACTIONS[copy[i].action]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    // They go behind a metatable, so that to `pairs` and to JSON a path is a plain list.
    lua_createtable(L, 0, 1);
    lua_createtable(L, 0, 1);
    lua_rotate(L, -3, -1);
    lua_setfield(L, -2, "actions");
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    return 1;
}

/* Returns the corners, or nil and why there are none, or the ticket of a path that is pending. */
static int return_path(lua_State *L, const gait_path *path) {
    if (path->outcome == GAIT_PATH_FOUND) return push_waypoints(L, path->waypoints, path->count);
    if (path->outcome == GAIT_PATH_PENDING) return return_count(L, path->ticket);
    luaL_pushfail(L);
    lua_pushstring(L, gait_arrive_reason_name(gait_path_reason(path->outcome)));
    return 2;
}

static int ask_for_path(lua_State *L, gait_status (*ask)(gait_nav *, gait_walker, gait_vec, gait_vec, gait_path *)) {
    static const char *const options[] = {"from", "to", "profile", "pawn", NULL};
    bind_world *world = world_self(L);
    arg_options(L, 2, options);
    gait_walker walker = field_walker(L, 2, world);
    gait_vec from = field_vec(L, 2, "from"), to = field_vec(L, 2, "to");
    gait_path path;
    check_status(L, world, ask(world_nav(L, world), walker, from, to, &path));
    return return_path(L, &path);
}

static int find_path(lua_State *L) { return ask_for_path(L, gait_nav_find_path); }
static int begin_path(lua_State *L) { return ask_for_path(L, gait_nav_begin_path); }

static int poll_path(lua_State *L) {
    bind_world *world = world_self(L);
    uint64_t ticket = (uint64_t)arg_integer(L, 2, "the ticket", 1, LUA_MAXINTEGER);
    gait_path path;
    check_status(L, world, gait_nav_poll_path(world_nav(L, world), ticket, &path));
    return return_path(L, &path);
}

static int return_spot(lua_State *L, gait_spot spot) {
    if (spot.found) return return_vec(L, spot.position);
    luaL_pushfail(L);
    return 1;
}

static int nearest_walkable(lua_State *L) {
    static const char *const options[] = {"within", "profile", "pawn", NULL};
    bind_world *world = world_self(L);
    gait_vec position = arg_vec(L, 2, "position");
    arg_options(L, 3, options);
    gait_walker walker = field_walker(L, 3, world);
    double within = field_number_or(L, 3, "within", INFINITY);
    gait_spot spot;
    check_status(L, world, gait_nav_nearest(world_nav(L, world), walker, position, within, &spot));
    return return_spot(L, spot);
}

static int random_walkable(lua_State *L) {
    static const char *const options[] = {"near", "within", "reachable_from", "seed", "profile", "pawn", NULL};
    bind_world *world = world_self(L);
    arg_options(L, 2, options);
    gait_walker walker = field_walker(L, 2, world);
    gait_scatter scatter = {0};
    gait_vec near, from;
    if (field_push(L, 2, "near")) {
        near = arg_vec(L, -1, "near");
        scatter.near = &near;
        scatter.within = field_number(L, 2, "within");
    } else if (field_push(L, 2, "within")) {
        bind_raise(L, "within needs near, the position that it is measured from");
    }
    if (field_push(L, 2, "reachable_from")) {
        from = arg_vec(L, -1, "reachable_from");
        scatter.reachable_from = &from;
    }
    if (field_push(L, 2, "seed")) {
        scatter.seed = (uint64_t)arg_integer(L, -1, "seed", LUA_MININTEGER, LUA_MAXINTEGER);
    } else { // from the tick and the number of the draw in it, so that a run which is repeated draws the same places
        uint64_t tick = gait_world_describe(world_core(L, world)).tick;
        if (tick != world->draw_tick) world->draws = 0;
        world->draw_tick = tick;
        scatter.seed = ~(tick << 32 ^ world->draws++);
    }
    gait_spot spot;
    check_status(L, world, gait_nav_random(world_nav(L, world), walker, &scatter, &spot));
    return return_spot(L, spot);
}

static int set_link(lua_State *L) {
    static const char *const options[] = {"from", "to", "cost", "both_ways", NULL};
    bind_world *world = world_self(L);
    const char *name = arg_name(L, 2, "the name");
    bool removes = lua_isnoneornil(L, 3);
    gait_link_def def;
    if (!removes) {
        arg_options(L, 3, options);
        def.from = field_vec(L, 3, "from");
        def.to = field_vec(L, 3, "to");
        gait_vec way = {def.to.x - def.from.x, def.to.y - def.from.y, def.to.z - def.from.z};
        def.cost = field_number_or(L, 3, "cost", sqrt(way.x * way.x + way.y * way.y + way.z * way.z));
        def.both_ways = field_boolean_or(L, 3, "both_ways", false);
    }
    check_status(L, world, gait_nav_set_link(world_nav(L, world), name, removes ? NULL : &def));
    return 0;
}

static int set_area(lua_State *L) {
    static const char *const options[] = {"min", "max", "cost", NULL};
    bind_world *world = world_self(L);
    const char *name = arg_name(L, 2, "the name");
    bool removes = lua_isnoneornil(L, 3);
    gait_area_def def;
    if (!removes) {
        arg_options(L, 3, options);
        def.bounds.min = field_vec(L, 3, "min");
        def.bounds.max = field_vec(L, 3, "max");
        def.cost = field_number(L, 3, "cost");
    }
    check_status(L, world, gait_nav_set_area(world_nav(L, world), name, removes ? NULL : &def));
    return 0;
}

const luaL_Reg bind_path_methods[] = {
    {"path", find_path},
    {"nearest_walkable", nearest_walkable},
    {"random_walkable", random_walkable},
    {"set_link", set_link},
    {"set_area", set_area},
    {NULL, NULL},
};

static int go_to(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_goal goal = pawn_arg_goal(L, self);
    return handle_finish(L, gait_pawn_go_to(PAWN(self), &goal));
}

static int finish_link(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    return handle_finish(L, gait_pawn_finish_link(PAWN(self)));
}

static int get_route(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_vec position;
    handle_finish(L, gait_pawn_get_position(PAWN(self), &position));
    gait_route_info route;
    if (gait_pawn_get_route(PAWN(self), &route) != GAIT_OK) return return_string(L, NULL);
    if (route.next >= route.count) return push_waypoints(L, NULL, 0);
    return push_waypoints(L, route.waypoints + route.next, route.count - route.next);
}

const luaL_Reg bind_route_methods[] = {{"go_to", go_to}, {"finish_link", finish_link}, {NULL, NULL}};
const bind_property bind_route_properties[] = {{"route", get_route, NULL, "go_to"}, {NULL}};

static int plan_in_background(lua_State *L) {
    world_self(L)->plans_in_background = arg_boolean(L, 2, "the setting");
    return 0;
}

static int describe_paths(lua_State *L) {
    const bind_world *world = world_self(L);
    gait_nav_info info = world->nav ? gait_nav_describe(world->nav) : (gait_nav_info){0};
    lua_createtable(L, 0, 4);
    put_integer(L, "tiles_built", (lua_Integer)info.tiles_built);
    put_integer(L, "links_tried", (lua_Integer)info.links_tried);
    put_integer(L, "searches", (lua_Integer)info.searches);
    put_integer(L, "revision", (lua_Integer)info.revision);
    return 1;
}

const luaL_Reg bind_path_host_functions[] = {
    {"begin_path", begin_path},
    {"poll_path", poll_path},
    {"plan_in_background", plan_in_background},
    {"describe_paths", describe_paths},
    {NULL, NULL},
};

gait_nav *gait_lua_planner(lua_State *L, int index) {
    return ((const bind_world *)class_check(L, index, &bind_world_class))->nav;
}
