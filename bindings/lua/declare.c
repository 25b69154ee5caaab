/* The options of all colliders, and the one way by which a collider enters a world. */
#include "shapes.h"
#include "tuning.h"

#include <stdio.h>
#include <string.h>

const char *const bind_volume_names[] = {"water", "ladder", NULL};

void collider_options_read(lua_State *L, int table, collider_options *options) {
    int top = lua_gettop(L);
    gait_collider_def *def = &options->def;
    *options = (collider_options){.def = gait_collider_defaults()};
    snprintf(options->name, sizeof options->name, "%s", field_name_or(L, table, "name", ""));
    def->mass = field_number_or(L, table, "mass", 0);
    const char *usual_layer = def->mass > 0 ? "dynamic" : def->layer;
    snprintf(options->layer, sizeof options->layer, "%s", field_name_or(L, table, "layer", usual_layer));
    def->can_step_up = field_boolean_or(L, table, "can_step_up", def->can_step_up);
    def->trigger = field_boolean_or(L, table, "trigger", def->trigger);
    def->disabled = !field_boolean_or(L, table, "enabled", true);
    def->one_way = field_boolean_or(L, table, "one_way", def->one_way);
    def->launch = field_vec_or(L, table, "launch", def->launch);
    def->surface_velocity = field_vec_or(L, table, "surface_velocity", def->surface_velocity);
    if (field_push(L, table, "volume"))
        def->volume = (gait_volume)(GAIT_WATER + arg_choice(L, -1, "volume", bind_volume_names));
    if (field_push(L, table, "surface")) def->surface_count = arg_factors(L, -1, "surface", options->surface);
    lua_settop(L, top);
}

uint64_t collider_options_copy(lua_State *L, int index, collider_options *options) {
    const bind_handle *handle = class_check(L, index, &bind_collider_class);
    gait_collider_info info;
    handle_finish(L, gait_collider_get(world_core(L, handle->world), handle_collider(handle), &info));
    *options = (collider_options){.def = info.def};
    snprintf(options->name, sizeof options->name, "%s", info.def.name ? info.def.name : "");
    snprintf(options->layer, sizeof options->layer, "%s", info.def.layer);
    for (size_t i = 0; i < info.def.surface_count; i++) options->surface[i] = info.def.surface[i];
    return gait_shape_describe(info.shape)->hash;
}

gait_collider_def collider_options_def(const collider_options *options) {
    gait_collider_def def = options->def;
    def.name = *options->name ? options->name : NULL;
    def.layer = options->layer;
    def.surface = options->surface;
    return def;
}

static void add(lua_State *L, int world, gait_shape *shape, const collider_options *options, int data) {
    const bind_world *owner = lua_touserdata(L, world);
    gait_collider_def def = collider_options_def(options);
    gait_collider collider;
    world_check_status(L, owner, gait_world_add_collider(world_core(L, owner), shape, &def, &collider));
    gait_lua_push_collider(L, world, collider);
    handle_welcome(L, data);
}

/* The function `add` that a host is given. */
static int add_declared(lua_State *L) {
    const bind_guard *shape = lua_touserdata(L, lua_upvalueindex(2));
    if (!shape->resource) bind_raise(L, "the collider can only be added while it is being declared");
    add(L, lua_upvalueindex(1), shape->resource, lua_touserdata(L, lua_upvalueindex(3)), lua_upvalueindex(4));
    return 1;
}

static void add_number(luaL_Buffer *key, double number) {
    number += 0.0; /* no negative zero */
    luaL_addlstring(key, (const char *)&number, sizeof number);
}

/* Pushes bytes that are equal for equal declarations. The pose comes last, so that the rest can be compared alone. */
static void push_key(lua_State *L, uint64_t shape_hash, const collider_options *options) {
    const gait_collider_def *def = &options->def;
    gait_vec at = def->pose.position, belt = def->surface_velocity, launch = def->launch;
    bool trigger = def->trigger || def->volume != GAIT_NO_VOLUME;
    const double traits[] = {belt.x,        belt.y,       belt.z,   def->can_step_up, trigger, def->volume,
                             def->disabled, def->one_way, launch.x, launch.y,         launch.z};
    const double pose[] = {at.x, at.y, at.z, def->pose.yaw, def->pose.pitch, def->pose.roll};
    luaL_Buffer key;
    luaL_buffinit(L, &key);
    luaL_addlstring(&key, (const char *)&shape_hash, sizeof shape_hash);
    luaL_addlstring(&key, options->name, strlen(options->name) + 1);
    luaL_addlstring(&key, options->layer, strlen(options->layer) + 1);
    for (size_t i = 0; i < COUNT_OF(traits); i++) add_number(&key, traits[i]);
    if (def->mass > 0) add_number(&key, def->mass);
    for (size_t i = 0; i < def->surface_count; i++) {
        add_number(&key, options->surface[i].parameter);
        add_number(&key, options->surface[i].factor);
    }
    for (size_t i = 0; i < COUNT_OF(pose); i++) add_number(&key, pose[i]);
    luaL_pushresult(&key);
}

int bind_collider_key(lua_State *L) {
    /* Building the key allocates, which can run a finalizer, so nothing may point into the world by then. */
    collider_options options;
    uint64_t shape_hash = collider_options_copy(L, 1, &options);
    push_key(L, shape_hash, &options);
    return 1;
}

void bind_release_shape(void *shape) { gait_shape_release(shape); }

void collider_declare(lua_State *L, gait_shape *shape, const collider_options *options, int data) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (lua_getiuservalue(L, 1, WORLD_ON_DECLARE) == LUA_TNIL) {
        lua_pop(L, 1);
        add(L, 1, shape, options, data);
        return;
    }
    bind_guard *guard = guard_new(L, bind_release_shape);
    guard->resource = gait_shape_retain(shape);
    lua_insert(L, -2);
    int guard_index = lua_gettop(L) - 1;

    push_key(L, gait_shape_describe(shape)->hash, options);
    lua_pushstring(L, *options->name ? options->name : NULL);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, guard_index);
    *(collider_options *)bind_scratch(L, 1, sizeof *options) = *options;
    lua_pushvalue(L, data);
    lua_pushcclosure(L, add_declared, 4);
    lua_call(L, 3, 1);
    guard_release(guard);
    lua_replace(L, guard_index);
    class_check(L, guard_index, &bind_collider_class);
}
