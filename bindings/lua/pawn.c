/* Spawning pawns, and their methods and properties. */
#include "world.h"

void bind_mode_names(const char *names[GAIT_MODE_COUNT + 1]) {
    for (int mode = 0; mode <= GAIT_MODE_COUNT; mode++) names[mode] = gait_mode_name((gait_mode)mode);
}

int bind_spawn(lua_State *L) {
    static const char *const options[] = {"position", "yaw", "name", "profile", "layer", "ignores", "data", NULL};
    const bind_world *world = world_self(L);
    arg_options(L, 2, options);
    gait_pawn_def def = gait_pawn_defaults();
    def.position = field_vec_or(L, 2, "position", def.position);
    def.yaw = field_number_or(L, 2, "yaw", def.yaw);
    def.name = field_name_or(L, 2, "name", def.name);
    def.profile = field_name_or(L, 2, "profile", def.profile);
    def.layer = field_name_or(L, 2, "layer", def.layer);
    const char *ignores[GAIT_MAX_LAYERS];
    def.ignores = ignores;
    if (field_push(L, 2, "ignores")) def.ignore_count = arg_names(L, -1, "ignores", ignores, GAIT_MAX_LAYERS);
    int data = handle_push_data_option(L, 2);

    gait_pawn pawn;
    world_check_status(L, world, gait_world_spawn(world_core(L, world), &def, &pawn));
    gait_lua_push_pawn(L, 1, pawn);
    handle_welcome(L, data);
    return 1;
}

static int move(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    double forward = arg_number(L, 2, "forward"), right = arg_number(L, 3, "right");
    double up = lua_gettop(L) < 4 || lua_isnil(L, 4) ? 0 : arg_number(L, 4, "up");
    return handle_finish(L, gait_pawn_move(PAWN(self), forward, right, up));
}

static int steer(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_vec direction = arg_vec(L, 2, "the direction");
    return handle_finish(L, gait_pawn_steer(PAWN(self), direction));
}

static int drop(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    return handle_finish(L, gait_pawn_drop(PAWN(self)));
}

static int jump(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    return handle_finish(L, gait_pawn_jump(PAWN(self)));
}

static int stop_jump(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    return handle_finish(L, gait_pawn_stop_jump(PAWN(self)));
}

static int crouch(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    bool on = arg_boolean(L, 2, "whether to crouch");
    return handle_finish(L, gait_pawn_crouch(PAWN(self), on));
}

static int xyz(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_vec position;
    handle_finish(L, gait_pawn_get_position(PAWN(self), &position));
    lua_pushnumber(L, position.x);
    lua_pushnumber(L, position.y);
    lua_pushnumber(L, position.z);
    return 3;
}

static int teleport(lua_State *L) {
    static const char *const options[] = {"keep_velocity", NULL};
    const bind_handle *self = pawn_self(L);
    gait_vec position = arg_vec(L, 2, "position");
    arg_options(L, 3, options);
    if (field_boolean_or(L, 3, "keep_velocity", false))
        return handle_finish(L, gait_pawn_teleport_moving(PAWN(self), position));
    return handle_finish(L, gait_pawn_teleport(PAWN(self), position));
}

static int launch(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_vec velocity = arg_vec(L, 2, "velocity");
    return handle_finish(L, gait_pawn_launch(PAWN(self), velocity));
}

gait_goal pawn_arg_goal(lua_State *L, const bind_handle *self) {
    static const char *const options[] = {"within", NULL};
    const bind_handle *followed = class_test(L, 2, &bind_pawn_class);
    if (!followed && !lua_istable(L, 2)) bind_raise_type(L, 2, "the goal", "a position or a pawn");
    arg_options(L, 3, options);
    gait_goal goal = {.within = field_number_or(L, 3, "within", 0)};
    if (followed) {
        handle_check_living(L, 2, self->world);
        goal.pawn = handle_pawn(followed);
    } else {
        goal.position = arg_vec(L, 2, "position");
    }
    return goal;
}

static int walk_to(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_goal goal = pawn_arg_goal(L, self);
    return handle_finish(L, gait_pawn_walk_to(PAWN(self), &goal));
}

static int push_hit(lua_State *L, const gait_hit *hit) {
    bind_push_hit(L, handle_push_world(L, 1), hit);
    return 1;
}

static int move_by(lua_State *L) {
    static const char *const options[] = {"sweep", "slide", NULL};
    const bind_handle *self = pawn_self(L);
    gait_vec delta = arg_vec(L, 2, "delta");
    gait_move_kind kind = GAIT_MOVE_SLIDE;
    if (!lua_isnoneornil(L, 3)) {
        arg_options(L, 3, options);
        if (!field_boolean_or(L, 3, "slide", true)) kind = GAIT_MOVE_SWEEP;
        if (!field_boolean_or(L, 3, "sweep", true)) kind = GAIT_MOVE_THROUGH;
    }
    gait_hit hit = {0};
    handle_finish(L, gait_pawn_move_by(PAWN(self), delta, kind, &hit));
    return push_hit(L, &hit);
}

static gait_pawn_info describe(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_pawn_info info;
    handle_finish(L, gait_pawn_get(PAWN(self), &info));
    return info;
}

static int get_position(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_vec position;
    handle_finish(L, gait_pawn_get_position(PAWN(self), &position));
    return return_vec(L, position);
}

