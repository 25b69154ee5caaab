/* One userdata for each pawn and collider, kept for exactly as long as the world can name it again. */
#include "world.h"

enum { KEEPER_LIVING = 1, KEEPER_PARTING, KEEPER_WORLD };

static bool is_pawn(const bind_handle *handle) { return handle->class == &bind_pawn_class; }

static lua_Integer key_of(const bind_handle *handle) {
    return (lua_Integer)((uint64_t)handle->generation << 33 | (uint64_t)handle->id << 1 | is_pawn(handle));
}

bool handle_exists(const bind_handle *handle) {
    const gait_world *core = handle->world->core;
    if (!core) return false;
    return is_pawn(handle) ? gait_pawn_exists(core, handle_pawn(handle))
                           : gait_collider_exists(core, handle_collider(handle));
}

/* Pops a handle, or nil, into one of the world's tables. */
static void file_under(lua_State *L, int world, int table, lua_Integer key) {
    bool is_filed = !lua_isnil(L, -1);
    lua_getiuservalue(L, world, table);
    bool was_filed = lua_rawgeti(L, -1, key) != LUA_TNIL;
    lua_pushvalue(L, -3);
    lua_rawseti(L, -3, key);
    lua_pop(L, 3);
    if (table != WORLD_LIVING) return;
    bind_world *owner = lua_touserdata(L, world);
    owner->living_count = owner->living_count + is_filed - was_filed;
    lua_pushnil(L);
    lua_setiuservalue(L, world, WORLD_ROSTER);
}

/* Files the handle on top of the stack, and leaves it there. */
static void enter_in(lua_State *L, int world, int table) {
    lua_pushvalue(L, -1);
    file_under(L, world, table, key_of(lua_touserdata(L, -1)));
}

static void strike_from(lua_State *L, int world, int table) {
    lua_Integer key = key_of(lua_touserdata(L, -1));
    lua_pushnil(L);
    file_under(L, world, table, key);
}

static bool push_from(lua_State *L, int world, int table, lua_Integer key) {
    lua_getiuservalue(L, world, table);
    bool found = lua_rawgeti(L, -1, key) != LUA_TNIL;
    if (found) lua_replace(L, -2);
    else lua_pop(L, 2);
    return found;
}

static bool push_known(lua_State *L, int world, lua_Integer key) {
    return push_from(L, world, WORLD_LIVING, key) || push_from(L, world, WORLD_REMOVED, key);
}

bool handle_is_known(lua_State *L, int world, const bind_class *class, uint32_t id, uint32_t generation) {
    bool is_known = push_known(L, world, key_of(&(bind_handle){class, NULL, id, generation}));
    lua_pop(L, is_known);
    return is_known;
}

bind_handle *handle_push_new(lua_State *L, int world, const bind_class *class, uint32_t id, uint32_t generation) {
    bind_handle *handle = class_new(L, class);
    *handle = (bind_handle){class, lua_touserdata(L, world), id, generation, .successor = (const char *)handle};
    lua_pushvalue(L, world);
    lua_setiuservalue(L, -2, HANDLE_WORLD);
    lua_pushstring(L, handle_identify(handle));
    lua_setiuservalue(L, -2, HANDLE_NAME);
    return handle;
}

static void push_handle(lua_State *L, int world, const bind_class *class, uint32_t id, uint32_t generation) {
    world = lua_absindex(L, world);
    lua_Integer key = key_of(&(bind_handle){class, NULL, id, generation});
    if (id == 0) {
        lua_pushnil(L);
        return;
    }
    if (push_known(L, world, key)) return;

    const bind_handle *handle = handle_push_new(L, world, class, id, generation);
    if (push_known(L, world, key)) lua_replace(L, -2); /* a finalizer asked for it meanwhile */
    else enter_in(L, world, handle_exists(handle) ? WORLD_LIVING : WORLD_REMOVED);
}

void gait_lua_push_pawn(lua_State *L, int world, gait_pawn pawn) {
    push_handle(L, world, &bind_pawn_class, pawn.id, pawn.generation);
}

void gait_lua_push_collider(lua_State *L, int world, gait_collider collider) {
    push_handle(L, world, &bind_collider_class, collider.id, collider.generation);
}

int handle_push_data_option(lua_State *L, int options) {
    if (lua_getfield(L, options, "data") != LUA_TNIL) arg_table(L, -1, "data");
    return lua_gettop(L);
}

void handle_welcome(lua_State *L, int data) {
    bind_handle *handle = lua_touserdata(L, -1);
    handle->steps_before = handle->world->steps;
    if (is_pawn(handle) && handle_exists(handle)) {
        bind_handle **earlier = &handle->world->newest_pawns[handle->id % LOOKAHEAD];
        if (*earlier) (*earlier)->successor = (const char *)handle;
        *earlier = handle;
    }
    lua_pushvalue(L, data);
    lua_setiuservalue(L, -2, HANDLE_DATA);
}

