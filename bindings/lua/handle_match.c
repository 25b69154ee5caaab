/* Keeping each handle, and so its `data`, with the right pawn or collider through a restore.
 *
 * An id means something only in the world that gave it out. In a snapshot from a process that spawned in another order,
 * the id of this world's "alice" may be "bob". So a handle follows its name. That of an unnamed collider follows to one
 * of the same shape and options, and that of an unnamed pawn whose id is taken to an unnamed pawn. One that finds
 * nothing reads as removed, until a later restore has a place for it. */
#include "world.h"

#include <string.h>

static uint64_t mixed(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3U; /* FNV-1a */
    return hash;
}

const char *handle_identify(bind_handle *handle) {
    gait_world *core = handle->world->core;
    if (!handle_exists(handle)) return NULL;
    if (handle->class == &bind_pawn_class) {
        gait_pawn_info pawn;
        return gait_pawn_get(core, handle_pawn(handle), &pawn) == GAIT_OK ? pawn.name : NULL;
    }
    gait_collider_info collider;
    if (gait_collider_get(core, handle_collider(handle), &collider) != GAIT_OK) return NULL;
    const gait_collider_def *def = &collider.def;
    if (def->name) return def->name;
    const uint8_t options[] = {def->can_step_up, def->trigger, (uint8_t)def->volume};
    handle->shape_hash = gait_shape_describe(collider.shape)->hash;
    uint64_t hash = mixed(handle->shape_hash, options, sizeof options);
    handle->kind_hash = mixed(hash, def->layer, strlen(def->layer));
    handle->placed_hash = mixed(handle->kind_hash, &def->pose, sizeof def->pose);
    return NULL;
}

/* The name stays valid for as long as the handle does. */
static const char *own_name(lua_State *L, int index) {
    lua_getiuservalue(L, index, HANDLE_NAME);
    const char *name = lua_tostring(L, -1);
    lua_pop(L, 1);
    return name;
}

bool handle_fits(lua_State *L, int index, uint32_t id, uint32_t generation) {
    const bind_handle *handle = lua_touserdata(L, index);
    bind_handle there = {handle->class, handle->world, id, generation};
    if (!handle_exists(&there)) return false;
    const char *name = own_name(L, index), *name_there = handle_identify(&there);
    if (name || name_there) return name && name_there && strcmp(name, name_there) == 0;
    bool may_differ = handle->world->has_assigned_options && id == handle->id;
    return may_differ ? there.shape_hash == handle->shape_hash : there.kind_hash == handle->kind_hash;
}

/* Moves the handle on top of the stack there, if it fits and no other handle is there. */
static bool try_move(lua_State *L, int world, uint32_t id, uint32_t generation) {
    const bind_handle *handle = lua_touserdata(L, -1);
    if (!handle_fits(L, -1, id, generation) || handle_is_known(L, world, handle->class, id, generation)) return false;
    handle_move(L, world, id, generation);
    return true;
}

static void append_id(lua_State *L, int lists, uint64_t key, uint32_t id) {
    if (lua_rawgeti(L, lists, (lua_Integer)key) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawseti(L, lists, (lua_Integer)key);
    }
    lua_pushinteger(L, id);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_pop(L, 1);
}

/* Pushes lists of the ids of the unnamed things that have no handle: colliders under each of their two hashes, and
 * pawns under 0, which is what a pawn's handle has for both. */
static int push_unclaimed(lua_State *L, int world) {
    bind_world *owner = lua_touserdata(L, world);
    lua_newtable(L);
    int lists = lua_gettop(L);
    for (gait_collider at = {0}; (at = gait_world_next_collider(world_core(L, owner), at)).id;) {
        bind_handle there = {&bind_collider_class, owner, at.id, at.generation};
        if (handle_is_known(L, world, there.class, at.id, at.generation) || handle_identify(&there)) continue;
        append_id(L, lists, there.kind_hash, at.id);
        append_id(L, lists, there.placed_hash, at.id);
    }
    for (gait_pawn at = {0}; (at = gait_world_next_pawn(world_core(L, owner), at)).id;) {
        bind_handle there = {&bind_pawn_class, owner, at.id, at.generation};
        if (!handle_is_known(L, world, there.class, at.id, at.generation) && !handle_identify(&there))
            append_id(L, lists, 0, at.id);
    }
    return lists;
}

static void move_to_unclaimed(lua_State *L, int world, int lists, uint64_t key) {
    int handle = lua_gettop(L);
    bool has_list = lua_rawgeti(L, lists, (lua_Integer)key) != LUA_TNIL, moved = false;
    for (lua_Integer n = has_list ? (lua_Integer)lua_rawlen(L, -1) : 0; n > 0 && !moved; n--) {
        lua_rawgeti(L, handle + 1, n);
        uint32_t id = (uint32_t)lua_tointeger(L, -1);
        const gait_world *core = gait_lua_check_world(L, world);
        uint32_t generation =
            key == 0 ? gait_world_pawn_by_id(core, id).generation : gait_world_collider_by_id(core, id).generation;
        lua_pushnil(L);
        lua_rawseti(L, handle + 1, n);
        lua_pushvalue(L, handle);
        moved = try_move(L, world, id, generation);
        lua_settop(L, handle + 1);
    }
    lua_settop(L, handle);
}

