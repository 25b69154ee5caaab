/* world:load_level: from a script's options to the reader's rules, and from a level to colliders and nodes. */
#include "level.h"

#include <stdio.h>

enum { PATH = 2, OPTIONS, MAX_RULES = 10000 };

/* A plan's user values: its option `data`, and the memory that it points into. */
enum { PLAN_DATA = 1, PLAN_PATH, PLAN_RULES, PLAN_OPTIONS, PLAN_USER_VALUES = PLAN_OPTIONS };

const bind_class level_plan_class = {"plan", "a level's plan", sizeof(level_plan), PLAN_USER_VALUES};

/* Pushes the option as a table, of which a lone pattern is short, and returns at least its number of patterns. */
static size_t push_patterns(lua_State *L, const char *name) {
    int type = lua_getfield(L, OPTIONS, name);
    if (type == LUA_TNIL || type == LUA_TSTRING) {
        lua_createtable(L, 1, 0);
        lua_insert(L, -2);
        lua_rawseti(L, -2, 1);
    } else if (type != LUA_TTABLE) {
        bind_raise_type(L, -1, name, "a node's name or a list of them");
    }
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) count++;
    if (count > MAX_RULES) bind_raise(L, "%s must have at most %d entries", name, MAX_RULES);
    return count;
}

static void add_rule(lua_State *L, level_plan *plan, const char *pattern, gait_node_use use,
                     const collider_options *options) {
    if (plan->def.rule_count == plan->room) bind_raise(L, "skip and separate must be lists with no gaps");
    collider_options *own = &plan->options[plan->def.rule_count];
    *own = *options;
    snprintf(own->name, sizeof own->name, "%s", pattern);
    plan->rules[plan->def.rule_count++] = (gait_node_rule){own->name, use};
}

static void add_listed_rules(lua_State *L, level_plan *plan, int patterns, gait_node_use use) {
    size_t count = lua_rawlen(L, patterns);
    for (size_t n = 1; n <= count; n++) {
        lua_rawgeti(L, patterns, (lua_Integer)n);
        add_rule(L, plan, arg_name(L, -1, "a node's name"), use, &plan->body);
        lua_pop(L, 1);
    }
}

static void add_keyed_rules(lua_State *L, level_plan *plan, int patterns) {
    static const char *const known[] = {"hull", UNNAMED_COLLIDER_OPTIONS, NULL};
    size_t count = bind_push_sorted_keys(L, patterns);
    int keys = lua_gettop(L), entry = keys + 2;
    for (size_t n = 1; n <= count; n++) {
        lua_rawgeti(L, keys, (lua_Integer)n);
        const char *pattern = lua_tostring(L, -1);
        lua_getfield(L, patterns, pattern);
        arg_options(L, entry, known);
        collider_options options;
        collider_options_read(L, entry, &options);
        bool hull = field_boolean_or(L, entry, "hull", options.def.trigger || options.def.volume != GAIT_NO_VOLUME);
        add_rule(L, plan, pattern, hull ? GAIT_NODE_HULL : GAIT_NODE_MESH, &options);
        lua_settop(L, keys);
    }
    lua_pop(L, 1);
}

static void read_rules(lua_State *L, level_plan *plan) {
    int plan_index = lua_gettop(L), skip = plan_index + 1, separate = skip + 1;
    size_t skip_count = push_patterns(L, "skip");
    if (skip_count != lua_rawlen(L, skip)) bind_raise(L, "skip must be a list of names, not a table with other keys");
    plan->room = skip_count + push_patterns(L, "separate");
    plan->def.rules = plan->rules = bind_scratch(L, plan->room, sizeof *plan->rules);
    lua_setiuservalue(L, plan_index, PLAN_RULES);
    plan->options = bind_scratch(L, plan->room, sizeof *plan->options);
    lua_setiuservalue(L, plan_index, PLAN_OPTIONS);
    add_listed_rules(L, plan, skip, GAIT_NODE_SKIP);
    add_listed_rules(L, plan, separate, GAIT_NODE_MESH);
    add_keyed_rules(L, plan, separate);
    if (plan->def.rule_count != plan->room) bind_raise(L, "separate must hold names, and options by name");
    lua_settop(L, plan_index);
}

const level_plan *level_plan_push(lua_State *L) {
    static const char *const known[] = {"scale", "up", "skip", "separate", COLLIDER_OPTIONS, NULL};
    static const char *const axes[] = {[GAIT_Y_UP] = "y", [GAIT_Z_UP] = "z", NULL};
    world_self(L);
    const char *path = arg_text(L, PATH, "the path");
    arg_options(L, OPTIONS, known);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    gait_level_def def = gait_level_defaults();
    def.scale = field_number_or(L, OPTIONS, "scale", def.scale);
    if (field_push(L, OPTIONS, "up")) def.up = (gait_level_up)arg_choice(L, -1, "up axis", axes);
    def.progress = gait_level_show_progress;
    int data = handle_push_data_option(L, OPTIONS);

    level_plan *plan = class_new(L, &level_plan_class);
    plan->def = def;
    plan->path = lua_pushstring(L, path);
    lua_setiuservalue(L, -2, PLAN_PATH);
    lua_pushvalue(L, data);
    lua_setiuservalue(L, -2, PLAN_DATA);
    collider_options_read(L, OPTIONS, &plan->body);
    read_rules(L, plan);
    return plan;
}

