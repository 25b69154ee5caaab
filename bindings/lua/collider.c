/* A collider's methods and properties. */
#include "shapes.h"
#include "tuning.h"

#include <stdio.h>

static const char *const pose_options[] = {"position", "yaw", "pitch", "roll", NULL};
static const char *const move_options[] = {"position", "yaw", "pitch", "roll", "seconds", NULL};

static const bind_handle *collider_self(lua_State *L) { return class_check(L, 1, &bind_collider_class); }

/* The two arguments that every call on a collider starts with. The rest must have been read already. */
#define COLLIDER(self) world_core(L, (self)->world), handle_collider(self)

static gait_collider_info describe(lua_State *L) {
    const bind_handle *self = collider_self(L);
    gait_collider_info info;
    handle_finish(L, gait_collider_get(COLLIDER(self), &info));
    return info;
}

static const gait_shape_info *describe_shape(lua_State *L) { return gait_shape_describe(describe(L).shape); }

static int move_to(lua_State *L) {
    const bind_handle *self = collider_self(L);
    arg_options(L, 2, move_options);
    gait_pose pose = field_pose_or(L, 2, describe(L).def.pose);
    double seconds = field_number_or(L, 2, "seconds", 0);
    return handle_finish(L, gait_collider_move_to(COLLIDER(self), pose, seconds));
}

static int teleport(lua_State *L) {
    const bind_handle *self = collider_self(L);
    arg_options(L, 2, pose_options);
    gait_pose pose = field_pose_or(L, 2, describe(L).def.pose);
    return handle_finish(L, gait_collider_teleport(COLLIDER(self), pose));
}

static int get_layer(lua_State *L) { return return_string(L, describe(L).def.layer); }
static int get_area(lua_State *L) { return return_number(L, describe_shape(L)->area); }
static int get_triangle_count(lua_State *L) { return return_count(L, describe_shape(L)->triangle_count); }
static int get_position(lua_State *L) { return return_vec(L, describe(L).def.pose.position); }
static int get_yaw(lua_State *L) { return return_number(L, describe(L).def.pose.yaw); }
static int get_pitch(lua_State *L) { return return_number(L, describe(L).def.pose.pitch); }
static int get_roll(lua_State *L) { return return_number(L, describe(L).def.pose.roll); }
static int get_velocity(lua_State *L) { return return_vec(L, describe(L).velocity); }
static int get_spin(lua_State *L) { return return_vec(L, describe(L).spin); }
static int get_moving(lua_State *L) { return return_boolean(L, describe(L).moving); }

static int get_mass(lua_State *L) {
    double mass = describe(L).def.mass;
    return mass > 0 ? return_number(L, mass) : return_string(L, NULL);
}

static int get_bounds(lua_State *L) {
    bind_push_bounds(L, describe(L).bounds);
    return 1;
}

static int get_trigger(lua_State *L) {
    gait_collider_def def = describe(L).def;
    return return_boolean(L, def.trigger || def.volume != GAIT_NO_VOLUME);
}

static int get_volume(lua_State *L) {
    gait_volume volume = describe(L).def.volume;
    return return_string(L, volume == GAIT_NO_VOLUME ? NULL : bind_volume_names[volume - GAIT_WATER]);
}

static int get_shape(lua_State *L) {
    static const char *const names[] = {
        [GAIT_BOX] = "box", [GAIT_CAPSULE] = "capsule", [GAIT_HULL] = "hull", [GAIT_MESH] = "mesh"};
    const gait_shape_info *shape = describe_shape(L);
    gait_vec axis = shape->half_axis;
    bool sphere = shape->kind == GAIT_CAPSULE && axis.x == 0 && axis.y == 0 && axis.z == 0;
    return return_string(L, sphere ? "sphere" : names[shape->kind]);
}

static int set_motion(lua_State *L, const char *what, gait_status (*set)(gait_world *, gait_collider, gait_vec)) {
    const bind_handle *self = collider_self(L);
    gait_vec motion = arg_vec(L, ASSIGNED, what);
    return handle_finish(L, set(COLLIDER(self), motion));
}

static int set_velocity(lua_State *L) { return set_motion(L, "velocity", gait_collider_set_velocity); }
static int set_spin(lua_State *L) { return set_motion(L, "spin", gait_collider_set_spin); }

static int get_enabled(lua_State *L) { return return_boolean(L, !describe(L).def.disabled); }
static int get_one_way(lua_State *L) { return return_boolean(L, describe(L).def.one_way); }
static int get_surface_velocity(lua_State *L) { return return_vec(L, describe(L).def.surface_velocity); }