static int get_velocity(lua_State *L) { return return_vec(L, describe(L).velocity); }
static int get_forward(lua_State *L) { return return_vec(L, describe(L).forward); }
static int get_right(lua_State *L) { return return_vec(L, describe(L).right); }
static int get_up(lua_State *L) { return return_vec(L, describe(L).up); }
static int get_input(lua_State *L) { return return_vec(L, describe(L).input); }
static int get_radius(lua_State *L) { return return_number(L, describe(L).radius); }
static int get_height(lua_State *L) { return return_number(L, describe(L).height); }
static int get_crouched(lua_State *L) { return return_boolean(L, describe(L).crouched); }
static int get_mode(lua_State *L) { return return_string(L, gait_mode_name(describe(L).mode)); }
static int get_profile(lua_State *L) { return return_string(L, describe(L).profile); }
static int get_layer(lua_State *L) { return return_string(L, describe(L).layer); }

static int get_yaw(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    double yaw;
    handle_finish(L, gait_pawn_get_yaw(PAWN(self), &yaw));
    return return_number(L, yaw);
}

static int get_jumps_left(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    int count;
    handle_finish(L, gait_pawn_get_jumps_left(PAWN(self), &count));
    return return_count(L, (uint64_t)count);
}

static int get_contact(lua_State *L, gait_status (*get)(gait_world *, gait_pawn, gait_hit *)) {
    const bind_handle *self = pawn_self(L);
    gait_hit hit;
    handle_finish(L, get(PAWN(self), &hit));
    return push_hit(L, &hit);
}

static int get_floor(lua_State *L) { return get_contact(L, gait_pawn_get_floor); }
static int get_wall(lua_State *L) { return get_contact(L, gait_pawn_get_wall); }

static int get_ignores(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    uint32_t ignores = describe(L).ignores;
    lua_newtable(L);
    for (int layer = 0, count = 0; layer < GAIT_MAX_LAYERS; layer++) {
        if (!(ignores >> layer & 1)) continue;
        lua_pushstring(L, gait_world_layer_name(world_core(L, self->world), layer));
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int set_yaw(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    double yaw = arg_number(L, ASSIGNED, "yaw");
    return handle_finish(L, gait_pawn_set_yaw(PAWN(self), yaw));
}

static int set_jumps_left(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    lua_Integer count =
        arg_integer(L, ASSIGNED, "jumps_left", 0, (lua_Integer)gait_parameter_describe(GAIT_MAX_JUMPS)->max);
    return handle_finish(L, gait_pawn_set_jumps_left(PAWN(self), (int)count));
}

static int set_velocity(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_vec velocity = arg_vec(L, ASSIGNED, "velocity");
    return handle_finish(L, gait_pawn_set_velocity(PAWN(self), velocity));
}

static int set_up(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_vec up = arg_vec(L, ASSIGNED, "up");
    return handle_finish(L, gait_pawn_set_up(PAWN(self), up));
}

static int set_mode(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *names[GAIT_MODE_COUNT + 1];
    bind_mode_names(names);
    gait_mode mode = (gait_mode)arg_choice(L, ASSIGNED, "mode", names);
    return handle_finish(L, gait_pawn_set_mode(PAWN(self), mode));
}

static int set_profile(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *profile = arg_name(L, ASSIGNED, "profile");
    return handle_finish(L, gait_pawn_set_profile(PAWN(self), profile));
}

static int set_layer(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *layer = arg_name(L, ASSIGNED, "layer");
    return handle_finish(L, gait_pawn_set_layer(PAWN(self), layer));
}

static int set_ignores(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *layers[GAIT_MAX_LAYERS];
    size_t count = lua_isnil(L, ASSIGNED) ? 0 : arg_names(L, ASSIGNED, "ignores", layers, GAIT_MAX_LAYERS);
    return handle_finish(L, gait_pawn_set_ignores(PAWN(self), layers, count));
}

static const luaL_Reg methods[] = {
    {"move", move},       {"xyz", xyz},
    {"jump", jump},       {"stop_jump", stop_jump},
    {"crouch", crouch},   {"teleport", teleport},
    {"launch", launch},   {"walk_to", walk_to},
    {"move_by", move_by}, {"remove", handle_remove},
    {"steer", steer},     {"drop", drop},
    {NULL, NULL},
};

static const bind_property properties[] = {
    {"yaw", get_yaw, set_yaw},
    {"position", get_position, .changed_by = "teleport"},
    {"velocity", get_velocity, set_velocity},
    {"forward", get_forward},
    {"right", get_right},
    {"up", get_up, set_up},
    {"input", get_input, .changed_by = "move"},
    {"floor", get_floor},
    {"wall", get_wall},
    {"jumps_left", get_jumps_left, set_jumps_left},
    {"crouched", get_crouched, .changed_by = "crouch"},
    {"radius", get_radius, .changed_by = "tune"},
    {"height", get_height, .changed_by = "tune"},
    {"mode", get_mode, set_mode},
    {"profile", get_profile, set_profile},
    {"layer", get_layer, set_layer},
    {"ignores", get_ignores, set_ignores},
    {NULL},
};

const bind_class bind_pawn_class = {
    .name = "pawn",
    .description = "a pawn",
    .size = sizeof(bind_handle),
    .user_values = HANDLE_USER_VALUES,
    .methods = {methods, bind_pawn_tuning_methods, bind_route_methods, bind_pawn_action_methods},
    .properties = {properties, bind_handle_properties, bind_route_properties},
    .metamethods = bind_handle_metamethods,
};