static collider_options options_of(const level_plan *plan, const gait_level_part *part) {
    collider_options options = part->rule == GAIT_LEVEL_NONE ? plan->body : plan->options[part->rule];
    if (part->name) snprintf(options.name, sizeof options.name, "%s", part->name);
    options.def.pose = part->pose;
    return options;
}

/* These two raise now what the core would raise after some of the parts were in. The first tries them in a world of
 * their own, and the second minds what the real one holds already. */
static void rehearse(lua_State *L, const level_plan *plan, const gait_level *level) {
    gait_error error = {GAIT_OK};
    gait_world *stage = gait_world_create(NULL, &error);
    for (size_t i = 0; stage && i < level->part_count && error.status == GAIT_OK; i++) {
        collider_options options = options_of(plan, &level->parts[i]);
        gait_collider_def def = collider_options_def(&options);
        if (gait_world_add_collider(stage, level->parts[i].shape, &def, NULL) != GAIT_OK)
            error = *gait_world_error(stage);
    }
    gait_world_destroy(stage);
    if (error.status != GAIT_OK) bind_raise(L, "%s", error.message);
}

static void check_room(lua_State *L, const bind_world *world, const level_plan *plan, const gait_level *level) {
    bool host_decides = lua_getiuservalue(L, 1, WORLD_ON_DECLARE) != LUA_TNIL;
    lua_newtable(L);
    int new_layers = lua_gettop(L), layer_count = 0;
    while (gait_world_layer_name(world_core(L, world), layer_count)) layer_count++;
    for (size_t i = 0; i < level->part_count; i++) {
        collider_options options = options_of(plan, &level->parts[i]);
        bool taken = !host_decides && gait_world_collider_by_name(world_core(L, world), options.name).id;
        if (*options.name && taken) bind_raise(L, "the name '%s' is in use by another collider", options.name);
        if (gait_world_find_layer(world_core(L, world), options.layer) >= 0) continue;
        if (lua_getfield(L, new_layers, options.layer) == LUA_TNIL && ++layer_count > GAIT_MAX_LAYERS)
            bind_raise(L, "no room for the layer '%s': a world has at most %d", options.layer, GAIT_MAX_LAYERS);
        lua_pop(L, 1);
        put_boolean(L, options.layer, true);
    }
    lua_pop(L, 2);
}

/* Pushes the list of their colliders. */
static void add_parts(lua_State *L, const level_plan *plan, const gait_level *level, int data) {
    lua_createtable(L, (int)level->part_count, 0);
    for (size_t i = 0; i < level->part_count; i++) {
        const gait_level_part *part = &level->parts[i];
        collider_options options = options_of(plan, part);
        lua_pushnil(L);
        collider_declare(L, part->shape, &options, i == 0 ? data : lua_gettop(L));
        lua_rawseti(L, -3, (lua_Integer)i + 1);
        lua_pop(L, 1);
        bind_add_pressure(L, gait_shape_describe(part->shape)->bytes);
    }
}

static void push_node(lua_State *L, const gait_level_node *node, int colliders) {
    lua_createtable(L, 0, 5);
    put_string(L, "name", node->name);
    put_vec(L, "position", node->position);
    put_number(L, "yaw", node->yaw);
    bind_push_bounds(L, node->bounds);
    lua_setfield(L, -2, "bounds");
    if (node->part != GAIT_LEVEL_NONE) {
        lua_rawgeti(L, colliders, (lua_Integer)node->part + 1);
        lua_setfield(L, -2, "collider");
    }
}

/* Groups are held by name alone. A script that counts `g Spawn 1` and `g Spawn 2` in the list must not find a third. */
static void push_nodes(lua_State *L, const gait_level *level, int colliders) {
    lua_createtable(L, (int)level->node_count, 0);
    for (size_t i = 0; i < level->group_count; i++) {
        push_node(L, &level->groups[i], colliders);
        lua_setfield(L, -2, level->groups[i].name);
    }
    for (size_t i = level->node_count; i-- > 0;) { /* backward, so that a name is left with its first node */
        push_node(L, &level->nodes[i], colliders);
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, level->nodes[i].name);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static void push_files(lua_State *L, const gait_level *level) {
    lua_createtable(L, (int)level->file_count, 0);
    for (size_t i = 0; i < level->file_count; i++) {
        lua_pushstring(L, level->files[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

int level_add_to_world(lua_State *L, int plan_index, const gait_level *level) {
    const bind_world *world = world_self(L);
    const level_plan *plan = class_check(L, plan_index, &level_plan_class);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    rehearse(L, plan, level);
    check_room(L, world, plan, level);
    lua_getiuservalue(L, plan_index, PLAN_DATA);
    add_parts(L, plan, level, lua_gettop(L));
    int colliders = lua_gettop(L);
    lua_rawgeti(L, colliders, 1);
    push_nodes(L, level, colliders);
    push_files(L, level);
    return 3;
}

static void release_level(void *level) { gait_level_destroy(level); }

int bind_load_level(lua_State *L) {
    const level_plan *plan = level_plan_push(L);
    int plan_index = lua_gettop(L);
    gait_error error;
    bind_guard *guard = guard_new(L, release_level);
    const gait_level *level = guard->resource = gait_level_load(plan->path, &plan->def, &error);
    if (!level) return bind_report(L, &error);
    int results = level_add_to_world(L, plan_index, level);
    guard_release(guard);
    return results;
}