static int get_launch(lua_State *L) {
    gait_vec launch = describe(L).def.launch;
    return launch.x == 0 && launch.y == 0 && launch.z == 0 ? return_string(L, NULL) : return_vec(L, launch);
}

static int get_surface(lua_State *L) {
    collider_options options;
    collider_options_copy(L, 1, &options);
    if (options.def.surface_count == 0) return return_string(L, NULL);
    lua_newtable(L);
    for (size_t i = 0; i < options.def.surface_count; i++) {
        lua_pushnumber(L, options.surface[i].factor);
        lua_setfield(L, -2, gait_parameter_describe(options.surface[i].parameter)->name);
    }
    return 1;
}

/* Each setter below copies the collider's options, changes one of them, and ends with this. */
static int assign(lua_State *L, const collider_options *options) {
    const bind_handle *self = collider_self(L);
    gait_collider_def def = collider_options_def(options);
    self->world->has_assigned_options = true;
    return handle_finish(L, gait_collider_set_properties(COLLIDER(self), &def));
}

static collider_options options_of(lua_State *L) {
    collider_options options;
    collider_options_copy(L, 1, &options);
    return options;
}

static gait_vec assigned_vec_or_zero(lua_State *L, const char *what) {
    return lua_isnil(L, ASSIGNED) ? (gait_vec){0, 0, 0} : arg_vec(L, ASSIGNED, what);
}

static int set_enabled(lua_State *L) {
    collider_options options = options_of(L);
    options.def.disabled = !arg_boolean(L, ASSIGNED, "enabled");
    return assign(L, &options);
}

static int set_one_way(lua_State *L) {
    collider_options options = options_of(L);
    options.def.one_way = arg_boolean(L, ASSIGNED, "one_way");
    return assign(L, &options);
}

static int set_trigger(lua_State *L) {
    collider_options options = options_of(L);
    options.def.trigger = arg_boolean(L, ASSIGNED, "trigger");
    if (!options.def.trigger && options.def.volume != GAIT_NO_VOLUME)
        bind_raise(L, "water and ladders are always triggers");
    return assign(L, &options);
}

static int set_mass(lua_State *L) {
    collider_options options = options_of(L);
    options.def.mass = lua_isnil(L, ASSIGNED) ? 0 : arg_number(L, ASSIGNED, "mass");
    return assign(L, &options);
}

static int set_layer(lua_State *L) {
    collider_options options = options_of(L);
    snprintf(options.layer, sizeof options.layer, "%s", arg_name(L, ASSIGNED, "layer"));
    return assign(L, &options);
}

static int set_surface(lua_State *L) {
    collider_options options = options_of(L);
    options.def.surface_count = lua_isnil(L, ASSIGNED) ? 0 : arg_factors(L, ASSIGNED, "surface", options.surface);
    return assign(L, &options);
}

static int set_surface_velocity(lua_State *L) {
    collider_options options = options_of(L);
    options.def.surface_velocity = assigned_vec_or_zero(L, "surface_velocity");
    return assign(L, &options);
}

static int set_launch(lua_State *L) {
    collider_options options = options_of(L);
    options.def.launch = assigned_vec_or_zero(L, "launch");
    return assign(L, &options);
}

static const luaL_Reg methods[] = {
    {"move_to", move_to},
    {"teleport", teleport},
    {"remove", handle_remove},
    {NULL, NULL},
};

static const bind_property properties[] = {
    {"enabled", get_enabled, set_enabled},
    {"layer", get_layer, set_layer},
    {"shape", get_shape},
    {"trigger", get_trigger, set_trigger},
    {"one_way", get_one_way, set_one_way},
    {"launch", get_launch, set_launch},
    {"surface", get_surface, set_surface},
    {"surface_velocity", get_surface_velocity, set_surface_velocity},
    {"volume", get_volume},
    {"bounds", get_bounds},
    {"area", get_area},
    {"mass", get_mass, set_mass},
    {"triangle_count", get_triangle_count},
    {"position", get_position, .changed_by = "move_to"},
    {"yaw", get_yaw, .changed_by = "move_to"},
    {"pitch", get_pitch, .changed_by = "move_to"},
    {"roll", get_roll, .changed_by = "move_to"},
    {"velocity", get_velocity, set_velocity},
    {"spin", get_spin, set_spin},
    {"moving", get_moving},
    {NULL},
};

const bind_class bind_collider_class = {
    .name = "collider",
    .description = "a collider",
    .size = sizeof(bind_handle),
    .user_values = HANDLE_USER_VALUES,
    .methods = {methods},
    .properties = {properties, bind_handle_properties},
    .metamethods = bind_handle_metamethods,
};
