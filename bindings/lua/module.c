/* The tables that `require "gait"` and `require "gait.host"` return. */
#include "text.h"
#include "tuning.h"
#include "vec.h"
#include "world.h"

enum { MAX_CANDIDATES = GAIT_MAX_PAWNS };

static int type_of(lua_State *L) {
    const bind_class *class = class_of(L, 1);
    return return_string(L, class ? class->name : bind_is_vec(L, 1) ? "vec" : NULL);
}

static int set_hook(lua_State *L, int hook) {
    world_self(L);
    if (!lua_isnoneornil(L, 2)) arg_function(L, 2, "the hook");
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, hook);
    return 0;
}

static int on_error(lua_State *L) { return set_hook(L, WORLD_ON_ERROR); }
static int on_declare(lua_State *L) { return set_hook(L, WORLD_ON_DECLARE); }

static int keep_removed(lua_State *L) {
    world_self(L);
    if (!lua_isnoneornil(L, 2)) arg_table(L, 2, "the keeper");
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, WORLD_DEPARTED);
    return 0;
}

static int override(lua_State *L) {
    world_self(L);
    arg_table(L, 2, "the methods");
    class_override(L, 1, 2);
    return 0;
}

static int describe(lua_State *L) {
    gait_world_info info = gait_world_describe(gait_lua_check_world(L, 1));
    lua_createtable(L, 0, 4);
    put_integer(L, "threads", info.def.threads);
    put_string(L, "vector_path", info.vector_path);
    put_integer(L, "pawn_bytes", (lua_Integer)info.pawn_bytes);
    put_integer(L, "collider_edits", (lua_Integer)info.collider_edits);
    return 1;
}

static int members(lua_State *L) {
    static const char *const names[] = {"world", "pawn", "collider", "checkpoint", "subscription", "vec", NULL};
    static const bind_class *const classes[] = {&bind_world_class,      &bind_pawn_class,         &bind_collider_class,
                                                &bind_checkpoint_class, &bind_subscription_class, NULL};
    const bind_class *class = classes[arg_choice(L, 1, "type", names)];
    if (class) class_push_members(L, class);
    else bind_push_vec_members(L);
    return 1;
}

static int nearest(lua_State *L) {
    const char *name = arg_string(L, 1, "the name", NULL);
    size_t count = arg_list(L, 2, "the candidates", MAX_CANDIDATES);
    const char **candidates = (const char **)bind_scratch(L, count, sizeof *candidates);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        candidates[i] = arg_string(L, -1, "a candidate", NULL);
        lua_pop(L, 1);
    }
    return return_string(L, gait_nearest_name(name, candidates, count));
}

static int decode(lua_State *L) {
    size_t size;
    const char *bytes = arg_string(L, 1, "the text", &size), *fault = text_push_decoded(L, bytes, size);
    if (!fault) return 1;
    luaL_pushfail(L);
    lua_pushstring(L, fault);
    return 2;
}

int luaopen_gait_host(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"override", override},
        {"on_declare", on_declare},
        {"collider_key", bind_collider_key},
        {"on_error", on_error},
        {"keep_removed", keep_removed},
        {"read_tuning", bind_read_tuning},
        {"parse_tuning", bind_parse_tuning},
        {"tune", bind_tune_profiles},
        {"profile", bind_describe_profile},
        {"decode", decode},
        {"encode_like", bind_encode_like},
        {"nearest", nearest},
        {"members", members},
        {"describe", describe},
        {"pawn_state", bind_pawn_state},
        {"set_pawn_state", bind_set_pawn_state},
        {"collider_state", bind_collider_state},
        {"set_collider_state", bind_set_collider_state},
        {"removed_handle", bind_removed_handle},
        {"rebind", bind_rebind},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    luaL_setfuncs(L, bind_path_host_functions, 0);
    return 1;
}

int luaopen_gait(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"world", bind_new_world}, {"vec", bind_new_vec}, {"type", type_of}, {NULL, NULL}};
    luaL_newlib(L, functions);
    put_string(L, "version", gait_version());
    bind_push_parameters(L);
    lua_setfield(L, -2, "parameters");
    bind_push_inherit(L);
    lua_setfield(L, -2, "inherit");

    const char *events[GAIT_EVENT_TYPE_COUNT + 1], *modes[GAIT_MODE_COUNT + 1];
    bind_event_names(events);
    bind_push_names(L, events);
    lua_setfield(L, -2, "events");
    bind_mode_names(modes);
    bind_push_names(L, modes);
    lua_setfield(L, -2, "modes");
    return 1;
}