static void forget_newest(bind_handle *handle) {
    bind_handle **newest = &handle->world->newest_pawns[handle->id % LOOKAHEAD];
    if (*newest == handle) *newest = NULL;
}

void handle_retire(lua_State *L, int world) {
    bind_handle *handle = lua_touserdata(L, -1);
    forget_newest(handle);
    enter_in(L, world, WORLD_REMOVED);
    if (handle->steps_before < handle->world->steps) {
        enter_in(L, world, WORLD_PARTING);
        handle->world->has_parting = true;
    }
    bool host_keeps = lua_getiuservalue(L, world, WORLD_DEPARTED) == LUA_TTABLE;
    lua_pop(L, 1);
    if (host_keeps) enter_in(L, world, WORLD_DEPARTED);
    strike_from(L, world, WORLD_LIVING);
}

void handle_move(lua_State *L, int world, uint32_t id, uint32_t generation) {
    bind_handle *handle = lua_touserdata(L, -1);
    forget_newest(handle);
    if (handle->generation & DISPLACED) {
        lua_pushnil(L);
        file_under(L, world, WORLD_DISPLACED, handle->displaced_key);
    } else {
        strike_from(L, world, WORLD_LIVING);
        strike_from(L, world, WORLD_REMOVED);
    }
    handle->world->handle_moves++;
    handle->id = id;
    handle->generation = generation;
    if (generation & DISPLACED) {
        lua_pushvalue(L, -1);
        file_under(L, world, WORLD_DISPLACED, handle->displaced_key = ++handle->world->displacements);
    } else {
        enter_in(L, world, WORLD_LIVING);
    }
}

/* Whether the id of a removed handle has come back as something else. */
static bool removed_one_misfits(lua_State *L, int world) {
    bool misfits = false;
    lua_getiuservalue(L, world, WORLD_REMOVED);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        const bind_handle *handle = lua_touserdata(L, -1);
        misfits |= handle_exists(handle) && !handle_fits(L, -1, handle->id, handle->generation);
    }
    lua_pop(L, 1);
    return misfits;
}

void gait_lua_sync_handles(lua_State *L, int world) {
    world = lua_absindex(L, world);
    bind_world *owner = lua_touserdata(L, world);
    uint64_t identity_edits = gait_world_describe(world_core(L, owner)).identity_edits;
    if (identity_edits != owner->identity_edits || removed_one_misfits(L, world)) handles_match(L, world);
    owner->identity_edits = identity_edits;

    lua_getiuservalue(L, world, WORLD_REMOVED);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (!handle_exists(lua_touserdata(L, -1))) continue;
        enter_in(L, world, WORLD_LIVING);
        strike_from(L, world, WORLD_REMOVED);
    }
    lua_pop(L, 1);

    /* Looking at every handle would cost as much as the restore itself, so that waits until some are surely stale. */
    const gait_world *core = world_core(L, owner);
    if (owner->living_count <= gait_world_pawn_count(core) + gait_world_collider_count(core)) return;
    lua_getiuservalue(L, world, WORLD_LIVING);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        if (!handle_exists(lua_touserdata(L, -1))) handle_retire(L, world);
    lua_pop(L, 1);
}

void handles_begin_tick(lua_State *L, int world) {
    bind_world *owner = lua_touserdata(L, world);
    owner->steps++;
    if (!owner->has_parting) {
        lua_pushnil(L);
        return;
    }
    lua_newtable(L);
    lua_getiuservalue(L, world, WORLD_PARTING);
    lua_insert(L, -2);
    lua_setiuservalue(L, world, WORLD_PARTING);
    owner->has_parting = false;
}

/* Pops a table of handles into the one below it. */
static void merge(lua_State *L) {
    for (lua_pushnil(L); lua_next(L, -2);) lua_rawseti(L, -4, lua_tointeger(L, -2));
    lua_pop(L, 1);
}

static void push_copy(lua_State *L, int world, int table) {
    lua_newtable(L);
    lua_getiuservalue(L, world, table);
    merge(L);
}

void handles_push_keeper(lua_State *L, int world) {
    lua_createtable(L, KEEPER_WORLD, 0);
    lua_pushvalue(L, world);
    lua_rawseti(L, -2, KEEPER_WORLD);
    push_copy(L, world, WORLD_PARTING);
    lua_rawseti(L, -2, KEEPER_PARTING);
    if (lua_getiuservalue(L, world, WORLD_ROSTER) == LUA_TNIL) {
        lua_pop(L, 1);
        push_copy(L, world, WORLD_LIVING);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, world, WORLD_ROSTER);
    }
    lua_rawseti(L, -2, KEEPER_LIVING);
}

