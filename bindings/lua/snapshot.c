/* Hashes, snapshots and checkpoints. */
#include "world.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct bind_checkpoint {
    const bind_class *class;
    gait_checkpoint *core; /* NULL once it is released */
} bind_checkpoint;

enum { CHECKPOINT_KEEPER = 1 };

const gait_checkpoint *gait_lua_check_checkpoint(lua_State *L, int index) {
    const bind_checkpoint *checkpoint = class_check(L, index, &bind_checkpoint_class);
    if (!checkpoint->core) bind_raise(L, "the checkpoint has been released");
    return checkpoint->core;
}

static int world_hash(lua_State *L) {
    char hex[17];
    snprintf(hex, sizeof hex, "%016" PRIx64, gait_world_hash(gait_lua_check_world(L, 1)));
    lua_pushstring(L, hex);
    return 1;
}

static int world_snapshot(lua_State *L) {
    const bind_world *world = world_self(L);
    const void *bytes;
    size_t size;
    world_check_status(L, world, gait_world_snapshot(world_core(L, world), &bytes, &size));
    lua_pushlstring(L, bytes, size);
    return 1;
}

static int world_checkpoint(lua_State *L) {
    const bind_world *world = world_self(L);
    bind_checkpoint *checkpoint = class_new(L, &bind_checkpoint_class);
    handles_push_keeper(L, 1);
    lua_setiuservalue(L, -2, CHECKPOINT_KEEPER);
    world_check_status(L, world, gait_world_checkpoint(world_core(L, world), &checkpoint->core));
    bind_add_pressure(L, gait_checkpoint_describe(checkpoint->core).size);
    return 1;
}

static int world_restore(lua_State *L) {
    bind_world *world = world_self(L);
    gait_world *core = world_core(L, world);
    if (world->dispatching) bind_raise(L, "cannot restore a world inside one of its event handlers");
    if (lua_type(L, 2) == LUA_TSTRING) {
        if (gait_world_restore(core, lua_tostring(L, 2), lua_rawlen(L, 2)) != GAIT_OK)
            return bind_report(L, gait_world_error(core));
    } else if (class_test(L, 2, &bind_checkpoint_class)) {
        if (gait_world_roll_back(core, gait_lua_check_checkpoint(L, 2)) != GAIT_OK)
            return bind_report(L, gait_world_error(core));
        lua_getiuservalue(L, 2, CHECKPOINT_KEEPER);
        handles_return_keeper(L, 1, lua_gettop(L));
    } else {
        bind_raise_type(L, 2, "the snapshot", "a string or a checkpoint");
    }
    gait_lua_sync_handles(L, 1);
    paths_after_restore(L, world);
    lua_pushboolean(L, true);
    return 1;
}

const luaL_Reg bind_snapshot_methods[] = {
    {"hash", world_hash}, {"snapshot", world_snapshot}, {"checkpoint", world_checkpoint}, {"restore", world_restore},
    {NULL, NULL},
};

static int release(lua_State *L) {
    bind_checkpoint *checkpoint = class_check(L, 1, &bind_checkpoint_class);
    gait_checkpoint_destroy(checkpoint->core);
    checkpoint->core = NULL;
    lua_pushnil(L);
    lua_setiuservalue(L, 1, CHECKPOINT_KEEPER);
    return 0;
}

static int get_tick(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)gait_checkpoint_describe(gait_lua_check_checkpoint(L, 1)).tick);
    return 1;
}

static int get_size(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)gait_checkpoint_describe(gait_lua_check_checkpoint(L, 1)).size);
    return 1;
}

static const luaL_Reg methods[] = {{"release", release}, {NULL, NULL}};
static const bind_property properties[] = {{"tick", get_tick}, {"size", get_size}, {NULL}};
static const luaL_Reg metamethods[] = {{"__gc", release}, {"__close", release}, {NULL, NULL}};

const bind_class bind_checkpoint_class = {
    .name = "checkpoint",
    .description = "a checkpoint",
    .size = sizeof(bind_checkpoint),
    .user_values = CHECKPOINT_KEEPER,
    .methods = {methods},
    .properties = {properties},
    .metamethods = metamethods,
};
