/* Making a world, its properties, and finding what is in it. */
#include "world.h"

#include <math.h>
#include <string.h>

enum { WORLD_BYTES = 64 * 1024 }; /* about what an empty one takes */

void world_check_status(lua_State *L, const bind_world *world, gait_status status) {
    if (status != GAIT_OK) bind_raise(L, "%s", gait_world_error(world->core)->message);
}

gait_world *gait_lua_check_world(lua_State *L, int index) {
    return world_core(L, class_check(L, index, &bind_world_class));
}

static bind_world *push_empty_world(lua_State *L) {
    static const int tables[] = {WORLD_LIVING, WORLD_REMOVED, WORLD_PARTING, WORLD_DISPLACED, WORLD_LISTENERS};
    bind_world *world = class_new(L, &bind_world_class);
    world->steps = 1; /* so a handle that is made late, with counts of 0, is taken to have seen a tick */
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        lua_newtable(L);
        if (tables[i] == WORLD_REMOVED || tables[i] == WORLD_DISPLACED) {
            lua_createtable(L, 0, 1);
            put_string(L, "__mode", "v");
            lua_setmetatable(L, -2);
        }
        lua_setiuservalue(L, -2, tables[i]);
    }
    return world;
}

void gait_lua_adopt_world(lua_State *L, gait_world *core) { push_empty_world(L)->core = core; }

int bind_new_world(lua_State *L) {
    static const char *const options[] = {"tick_rate", "threads", "gravity", "kill_z", NULL};
    arg_options(L, 1, options);
    gait_world_def def = gait_world_defaults();
    def.tick_rate = field_number_or(L, 1, "tick_rate", def.tick_rate);
    def.gravity = field_number_or(L, 1, "gravity", def.gravity);
    def.kill_z = field_number_or(L, 1, "kill_z", def.kill_z);
    if (field_push(L, 1, "threads")) def.threads = (int)arg_integer(L, -1, "threads", 1, GAIT_MAX_THREADS);

    bind_add_pressure(L, (size_t)def.threads * WORLD_BYTES);
    bind_world *world = push_empty_world(L);
    gait_error error;
    world->core = gait_world_create(&def, &error);
    if (!world->core) bind_raise(L, "%s", error.message);
    return 1;
}

static int collect(lua_State *L) {
    bind_world *world = world_self(L);
    gait_nav_destroy(world->nav);
    world->nav = NULL;
    gait_world_destroy(world->core);
    world->core = NULL;
    return 0;
}

static int to_string(lua_State *L) {
    const gait_world *core = world_self(L)->core;
    if (!core) lua_pushliteral(L, "collected world");
    else
        lua_pushfstring(L, "world (tick %I, %I pawns, %I colliders)", (lua_Integer)gait_world_describe(core).tick,
                        (lua_Integer)gait_world_pawn_count(core), (lua_Integer)gait_world_collider_count(core));
    return 1;
}

/* Reads an id or a name. What can be neither, such as the id -1, becomes the id 0, which finds nothing. */
static const char *arg_id_or_name(lua_State *L, int index, uint32_t *id) {
    *id = 0;
    if (lua_type(L, index) == LUA_TSTRING) {
        const char *name = lua_tostring(L, index);
        return strlen(name) == lua_rawlen(L, index) ? name : NULL;
    }
    if (lua_type(L, index) != LUA_TNUMBER) bind_raise_type(L, index, "what to look for", "an id or a name");
    double number = arg_number(L, index, "the id");
    if (number != floor(number)) bind_raise(L, "the id must be a whole number, not %.14g", number);
    if (number >= 1 && number <= UINT32_MAX) *id = (uint32_t)number;
    return NULL;
}

static int find_pawn(lua_State *L) {
    gait_world *core = gait_lua_check_world(L, 1);
    uint32_t id;
    const char *name = arg_id_or_name(L, 2, &id);
    gait_lua_push_pawn(L, 1, name ? gait_world_pawn_by_name(core, name) : gait_world_pawn_by_id(core, id));
    return 1;
}