void handles_return_keeper(lua_State *L, int world, int keeper) {
    lua_rawgeti(L, keeper, KEEPER_WORLD);
    if (lua_rawequal(L, -1, world)) {
        bind_world *owner = lua_touserdata(L, world);
        owner->has_parting = true;
        lua_getiuservalue(L, world, WORLD_PARTING);
        lua_rawgeti(L, keeper, KEEPER_PARTING);
        merge(L);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

bind_handle *handle_test(lua_State *L, int index) {
    bind_handle *pawn = class_test(L, index, &bind_pawn_class);
    return pawn ? pawn : class_test(L, index, &bind_collider_class);
}

static bind_handle *handle_self(lua_State *L) {
    bind_handle *handle = handle_test(L, 1);
    if (!handle) class_raise(L, 1, &bind_pawn_class);
    return handle;
}

static const char *push_name(lua_State *L, int index) {
    lua_getiuservalue(L, index, HANDLE_NAME);
    return lua_tostring(L, -1);
}

/* "pawn 'hero' (id 1)" or "pawn 2" */
static const char *push_label(lua_State *L, int index) {
    const bind_handle *handle = lua_touserdata(L, index);
    const char *name = push_name(L, index);
    if (name) return lua_pushfstring(L, "%s '%s' (id %I)", handle->class->name, name, (lua_Integer)handle->id);
    return lua_pushfstring(L, "%s %I", handle->class->name, (lua_Integer)handle->id);
}

void handle_check_living(lua_State *L, int index, const bind_world *world) {
    const bind_handle *handle = lua_touserdata(L, index);
    world_core(L, world);
    if (handle->world != world) bind_raise(L, "%s is of another world", push_label(L, index));
    if (!handle_exists(handle)) bind_raise(L, "%s has been removed", push_label(L, index));
}

void handle_raise(lua_State *L) {
    const bind_handle *handle = lua_touserdata(L, 1);
    handle_check_living(L, 1, handle->world);
    bind_raise(L, "%s", gait_world_error(handle->world->core)->message);
}

static const bind_handle *check_living(lua_State *L, int index, const bind_class *class) {
    const bind_handle *handle = class_check(L, index, class);
    handle_check_living(L, index, handle->world);
    return handle;
}

gait_pawn gait_lua_check_pawn(lua_State *L, int index) { return handle_pawn(check_living(L, index, &bind_pawn_class)); }

gait_collider gait_lua_check_collider(lua_State *L, int index) {
    return handle_collider(check_living(L, index, &bind_collider_class));
}

int handle_push_world(lua_State *L, int index) {
    lua_getiuservalue(L, index, HANDLE_WORLD);
    return lua_gettop(L);
}

int handle_remove(lua_State *L) {
    const bind_handle *handle = handle_self(L);
    gait_world *core = world_core(L, handle->world);
    handle_finish(L, is_pawn(handle) ? gait_pawn_remove(core, handle_pawn(handle))
                                     : gait_collider_remove(core, handle_collider(handle)));
    int world = handle_push_world(L, 1);
    lua_pushvalue(L, 1);
    handle_retire(L, world);
    return 0;
}

static int get_id(lua_State *L) {
    lua_pushinteger(L, handle_self(L)->id);
    return 1;
}

static int get_name(lua_State *L) {
    handle_self(L);
    push_name(L, 1);
    return 1;
}

static int get_world(lua_State *L) {
    handle_self(L);
    handle_push_world(L, 1);
    return 1;
}

static int get_removed(lua_State *L) {
    lua_pushboolean(L, !handle_exists(handle_self(L)));
    return 1;
}

static int get_data(lua_State *L) {
    handle_self(L);
    if (lua_getiuservalue(L, 1, HANDLE_DATA) != LUA_TNIL) return 1;
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, 1, HANDLE_DATA);
    return 1;
}

static int set_data(lua_State *L) {
    handle_self(L);
    arg_table(L, ASSIGNED, "data");
    lua_pushvalue(L, ASSIGNED);
    lua_setiuservalue(L, 1, HANDLE_DATA);
    return 0;
}

static int to_string(lua_State *L) {
    bool living = handle_exists(handle_self(L));
    lua_pushfstring(L, "%s%s", living ? "" : "removed ", push_label(L, 1));
    return 1;
}

const bind_property bind_handle_properties[] = {
    {"id", get_id},           {"name", get_name},           {"world", get_world},
    {"removed", get_removed}, {"data", get_data, set_data}, {NULL},
};

const luaL_Reg bind_handle_metamethods[] = {{"__tostring", to_string}, {NULL, NULL}};