/* The surest matches are made first, for all handles. */
typedef enum Round { BY_OLD_ID, BY_NAME_OR_POSE, BY_SHAPE, ROUND_COUNT } Round;

static void find_place(lua_State *L, int world, int unclaimed, Round round) {
    const bind_handle *handle = lua_touserdata(L, -1);
    const gait_world *core = world_core(L, handle->world);
    const char *name = own_name(L, -1);
    bool is_pawn = handle->class == &bind_pawn_class, is_displaced = handle->generation & DISPLACED;
    if (round == BY_OLD_ID) {
        try_move(L, world, handle->id, handle->generation & ~DISPLACED);
    } else if (!handle->may_follow) {
        return;
    } else if (name && is_pawn) {
        gait_pawn pawn = gait_world_pawn_by_name(core, name);
        try_move(L, world, pawn.id, pawn.generation);
    } else if (name) {
        gait_collider collider = gait_world_collider_by_name(core, name);
        try_move(L, world, collider.id, collider.generation);
    } else if (is_displaced || (!is_pawn && round == BY_NAME_OR_POSE)) {
        move_to_unclaimed(L, world, unclaimed, round == BY_SHAPE ? handle->kind_hash : handle->placed_hash);
    }
}

/* Adds to the list `loose` the handles of one of the world's tables that have lost their pawn or collider. */
static void list_loose(lua_State *L, int world, int table, int loose) {
    lua_getiuservalue(L, world, table);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        bind_handle *handle = lua_touserdata(L, -1);
        if (table == WORLD_REMOVED && !handle_exists(handle)) continue;
        if (handle_fits(L, -1, handle->id, handle->generation)) continue;
        if (table != WORLD_DISPLACED) handle->may_follow = table == WORLD_LIVING;
        lua_pushvalue(L, -1);
        lua_rawseti(L, loose, (lua_Integer)lua_rawlen(L, loose) + 1);
    }
    lua_pop(L, 1);
}

void handles_match(lua_State *L, int world) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_newtable(L);
    int loose = lua_gettop(L);
    list_loose(L, world, WORLD_REMOVED, loose);
    list_loose(L, world, WORLD_LIVING, loose);
    list_loose(L, world, WORLD_DISPLACED, loose);
    lua_Integer count = (lua_Integer)lua_rawlen(L, loose);
    for (lua_Integer n = 1; n <= count; n++, lua_pop(L, 1)) {
        lua_rawgeti(L, loose, n);
        const bind_handle *handle = lua_touserdata(L, -1);
        if (handle->generation & DISPLACED) continue;
        handle_retire(L, world);
        if (handle_exists(handle)) handle_move(L, world, handle->id, handle->generation | DISPLACED);
    }

    int unclaimed = count > 0 ? push_unclaimed(L, world) : 0;
    for (Round round = 0; round < ROUND_COUNT; round++)
        for (lua_Integer n = 1; n <= count; n++, lua_pop(L, 1)) {
            lua_rawgeti(L, loose, n);
            if (!handle_exists(lua_touserdata(L, -1))) find_place(L, world, unclaimed, round);
        }
    lua_settop(L, loose - 1);
}

int bind_removed_handle(lua_State *L) {
    static const char *const kinds[] = {"pawn", "collider", NULL};
    world_self(L);
    const bind_class *class = arg_choice(L, 2, "kind", kinds) == 0 ? &bind_pawn_class : &bind_collider_class;
    const char *name = lua_isnoneornil(L, 3) ? NULL : arg_text(L, 3, "the name");
    handle_push_new(L, 1, class, 0, DISPLACED);
    lua_pushstring(L, name);
    lua_setiuservalue(L, -2, HANDLE_NAME);
    return 1;
}

int bind_rebind(lua_State *L) {
    bind_handle *handle = handle_test(L, 1);
    if (!handle) class_raise(L, 1, &bind_collider_class);
    const bind_handle *other = class_check(L, 2, handle->class);
    handle_check_living(L, 2, handle->world);
    uint32_t id = other->id, generation = other->generation;
    if (handle_exists(handle)) bind_raise(L, "only a removed handle can be bound again");
    if (!handle_fits(L, 1, id, generation)) bind_raise(L, "a handle cannot pass to something of another name");
    int world = handle_push_world(L, 1);
    handle->steps_before = other->steps_before;
    lua_pushvalue(L, 2);
    handle_move(L, world, 0, DISPLACED);
    lua_pushvalue(L, 1);
    handle_move(L, world, id, generation);
    return 1;
}