static int find_collider(lua_State *L) {
    gait_world *core = gait_lua_check_world(L, 1);
    uint32_t id;
    const char *name = arg_id_or_name(L, 2, &id);
    gait_lua_push_collider(L, 1, name ? gait_world_collider_by_name(core, name) : gait_world_collider_by_id(core, id));
    return 1;
}

static int list_pawns(lua_State *L) {
    const bind_world *world = world_self(L);
    lua_createtable(L, (int)gait_world_pawn_count(world_core(L, world)), 0);
    gait_pawn pawn = {0};
    for (lua_Integer n = 1; (pawn = gait_world_next_pawn(world_core(L, world), pawn)).id; n++) {
        gait_lua_push_pawn(L, 1, pawn);
        lua_rawseti(L, -2, n);
    }
    return 1;
}

static int list_colliders(lua_State *L) {
    const bind_world *world = world_self(L);
    lua_createtable(L, (int)gait_world_collider_count(world_core(L, world)), 0);
    gait_collider collider = {0};
    for (lua_Integer n = 1; (collider = gait_world_next_collider(world_core(L, world), collider)).id; n++) {
        gait_lua_push_collider(L, 1, collider);
        lua_rawseti(L, -2, n);
    }
    return 1;
}

static int list_layers(lua_State *L) {
    const bind_world *world = world_self(L);
    lua_newtable(L);
    const char *name;
    for (int i = 0; (name = gait_world_layer_name(world_core(L, world), i)); i++) {
        lua_pushstring(L, name);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

static gait_world_info describe(lua_State *L) { return gait_world_describe(gait_lua_check_world(L, 1)); }

static int get_tick(lua_State *L) { return return_count(L, describe(L).tick); }
static int get_time(lua_State *L) { return return_number(L, describe(L).time); }
static int get_dt(lua_State *L) { return return_number(L, describe(L).dt); }
static int get_tick_rate(lua_State *L) { return return_number(L, describe(L).def.tick_rate); }
static int get_gravity(lua_State *L) { return return_number(L, describe(L).def.gravity); }
static int get_kill_z(lua_State *L) { return return_number(L, describe(L).def.kill_z); }
static int get_pawn_count(lua_State *L) { return return_count(L, gait_world_pawn_count(gait_lua_check_world(L, 1))); }

static int get_collider_count(lua_State *L) {
    return return_count(L, gait_world_collider_count(gait_lua_check_world(L, 1)));
}

static int set_gravity(lua_State *L) {
    const bind_world *world = world_self(L);
    double gravity = arg_number(L, ASSIGNED, "gravity");
    world_check_status(L, world, gait_world_set_gravity(world_core(L, world), gravity));
    return 0;
}

static int set_kill_z(lua_State *L) {
    const bind_world *world = world_self(L);
    double kill_z = lua_isnil(L, ASSIGNED) ? -INFINITY : arg_number(L, ASSIGNED, "kill_z");
    world_check_status(L, world, gait_world_set_kill_z(world_core(L, world), kill_z));
    return 0;
}

static const luaL_Reg methods[] = {
    {"spawn", bind_spawn},       {"load_level", bind_load_level}, {"pawn", find_pawn},     {"pawns", list_pawns},
    {"collider", find_collider}, {"colliders", list_colliders},   {"layers", list_layers}, {NULL, NULL},
};

static const bind_property properties[] = {
    {"tick", get_tick},
    {"time", get_time},
    {"dt", get_dt},
    {"tick_rate", get_tick_rate},
    {"gravity", get_gravity, set_gravity},
    {"kill_z", get_kill_z, set_kill_z},
    {"pawn_count", get_pawn_count},
    {"collider_count", get_collider_count},
    {NULL},
};

static const luaL_Reg metamethods[] = {{"__gc", collect}, {"__tostring", to_string}, {NULL, NULL}};

const bind_class bind_world_class = {
    .name = "world",
    .description = "a world",
    .size = sizeof(bind_world),
    .user_values = WORLD_USER_VALUES,
    .methods = {methods, bind_event_methods, bind_shape_methods, bind_query_methods, bind_snapshot_methods,
                bind_world_tuning_methods, bind_path_methods, bind_world_action_methods, bind_batch_methods},
    .properties = {properties},
    .metamethods = metamethods,
};
